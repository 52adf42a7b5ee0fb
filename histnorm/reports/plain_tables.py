"""Tables as CSV and as Markdown."""

import re
from collections.abc import Iterable

import pandas as pd

from histnorm.data.pair_tables import escape_formula
from histnorm.reports.latex import PrintedTable
from histnorm.reports.summaries import size_name

# Brackets are a link only before a parenthesis, and an underscore is emphasis only at a word's end.
MARKUP = re.compile(r"[\\`*|<&~$]|\](?=\()|\b_|_\b")


def format_csv(numbers: pd.DataFrame) -> str:
    """A row for each measurement, with each of its numbers in a cell of its own."""
    if "train_size" in numbers:
        numbers = numbers.assign(train_size=numbers.train_size.map(size_name))
    guarded = numbers.map(lambda cell: escape_formula(cell) if isinstance(cell, str) else cell)
    return guarded.to_csv(index=False, float_format="%.6g", lineterminator="\n")


def format_markdown(table: PrintedTable) -> str:
    lines = [_escape(table.caption), "", format_markdown_row(map(_escape, table.header))]
    lines.append(format_markdown_row("---" for _ in table.header))
    for number, row in enumerate(table.rows):
        cells = (
            f"**{_escape(text)}**" if (number, column) in table.best else _escape(text)
            for column, text in enumerate(row)
        )
        lines.append(format_markdown_row(cells))
    return "\n".join(lines) + "\n"


def format_markdown_row(cells: Iterable[str]) -> str:
    return f"| {' | '.join(cells)} |"


def _escape(text: str) -> str:
    return MARKUP.sub(r"\\\g<0>", " ".join(text.split()))
