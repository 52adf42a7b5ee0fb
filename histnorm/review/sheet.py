"""A sheet of distinct words for a person to check, and to give back as training pairs."""

import csv
import io
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from histnorm.data.pair_tables import as_text_cell
from histnorm.data.preprocessing import fold
from histnorm.errors import HistnormError
from histnorm.formats.document import Decision
from histnorm.formats.tables import set_text

HEADER = ("original", "normalized", "count", "confidence", "alternatives", "context")
NEIGHBOURS = 3


@dataclass
class Entry:
    original: str
    context: str
    alternatives: list[str]
    outputs: Counter[str] = field(default_factory=Counter)
    doubt: float = 0  # the number of errors to expect


class ReviewSheet:
    alternatives = 3

    def __init__(self, path: Path) -> None:
        self.suffix, self.entries = path.suffix.lower(), dict[str, Entry]()
        if self.suffix not in (".xlsx", ".csv", ".tsv"):
            raise HistnormError(f"{path}: a review sheet is .xlsx, .csv or .tsv")

    def record(
        self, sentences: list[list[str]], decisions: Iterable[Decision]
    ) -> Iterator[Decision]:
        """Pass the decisions on, and note those that the model made."""
        places = ((sentence, at) for sentence in sentences for at in range(len(sentence)))
        for (sentence, at), decision in zip(places, decisions, strict=True):
            if decision.by_model:
                if (word := fold(sentence[at])) not in self.entries:
                    context = " ".join(sentence[max(0, at - NEIGHBOURS) : at + NEIGHBOURS + 1])
                    ranked = [decision.normalized, *(other for other, _ in decision.alternatives)]
                    self.entries[word] = Entry(word, context[:200], list(map(fold, ranked)))
                self.entries[word].outputs[fold(decision.normalized)] += 1
                self.entries[word].doubt += 1 - decision.confidence
            yield decision

    def render(self) -> bytes:
        """Most expected errors first: words that are frequent and doubtful."""
        rows: list[list[Any]] = [list(HEADER)]
        for entry in sorted(self.entries.values(), key=lambda e: (-e.doubt, -e.outputs.total())):
            best, count = entry.outputs.most_common(1)[0][0], entry.outputs.total()
            others = ", ".join(word for word in entry.alternatives if word != best)
            rows.append(
                [
                    entry.original,
                    best,
                    count,
                    round(1 - entry.doubt / count, 3),
                    others,
                    entry.context,
                ]
            )
        if self.suffix == ".xlsx":
            return _workbook(rows)
        writer = csv.writer(
            buffer := io.StringIO(), delimiter="," if self.suffix == ".csv" else "\t"
        )
        writer.writerows(
            [as_text_cell(c) if isinstance(c, str) else c for c in row] for row in rows
        )
        return buffer.getvalue().encode("utf-8-sig")  # Excel needs the mark


def _workbook(rows: list[list[Any]]) -> bytes:
    from openpyxl import Workbook
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE

    workbook = Workbook()
    sheet = workbook.active
    for line, row in enumerate(rows, 1):
        for column, value in enumerate(row, 1):
            if isinstance(value, str):
                set_text(sheet.cell(line, column), ILLEGAL_CHARACTERS_RE.sub("\ufffd", value))
            else:
                sheet.cell(line, column, value)
    sheet.freeze_panes = "A2"
    for letter, width in zip("ABCDEF", (20, 20, 8, 11, 36, 60), strict=True):
        sheet.column_dimensions[letter].width = width
    workbook.save(buffer := io.BytesIO())
    return buffer.getvalue()
