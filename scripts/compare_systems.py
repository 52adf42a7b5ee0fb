"""Compare systems on held-out training data, so that no choice looks at a dev set.

python -m scripts.compare_systems --systems channel hybrid --sizes 1000
"""

import argparse
from functools import lru_cache
from pathlib import Path

import numpy as np
import pandas as pd

from histnorm.benchmark.catalog import Catalog
from histnorm.benchmark.slices import read_slice
from histnorm.benchmark.spec import DataSlice
from histnorm.data.lexicon import Lexicon
from histnorm.data.pairs import sources, tokens
from histnorm.data.parquet import load_lexicon
from histnorm.registry import SYSTEMS
from histnorm.systems.base import Task, TrainingData
from scripts.held_out import Trial, real_datasets, training_split, trial


@lru_cache(maxsize=2)
def read_lexicon(catalog: Catalog, name: str) -> Lexicon:
    return load_lexicon(catalog.ensure_prepared(name)) if name else Lexicon()


def score(catalog: Catalog, dataset: str, parts: Trial, name: str) -> dict[str, float]:
    """A name that ends in + also gets the rest of the training split as unlabelled text."""
    kind = SYSTEMS[name.rstrip("+")]
    words = (kind.uses_modern_text and catalog.modern[dataset]) or catalog.lexicons[dataset]
    system = kind(lexicon=read_lexicon(catalog, words))
    tasks = []
    if system.uses_auxiliary:
        file = catalog.auxiliary[dataset, "autoencoding"]
        catalog.ensure_prepared(file)
        tasks = [Task("autoencoding", "", tokens(read_slice(catalog.results, DataSlice(file))))]
    unlabelled = sources(parts.rest) if name.endswith("+") else []
    language = catalog.datasets[dataset].language
    system.fit(TrainingData(parts.train, language, tasks, unlabelled, fair=True))
    answers = np.array([ranking[0].word for ranking in system.predict(sources(parts.held_out))])
    old, right = np.array(tokens(parts.held_out)).T
    return {
        "accuracy": 100 * np.mean(answers == right),
        "right words changed": 100 * np.mean((answers != right)[old == right]),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--systems", nargs="+", default=["channel", "hybrid"])
    parser.add_argument("--sizes", nargs="+", type=int, default=[1000])
    parser.add_argument("--datasets", nargs="+", default=[])
    parser.add_argument("--results", type=Path, default=Path("results"))
    arguments = parser.parse_args()
    catalog = Catalog(arguments.results)
    rows = []
    for dataset in arguments.datasets or real_datasets(catalog, supplementary=True):
        for size in arguments.sizes:
            parts = trial(training_split(catalog, dataset), size, 0)
            for name in arguments.systems:
                scores = score(catalog, dataset, parts, name)
                rows += [(measure, size, name, dataset, x) for measure, x in scores.items()]
    table = pd.DataFrame(rows, columns=["measure", "size", "system", "dataset", "value"])
    wide = table.pivot(index=["measure", "size", "system"], columns="dataset", values="value")
    print(wide.assign(mean=wide.mean(axis=1)).round(2).to_string())


if __name__ == "__main__":
    main()
