"""The reference results: measurements that are kept in the repository, without corpus text."""

import json
import os
import platform
from importlib.metadata import version
from pathlib import Path

import numpy as np
import pandas as pd

from histnorm.benchmark.description import describe_cells
from histnorm.benchmark.labels import PLACE, add_labels
from histnorm.benchmark.plan import Plan
from histnorm.benchmark.reference_index import KEY_COLUMNS, reference_folders
from histnorm.errors import HistnormError
from histnorm.files import read_bytes, write_json
from histnorm.reports.build import write_report
from histnorm.reports.collect import collect
from histnorm.reports.kind import Tables
from histnorm.reports.probes import FIGURE_4_TEXT, TEXT, select_text, summarize_weights
from histnorm.reports.significance import baseline_label
from histnorm.reports.stored import read_measurements, read_tables
from histnorm.version import __version__

TESTED_CELL = ["dataset", "text", "split", "train_size", "label"]
# What identifies the rows that a newer measurement replaces. Others hold corpus text or weights.
KEPT = {
    **dict.fromkeys(("metrics", "branches", "outcomes"), KEY_COLUMNS),
    "significance": TESTED_CELL,
    "paired": [*TESTED_CELL, "baseline"],
    **dict.fromkeys(("agreement", "saliency", "character_map"), TEXT),
    **dict.fromkeys(("weight_correlation", "weight_differences"), TEXT),
}
# A run with changed settings takes the place of the older run that has the same values of these.
SAME_CELL = [
    *PLACE,
    *("system", "variant", "sharing", "auxiliary", "decoding", "trained_on", "sweep", "track"),
]
# 1.0.0 kept whole output layers. Such a table is left as it is, and no merge adds to it.
WEIGHTS = "weight_changes"


def merge(plan: Plan, target: str, folder: Path) -> None:
    """Add the finished runs, and those that it shares with the other targets in the reference."""
    grid = plan.grid(target)
    run_ids = {cell.run.id for cell in grid.cells.values()}
    new = collect(grid, plan.results, read_measurements(reference_folders(folder.parent), run_ids))
    tables = _read(folder)
    for name in {"significance", "paired"} & tables.keys():
        tables[name] = _tests_that_still_hold(tables[name], tables["metrics"], new["metrics"])
    for name, keys in KEPT.items():
        rows = new.get(name, pd.DataFrame())
        if len(rows):
            old = tables.get(name, rows.iloc[:0])
            tables[name] = pd.concat([old[~_among(old, rows, keys)], rows], ignore_index=True)
    _draw(plan, target, tables, folder)
    _record_machine(folder / "record.json")


def redraw(plan: Plan, target: str, folder: Path) -> None:
    tables = _read(folder)
    if "metrics" not in tables:
        raise HistnormError(f"{folder / 'metrics.parquet'}: no such file")
    _draw(plan, target, tables, folder)


def _read(folder: Path) -> Tables:
    tables = read_tables(folder, [*KEPT, WEIGHTS])
    return summarize_weights(tables[WEIGHTS]) | tables if WEIGHTS in tables else tables


def _tests_that_still_hold(
    tests: pd.DataFrame, stored: pd.DataFrame, metrics: pd.DataFrame
) -> pd.DataFrame:
    """A test goes when a new run replaces either side, even if it cannot be made again."""
    new = metrics[~metrics.run_id.isin(stored.run_id)]
    remade = new[_among(new, stored, [*TESTED_CELL, "chunk", "seed"])]
    baselines = tests.assign(label=tests.baseline)
    return tests[~_among(tests, remade, TESTED_CELL) & ~_among(baselines, remade, TESTED_CELL)]


def _among(rows: pd.DataFrame, others: pd.DataFrame, keys: list[str]) -> np.ndarray:
    return pd.MultiIndex.from_frame(rows[keys]).isin(pd.MultiIndex.from_frame(others[keys]))


def _draw(plan: Plan, target: str, tables: Tables, folder: Path) -> None:
    wanted = pd.DataFrame(describe_cells(plan.grid(target)))
    for name in {"metrics", "branches"} & tables.keys():
        outdated = tables[name].duplicated([*SAME_CELL, "subset"], keep="last")
        tables[name] = tables[name][~outdated | tables[name].run_id.isin(wanted.run_id)]
    metrics = tables["metrics"].sort_values(["dataset", "train_size"], kind="stable")
    tables["metrics"] = add_labels(metrics, plan.experiments[target].report)
    if "significance" in tables:  # tests against an earlier baseline must not pass for this one's
        baseline = baseline_label(plan.experiments[target], tables["metrics"])
        tables["significance"] = tables["significance"][tables["significance"].baseline == baseline]
    if "outcomes" in tables:
        tables["outcomes"] = tables["outcomes"][tables["outcomes"].run_id.isin(metrics.run_id)]
    if "weight_differences" in tables:
        tables["weight_differences"] = select_text(tables["weight_differences"], FIGURE_4_TEXT)
    tables["missing"] = wanted[~wanted.run_id.isin(metrics.run_id)]
    write_report(plan, target, tables, folder)


def _record_machine(path: Path) -> None:
    """Earlier merges may have come from other machines, whose runs are still in the tables."""
    versions = {name: version(name) for name in ("numba", "numpy", "torch", "wordfreq")}
    here = {"histnorm": __version__, "python": platform.python_version(), **versions}
    here["hardware"] = _hardware()
    earlier = json.loads(read_bytes(path))["merged_on"] if path.exists() else []
    write_json(path, {"format": 1, "merged_on": [*(m for m in earlier if m != here), here]})


def _hardware() -> str:
    info = Path("/proc/cpuinfo")
    lines = info.read_text().splitlines() if info.exists() else []
    names = [line.partition(":")[2].strip() for line in lines if line.startswith("model name")]
    processor = names[0] if names else platform.processor()
    return f"{processor}, {os.cpu_count()} cores, {platform.system()}"
