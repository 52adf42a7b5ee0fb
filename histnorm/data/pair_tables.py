"""Word pairs from the rows of a sheet."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from histnorm.data.pairs import Pair
from histnorm.data.sheets import SOURCE_NAMES, TARGET_NAMES, Row, Sheet
from histnorm.data.word_alignment import MAX_SENTENCE_WORDS, align_words
from histnorm.errors import HistnormError

FORMULA_START = re.compile(r"[=+\-@\t\r]")


@dataclass
class PairTable:
    """Pairs with their line numbers. None is a sentence's end."""

    name: str
    rows: list[tuple[int, Pair | None]] = field(default_factory=list)
    dropped: Counter[str] = field(default_factory=Counter)
    notes: list[str] = field(default_factory=list)
    passed_over: list[tuple[int, str]] = field(default_factory=list)  # line and original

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
    if not any(row.filled for row in sheet.rows):
        raise HistnormError(f"{sheet.name}: the file is empty")
    first, (source, target) = _layout(sheet, columns, table.notes)
    body = sheet.rows[first:]
    table.passed_over = [(row.line, row.cell(source)) for row in sheet.rows[:first] if row.filled]
    width = Counter(len(row.cells) for row in body if row.filled).most_common(1)
    for row in body:
        if not row.filled:
            table.rows.append((row.line, None))
        elif fault := _fault(row, max(source, target), width[0][0]):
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
    return table


def holds_sentences(pairs: Sequence[Pair]) -> bool:
    return sum(len(source.split()) for source, _ in pairs) > 2.5 * len(pairs)


def split_into_words(table: PairTable) -> PairTable:
    """Turn a table of sentence pairs into one of word pairs."""
    words = PairTable(table.name, [], table.dropped.copy(), table.notes)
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
    cell = " ".join(cell.split("\n"))
    return cell[1:] if cell[0] == "'" and FORMULA_START.match(cell[1:]) else cell


def _fault(row: Row, last_needed: int, usual_width: int) -> str:
    if len(row.cells) <= last_needed:
        return f"expected {last_needed + 1} columns, found {len(row.cells)}"
    # A third field in a file of two is a stray separator, and either could be the normalization.
    if usual_width == 2 and any(cell.strip() for cell in row.cells[2:]):
        return f"expected 2 columns, found {len(row.cells)}"
    return ""


def _layout(sheet: Sheet, columns: Sequence[str], notes: list[str]) -> tuple[int, list[int]]:
    """The index of the first row of data, and the two columns."""
    if columns and not all(column.isdecimal() for column in columns):
        if found := sheet.header(*([column] for column in columns)):
            return found[0] + 1, found[1]
        raise HistnormError(f"{sheet.name}: no header row has the columns {' and '.join(columns)}")
    numbered = [int(column) - 1 for column in columns]
    if found := sheet.header(SOURCE_NAMES, TARGET_NAMES):
        return found[0] + 1, numbered or found[1]
    full = [index for index, row in enumerate(sheet.rows) if row.filled >= 2]
    if not full:
        line = next(row.line for row in sheet.rows if row.filled)
        raise HistnormError(
            f"{sheet.name}:{line}: expected an original and a normalized word, "
            "separated by a tab, comma or semicolon"
        )
    if titles := [row for row in sheet.rows[: full[0]] if row.filled]:
        notes.append(f"{sheet.name}:{titles[0].line}: skipped what stands above the first pair")
    worded = sheet.word_columns()
    if len(worded) > 2 and not numbered:
        raise HistnormError(
            f"{sheet.name}:{sheet.rows[full[0]].line}: {len(worded)} columns hold words; add a "
            "header row with 'original' and 'normalized', or choose two with the columns option"
        )
    return full[0], numbered or (worded if len(worded) == 2 else [0, 1])
