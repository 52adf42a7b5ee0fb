"""Fit the channel's start weights, or compare systems, on held-out training data.

python -m benchmarks.tune_channel priors
python -m benchmarks.tune_channel compare --systems channel hybrid --sizes 1000
"""

import argparse
import json
import pickle
from dataclasses import asdict
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.held_out import Trial, real_datasets, training_split, trial
from benchmarks.network import fit_network
from histnorm.benchmark.catalog import Catalog
from histnorm.benchmark.sources import read_source
from histnorm.benchmark.spec import Source
from histnorm.data.bigrams import VIEWS
from histnorm.data.lexicon import Lexicon
from histnorm.data.pairs import Pair, Sentence, sources, tokens, window
from histnorm.files import write_bytes
from histnorm.registry import SYSTEMS
from histnorm.systems import loglinear
from histnorm.systems.base import Task, TrainingData, distinct
from histnorm.systems.channel import PRIORS, Channel, ChannelSettings, context_cases
from histnorm.systems.channel.features import describe
from histnorm.systems.channel.ranker import HeldOut, Ranker

# Labelled tokens, their chunk, rounds of self-training, and what is known of the language.
Cell = tuple[int, int, int, str]
CELLS: list[Cell] = [
    (0, 0, 0, "modern"),
    (0, 1, 2, "modern"),
    (100, 3, 0, "modern"),
    (100, 8, 0, "modern"),
    (1000, 2, 0, "modern"),
    (1000, 6, 0, "modern"),
    (6000, 4, 0, "modern"),
    (50_000, 0, 0, "modern"),
    (300, 5, 0, "lexicon"),
    (500, 7, 0, "none"),
]
# These also get their targets as input, to teach what text that needs no change looks like.
ALREADY_MODERN, ALREADY_MODERN_TOKENS = (CELLS[1], CELLS[5]), 560
DOUBT_FEATURES = (
    "bias share channel joint word in_lexicon listed full_form in_text seen_target pair_count "
    "source_count unchanged relative_distance length labels valid_share has_lexicon has_text"
).split()
CONTEXT_FEATURES = [
    *"score unchanged among_kept among_changed hand hand_unchanged".split(),
    *(prefix + view for prefix in ("", "modern_") for view in VIEWS),
]
Cells = dict[Cell, dict[str, HeldOut]]


@lru_cache(maxsize=2)
def lexicon(catalog: Catalog, name: str) -> Lexicon:
    return Lexicon.read(catalog.ready(name)) if name else Lexicon()


def described(channel: Channel, sentences: list[Sentence]) -> HeldOut:
    proposals = describe(channel.proposer, distinct(s for s, _ in tokens(sentences)), {})
    proposals.features.update({k: v.astype(np.float32) for k, v in proposals.features.items()})
    return HeldOut(sentences, proposals, channel.context)


def cells_of(catalog: Catalog, dataset: str) -> Cells:
    names = {"modern": catalog.modern[dataset], "lexicon": catalog.lexicons[dataset], "none": ""}
    sentences, cells = training_split(catalog, dataset), {}
    for cell in CELLS:
        size, chunk, rounds, known = cell
        _, train, held_out, rest = trial(sentences, size, chunk)
        settings = ChannelSettings(self_training_rounds=rounds)
        channel = Channel(settings, lexicon(catalog, names[known]))
        channel.count(TrainingData(train, unlabelled=[] if size else sources(rest)))
        cells[cell] = {"held": described(channel, held_out)}
        if cell in ALREADY_MODERN:
            text = window(held_out, 0, ALREADY_MODERN_TOKENS)
            copies = ([Pair(target, target) for _, target in s if target.isalpha()] for s in text)
            cells[cell]["modern"] = described(channel, list(filter(None, copies)))
    return cells


def start_weights(cells: list[dict[str, HeldOut]]) -> dict[str, Any]:
    held_out = [cell["held"] for cell in cells]
    word, hidden = fit_network(held_out)
    ranker = Ranker(word, dict.fromkeys(DOUBT_FEATURES, 0.0), hidden).with_doubt_fitted(held_out, 1)
    start = dict.fromkeys(CONTEXT_FEATURES, 0.0) | {"score": 1.0}
    parts = [*held_out, *(cell["modern"] for cell in cells if "modern" in cell)]
    cases = [context_cases(ranker, part, start) for part in parts]
    return asdict(ranker) | {"context": loglinear.fit(cases, start, 1)}


def fit_priors(catalog: Catalog, datasets: list[str], cache: Path | None) -> None:
    """One set of weights from all datasets and sizes together, and one without each language."""
    by_language: dict[str, list[dict[str, HeldOut]]] = {}
    for dataset in datasets:
        if cache and (cache / f"{dataset}.pkl").exists():
            cells = pickle.loads((cache / f"{dataset}.pkl").read_bytes())
        else:
            cells = cells_of(catalog, dataset)
            if cache:
                write_bytes(cache / f"{dataset}.pkl", pickle.dumps(cells))
        by_language.setdefault(catalog.datasets[dataset].language, []).extend(cells.values())
    for without in ["", *by_language]:
        weights = start_weights(
            [c for k, some in by_language.items() if k != without for c in some]
        )
        rounded = json.loads(json.dumps(weights), parse_float=lambda text: round(float(text), 4))
        name = f"without-{without}" if without else "all"
        write_bytes(PRIORS / f"{name}.json", json.dumps(rounded, separators=(",", ":")).encode())


def accuracy(catalog: Catalog, dataset: str, parts: Trial, name: str) -> float:
    """A name that ends in + also gets the rest of the training split as unlabelled text."""
    kind = SYSTEMS[name.rstrip("+")]
    words = (kind.uses_modern_text and catalog.modern[dataset]) or catalog.lexicons[dataset]
    system, tasks = kind(lexicon=lexicon(catalog, words)), []
    if system.uses_auxiliary:
        file = catalog.auxiliary[dataset, "autoencoding"]
        catalog.ready(file)
        tasks = [Task("autoencoding", "", tokens(read_source(catalog.results, Source(file))))]
    unlabelled = sources(parts.rest) if name[-1] == "+" else []
    language = catalog.datasets[dataset].language
    system.fit(TrainingData(parts.train, language, tasks, unlabelled, fair=True))
    rankings, gold = system.predict(sources(parts.held_out)), tokens(parts.held_out)
    right = [ranking[0].word == pair.target for ranking, pair in zip(rankings, gold, strict=True)]
    return 100 * float(np.mean(right))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("action", choices=("priors", "compare"))
    parser.add_argument("--systems", nargs="+", default=["channel", "hybrid"])
    parser.add_argument("--sizes", nargs="+", type=int, default=[1000])
    parser.add_argument("--datasets", nargs="+", default=[])
    parser.add_argument("--results", type=Path, default=Path("results"))
    parser.add_argument("--cache", type=Path, help="keeps the features between fits of priors")
    arguments = parser.parse_args()
    catalog = Catalog(arguments.results)
    datasets = arguments.datasets or real_datasets(catalog, supplementary=True)
    if arguments.action == "priors":
        fit_priors(catalog, datasets, arguments.cache)
        return
    rows = [
        (size, name, dataset, accuracy(catalog, dataset, parts, name))
        for dataset in datasets
        for size in arguments.sizes
        for parts in [trial(training_split(catalog, dataset), size, 0)]
        for name in arguments.systems
    ]
    table = pd.DataFrame(rows, columns=["size", "system", "dataset", "accuracy"])
    wide = table.pivot(index=["size", "system"], columns="dataset", values="accuracy")
    print(wide.assign(mean=wide.mean(axis=1)).round(2).to_string())


if __name__ == "__main__":
    main()
