"""Reading and writing TEI."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from lxml import etree

from histnorm import HistnormError
from histnorm.formats.base import FormatOptions
from histnorm.formats.opening import open_document
from histnorm.formats.tei.elements import NAMESPACE
from tests.helpers import documents as d
from tests.helpers.documents import (
    MENOTA,
    UND,
    choice,
    pairs_in,
    reading,
    shape,
    tei,
    through,
)

TUN = choice("thun", "tun")
TEI_ATOMS = st.sampled_from(
    [
        "vnd",
        "vn",
        "ter",
        "J",
        "ſeyn",
        "oͤ",
        " ",
        "\n",
        "-",
        ". ",
        "&amp;",
        "&#383;",
        "<lb/>",
        '<lb break="no"/>',
        "<gap/>",
        "<!--c-->",
        "<![CDATA[<]]>",
        '<g ref="char:EOLhyphen"/>',
        "<w/>",
    ]
)
TEI_BODIES = st.recursive(
    TEI_ATOMS,
    lambda inner: st.builds(
        lambda name, parts: f"<{name}>{''.join(parts)}</{name}>" if name else "".join(parts),
        st.sampled_from(["", "", "hi", "hi", "note", "w", "l"]),
        st.lists(inner, max_size=5),
    ),
)


@pytest.mark.parametrize(
    "word",
    [
        "vn<del>n</del>ter",
        "v<subst><del>e</del><add>n</add></subst>ter",
        "vn<surplus>n</surplus>ter",
        'vn<metamark>^</metamark>t<handShift new="#b"/>er',
        'vn<pc force="weak">-</pc><lb/>ter',
        "v<supplied>n</supplied><unclear>te</unclear>r",
        '<seg rend="decorInit">v</seg>nter',
        "vn<choice><sic>f</sic><corr>t</corr></choice>er",
    ],
)
def test_a_word_runs_through_markup(german, word):
    assert through(german, "a.xml", tei(word)).decode() == tei(choice(word, "unter"))


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (
            "<subst><del>vnd</del><add>thun</add></subst>",
            f"<subst><del>{UND}</del><add>{TUN}</add></subst>",
        ),
        (
            "vn<app><lem>t</lem><rdg>d</rdg></app>er",
            choice("vn", "un") + "<app><lem>t</lem><rdg>d</rdg></app>er",
        ),
        (
            'vn-<fw type="catch">ter</fw><pb/>ter',
            choice("vn", "un") + '-<fw type="catch">ter</fw><pb/>ter',
        ),
        ("vnd<note>thun</note> vnd", f"{UND}<note>{TUN}</note> {UND}"),
        (
            '<w>vn<pc force="weak">=</pc><lb/>ter</w>',
            '<w norm="unter">vn<pc force="weak">=</pc><lb/>ter</w>',
        ),
        (
            '<w part="I">vn</w> <w part="F">ter</w>',
            '<w part="I" norm="un">vn</w> <w part="F" norm="ter">ter</w>',
        ),
        ('<hi xml:lang="de-1901">vnd</hi>', f'<hi xml:lang="de-1901">{UND}</hi>'),
        ('<quote xml:lang="la">vnd <hi>vnd</hi></quote> <foreign>vnd</foreign>', None),
        ("<idno>vnd</idno> <c>vnd</c> <m>vnd</m>", None),
        ("<g>vnd</g>", choice("<g>vnd</g>", "und")),
        ('<egXML xmlns="urn:examples"><l>vnd</l></egXML> <email>vnd</email>', None),
        ('<w orig="jm">vnd</w>', None),
    ],
    ids=range(12),
)
def test_where_additions_go(german, body, expected):
    assert through(german, "a.xml", tei(body)).decode() == tei(expected or body)


def test_additions_can_be_signed(german):
    output = through(german, "a.xml", tei("vnd <w>thun</w>"), resp="#me").decode()
    assert '<reg resp="#me" cert="1.00">und' in output and '"tun" resp="#me" cert="1.00">' in output


def test_a_note_follows_its_paragraph_however_long(german):
    body = "vnd<note>thun</note>" + " das" * 30_000 + " vnd</p><p>iſt"
    assert through(german, "a.xml", tei(body), to="text").endswith(b"das und\n\ntun\n\nist\n")
    assert through(german, "a.xml", tei(body)).count(b"<choice>") == 4


def test_w_with_orig_gives_pairs(tmp_path):
    body = '<w orig="vnd">und</w> <w>das</w>'
    assert pairs_in(tmp_path, "a.xml", tei(body)) == [("vnd", "und"), ("das", "das")]


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("der Vnd,", f"der {choice('Vnd', 'Und')},"),
        ("<hi>J</hi>Ener", choice("<hi>J</hi>Ener", "Jener")),
        ("jn<lb/>der", f"{choice('jn', 'in')}<lb/>der"),
        ('vn\n <lb break="no"/>ter', choice('vn\n <lb break="no"/>ter', "unter")),
        ("vn-\n <pb/><lb/>ter", choice("vn-\n <pb/><lb/>ter", "unter")),
        ('vn<g ref="char:EOLhyphen"/>ter', choice('vn<g ref="char:EOLhyphen"/>ter', "unter")),
        ("<hi>der vn</hi>ter", f"<hi>der {choice('vn', 'un')}</hi>ter"),
        (
            "vn⸗<fw>bey</fw><lb/>ter",
            f"{choice('vn', 'un')}⸗<fw>{choice('bey', 'bei')}</fw><lb/>ter",
        ),
        ("i&#383;t &amp; <!-- vnd -->", f"{choice('i&#383;t', 'ist')} &amp; <!-- vnd -->"),
        ("vn<gap><desc>vnd</desc></gap>er <foreign>vnd</foreign>", None),
        (choice("vnd", "sowie") + '<w reg="x">vnd</w><w norm="y">vnd</w>', None),
        (
            "<w id='a' >Vnd</w> <w>gehts</w><pc>.</pc>",
            '<w id=\'a\' norm="Und" >Vnd</w> <w norm="geht es">gehts</w><pc>.</pc>',
        ),
    ],
)
def test_tei(model, body, expected):
    assert through(model, "a.xml", tei(body)).decode() == tei(expected or body)


def test_tei_fetches_nothing_and_keeps_its_encoding_and_prefix(model, tmp_path):
    (tmp_path / "secret").write_text("vnd")
    prolog = (
        '<?xml version="1.0" encoding="ISO-8859-1"?><!DOCTYPE t:TEI SYSTEM "missing.dtd" '
        f'[<!ENTITY s "&#383;"><!ENTITY x SYSTEM "{(tmp_path / "secret").as_uri()}">]>'
    )
    document = prolog + '<t:TEI xmlns:t="urn:t"><t:text>§ &x; &unknown;vnd {}</t:text></t:TEI>'
    wrapped = "<t:choice><t:orig>i&s;t</t:orig><t:reg>ist</t:reg></t:choice>"
    assert through(model, "a.xml", document.format("i&s;t").encode("latin-1")) == document.format(
        wrapped
    ).encode("latin-1")
    with pytest.raises(HistnormError, match=r"a.xml:2: not well-formed"):
        through(model, "a.xml", "<TEI>\n<text></TEI>")


@given(st.lists(TEI_BODIES, min_size=3, max_size=10).map("".join))
def test_tei_without_the_additions_is_the_input(model, body):
    output = through(model, "a.xml", tei(body))
    etree.fromstring(output)
    assert re.sub(
        r'<choice><orig>|</orig><reg>[^<]*</reg></choice>| norm="[^"]*"', "", output.decode()
    ) == tei(body)


def test_space_between_tokens_is_no_line_and_no_space_before_a_comma(german):
    content = tei("<w>vnd</w>\n<pc>(</pc>\n<w>das</w>\n<pc>)</pc>\n<pc>,</pc>\n<w>der</w>")
    assert reading(german, content) == "und (das), der"
    (passage,) = open_document(d.source("a.xml", content), FormatOptions()).passages()
    assert len(passage.text.splitlines()) == 1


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
        ('type="gloss" hand="#h2"', "und"),
        ("", "und"),
    ],
)
def test_an_editors_note_stays(german, attributes, expected):
    content = tei(f"<note {attributes}><abbr>iſt</abbr> <hi>vnd</hi></note>")
    assert reading(german, content).split()[1] == expected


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
        ('vn<metamark function="hyphen">=</metamark><lb/>ter', "unter"),
        ('vn<choice><orig>-</orig><reg/></choice><lb break="no"/>ter', "unter"),
        ('vn=<lb break="no"/>=ter', "unter"),
        ("vn<unclear/>ter vn<damage/>ter", "vn[…]ter vn[…]ter"),
        ('<w next="#b">vn</w><lb/><w xml:id="b">ter</w>', "unter"),
        ('vnd<ref target="notes.xml"><hi rend="sup">a</hi></ref>', "unda"),
        ('v<add rend="sup">n</add>d', "und"),
        ("<forename>Theil</forename><surname>Vnd</surname>", "Teil Und"),
        ("vn[12v]ter vn{p. 4}ter thun[1] vnd", "unter unter tun[1] und"),
    ],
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


def test_the_usual_entities_are_read_without_their_dtd(german, caplog):
    content = '<!DOCTYPE TEI SYSTEM "tei.dtd">' + tei("vnd&nbsp;sch&ouml;n &pr;vnd")
    assert reading(german, content) == "und schön […]vnd"
    assert "the entity &pr; is not declared" in caplog.text


def test_tei_may_have_two_prefixes(german):
    content = tei("vnd <t:hi>thun</t:hi>").replace("<TEI", f'<TEI xmlns:t="{NAMESPACE}"')
    assert reading(german, content) == "und tun"


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("vn<lb/>ter", {2: 3}),
        ('vn <lb break="maybe"/> ter', {2: 5}),
        ("vn:<lb/>ter", {2: 4}),
        ('vn <lb/>ter vn<lb break="yes"/>ter', {}),
    ],
)
def test_a_line_may_end_inside_a_word_without_a_hyphen(content, expected):
    (passage,) = open_document(d.source("a.xml", tei(content)), FormatOptions()).passages()
    assert passage.find_possible_breaks() == expected


@pytest.mark.parametrize(
    "words", ['<w part="I">v</w><w part="F">nd</w>', '<w part="Y">vnd</w>', "<w>vnd</w>"]
)
def test_a_token_in_an_editors_note_stays_however_it_is_divided(german, words):
    content = tei(f'<note type="editorial">{words}</note>')
    assert through(german, "a.xml", content).decode() == content


def test_a_token_in_an_editors_note_is_no_training_pair(tmp_path):
    body = '<w norm="und">vnd</w><note type="editorial"><w norm="see">vide</w></note>'
    assert pairs_in(tmp_path, "a.xml", tei(body)) == [("vnd", "und")]


def test_a_choice_of_two_words_inside_a_token_keeps_its_space(tmp_path):
    body = f"<w>{choice('vnd so', 'und so')}</w>"
    assert pairs_in(tmp_path, "a.xml", tei(body)) == [("vnd", "und"), ("so", "so")]


def test_the_unfinished_part_of_an_edition_is_not_learned_as_unchanged(tmp_path, caplog):
    finished = f"{UND} das kraut " * 20 + UND
    pairs = pairs_in(tmp_path, "a.xml", tei(finished + " vnd das kraut" * 200))
    assert pairs == [("vnd", "und"), ("das", "das"), ("kraut", "kraut")] * 20 + [("vnd", "und")]
    assert "left out 600 pairs" in caplog.text


def test_a_text_that_needs_few_changes_is_learned_whole(tmp_path):
    body = (" das kraut" * 200 + f" {UND}") * 3
    assert len(pairs_in(tmp_path, "a.xml", tei(body))) == 3 * 401


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("<placeName>Theil</placeName><date>vnd</date>", "Teil und"),
        ("<term><hi>thun</hi></term><gloss>vnd</gloss>", "tun und"),
        ("<name><hi>vn</hi><unclear>ter</unclear></name>", "unter"),
        ('das <hi rend="sup">a</hi>vnd', "das aund"),
        ('<w><hi rend="sup">v</hi>nter</w>', "unter"),
        ("<title>vnd</title><title>: thun</title>", "und: tun"),
        ('<name part="I">vn</name><name part="F">ter</name>', "unter"),
    ],
)
def test_elements_side_by_side_hold_one_word_or_two(german, content, expected):
    assert reading(german, tei(content)) == expected
