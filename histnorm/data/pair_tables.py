"""Word pairs from the rows of a sheet."""

import logging
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from statistics import median_low

from histnorm.data.columns import find_pair_columns
from histnorm.data.headers import names_normalization
from histnorm.data.pairs import CheckedPair, Pair, TickedPair
from histnorm.data.sheets import Row, Sheet
from histnorm.data.word_alignment import MAX_SENTENCE_WORDS, align_words
from histnorm.errors import HistnormError

FORMULA_START = re.compile(r"[=+\-@\t\r]")
# A spreadsheet runs neither a signed number, nor dashes or other signs that stand alone.
NUMBER = r"[+-]\s*[.,]?\d[\d.,]*(?:[eE][+-]?\d+)?\s*%?"
NOT_RUN = re.compile(rf"{NUMBER}|[+\-@][\W_]*")
FORMULA = re.compile(r"(?:[\t\r]\s*)?[=+\-@]")
NO_VALUE = re.compile(r"#[A-Z/0]{2,8}[!?]?")  # such as #N/A and #NAME?
UNFINISHED_FACTOR = 30  # by chance, one stretch in a billion is so many times the median
SHORTEST_UNFINISHED = 300  # words; a list of names or a quotation may need no change
# Columns of a review sheet
CHECKED = "checked"
SUGGESTED = "suggested"
CONFIDENCE = "confidence"
ELSEWHERE = "elsewhere"  # the model's other readings of the word, at other places
UNCHECKED = "neither ticked nor corrected"
# Marks, words for yes, and what spreadsheets write for a ticked box in their languages.
TICKS = frozenset(
    "x xx × х + v 1 1.0 1,0 ✓ ✔ ☑ ☒ ✅ √ 👍 ok okay done checked correct right "
    "y yes j ja já oui si sí sì sim igen da ano tak да "
    "true wahr vrai verdadero verdadeiro vero waar sant sand igaz pravda prawda tosi истина".split()
)
logger = logging.getLogger("histnorm")


@dataclass
class PairTable:
    """Pairs with their line numbers. None is a sentence's end."""

    name: str
    rows: list[tuple[int, Pair | None]] = field(default_factory=list)
    dropped: Counter[str] = field(default_factory=Counter)
    first_dropped: dict[str, int] = field(default_factory=dict)  # the line, for each cause
    passed_over: list[tuple[int, str]] = field(default_factory=list)  # line and original
    other_readings: list[Pair] = field(default_factory=list)  # that a tick confirms as well
    first_line: int = 0  # below the title and the header
    named: bool = False  # whether a header says which column holds the normalizations

    @classmethod
    def of(cls, name: str, sentences: Iterable[Sequence[Pair]]) -> "PairTable":
        """From a format whose pairs have no lines of their own."""
        return cls(name, [(0, pair) for sentence in sentences for pair in [*sentence, None]])

    @property
    def checked(self) -> list[Pair]:
        return [pair for pair in self.pairs if isinstance(pair, CheckedPair)]

    @property
    def pairs(self) -> list[Pair]:
        return [pair for _, pair in self.rows if pair]

    def drop(self, line: int, source: str, cause: str) -> None:
        self.dropped[cause] += 1
        self.first_dropped.setdefault(cause, line)
        self.passed_over.append((line, source))

    def select_for_all_places(self, pairs: list[Pair]) -> list[Pair]:
        """Without the ticked words that have several readings, as then has in then and than."""
        by_place = {pair.source for pair in self.other_readings}
        return [p for p in pairs if not (isinstance(p, TickedPair) and p.source in by_place)]

    def sentences(self) -> list[list[Pair]]:
        sentences: list[list[Pair]] = [[]]
        for _, pair in self.rows:
            if pair:
                sentences[-1].append(pair)
            else:
                sentences.append([])
        return [sentence for sentence in sentences if sentence]


def escape_formula(text: str) -> str:
    """Keep a spreadsheet from running the text as a formula."""
    is_run = FORMULA.match(text) and not NOT_RUN.fullmatch(text.strip())
    return f"'{text}" if is_run else text


def unescape_formula(cell: str) -> str:
    """Undoes `escape_formula`, also for sheets of 1.1.0 and before, which guarded every sign."""
    cell = " ".join(re.split(r"\r?\n", cell))
    return cell[1:] if cell.startswith("'") and FORMULA_START.match(cell[1:]) else cell


def read_pair_table(
    sheet: Sheet, columns: Sequence[str] = (), drop_malformed: bool = False
) -> PairTable:
    """`columns` are the original's and the normalization's, by header or counted from 1."""
    table = PairTable(sheet.name)
    if not sheet.top:
        raise HistnormError(f"{sheet.name}: the file is empty")
    header, first_line, (source, target) = find_pair_columns(sheet, columns)
    table.first_line = first_line
    table.named = bool(header and names_normalization(header.cell(target)))
    above = (row for row in sheet.top if row.line < first_line)
    table.passed_over = [(row.line, row.cell(source)) for row in above]
    body = [row for row in sheet.rows() if row.line >= first_line]
    width = Counter(len(row.cells) for row in body if row.filled).most_common(1)[0][0]
    for row in body:
        fault = "" if sheet.workbook else _find_fault(row, max(source, target), width)
        if not row.filled:
            table.rows.append((row.line, None))
        elif fault:
            if not drop_malformed:
                raise HistnormError(f"{sheet.name}:{row.line}: {fault}")
            table.dropped["wrong number of columns"] += 1
        elif not (row.cell(source) and row.cell(target)):
            table.drop(row.line, row.cell(source), "empty field")
        else:
            pair = Pair(unescape_formula(row.cell(source)), unescape_formula(row.cell(target)))
            if _lacks_value(pair):
                table.drop(row.line, pair.source, "NA or an error such as #N/A in place of a word")
            else:
                table.rows.append((row.line, _restore_truth_value(pair)))
    if not table.pairs:
        raise HistnormError(f"{sheet.name}: no row has both an original and a normalized word")
    if header and is_review_header(header):
        _keep_checked(table, header, {row.line: row for row in body})
    return table


def _lacks_value(pair: Pair) -> bool:
    """R writes NA for an empty cell, and a spreadsheet an error for a formula that fails."""
    is_missing = pair.target == "NA" and not pair.source.lower().startswith("n")
    return is_missing or any(map(NO_VALUE.fullmatch, pair))


def _restore_truth_value(pair: Pair) -> Pair:
    """A spreadsheet turns the word true into TRUE."""
    if pair.target not in ("TRUE", "FALSE") or pair.source.isupper():
        return pair
    return Pair(pair.source, pair.target.title() if pair.source.istitle() else pair.target.lower())


def find_review_column(header: Row, name: str) -> int | None:
    names = [cell.strip().casefold() for cell in header.cells]
    return names.index(name) if name in names else None


def is_review_header(header: Row) -> bool:
    """A sheet of 1.0.0 has neither column. It cannot tell, so all its rows are pairs."""
    return any(find_review_column(header, name) is not None for name in (CHECKED, SUGGESTED))


def _keep_checked(table: PairTable, header: Row, rows: dict[int, Row]) -> None:
    """Only the rows that are ticked or corrected are the editor's. The rest are guesses."""
    names = (CHECKED, SUGGESTED, CONFIDENCE, ELSEWHERE)
    columns = {name: find_review_column(header, name) for name in names}
    listed = table.rows
    table.rows = []
    for line, pair in listed:
        cells = {name: rows[line].cell(at) for name, at in columns.items() if at is not None}
        if not pair:
            table.rows.append((line, None))
        elif _is_corrected(pair, cells):
            table.rows.append((line, CheckedPair(*pair)))
        elif _is_tick(cells.get(CHECKED, "")):
            others = filter(None, unescape_formula(cells.get(ELSEWHERE, "")).split(", "))
            table.other_readings += [TickedPair(pair.source, word) for word in others]
            table.rows.append((line, TickedPair(*pair)))
        else:
            cause = UNCHECKED
            if cells.get(CHECKED):
                cause += f" (only a mark such as x under '{CHECKED}' is a tick)"
            table.drop(line, pair.source, cause)


def _is_tick(cell: str) -> bool:
    return cell.casefold().strip(".!()[]\ufe0f") in TICKS  # the last makes a mark an emoji


def _is_corrected(pair: Pair, cells: dict[str, str]) -> bool:
    """`cells` are by their column's name. A row that the model did not offer was typed in."""
    if not cells.get(SUGGESTED):
        return SUGGESTED in cells and not any(cells.values())
    suggested = unicodedata.normalize("NFC", unescape_formula(cells[SUGGESTED]))
    return suggested != unicodedata.normalize("NFC", pair.target)


def drop_unfinished(table: PairTable) -> PairTable:
    """For a format in which a word without a normalization counts as unchanged.

    A stretch that is far longer than the usual way from one change to the next was not worked on.
    """
    changes = [at for at, (_, pair) in enumerate(table.rows) if pair and pair.source != pair.target]
    edges = [-1, *changes, len(table.rows)]
    stretches = [range(before + 1, after) for before, after in pairwise(edges)]
    longest = max(SHORTEST_UNFINISHED, UNFINISHED_FACTOR * median_low(map(len, stretches)))
    for stretch in (stretch for stretch in stretches if len(stretch) > longest):
        for at in stretch:
            line, pair = table.rows[at]
            if pair:
                table.rows[at] = (line, None)
                table.dropped["they stand in a long stretch without any normalization"] += 1
    return table


def holds_sentences(pairs: Sequence[Pair]) -> bool:
    return sum(len(source.split()) for source, _ in pairs) > 2.5 * len(pairs)


def split_into_words(table: PairTable) -> PairTable:
    """Turn a table of sentence pairs into one of word pairs."""
    words = PairTable(table.name, dropped=table.dropped.copy(), first_dropped=table.first_dropped)
    for line, pair in table.rows:
        if pair and max(len(side.split()) for side in pair) > MAX_SENTENCE_WORDS:
            raise HistnormError(
                f"{table.name}:{line}: more than {MAX_SENTENCE_WORDS} words; split the sentence"
            )
        for aligned in align_words(*pair) if pair else []:
            if all(aligned):
                words.rows.append((line, aligned))
            else:
                words.dropped["no counterpart in the other sentence"] += 1
        words.rows.append((line, None))
    return words


def _find_fault(row: Row, last_needed: int, usual_width: int) -> str:
    if len(row.cells) <= last_needed:
        return f"expected {last_needed + 1} columns, found {len(row.cells)}"
    # A third field in a file of two is a stray separator, and either could be the normalization.
    if usual_width == 2 and any(cell.strip() for cell in row.cells[2:]):
        return f"expected 2 columns, found {len(row.cells)}"
    return ""


def warn_of_dropped(table: PairTable) -> None:
    for cause, count in table.dropped.items():
        line = table.first_dropped.get(cause)
        where = f" (the first is in line {line})" if line else ""
        logger.warning(f"{table.name}: left out {count:,} pairs: {cause}{where}")


def warn_of_contradiction(table: PairTable, pairs: list[Pair]) -> None:
    """Of these pairs of the table, the last holds for its word."""
    last = dict(pairs)
    for line, pair in table.rows:
        if pair and line and last.get(pair.source, pair.target) != pair.target:
            logger.warning(
                f"{table.name}:{line}: '{pair.source}' is listed again further down, "
                f"so it becomes '{last[pair.source]}'"
            )
            return
