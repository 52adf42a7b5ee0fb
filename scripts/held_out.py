"""Held-out training data, for choosing settings without a look at any dev set."""

from typing import NamedTuple

import numpy as np

from histnorm.benchmark.catalog import Catalog
from histnorm.benchmark.slices import read_slice
from histnorm.benchmark.spec import DataSlice
from histnorm.data.pairs import Sentence, chunk_starts, tokens, window

PASSAGES = 16
PASSAGE_TOKENS = 140


class Trial(NamedTuple):
    """Three parts of a training split that do not overlap."""

    size: int
    train: list[Sentence]
    held_out: list[Sentence]  # passages from all over it
    rest: list[Sentence]


def real_datasets(catalog: Catalog, supplementary: bool) -> list[str]:
    real = {name: dataset for name, dataset in catalog.datasets.items() if not dataset.synthetic}
    return sorted(name for name in real if supplementary or not real[name].supplementary)


def training_split(catalog: Catalog, dataset: str) -> list[Sentence]:
    name = catalog.splits[dataset, "train"]
    catalog.ensure_prepared(name)
    return read_slice(catalog.results, DataSlice(name))


def trial(sentences: list[Sentence], size: int, chunk: int) -> Trial:
    """Each size and chunk has its own passages. A size beyond the data takes all that is left."""
    step = len(tokens(sentences)) // PASSAGES
    offset = np.random.default_rng([size, chunk]).integers(step - PASSAGE_TOKENS)
    starts = (offset + step * np.arange(PASSAGES)).tolist()
    held_out = [s for at in starts for s in window(sentences, at, at + PASSAGE_TOKENS)]
    others = window(sentences, 0, starts[0])
    others += [s for at in starts for s in window(sentences, at + PASSAGE_TOKENS, at + step)]
    total = len(tokens(others))
    start = chunk_starts(total, size)[chunk] if 0 < size < total - 10 else 0
    rest = window(others, 0, start) + window(others, start + size, total)
    return Trial(size, window(others, start, start + size), held_out, rest)
