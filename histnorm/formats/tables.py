"""TSV, CSV and xlsx, which get a new column. A cell may hold a word or running text."""

import csv
import io
from collections.abc import Iterable
from itertools import islice
from typing import Any

from histnorm.data.pair_tables import as_text_cell
from histnorm.data.sheets import SOURCE_NAMES, Sheet, is_workbook, load_workbook, parse_sheet
from histnorm.errors import HistnormError
from histnorm.formats.document import Decision, FormatOptions
from histnorm.formats.text import RunningText


class Table:
    def __init__(self, content: bytes, name: str, options: FormatOptions) -> None:
        self.content, self.options = content, options
        self.sheet = parse_sheet(content, name, options.encoding, spaces_separate=False)
        self.header, column = _layout(self.sheet, options.column)
        self.cells: dict[int, RunningText | str] = {}
        self.sentences: list[list[str]] = [[]]
        for index, row in list(enumerate(self.sheet.rows))[self.header + 1 :]:
            cell = row.cell(column)
            if len(cell.split()) > 1:
                self.cells[index] = text = RunningText(cell, options.merges)
                self.sentences += [*text.sentences, []]
            elif cell:
                self.cells[index] = cell
                self.sentences[-1].append(cell)
            else:
                self.sentences.append([])

    def render(self, decisions: Iterable[Decision]) -> bytes:
        added, remaining = {}, iter(list(decisions))
        for index, cell in self.cells.items():
            if isinstance(cell, str):
                decision = next(remaining)
            else:
                own = list(islice(remaining, len(cell.words)))
                decision = Decision(
                    cell.rewritten(own), min((d.confidence for d in own), default=1)
                )
            added[index] = decision.columns(self.options.alternatives)
        if self.header >= 0:
            added[self.header] = self._headings()
        width = max((len(row.cells) for row in self.sheet.rows), default=0)
        return (
            self._workbook(added, width) if is_workbook(self.content) else self._text(added, width)
        )

    def _headings(self) -> list[str]:
        taken = {cell.strip().lower() for cell in self.sheet.rows[self.header].cells}
        names = ["predicted" if "normalized" in taken else "normalized"]
        for number in range(1, self.options.alternatives + 1):
            names += ["confidence"] * (number == 1) + [
                f"alternative {number}",
                f"confidence {number}",
            ]
        return names

    def _workbook(self, added: dict[int, list[str]], width: int) -> bytes:
        workbook = load_workbook(self.content, self.sheet.name)
        for index, cells in added.items():
            for column, text in enumerate(cells, width + 1):
                set_text(workbook.active.cell(self.sheet.rows[index].line, column), text)
        workbook.save(buffer := io.BytesIO())
        return buffer.getvalue()

    def _text(self, added: dict[int, list[str]], width: int) -> bytes:
        delimiter = self.sheet.delimiter or (
            "," if self.sheet.name.lower().endswith(".csv") else "\t"
        )
        ending, buffer = "\r\n" if b"\r" in self.content else "\n", io.StringIO()
        writer = csv.writer(buffer, delimiter=delimiter, lineterminator=ending)
        for index, (_, cells) in enumerate(
            self.sheet.rows if any(r.filled for r in self.sheet.rows) else []
        ):
            if index in added:
                cells = [*cells, *[""] * (width - len(cells)), *map(as_text_cell, added[index])]
            if delimiter == "\t" and not (self.sheet.quoted and b'"' in self.content):
                buffer.write("\t".join(cells) + ending)
            else:
                writer.writerow(cells if any(cells) or len(cells) > 1 else [])
        # Excel takes a file for UTF-8 only if it has the mark.
        marked = self.content.startswith(b"\xef\xbb\xbf") or self.options.encoding != "utf-8"
        return buffer.getvalue().encode("utf-8-sig" if marked else "utf-8")


def set_text(cell: Any, text: str) -> None:
    """Text, even if it looks like a formula, a date or a number."""
    cell.value, cell.number_format = text, "@"
    cell.data_type = "s"


def _layout(sheet: Sheet, column: str) -> tuple[int, int]:
    """The header's row, or -1, and the column to normalize."""
    named = bool(column) and not column.isdecimal()
    found = sheet.header([column] if named else SOURCE_NAMES)
    if (
        found
        and not named
        and found[0] > 0
        and sheet.rows[found[0] - 1].filled >= sheet.rows[found[0]].filled
    ):
        found = None  # a word of the text that happens to be a column's name
    if named and not found:
        raise HistnormError(f"{sheet.name}:1: no column is called '{column}'")
    if column.isdecimal():
        if not 0 < int(column) <= max(len(row.cells) for row in sheet.rows):
            raise HistnormError(f"{sheet.name}:1: there is no column {column}")
        return found[0] if found else -1, int(column) - 1
    return (found[0], found[1][0]) if found else (-1, next(iter(sheet.word_columns()), 0))
