"""PAGE XML, ALTO and hOCR."""

import re

import pytest
from lxml import etree

import histnorm
from histnorm import HistnormError
from tests.helpers import documents as d
from tests.helpers.documents import (
    alto,
    block,
    equiv,
    hocr,
    line_of_page,
    page,
    reading,
    region,
    taught,
    tei,
    through,
)

CAPITAL = '<OtherTag ID="d" LABEL="DropCapitalZone"/><OtherTag ID="m" LABEL="MarginTextZone"/>'


def read_lines(model, content, name="a.xml"):
    return through(model, name, content, to="text").decode()


def added(output):
    return etree.fromstring(output).xpath("//*[@comments='normalized']/*/text()")


def test_page_gets_the_same_words_at_every_level(german):
    output = through(german, "stdin", page(region("Das vn-", "ter, gehts")))
    assert added(output) == [
        *("un-", "Das un-"),
        *("geht es", "ter, geht es"),
        "Das un-\nter, geht es",
    ]
    assert through(german, "a.xml", output) == output


def test_page_levels_need_not_agree(german):
    words = "".join(f"<Word>{equiv(word)}</Word>" for word in ("vnd", ",", "tbun", "Theil"))
    lines = f"<TextLine>{words}{equiv('vnd, thun Theil')}</TextLine><TextLine>{words}</TextLine>"
    regions = f"<TextRegion>{lines}{equiv('')}</TextRegion><TextRegion>{equiv('iſt')}</TextRegion>"
    assert added(through(german, "a.xml", page(regions))) == [
        *("und", "Teil", "und, tun Teil"),
        *("und", "Teil"),
        "ist",
    ]


def test_the_original_stays_pages_main_text(german):
    texts = equiv("thun", ' index="2"') + equiv("vnd", ' index="1"')
    output = through(german, "a.xml", page(f"<TextRegion>{texts}<TextStyle/></TextRegion>"))
    assert texts + equiv("und", ' index="3" comments="normalized"') in output.decode()


def test_page_of_2013_allows_one_text_so_ours_is_a_comment(german):
    regions = region("vnd das", attributes="comments='torn'")
    tree = etree.fromstring(through(german, "a.xml", page(regions, "2013-07-15")))
    comments = ["torn; normalized: und das", "normalized: und das", "normalized: und"]
    assert tree.xpath("//@comments") == comments and len(tree.findall(".//{*}TextEquiv")) == 4
    with pytest.raises(HistnormError, match="PAGE of 2010 has no place"):
        through(german, "a.xml", page(regions, "2010-03-19"))


def test_page_is_read_in_its_reading_order(german):
    order = "".join(
        f'<RegionRefIndexed index="{n}" regionRef="{r}"/>' for n, r in ["3a", "1b", "2c"]
    )
    regions = (
        region("ter das", attributes='id="a"')
        + region("Kraut vn-", attributes='id="b"')
        + region("ter", attributes='id="c" type="catch-word"')
    )
    document = page(f"<ReadingOrder><OrderedGroup>{order}</OrderedGroup></ReadingOrder>{regions}")
    assert read_lines(german, document) == "Kraut unter\ndas\n\nter\n"


def test_a_drop_capital_belongs_to_the_line_beside_it(german):
    def placed(text, points, kind):
        line = f'<TextLine><Coords points="{points}"/>{equiv(text)}</TextLine>'
        return f'<TextRegion type="{kind}">{line}</TextRegion>'

    regions = placed("Theil", "0,0 900,40", "heading") + placed(
        "Nd das", "90,99 900,140", "paragraph"
    )
    output = through(german, "a.xml", page(regions + placed("V", "0,100 85,200", "drop-capital")))
    assert added(output) == ["Teil", "nd das", "U"]
    blocks = block("E", attributes='TAGREFS="d"') + block("Rſtlich vnd")
    assert read_lines(german, alto(blocks, f"<Tags>{CAPITAL}</Tags>")) == "Erstlich und\n"


def test_words_marked_as_latin_stay(german):
    marked = region("vnd vnd").replace("<Word>", '<Word language="Latin">', 1)
    regions = marked + region("vnd", attributes='primaryLanguage="Latin"')
    assert read_lines(german, page(regions)) == "vnd und\n\nvnd\n"
    assert read_lines(german, alto(block("vnd", attributes='LANG="la"'))) == "vnd\n"


def test_a_model_without_a_language_takes_the_files_main_one():
    regions = region("vnd vnd", attributes='primaryLanguage="German"')
    regions += region("vnd", attributes='primaryLanguage="Latin"')
    assert read_lines(taught("vnd>und"), page(regions)) == "und und\n\nvnd\n"
    assert read_lines(taught("vnd>und"), '<doc lang="de">\nvnd\n</doc>\n', "a.vrt") == "und\n"


def test_alto_keeps_its_content_and_gets_alternatives(german):
    lines = (
        '<TextLine><String CONTENT="das &amp; vn" SUBS_TYPE="HypPart1"><Shape/><Glyph/></String>'
        '<HYP CONTENT="¬"/></TextLine><TextLine><String CONTENT="ter"/><String CONTENT="thun" />'
        "</TextLine>"
    )
    output = through(german, "a.alto", alto(f"<TextBlock>{lines}</TextBlock>")).decode()
    assert '<Shape/><ALTERNATIVE PURPOSE="normalized">das und un</ALTERNATIVE><Glyph/>' in output
    assert '"ter"/><String CONTENT="thun" ><ALTERNATIVE PURPOSE="normalized">tun</' in output
    assert through(german, "a.xml", output).decode() == output


def test_alto_is_read_in_its_reading_order(german):
    blocks = block("ter", attributes='ID="a"') + block("vn¬", attributes='ID="b" IDNEXT="m"')
    blocks += block("thun", attributes='ID="m" IDNEXT="a" TAGREFS="m"')
    assert read_lines(german, alto(blocks, f"<Tags>{CAPITAL}</Tags>")) == "unter\n\ntun\n"
    order = '<ReadingOrder><ElementRef REF="b"/><ElementRef REF="a"/></ReadingOrder>'
    assert read_lines(german, alto(blocks.replace("IDNEXT", "X"), order)) == "unter\n\ntun\n"


def test_hocr_changes_its_words_and_keeps_its_boxes(german):
    document = hocr(["Das vn⸗"], ["ter, &amp;", "<em>thun</em>"])
    assert through(german, "a.html", document).decode() == hocr(
        ["Das un⸗"], ["ter, und", "<em>tun</em>"]
    )
    letters = "".join(f"<span class='ocrx_cinfo'>{letter}</span>\n" for letter in "vnd")
    assert read_lines(german, hocr(["X das"]).replace("X", letters), "a.hocr") == "und das\n"


def test_a_word_broken_without_a_hyphen_is_found_by_the_lexicon(tmp_path):
    (tmp_path / "words").write_text("unter\t900\nder\t9000\nin\t9000\ninder\t1\nund\t9000\n")
    pairs = [("vnter", "unter"), ("vnd", "und"), ("der", "der"), ("in", "in")]
    model = histnorm.train(pairs * 2, lexicon=tmp_path / "words", estimate=False)
    document = alto(block("der vnt", "er in", "der"))
    assert read_lines(model, document) == "der unter\nin\nder\n"
    assert model.normalize("der vnt:\ner in:\nder") == "der unt:\ner in:\nder"
    assert reading(model, tei("der vnt<lb/>er in<lb/>der")) == "der unter in der"
    assert re.findall(r">(\w+)</ALT", through(model, "a.xml", document).decode()) == ["unt"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("<PcGts></PcGts>", "no <Page>"),
        ("<alto></alto>", "no <Layout>"),
        (page("<TextRegion>\n"), "a.xml:2: not well-formed"),
    ],
)
def test_damaged_pages(german, content, message):
    with pytest.raises(HistnormError, match=message):
        through(german, "a.xml", content)


@pytest.mark.parametrize(
    "build",
    [
        lambda *lines: page(region(*lines)),
        lambda *lines: page(region(*lines), "2013-07-15"),
        lambda *lines: alto(block(*lines)),
    ],
    ids=["page", "page of 2013", "alto"],
)
class TestEarlierNormalizations:
    def test_they_are_renewed_after_the_text_was_corrected(self, german, build, caplog):
        output = through(german, "a.xml", build("vnd thun", "der vnter")).decode()
        corrected = output.replace("thun", "Artzney").replace("vnter", "Kraut")
        renewed = through(german, "a.xml", corrected).decode().replace(' comments=""', "")
        expected = through(german, "a.xml", build("vnd Artzney", "der Kraut")).decode()
        assert renewed.replace("></String>", "/>") == expected.replace("></String>", "/>")
        assert read_lines(german, corrected) == "und Arznei\nder Kraut\n"
        assert "they do not fit the text: 2 normalizations, such as 'tun' for" in caplog.text

    def test_a_correction_by_hand_stays(self, german, build, caplog):
        output = through(german, "a.xml", build("vnd thun vn-", "ter das"))
        assert through(german, "a.xml", output) == output and not caplog.text
        by_hand = output.replace(b"tun", b"Tuen")
        assert through(german, "a.xml", by_hand) == by_hand
        assert read_lines(german, by_hand) == "und Tuen unter\ndas\n"
        assert "not the model's, such as 'Tuen' for 'thun'" in caplog.text
        assert read_lines(german, by_hand.replace(b"vnd", b"Theil")).startswith("Teil Tuen")


def test_half_words_are_not_taken_for_words(german):
    half = d.alto(d.block("ter vnd")).replace('"ter"', '"ter" SUBS_TYPE="HypPart2"')
    assert reading(german, half) == "ter und"
    assert reading(german, "vn▫er ◼ter vn„\n„ter", "a.txt") == "vn▫er ◼ter unter"


def test_a_word_that_touches_a_gap_of_transkribus_stays(german):
    assert reading(german, line_of_page("vn thun", "gap {offset:2; length:0;}")) == "vn tun"
