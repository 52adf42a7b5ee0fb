"""Small files and models for the tests of formats."""

import io

import openpyxl

import histnorm
from histnorm.data.pairs import tokens
from histnorm.files import Source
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
    return Source(io.BytesIO(content), "utf-8", name)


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
