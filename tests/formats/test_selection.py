"""The editor says what is text."""

import re

import pytest

from histnorm import HistnormError
from histnorm.formats.base import FormatOptions
from histnorm.formats.languages import is_other_language, parse_language_tag
from tests.helpers import documents as d
from tests.helpers.documents import body, reading, tei, through, web_page
from tests.helpers.support import command

WITNESSES = (
    '<l>das <app><rdg wit="#a">vnd</rdg><rdg wit="#b">thun<note>iſt</note></rdg></app></l>'
    '<l><app><rdg wit="#a">der</rdg><rdg wit="#b">Theil</rdg></app></l>'
)


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"only": 'rdg[wit="#b"]'}, "tun\nTeil\n\nist"),
        ({"only": 'tei|rdg[wit="#b"]', "skip": "note"}, "tun\nTeil\n\niſt"),
        ({"skip": 'lem, rdg:not([wit~="#b"])'}, "das tun\nTeil\n\nvnd\n\nist\n\nder"),
        ({"skip": 'rdg[wit="#a"]'}, "das tun\nTeil\n\nvnd\n\nist\n\nder"),
        ({"skip": "l:first-child"}, "das vnd\nder\n\nthun\n\niſt\n\nTeil"),
    ],
)
def test_selectors_choose_a_witness(german, options, expected):
    assert reading(german, tei(WITNESSES), **options) == expected


@pytest.mark.parametrize(
    ("name", "content", "selector"),
    [
        ("a.xml", tei('<w xml:id="x">vnd</w> <w>thun</w>'), "#x"),
        ("a.xml", tei('<seg xml:lang="de">vnd</seg> thun'), "[xml:lang=de]"),
        ("a.html", web_page("<P CLASS=x>vnd<br><p>thun<o:p @a=1>"), "p.x"),
        ("a.hocr", d.hocr(["vnd"], ["thun"]), "p:first-child"),
        ("a.xml", d.page(d.region("vnd", attributes='id="x"') + d.region("thun")), "#x"),
        ("a.xml", d.alto(d.block("vnd thun")), "String[CONTENT=vnd]"),
        ("a.xml", d.cora('<mod utf="vnd"/>', '<mod utf="thun"/>'), "#t1"),
    ],
    ids=range(7),
)
def test_skip_and_only_in_every_markup(german, name, content, selector):
    assert reading(german, content, name, skip=selector).split() == ["vnd", "tun"]
    assert reading(german, content, name, only=selector) == "und"
    output = through(german, name, content, only=selector).decode()
    assert "und" in output and not re.search(r"\btun", output)


def test_a_selector_that_cannot_work_is_named(german, caplog):
    with pytest.raises(HistnormError, match=r"--skip 'a\[' is no CSS selector"):
        FormatOptions(skip="a[")
    with pytest.raises(HistnormError, match="which the text format does not have"):
        through(german, "a.txt", "vnd", only="p")
    through(german, "a.xml", tei("vnd"), skip="speker")
    assert "no element matches --skip 'speker'" in caplog.text


def test_the_command_takes_several_selectors(german, tmp_path):
    german.save(tmp_path / "model")
    content = body("<speaker>vnd</speaker><stage>vnd</stage><p>vnd</p>", 'xml:lang="lat"')
    options = "--to text --skip speaker --skip stage --ignore-language-tags".split()
    result = command("normalize", tmp_path / "model", *options, stdin=content.encode())
    assert result.out.split() == ["vnd", "vnd", "und"]


def test_language_tags(german):
    for tag in ("unk", "und", "ger lat", "German"):
        assert reading(german, body("<p>vnd</p>", f'xml:lang="{tag}"')) == "und"
    wrong = body('<p>vnd <foreign xml:lang="la">vnd</foreign></p>', 'xml:lang="lat"')
    assert reading(german, wrong) == "vnd vnd"
    assert reading(german, wrong, ignore_language_tags=True) == "und vnd"
    names = ["Occitan", "Old Church Slavonic", "Norwegian Bokmål", "Māori", "Ewe", "Greek", "other"]
    assert all(is_other_language(parse_language_tag(name), "de") for name in names)
    assert not is_other_language(parse_language_tag("Slovene"), "sl")


def test_the_warning_names_the_tag_that_kept_most_words(german, caplog):
    reading(german, body('<p>vnd thun <q xml:lang="la">vnd</q></p>'))
    assert "language" not in caplog.text
    reading(german, body("<p>vnd thun</p>", 'xml:lang="lat"'))
    assert "'lat'; if that is wrong, use --ignore-language-tags" in caplog.text


def test_a_warning_is_shown_once_however_often_the_file_is_read(german, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    german.save("model")
    (tmp_path / "a.xml").write_text(tei("vnd"), encoding="utf-8")
    result = command("review", "model", "a.xml", "--project", "p", "--skip", "speker", "--export")
    assert result.err.count("no element matches") == 1
