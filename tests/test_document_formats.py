"""HTML, Word, CorA-XML, JSON Lines and the vertical format."""

import json

import pytest
from lxml import etree

from histnorm import HistnormError
from tests.helpers.documents import cora, docx, members, pairs_in, run, through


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


def revisions(output, part="document"):
    tree = etree.fromstring(members(output)[f"word/{part}.xml"])
    return [(node.tag[-3:], "".join(node.itertext())) for node in tree.iter("{*}del", "{*}ins")]


def test_word_gets_tracked_changes_in_the_runs_own_formatting(german):
    body = f'<w:p><w:bookmarkStart w:id="7"/>{run("das vnd der Th", "<w:i/>")}{run("eil")}</w:p>'
    output = through(german, "stdin", docx(body, footnotes=f"<w:p>{run('thun')}</w:p>"))
    assert revisions(output) == [("del", "vnd"), ("ins", "und"), ("del", "Th"), ("ins", "T")]
    assert revisions(output, "footnotes") == [("del", "thun"), ("ins", "tun")]
    tree = etree.fromstring(members(output)["word/document.xml"])
    assert [bool(r.findall(".//{*}i")) for r in tree.iter("{*}r")] == [True] * 6 + [False]
    assert tree.xpath("//@*[local-name()='id']") == ["7", "8", "9", "10", "11"]
    assert members(output)["word/media/image1.png"] == b"\x89vnd"
    assert members(through(german, "a.docx", output)) == members(output)


def test_word_reads_what_a_reader_sees(german):
    paragraphs = [
        "<w:r><w:t>vnd</w:t><w:tab/><w:t>vn</w:t><w:softHyphen/><w:t>ter</w:t></w:r>",
        f"<w:hyperlink>{run('thun vn-')}</w:hyperlink>",
        run("ter ") + run("vnd ", '<w:lang w:val="la-Latn"/>') + run("vnd", '<w:lang w:val="en"/>'),
        "<w:del><w:r><w:delText>vnd</w:delText></w:r></w:del><w:r><w:instrText>vnd</w:instrText></w:r>",
    ]
    document = docx("".join(f"<w:p>{paragraph}</w:p>" for paragraph in paragraphs))
    assert through(german, "a.docx", document, to="text") == b"und unter\n\ntun unter vnd und\n"
    assert revisions(through(german, "a.docx", document))[2:4] == [("del", "vn"), ("ins", "un")]


def test_cora_gets_a_norm_where_there_is_none(german):
    mods = ['<mod utf="thun" ascii="x"/>', '<mod utf="vnd"><norm tag="sowie"/></mod>']
    mods += ['<mod utf="/"/><mod utf="" trans="(.)"/>', '<mod utf="vnd"/>']
    output = through(german, "a.xml", cora(*mods, shifts='<lat range="t3..t4"/>')).decode()
    mods[0] = '<mod utf="thun" ascii="x"><norm tag="tun"/></mod>'
    assert output == cora(*mods, shifts='<lat range="t3..t4"/>')


def test_pairs_from_cora_leave_out_what_is_not_annotated(tmp_path, caplog):
    split = '<mod utf="ſol"><norm tag="sollst"/></mod><mod utf="tu"><norm tag="du"/></mod>'
    document = cora(split, '<mod utf="vnd"/>', '<tok_anno utf="jn"><norm tag="ihn"/></tok_anno>')
    assert pairs_in(tmp_path, "a.xml", document) == [("ſol", "sollst"), ("tu", "du"), ("jn", "ihn")]
    assert "left out 1 pairs: no norm" in caplog.text


def test_json_lines_get_a_field_and_keep_the_rest(german, caplog):
    lines = (
        '{"vnd":1.50, "text": "vnd\\n\\u017feyn \\ud800" }\r\n\n{"text": null}\n{"text": ["Vnd"]}'
    )
    assert through(german, "stdin", lines).decode() == lines.replace(
        '800" }', '800", "normalized": "und\\nsein \\ud800" }'
    ).replace("]}", '], "normalized": ["Und"]}')
    assert "stdin:3: left as they are" in caplog.text


def test_the_field_is_chosen_or_clear(german):
    nested = json.dumps({"id": "vnd", "page": {"content": "thun"}})
    assert json.loads(through(german, "a.jsonl", nested))["normalized"] == "tun"
    line = json.dumps({"title": "Theil", "body": "vnd", "page": {"words": "thun"}})
    for field, expected in {"title": "Teil", "page.words": "tun"}.items():
        assert json.loads(through(german, "a.jsonl", line, column=field))["normalized"] == expected
    with pytest.raises(HistnormError, match=r"a.jsonl:1: which field.*--field from title, body"):
        through(german, "a.jsonl", line)
    with pytest.raises(HistnormError, match="no field 'txt'"):
        through(german, "a.jsonl", line, column="txt")
    with pytest.raises(HistnormError, match=r"a.jsonl:2: not a JSON object"):
        through(german, "a.jsonl", '{"text": "vnd"}\n{"text": \n')


def test_vertical_gets_a_column(german):
    lines = ['<text id="vnd">', "<s>", "Vnd\tKON", "&amp;\tKON", "<g/>", "<", '<q lang="Latin">']
    lines += ["vnd\tFM", "</q>", "thun\tV", "</s>", "</text>", ""]
    expected = dict(zip((2, 3, 5, 7, 9), ("Und", "und", "\t&lt;", "vnd", "tun"), strict=True))
    assert through(german, "stdin", "\r\n".join(lines)).decode().split("\r\n") == [
        f"{line}\t{expected[n]}" if n in expected else line for n, line in enumerate(lines)
    ]


@pytest.mark.parametrize(("to", "name"), [("jsonl", "a.jsonl"), ("vertical", "a.vrt")])
def test_pairs_from_tokens(german, tmp_path, to, name):
    output = through(german, "a.txt", "Vnd & gehts", to=to)
    assert pairs_in(tmp_path, name, output) == [("Vnd", "Und"), ("&", "und"), ("gehts", "geht es")]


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
