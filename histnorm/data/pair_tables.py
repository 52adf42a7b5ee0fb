"""Word pairs from the rows of a sheet."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from histnorm.data.columns import pair_layout
from histnorm.data.pairs import CheckedPair, Pair
from histnorm.data.sheets import Row, Sheet
from histnorm.data.word_alignment import MAX_SENTENCE_WORDS, align_words
from histnorm.errors import HistnormError

FORMULA_START = re.compile(r"[=+\-@\t\r]")
CHECKED, SUGGESTED = "checked", "suggested"  # a review sheet's columns
NO_TICK = {*"- ? 0 ☐ n no non nein nee nej nem ne não false falsch faux falso falskt".split(), ""}


@dataclass
class PairTable:
    """Pairs with their line numbers. None is a sentence's end."""

    name: str
    rows: list[tuple[int, Pair | None]] = field(default_factory=list)
    dropped: Counter[str] = field(default_factory=Counter)
    passed_over: list[tuple[int, str]] = field(default_factory=list)  # line and original
    unticked: bool = False  # a review sheet on which no row is marked as checked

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

    def sentences(self) -> list[list[Pair]]:
        sentences: list[list[Pair]] = [[]]
        for _, pair in self.rows:
            if pair:
                sentences[-1].append(pair)
            else:
                sentences.append([])
        return [sentence for sentence in sentences if sentence]


def as_text_cell(text: str) -> str:
    """Keep a spreadsheet from running the text as a formula. `read_pair_table` undoes it."""
    return f"'{text}" if FORMULA_START.match(text) else text


def read_pair_table(
    sheet: Sheet, columns: Sequence[str] = (), drop_malformed: bool = False
) -> PairTable:
    """`columns` are the original's and the normalization's, by header or counted from 1."""
    table = PairTable(sheet.name)
    if not sheet.top:
        raise HistnormError(f"{sheet.name}: the file is empty")
    header, first_line, (source, target) = pair_layout(sheet, columns)
    above = (row for row in sheet.top if row.line < first_line)
    table.passed_over = [(row.line, row.cell(source)) for row in above]
    body = [row for row in sheet.rows() if row.line >= first_line]
    width = Counter(len(row.cells) for row in body if row.filled).most_common(1)[0][0]
    for row in body:
        if not row.filled:
            table.rows.append((row.line, None))
        elif not sheet.workbook and (fault := _fault(row, max(source, target), width)):
            if not drop_malformed:
                raise HistnormError(f"{sheet.name}:{row.line}: {fault}")
            table.dropped["wrong number of columns"] += 1
        elif row.cell(source) and row.cell(target):
            table.rows.append((row.line, Pair(_word(row.cell(source)), _word(row.cell(target)))))
        else:
            table.dropped["empty field"] += 1
            table.passed_over.append((row.line, row.cell(source)))
    if not table.pairs:
        raise HistnormError(f"{sheet.name}: no row has both an original and a normalized word")
    if header and review_column(header, CHECKED) is not None:
        _keep_checked(table, header, {row.line: row for row in body})
    return table


def review_column(header: Row, name: str) -> int | None:
    names = [cell.strip().casefold() for cell in header.cells]
    return names.index(name) if name in names else None


def _keep_checked(table: PairTable, header: Row, rows: dict[int, Row]) -> None:
    """A corrected row counts as ticked. A sheet without any tick is believed whole, since its
    unchecked rows may have been deleted."""
    tick, suggestion = (review_column(header, name) for name in (CHECKED, SUGGESTED))
    ticked = {n for n, row in rows.items() if row.cell(tick or 0).casefold() not in NO_TICK}
    table.unticked = not ticked
    listed, table.rows = table.rows, []
    for line, pair in listed:
        suggested = "" if suggestion is None else rows[line].cell(suggestion)
        corrected = pair and suggested and _word(suggested).lower() != pair.target.lower()
        if pair and (corrected or line in ticked):
            table.rows.append((line, CheckedPair(*pair)))
        elif pair and ticked:
            table.dropped["not marked as checked"] += 1
            table.passed_over.append((line, pair.source))
        else:
            table.rows.append((line, pair))


def holds_sentences(pairs: Sequence[Pair]) -> bool:
    return sum(len(source.split()) for source, _ in pairs) > 2.5 * len(pairs)


def split_into_words(table: PairTable) -> PairTable:
    """Turn a table of sentence pairs into one of word pairs."""
    words = PairTable(table.name, [], table.dropped.copy())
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


def _word(cell: str) -> str:
    cell = " ".join(re.split(r"\r?\n", cell))
    return cell[1:] if cell[0] == "'" and FORMULA_START.match(cell[1:]) else cell


def _fault(row: Row, last_needed: int, usual_width: int) -> str:
    if len(row.cells) <= last_needed:
        return f"expected {last_needed + 1} columns, found {len(row.cells)}"
    # A third field in a file of two is a stray separator, and either could be the normalization.
    if usual_width == 2 and any(cell.strip() for cell in row.cells[2:]):
        return f"expected 2 columns, found {len(row.cells)}"
    return ""
