"""Rows of a TSV, CSV or xlsx file, as people save them."""

import csv
import io
import re
import zipfile
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from histnorm.errors import HistnormError
from histnorm.files import decode, split_lines

DELIMITERS = "\t;,|"
ROWS_ABOVE_HEADER = 10
SOURCE_NAMES = tuple(
    "original orig historical historic hist source src old word token form diplomatic dipl "
    "input variant spelling transcription historisch quelle wort alt originale ancien".split()
)
TARGET_NAMES = tuple(
    "normalized normalised normalization normalisation norm modern modernized modernised target "
    "trg tgt new reg regularized regularised correct corrected correction standard gold output "
    "normalisiert normalisierung ziel neu moderne normalisé moderno".split()
)


class Row(NamedTuple):
    line: int
    cells: list[str]

    def cell(self, column: int) -> str:
        return self.cells[column].strip() if column < len(self.cells) else ""

    @property
    def filled(self) -> int:
        return sum(bool(cell.strip()) for cell in self.cells)


@dataclass(frozen=True)
class Sheet:
    name: str
    rows: list[Row]
    delimiter: str = ""  # none in xlsx, and in a file of one column
    quoted: bool = False

    def header(self, *wanted: Sequence[str]) -> tuple[int, list[int]] | None:
        """The first row that has a column for each list of names: its index, and those columns."""
        top = [index for index, row in enumerate(self.rows) if row.filled][: ROWS_ABOVE_HEADER + 1]
        for index in top:
            columns: list[int] = []
            for names in wanted:
                found = (c for c in _named_columns(self.rows[index], names) if c not in columns)
                columns.append(next(found, -1))
            if -1 not in columns:
                return index, columns
        return None

    def word_columns(self) -> list[int]:
        """The columns in which most rows have letters, unlike one of ids or rare notes."""
        rows = [row for row in self.rows if row.filled]
        return [
            column
            for column in range(max((len(row.cells) for row in rows), default=0))
            if 2 * sum(any(map(str.isalpha, row.cell(column))) for row in rows[:1000])
            > len(rows[:1000])
        ]


def _named_columns(row: Row, names: Sequence[str]) -> list[int]:
    """Best first: a cell that is the name, then one like "Modern spelling"."""
    cells = [cell.strip().casefold() for cell in row.cells]
    words = [re.split(r"[\W_]+", cell) for cell in cells]
    return [
        column
        for name in map(str.casefold, names)
        for exact in (True, False)
        for column, cell in enumerate(cells)
        if (cell == name if exact else name in words[column] and len(words[column]) <= 2)
    ]


def is_workbook(content: bytes) -> bool:
    return content.startswith(b"PK\x03\x04")


def parse_sheet(
    content: bytes, name: str, encoding: str = "utf-8", spaces_separate: bool = True
) -> Sheet:
    if is_workbook(content):
        values = load_workbook(content, name, data_only=True).active.iter_rows(values_only=True)
        cells = (["" if value is None else str(value) for value in row] for row in values)
        return Sheet(name, [Row(line, row) for line, row in enumerate(cells, 1)])
    text = decode(content, name, encoding).removeprefix("\ufeff")
    lines = split_lines(text.rstrip("\r\n")) or [""]
    delimiter = _delimiter([line for line in lines if line.strip()])
    delimiter = delimiter if spaces_separate else delimiter.strip(" ")
    if delimiter in ("", " "):
        rows = [Row(n, line.split() if delimiter else [line]) for n, line in enumerate(lines, 1)]
        return Sheet(name, rows, delimiter)
    if quoted_rows := _quoted_rows(text, delimiter):
        return Sheet(name, quoted_rows, delimiter, quoted=True)
    return Sheet(name, [_row(n, line, delimiter) for n, line in enumerate(lines, 1)], delimiter)


def load_workbook(content: bytes, name: str, data_only: bool = False) -> Any:
    import openpyxl

    try:
        return openpyxl.load_workbook(io.BytesIO(content), data_only=data_only)
    except (zipfile.BadZipFile, KeyError, OSError, ValueError, SyntaxError) as error:
        raise HistnormError(f"{name}: damaged, or not an xlsx workbook") from error


def _delimiter(lines: list[str]) -> str:
    """Tabs if at least half of the lines have one; else the separator that most lines have."""
    share = {d: sum(d in line for line in lines) / max(1, len(lines)) for d in DELIMITERS}
    best = "\t" if share["\t"] >= 0.5 else max(DELIMITERS, key=share.__getitem__)
    if share[best] >= 0.5:
        return best
    return " " if 2 * sum(len(line.split()) == 2 for line in lines) > len(lines) else ""


def _quoted_rows(text: str, delimiter: str) -> list[Row]:
    """The rows by spreadsheet quoting, or none if the file's quotes must be plain characters."""
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, strict=True)
    rows, line = [], 1
    try:
        for cells in reader:
            rows.append(Row(line, cells))
            line = reader.line_num + 1
    except csv.Error:
        return []
    for _, cells in rows:
        swallowed = (c for c in cells[:2] if delimiter in c and ("\n" in c or len(cells) == 1))
        if any(swallowed) or any("\t" in cell for cell in cells):
            return []
    return rows


def _row(line: int, text: str, delimiter: str) -> Row:
    quoted = _quoted_rows(text, delimiter) if delimiter != "\t" else []
    return Row(line, quoted[0].cells if quoted else text.split(delimiter))
