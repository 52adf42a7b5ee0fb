"""Reading a list of modern words."""

import logging
import re
from collections import Counter
from pathlib import Path

from histnorm.data.headers import (
    find_header,
    has_known_name,
    names_normalization,
    names_original,
    split_name,
)
from histnorm.data.preprocessing import is_word
from histnorm.data.sheets import Row, Sheet
from histnorm.data.string_folding import fold_case, fold_for_system
from histnorm.errors import HistnormError
from histnorm.files import InputFile

COUNT_SCALE = 1e6  # counts are whole numbers, also where a list has frequencies
DECIMAL = re.compile(r"\d+(\.\d+)?")
GROUPED = re.compile(r"[1-9]\d{0,2}(?:(?:[,'’\s]\d{3})+(\.\d+)?|(?:\.\d{3}){2,})")
WHOLE = re.compile(r"\d+|[1-9]\d{0,2}\.\d{3}")
NUMBER = re.compile(r"\d*[.,]?\d+(?:[eE][-+]?\d{1,2})?")
# Parts of a column's name
COUNTS = frozenset("count counts freq frequency occurrences anzahl häufigkeit".split())
NO_WORD_OR_COUNT = frozenset("rank rang id no nr length pos upos xpos tag wortart".split())
logger = logging.getLogger("histnorm")


def read_word_list(file: Path | InputFile) -> Counter[str]:
    """A word in each row, with or without a count. Words without one count 0.

    A path is one of the benchmark's lists, and an open file is a user's own.
    """
    if isinstance(file, InputFile):
        name = file.name
        counts = _read_users_list(Sheet(file))
    else:
        name = str(file)
        with InputFile(file) as source:
            counts = _read_public_list(Sheet(source))
    if not counts:
        raise HistnormError(f"{name}: no words; expected one in each row, with or without a count")
    return counts


def _read_public_list(sheet: Sheet) -> Counter[str]:
    """These are known to hold headers, comments and scraps, which go without a word."""
    counts: Counter[str] = Counter()
    for row in sheet.rows():
        word = fold_case(row.cell(0))
        count = row.cell(1)
        if is_word(word) and (not count or DECIMAL.fullmatch(count)):
            counts[word] += round(float(count or 0) * COUNT_SCALE)
    return counts


def _read_users_list(sheet: Sheet) -> Counter[str]:
    """Unless a header says otherwise, the word is the first cell that is no number, and its count
    the nearest number."""
    counts: Counter[str] = Counter()
    left_out = []
    header = find_header(sheet.top)
    if not (header and header.filled > 1 and has_known_name(header)):
        header = Row(0, [])
        _warn_of_further_words(sheet)
    columns = _choose_columns(header)
    points_group = _do_points_group_digits(sheet)
    for row in sheet.rows():
        cells = list(filter(None, map(row.cell, columns or range(len(row.cells)))))
        if not cells or row.line <= header.line:
            continue
        numbers = [_parse_number(cell.replace(".", "") if points_group else cell) for cell in cells]
        at = numbers.index(None) if None in numbers else 0
        # Some lists give a count for only a few words, or mark a stem as Hunspell does.
        word, _, rest = fold_for_system(cells[at]).partition("/")[0].partition(" ")
        nearest = [_parse_number(rest), *numbers[at + 1 :], *numbers[:at][::-1]]
        if is_word(word) and (not rest or nearest[0] is not None):
            counts[word] += round(next((n for n in nearest if n is not None), 0) * COUNT_SCALE)
        else:
            left_out.append((row.line, cells[at]))
    if left_out and counts:
        line, example = left_out[0]
        logger.warning(
            f"{sheet.name}:{line}: left out of the lexicon, as not one word: "
            f"{len(left_out):,} rows, such as '{example[:40]}'"
        )
    return counts


def _warn_of_further_words(sheet: Sheet) -> None:
    """They may be more of the list, or else lemmas or glosses. Tags stand in capitals."""
    for row in sheet.rows():
        words = [cell for cell in map(str.strip, row.cells) if is_word(cell)]
        further = [word for word in words[1:] if not word[-1].isupper()]
        if further:
            logger.warning(
                f"{sheet.name}:{row.line}: only the first word of each row goes into the lexicon, "
                f"and not '{further[0][:40]}'; give each word a row of its own"
            )
            return


def _choose_columns(header: Row) -> list[int]:
    """Those that may hold the word or its count. A named count goes next to the word."""
    names = [set(split_name(cell)) for cell in header.cells]
    columns = [column for column, name in enumerate(names) if NO_WORD_OR_COUNT.isdisjoint(name)]
    if any(map(names_normalization, header.cells)):  # of two spellings, the modern one
        columns = [column for column in columns if not names_original(header.cell(column))]
    counts = [column for column in columns if COUNTS & names[column]]
    words = [column for column in columns if column not in counts]
    return [*words[:1], counts[0], *words[1:]] if counts else columns


def _do_points_group_digits(sheet: Sheet) -> bool:
    """Among whole numbers, 1.200 is not a fraction."""
    cells = (cell.strip() for row in sheet.top for cell in row.cells)
    numbers = list(filter(NUMBER.fullmatch, cells))
    return any(map(str.isdecimal, numbers)) and all(map(WHOLE.fullmatch, numbers))


def _parse_number(cell: str) -> float | None:
    """125,000, 125 000, 1.250.000, 0,5 or 4e-05."""
    grouped = GROUPED.fullmatch(cell)
    if grouped:
        fraction = grouped[1] or ""
        return float(re.sub(r"\D", "", cell.removesuffix(fraction)) + fraction)
    return float(cell.replace(",", ".")) if NUMBER.fullmatch(cell) else None
