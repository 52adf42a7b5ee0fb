"""Which row of a sheet is its header, and which columns are meant."""

import logging
import re
from collections.abc import Sequence
from itertools import product
from statistics import fmean
from typing import NamedTuple

from rapidfuzz.distance import Levenshtein

from histnorm.data.sheets import Row, Sheet
from histnorm.data.string_folding import strip_accents
from histnorm.data.workbooks import ROWS_ABOVE_HEADER
from histnorm.errors import HistnormError

ALIKE = 0.5  # two spellings of one word share at least this much, on average
NEARLY_SAME = 0.7  # two names of columns, such as "old form" and "new form", share less
# The roles of a column
SOURCE = "source"
TARGET = "target"
OTHER = "other"
# A header's first matching line gives its role, so "Early Modern" is a source and "Modern form" a
# target. Of two columns in one role, that of the earlier line is taken.
NAMES = [
    (role, frozenset(names.split()))
    for role, names in (
        (
            SOURCE,
            "original orig originale originalform historical historic hist historisch diplomatic "
            "dipl transcription ancien old alt early middle raw unnormalized unnormalised",
        ),
        (
            TARGET,
            "normalized normalised normalization normalisation norm modern modernized modernised "
            "reg regularized regularised normalisiert normalisierung moderne normalisé moderno",
        ),
        (TARGET, "target trg tgt new correct corrected correction standard gold output ziel neu"),
        (SOURCE, "word words token tokens form wordform wort wortform mot spelling variant input"),
        (SOURCE, "text texte texto sentence satz"),
        (SOURCE, "source src quelle"),
        (
            OTHER,
            "id n no nr number count freq frequency author autor title titel note notes comment "
            "page line date year lemma pos tag context confidence alternatives predicted file "
            "type ids lemmas lemmata lemme lema lexeme headword stem tags upos xpos postag wortart "
            "msd morph feats ner gloss translation speaker rank",
        ),
    )
]
PREDICTIONS = ("predicted", "prediction", "predictions", "hypothesis")
RESULTS = ("system", "output", "normalized")  # or the gold standard, so the last of them counts
COUNTS = frozenset("count counts freq frequency occurrences anzahl häufigkeit".split())
logger = logging.getLogger("histnorm")


class NoPairsError(HistnormError):
    """The file may be fine, but it is no table of pairs."""


class HeaderName(NamedTuple):
    """What a header cell says. `exact` if it has no word besides the known ones."""

    role: str
    rank: int
    exact: bool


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
    elif header and any(_find_columns_in_role(header, role) for role in (SOURCE, TARGET)):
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
    named = _find_columns_in_role(header, SOURCE) if header else []
    unnamed = _select_unnamed(header, worded) if header else []
    candidates = [column for column in named if column in worded] or named or unnamed
    if header and candidates:
        chosen = _choose_best_named(sheet, header, candidates, "column")
        _refuse_citation(sheet, header, body, chosen, unnamed)
    else:
        chosen = _choose_first(sheet, body, worded)
    return ColumnChoice(header, first_line, [chosen])


def find_columns_named(row: Row, name: str) -> list[int]:
    """Columns of exactly this name, or else those with a name like "Modern spelling"."""
    name = name.strip().casefold()
    cells = [cell.strip().casefold() for cell in row.cells]
    return [column for column, cell in enumerate(cells) if cell == name] or [
        column
        for column, cell in enumerate(cells)
        if name in _split_name(cell) and len(_split_name(cell)) < 3
    ]


def find_prediction_columns(sheet: Sheet, original: str = "") -> ColumnChoice | None:
    """The original's and the prediction's column, in a table that has more and names them."""
    top = sheet.top[: ROWS_ABOVE_HEADER + 1]
    names_original = not original.isdecimal() and any(find_columns_named(r, original) for r in top)
    wanted = original if original and names_original else ""
    header, body = _split_off_header(sheet, [wanted] if wanted else [])
    if not header or not body or len(header.cells) < 3:
        return None
    named = _find_any_named(header, PREDICTIONS) or _find_any_named(header, RESULTS)
    if not named:
        return None
    predicted = max(named)
    (source,) = find_text_column(sheet, wanted).columns
    # Before a system's column, 'normalized' is the gold standard, which would score 100%.
    for other in _select_unnamed(header, _find_word_columns(body)):
        follows_gold = other > predicted and names_normalization(header.cell(predicted))
        if follows_gold and other != source and _compare_columns(body, source, other) >= ALIKE:
            raise HistnormError(
                f"{sheet.name}:{header.line}: '{header.cell(predicted)}' or "
                f"'{header.cell(other)}' could hold the predictions; call that column 'predicted'"
            )
    return ColumnChoice(header, header.line + 1, [source, predicted])


def find_word_and_count(header: Row) -> tuple[int | None, int | None]:
    """In a word list, the columns that the header names. Of two spellings, the modern one."""
    words = _find_columns_in_role(header, TARGET) or _find_columns_in_role(header, SOURCE)
    words = words or find_columns_named(header, "lemma")
    counts = [n for n, cell in enumerate(header.cells) if COUNTS.intersection(_split_name(cell))]
    return next(iter(words), None), next(iter(counts), None)


def find_header(rows: Sequence[Row]) -> Row | None:
    """A row of names, with only a title above it. A pair such as `forme, form` is none."""
    likely = None  # it may yet turn out to be a title
    for index, row in enumerate(rows[: ROWS_ABOVE_HEADER + 1]):
        names = [_classify_name(cell) for cell in row.cells]
        exact = {name.role for name in names if name.exact}
        if exact >= {SOURCE, TARGET}:
            return row
        if _reads_as_pair(row, names):
            break
        widest = row.filled > max((above.filled for above in rows[:index]), default=0)
        if len(exact) > 1 or (widest and _reads_as_header(row, names, rows[index + 1 :])):
            likely = likely or row
    return likely


def has_known_name(row: Row) -> bool:
    return any(_classify_name(cell).role for cell in row.cells)


def names_normalization(cell: str) -> bool:
    name = _classify_name(cell)
    return name.role == TARGET and name.exact


def find_old_and_new(row: Row) -> list[int]:
    """The two columns, if the row is a header that names just one of each."""
    names = list(map(_classify_name, row.cells))
    columns = []
    for role in (SOURCE, TARGET):
        found = [column for column, name in enumerate(names) if name.exact and name.role == role]
        if len(found) != 1:
            return []
        columns += found
    return columns


def _refuse_annotation(sheet: Sheet, header: Row, columns: list[int]) -> None:
    for cell in map(header.cell, columns):
        if _classify_name(cell).role == OTHER and cell.casefold() != "predicted":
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
    if not {"source", "quelle"}.intersection(_split_name(header.cell(chosen))):
        return
    for other in unnamed:
        if _holds_phrases(body, other) and _compare_columns(body, chosen, other) < ALIKE:
            raise HistnormError(
                f"{sheet.name}:{header.line}: '{header.cell(chosen)}' or '{header.cell(other)}' "
                "could be meant; choose with the column option"
            )


def _reads_as_pair(row: Row, names: list[HeaderName]) -> bool:
    """Two names can be alike too, as "Modern English" and "Early Modern English" are."""
    words = [cell for cell in row.cells if any(map(str.isalpha, cell))]
    if len(words) != 2:
        return False
    if {SOURCE, TARGET} <= {name.role for name in names}:
        are_single_words = all(len(_split_name(word)) == 1 for word in words)
        return are_single_words and measure_likeness(*words) >= NEARLY_SAME
    old, new = (re.sub("[aeiouy]", "", word.strip().lower()) for word in words)
    differ_in_vowels = len(old) > 1 and old == new  # erlie, early
    return differ_in_vowels or measure_likeness(*words) >= ALIKE


def _reads_as_header(row: Row, names: list[HeaderName], below: Sequence[Row]) -> bool:
    known = [cell.strip() for cell, name in zip(row.cells, names, strict=True) if name.exact]
    # A name of three letters, such as old or new, is too likely to be a word of the text.
    has_long_name = any(len(cell) > 3 for cell in known)
    if row.filled == 1:
        is_title = 2 * sum(other.filled > 1 for other in below) > len(below)
        names_source = any(name.exact and name.role == SOURCE for name in names)
        return names_source and has_long_name and not is_title
    if has_long_name or len(known) > 1 or "id" in map(str.lower, known):
        return True
    if {SOURCE, TARGET} <= {name.role for name in names}:
        return True
    # A word above a column of numbers is that column's name.
    return len(below) > 1 and any(
        cell.strip().isalpha() and all(other.cell(column).isdecimal() for other in below)
        for column, cell in enumerate(row.cells)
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
    sources = _find_columns_in_role(header, SOURCE) or unnamed
    targets = _find_columns_in_role(header, TARGET) or unnamed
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
    first, second = sorted(columns, key=lambda column: _classify_name(header.cell(column)).rank)
    if _classify_name(header.cell(first)).rank or not _classify_name(header.cell(second)).rank:
        raise HistnormError(
            f"{sheet.name}:{header.line}: '{header.cell(first)}' or '{header.cell(second)}' could "
            "be the old spelling; call the two 'original' and 'normalized', or choose with the "
            "columns option"
        )
    return [first, second]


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
    best, *others = sorted(columns, key=lambda column: _classify_name(header.cell(column)).rank)
    if others:
        first = header.cell(best)
        second = header.cell(others[0])
        place = f"{sheet.name}:{header.line}"
        advice = f"choose with the {option} option"
        if _classify_name(first).rank == _classify_name(second).rank:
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


def _classify_name(cell: str) -> HeaderName:
    words = _split_name(cell)
    if len(words) > 3:  # perhaps with a remark: Modern (checked in May)
        words = _split_name(cell.partition("(")[0])
    exact = all(any(word in names for _, names in NAMES) for word in words)
    if len(words) > 1 and words[-1] in NAMES[-1][1] and words[-1] != "line":  # "word count"
        return HeaderName(OTHER, len(NAMES), exact)
    for rank, (role, names) in enumerate(NAMES if len(words) <= 3 else []):
        if names.intersection(words):
            return HeaderName(role, rank, exact)
    return HeaderName("", len(NAMES), False)


def _split_name(cell: str) -> list[str]:
    """Its words in lower case. Those of ModernForm are modern and form."""
    spaced = re.sub(r"(?<=[a-z]{2})(?=[A-Z][a-z])", " ", cell[:100])
    return re.findall(r"[^\W_]+", spaced.casefold())


def _find_columns_in_role(header: Row, role: str) -> list[int]:
    return [column for column, cell in enumerate(header.cells) if _classify_name(cell).role == role]


def _select_unnamed(header: Row, columns: list[int]) -> list[int]:
    """Of columns with words, those whose name says nothing. A 'line' of words is no number."""
    return [
        column
        for column in columns
        if not _classify_name(header.cell(column)).role or header.cell(column).lower() == "line"
    ]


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


def measure_likeness(left: str, right: str) -> float:
    return Levenshtein.normalized_similarity(
        *(strip_accents(cell[:200].strip().lower()) for cell in (left, right))
    )
