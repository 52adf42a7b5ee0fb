"""Writing cells so that a spreadsheet takes them for text: in a new file, or into a workbook."""

import codecs
import csv
import io
import posixpath
import re
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from typing import IO, Any
from xml.etree import ElementTree
from xml.sax.saxutils import escape

from histnorm.data.archives import read_member, replace_members
from histnorm.data.pair_tables import escape_formula
from histnorm.data.sheets import Sheet
from histnorm.data.workbooks import Workbook
from histnorm.errors import HistnormError
from histnorm.files import read_chunks

# Excel's limits
MAX_CELL_LENGTH = 32_767
MAX_ROWS = 1_048_576
MAX_COLUMNS = 16_384
NOT_IN_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
ROW = re.compile(rb"<((?:\w+:)?)row\b([^>]*?)(?:/>|>(.*?)</\1row>)", re.DOTALL)
CELL = re.compile(rb"<((?:\w+:)?)c\b([^>]*?)(?:/>|>(.*?)</\1c>)", re.DOTALL)
DIMENSION = re.compile(rb'(<(?:\w+:)?dimension ref="(?:[A-Z]+\d+:)?)([A-Z]+)(\d+)"')
MERGED = re.compile(rb'<(?:\w+:)?mergeCell ref="[A-Z]+\d+:([A-Z]{1,2})\d')
SHEET_DATA_END = re.compile(rb"</((?:\w+:)?)sheetData>")
STATED_SIZE = re.compile(rb"<(?:\w+:)?dimension\b[^>]*/>")
PROPERTIES = "docProps/core.xml"
Added = tuple[int, Sequence[str]]  # a row's number and its new cells


def write_rows(
    rows: Iterable[Sequence[Any]], suffix: str, widths: Sequence[int] = ()
) -> Iterator[bytes]:
    """A new .xlsx, .csv or .tsv file. With `widths`, a workbook's first row stays in view."""
    if suffix == ".xlsx":
        yield from _write_workbook(rows, widths)
        return
    yield codecs.BOM_UTF8  # Excel takes a file for UTF-8 only if it has the mark
    yield from _write_lines(rows, "," if suffix == ".csv" else "\t")


def append_rows(sheet: Sheet, rows: Iterable[Sequence[Any]]) -> Iterator[bytes]:
    """The file with these rows at its end. All that it has stays as it is."""
    if sheet.workbook:
        with sheet.workbook.report_damage():
            member = _find_sheet_member(sheet.workbook)
            xml = read_member(sheet.workbook.archive, member)
        yield from replace_members(sheet.workbook.archive, {member: _extend_sheet(xml, rows)})
        return
    text = "".join(sheet.source.chunks())
    line_end = "\r\n" if "\r\n" in text else "\n"
    yield codecs.BOM_UTF8
    yield (text if text.endswith(("\r", "\n")) else text + line_end).encode()
    yield from _write_lines(rows, sheet.delimiter, line_end)


def _write_lines(
    rows: Iterable[Sequence[Any]], delimiter: str, line_end: str = "\r\n"
) -> Iterator[bytes]:
    for row in rows:
        cells = [escape_formula(cell) if isinstance(cell, str) else cell for cell in row]
        yield (format_row(cells, delimiter) + line_end).encode()


def format_row(cells: Sequence[Any], delimiter: str) -> str:
    buffer = io.StringIO()
    csv.writer(buffer, delimiter=delimiter).writerow(cells)
    return buffer.getvalue().removesuffix("\r\n")


def append_columns(workbook: Workbook, added: Iterable[Added], like: int) -> Iterator[bytes]:
    """The cells go into the sheet's XML, in the style of the column `like`, counted from 0.

    Every other part of the archive is copied, so formulas keep their values and charts survive.
    """
    archive = workbook.archive
    with workbook.report_damage():
        sheet = _find_sheet_member(workbook)
        chunks = _read_whole_rows(archive.open(sheet))
        width = max((column for chunk in chunks for column in _find_used_columns(chunk)), default=0)
        edited = _insert_cells(archive.open(sheet), iter(added), width, like + 1, workbook.name)
        yield from replace_members(archive, {sheet: edited})


def _find_used_columns(xml: bytes) -> Iterator[int]:
    """Those with a value, and those that a merged cell covers, which would hide one."""
    from openpyxl.utils import column_index_from_string

    for row in ROW.finditer(xml):
        yield from (column for column, cell in _find_cells(row[3] or b"") if cell[3])
    for merged in MERGED.finditer(xml):
        yield column_index_from_string(merged[1].decode())


def _find_sheet_member(workbook: Workbook) -> str:
    def read_links(part: str) -> dict[str, tuple[str, str]]:
        folder, name = posixpath.split(part)
        links = ElementTree.fromstring(
            read_member(workbook.archive, posixpath.join(folder, "_rels", f"{name}.rels"))
        )
        return {
            link.attrib["Id"]: (
                link.attrib["Type"],
                posixpath.normpath(posixpath.join("/", folder, link.attrib["Target"])).lstrip("/"),
            )
            for link in links
        }

    main = next(path for kind, path in read_links("").values() if kind.endswith("/officeDocument"))
    sheets = ElementTree.fromstring(read_member(workbook.archive, main)).iterfind(".//{*}sheet")
    found = next(sheet for sheet in sheets if sheet.get("name") == workbook.sheet.title)
    link = next(value for key, value in found.items() if key.endswith("}id"))
    _, path = read_links(main)[link]
    return path


def _insert_cells(
    xml: IO[bytes], added: Iterator[Added], width: int, like: int, name: str
) -> Iterator[bytes]:
    from openpyxl.utils import column_index_from_string, get_column_letter

    number = 0  # of the row that was read last
    wanted, texts = next(added, (0, ()))
    last = width + len(texts)
    if last > MAX_COLUMNS:
        raise HistnormError(f"{name}: no column is free within Excel's limit of {MAX_COLUMNS:,}")

    def widen(found: re.Match[bytes]) -> bytes:
        column = get_column_letter(max(last, column_index_from_string(found[2].decode())))
        first_cell = b"" if b":" in found[1].rpartition(b'"')[2] else b"A1:"
        return b'%s%s%s%s"' % (found[1], first_cell, column.encode(), found[3])

    def extend_row(row: re.Match[bytes]) -> bytes:
        nonlocal number, wanted, texts
        number = int(_read_attribute(row[2], b"r") or number + 1)
        if number != wanted:
            return row[0]
        cells = dict(_find_cells(row[3] or b""))
        prefix = row[1].decode()
        style = _read_attribute(cells[like][2], b"s").decode() if like in cells else ""
        written = {column: cell[0] for column, cell in cells.items()}
        for column, text in enumerate(texts, width + 1):
            reference = f"{get_column_letter(column)}{number}"
            written[column] = _write_cell(text, reference, style, prefix, f"{name}:{number}")
        wanted, texts = next(added, (0, ()))
        attributes = re.sub(rb'\sspans="[^"]*"', b"", row[2])
        inner = b"".join(written[column] for column in sorted(written))
        return b"<%srow%s>%s</%srow>" % (row[1], attributes, inner, row[1])

    for n, chunk in enumerate(_read_whole_rows(xml)):
        yield ROW.sub(extend_row, chunk if n else DIMENSION.sub(widen, chunk, 1))
    if wanted:
        raise HistnormError(f"{name}:{wanted}: the row cannot be found in the sheet's XML")


def _read_whole_rows(xml: IO[bytes]) -> Iterator[bytes]:
    held: list[bytes] = []
    for chunk in read_chunks(xml):
        ends = [found.end() for found in re.finditer(rb"</(?:\w+:)?row>", chunk)]
        if ends:
            yield b"".join([*held, chunk[: ends[-1]]])
            held = []
        held.append(chunk[ends[-1] if ends else 0 :])
    yield b"".join(held)


def _find_cells(row: bytes) -> Iterator[tuple[int, re.Match[bytes]]]:
    from openpyxl.utils import column_index_from_string

    column = 0
    for cell in CELL.finditer(row):
        letters = _read_attribute(cell[2], b"r").rstrip(b"0123456789").decode()
        column = column_index_from_string(letters) if letters else column + 1
        yield column, cell


def _read_attribute(tag: bytes, name: bytes) -> bytes:
    found = re.search(rb"\s" + name + rb"=[\"'](\w*)", tag)
    return found[1] if found else b""


def _make_fit_for_cell(text: str, place: str) -> str:
    if len(text) > MAX_CELL_LENGTH:
        raise HistnormError(
            f"{place}: the result is too long for Excel, whose limit is {MAX_CELL_LENGTH:,} "
            "characters in a cell; write it to a .csv file"
        )
    return NOT_IN_XML.sub("\ufffd", text)


def _write_cell(value: Any, reference: str, style: str, prefix: str, place: str) -> bytes:
    """`prefix` is that of the sheet's elements. A string is text, whatever it looks like."""
    if not isinstance(value, str):
        return f'<{prefix}c r="{reference}"><{prefix}v>{value}</{prefix}v></{prefix}c>'.encode()
    content = escape(_make_fit_for_cell(value, place))
    inline = f'<{prefix}is><{prefix}t xml:space="preserve">{content}</{prefix}t></{prefix}is>'
    text = inline if value else ""
    kind = ' t="inlineStr"' if value else ""
    return f'<{prefix}c r="{reference}" s="{style or 0}"{kind}>{text}</{prefix}c>'.encode()


def _extend_sheet(xml: bytes, rows: Iterable[Sequence[Any]], style: str = "") -> Iterator[bytes]:
    """A sheet's XML with further rows."""
    from openpyxl.utils import get_column_letter

    end = SHEET_DATA_END.search(xml)
    if not end:
        raise HistnormError("the end of the rows cannot be found in the sheet's XML")
    prefix = end[1].decode()
    number = 0
    last = 0  # the number of the last row with a value
    cut = None  # where the rows after it start, which are only formatted
    for old in ROW.finditer(xml, 0, end.start()):
        number = int(_read_attribute(old[2], b"r") or number + 1)
        if any(cell[3] for _, cell in _find_cells(old[3] or b"")):
            last = number
            cut = None
        else:
            cut = cut or old.start()
    yield STATED_SIZE.sub(b"", xml[: cut or end.start()], 1)  # it is optional, and would be wrong
    for line, row in enumerate(rows, last + 1):
        if line > MAX_ROWS:
            raise HistnormError(f"more rows than xlsx's limit of {MAX_ROWS:,}; write .csv")
        cells = b"".join(
            _write_cell(value, f"{get_column_letter(column)}{line}", style, prefix, f"row {line}")
            for column, value in enumerate(row, 1)
            if value is not None
        )
        yield b'<%srow r="%d">%s</%srow>' % (end[1], line, cells, end[1])
    yield xml[end.start() :]


def _write_workbook(rows: Iterable[Sequence[Any]], widths: Sequence[int]) -> Iterator[bytes]:
    """openpyxl makes only the frame: it would keep the rows in a file that a kill leaves behind."""
    import openpyxl
    from openpyxl.utils import get_column_letter

    book = openpyxl.Workbook()
    sheet = book.active
    sheet.freeze_panes = "A2" if widths else None
    for column, width in enumerate(widths, 1):
        sheet.column_dimensions[get_column_letter(column)].width = width
    sheet["A1"].number_format = "@"  # so that what is typed over a cell is text too
    text_style = str(sheet["A1"].style_id)
    frame = io.BytesIO()
    book.save(frame)
    with zipfile.ZipFile(frame) as archive:
        member = sheet.path.lstrip("/")
        xml = ROW.sub(b"", archive.read(member))
        # Without the time of writing, the same rows give the same file.
        about = re.sub(rb"<dcterms:(\w+)\b.*?</dcterms:\1>", b"", archive.read(PROPERTIES))
        yield from replace_members(
            archive, {member: _extend_sheet(xml, rows, text_style), PROPERTIES: [about]}
        )
