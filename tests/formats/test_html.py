"""Reading and writing HTML."""

import pytest

from tests.helpers.documents import hocr, reading, through, tokens_of, web_page


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (
            '<a href="vnd" title=vnd>vnd</a> <b>V</b>nter',
            '<a href="vnd" title=vnd>und</a> <b>U</b>nter',
        ),
        ("i&#383;t &amp; vn&shy;ter&nbsp;thun 3 < 4 vnd", "ist und un&shy;ter&nbsp;tun 3 < 4 und"),
        ("vn-<br>\r\nter<li>vnd<li>thun<td>vnd", "un-<br>\r\nter<li>und<li>tun<td>und"),
        ("aller\n  Hand thun<sup>12</sup>", "allerhand\n   tun<sup>12</sup>"),
        ("<p lang=la>vnd <i>vnd</i><p>vnd", "<p lang=la>vnd <i>vnd</i><p>und"),
        ("<script>if (a<b) vnd</script><!-- vnd --><style>vnd{}</style><code>vnd</code>", None),
        ("<span translate=no>vnd</span> vn<sup>d</sup> <svg><text>vnd</text></svg>", None),
    ],
    ids=range(7),
)
def test_html(german, body, expected):
    whole = '\ufeff<!DOCTYPE html>\n<html lang="en"><title>vnd</title><body>{}'.format
    assert through(german, "stdin", whole(body)).decode() == whole(expected or body)


def test_html_keeps_the_encoding_that_it_declares(german):
    whole = '<meta http-equiv=Content-Type content="text/html; charset=ISO-8859-1">ä € {}'.format
    output = through(german, "a.htm", whole("vnd").encode("cp1252"))
    assert output == whole("und").encode("cp1252")


def test_a_page_number_in_html_is_no_part_of_a_word(german):
    marked = '<p>vn<span class="pagenum"><a id="p">[Pg 4]</a></span>ter th'
    marked += '<i role="doc-pagebreak">xv</i>un'
    assert through(german, "a.html", web_page(marked)).decode() == web_page(
        marked.replace("vn", "un").replace(">ter th", ">ter t")
    )
    assert reading(german, web_page('<p class="pagebreak">vnd das</p>'), "a.html") == "und das"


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
        ('<span class="pagenum">Blz. 4 (A2r)</span>', "Blz. 4 (A2r)"),
        ('<div class="pagenum">4</div>', "4"),
        ('<span class="x">41</span>', None),
        ('<span class="x">[xv]</span>', None),
    ],
)
def test_page_numbers_in_html_as_publishers_mark_them(german, mark, page):
    first, second = tokens_of(german, "a.html", web_page(f"<p>vn{mark}ter vnd"))
    assert (first["normalized"], second["page"]) == ("unter", page)


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ('vnd<sup><a href="#n">a</a></sup> thun<a href="#n"><sup>b</sup></a>', "unda tunb"),
        ('vn<span hidden>n</span>ter vn<i style="display: none">n</i>ter', "unter unter"),
        ('<img alt="V" src="v.png">ter vnd', "Vter und"),
        ('vnd<span class="pagenum"> [4] </span>thun', "und tun"),
    ],
)
def test_what_touches_a_word_is_not_always_part_of_it(german, content, expected):
    assert reading(german, web_page(f"<p>{content}"), "a.html") == expected


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ('<p class="poem"><span class="i0">das</span><span class="i2">vnd</span></p>', "das\nund"),
        ("<p>vn-<st1:place>\nter</st1:place> aller <o:p></o:p>hand</p>", "unter allerhand"),
        (
            '<p class="poem"><span class="i0">das<br></span>\n<span class="i2">vnd</span></p>',
            "das\nund",
        ),
        ("<p>das<mbp:pagebreak/>vnd</p>", "das\n\nund"),
        ("<p>das <sup>a</sup>vnd <sup>b</sup>Theil</p>", "das aund bTeil"),
        ('<p>vn-</p><div class="footnote">thun</div><p>ter</p>', "unter\n\ntun"),
    ],
    ids=["verse", "word's tags", "verse with br", "other tags", "note marks", "note between pages"],
)
def test_words_are_divided_as_a_reader_sees_them(german, content, expected):
    assert reading(german, web_page(content), "a.html") == expected


@pytest.mark.parametrize(
    ("header", "following", "expected"),
    [("Theil", "ter", "unter\n\nTeil"), ("ter", "thun", "unter\n\ntun")],
)
def test_a_running_head_does_not_become_half_a_word(german, header, following, expected):
    line = f"'><span class='ocrx_word' lang='frk'>{header}"
    page = hocr(["vn-"], [header], [following]).replace(f"ocr_line{line}", f"ocr_header{line}")
    assert reading(german, page, "a.hocr") == expected
    assert ">un-<" in through(german, "a.hocr", page).decode()


def test_a_list_of_footnotes_is_read_as_notes(german):
    page = web_page(
        '<p>vnd<a href="#fn1" class="footnote-ref"><sup>1</sup></a></p><section class="footnotes">'
        '<ol><li id="fn1"><p>thun<a href="#r1" class="footnote-back">↩︎</a></p></li></ol></section>'
    )
    written = through(german, "a.html", page, to="tei").decode()
    assert "<note" in written and "↩" not in written
