"""Small files and models for the tests of formats."""

import io
import json
import zipfile

import openpyxl

import histnorm
from histnorm.data.pairs import tokens
from histnorm.files import InputFile
from histnorm.formats.base import FormatOptions
from histnorm.formats.opening import open_document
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
    buffer = io.BytesIO()
    book.save(buffer)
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
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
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


UND = choice("vnd", "und")


MENOTA = 'xmlns:me="http://www.menota.org/ns/1.0"'


def body(content, attributes=""):
    return tei("").replace("<text><p></p>", f"<text {attributes}><body>{content}</body>")


def web_page(content):
    return f"<!DOCTYPE html><html><body>{content}</body></html>"


def line_of_page(text, custom):
    line = f'<TextLine custom="{custom}">{equiv(text)}</TextLine>'
    return page(f"<TextRegion>{line}</TextRegion>")


def reading(model, content, name="a.xml", **options):
    return through(model, name, content, to="text", **options).decode().strip()


def tokens_of(model, name, content, kind=""):
    return list(map(json.loads, through(model, name, content, kind, "jsonl").splitlines()))


def shape(name, content):
    """Each stretch of words with its kind, emphasis, page and line."""
    return [
        (s.text.strip(), s.style.kind, *sorted(s.style.emphasis), s.page, s.line)
        for passage in open_document(source(name, content), FormatOptions()).passages()
        for s in passage.segments
        if s.text.strip()
    ]
