"""The manual's commands and links stay true as the code changes."""

import re
import shlex

import pytest
import typer

from histnorm.cli import app
from tests.helpers.support import ROOT

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]
CODE = re.compile(r"```(\w*)\n(.*?)```", re.DOTALL)


def read(page):
    return page.read_text(encoding="utf-8")


def list_commands():
    blocks = (block for page in PAGES for kind, block in CODE.findall(read(page)) if kind == "sh")
    lines = (line for block in blocks for line in re.findall(r"(?m)(?:^|\|) *histnorm (.*)", block))
    return sorted({line.partition("  #")[0].strip() for line in lines})


def list_anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", CODE.sub("", read(page)))
    return {re.sub(r"[^\w\- ]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("line", list_commands())
def test_a_command_of_the_manual_has_only_arguments_that_exist(line):
    name, *arguments = shlex.split(line)
    context = typer.main.get_command(app).commands[name].make_context(name, arguments)
    assert not context.args


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_to_a_file_and_a_heading(page):
    for link in re.findall(r"\]\((?!https?:)([^)\s]+)\)", CODE.sub("", read(page))):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        assert target.exists(), link
        assert not anchor or anchor in list_anchors(target), link
