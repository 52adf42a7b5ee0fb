"""A sheet of distinct words for a person to check, and to give back as training pairs."""

import logging
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from histnorm.data.headers import find_header
from histnorm.data.pair_tables import (
    CHECKED,
    CONFIDENCE,
    ELSEWHERE,
    SUGGESTED,
    UNCHECKED,
    PairTable,
    find_review_column,
    is_review_header,
    read_pair_table,
    unescape_formula,
    warn_of_contradiction,
    warn_of_dropped,
)
from histnorm.data.pairs import Pair, TickedPair
from histnorm.data.sheets import Row, Sheet
from histnorm.data.string_folding import fold_for_system
from histnorm.errors import HistnormError
from histnorm.files import InputFile, write_chunks
from histnorm.formats.passages import Decided, Decision, Passage, Segment
from histnorm.formats.spreadsheets import append_rows, write_rows
from histnorm.normalizer.deciding import Policy
from histnorm.normalizer.model import Normalizer, decide
from histnorm.outputs import Outputs, refuse_read_only

ORIGINAL = "original"
NORMALIZED = "normalized"
# Programs may count on the places of the columns, so new ones go last.
HEADER = (
    ORIGINAL,
    NORMALIZED,
    "count",
    CONFIDENCE,
    "alternatives",
    "context",
    CHECKED,
    SUGGESTED,
    ELSEWHERE,
)
WIDTHS = (20, 20, 8, 11, 30, 48, 9, 20, 20)
NEIGHBOURS = 3  # words on each side, in the column of context
LONGEST_CONTEXT = 200  # characters
logger = logging.getLogger("histnorm")


@dataclass
class Entry:
    """One row: a distinct word, with what became of it in all its places."""

    original: str
    context: str
    alternatives: list[str]
    outputs: Counter[str] = field(default_factory=Counter)
    doubt: float = 0  # the number of errors to expect


class ReviewSheet:
    """Collects the model's decisions while files are normalized. It offers no `decided` word."""

    alternatives = 3

    def __init__(self, decided: Iterable[str] = ()) -> None:
        self.entries: dict[str, Entry] = {}
        self.decided = set(map(fold_for_system, decided))

    def record(self, decided: Iterable[Decided]) -> Iterator[Decided]:
        """Pass the decisions on, and note those that the model made."""
        for passage, decisions in decided:
            for at, decision in enumerate(decisions):
                word = fold_for_system(decision.original)
                if not decision.by_model or word in self.decided:
                    continue
                if word not in self.entries:
                    self.entries[word] = _start_entry(decisions, at)
                self.entries[word].outputs[fold_for_system(decision.normalized)] += 1
                self.entries[word].doubt += 1 - decision.confidence
            yield passage, decisions

    def render(self, suffix: str) -> Iterator[bytes]:
        return write_rows([HEADER, *self._list_rows()], suffix, WIDTHS)

    def save(self, path: Path) -> None:
        """A sheet that a person has worked on only gains rows, so nothing on it can be lost."""
        outputs = Outputs()
        if outputs.may_replace(path) and outputs.write(path, self.render(path.suffix.lower())):
            return
        with InputFile(path) as source:
            sheet = Sheet(source)
            rows = self._list_missing_rows(sheet)
            content = list(append_rows(sheet, rows)) if rows else []
        if rows:
            write_chunks(path, content)  # not through `outputs`, for it is still the editor's
            logger.warning(f"{path}: kept as it was, with {len(rows):,} more words at its end")

    def _list_rows(self) -> Iterator[list[Any]]:
        """Most expected errors first: words that are frequent and doubtful."""
        entries = list(self.entries.values())
        entries.sort(key=lambda entry: (entry.doubt, entry.outputs.total()), reverse=True)
        for entry in entries:
            best, *rarer = (word for word, _ in entry.outputs.most_common())
            count = entry.outputs.total()
            others = ", ".join(word for word in entry.alternatives if word != best)
            confidence = round(float(1 - entry.doubt / count), 3)
            shown = [entry.original, best, count, confidence, others, entry.context]
            yield [*shown, "", best, ", ".join(rarer)]

    def _list_missing_rows(self, sheet: Sheet) -> list[list[Any]]:
        """In the order that its columns now have."""
        header = _find_extensible_header(sheet)
        names = [cell.strip().casefold() for cell in header.cells]
        below = (row for row in sheet.rows() if row.line > header.line)
        column = names.index(ORIGINAL)
        listed = {fold_for_system(unescape_formula(row.cell(column))) for row in below}
        by_name = (dict(zip(HEADER, row, strict=True)) for row in self._list_rows())
        return [
            [cells.get(name, "") for name in names]
            for cells in by_name
            if cells[ORIGINAL] not in listed
        ]


def _start_entry(decisions: list[Decision], at: int) -> Entry:
    """A word's context and alternatives are those of its first place."""
    decision = decisions[at]
    near = decisions[max(0, at - NEIGHBOURS) : at + NEIGHBOURS + 1]
    context = " ".join(neighbour.original for neighbour in near)
    ranked = [decision.normalized, *(other for other, _ in decision.alternatives)]
    return Entry(
        original=fold_for_system(decision.original),
        context=context[:LONGEST_CONTEXT],
        alternatives=list(map(fold_for_system, ranked)),
    )


def read_earlier_answers(path: Path) -> list[Pair]:
    """Those on the sheet that is to be written. Whatever else stands there is refused."""
    if path.suffix.lower() not in (".xlsx", ".csv", ".tsv"):
        raise HistnormError(f"{path}: a review sheet is .xlsx, .csv or .tsv")
    refuse_read_only(path)
    if Outputs().may_replace(path):
        return []
    with InputFile(path) as source:
        sheet = Sheet(source)
        _find_extensible_header(sheet)
        table = _read_worked_rows(sheet)
    return table.select_for_all_places(table.checked)


def read_checked_rows(path: Path) -> dict[str, str]:
    """The rows that hold for all places of their word. A file that is no review sheet has none."""
    with InputFile(path) as source:
        table = _read_worked_rows(Sheet(source))
    if table.other_readings:
        logger.warning(
            f"{path}: ticked words that are read differently by place, such as "
            f"'{table.other_readings[0].source}', are left for you to confirm at each place"
        )
    return dict(table.select_for_all_places(table.checked))


def list_exceptions(answers: list[Pair], model: Normalizer, policy: Policy) -> dict[str, str]:
    """A tick confirms the model, so it is an exception only if the model now answers otherwise."""
    ticked = [pair for pair in answers if isinstance(pair, TickedPair)]
    passages = (Passage([Segment(pair.source)]) for pair in ticked)
    readings = (
        " ".join(decision.normalized for decision in decisions)
        for _, decisions in decide(model, passages, policy, warn=False)
    )
    confirmed = {pair for pair, read in zip(ticked, readings, strict=True) if read == pair.target}
    return dict(pair for pair in answers if pair not in confirmed)


def _read_worked_rows(sheet: Sheet) -> PairTable:
    header = find_header(sheet.top)
    if not header or header is sheet.top[-1] or not is_review_header(header):
        return PairTable(sheet.name)
    table = read_pair_table(sheet)
    del table.dropped[UNCHECKED]  # most rows are
    warn_of_dropped(table)
    warn_of_contradiction(table, table.checked)
    return table


def _find_extensible_header(sheet: Sheet) -> Row:
    """Without these columns, a new row could not be told from the editor's own."""
    header = find_header(sheet.top)
    needed = (ORIGINAL, NORMALIZED, SUGGESTED)
    if not header or any(find_review_column(header, name) is None for name in needed):
        raise HistnormError(
            f"{sheet.name}: not written over, as it is no review sheet with the columns "
            f"{', '.join(needed)}; give --review another name"
        )
    return header
