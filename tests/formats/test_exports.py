import csv
import io
import json

import conllu
import openpyxl
import pytest
from lxml import etree, html

from histnorm import HistnormError
from histnorm.formats.base import FormatOptions
from histnorm.formats.exports import OUTPUTS, export
from histnorm.formats.opening import open_document
from histnorm.formats.reasons import Reason
from histnorm.normalizer.deciding import Policy
from histnorm.normalizer.model import decide
from tests.helpers.documents import choice, pairs_in, source, taught, tei, through
from tests.helpers.support import command

TEXT = "Das vn-\nter, gehts.\nDr. Kraut <3\n\n=Vnd\n"
PAIRS = [("Das", "Das"), ("vnter", "unter"), (",", ","), ("gehts", "geht es"), (".", ".")]
ROW = "1\tvnd" + "\t_" * 8 + "\n2\tder" + "\t_" * 8 + "\n\n"


def converted(model, to, name="a.txt", content=TEXT, **options):
    return through(model, name, content, to=to, **options).decode()


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        ("a.txt", TEXT, "Das unter,\ngeht es.\nDr. Kraut <3\n\n=Und\n"),
        ("a.xml", tei('vn<lb break="no"/>ter\n  der Kr<gap/>t <gap/>'), "unter der Kr[…]t […]\n"),
        ("a.xml", tei("<l>vnd das</l> <l>thun</l>"), "und das\ntun\n"),
        ("a.xml", tei(f"{choice('vnd so', 'sowie')} ge{choice('v', 'u')}bt"), "sowie geubt\n"),
        ("a.xml", tei('<w reg="bei">bey</w> <pc>,</pc> <w>vnd</w>'), "bei, und\n"),
        ("a.conllu", ROW + ROW.replace("_\n2", "ModernForm=sowie\n2"), "und der\n\nsowie der\n"),
        ("a.csv", 'id,text\n1,"vnd, das"\n2,der Theil\n', "und, das\n\nder Teil\n"),
        ("a.txt", "", ""),
    ],
    ids=range(8),
)
def test_reading_text(german, name, content, expected):
    assert converted(german, "text", name, content) == expected


def test_a_paragraph_of_any_length_loses_no_word(german):
    assert (
        converted(german, "text", content="vnter der " * 25_000)
        == ("unter der " * 25_000).removesuffix(" ") + "\n"
    )


def test_tokens_as_json_lines(german):
    tokens = list(map(json.loads, converted(german, "jsonl").splitlines()))
    assert [(token["original"], token["normalized"]) for token in tokens[:5]] == PAIRS
    assert [token["reason"] for token in tokens[4:6]] == ["punctuation", "abbreviation"]
    assert [token["sentence"] for token in tokens] == [1] * 5 + [2] * 5 + [3] * 2
    assert tokens[-1]["paragraph"] == 2 and all(0 <= t["confidence"] <= 1 for t in tokens)


def test_conllu_is_read_by_another_parser(german):
    first, second, _ = conllu.parse(converted(german, "conllu"))
    assert first.metadata["text"] == "Das vnter, gehts." and second.metadata["sent_id"] == "2"
    assert first[1]["misc"] == {"ModernForm": "unter", "SpaceAfter": "No"}


def test_tables_hold_no_formula(german):
    rows = list(csv.reader(io.StringIO(converted(german, "table")), delimiter="\t"))
    assert rows[0][:4] == ["original", "normalized", "confidence", "reason"]
    assert rows[-2][:2] == ["'=", "'="]
    book = through(german, "a.txt", TEXT, to="table", suffix=".xlsx", alternatives=1)
    rows = list(openpyxl.load_workbook(io.BytesIO(book)).active.values)
    assert rows[0][6:8] == ("alternative 1", "confidence 1") and rows[2][:2] == PAIRS[1]


@pytest.mark.parametrize("to", ["tei", "html", "vertical"])
def test_a_users_text_stays_text(to):
    model = taught("vnd>u<b|der>der")
    name = '<i x="">.txt'
    output = through(model, name, "vnd & </p> \x01", to=to).replace(b"\x01", b"")
    tree = html.fromstring(output) if to == "html" else etree.fromstring(output)
    assert "u<b" in "".join(tree.itertext()) and not tree.xpath("//b|//i|//script|//*[@src]")


def test_the_page_shows_the_changes(german):
    page = html.fromstring(through(german, "a.txt", TEXT, to="html"))
    assert page.xpath("//del/text()") == ["vnter", "gehts", "Vnd"]
    assert page.xpath("//ins/text()") == ["unter", "geht es", "Und"]


@pytest.mark.parametrize("to", ["words", "table", "conllu", "tei"])
def test_an_output_gives_its_pairs_back(german, tmp_path, to):
    output = through(german, "a.txt", TEXT, to=to)
    assert {*PAIRS[:2], PAIRS[3]} <= {*pairs_in(tmp_path, f"b{OUTPUTS[to].suffixes[0]}", output)}


def test_a_document_that_is_already_in_the_format_keeps_its_markup(german):
    document = tei("<hi>vnd</hi>")
    assert through(german, "a.xml", document, to="tei") == through(german, "a.xml", document)


@pytest.mark.parametrize(
    ("name", "content", "to", "mark"),
    [
        ("a.txt", "vnd der", "tei", '<reg cert="high">und</reg>'),
        (
            "a.xml",
            tei("<w>vnd</w> <w>der</w>"),
            "",
            'norm="und" cert="high">vnd</w> <w norm="der">',
        ),
        ("a.conllu", ROW, "", "ModernForm=und|ModernFormChecked=Yes\n"),
        ("a.txt", "vnd der", "conllu", "ModernFormChecked=Yes\n"),
        ("a.txt", "vnd der", "jsonl", '"reason": "checked"'),
        ("a.txt", "vnd der", "html", '<span class="checked" title="checked, 1.00"><del>vnd'),
        ("a.txt", "vnd der", "words", "vnd\tund\tyes\nder\tder\t\n"),
        ("a.txt", "vnd der", "vertical", "vnd\tund\tyes\nder\tder\t\n"),
        ("a.csv", "id,word\n1,vnd\n2,der\n", "", "checked\n1,vnd,und,yes\n2,der,der,\n"),
    ],
    ids=range(9),
)
def test_what_the_editor_checked_is_marked(german, name, content, to, mark):
    document = open_document(source(name, content), FormatOptions(marks_checked=True))
    decided = (
        (
            passage,
            [
                d._replace(reason=Reason.CHECKED, confidence=1) if d.changed else d
                for d in decisions
            ],
        )
        for passage, decisions in decide(german, document.passages(), Policy())
    )
    assert b"".join(export(document, decided, to)).decode().count(mark) == 1


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"to": "pdf"}, "unknown output 'pdf'"),
        ({"to": "jsonl", "suffix": ".csv"}, "cannot be written as .csv.*--to table"),
        ({"suffix": ".html"}, "cannot be written as .html.*--to html"),
        ({"to": "text", "alternatives": 2}, "no place for alternatives"),
    ],
)
def test_what_an_output_cannot_do_is_refused(german, options, message):
    with pytest.raises(HistnormError, match=message):
        through(german, "a.txt", TEXT, **options)


def test_the_help_names_every_output():
    shown = command("normalize", "--help").out
    assert all(name in shown for name in OUTPUTS)
