"""`histnorm models`"""

import json
import textwrap
from typing import Annotated, Any

import typer
from typer import Argument, Option

from histnorm.cli.terminal import progress
from histnorm.errors import HistnormError

WIDTH = 100
RECIPE = """\
{name} (version {version}{state}): {period}, {texts}
Conventions: {conventions}
Accuracy: {accuracy:.1f}% on {measured_on} (unchanged: {unchanged:.1f}%)"""


def models(
    names: Annotated[
        list[str] | None, Argument(help="Names or language codes. By default, all.")
    ] = None,
    as_json: Annotated[bool, Option("--json", help="A list of objects.")] = False,
    build: Annotated[
        bool, Option("--build", help="Build the named models now, and print their paths.")
    ] = False,
) -> None:
    """List the ready-made models and the languages, whose names can stand for a model's path."""
    from histnorm.normalizer.ready_made.language_models import LanguageModel, list_languages
    from histnorm.normalizer.ready_made.loading import load_or_build
    from histnorm.normalizer.ready_made.recipes import recipe_named, recipes

    if build and not names:
        raise HistnormError("name the models to build, as in: histnorm models en-1600 --build")
    chosen = [
        LanguageModel(name.lower()) if name.lower() in list_languages() else recipe_named(name)
        for name in names or recipes()
    ]
    for named in chosen if build else []:
        with progress() as report:
            load_or_build(named, report)
        if not named.path.is_file():
            raise HistnormError(f"{named.name}: not saved, as a download failed; repeat later")
    descriptions = [named.description() for named in chosen]
    if as_json:
        typer.echo(json.dumps(descriptions, ensure_ascii=False, indent=2))
    elif build:
        typer.echo("\n".join(str(named.path) for named in chosen))
    else:
        paragraphs = list(map(_describe, descriptions))
        if not names:
            paragraphs.append(_summarize(descriptions))  # last, where it stays on the screen
            paragraphs.append(
                _list([LanguageModel(code).description() for code in list_languages()])
            )
        typer.echo("\n\n".join(paragraphs))


def _describe(about: dict[str, Any]) -> str:
    if "period" in about:
        lines = RECIPE.format(**about, state=", built" * about["built"]).splitlines()
    else:
        lines = [
            f"{about['name']}: a model that has seen no labels, and learns from its input",
            "Old spellings: "
            + ("a model-written table" if about["lore"] else "the common table only"),
            "Accuracy: " + ("see docs/models.md" if about["measured"] else "unmeasured"),
        ]
    if not about["commercial_use"]:
        lines.append("For non-commercial use only.")
    lines.append("It holds data from these sources. Please cite them.")
    lines += ["- {what}: {source}. Licence: {licence}".format(**s) for s in about["sources"]]
    return _indent(lines)


def _summarize(descriptions: list[dict[str, Any]]) -> str:
    lines = ["{name:8} {texts}".format(**about) for about in descriptions]
    return _indent(["In short:", *lines])


def _list(languages: list[dict[str, Any]]) -> str:
    def codes(lore: bool, measured: bool) -> str:
        return " ".join(
            x["name"] for x in languages if (x["lore"], x["measured"]) == (lore, measured)
        )

    return _indent(
        [
            "A language code is a model that has seen no labels. Name one to see its licences.",
            f"With a table of old spellings, and measured: {codes(True, True)}",
            f"With a table of old spellings, but unmeasured: {codes(True, False)}",
            f"With a lexicon alone, and unmeasured: {codes(False, False)}",
        ]
    )


def _indent(lines: list[str]) -> str:
    lines = [lines[0], *(f"  {line}" for line in lines[1:])]
    return "\n".join(textwrap.fill(line, WIDTH, subsequent_indent="    ") for line in lines)
