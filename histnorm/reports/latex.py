"""Tables for a two-column paper. They need the package booktabs, and pdflatex compiles them."""

import math
import re
import textwrap
import unicodedata
from collections.abc import Iterator
from typing import NamedTuple

# In characters of \footnotesize Times, on an ACL page: 7.7 cm, 16 cm, and a gap between columns.
COLUMN_WIDTH = 52
PAGE_WIDTH = 108
GAP = 2
POINTS_PER_CHARACTER = 4.2
POINTS_PER_MARK = 4  # after a number, where spaces, points and brackets are narrow
ROWS_PER_PAGE = 50
LONGEST_UNWRAPPED = 26
RAGGED_MARGIN = 4  # characters that a wrapped line leaves empty
NUMBER = re.compile(r"(\[?[-+]?\d[\d,]*(?:\.\d+)?)([^\w,.].*|)")  # a number, and what follows
ESCAPES = {
    **{character: "\\" + character for character in "&%$#_{}"},
    **{character: f"${character}$" for character in "<>"},
    **{bracket: f"{{{bracket}}}" for bracket in "[]"},  # else an argument of \\ or \midrule
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    '"': r"\texttt{\char34}",
    "|": r"$|$\allowbreak{}",
    "°": r"$^\circ$",
    "*": "$^*$",
    "†": r"$^\dagger$",
    "±": r"$\pm$",
    "×": r"$\times$",
    "→": r"$\to$",
    "−": "$-$",
    "–": "--",
    "ß": r"\ss{}",
}
ACCENTS = dict(
    zip("\u0300\u0301\u0302\u0303\u0304\u0308\u030a\u030b\u030c\u0327", "`'^~=\"rHvc", strict=True)
)


class PrintedTable(NamedTuple):
    """The first `keys` columns name a row. `best` has the row and column of each bold cell."""

    name: str
    caption: str
    header: list[str]
    rows: list[list[str]]
    keys: int = 1
    best: frozenset[tuple[int, int]] = frozenset()


class _Column(NamedTuple):
    """Its index in the table, and its width in characters."""

    number: int
    numeric: bool
    width: int
    wrapped: bool = False
    tail: int = 0  # of a number's width, the marks and intervals that follow it

    @property
    def alignment(self) -> str:
        if self.wrapped:
            return rf"p{{{self.width * POINTS_PER_CHARACTER:.0f}pt}}"
        return "r" if self.numeric else "l"

    def count_lines(self, text: str) -> int:
        return math.ceil(len(text) / (self.width - RAGGED_MARGIN)) if self.wrapped else 1


def escape(text: str) -> str:
    """A letter that the standard fonts lack becomes its code point."""
    return "".join(map(_escape_character, text))


def _escape_character(character: str) -> str:
    if character in ESCAPES or character.isascii():
        return ESCAPES.get(character, character if character.isprintable() else " ")
    base, *marks = list(unicodedata.normalize("NFD", character))
    if base.isascii() and len(marks) == 1 and marks[0] in ACCENTS:
        return f"\\{ACCENTS[marks[0]]}{{{base}}}"
    return rf"{{\scriptsize$\langle${ord(character):04X}$\rangle$}}"


def format_floats(table: PrintedTable, prefix: str) -> str:
    """One float, or several if the table is wider or longer than a page."""
    blocks: list[str] = []
    for columns in _split_columns(table):
        for rows in _split_rows(table, columns):
            label = f"tab:{prefix}-{table.name}" + f"-{len(blocks) + 1}" * bool(blocks)
            caption = "Continued." if blocks else table.caption
            blocks.append(_format_float(table, columns, rows, caption, label))
    return "\n".join(["% Needs \\usepackage{booktabs}.", *blocks])


def _measure_column(table: PrintedTable, number: int) -> _Column:
    cells = [row[number] for row in table.rows]
    numbers = [NUMBER.fullmatch(cell) for cell in cells if cell not in ("", "–")]
    heading = max(map(len, table.header[number].split()), default=0)  # it wraps at spaces
    if numbers and all(numbers) and max(map(len, cells)) <= LONGEST_UNWRAPPED:
        tail = max(len(found[2]) for found in numbers if found)
        width = max(len(found[1]) for found in numbers if found) + tail
        return _Column(number, True, max(width, heading), tail=tail)
    width = max([heading, *map(len, cells)])
    wrapped = width > LONGEST_UNWRAPPED
    return _Column(number, False, LONGEST_UNWRAPPED if wrapped else width, wrapped)


def _sum_widths(columns: list[_Column]) -> int:
    return sum(column.width + GAP for column in columns) - GAP


def _narrow_to_page(table: PrintedTable, columns: list[_Column]) -> list[_Column]:
    """Wrap the widest column of text more tightly, if the table then fits on one page."""
    excess = _sum_widths(columns) - PAGE_WIDTH
    texts = [column for column in columns if not column.numeric]
    if excess <= 0 or not texts:
        return columns
    widest = max(texts, key=lambda column: column.width)
    cells = [row[widest.number] for row in [table.header, *table.rows]]
    longest_word = max(len(word) for cell in cells for word in re.split("[ +]", cell))
    width = widest.width - excess
    if width < longest_word + RAGGED_MARGIN:
        return columns
    narrowed = widest._replace(width=width, wrapped=True)
    return [narrowed if column is widest else column for column in columns]


def _split_columns(table: PrintedTable) -> Iterator[list[_Column]]:
    measured = [_measure_column(table, number) for number in range(len(table.header))]
    columns = _narrow_to_page(table, measured)
    keys = columns[: table.keys]
    group: list[_Column] = []
    for column in columns[table.keys :]:
        if group and _sum_widths([*keys, *group, column]) > PAGE_WIDTH:
            yield keys + group
            group = []
        group.append(column)
    yield keys + group


def _split_rows(table: PrintedTable, columns: list[_Column]) -> Iterator[range]:
    start = 0
    lines = 0
    for number, row in enumerate(table.rows):
        height = max(column.count_lines(row[column.number]) for column in columns)
        if lines + height > ROWS_PER_PAGE:
            yield range(start, number)
            start = number
            lines = 0
        lines += height
    yield range(start, len(table.rows))


def _format_float(
    table: PrintedTable, columns: list[_Column], rows: range, caption: str, label: str
) -> str:
    environment = "table" if _sum_widths(columns) <= COLUMN_WIDTH else "table*"
    body = [
        " & ".join(
            _format_cell(table.rows[r][c.number], c, (r, c.number) in table.best) for c in columns
        )
        for r in rows
    ]
    lines = [
        rf"\begin{{{environment}}}[tp]",
        r"\centering\footnotesize\setlength{\tabcolsep}{4pt}",
        rf"\begin{{tabular}}{{@{{}}{''.join(column.alignment for column in columns)}@{{}}}}",
        r"\toprule",
        " & ".join(_format_heading(table.header[column.number], column) for column in columns)
        + r" \\",
        r"\midrule",
        *(row + r" \\" for row in body),
        r"\bottomrule",
        r"\end{tabular}",
        rf"\caption{{{escape(caption)}}}",
        rf"\label{{{label}}}",
        rf"\end{{{environment}}}",
    ]
    return "\n".join(lines) + "\n"


def _format_heading(text: str, column: _Column) -> str:
    side = "r" if column.numeric and not column.tail else "l"
    lines = map(escape, textwrap.wrap(text, max(column.width, 1), break_long_words=False))
    stacked = rf"\shortstack[{side}]{{" + r"\\".join(rf"\strut {line}" for line in lines) + "}"
    return rf"\multicolumn{{1}}{{c}}{{{stacked}}}" if column.tail else stacked


def _format_cell(text: str, column: _Column, bold: bool) -> str:
    if column.wrapped:
        breakable = escape(text).replace("+", r"+\allowbreak{}")
        return rf"\parbox[t]{{\hsize}}{{\raggedright {breakable}\strut}}"
    if not column.numeric:
        return rf"\textbf{{{escape(text)}}}" if bold else escape(text)
    found = NUMBER.fullmatch(text)
    number, tail = found.groups() if found else (text, "")
    cell = escape(number.replace("-", "−"))
    if bold:
        cell = rf"\textbf{{{cell}}}"
    if not column.tail:
        return cell
    # A box of one width for what follows keeps the numbers' last digits in line.
    return rf"{cell}\makebox[{column.tail * POINTS_PER_MARK}pt][l]{{{escape(tail)}}}"
