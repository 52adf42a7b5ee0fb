"""Gold and predicted normalizations from files, lined up for scoring."""

import unicodedata
from pathlib import Path
from typing import Any

from histnorm.data.columns import NoPairsError, find_prediction_columns
from histnorm.data.headers import find_header
from histnorm.data.pair_tables import PairTable, holds_sentences, unescape_formula
from histnorm.data.pairs import Pair
from histnorm.data.sheets import Row, Sheet
from histnorm.errors import HistnormError
from histnorm.evaluation.alignment import predictions_for, word_pairs
from histnorm.evaluation.scoring import evaluate, signature
from histnorm.files import InputFile
from histnorm.formats.base import FormatOptions
from histnorm.formats.opening import detect_format, open_document


class Gold:
    """The right normalizations: a table of words or of sentences, or running text.

    `pairs` are words. Running text has no originals, so each of its words stands on both sides.
    """

    def __init__(self, path: Path, encoding: str, options: FormatOptions) -> None:
        self.options = options
        self.has_originals = True
        with InputFile(path, encoding) as source:
            document = open_document(source, options)
            try:
                self.table = document.pairs()
            except NoPairsError:
                text = "".join(source.chunks())
                if document.name != "text" or not _is_running(text.splitlines()):
                    raise
                self.table = PairTable(source.name, [(0, Pair(text, text))])
                self.has_originals = False
        self.by_sentence = not self.has_originals or holds_sentences(self.table.pairs)
        rows = self.table.pairs
        self._words = [word_pairs(*row) if self.by_sentence else [row] for row in rows]
        self.pairs = [pair for row in self._words for pair in row]

    def score(
        self, predicted: Path, against: Path | None, known: list[str] | None, ignore_case: bool
    ) -> dict[str, Any]:
        """What `histnorm.evaluate` returns, for predictions in files."""
        others = self.read_predictions(against) if against else None
        result = evaluate(
            self.pairs,
            self.read_predictions(predicted),
            known=known,
            against=others,
            ignore_case=ignore_case,
        )
        if not self.has_originals:
            by_original = "known unknown identity non_identity kinds changes lengths".split()
            result = {key: value for key, value in result.items() if key not in by_original}
            for name in {"errors", "disagreements"} & result.keys():
                result[name] = [row | {"original": ""} for row in result[name]]
        return result | {"signature": signature(ignore_case, self.by_sentence)}

    def read_predictions(self, path: Path) -> list[str]:
        """One for each of `pairs`. The file is UTF-8, as histnorm writes it, or has a mark."""
        with InputFile(path) as source:
            rows, own_tokens = _read_rows(source, self.options)
        outputs = list(map(_get_prediction, rows))
        running = all(len(row.cells) == 1 for row in rows) and _is_running(outputs)
        try:
            lined_up = _line_up(rows, self.table, str(path))
        except HistnormError:
            as_words = self.by_sentence and not _is_running(outputs)
            if not (running or own_tokens or as_words):
                raise
            try:
                return predictions_for(self.pairs, "\n".join(outputs))
            except HistnormError as error:
                raise HistnormError(f"{path} and {self.table.name}: {error}") from error
        if not self.by_sentence:
            return lined_up
        rows_of_words = zip(self._words, lined_up, strict=True)
        return [
            word for pairs, text in rows_of_words for word in predictions_for(pairs, text, False)
        ]


def _is_running(lines: list[str]) -> bool:
    filled = [line for line in lines if line.strip()][:1000]
    return sum(len(line.split()) for line in filled) > 1.5 * len(filled)


def _line_up(rows: list[Row], gold: PairTable, name: str) -> list[str]:
    """A prediction for each row of the gold file."""
    # A file made from the gold file line for line also has its header and its unscored rows.
    scored = [(line, pair.source, True) for line, pair in gold.rows if pair]
    unscored = [(line, word, False) for line, word in gold.passed_over if word]
    everything = sorted(scored + unscored, key=lambda row: row[0])
    below_header = [row for row in everything if row[0] >= gold.first_line]
    expected = scored
    if len(rows) == len(everything):
        expected = everything
    elif len(rows) == len(below_header) and rows[0].cell(0) == below_header[0][1]:
        expected = below_header
    header = find_header(rows[:20]) if len(rows) > len(expected) else None
    if header:
        rows = [row for row in rows if row.line > header.line]
    for row, (line, word, _) in zip(rows, expected, strict=False):
        ours = _tidy(row.cell(0))
        theirs = _tidy(word)
        if len(row.cells) > 1 and ours != theirs:
            raise HistnormError(
                f"{name}:{row.line}: has '{ours[:60]}' "
                f"where {_name_line(gold, line)} has '{theirs[:60]}'"
            )
    if len(rows) > len(expected):
        raise HistnormError(
            f"{name}:{rows[len(expected)].line}: more predictions than {gold.name} has pairs"
        )
    if len(rows) < len(expected):
        where = _name_line(gold, expected[len(rows)][0])
        raise HistnormError(
            f"{where}: no prediction; {name} ends after {len(rows):,} of {len(expected):,}"
        )
    return [
        _get_prediction(row) for row, (*_, counts) in zip(rows, expected, strict=True) if counts
    ]


def _read_rows(source: InputFile, options: FormatOptions) -> tuple[list[Row], bool]:
    """The predictions, each alone or after its original; and whether a format cut its own words."""
    kind = detect_format(source)
    if kind.name not in ("text", "table"):
        pairs = kind(source, options).pairs().pairs
        return [Row(number, list(pair)) for number, pair in enumerate(pairs, 1)], True
    sheet = Sheet(source, paired=False)
    named = find_prediction_columns(sheet, options.columns[0] if options.columns else "")
    if named:
        below = (row for row in sheet.rows() if row.filled and row.line >= named.first_line)
        return [Row(row.line, list(map(row.cell, named.columns))) for row in below], False
    if source.suffix in (".csv", ".xlsx") or (sheet.delimiter == "\t" and sheet.quoted):
        rows = list(sheet.rows())
    else:
        lines = enumerate(source.lines(), 1)
        rows = [Row(number, line.rstrip("\r\n").split("\t")) for number, line in lines]
    rows = [row for row in rows if row.filled]
    if rows and all(len(row.cells) == 3 for row in rows):
        raise HistnormError(
            f"{source.name}:{rows[0].line}: three columns; keep the original and the prediction"
        )
    return rows, False


def _get_prediction(row: Row) -> str:
    """It stands alone, or after its original."""
    return unescape_formula(row.cell(1 if len(row.cells) > 1 else 0))


def _tidy(text: str) -> str:
    return unicodedata.normalize("NFC", " ".join(unescape_formula(text).split()))


def _name_line(gold: PairTable, line: int) -> str:
    return f"{gold.name}:{line}" if line else gold.name
