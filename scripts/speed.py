"""The trainer beside its peers, on one thread, interleaved in one run: `make benchmark`."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from itertools import product
from pathlib import Path
from typing import Any

import pandas as pd
import torch

from histnorm.benchmark.catalog import Catalog
from histnorm.benchmark.execute import THREAD_LIMITS
from histnorm.benchmark.slices import read_slice
from histnorm.benchmark.spec import DataSlice
from histnorm.data.pairs import Pair, tokens
from histnorm.nn.device import resolve_precision
from histnorm.registry import AUXILIARY_TASKS
from histnorm.systems.base import distinct

JOBS = ["train", "train SEADP", "greedy", "beam 5"]
PEERS = ["Yoyodyne", "Joey NMT"]
DATASET = "de_r"
TRAINING_TOKENS = 900
DECODED_WORDS = 512
WARM_UP_EPOCHS = 8  # an untrained model does not know when to stop decoding
ONE_THREAD = os.environ | dict.fromkeys(THREAD_LIMITS, "1") | {"WANDB_MODE": "disabled"}


def read_pairs(catalog: Catalog, name: str) -> list[Pair]:
    catalog.ensure_prepared(name)
    return tokens(read_slice(catalog.results, DataSlice(name)))


def workload(catalog: Catalog) -> dict[str, Any]:
    words = distinct(source for source, _ in read_pairs(catalog, catalog.splits[DATASET, "dev"]))
    auxiliary = {
        task: read_pairs(catalog, catalog.auxiliary[DATASET, task])[:3000]
        for task in AUXILIARY_TASKS
    }
    return {
        "train": read_pairs(catalog, catalog.splits[DATASET, "train"])[:TRAINING_TOKENS],
        "words": sorted(words[:DECODED_WORDS], key=len),  # sorted, so that the peers pad little
        "bfloat16": resolve_precision("auto", torch.device("cpu")) == "bfloat16",
        "auxiliary": [
            [(s, t.split() if task == "g2p" else t) for s, t in pairs]
            for task, pairs in auxiliary.items()
        ],
    }


class Contestant:
    """A process that waits for jobs."""

    def __init__(self, name: str, python: str, data: Path) -> None:
        command = [python, "-m", "scripts.contestants", name, str(data)]
        process: Any = subprocess.Popen(
            command,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=ONE_THREAD,
            text=True,
        )
        self.process = process
        self.facts = json.loads(process.stdout.readline())

    def seconds(self, job: str) -> float:
        print(job, file=self.process.stdin, flush=True)
        self.facts |= json.loads(self.process.stdout.readline())
        return self.facts["seconds"]


def start(peers: str, data: Path) -> dict[str, Contestant]:
    return {
        **{n: Contestant(n, sys.executable, data) for n in ("histnorm", "plain", "floor")},
        **{name: Contestant(name, peers, data) for name in PEERS},
    }


def measure(contestants: dict[str, Contestant], rounds: int) -> pd.DataFrame:
    """Words per second for each contestant, setting and job: the median of the rounds."""
    for contestant in contestants.values():
        jobs = contestant.facts["jobs"]
        for job in [jobs[0]] * WARM_UP_EPOCHS * any("greedy" in job for job in jobs) + jobs:
            contestant.seconds(job)
    rows = []
    for _, job, (name, contestant) in product(range(rounds), JOBS, contestants.items()):
        words = TRAINING_TOKENS if job.startswith("train") else DECODED_WORDS
        for offered in contestant.facts["jobs"]:
            kind, _slash, setting = offered.partition("/")
            if kind == job:
                rows.append((name, setting or "float32", job, words / contestant.seconds(offered)))
    speeds = pd.DataFrame(rows, columns=["contestant", "setting", "job", "speed"])
    return speeds.pivot_table("speed", ["contestant", "setting"], "job", "median", sort=False)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peers", required=True, help="the Python of the peers' venv")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--results", type=Path, default=Path("results"))
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        data = Path(folder) / "data.json"
        data.write_text(json.dumps(workload(Catalog(arguments.results))), encoding="utf-8")
        contestants = start(arguments.peers, data)
        table = measure(contestants, arguments.rounds)
        for contestant in contestants.values():
            contestant.process.communicate()
    print(f"Words per CPU second, the median of {arguments.rounds} rounds:")
    print(table.round().to_string(na_rep=""))
    facts = pd.DataFrame({name: c.facts for name, c in contestants.items()}).T
    print(facts[["start-up s", "peak MB"]].astype(float).round(1).to_string())
    best = table.groupby("contestant").max()
    others = pd.DataFrame({"fastest peer": best.loc[PEERS].max(), "plain": best.loc["plain"]})
    for setting, speeds in table.loc["histnorm"].iterrows():
        print(f"\nhistnorm in {setting}, as a multiple of each at its best:")
        print((speeds / others.T).round(2).to_string(na_rep=""))


if __name__ == "__main__":
    main()
