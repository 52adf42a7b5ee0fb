"""Reading one sheet of an xlsx workbook, row by row."""

import logging
import warnings
from collections.abc import Iterator
from contextlib import AbstractContextManager
from itertools import islice
from typing import Any

from histnorm.data.archives import open_archive, report_damage
from histnorm.files import InputFile

ROWS_ABOVE_HEADER = 10
logger = logging.getLogger("histnorm")


class Workbook:
    """The sheet that was shown when the workbook was saved, or else the first that has cells.

    If `paired`, a review sheet goes before one that has no pairs, such as the editor's notes.
    """

    def __init__(self, source: InputFile, paired: bool = False) -> None:
        import openpyxl

        self.name = source.name
        with self.report_damage(), warnings.catch_warnings(action="ignore"):
            self.archive = open_archive(source)
            book = openpyxl.load_workbook(source.stream, read_only=True, data_only=True)
            shown = sorted(
                book.worksheets, key=lambda s: (s is not book.active, s.sheet_state != "visible")
            )
            filled = [sheet for sheet in shown if any("".join(c) for _, c in _read_rows(sheet))]
            self.sheet = (filled or shown)[0]
            advice = "to choose another, save the workbook while that one is shown"
            reviews = [s for s in filled if paired and _has_header(s, "original", "suggested")]
            if reviews and not _has_header(self.sheet, "original", "normalized"):
                self.sheet = reviews[0]
                advice = "it is the review sheet"
        if len(filled) > 1:
            logger.warning(
                f"{self.name}: of its sheets, only '{self.sheet.title}' is read; {advice}"
            )

    def rows(self) -> Iterator[tuple[int, list[str]]]:
        with self.report_damage():
            yield from _read_rows(self.sheet)

    def report_damage(self) -> AbstractContextManager[None]:
        return report_damage(self.name, "an xlsx workbook")


def _has_header(sheet: Any, *names: str) -> bool:
    top = islice(_read_rows(sheet), 2 * ROWS_ABOVE_HEADER + 1)  # each may have a blank one below
    return any({cell.strip().casefold() for cell in cells} >= {*names} for _, cells in top)


def _read_rows(sheet: Any) -> Iterator[tuple[int, list[str]]]:
    """Cells that are only formatted count for nothing, and blank rows in a row count as one."""
    sheet.reset_dimensions()  # what a sheet says of its own size is often wrong
    after_blank = False
    for line, values in enumerate(sheet.iter_rows(values_only=True), 1):
        cells = list(map(_show_value, values))
        while cells and not cells[-1]:
            cells.pop()
        if cells or not after_blank:
            yield line, cells
        after_blank = not cells


def _show_value(value: Any) -> str:
    """As a spreadsheet shows it. openpyxl leaves the escape of a carriage return in the text."""
    if isinstance(value, bool):
        return str(value).upper()
    return "" if value is None else str(value).replace("_x000D_", "")
