"""Sentences of word pairs, and how they are stored."""

from collections.abc import Iterable, Sequence
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.parquet as pq

from histnorm.errors import HistnormError
from histnorm.files import write_atomically

TABLE_FORMAT = 1
MAX_TOKEN_LENGTH = 64


class Pair(NamedTuple):
    source: str
    target: str


class CheckedPair(Pair):
    """One that a person ticked or corrected on a review sheet."""


Sentence = list[Pair]


def tokens(sentences: Iterable[Sentence]) -> list[Pair]:
    return [pair for sentence in sentences for pair in sentence]


def sources(sentences: Iterable[Sentence]) -> list[list[str]]:
    return [[pair.source for pair in sentence] for sentence in sentences]


def window(sentences: Iterable[Sentence], start: int, stop: int) -> list[Sentence]:
    """Tokens `start` to `stop`, with the sentence boundaries between them."""
    kept = []
    position = 0
    for sentence in sentences:
        part = sentence[max(0, start - position) : max(0, stop - position)]
        if part:
            kept.append(part)
        position += len(sentence)
    return kept


def chunk_starts(total: int, size: int) -> list[int]:
    """Where the ten chunks of a size start: end to end if they fit, else overlapping evenly."""
    if size > total:
        return []
    step = min(size, (total - size) // 9)
    return [chunk * step for chunk in range(10 if step else 1)]


def write_table(path: Path, table: pa.Table) -> None:
    metadata = {**(table.schema.metadata or {}), b"histnorm_format": str(TABLE_FORMAT).encode()}
    with write_atomically(path) as scratch:
        pq.write_table(table.replace_schema_metadata(metadata), scratch, compression="zstd")


def read_table(path: Path) -> pa.Table:
    try:
        with pq.ParquetFile(path) as file:
            table = file.read(use_threads=False)
    except FileNotFoundError as error:
        raise HistnormError(f"{path}: no such file") from error
    except (pa.ArrowException, OSError) as error:
        raise HistnormError(f"{path}: damaged Parquet file; delete it and run again") from error
    if int((table.schema.metadata or {}).get(b"histnorm_format", 0)) > TABLE_FORMAT:
        raise HistnormError(f"{path}: written by a newer histnorm; upgrade to read it")
    return table


def write_sentences(path: Path, sentences: Sequence[Sentence], texts: Sequence[str] = ()) -> None:
    """`texts` names the text of each sentence, in a corpus that is made of several."""
    numbers = [number for number, sentence in enumerate(sentences) for _ in sentence]
    pairs = tokens(sentences)
    columns: dict[str, Any] = {
        "sentence": numbers,
        "text": [texts[number] if texts else "" for number in numbers],
        "source": [pair.source for pair in pairs],
        "target": [pair.target for pair in pairs],
    }
    write_table(path, pa.table(columns))


def group_sentences(table: pa.Table) -> list[Sentence]:
    columns = (table[name].to_pylist() for name in ("sentence", "source", "target"))
    rows = zip(*columns, strict=True)
    return [[Pair(*row[1:]) for row in group] for _, group in groupby(rows, lambda row: row[0])]
