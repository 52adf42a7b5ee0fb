"""The shape of the book, and where each token stands."""

import csv
import io
import re
from html import unescape

import pytest
from lxml import etree, html

from histnorm.data.tokenizer import BREAK
from tests.helpers import documents as d
from tests.helpers.documents import (
    UND,
    body,
    reading,
    shape,
    tei,
    through,
    tokens_of,
    web_page,
)
from tests.helpers.format_kinds import KINDS

PLAY = (
    '<pb n="7v"/><div><head>Theil</head><sp><speaker>Vnd</speaker>'
    '<l n="4">das <hi>vnter der</hi>,<note n="*">iſt <hi rend="b">das</hi></note></l>'
    '<l>vnd <pb n="8r"/>thun</l></sp><stage>gehts</stage><list><item>der</item></list></div>'
)


def test_tei_gives_kinds_emphasis_pages_and_lines():
    assert shape("a.xml", body(PLAY)) == [
        ("Theil", "heading", "7v", ""),
        ("Vnd", "speaker", "7v", ""),
        ("das", "verse", "7v", "4"),
        ("vnter der", "verse", "italic", "7v", "4"),
        (",", "verse", "7v", "4"),
        ("vnd", "verse", "7v", "5"),
        ("thun", "verse", "8r", "5"),
        ("iſt", "note", "7v", "4"),
        ("das", "note", "bold", "7v", "4"),
        ("gehts", "stage direction", "8r", ""),
        ("der", "item", "8r", ""),
    ]


def test_the_other_formats_give_what_they_know():
    regions = d.region("12", attributes='type="page-number"')
    regions += d.region("Theil", attributes='type="heading"')
    regions += d.region("vnd", attributes='type="marginalia"')
    assert shape("a.xml", d.page(regions)) == [
        ("12", "forme work", "12", "1"),
        ("Theil", "heading", "12", "2"),
        ("vnd", "note", "12", "3"),
    ]
    alto = d.alto(d.block("der", "vnd")).replace("<Page>", '<Page PRINTED_IMG_NR="iv">')
    assert shape("a.xml", alto.replace('"vnd"', '"vnd" STYLE="italics"')) == [
        ("der", "prose", "iv", "1"),
        ("vnd", "prose", "italic", "iv", "2"),
    ]
    assert shape("a.hocr", d.hocr(["der", "vnd"]))[1] == ("vnd", "prose", "1", "2")
    poem = '<h2>Theil</h2><span class="pagenum">[Pg 3]</span><p class="poem"><em>vnd</em></p>'
    assert shape("a.html", web_page(poem)) == [
        ("Theil", "heading", "", ""),
        ("vnd", "verse", "italic", "3", ""),
    ]
    heading = f'<w:p><w:pPr><w:pStyle w:val="Kop1"/></w:pPr>{d.run("Theil", "<w:i/>")}</w:p>'
    styles = '<w:style w:styleId="Kop1"><w:name w:val="heading 1"/></w:style>'
    assert shape("a.docx", d.docx(heading, styles=styles)) == [
        ("Theil", "heading", "italic", "", "1")
    ]


def test_the_reading_edition_keeps_the_shape(german):
    page = html.fromstring(through(german, "a.xml", body(PLAY), to="html"))
    etree.strip_elements(page, "del", "label", with_tail=False)

    def texts(selector):
        return [element.text_content() for element in page.cssselect(selector)]

    assert texts("h2") == ["7vTeil"] and texts(".speaker") == ["Und"]
    assert texts(".verse .line") == ["das unter der,* ist das", "und 8rtun"]
    assert texts(".line > i") == ["unter der"] and texts(".line [role=note]") == ["* ist das"]
    assert texts(".page") == ["7v", "8r"] and texts("[data-number='5']") == ["und 8rtun"]
    assert texts(".stage-direction") == ["geht es"]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        (
            "a.docx",
            d.docx(
                f'<w:p>{d.run("das")}<w:r><w:footnoteReference w:id="2"/></w:r>'
                f"{d.run(', der')}</w:p><w:p>{d.run('Kraut')}</w:p>",
                footnotes=f'<w:footnote w:id="2"><w:p>{d.run("vnd")}</w:p></w:footnote>',
            ),
        ),
        (
            "a.html",
            web_page(
                '<p>das<a class="fnanchor" href="#n">1</a>, der<p>Kraut</p>'
                '<div class="footnote"><p><a id="n"></a>vnd</p></div>'
            ),
        ),
        ("a.html", web_page('<p>das<span class="sidenote">vnd</span>, der<p>Kraut</p>')),
    ],
    ids=["docx", "html", "side note in html"],
)
def test_a_note_from_the_end_goes_to_its_anchor(german, name, content):
    output = through(german, name, content, to="tei").decode().replace(' n="1"', "")
    assert f"<p>das<note>{UND}</note>, der</p>\n<p>Kraut</p>\n</body>" in output


def test_tei_from_another_format_keeps_the_shape(german):
    content = (
        '<h1>das</h1><h2>der</h2><p class="speaker">Kraut<div class="stanza">'
        '<div>vnd <i>das</i></div><div><a class="pagenum" title="9"></a>der</div></div><li>das'
    )
    output = through(german, "a.html", web_page(content), to="tei").decode().replace("\n", "")
    assert output.partition("<body>")[2].partition("</body>")[0] == (
        "<div><head>das</head><div><head>der</head><sp><speaker>Kraut</speaker>"
        f'<lg><l>{UND} <hi rend="italic">das</hi></l><l><pb n="9"/>der</l></lg>'
        "<list><item>das</item></list></sp></div></div>"
    )


@pytest.mark.parametrize("name", KINDS)
def test_start_and_end_lead_back_to_the_original(german, name):
    kind = KINDS[name]
    paragraphs = [["ſeyn & vnd, vn-", "ter <gehts> 𝔄"], ["& der Theil.", "iſt"]]
    content = kind.build(paragraphs) if name != "docx" else kind.build([["ſeyn & vnd,"], ["iſt"]])
    tokens = tokens_of(german, kind.name, content, kind.format)
    for token in tokens:
        if name in ("table", "workbook", "jsonl"):
            counted_in = "\n".join(paragraphs[token["paragraph"] - 1])
        elif name == "docx":
            counted_in = ["ſeyn & vnd,", "iſt"][int(token["line"]) - 1]
        else:
            counted_in = content
        standing = counted_in[token["start"] : token["end"]]
        if name in ("page", "alto", "hocr") and token["original"] == "vnter":
            standing = standing[:2] + standing[-3:]
        elif name in ("tei", "html", "hocr", "page", "alto", "cora", "vertical"):
            standing = unescape(re.sub("<[^>]*>", "\n", standing))
        assert BREAK.sub("", standing) == token["original"]
    assert len(tokens) > 3 and {token["document"] for token in tokens} == {kind.name}


def test_a_token_knows_its_page_and_line(german):
    text = "\ufeffvnd\r\ndas\r\n\r\n\fder " + "das\r\n" * 2000 + "thun"
    tokens = tokens_of(german, "a.txt", text)
    places = [(token["page"], token["line"], token["start"]) for token in (*tokens[:3], tokens[-1])]
    assert places == [("1", "1", 0), ("1", "2", 5), ("2", "4", 13), ("2", "2004", 10_017)]
    table = through(german, "a.xml", tei('<pb n="3"/><lb n="7"/>das <lb/>vnd'), to="table")
    rows = csv.DictReader(io.StringIO(table.decode()), delimiter="\t")
    assert [(row["page"], row["line"]) for row in rows] == [("3", "7"), ("3", "8")]
    layout = '<page no="4" side="r" range="c"/><column id="c" range="l"/>'
    layout += '<line id="l" name="2" range="d"/>'
    cora = d.cora('<mod utf="vnd"/>').replace("<dipl", '<dipl id="d"')
    (token,) = tokens_of(
        german, "a.xml", cora.replace("<layoutinfo/>", f"<layoutinfo>{layout}</layoutinfo>")
    )
    assert (token["page"], token["line"]) == ("4r", "2")


@pytest.mark.parametrize(
    "pointer", ['<ptr target="#n" n="*"/>', '<ref target="#n"><hi rend="sup">*</hi></ref>']
)
def test_a_note_at_the_back_of_a_tei_text_goes_to_its_pointer(german, pointer):
    content = body(f'<p>thun{pointer}, der</p><p>Kraut</p><div><note xml:id="n">vnd</note></div>')
    page = html.fromstring(through(german, "a.xml", content, to="html"))
    etree.strip_elements(page, "del", "label", with_tail=False)
    assert [p.text_content() for p in page.iter("p")] == ["tun* und, der", "Kraut"]
    assert reading(german, through(german, "a.xml", content)) == "tun, der\n\nKraut\n\nund"


def test_roman_type_ends_italics():
    content = tei('<hi rend="italic">das <hi rend="roman">der</hi></hi>')
    assert [row[:-2] for row in shape("a.xml", content)] == [
        ("das", "prose", "italic"),
        ("der", "prose"),
    ]


def test_a_printed_page_number_is_set_once(german):
    regions = d.region("12", attributes='type="page-number"') + d.region("vn-", "ter", "das")
    page = html.fromstring(through(german, "a.xml", d.page(regions), to="html"))
    etree.strip_elements(page, "del", with_tail=False)
    assert [p.text_content() for p in page.iter("p")] == ["12unter\ndas"]


def test_the_reading_edition_brings_a_font_only_for_rare_letters(german):
    assert b"@font-face" not in through(german, "a.txt", "ſchön", to="html")
    assert through(german, "a.txt", "ſchoͤn", to="html").count(b"data:font/woff2;base64,d09GM") == 1
