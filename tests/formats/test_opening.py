"""What cannot be read is refused by its name."""

import pytest

from histnorm import HistnormError
from tests.helpers import documents as d
from tests.helpers.documents import docx, tei, through


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.json", '[\n{"text": "vnd"}\n]', "JSON is markup"),
        ("a.txt", '{\n "text": "vnd"\n}', "JSON is markup"),
        ("a.txt", "{\\rtf1 vnd}", "RTF is markup"),
        ("a.md", "# vnd", "Markdown is markup"),
        ("a.txt", "\\documentclass{book}", "LaTeX is markup"),
        ("a.xml", "<letter><p>vnd</p></letter>", "XML with <letter> is markup"),
        ("a.xml", "<TEI.2><text>vnd</text></TEI.2>", "TEI P4"),
        ("a.txt", "%PDF-1.4 vnd", "a PDF file"),
        ("a.docx", b"\xd0\xcf\x11\xe0vnd", "an old or encrypted Word"),
        ("a.docx", docx("<w:p/>")[:-30], "damaged, or not a Word document"),
        ("a.docx", "vnd", "damaged, or not a Word document"),
        ("a.odt", docx("").replace(b"word/", b"text/"), "a zip archive"),
    ],
    ids=range(12),
)
def test_what_cannot_be_read_is_refused_by_name(german, name, content, message):
    with pytest.raises(HistnormError, match=message):
        through(german, name, content)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (tei('<x:word xmlns:x="urn:x">vnd</x:word>'), "<x:word> is in a namespace"),
        (tei('<w form="vnd"/><w form="das"/>'), "<w> hold no text"),
        (
            d.page(
                f"<TextRegion><TextLine><Word><Glyph>{d.equiv('v')}</Glyph></Word></TextLine></TextRegion>"
            ),
            "<Glyph>",
        ),
        (tei('<include xmlns="http://www.w3.org/2001/XInclude"/>'), "stands for another file"),
        ('<!DOCTYPE TEI [<!ENTITY all "<hi>vnd</hi>">]>' + tei("&all;"), "the entity &all;"),
        (d.alto('<String CONTENT=""><Glyph CONTENT="v"/></String>'), "only in <Glyph>"),
        (d.cora(""), "no <token> has a <mod>"),
    ],
    ids=range(7),
)
def test_words_that_cannot_be_read_are_refused(german, content, cause):
    with pytest.raises(HistnormError, match=f"a.xml: its words cannot be read, as .*{cause}"):
        through(german, "a.xml", content)
