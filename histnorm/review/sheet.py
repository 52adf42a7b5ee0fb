"""A sheet of distinct words for a person to check, and to give back as training pairs."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from histnorm.data.columns import find_header
from histnorm.data.pair_tables import CHECKED, SUGGESTED, read_pair_table, review_column
from histnorm.data.sheets import Sheet
from histnorm.data.spelling import system_form
from histnorm.errors import HistnormError
from histnorm.files import Source
from histnorm.formats.passages import Decided
from histnorm.formats.spreadsheets import write_rows

HEADER: tuple[str, ...] = (
    "original",
    "normalized",
    "count",
    "confidence",
    "alternatives",
    "context",
)
HEADER += (CHECKED, SUGGESTED)  # last, since programs may count on the places of the others
WIDTHS = (20, 20, 8, 11, 30, 48, 9, 20)
NEIGHBOURS = 3


@dataclass
class Entry:
    """One row: a distinct word, with what became of it in all its places."""

    original: str
    context: str
    alternatives: list[str]
    outputs: Counter[str] = field(default_factory=Counter)
    doubt: float = 0  # the number of errors to expect


class ReviewSheet:
    """Collects the model's decisions while files are normalized.

    It offers no word that is `decided`, or that is `checked` on the sheet that it replaces. Those
    rows are kept, at the end.
    """

    alternatives = 3

    def __init__(self, path: Path, decided: Iterable[str] = ()) -> None:
        self.suffix, self.entries = path.suffix.lower(), dict[str, Entry]()
        if self.suffix not in (".xlsx", ".csv", ".tsv"):
            raise HistnormError(f"{path}: a review sheet is .xlsx, .csv or .tsv")
        self.checked = checked_rows(path) if path.is_file() else {}
        self.decided = {*decided, *map(system_form, self.checked)}

    def record(self, decided: Iterable[Decided]) -> Iterator[Decided]:
        """Pass the decisions on, and note those that the model made."""
        for passage, decisions in decided:
            for at, decision in enumerate(decisions):
                if (
                    not decision.by_model
                    or (word := system_form(decision.original)) in self.decided
                ):
                    continue
                if word not in self.entries:
                    near = decisions[max(0, at - NEIGHBOURS) : at + NEIGHBOURS + 1]
                    context = " ".join(neighbour.original for neighbour in near)
                    ranked = [decision.normalized, *(other for other, _ in decision.alternatives)]
                    self.entries[word] = Entry(word, context[:200], list(map(system_form, ranked)))
                self.entries[word].outputs[system_form(decision.normalized)] += 1
                self.entries[word].doubt += 1 - decision.confidence
            yield passage, decisions

    def render(self) -> Iterator[bytes]:
        """Most expected errors first: words that are frequent and doubtful."""
        rows: list[list[Any]] = [list(HEADER)]
        for entry in sorted(self.entries.values(), key=lambda e: (-e.doubt, -e.outputs.total())):
            best, count = entry.outputs.most_common(1)[0][0], entry.outputs.total()
            others = ", ".join(word for word in entry.alternatives if word != best)
            confidence = round(1 - entry.doubt / count, 3)
            rows.append([entry.original, best, count, confidence, others, entry.context, "", best])
        rows += ([*pair, "", "", "", "", "x", ""] for pair in self.checked.items())
        return write_rows(rows, self.suffix, WIDTHS)


def checked_rows(path: Path) -> dict[str, str]:
    """The rows that are ticked or corrected. A file without the column has none."""
    with Source(path) as source:
        header = find_header((sheet := Sheet(source)).top)
        if not header or header is sheet.top[-1] or review_column(header, CHECKED) is None:
            return {}
        return dict(read_pair_table(sheet).checked)
