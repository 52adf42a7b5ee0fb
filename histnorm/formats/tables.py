"""TSV, CSV and xlsx, which get a new column. A cell may hold a word or running text."""

import codecs
import logging
import re
from collections.abc import Iterable, Iterator
from functools import cached_property

from histnorm.data.columns import ColumnChoice, find_text_column
from histnorm.data.pair_tables import PairTable, escape_formula, read_pair_table
from histnorm.data.sheets import Row, Sheet
from histnorm.formats.base import Format
from histnorm.formats.passages import Decided, Passage, Segment, windows
from histnorm.formats.regrouping import by_segment
from histnorm.formats.spreadsheets import append_columns, format_row, write_rows
from histnorm.formats.structure import Location

NOT_SPACE = re.compile(r"\S")
logger = logging.getLogger("histnorm")


class TableFormat(Format):
    """Rows of one word each are read as running on, up to a blank row. Any other cell is alone."""

    name = "table"
    suffixes = (".tsv", ".csv", ".xlsx")
    zipped = "xl/"
    plain = True
    holds_alternatives = True
    _rows_read = 0

    @cached_property
    def sheet(self) -> Sheet:
        return Sheet(self.source, paired=False)

    @cached_property
    def layout(self) -> ColumnChoice:
        return find_text_column(self.sheet, self.options.column)

    @cached_property
    def extent(self) -> tuple[int, int]:
        """The last line, and the number of columns."""
        lines = 0
        width = 0
        for row in self.sheet.rows():
            lines = row.line
            width = max(width, len(row.cells))
        return lines, width

    def pairs(self) -> PairTable:
        return read_pair_table(Sheet(self.source), self.options.columns)

    def passages(self) -> Iterator[Passage]:
        return windows(self._read_segments())

    def locate(self, passage: Passage, start: int, end: int) -> Location:
        segment = passage.segment_at(start)
        cell = segment.place.cells[self.layout.columns[0]]
        first_letter = NOT_SPACE.search(cell)  # stripping a long cell would copy it for each word
        at = (first_letter.start() if first_letter else 0) + segment.offset
        at -= passage.starts[passage.touched(start, end).start]
        return Location("", str(segment.place.line), at + start, at + end)

    def share_read(self) -> float:
        return self._rows_read / max(1, self.extent[0])

    def write(self, decided: Iterable[Decided]) -> Iterator[bytes]:
        rows = self._make_new_cells(decided)
        workbook = self.sheet.workbook
        wanted = self.options.output_suffix
        if wanted in (".tsv", ".csv", ".xlsx") and wanted != self._get_own_suffix():
            if workbook:
                logger.warning(
                    f"{self.source.name}: a {wanted} copy has the values of one sheet, "
                    "and no formulas or formatting"
                )
            return write_rows(([*self._pad(row), *new] for row, new in rows), wanted)
        if workbook:
            added = ((row.line, new) for row, new in rows if new)
            return append_columns(workbook, added, self.layout.columns[0])
        return self._write_lines(rows)

    def _read_segments(self) -> Iterator[Segment | None]:
        _, first_line, (column,) = self.layout
        for row in self.sheet.rows():
            self._rows_read = row.line
            cell = row.cell(column) if row.line >= first_line else ""
            if len(cell.split(None, 1)) == 1:
                yield Segment(cell, row, token=True, space=" ")
            else:
                yield from (None, Segment(cell, row), None)

    def _make_new_cells(self, decided: Iterable[Decided]) -> Iterator[tuple[Row, list[str]]]:
        """Each row with its new cells."""
        header = self.layout.header
        for passage, decisions in decided:
            for segment, decision in by_segment(passage, decisions):
                row = segment.place
                if header and row.line == header.line:
                    yield row, self._make_headings(header)
                else:
                    yield row, self.options.cells(decision) if segment.text else []

    def _make_headings(self, header: Row) -> list[str]:
        taken = {cell.strip().lower() for cell in header.cells}
        return self.options.headings("predicted" if "normalized" in taken else "normalized")

    def _get_own_suffix(self) -> str:
        if self.sheet.workbook:
            return ".xlsx" if self.source.suffix != ".xlsm" else ".xlsm"
        return ".tsv" if self._get_delimiter() == "\t" else ".csv"

    def _get_delimiter(self) -> str:
        return self.sheet.delimiter or ("," if self.source.suffix == ".csv" else "\t")

    def _pad(self, row: Row) -> list[str]:
        return [*row.cells, *[""] * (self.extent[1] - len(row.cells))] if row.filled else []

    def _write_lines(self, rows: Iterable[tuple[Row, list[str]]]) -> Iterator[bytes]:
        """Each row as it stood, with the new cells before its line end."""
        delimiter = self._get_delimiter()
        width = self.extent[1]
        # Excel takes a file for UTF-8 only if it has the mark.
        recoded = codecs.lookup(self.source.encoding or "utf-8").name != "utf-8"
        if self.source.marked or recoded:
            yield codecs.BOM_UTF8
        for row, new in rows:
            text = row.raw.rstrip("\r\n")
            line_end = row.raw[len(text) :]
            if new:
                if not self.sheet.delimiter and delimiter in text and row.cells == [text]:
                    text = format_row(row.cells, delimiter)  # or it would now be two columns
                cells = ["", *[""] * (width - len(row.cells)), *map(escape_formula, new)]
                plain = delimiter == "\t" and not self.sheet.quoted
                text += "\t".join(cells) if plain else format_row(cells, delimiter)
            yield (text + line_end).encode()
