"""What holds in every format, for documents made of random paragraphs."""

import csv
import io
import json
import re
from collections.abc import Callable
from typing import NamedTuple
from xml.sax.saxutils import escape

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from lxml import etree

import histnorm
from histnorm.formats.base import FormatOptions
from histnorm.formats.opening import open_document
from histnorm.normalizer.deciding import Policy
from histnorm.normalizer.model import decide
from histnorm.registry import FORMATS
from tests import documents as d
from tests.support import PAIRS

WORDS = "vnd Vnd ſeyn vn- ter Theil, gehts der zurecht wieß Dr. XV. & l'ame vn(d) 12 iſt. ſchoͤn"
LINES = st.lists(st.sampled_from(WORDS.split()), min_size=1, max_size=5).map(" ".join)
# A paragraph that ends in a hyphen would go on in the next.
PARAGRAPHS = st.lists(LINES, min_size=1, max_size=3).map(lambda lines: [*lines, *["der"] * 4])
DOCUMENTS = st.lists(PARAGRAPHS, min_size=2, max_size=3)


class Kind(NamedTuple):
    """`without_additions` gives what an output and its input must have in common."""

    name: str
    build: Callable
    without_additions: Callable
    format: str = ""
    adds_to_every_row: bool = False


def each(paragraphs, build):
    return "".join(build([escape(line) for line in lines]) for lines in paragraphs)


def words(lines):
    return " ".join(lines).split()


def removing(*patterns):
    def strip(content):
        text = content.decode()
        for pattern, kept in patterns:
            text = re.sub(pattern, kept, text)
        return text

    return strip


def as_csv(paragraphs):
    csv.writer(buffer := io.StringIO()).writerows([["id", "text"], *cells(paragraphs)])
    return buffer.getvalue()


def cells(paragraphs):
    return [[1, "\n".join(lines)] for lines in paragraphs]


def first_columns(content):
    if content.startswith(b"PK"):
        return [row[:2] for row in openpyxl.load_workbook(io.BytesIO(content)).active.values]
    return [row[:2] for row in csv.reader(io.StringIO(content.decode(), newline=""))]


def as_conllu(lines):
    return "".join(f"{n}\t{w}" + "\t_" * 8 + "\n" for n, w in enumerate(words(lines), 1)) + "\n"


def as_word(lines):
    halves = (d.run(line[:2], "<w:b/>") + d.run(line[2:]) for line in lines)
    runs = "<w:r><w:br/></w:r>".join(halves).replace("&", "&amp;")
    return f"<w:p>{runs}</w:p>"


def rejected(content):
    """Each character with its formatting, once all tracked changes are rejected."""
    parts = d.members(content)
    tree = etree.fromstring(parts.pop("word/document.xml"))
    etree.strip_elements(tree, "{*}ins")
    return parts, [
        [
            (c, bool(run.findall(".//{*}b")))
            for run in p.iter("{*}r")
            for c in "".join(run.itertext())
        ]
        for p in tree.iter("{*}p")
    ]


def as_cora(paragraphs):
    tokens = (word for lines in paragraphs for word in [*words(lines), "!"])
    return d.cora(*(f'<mod utf="{escape(token)}"/>' for token in tokens))


# Where the words themselves are replaced, everything else must stay.
ALL_BUT_WORDS = (r"[\w\u0364 ]|&(amp;)?", "")
KINDS = {
    "text": Kind("a.txt", lambda p: "\n\n".join(map("\n".join, p)), removing(ALL_BUT_WORDS)),
    "words": Kind(
        "a.txt",
        lambda p: "".join("\n".join(words(lines)) + "\n\n" for lines in p),
        removing((r"\t.*", "")),
        "words",
        True,
    ),
    "table": Kind("a.csv", as_csv, first_columns, "", True),
    "workbook": Kind(
        "a.xlsx", lambda p: d.workbook([["id", "text"], *cells(p)]), first_columns, "", True
    ),
    "conllu": Kind("a.conllu", lambda p: "".join(map(as_conllu, p)), removing(("Modern.*", "_"))),
    "tei": Kind(
        "a.xml",
        lambda p: d.tei(each(p, lambda lines: "<lb/>".join(lines) + "</p><p>")),
        removing((r"<choice><orig>|</orig><reg>[^<]*</reg></choice>", "")),
    ),
    "page": Kind(
        "a.xml",
        lambda p: d.page(each(p, lambda lines: d.region(*lines))),
        removing((r'(?s)<TextEquiv comments="normalized">.*?</TextEquiv>', "")),
    ),
    "alto": Kind(
        "a.xml",
        lambda p: d.alto(each(p, lambda lines: d.block(*lines))),
        removing((r"><ALTERNATIVE [^>]*>[^<]*</ALTERNATIVE></String>", "/>")),
    ),
    "cora": Kind("a.xml", as_cora, removing((r'><norm tag="[^"]*"/></mod>', "/>"))),
    "html": Kind(
        "a.html",
        lambda p: each(p, lambda lines: "<p class=vnd>" + "<br>\n".join(lines)),
        removing((f"(<[^>]*>)|{ALL_BUT_WORDS[0]}", r"\1")),
    ),
    "hocr": Kind(
        "a.hocr",
        lambda p: d.hocr(*([escape(line) for line in lines] for lines in p)),
        removing((f"(<[^>]*>)|{ALL_BUT_WORDS[0]}", r"\1")),
    ),
    "docx": Kind("a.docx", lambda p: d.docx("".join(map(as_word, p))), rejected),
    "jsonl": Kind(
        "a.jsonl",
        lambda p: "".join(json.dumps({"text": "\n".join(lines)}) + "\n" for lines in p),
        removing((r', "normalized": "[^"]*"', "")),
        "",
        True,
    ),
    "vertical": Kind(
        "a.vrt",
        lambda p: each(p, lambda lines: "\n".join(["<p>", *words(lines), "</p>\n"])),
        removing((r"\t.*", "")),
        "",
        True,
    ),
}
for_every_kind = pytest.mark.parametrize("kind", KINDS.values(), ids=KINDS)


@pytest.fixture(scope="module")
def identity():
    return histnorm.train(PAIRS, system="identity", estimate=False)


def opened(content):
    return d.members(content) if content.startswith(b"PK") else content


def content_of(kind, paragraphs):
    return d.source(kind.name, kind.build(paragraphs)).read()


def decisions(model, kind, paragraphs):
    source = d.source(kind.name, kind.build(paragraphs))
    passages = open_document(source, FormatOptions(), kind.format).passages()
    return [decision[2:6] for _, found in decide(model, passages, Policy()) for decision in found]


def test_every_format_is_tried():
    assert {*FORMATS.built_in} <= {*KINDS}


@for_every_kind
@settings(max_examples=10)
@given(DOCUMENTS)
def test_without_the_additions_it_is_the_input(model, kind, paragraphs):
    content = content_of(kind, [["vnd", *lines] for lines in paragraphs])
    output = d.through(model, kind.name, content, kind.format)
    assert kind.without_additions(output) == kind.without_additions(content)
    assert opened(output) != opened(content)


@for_every_kind
@settings(max_examples=10)
@given(DOCUMENTS)
def test_an_identity_model_changes_nothing(identity, kind, paragraphs):
    assert all(old == new for old, new, *_ in decisions(identity, kind, paragraphs))
    if not kind.adds_to_every_row:
        content = content_of(kind, paragraphs)
        assert opened(d.through(identity, kind.name, content)) == opened(content)


@for_every_kind
@settings(max_examples=10)
@given(DOCUMENTS)
def test_cutting_at_a_paragraph_changes_no_decision(model, kind, paragraphs):
    parts = decisions(model, kind, paragraphs[:1]) + decisions(model, kind, paragraphs[1:])
    assert parts and parts == decisions(model, kind, paragraphs)
