"""The neural systems' patience and precision, judged on held-out training data.

python -m scripts.training_rules patience --sizes 250 1000
python -m scripts.training_rules precision --datasets de_r is sl_b
"""

import argparse
from collections.abc import Iterator
from dataclasses import replace
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from unittest.mock import patch

import pandas as pd
import torch

from histnorm.benchmark.catalog import Catalog
from histnorm.data.pairs import sources, tokens
from histnorm.nn import products, training
from histnorm.nn.device import resolve_precision
from histnorm.runtime import Runtime
from histnorm.systems.base import TrainingData
from histnorm.systems.seq2seq import Seq2Seq
from histnorm.systems.seq2seq.settings import Seq2SeqSettings
from scripts.held_out import Trial, real_datasets, training_split, trial

CHUNK = 3
SEEDS = 3
PATIENCES = (0, 300, 450, 600, 750)
UPDATES_FOR_PRECISION = 900  # the same for all, so that stopping adds no noise


class EmulatedBfloat16(products.Bfloat16):
    """The same roundings at float32's speed, on a processor without the instructions."""

    def multiply(self, left: torch.Tensor, right: torch.Tensor) -> torch.Tensor:
        return (left.float() @ right.float()).bfloat16()


def score(trial: Trial, settings: Seq2SeqSettings, runtime: Runtime) -> dict[str, float]:
    system = Seq2Seq(settings, runtime=runtime)
    system.fit(TrainingData(trial.train))
    system.decoding = "greedy"
    pairs = zip(system.predict(sources(trial.held_out)), tokens(trial.held_out), strict=True)
    right = [ranking[0].word == pair.target for ranking, pair in pairs]
    return {"accuracy": 100 * sum(right) / len(right), "updates": system.history[-1]["updates"]}


def patience(trial: Trial) -> Iterator[dict[str, Any]]:
    """Each longer patience goes on from the checkpoint at which the one before it stopped."""
    with TemporaryDirectory() as folder, patch.object(training, "CHECKPOINT_SECONDS", 0):
        runtime = Runtime(checkpoint=Path(folder) / "checkpoint")
        for updates in PATIENCES:
            settings = Seq2SeqSettings(patience_updates=updates)
            yield {"setting": updates, **score(trial, settings, runtime)}


def precision(trial: Trial) -> Iterator[dict[str, Any]]:
    native = resolve_precision("auto", torch.device("cpu")) == "bfloat16"
    epochs = max(1, UPDATES_FOR_PRECISION * Seq2SeqSettings.batch_size // trial.size)
    fixed = Seq2SeqSettings(patience=0, epochs=epochs)
    with patch.dict(products.PRODUCTS, {} if native else {"bfloat16": EmulatedBfloat16()}):
        for seed in range(SEEDS):
            for settings in (
                replace(fixed, precision="float32"),
                replace(fixed, precision="bfloat16"),
            ):
                yield {"setting": settings.precision, **score(trial, settings, Runtime(seed))}


def main() -> None:
    studies = {"patience": patience, "precision": precision}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("study", choices=studies)
    parser.add_argument("--sizes", nargs="+", type=int, default=[1000])
    parser.add_argument("--datasets", nargs="+", default=[])
    parser.add_argument("--results", type=Path, default=Path("results"))
    arguments = parser.parse_args()
    catalog = Catalog(arguments.results)
    rows = []
    datasets = arguments.datasets or real_datasets(catalog, supplementary=False)
    for dataset, size in product(datasets, arguments.sizes):
        for row in studies[arguments.study](trial(training_split(catalog, dataset), size, CHUNK)):
            rows.append({"dataset": dataset, "size": size, **row})
            print(rows[-1], flush=True)
    table = pd.DataFrame(rows)
    by_dataset = table.groupby(["size", "dataset", "setting"]).accuracy.agg(["mean", "std"])
    print(by_dataset.round(2).to_string(na_rep=""))
    print(table.groupby(["size", "setting"])[["accuracy", "updates"]].mean().round(2).to_string())


if __name__ == "__main__":
    main()
