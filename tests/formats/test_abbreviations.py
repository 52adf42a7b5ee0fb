"""Superscript letters, and the expansions that a source gives."""

import pytest

from histnorm.data.tokenizer import PLAIN
from histnorm.formats.base import FormatOptions
from histnorm.formats.exports import OUTPUTS, export
from histnorm.formats.opening import open_document
from histnorm.formats.passages import Decision
from histnorm.formats.reasons import Reason
from tests.helpers import documents as d
from tests.helpers.documents import (
    line_of_page,
    pairs_in,
    reading,
    tei,
    through,
    tokens_of,
    web_page,
)
from tests.helpers.support import command

IN_SUPERSCRIPT = '<w:vertAlign w:val="superscript"/>'
RAISED = {
    "tei": ("a.xml", tei('y<hi rend="sup">e</hi> das')),
    "tei with w": ("a.xml", tei('<w>y\n  <hi rendition="#sup">e</hi>\n</w> das')),
    "tei, raised": ("a.xml", tei('y<seg rend="raised">e</seg> das')),
    "tei with sup": ("a.xml", tei("y<sup>e</sup> das")),
    "html": ("a.html", web_page("<p>y<sup>e</sup> das")),
    "css": ("a.html", web_page('<p>y<span style="vertical-align: super">e</span> das')),
    "docx": (
        "a.docx",
        d.docx(f"<w:p>{d.run('y')}{d.run('e', IN_SUPERSCRIPT)}{d.run(' das')}</w:p>"),
    ),
    "page": ("a.xml", line_of_page("ye das", "textStyle {offset:1; length:1;superscript:true;}")),
}


def with_answers(name, content, answers, to=""):
    """As a model would write it that expands these abbreviations."""
    document = open_document(d.source(name, content), FormatOptions())

    def decide(passage):
        for start, end, word in PLAIN.words(passage.text):
            reason = Reason.EXPANDED if word in answers else "abbreviation"
            yield Decision(
                start, end, word, answers.get(word, word), 1, reason, (), word in answers
            )

    decided = ((passage, list(decide(passage))) for passage in document.passages())
    return b"".join(export(document, decided, to))


@pytest.mark.parametrize(("name", "content"), RAISED.values(), ids=RAISED)
def test_superscript_letters_have_one_form_and_leave_no_trace(german, name, content):
    assert with_answers(name, content, {"y^e": "the"}, "text") == b"the das\n"
    output = with_answers(name, content, {"y^e": "the"})
    assert reading(german, output, name) == "the das" or b">the das</" in output
    assert reading(german, content, name) == "ye das"
    assert name == "a.docx" or through(german, name, content).decode() == content
    assert all(b"^" not in through(german, name, content, to=to) for to in OUTPUTS)
    assert b"y<sup>e</sup>" in through(german, name, content, to="html")


def test_a_caret_of_the_source_stays(german):
    assert reading(german, tei("y^e")) == reading(german, "y^e", "a.txt") == "y^e"


def test_an_expansion_is_written_as_one_and_read_back(german, tmp_path):
    expected = '<choice><abbr>y<hi rend="sup">e</hi></abbr><expan>the</expan></choice> das'
    output = with_answers(*RAISED["tei"], {"y^e": "the"})
    assert output.decode() == tei(expected) and through(german, "a.xml", output) == output
    assert pairs_in(tmp_path, "a.xml", output) == [("y^e", "the")]
    token = tokens_of(german, "a.xml", output)[0]
    assert (token["original"], token["normalized"], token["reason"]) == (
        "ye",
        "the",
        Reason.EXPANDED,
    )
    converted = with_answers("a.txt", "q̃", {"q̃": "que"}, "tei").decode()
    assert "<choice><abbr>q̃</abbr><expan>que</expan></choice>" in converted


def test_an_expansion_by_transkribus_is_believed_and_normalized(german):
    tags = r"abbrev {offset:0; length:2;expansion:das;}"
    tags += r" abbrev {offset:3; length:3;expansion:vnd\u0020thun;}"
    content = line_of_page("dz vth iſt", tags)
    assert reading(german, content) == "das und tun ist"
    assert reading(german, content, keep_abbreviations=True) == "dz vth ist"
    output = through(german, "a.xml", content)
    assert b">das und tun ist<" in output and through(german, "a.xml", output) == output
    originals = [token["original"] for token in tokens_of(german, "a.xml", content)]
    assert originals == ["dz", "vth", "iſt"]


def test_an_expansion_in_alto_is_believed_and_normalized(german):
    marked = '"vt." SUBS_TYPE="Abbreviation" SUBS_CONTENT="vnter"'
    content = d.alto(d.block("vt. das")).replace('"vt."', marked)
    assert reading(german, content) == "unter das"
    assert reading(german, content, keep_abbreviations=True) == "vt. das"
    assert b">unter</ALTERNATIVE>" in through(german, "a.xml", content)


def test_transkribus_counts_a_rare_character_twice(german):
    content = line_of_page("𝔄 dz thun", "abbrev {offset:3; length:2;expansion:das;}")
    assert reading(german, content) == "𝔄 das tun"


def test_the_command_keeps_an_abbreviation_that_the_source_expands(german, tmp_path):
    german.save(tmp_path / "model")
    content = tei("<choice><abbr>Thl.</abbr><expan>Theil</expan></choice> vnd").encode()
    options = ["--to", "text", "--keep-abbreviations"]
    assert command("normalize", tmp_path / "model", *options, stdin=content).out == "Thl. und\n"
