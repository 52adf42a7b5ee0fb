"""Word pairs from any kind of file that can hold them, and predictions to score against them."""

import logging
import unicodedata
from collections.abc import Sequence
from os import PathLike
from pathlib import Path

from histnorm.data.pair_tables import PairTable, holds_sentences, read_pair_table, split_into_words
from histnorm.data.pairs import Pair, Sentence, tokens
from histnorm.data.sheets import SOURCE_NAMES, TARGET_NAMES, Row, Sheet, parse_sheet
from histnorm.errors import HistnormError
from histnorm.files import read_bytes, read_lines
from histnorm.formats.conllu import Conllu
from histnorm.formats.document import FormatOptions
from histnorm.formats.opening import format_of
from histnorm.formats.tei import Tei

logger = logging.getLogger("histnorm")


def read_pairs(
    path: str | PathLike[str],
    *,
    encoding: str = "utf-8",
    columns: Sequence[str] = (),
    key: str = "ModernForm",
) -> list[Sentence]:
    """Sentences of (original, normalized) words, from a table of words or of sentences, or from
    TEI or CoNLL-U that has normalizations."""
    table = read_table_of_pairs(Path(path), FormatOptions(encoding, key=key), columns)
    if holds_sentences(table.pairs):
        table = split_into_words(table)
    for note in table.notes:
        logger.warning(note)
    for reason, count in table.dropped.items():
        logger.warning(f"{path}: left out {count:,} pairs: {reason}")
    return table.sentences()


def read_table_of_pairs(
    path: Path, options: FormatOptions, columns: Sequence[str] = ()
) -> PairTable:
    content, name, kind = read_bytes(path), str(path), format_of(path.name)
    if len(columns) not in (0, 2) or "0" in columns:
        raise HistnormError(
            "the columns are two, by header or counted from 1: original and normalized"
        )
    if kind not in ("tei", "conllu"):
        sheet = parse_sheet(content, name, options.encoding)
        return read_pair_table(sheet, [str(column) for column in columns])
    sentences = (Tei if kind == "tei" else Conllu)(content, name, options).pairs()
    if not sentences:
        wanted = "norm or reg" if kind == "tei" else f"{options.key}= in MISC"
        raise HistnormError(f"{path}: no word has a normalization ({wanted})")
    rows: list[Pair | None] = [pair for sentence in sentences for pair in (*sentence, None)]
    return PairTable(name, [(0, pair) for pair in rows])


def read_predictions(path: Path, gold: PairTable, options: FormatOptions) -> list[str]:
    """One prediction for each gold pair, from a file of one column or two."""
    rows = _prediction_rows(path, options)
    # A file made from the gold file line for line also has its header and its unscored rows.
    scored = [(line, pair.source, True) for line, pair in gold.rows if pair]
    everything = scored + [(line, word, False) for line, word in gold.passed_over if word]
    expected = (
        sorted(everything, key=lambda row: row[0]) if len(rows) == len(everything) else scored
    )
    if len(rows) > len(expected) and (header := Sheet("", rows).header(SOURCE_NAMES, TARGET_NAMES)):
        rows = rows[header[0] + 1 :]
    for row, (line, word, _) in zip(rows, expected, strict=False):
        if len(row.cells) > 1 and unicodedata.normalize(
            "NFC", row.cell(0)
        ) != unicodedata.normalize("NFC", word):
            raise HistnormError(
                f"{path}:{row.line}: has '{row.cell(0)}' where {_place(gold, line)} has '{word}'"
            )
    if len(rows) > len(expected):
        raise HistnormError(
            f"{path}:{rows[len(expected)].line}: more predictions than {gold.name} has pairs"
        )
    if len(rows) < len(expected):
        where = _place(gold, expected[len(rows)][0])
        raise HistnormError(
            f"{where}: no prediction; {path} ends after {len(rows):,} of {len(expected):,}"
        )
    return [
        row.cell(len(row.cells) > 1)
        for row, (*_, counts) in zip(rows, expected, strict=True)
        if counts
    ]


def _prediction_rows(path: Path, options: FormatOptions) -> list[Row]:
    if format_of(path.name) in ("tei", "conllu"):
        pairs = tokens(read_table_of_pairs(path, options).sentences())
        return [Row(number, list(pair)) for number, pair in enumerate(pairs, 1)]
    if path.suffix.lower() in (".csv", ".xlsx"):
        sheet = parse_sheet(read_bytes(path), str(path), options.encoding, spaces_separate=False)
    else:
        lines = read_lines(path, options.encoding)
        sheet = Sheet(
            str(path), [Row(number, line.split("\t")) for number, line in enumerate(lines, 1)]
        )
    # The table format adds its column to the gold file's two.
    if header := sheet.header(SOURCE_NAMES, ["predicted"]):
        return [
            Row(r.line, [r.cell(c) for c in header[1]])
            for r in sheet.rows[header[0] + 1 :]
            if r.filled
        ]
    rows = [row for row in sheet.rows if row.filled]
    if rows and all(len(row.cells) == 3 for row in rows):
        raise HistnormError(
            f"{path}:{rows[0].line}: three columns; keep the original and the prediction"
        )
    return rows


def _place(gold: PairTable, line: int) -> str:
    return f"{gold.name}:{line}" if line else gold.name
