"""Reading the part of a prepared file that a run names."""

from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

import numpy as np
import pyarrow.compute as pc

from histnorm.benchmark.spec import DataSlice, Run
from histnorm.data.pairs import Sentence
from histnorm.data.parquet import group_sentences, read_table


def read_slice(results: Path, source: DataSlice | None) -> list[Sentence]:
    if source is None:
        return []
    table = read_table(results / source.file)
    if source.text:
        table = table.filter(pc.field("text") == source.text)
    if source.other_than:
        table = table.filter(pc.field("text") != source.other_than)
        table = table.take(np.random.default_rng(0).permutation(len(table)))
    return group_sentences(table.slice(source.start, source.size or None))


@lru_cache(maxsize=12)
def read_shared(results: Path, source: DataSlice) -> Sequence[Sentence]:
    """For what a worker's runs have in common. They all get the same lists, so must change none."""
    return read_slice(results, source)


def read_training(results: Path, run: Run) -> list[Sentence]:
    return [s for source in (run.train, *run.more_train) for s in read_slice(results, source)]
