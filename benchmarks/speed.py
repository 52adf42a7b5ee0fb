"""The trainer beside its peers, on one thread, interleaved in one run: `make benchmark`."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from collections import defaultdict
from pathlib import Path
from statistics import median
from typing import Any

import pandas as pd

from histnorm.benchmark.catalog import Catalog
from histnorm.benchmark.execute import THREAD_LIMITS
from histnorm.benchmark.runner import read_source
from histnorm.benchmark.spec import Source
from histnorm.data.pairs import Pair, tokens
from histnorm.registry import AUXILIARY_TASKS
from histnorm.systems.base import distinct

DATASET, TRAINING_TOKENS, DECODED_WORDS = "de_r", 900, 512
WARM_UP_EPOCHS = 8  # an untrained model does not know when to stop decoding
ONE_THREAD = os.environ | dict.fromkeys(THREAD_LIMITS, "1") | {"WANDB_MODE": "disabled"}


def read_pairs(catalog: Catalog, name: str) -> list[Pair]:
    catalog.ready(name)
    return tokens(read_source(catalog.results, Source(name)))


def workload(catalog: Catalog) -> dict[str, Any]:
    words = distinct(source for source, _ in read_pairs(catalog, catalog.splits[DATASET, "dev"]))
    auxiliary = {
        task: read_pairs(catalog, catalog.auxiliary[DATASET, task])[:3000]
        for task in AUXILIARY_TASKS
    }
    return {
        "train": read_pairs(catalog, catalog.splits[DATASET, "train"])[:TRAINING_TOKENS],
        "words": sorted(words[:DECODED_WORDS], key=len),  # sorted, so that the peers pad little
        "auxiliary": [
            [(s, t.split() if task == "g2p" else t) for s, t in pairs]
            for task, pairs in auxiliary.items()
        ],
    }


class Contestant:
    def __init__(self, name: str, python: str, data: Path) -> None:
        command = [python, "-m", "benchmarks.contestants", name, str(data)]
        process: Any = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=ONE_THREAD, text=True
        )
        self.process, self.facts = process, json.loads(process.stdout.readline())

    def seconds(self, job: str) -> float:
        print(job, file=self.process.stdin, flush=True)
        self.facts |= json.loads(self.process.stdout.readline())
        return self.facts["seconds"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peers", required=True, help="the Python of the peers' venv")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--results", type=Path, default=Path("results"))
    arguments = parser.parse_args()
    pythons = dict.fromkeys(("histnorm", "plain", "floor"), sys.executable)
    pythons |= dict.fromkeys(("Yoyodyne", "Joey NMT"), arguments.peers)
    with tempfile.TemporaryDirectory() as folder:
        data = Path(folder) / "data.json"
        data.write_text(json.dumps(workload(Catalog(arguments.results))), encoding="utf-8")
        contestants = {name: Contestant(name, python, data) for name, python in pythons.items()}
    for contestant in contestants.values():
        for _ in range(WARM_UP_EPOCHS if "greedy" in contestant.facts["jobs"] else 1):
            contestant.seconds("train")
    speeds: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for _ in range(arguments.rounds):
        for job in ("train", "train SEADP", "greedy", "beam 5"):
            for name, contestant in contestants.items():
                if job in contestant.facts["jobs"]:
                    words = TRAINING_TOKENS if job.startswith("train") else DECODED_WORDS
                    speeds[name][job].append(words / contestant.seconds(job))
    for contestant in contestants.values():
        contestant.process.communicate()
    table = pd.DataFrame(
        {name: {job: median(s) for job, s in own.items()} for name, own in speeds.items()}
    ).T
    facts = pd.DataFrame({name: c.facts for name, c in contestants.items()}).T[
        ["start-up s", "peak MB"]
    ]
    print(f"Words per CPU second, the median of {arguments.rounds} rounds:")
    print(table.join(facts.astype(float)).round(1).to_string(na_rep=""))
    print("\nhistnorm's speed as a multiple of each:")
    print((table.loc["histnorm"] / table.drop("histnorm")).round(2).to_string(na_rep=""))


if __name__ == "__main__":
    main()
