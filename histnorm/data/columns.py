"""Which columns of a sheet are meant."""

import logging
from collections.abc import Sequence
from itertools import product
from statistics import fmean
from typing import NamedTuple

from histnorm.data.headers import (
    ALIKE,
    OTHER,
    SOURCE,
    TARGET,
    classify_name,
    find_columns_in_role,
    find_columns_named,
    find_header,
    measure_likeness,
    names_normalization,
    names_original,
)
from histnorm.data.sheets import Row, Sheet
from histnorm.data.workbooks import ROWS_ABOVE_HEADER
from histnorm.errors import HistnormError

PREDICTIONS = ("predicted", "prediction", "predictions", "hypothesis")
RESULTS = ("system", "output", "normalized")  # or the gold standard, so the last of them counts
logger = logging.getLogger("histnorm")


class NoPairsError(HistnormError):
    """The file may be fine, but it is no table of pairs."""


class ColumnChoice(NamedTuple):
    """The header if there is one, the line at which the data starts, and the chosen columns."""

    header: Row | None
    first_line: int
    columns: list[int]


def find_pair_columns(sheet: Sheet, wanted: Sequence[str] = ()) -> ColumnChoice:
    """The original's and the normalization's column. `wanted` names them, or counts from 1."""
    header, body = _split_off_header(sheet, wanted)
    full = [row for row in body if row.filled > 1]
    if not full:
        if header:
            raise HistnormError(f"{sheet.name}: no row has both an original and a normalized word")
        raise NoPairsError(
            f"{sheet.name}:{sheet.top[0].line}: expected an original and a normalized word, "
            "separated by a tab, comma or semicolon"
        )
    skipped = [row for row in sheet.top if row.line < (header or full[0]).line]
    if skipped and (not header or any(row.filled > 1 for row in skipped)):
        logger.warning(f"{sheet.name}:{skipped[0].line}: skipped what stands above the first pair")
    if wanted:
        columns = _look_up_columns(sheet, header, wanted)
    elif header and any(find_columns_in_role(header, role) for role in (SOURCE, TARGET)):
        columns = _choose_pair_by_names(sheet, header, full)
    else:
        columns = _choose_pair_by_content(sheet, full)
    if header and not wanted:
        _refuse_annotation(sheet, header, columns)
    return ColumnChoice(header, header.line + 1 if header else full[0].line, columns)


def find_text_column(sheet: Sheet, wanted: str = "") -> ColumnChoice:
    """The one column to normalize."""
    header, body = _split_off_header(sheet, [wanted] if wanted else [])
    first_line = header.line + 1 if header else 1
    if wanted:
        return ColumnChoice(header, first_line, _look_up_columns(sheet, header, [wanted]))
    worded = _find_word_columns(body)
    if body and not any(c.isalpha() for row in body for cell in row.cells for c in cell):
        logger.warning(f"{sheet.name}:{body[0].line}: no column holds words")
    named = find_columns_in_role(header, SOURCE) if header else []
    unnamed = _select_unnamed(header, worded) if header else []
    # A 'line' is a number, unless it holds a line of a play.
    lines = find_columns_named(header, "line") if header else []
    spoken = [column for column in lines if column in worded and _holds_phrases(body, column)]
    candidates = [column for column in named if column in worded] or named or spoken or unnamed
    if header and candidates:
        chosen = _choose_best_named(sheet, header, candidates, "column")
        _refuse_citation(sheet, header, body, chosen, unnamed)
    else:
        chosen = _choose_first(sheet, body, worded)
    return ColumnChoice(header, first_line, [chosen])


def find_prediction_columns(sheet: Sheet, original: str = "") -> ColumnChoice | None:
    """The original's and the prediction's column, in a table that has more and names them."""
    top = sheet.top[: ROWS_ABOVE_HEADER + 1]
    is_name = bool(original) and not original.isdecimal()
    wanted = original if is_name and any(find_columns_named(row, original) for row in top) else ""
    header, body = _split_off_header(sheet, [wanted] if wanted else [])
    if not header or not body or len(header.cells) < 3:
        return None
    if not _find_any_named(header, (*PREDICTIONS, *RESULTS)):
        return None
    (source,) = find_text_column(sheet, wanted).columns

    def holds_spellings(column: int) -> bool:
        is_own = header.cell(column).casefold() in ("predicted", "normalized")
        return is_own or (column != source and _compare_columns(body, source, column) >= ALIKE)

    named = list(filter(holds_spellings, _find_any_named(header, PREDICTIONS)))
    named = named or list(filter(holds_spellings, _find_any_named(header, RESULTS)))
    if not named:
        return None
    predicted = max(named)
    # If more spellings follow 'normalized', that may be the gold standard, which would score 100%.
    for other in _select_unnamed(header, _find_word_columns(body)):
        follows_gold = other > predicted and names_normalization(header.cell(predicted))
        if follows_gold and holds_spellings(other):
            raise HistnormError(
                f"{sheet.name}:{header.line}: '{header.cell(predicted)}' or "
                f"'{header.cell(other)}' could hold the predictions; call that column 'predicted'"
            )
    return ColumnChoice(header, header.line + 1, [source, predicted])


def _refuse_annotation(sheet: Sheet, header: Row, columns: list[int]) -> None:
    for cell in map(header.cell, columns):
        if classify_name(cell).role == OTHER and cell.casefold() != "predicted":
            raise HistnormError(
                f"{sheet.name}:{header.line}: the column '{cell}' is not one of spellings; "
                "call the right two 'original' and 'normalized', or choose with the columns option"
            )


def _find_any_named(header: Row, names: Sequence[str]) -> list[int]:
    return [column for name in names for column in find_columns_named(header, name)]


def _refuse_citation(
    sheet: Sheet, header: Row, body: list[Row], chosen: int, unnamed: list[int]
) -> None:
    """Beside a column of other running text, a 'source' may only say where that is from."""
    if header.cell(chosen).casefold() not in ("source", "quelle"):
        return
    for other in unnamed:
        if _holds_phrases(body, other) and _compare_columns(body, chosen, other) < ALIKE:
            raise HistnormError(
                f"{sheet.name}:{header.line}: '{header.cell(chosen)}' or '{header.cell(other)}' "
                "could be meant; choose with the column option"
            )


def _split_off_header(sheet: Sheet, wanted: Sequence[str]) -> tuple[Row | None, list[Row]]:
    header = find_header(sheet.top)
    names = [name for name in wanted if not name.isdecimal()]
    if names:
        rows = [*filter(None, [header]), *sheet.top[: ROWS_ABOVE_HEADER + 1]]
        header = next((row for row in rows if all(find_columns_named(row, n) for n in names)), None)
        if not header:
            called = " and one called ".join(f"'{name}'" for name in names)
            raise HistnormError(f"{sheet.name}:1: no header row has a column called {called}")
    return header, [row for row in sheet.top if not header or row.line > header.line]


def _look_up_columns(sheet: Sheet, header: Row | None, wanted: Sequence[str]) -> list[int]:
    columns = []
    for name in wanted:
        if header and not name.isdecimal():
            free = [column for column in find_columns_named(header, name) if column not in columns]
            if len(free) != 1:
                raise HistnormError(
                    f"{sheet.name}:{header.line}: '{name}' is not the name of just one column; "
                    "give its number"
                )
            columns += free
        elif 0 < int(name) <= max((len(row.cells) for row in sheet.top), default=0):
            columns.append(int(name) - 1)
        else:
            raise HistnormError(f"{sheet.name}:1: there is no column {name}; they count from 1")
    if len(set(columns)) < len(columns):
        raise HistnormError(f"{sheet.name}:1: '{wanted[0]}' and '{wanted[1]}' are the same column")
    return columns


def _choose_pair_by_names(sheet: Sheet, header: Row, body: list[Row]) -> list[int]:
    """Of the columns whose names allow it, those whose cells spell the same words."""
    unnamed = _select_unnamed(header, _find_word_columns(body))
    sources = find_columns_in_role(header, SOURCE) or unnamed
    targets = find_columns_in_role(header, TARGET) or unnamed
    if len(sources) == 2 and not targets:
        return _choose_among_sources(sheet, header, sources)
    if not (sources and targets):
        return _choose_pair_by_content(sheet, body)
    alike = {pair: _compare_columns(body, *pair) for pair in product(sources, targets)}
    likely = [pair for pair, likeness in alike.items() if likeness >= max(alike.values()) / 2]
    sides = (sorted(set(side)) for side in zip(*likely, strict=True))
    return [_choose_best_named(sheet, header, side, "columns") for side in sides]


def _choose_among_sources(sheet: Sheet, header: Row, columns: list[int]) -> list[int]:
    """Under 'word' and 'variant', either may be the old spelling. Beside 'original' it is clear."""
    first, second = columns
    first_is_old = names_original(header.cell(first))
    if first_is_old == names_original(header.cell(second)):
        raise HistnormError(
            f"{sheet.name}:{header.line}: '{header.cell(first)}' or '{header.cell(second)}' could "
            "be the old spelling; call the two 'original' and 'normalized', or choose with the "
            "columns option"
        )
    return [first, second] if first_is_old else [second, first]


def _choose_pair_by_content(sheet: Sheet, body: list[Row]) -> list[int]:
    worded = _find_word_columns(body)
    columns = worded if len(worded) == 2 else [0, 1]
    phrases = _holds_phrases(body, columns[0])
    if phrases and sheet.delimiter in (",", ";") and _compare_columns(body, *columns) < ALIKE:
        raise NoPairsError(
            f"{sheet.name}:{body[0].line}: this looks like running text, not like pairs of an "
            "original and its normalization"
        )
    if len(worded) > 2:
        raise HistnormError(
            f"{sheet.name}:{body[0].line}: {len(worded)} columns hold words; add a "
            "header row with 'original' and 'normalized', or choose two with the columns option"
        )
    return columns


def _choose_best_named(sheet: Sheet, header: Row, columns: list[int], option: str) -> int:
    best, *others = sorted(columns, key=lambda column: classify_name(header.cell(column)).rank)
    if others:
        first = header.cell(best)
        second = header.cell(others[0])
        place = f"{sheet.name}:{header.line}"
        advice = f"choose with the {option} option"
        if classify_name(first).rank == classify_name(second).rank:
            raise HistnormError(f"{place}: '{first}' or '{second}' could be meant; {advice}")
        logger.warning(f"{place}: reading the column '{first}', not '{second}'; or {advice}")
    return best


def _choose_first(sheet: Sheet, body: list[Row], worded: list[int]) -> int:
    """Without names: the first column, if the others look like its annotations."""
    if len(worded) > 1:
        place = f"{sheet.name}:{body[0].line}"
        advice = "choose with the column option"
        phrases = any(_holds_phrases(body, column) for column in worded)
        if phrases and _compare_columns(body, *worded[:2]) < ALIKE:
            raise HistnormError(f"{place}: {len(worded)} columns hold words; {advice}")
        logger.warning(
            f"{place}: reading column {worded[0] + 1}, the first with words; or {advice}"
        )
    return worded[0] if worded else 0


def _select_unnamed(header: Row, columns: list[int]) -> list[int]:
    """Those whose name is none that we know."""
    return [column for column in columns if not classify_name(header.cell(column)).role]


def _holds_phrases(rows: Sequence[Row], column: int) -> bool:
    return fmean(len(row.cell(column).split()) for row in rows) > 1.5


def _find_word_columns(rows: Sequence[Row]) -> list[int]:
    """The columns in which most rows have words, unlike one of ids or rare notes."""

    def has_words(cell: str) -> bool:
        return any(map(str.isalpha, cell)) and (" " in cell or not any(map(str.isdecimal, cell)))

    return [
        column
        for column in range(max((len(row.cells) for row in rows), default=0))
        if 2 * sum(has_words(row.cell(column)) for row in rows) > len(rows)
    ]


def _compare_columns(rows: Sequence[Row], left: int, right: int) -> float:
    return fmean(measure_likeness(row.cell(left), row.cell(right)) for row in rows)
