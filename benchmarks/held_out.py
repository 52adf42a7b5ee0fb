"""Held-out training data, for choosing settings without a look at any dev set."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from histnorm.benchmark.catalog import Catalog
from histnorm.benchmark.runner import read_source
from histnorm.benchmark.spec import Source
from histnorm.data.lexicon import Lexicon
from histnorm.data.pairs import Sentence, chunk_starts, window

PASSAGES, PASSAGE_TOKENS = 30, 60


class Trial(NamedTuple):
    dataset: str
    size: int
    lexicon: Lexicon
    train: list[Sentence]
    held_out: list[Sentence]  # passages from all over the rest of the training split
    rest: list[Sentence]


def trials(catalog: Catalog, datasets: list[str], cells: list[tuple[int, int]]) -> Iterator[Trial]:
    """`cells` are sizes, each with the chunk to train on."""
    real = [name for name, dataset in catalog.datasets.items() if not dataset.synthetic]
    for dataset in datasets or real:
        name, total = catalog.splits[dataset, "train"], catalog.train_tokens(dataset)
        catalog.ready(name)
        sentences = read_source(catalog.results, Source(name))
        lexicon = Lexicon.read(catalog.ready(catalog.lexicons[dataset]))
        for size, chunk in cells:
            start = chunk_starts(total, size)[chunk] if size else 0
            rest = window(sentences, 0, start) + window(sentences, start + size, total)
            starts = np.linspace(0, total - size - PASSAGE_TOKENS, PASSAGES).astype(int)
            passages = [s for at in starts for s in window(rest, at, at + PASSAGE_TOKENS)]
            yield Trial(
                dataset, size, lexicon, window(sentences, start, start + size), passages, rest
            )
