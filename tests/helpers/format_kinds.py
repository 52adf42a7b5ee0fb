"""The same paragraphs in every format, and what an output must have in common with its input."""

import csv
import io
import json
import re
from collections.abc import Callable
from typing import NamedTuple
from xml.sax.saxutils import escape

import openpyxl
from lxml import etree

from tests.helpers.documents import (
    alto,
    block,
    cora,
    docx,
    hocr,
    members,
    page,
    region,
    run,
    tei,
    workbook,
)


class Kind(NamedTuple):
    """`without_additions` gives what an output and its input must have in common."""

    name: str
    build: Callable
    without_additions: Callable
    format: str = ""
    adds_to_every_row: bool = False

    @property
    def replaces_words(self):
        return self.name.endswith((".txt", ".html", ".hocr")) and not self.format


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
    buffer = io.StringIO()
    csv.writer(buffer).writerows([["id", "text"], *cells(paragraphs)])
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
    halves = (run(line[:2], "<w:b/>") + run(line[2:]) for line in lines)
    runs = "<w:r><w:br/></w:r>".join(halves).replace("&", "&amp;")
    return f"<w:p>{runs}</w:p>"


def rejected(content):
    """Each character with its formatting, once all tracked changes are rejected."""
    parts = members(content)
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
    return cora(*(f'<mod utf="{escape(token)}"/>' for token in tokens))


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
        "a.xlsx", lambda p: workbook([["id", "text"], *cells(p)]), first_columns, "", True
    ),
    "conllu": Kind("a.conllu", lambda p: "".join(map(as_conllu, p)), removing(("Modern.*", "_"))),
    "tei": Kind(
        "a.xml",
        lambda p: tei(each(p, lambda lines: "<lb/>".join(lines) + "</p><p>")),
        removing((r"<choice><orig>|</orig><reg>[^<]*</reg></choice>", "")),
    ),
    "page": Kind(
        "a.xml",
        lambda p: page(each(p, lambda lines: region(*lines))),
        removing((r'(?s)<TextEquiv comments="normalized">.*?</TextEquiv>', "")),
    ),
    "alto": Kind(
        "a.xml",
        lambda p: alto(each(p, lambda lines: block(*lines))),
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
        lambda p: hocr(*([escape(line) for line in lines] for lines in p)),
        removing((f"(<[^>]*>)|{ALL_BUT_WORDS[0]}", r"\1")),
    ),
    "docx": Kind("a.docx", lambda p: docx("".join(map(as_word, p))), rejected),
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
