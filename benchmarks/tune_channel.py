"""Fit the channel's start weights, or compare systems, on held-out training data.

python -m benchmarks.tune_channel priors
python -m benchmarks.tune_channel compare --systems channel hybrid --sizes 1000
"""

import argparse
import json
from dataclasses import asdict
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.held_out import Trial, trials
from histnorm.benchmark.catalog import Catalog
from histnorm.benchmark.runner import read_source
from histnorm.benchmark.spec import Source
from histnorm.data.pairs import sources, tokens
from histnorm.files import write_json
from histnorm.registry import SYSTEMS
from histnorm.systems import loglinear
from histnorm.systems.base import Task, TrainingData, distinct
from histnorm.systems.channel import PRIORS, Channel, context_cases
from histnorm.systems.channel.features import describe
from histnorm.systems.channel.ranker import HeldOut, Ranker

PRIOR_CELLS = [(100, 3), (1000, 6), (10_000, 1)]  # size and chunk


def fit_priors(catalog: Catalog) -> None:
    """One set of weights for all datasets and sizes together."""
    parts = []
    for trial in trials(catalog, [], PRIOR_CELLS):
        channel = Channel(lexicon=trial.lexicon)
        channel.fit(TrainingData(trial.train))
        proposals = describe(channel.proposer, distinct(s for s, _ in tokens(trial.held_out)), {})
        parts.append(HeldOut(trial.held_out, proposals, channel.bigrams))
    old = json.loads(PRIORS.read_bytes())
    ranker = (
        Ranker(old["word"], old["doubt"]).with_word_fitted(parts, 1).with_doubt_fitted(parts, 1)
    )
    cases = [context_cases(ranker, part, old["context"]) for part in parts]
    new = asdict(ranker) | {"context": loglinear.fit(cases, old["context"], 1)}
    rounded = {part: {k: round(v, 3) for k, v in w.items()} for part, w in new.items()}
    write_json(PRIORS, rounded)


def accuracy(catalog: Catalog, trial: Trial, name: str) -> float:
    """A name that ends in + also gets the training split as unlabelled text."""
    system = SYSTEMS[name.rstrip("+")](lexicon=trial.lexicon)
    tasks = []
    if system.uses_auxiliary:
        file = catalog.auxiliary[trial.dataset, "autoencoding"]
        catalog.ready(file)
        tasks = [Task("autoencoding", "", tokens(read_source(catalog.results, Source(file))))]
    system.fit(TrainingData(trial.train, "", tasks, sources(trial.rest) if name[-1] == "+" else []))
    rankings, gold = system.predict(sources(trial.held_out)), tokens(trial.held_out)
    return 100 * float(
        np.mean([r[0].word == p.target for r, p in zip(rankings, gold, strict=True)])
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("action", choices=("priors", "compare"))
    parser.add_argument("--systems", nargs="+", default=["channel", "hybrid"])
    parser.add_argument("--sizes", nargs="+", type=int, default=[1000])
    parser.add_argument("--datasets", nargs="+", default=[])
    parser.add_argument("--results", type=Path, default=Path("results"))
    arguments = parser.parse_args()
    catalog = Catalog(arguments.results)
    if arguments.action == "priors":
        fit_priors(catalog)
        return
    rows = [
        (trial.size, name, trial.dataset, accuracy(catalog, trial, name))
        for trial in trials(catalog, arguments.datasets, [(size, 0) for size in arguments.sizes])
        for name in arguments.systems
    ]
    table = pd.DataFrame(rows, columns=["size", "system", "dataset", "accuracy"])
    wide = table.pivot(index=["size", "system"], columns="dataset", values="accuracy")
    print(wide.assign(mean=wide.mean(axis=1)).round(2).to_string())


if __name__ == "__main__":
    main()
