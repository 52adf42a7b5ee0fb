"""Small files and models for the tests of formats."""

import csv
import io
import json
import re
import zipfile
from collections.abc import Callable
from typing import NamedTuple
from xml.sax.saxutils import escape

import openpyxl
from lxml import etree

import histnorm
from histnorm.data.pairs import tokens
from histnorm.files import InputFile
from histnorm.formats.base import FormatOptions
from histnorm.normalizer.deciding import Policy
from histnorm.normalizer.documents import FileNormalizer

HEADER = "<teiHeader><title>vnd</title></teiHeader>"
GERMAN = (
    "vnd>und|vnter>unter|ſeyn>sein|thun>tun|theil>teil|iſt>ist|artzney>arznei|gehts>geht es|"
    "aller hand>allerhand|&>und|erſtlich>erstlich|der>der|das>das|kraut>kraut|vn>und|ter>der"
)


def taught(pairs, **options):
    """A model that knows these pairs, written `old>new|old>new`, and nothing else."""
    pairs = [pair.split(">") for pair in pairs.split("|")]
    return histnorm.train(pairs, system="lookup", estimate=False, **options)


def source(name, content):
    content = content if isinstance(content, bytes) else content.encode()
    return InputFile(io.BytesIO(content), "utf-8", name)


def through(model, name, content, kind="", to="", suffix="", **options):
    """The file as the model normalizes it."""
    worker = FileNormalizer(model, Policy(), FormatOptions(**options), kind, to=to)
    return b"".join(worker.normalize(source(name, content), suffix))


def pairs_in(tmp_path, name, content, **options):
    (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return tokens(histnorm.read_pairs(tmp_path / name, **options))


def workbook(rows):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    book.save(buffer := io.BytesIO())
    return buffer.getvalue()


def tei(body):
    return f'<TEI xmlns="http://www.tei-c.org/ns/1.0">{HEADER}<text><p>{body}</p></text></TEI>'


def choice(original, normalized):
    return f"<choice><orig>{original}</orig><reg>{normalized}</reg></choice>"


def equiv(text, attributes=""):
    return f"<TextEquiv{attributes}><Unicode>{text}</Unicode></TextEquiv>"


def page(regions, version="2019-07-15"):
    namespace = f"http://schema.primaresearch.org/PAGE/gts/pagecontent/{version}"
    return f'<PcGts xmlns="{namespace}"><Page imageFilename="theil.jpg">{regions}</Page></PcGts>'


def region(*lines, attributes=""):
    """Its text stands at all three levels."""

    def line(text):
        words = "".join(f"<Word>{equiv(word)}</Word>" for word in text.split())
        return f"<TextLine>{words}{equiv(text)}</TextLine>"

    whole = equiv("\n".join(lines))
    return f"<TextRegion {attributes}>{''.join(map(line, lines))}{whole}</TextRegion>"


def alto(blocks, head=""):
    layout = f"<Layout><Page><PrintSpace>{blocks}</PrintSpace></Page></Layout>"
    return f'<alto xmlns="http://www.loc.gov/standards/alto/ns-v4#">{head}{layout}</alto>'


def block(*lines, attributes=""):
    strings = ("<SP/>".join(f'<String CONTENT="{w}"/>' for w in line.split()) for line in lines)
    content = "".join(f"<TextLine>{line}</TextLine>" for line in strings)
    return f"<TextBlock {attributes}>{content}</TextBlock>"


def hocr(*paragraphs):
    def line(text):
        words = (f"<span class='ocrx_word' lang='frk'>{word}</span>" for word in text.split())
        return f"<span class='ocr_line'>{' '.join(words)}\n</span>\n"

    body = "".join(f"<p class='ocr_par'>{''.join(map(line, lines))}</p>" for lines in paragraphs)
    return f"<html lang='en'><body><div class='ocr_page'>{body}</div></body></html>"


def docx(body, **further_parts):
    namespace = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        archive.writestr("word/media/image1.png", b"\x89vnd")
        for name, content in {"document": f"<w:body>{body}</w:body>", **further_parts}.items():
            xml = f'<w:{name} xmlns:w="{namespace}">{content}</w:{name}>'
            archive.writestr(f"word/{name}.xml", xml)
    return buffer.getvalue()


def run(text, properties=""):
    properties = properties and f"<w:rPr>{properties}</w:rPr>"
    return f'<w:r>{properties}<w:t xml:space="preserve">{text}</w:t></w:r>'


def members(archive):
    opened = zipfile.ZipFile(io.BytesIO(archive))
    return {name: opened.read(name) for name in opened.namelist()}


def cora(*mods, shifts=""):
    tokens = (f'<token id="t{n}"><dipl utf="x"/>{mod}</token>' for n, mod in enumerate(mods, 1))
    head = f"<header>vnd</header><layoutinfo/><shifttags>{shifts}</shifttags>"
    return f"<text>{head}{''.join(tokens)}</text>"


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
