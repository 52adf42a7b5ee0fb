"""Editions as they are really encoded, and the shape of the book."""

import csv
import io
import json
import re
from html import unescape

import pandas as pd
import pytest
from lxml import etree, html

from histnorm import HistnormError
from histnorm.data.tokenizer import BREAK, PLAIN
from histnorm.formats.base import FormatOptions
from histnorm.formats.exports import OUTPUTS, export
from histnorm.formats.languages import is_other_language, parse_language_tag
from histnorm.formats.opening import open_document
from histnorm.formats.passages import Decision
from histnorm.formats.reasons import Reason
from tests.helpers import documents as d
from tests.helpers.documents import KINDS, choice, pairs_in, tei, through
from tests.helpers.support import command

UND = choice("vnd", "und")
MENOTA = 'xmlns:me="http://www.menota.org/ns/1.0"'
PLAY = (
    '<pb n="7v"/><div><head>Theil</head><sp><speaker>Vnd</speaker>'
    '<l n="4">das <hi>vnter der</hi>,<note n="*">iſt <hi rend="b">das</hi></note></l>'
    '<l>vnd <pb n="8r"/>thun</l></sp><stage>gehts</stage><list><item>der</item></list></div>'
)


def body(content, attributes=""):
    return tei("").replace("<text><p></p>", f"<text {attributes}><body>{content}</body>")


def web_page(content):
    return f"<!DOCTYPE html><html><body>{content}</body></html>"


def line_of_page(text, custom):
    line = f'<TextLine custom="{custom}">{d.equiv(text)}</TextLine>'
    return d.page(f"<TextRegion>{line}</TextRegion>")


def reading(model, content, name="a.xml", **options):
    return through(model, name, content, to="text", **options).decode().strip()


def tokens_of(model, name, content, kind=""):
    return list(map(json.loads, through(model, name, content, kind, "jsonl").splitlines()))


def shape(name, content):
    """Each stretch of words with its kind, emphasis, page and line."""
    return [
        (s.text.strip(), s.style.kind, *sorted(s.style.emphasis), s.page, s.line)
        for passage in open_document(d.source(name, content), FormatOptions()).passages()
        for s in passage.segments
        if s.text.strip()
    ]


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


def test_space_between_tokens_is_no_line_and_no_space_before_a_comma(german):
    content = tei("<w>vnd</w>\n<pc>(</pc>\n<w>das</w>\n<pc>)</pc>\n<pc>,</pc>\n<w>der</w>")
    assert reading(german, content) == "und (das), der"
    (passage,) = open_document(d.source("a.xml", content), FormatOptions()).passages()
    assert len(passage.text.splitlines()) == 1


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


WITNESSES = (
    '<l>das <app><rdg wit="#a">vnd</rdg><rdg wit="#b">thun<note>iſt</note></rdg></app></l>'
    '<l><app><rdg wit="#a">der</rdg><rdg wit="#b">Theil</rdg></app></l>'
)


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"only": 'rdg[wit="#b"]'}, "tun\nTeil\n\nist"),
        ({"only": 'tei|rdg[wit="#b"]', "skip": "note"}, "tun\nTeil\n\niſt"),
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


@pytest.mark.parametrize(
    ("attributes", "expected"),
    [
        ('resp="#ed"', "vnd"),
        ('type="editorial" place="foot"', "vnd"),
        ('type="gloss"', "vnd"),
        ('type="gloss" place="margin"', "und"),
        ('type="footnote"', "und"),
        ('resp="#author"', "und"),
        ('resp="#ed" type="source"', "vnd"),
        ('ana="#editorial"', "vnd"),
        ("", "und"),
    ],
)
def test_an_editors_note_stays(german, attributes, expected):
    content = tei(f"<note {attributes}><abbr>iſt</abbr> <hi>vnd</hi></note>")
    assert reading(german, content).split()[1] == expected


def test_language_tags(german):
    for tag in ("unk", "und", "ger lat", "German"):
        assert reading(german, body("<p>vnd</p>", f'xml:lang="{tag}"')) == "und"
    wrong = body('<p>vnd <foreign xml:lang="la">vnd</foreign></p>', 'xml:lang="lat"')
    assert reading(german, wrong) == "vnd vnd"
    assert reading(german, wrong, ignore_language_tags=True) == "und vnd"
    names = ["Occitan", "Old Church Slavonic", "Norwegian Bokmål", "Māori", "Ewe", "Greek", "other"]
    assert all(is_other_language(parse_language_tag(name), "de") for name in names)
    assert not is_other_language(parse_language_tag("Slovene"), "sl")


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ('vn<gb n="C"/>ter', "unter"),
        ('vn<g ref="#typoHyphen"/><lb/>ter', "unter"),
        ('vn<g ref="#x"/> <lb break="no"/>ter', "unter"),
        ('vn<g ref="#x"/>er', "vn[…]er"),
        ('vnd<g ref="char:punc">▪</g> vn▪er', "und▪ vn▪er"),
        ("<expan>v<am>~</am><ex>n</ex>ter</expan> v<am>~</am><ex>n</ex>d", "unter und"),
        ("<expan><abbr>vn</abbr><ex>d</ex></expan>", "und"),
        ("<choice><abbr>Thl.</abbr><expan>Theil</expan></choice>", "Teil"),
        ("<choice><sic>vud</sic><corr>vnd das thun</corr></choice>", "und das tun"),
        ("das <choice><sic>das</sic><corr/></choice> vnd", "das und"),
        ("<![CDATA[vnd < vn]]>ter <![CDATA[]]>thun", "und < unter tun"),
        ("vnd <reg>thun</reg> <idno>vnd 7</idno>", "und thun vnd 7"),
        (
            '<tok>vnd</tok><tok>,</tok> <tok fform="thun">th</tok> <tok nform="x">der</tok>',
            "und, tun x",
        ),
        (f"<w {MENOTA}><me:facs>vñ</me:facs><me:dipl>vn<ex>d</ex></me:dipl></w>", "und"),
        (f"<w {MENOTA}><choice><me:dipl>vnd</me:dipl><me:norm>x</me:norm></choice></w>", "x"),
        ("vn„<lb/>„ter", "unter"),
        ("vn<add>^</add><add>t</add>er", "unter"),
        ('vn<g type="hyphen"/><lb/>ter vn<lb rend="hyphen"/>ter', "unter unter"),
        ('vn:<lb break="no"/>ter vn„<lb break="no"/>„ter', "unter unter"),
        ('thun<lb rend="hyphen" break="yes"/>vnd', "tun und"),
        (f"<w {MENOTA}><me:dipl>vnd</me:dipl><me:norm/></w>", "und"),
        ('<mtok nform="x"><tok>vnd</tok> <tok>das</tok></mtok> <tok>thun</tok>', "vnd das tun"),
        (
            "„<q>vnd</q>“, <cit><quote>thun</quote></cit>. <s>das</s><s>iſt</s>",
            "„und“, tun. das ist",
        ),
        ("vn[12v]ter vn{p. 4}ter thun[1] vnd", "unter unter tun[1] und"),
    ],
    ids=range(24),
)
def test_tei_is_read_written_and_read_again(german, content, expected):
    assert reading(german, tei(content)) == expected
    output = through(german, "a.xml", tei(content))
    assert reading(d.taught("a>b"), output) == expected
    assert through(german, "a.xml", output) == output


def test_the_header_explains_glyphs_and_renditions(german):
    declared = '<char xml:id="s"><mapping>ſ</mapping></char>'
    declared += '<rendition xml:id="r">font-weight: bold</rendition>'
    content = tei('<hi rendition="#r">i<g ref="#s"/>t</hi>').replace(
        "</title>", f"</title>{declared}"
    )
    assert reading(german, content) == "ist" and shape("a.xml", content)[0][2] == "bold"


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
        (d.cora(""), "no <token> has a <mod>"),
    ],
    ids=range(4),
)
def test_words_that_cannot_be_read_are_refused(german, content, cause):
    with pytest.raises(HistnormError, match=f"a.xml: its words cannot be read, as .*{cause}"):
        through(german, "a.xml", content)


def test_a_page_number_in_html_is_no_part_of_a_word(german):
    marked = '<p>vn<span class="pagenum"><a id="p">[Pg 4]</a></span>ter th'
    marked += '<i role="doc-pagebreak">xv</i>un'
    assert through(german, "a.html", web_page(marked)).decode() == web_page(
        marked.replace("vn", "un").replace(">ter th", ">ter t")
    )
    assert reading(german, web_page('<p class="pagebreak">vnd das</p>'), "a.html") == "und das"


def test_half_words_are_not_taken_for_words(german):
    half = d.alto(d.block("ter vnd")).replace('"ter"', '"ter" SUBS_TYPE="HypPart2"')
    assert reading(german, half) == "ter und"
    assert reading(german, "vn▫er ◼ter vn„\n„ter", "a.txt") == "vn▫er ◼ter unter"


def test_training_from_a_choice_around_a_line(tmp_path):
    line = choice("ie uous ayme, bien. l'ame", "je vous aime, bien! l'âme")
    source = "<sourceDoc><surface><line>ie uous</line></surface></sourceDoc><text>"
    pairs = pairs_in(tmp_path, "a.xml", tei(line).replace("<text>", source))
    words = [pair for pair in pairs if pair.source[0].isalpha()]
    assert words == [
        *(("ie", "je"), ("uous", "vous"), ("ayme", "aime")),
        *(("bien", "bien"), ("l'ame", "l'âme")),
    ]


def test_training_from_menota_and_teitok(tmp_path):
    words = f'<w {MENOTA}><me:dipl>oc</me:dipl><me:norm>og</me:norm></w> <tok nform="a">b</tok>'
    assert pairs_in(tmp_path, "a.xml", tei(words)) == [("oc", "og"), ("b", "a")]


def test_a_dataset_may_be_tei(workspace):
    workspace.write("a.xml", tei(f"{UND} das"))
    workspace.add_dataset(mine={"language": "xa", "train": "a.xml", "dev": "a.xml"})
    plan = workspace.execute("comparison", "datasets=mine", "systems=lookup", "sizes=all")
    (predictions,) = plan.results.glob("runs/*/*/predictions/*.parquet")
    assert {"vnd", "und", "das"} <= {*pd.read_parquet(predictions).astype(str).to_numpy().flat}


IN_SUPERSCRIPT = '<w:vertAlign w:val="superscript"/>'
RAISED = {
    "tei": ("a.xml", tei('y<hi rend="sup">e</hi> das')),
    "tei with w": ("a.xml", tei('<w>y\n  <hi rendition="#sup">e</hi>\n</w> das')),
    "html": ("a.html", web_page("<p>y<sup>e</sup> das")),
    "css": ("a.html", web_page('<p>y<span style="vertical-align: super">e</span> das')),
    "docx": (
        "a.docx",
        d.docx(f"<w:p>{d.run('y')}{d.run('e', IN_SUPERSCRIPT)}{d.run(' das')}</w:p>"),
    ),
    "page": ("a.xml", line_of_page("ye das", "textStyle {offset:1; length:1;superscript:true;}")),
}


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


@pytest.mark.parametrize(
    "pointer", ['<ptr target="#n" n="*"/>', '<ref target="#n"><hi rend="sup">*</hi></ref>']
)
def test_a_note_at_the_back_of_a_tei_text_goes_to_its_pointer(german, pointer):
    content = body(f'<p>thun{pointer}, der</p><p>Kraut</p><div><note xml:id="n">vnd</note></div>')
    page = html.fromstring(through(german, "a.xml", content, to="html"))
    etree.strip_elements(page, "del", "label", with_tail=False)
    assert [p.text_content() for p in page.iter("p")] == ["tun* und, der", "Kraut"]
    assert reading(german, through(german, "a.xml", content)) == "tun, der\n\nKraut\n\nund"


def test_a_side_note_in_html_is_written_in_its_place(german):
    marked = '<p>vnd<span class="SideNote">thun</span> vnd'
    expected = '<p>und<span class="SideNote">tun</span> und'
    assert through(german, "a.html", web_page(marked)).decode() == web_page(expected)


@pytest.mark.parametrize(
    ("mark", "page"),
    [
        ('<a name="Page_41">[41]</a>', "41"),
        ('<a id="page_xv"></a>', "xv"),
        ('<span class="page">41</span>', "41"),
        ('<span class="pagenum">[Sig. A2v]</span>', "A2v"),
        ('<span class="pagenum">[A ii verso]</span>', "A ii verso"),
        ('<span class="pagenum" data-page-number="7"><span>&#8203;</span></span>', "7"),
        ('<span class="x">41</span>', None),
    ],
)
def test_page_numbers_in_html_as_publishers_mark_them(german, mark, page):
    first, second = tokens_of(german, "a.html", web_page(f"<p>vn{mark}ter vnd"))
    assert (first["normalized"], second["page"]) == ("unter", page)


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


def test_an_expansion_in_alto_is_believed_and_normalized(german):
    marked = '"vt." SUBS_TYPE="Abbreviation" SUBS_CONTENT="vnter"'
    content = d.alto(d.block("vt. das")).replace('"vt."', marked)
    assert reading(german, content) == "unter das"
    assert reading(german, content, keep_abbreviations=True) == "vt. das"
    assert b">unter</ALTERNATIVE>" in through(german, "a.xml", content)
