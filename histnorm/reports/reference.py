"""The reference results: measurements that are kept in the repository, without corpus text."""

import json
import os
import platform
from importlib.metadata import version
from pathlib import Path

import pandas as pd

from histnorm.benchmark.plan import Plan
from histnorm.data.pairs import read_table
from histnorm.errors import HistnormError
from histnorm.files import read_bytes, write_json
from histnorm.reports.build import write_report
from histnorm.reports.collect import collect, describe
from histnorm.reports.kind import Tables
from histnorm.reports.labels import with_labels
from histnorm.version import __version__

# What identifies the rows that a newer measurement replaces. Other tables quote the corpus.
KEPT = {
    "metrics": ["run_id", "dataset", "split", "decoding"],
    "branches": ["run_id", "dataset", "split", "decoding"],
    "significance": ["dataset", "text", "split", "train_size", "label"],
    **{
        n: ["dataset", "text", "split"]
        for n in ("agreement", "weight_changes", "saliency", "character_map")
    },
}


def merge(plan: Plan, target: str, folder: Path) -> None:
    """Add the finished runs to those that the folder has."""
    new = collect(
        list(plan.grid(target).cells.values()), plan.results, plan.experiments[target].report
    )
    tables = _stored(folder)
    for name, keys in KEPT.items():
        if len(rows := new.get(name, pd.DataFrame())):
            old = tables.get(name, rows.iloc[:0])
            replaced = pd.MultiIndex.from_frame(old[keys]).isin(
                pd.MultiIndex.from_frame(rows[keys])
            )
            tables[name] = pd.concat([old[~replaced], rows], ignore_index=True)
    _draw(plan, target, tables, folder)
    _record_machine(folder / "record.json")


def redraw(plan: Plan, target: str, folder: Path) -> None:
    if "metrics" not in (tables := _stored(folder)):
        raise HistnormError(f"{folder / 'metrics.parquet'}: no such file")
    _draw(plan, target, tables, folder)


def _stored(folder: Path) -> Tables:
    paths = {name: folder / f"{name}.parquet" for name in KEPT}
    return {name: read_table(path).to_pandas() for name, path in paths.items() if path.exists()}


def _draw(plan: Plan, target: str, tables: Tables, folder: Path) -> None:
    wanted = pd.DataFrame([describe(*cell) for cell in plan.grid(target).cells.values()])
    # A run with changed settings takes the place of the older run of the same cell.
    place = [column for column in wanted if column not in ("run_id", "settings", "resources")]
    for name in ("metrics", "branches"):
        if name in tables:
            tables[name] = tables[name].drop_duplicates([*place, "subset"], keep="last")
    metrics = tables["metrics"].sort_values(["dataset", "train_size"], kind="stable")
    tables["metrics"] = with_labels(metrics, plan.experiments[target].report)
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
