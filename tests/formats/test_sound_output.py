"""Whatever is merged or split, and whatever stands between, the output is sound."""

import json
import random
import re
import unicodedata
from itertools import pairwise

import pytest
from lxml import etree

from histnorm import HistnormError
from histnorm.data.tokenizer import BREAK, PLAIN
from histnorm.formats import passages
from histnorm.formats.base import FormatOptions
from histnorm.formats.exports import OUTPUTS, export
from histnorm.formats.html import Html
from histnorm.formats.opening import open_document
from histnorm.formats.passages import Decision
from histnorm.formats.reasons import Reason
from histnorm.formats.tei import Tei
from tests.helpers import documents as d
from tests.helpers.documents import choice, tei, through
from tests.helpers.format_kinds import KINDS
from tests.helpers.support import command

WORDS = "her selfe to morrow aller hand, vnd gehts with out. Theil".split()
SEEDS = range(12)
# What may stand between two words, or inside one.
IN_TEI = [
    "<note>vnd gehts</note>",
    "<note><p>her</p><p>selfe <note>to morrow</note></p></note>",
    '<fw type="header">aller hand</fw><pb n="2"/>',
    "<figure><head>with out</head></figure>",
    "<lb/>",
    '<lb break="no"/>',
    "-<lb/>",
    "<hi>to </hi>",
    "<hi><name>mor</name>row</hi>",
    "<del>vnd</del>",
    "<app><lem><lacunaStart/>er</lem><rdg>vnd<witEnd/></rdg></app>",
    "<app><lem>er<witEnd/> her</lem></app>",
    "<subst><del>a</del> <add>e</add></subst>",
    "<g>ſ</g>",
    "&#x17f;",
    "<!-- c -->",
    "<l>her</l>",
    '<gb n="C"/>',
    '<g ref="#hyphen"/><lb break="no"/>',
    '<hi rend="sup">e</hi>',
    "<![CDATA[her < to]]>",
    "<expan><am>~</am><ex>er</ex></expan>",
    "<choice><abbr>h.</abbr><expan>her selfe</expan></choice>",
    "<choice><sic>hr</sic><corr>her</corr></choice>",
    '<note resp="#ed">vnd</note>',
    "<stage>with out</stage>",
    '<lb rend="hyphen"/>',
    '<g type="hyphen"/><lb/>',
    "(<q>her</q>)",
    '<metamark function="hyphen">=</metamark><lb/>',
    '=<lb break="no"/>=',
    '<ref target="notes.xml"><hi rend="sup">a</hi></ref>',
    "<unclear/>",
]
IN_HTML = ["<br>", "-<br>\n", "<i>to </i>", "<b>mor</b>row", "&#x17f;", "<!-- c -->", "&nbsp;"]
IN_HTML += ['<span class="pagenum">[Pg 4]</span>', "<sup>e</sup>"]
IN_HTML += ['<a id="Page_4">4</a>', '<span class="sidenote">her selfe</span>']
IN_HTML += ['<sup><a href="#n">a</a></sup>', '<span class="pagenum"> 4 </span>', "<b hidden>s</b>"]
IN_WORD = [
    '<w:r><w:footnoteReference w:id="1"/></w:r>',
    "<w:r><w:softHyphen/></w:r>",
    "<w:r><w:tab/></w:r>",
    d.run("to ", '<w:i/><w:rPrChange w:id="90"><w:rPr/></w:rPrChange>'),
    d.run("e", '<w:vertAlign w:val="superscript"/>'),
    f"<w:hyperlink>{d.run('mor')}</w:hyperlink>",
]


def lines_of(chance):
    return [
        [" ".join(chance.choices(WORDS, k=chance.randint(2, 5))) for _ in range(3)]
        for _ in range(2)
    ]


def interrupted(chance, marks, wrap=str):
    pieces = (wrap(chance.choice(WORDS) + chance.choice(["", " ", " "])) for _ in range(12))
    return "".join(piece + chance.choice(["", *marks]) for piece in pieces) + wrap("end")


def at_random(passage, chance):
    """Merges of up to four words, splits and other changes, as a bold model might make them."""
    words = [
        w for start, end, _ in passage.stretches() for w in PLAIN.words(passage.text, start, end)
    ]
    runs = [[word] for word in words[:1]]
    for left, right in pairwise(words):
        joins = passage.text[left.end : right.start].isspace() and chance.random() < 0.4
        if joins and len(runs[-1]) < 4:
            runs[-1].append(right)
        else:
            runs.append([right])
    for run in runs:
        start = run[0].start
        end = run[-1].end
        original = " ".join(word.text for word in run)
        letters = original.replace(" ", "").replace("e", chance.choice(["e", "ee", "a"]))
        cut = chance.choice([0, chance.randrange(len(letters))])
        normalized = f"{letters[:cut]} {letters[cut:]}".strip()
        kept = any(segment.keep for segment, _, _ in passage.parts(start, end))
        if passage.start <= start < passage.stop and not kept:
            yield Decision(start, end, original, normalized, 0.5, Reason.MODEL)


def written(name, content, seed=None, to="", kind=""):
    """Without a seed, nothing is decided."""
    chance = random.Random(seed)
    document = open_document(d.source(name, content), FormatOptions(), kind)
    decided = (
        (passage, [] if seed is None else list(at_random(passage, chance)))
        for passage in document.passages()
    )
    return b"".join(export(document, decided, to))


def letters(content):
    return re.findall(r"[^\W_]", BREAK.sub("", content.decode()))


@pytest.mark.parametrize("kind", KINDS.values(), ids=KINDS)
def test_merges_and_splits_leave_the_rest_of_the_file(kind):
    for seed in SEEDS[:4]:
        content = d.source(kind.name, kind.build(lines_of(random.Random(seed)))).read()
        output = written(kind.name, content, seed, kind=kind.format)
        before, after = map(kind.without_additions, (content, output))
        if isinstance(before, str) and kind.replaces_words:  # a comma moves with its word
            before = sorted(before)
            after = sorted(after)
        assert after == before and output != content


@pytest.mark.parametrize("name", ["text", "tei", "html", "hocr", "docx"])
def test_a_merge_or_a_split_is_read_back_as_it_was_decided(name):
    kind = KINDS[name]
    for seed in SEEDS:
        content = kind.build(lines_of(random.Random(seed)))
        decided = written(kind.name, content, seed, "text")
        assert written(kind.name, written(kind.name, content, seed), to="text").split() == (
            decided.split()
        )


@pytest.mark.parametrize(("name", "element"), [("page", "TextLine"), ("alto", "String")])
def test_the_lines_of_a_scan_hold_a_merge_or_a_split_as_it_was_decided(name, element):
    for seed in SEEDS:
        content = KINDS[name].build(lines_of(random.Random(seed)))
        texts = (
            node.xpath("(@CONTENT|*[local-name()!='Word'])[last()]")[0]
            for node in etree.fromstring(written("a.xml", content, seed)).iter(f"{{*}}{element}")
        )
        read = " ".join(
            text if isinstance(text, str) else "".join(text.itertext()) for text in texts
        )
        assert read.split() == written("a.xml", content, seed, "text").decode().split()


@pytest.mark.parametrize("seed", range(40))
def test_tei_with_markup_at_any_place(seed):
    content = tei(interrupted(random.Random(seed), IN_TEI))
    output = written("a.xml", content, seed)
    assert KINDS["tei"].without_additions(output).replace("]]><![CDATA[", "") == content
    forbidden = "lacunaStart witEnd note fw figure rdg l".split()
    for original in etree.fromstring(output).iter("{*}orig"):
        assert not list(original.iter(*(f"{{*}}{name}" for name in forbidden)))
        assert etree.QName(original.getparent().getparent()).localname not in ("app", "subst", "g")
    assert letters(written("a.xml", output, to="text")) == letters(
        written("a.xml", content, seed, "text")
    )
    for to in OUTPUTS:
        assert written("a.xml", content, seed, to)


@pytest.mark.parametrize("seed", SEEDS)
def test_html_and_word_with_markup_at_any_place(seed):
    chance = random.Random(seed)
    page = f"<html><p>{interrupted(chance, IN_HTML)}</p></html>"
    word = d.docx(f"<w:p>{interrupted(chance, IN_WORD, d.run)}</w:p>")
    for name, content in {"a.html": page, "a.docx": word}.items():
        output = written(name, content, seed)
        decided = written(name, content, seed, "text")
        assert letters(written(name, output, to="text")) == letters(decided)


@pytest.mark.parametrize("name", ["text", "tei", "html", "jsonl", "table"])
def test_a_long_passage_is_cut_without_a_trace(name, german, monkeypatch):
    kind = KINDS[name]
    content = kind.build([["vnd aller hand gehts, der vn-", "ter Theil"] * 40])
    whole = [through(german, kind.name, content, to=to) for to in ("", "text")]
    monkeypatch.setattr(passages, "WINDOW_CHARACTERS", 200)
    monkeypatch.setattr(passages, "MARGIN", 37)
    assert [through(german, kind.name, content, to=to) for to in ("", "text")] == whole


def test_one_long_string_goes_to_the_model_in_pieces():
    line = json.dumps({"text": "vnd der " * 50_000})
    document = open_document(d.source("a.jsonl", line), FormatOptions())
    assert (
        max(len(passage.text) for passage in document.passages()) < 2 * passages.WINDOW_CHARACTERS
    )


@pytest.mark.parametrize("aside", ["<note>das</note>", "<fw>das</fw>", "<figure/>"])
def test_a_merge_across_an_aside_goes_to_the_first_word(german, aside):
    expected = f"{choice('aller', 'allerhand')} {aside} {choice('hand', '')}"
    assert through(german, "a.xml", tei(f"aller {aside} hand")).decode() == tei(expected)


def test_a_merge_across_boxes_and_lines_is_not_split_again(german):
    output = through(german, "a.hocr", d.hocr(["aller hand, das"])).decode()
    assert re.findall(r"'frk'>([^<]*)<", output) == ["allerhand,", "", "das"]
    output = through(german, "a.xml", d.page(d.region("das aller", "hand der aller hand")))
    added = etree.fromstring(output).xpath("//*[@comments='normalized']")
    assert ["".join(text.itertext()).strip() for text in added] == [
        *("allerhand", "das allerhand"),
        *("", "allerhand", "", "der allerhand"),
        "das allerhand\n der allerhand",
    ]


def test_a_broken_output_replaces_nothing(german, tmp_path, monkeypatch):
    german.save(tmp_path / "model")
    (tmp_path / "a.xml").write_text(tei("vnd"))
    (tmp_path / "b.xml").write_text("earlier")
    monkeypatch.setattr(Tei, "write", lambda self, decided: iter([b"<TEI><p></TEI>"]))
    result = command("normalize", tmp_path / "model", tmp_path / "a.xml", "-o", tmp_path / "b.xml")
    assert result.code and "nothing was written" in result.err
    assert (tmp_path / "b.xml").read_text() == "earlier"


def test_a_new_letter_begins_no_tag(german):
    assert through(german, "a.html", "<html><p><ſeyn></p>") == b"<html><p><&#115;ein></p>"


@pytest.mark.parametrize("resp", ["me", "#", "#1", "Jane Doe", '#a"b'])
def test_resp_must_be_a_pointer(resp):
    with pytest.raises(HistnormError, match="is no pointer"):
        FormatOptions(resp=resp)


def test_resp_points_to_someone(german, caplog):
    assert b'<respStmt xml:id="me">' in through(german, "a.txt", "vnd", to="tei", resp="#me")
    through(german, "a.xml", tei("vnd"), resp="#me")
    assert "nothing has that xml:id" in caplog.text


def test_conllu_is_composed(german):
    output = through(german, "a.txt", "scho\u0308n", to="conllu").decode()
    assert unicodedata.is_normalized("NFC", output) and "\tschön\t" in output


def test_html_with_other_tags_is_not_written(german, monkeypatch):
    monkeypatch.setattr(Html, "write", lambda self, decided: iter([b"<html><p><b>und</p>"]))
    with pytest.raises(HistnormError, match="HTML with other tags"):
        through(german, "a.html", "<html><p>vnd</p>")
