import io
import re

import conllu
import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from lxml import etree

from histnorm import HistnormError
from tests.helpers.documents import choice, pairs_in, tei, through, workbook

EXPECTED = [("vnd", "und"), ("nan", "null"), ("NA", "Na"), ("gehts", "geht es"), ('"', '"')]


@pytest.mark.parametrize(
    "content",
    [
        'vnd\tund\nnan\tnull\nNA\tNa\ngehts\tgeht es\n"\t"\n',
        "\ufeffOriginal;Normalized\r\nvnd;und\r\n;\r\n"
        'nan;null\r\nNA ; Na\r\ngehts;geht es\r\n"""";""""\r\n',
        'My words\n\nvnd,und\nnan,null\nNA,Na\n"gehts","geht es"\n","\n',
        "List,,,\nid,Modern form,note,Historical\n"
        '1,und,"a,\nb",vnd\n2,null,,nan\n3,Na,,NA\n4,geht es,,gehts\n5,"""",,""""',
        '1\tvnd\tund\t\r2\tnan\tnull\tcheck\r3\tNA\tNa\t\r4\tgehts\tgeht es\t\r5\t"\t"\t\r',
        workbook(
            [["My words"], [], ["source", "target", "count"], *([*pair, 3] for pair in EXPECTED)]
        ),
    ],
    ids=range(6),
)
def test_pairs_as_people_save_them(tmp_path, content):
    assert pairs_in(tmp_path, "pairs.csv", content) == EXPECTED


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (
            "a\tb\nſüß\tsüß\n".replace("ſ", "s").encode("cp1252"),
            "p.tsv:2: not utf-8 text; .* encoding option",
        ),
        ("a\tb\n".encode("utf-16-le"), "p.tsv:1: not utf-8 text"),
        ("a\tb\nc\td\te\nf\tg\n", "p.tsv:2: expected 2 columns, found 3"),
        ("a\tb\tc\nd\te\tf\n", "p.tsv:1: 3 columns hold words"),
        ("vnd\nvns\n", "p.tsv:1: expected an original and a normalized word"),
        (b"PK\x03\x04broken", "not an xlsx workbook"),
        ("a " * 2000 + "\t" + "a " * 2000, "p.tsv:1: more than 1000 words"),
    ],
    ids=range(7),
)
def test_unclear_pairs_are_refused(tmp_path, content, message):
    with pytest.raises(HistnormError, match=message):
        pairs_in(tmp_path, "p.tsv", content)


def test_options_settle_what_is_unclear(tmp_path):
    assert pairs_in(tmp_path, "p.tsv", "süß\tsüss".encode("cp1252"), encoding="cp1252") == [
        ("süß", "süss")
    ]
    assert pairs_in(tmp_path, "p.tsv", "a\tb\tc\n", columns=["3", "1"]) == [("c", "a")]
    assert pairs_in(tmp_path, "p.tsv", "x\ty\na\tb\n", columns=["Y", "x"]) == [("b", "a")]


def test_pairs_from_tei_and_conllu(tmp_path):
    body = (
        f'der {choice("vnd", "und")} <w reg="bei">bey</w><pc>,</pc><w norm="tun">th<hi>un</hi></w>'
    )
    assert pairs_in(tmp_path, "a.xml", tei(body)) == [
        ("der", "der"),
        ("vnd", "und"),
        ("bey", "bei"),
        ("thun", "tun"),
    ]
    rows = "1\tvnd" + "\t_" * 7 + "\tA=b|Norm=und\n2\tder" + "\t_" * 8 + "\n"
    assert pairs_in(tmp_path, "a.conllu", rows, key="Norm") == [("vnd", "und"), ("der", "der")]
    with pytest.raises(HistnormError, match="no word has a normalization"):
        pairs_in(tmp_path, "a.conllu", rows)


def test_words_line_for_line(model):
    assert (
        through(model, "-", "Vnd\tgold\r\n\r\n,\r\ngehts", "words")
        == b"Vnd\tUnd\n\n,\t,\ngehts\tgeht es\n"
    )
    cells = through(model, "-", "vnd\n", "words", alternatives=2).decode().rstrip("\n").split("\t")
    assert len(cells) == 7 and float(cells[2]) > float(cells[4])


def test_tables_get_a_column(model):
    table = 'Title;\r\nid;Word\r\n1;Vnd\r\n\r\n2;"bey; vns"\r\n3;=A1\r\n'
    expected = "Title;\r\nid;Word;normalized\r\n1;Vnd;Und\r\n\r\n"
    expected += '2;"bey; vns";"bei; uns"\r\n3;=A1;\'=A1\r\n'
    assert through(model, "a.csv", table).decode() == expected
    assert through(model, "a.tsv", 'x\t"\nx\tvnd\n', column="2") == b'x\t"\t"\nx\tvnd\tund\n'
    book = through(model, "a.xlsx", workbook([["n", "Text"], ["=1+1", "vnd"]]), column="text")
    assert list(openpyxl.load_workbook(io.BytesIO(book)).active.values) == [
        ("n", "Text", "normalized"),
        ("=1+1", "vnd", "und"),
    ]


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


@given(st.lists(TEI_BODIES, min_size=3, max_size=10).map("".join))
def test_tei_without_the_additions_is_the_input(model, body):
    output = through(model, "a.xml", tei(body))
    etree.fromstring(output)
    assert re.sub(
        r'<choice><orig>|</orig><reg>[^<]*</reg></choice>| norm="[^"]*"', "", output.decode()
    ) == tei(body)


@given(
    st.lists(
        st.tuples(
            st.sampled_from(["Vnd", "gehts", "der", "_", "vn|d", "#"]),
            st.sampled_from(["_", "SpaceAfter=No"]),
        ),
        min_size=1,
    ),
    st.sampled_from(["\n", "\r\n"]),
)
def test_conllu_without_the_additions_is_the_input(model, rows, ending):
    lines = [
        "# text = vnd",
        *(f"{n}\t{form}" + "\t_" * 7 + f"\t{misc}" for n, (form, misc) in enumerate(rows, 1)),
    ]
    source = ending.join([*lines, "", ""])
    output = through(model, "a.conllu", source).decode()
    assert (
        re.sub(r"\tModernForm=[^\r\n|]*", "\t_", re.sub(r"\|ModernForm=[^\r\n|]*", "", output))
        == source
    )
    for token in conllu.parse(output)[0].filter(form="Vnd"):
        assert token["misc"]["ModernForm"] == "Und"
