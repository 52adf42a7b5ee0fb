"""Reading one sheet of an xlsx workbook, row by row."""

import logging
import warnings
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from histnorm.errors import HistnormError
from histnorm.files import Source

MAX_UNPACKED_BYTES = 1 << 30  # a full sheet of a million rows and ten columns has half of this
MAX_EXPANSION = 100  # real workbooks unpack to 5 to 30 times their size
SMALL_BYTES = 50 << 20  # up to here, any expansion is harmless
logger = logging.getLogger("histnorm")


def is_zip(source: Source) -> bool:
    return source.read(0, 4) == b"PK\x03\x04"


class Workbook:
    """The sheet that was shown when the workbook was saved, or else the first that has cells."""

    def __init__(self, source: Source) -> None:
        import openpyxl

        self.name = source.name
        with self.reading(), warnings.catch_warnings(action="ignore"):
            self.archive = zipfile.ZipFile(source.stream)
            unpacked = sum(member.file_size for member in self.archive.infolist())
            limit = min(MAX_UNPACKED_BYTES, max(SMALL_BYTES, MAX_EXPANSION * source.size))
            if unpacked > limit:
                raise HistnormError(
                    f"{self.name}: too large: it unpacks to {unpacked >> 20:,} MB, and the limit "
                    f"for a file of its size is {limit >> 20:,} MB"
                )
            book = openpyxl.load_workbook(source.stream, read_only=True, data_only=True)
            shown = sorted(
                book.worksheets, key=lambda s: (s is not book.active, s.sheet_state != "visible")
            )
            filled = [sheet for sheet in shown if any("".join(c) for _, c in _rows(sheet))]
            self.sheet = (filled or shown)[0]
        if len(filled) > 1:
            logger.warning(f"{self.name}: of its sheets, only '{self.sheet.title}' is read")

    def rows(self) -> Iterator[tuple[int, list[str]]]:
        with self.reading():
            yield from _rows(self.sheet)

    @contextmanager
    def reading(self) -> Iterator[None]:
        try:
            yield
        except (
            zipfile.BadZipFile,
            zlib.error,
            AttributeError,
            EOFError,
            LookupError,
            OSError,
            RuntimeError,
            SyntaxError,
            TypeError,
            ValueError,
        ) as error:
            raise HistnormError(f"{self.name}: damaged, or not an xlsx workbook") from error


def _rows(sheet: Any) -> Iterator[tuple[int, list[str]]]:
    """Cells that are only formatted count for nothing, and blank rows in a row count as one."""
    sheet.reset_dimensions()  # what a sheet says of its own size is often wrong
    after_blank = False
    for line, values in enumerate(sheet.iter_rows(values_only=True), 1):
        cells = ["" if value is None else str(value) for value in values]
        while cells and not cells[-1]:
            cells.pop()
        if cells or not after_blank:
            yield line, cells
        after_blank = not cells
