"""Tables, corpora and lexicons as Parquet files."""

from collections.abc import Sequence
from itertools import groupby
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq
import safetensors.numpy

from histnorm.data.lexicon import Lexicon, Usage
from histnorm.data.pairs import Pair, Sentence, tokens
from histnorm.errors import HistnormError
from histnorm.files import write_atomically

TABLE_FORMAT = 1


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


def save_lexicon(path: Path, lexicon: Lexicon) -> None:
    words = pa.array(lexicon.words, pa.string())
    columns = {"word": words, "frequency": lexicon.frequencies, "listed": lexicon.listed}
    if lexicon.usage:  # its arrays differ in length, so the first row holds them all
        packed = pa.array([safetensors.numpy.save(lexicon.usage.arrays())], pa.binary())
        columns["usage"] = pa.concat_arrays([packed, pa.nulls(len(words) - 1, pa.binary())])
    write_table(path, pa.table(columns))


def load_lexicon(path: Path) -> Lexicon:
    words, frequencies, listed, *more = read_table(path).columns
    usage = Usage.from_arrays(safetensors.numpy.load(more[0][0].as_py())) if more else None
    return Lexicon(words.to_pylist(), frequencies.to_numpy(), listed.to_numpy(), usage)
