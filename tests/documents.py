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


def through(model, name, content, kind="", **options):
    """The file as the model normalizes it."""
    content = content if isinstance(content, bytes) else content.encode()
    worker = FileNormalizer(model, Policy(), FormatOptions(**options), kind)
    return b"".join(worker.normalize(Source(io.BytesIO(content), "utf-8", name)))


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
