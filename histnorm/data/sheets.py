"""Rows of a TSV, CSV or xlsx file, as people save them."""

import csv
import re
from collections import Counter, deque
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

from histnorm.data.archives import is_zip
from histnorm.data.workbooks import Workbook
from histnorm.files import MAX_LINE_LENGTH, InputFile

DELIMITERS = "\t;,|"
SAMPLE_ROWS = 1000  # the dialect and the columns are told from the top of the file
SAMPLE_CHARACTERS = 2_000_000
DECLARATION = re.compile(rf"sep=([{DELIMITERS}])\s*")  # Excel's, on the first line


class Row(NamedTuple):
    """`raw` is the row as it stands in a text file, with its line end."""

    line: int
    cells: list[str]
    raw: str = ""

    def cell(self, column: int) -> str:
        return self.cells[column].strip() if column < len(self.cells) else ""

    @property
    def filled(self) -> int:
        return sum(bool(cell.strip()) for cell in self.cells)


class Sheet:
    """A table whose rows are read as they are asked for.

    `delimiter` is empty in a workbook and in a file of one column. A `paired` sheet is expected
    to have two columns, so that even a space may separate them.
    """

    def __init__(self, source: InputFile, paired: bool = True) -> None:
        self.source = source
        self.name = source.name
        self.workbook = Workbook(source, paired) if is_zip(source) else None
        self.delimiter = ""
        self.quoted = False
        if not self.workbook:
            csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_LENGTH))
            sample = _take_sample(Row(0, [line]) for line in source.lines())
            lines = [row.cells[0] for row in sample]
            self.delimiter = _detect_delimiter(lines, source.suffix, paired)
            self.quoted = self._uses_quotes()

    def rows(self) -> Iterator[Row]:
        if self.workbook:
            return (Row(line, cells) for line, cells in self.workbook.rows())
        return _parse_rows(self.source.lines(), self.delimiter, self.quoted)

    @cached_property
    def top(self) -> list[Row]:
        """The first rows that are not blank."""
        return _take_sample(self.rows())

    def _uses_quotes(self) -> bool:
        """CSV does. TSV does if the whole file reads well so, for its quotes are often tokens."""
        if self.delimiter not in ("\t", " "):
            return bool(self.delimiter) or self.source.suffix == ".csv"
        if self.delimiter == " " or not any('"' in chunk for chunk in self.source.chunks()):
            return False
        return _reads_as_quoted_tsv(self.source.lines())


def _reads_as_quoted_tsv(lines: Iterable[str]) -> bool:
    """A tab inside quotes shows that they were tokens, unless its row has the usual width."""
    widths: Counter[int] = Counter()
    widths_with_tabs = set()
    try:
        for cells in csv.reader(lines, delimiter="\t", strict=True):
            widths[len(cells)] += bool(cells)
            for cell in (cell for cell in cells if "\t" in cell):
                if len(cells) == 1 or re.search("[\r\n]", cell):
                    return False
                widths_with_tabs.add(len(cells))
    except csv.Error:
        return False
    usual_width = widths.most_common(1)[0][0]
    return widths_with_tabs <= {usual_width}


def _take_sample(rows: Iterable[Row]) -> list[Row]:
    kept = []
    size = 0
    for row in (row for row in rows if row.filled):
        kept.append(row)
        size += sum(map(len, row.cells))
        if len(kept) >= SAMPLE_ROWS or size >= SAMPLE_CHARACTERS:
            break
    return kept


def _detect_delimiter(lines: list[str], suffix: str, paired: bool) -> str:
    declared = DECLARATION.fullmatch(lines[0]) if lines else None
    if declared:
        return declared[1]
    with_tabs = sum("\t" in line for line in lines)
    if 2 * with_tabs >= len(lines) > 0:
        return "\t"
    # In a file that calls itself TSV, a comma with a space after it is part of the text.
    wary = suffix == ".tsv" and not paired
    fits = {delimiter: _score_delimiter(lines, delimiter, wary) for delimiter in DELIMITERS}
    best = max(fits, key=fits.__getitem__)
    if fits[best] > 0:
        return best
    if with_tabs:
        return "\t"
    with_two_words = sum(len(line.split()) == 2 for line in lines)
    return " " if paired and 2 * with_two_words > len(lines) else ""


def _score_delimiter(lines: list[str], delimiter: str, wary: bool) -> float:
    """How well a delimiter cuts the lines into rows of one width. 0 is not at all."""
    rows = [row.cells for row in _parse_rows(lines, delimiter, True)]
    divided = [cells for cells in rows if len(cells) > 1]
    if not divided or 2 * len(divided) < len(rows):
        return 0
    regular = Counter(map(len, divided)).most_common(1)[0][1] / len(divided)
    like_prose = sum(cells[1].startswith(" ") for cells in divided) > 0.8 * len(divided)
    if like_prose and (wary or regular < 0.8):
        return 0
    cut_quotes = sum(any(cell.count('"') % 2 for cell in cells) for cells in divided)
    return 1 + (regular * len(divided) - cut_quotes / 2) / len(rows) - like_prose / 4


def _parse_rows(lines: Iterable[str], delimiter: str, quoted: bool) -> Iterator[Row]:
    """A quote that opens no proper cell is a plain character, so it swallows no other row."""
    unread = iter(lines)
    given_back: deque[str] = deque()

    def take_line() -> str:
        return given_back.popleft() if given_back else next(unread, "")

    def read_on(taken: list[str]) -> Iterator[str]:
        """A row's first line, and as many more as the CSV reader asks for."""
        yield taken[0]
        for line in iter(take_line, ""):
            taken.append(line)
            yield line

    number = 1
    for line in iter(take_line, ""):
        text = line.rstrip("\r\n")
        taken = [line]
        cells = None
        if quoted and '"' in text and text != f'"{delimiter}"':
            cells = _parse_quoted_row(read_on(taken), delimiter)
        if cells is None:
            given_back.extendleft(reversed(taken[1:]))
            del taken[1:]
            cells = text.split(delimiter.strip(" ") or None) if delimiter else [text]
        if number == 1 and DECLARATION.fullmatch(line):
            cells = []
        yield Row(number, cells, "".join(taken))
        number += len(taken)


def _parse_quoted_row(lines: Iterator[str], delimiter: str) -> list[str] | None:
    reader = csv.reader(
        lines, delimiter=delimiter or ",", strict=True, skipinitialspace=delimiter != "\t"
    )
    try:
        cells = next(reader)
    except csv.Error:
        return None
    return cells if delimiter or len(cells) == 1 else None
