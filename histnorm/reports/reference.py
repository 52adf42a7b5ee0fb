"""The reference results: measurements that are kept in the repository, without corpus text."""

import json
import os
import platform
from collections import defaultdict
from importlib.metadata import version
from operator import itemgetter
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from histnorm.benchmark.plan import Plan
from histnorm.benchmark.spec import Spec
from histnorm.data.pairs import read_table
from histnorm.errors import HistnormError
from histnorm.files import read_bytes, write_json
from histnorm.reports.baseline import baseline_label
from histnorm.reports.build import write_report
from histnorm.reports.collect import EVALUATION, Earlier, Measurement, collect, describe_all, key_of
from histnorm.reports.kind import Tables
from histnorm.reports.labels import with_labels
from histnorm.reports.probes import FIGURE_4_TEXT, TEXT, of_one_text, weight_summaries
from histnorm.version import __version__

# What identifies the rows that a newer measurement replaces. Others hold corpus text or weights.
KEPT = {
    **dict.fromkeys(("metrics", "branches", "outcomes"), EVALUATION),
    "significance": ["dataset", "text", "split", "train_size", "label"],
    **dict.fromkeys(("agreement", "saliency", "character_map"), TEXT),
    **dict.fromkeys(("weight_correlation", "weight_differences"), TEXT),
}
# 1.0.0 kept whole output layers. Such a table is left as it is, and no merge adds to it.
WEIGHTS = "weight_changes"
_key = itemgetter(*EVALUATION)


def merge(plan: Plan, target: str, folder: Path) -> None:
    """Add the finished runs, and those that it shares with the other targets in the reference."""
    new = collect(plan.grid(target), plan.results, measurements(folder.parent))
    tables = _stored(folder)
    if "significance" in tables:
        tables["significance"] = _tests_that_still_hold(tables, new["metrics"])
    for name, keys in KEPT.items():
        if len(rows := new.get(name, pd.DataFrame())):
            old = tables.get(name, rows.iloc[:0])
            tables[name] = pd.concat([old[~_among(old, rows, keys)], rows], ignore_index=True)
    _draw(plan, target, tables, folder)
    _record_machine(folder / "record.json")


def redraw(plan: Plan, target: str, folder: Path) -> None:
    if "metrics" not in (tables := _stored(folder)):
        raise HistnormError(f"{folder / 'metrics.parquet'}: no such file")
    _draw(plan, target, tables, folder)


def measurements(reference: Path) -> Earlier:
    """Of all targets. Other machines need not make these again."""
    rows = defaultdict[tuple[str, ...], dict[str, Any]](dict)
    right = {}
    for folder in sorted(reference.glob("*/")):
        records = {name: table.to_dict("records") for name, table in _stored(folder).items()}
        for row in (*records.get("metrics", ()), *records.get("branches", ())):
            row.pop("label", None)  # each report has its own
            rows[_key(row)][row["subset"]] = row
        for row in records.get("outcomes", ()):
            bits = np.unpackbits(np.frombuffer(row["right"], np.uint8), count=row["tokens"])
            right[_key(row)] = bits.astype(bool)
    return {key: Measurement(list(found.values()), right.get(key)) for key, found in rows.items()}


def lacking(plan: Plan, target: str, reference: Path) -> list[Spec]:
    """The target's runs that the reference does not have in full."""
    kept = measurements(reference)
    cells = plan.grid(target).cells.values()
    wanted = {run.id for run, evaluation in cells if key_of(run, evaluation) not in kept}
    return [spec for spec in plan.specs_of(target) if spec.run.id in wanted]


def _tests_that_still_hold(stored: Tables, metrics: pd.DataFrame) -> pd.DataFrame:
    """A test goes when a new run replaces either side, even if it cannot be made again."""
    tests = stored["significance"]
    cell = KEPT["significance"]
    new = metrics[~metrics.run_id.isin(stored["metrics"].run_id)]
    remade = new[_among(new, stored["metrics"], [*cell, "chunk", "seed"])]
    baselines = tests.assign(label=tests.baseline)
    return tests[~_among(tests, remade, cell) & ~_among(baselines, remade, cell)]


def _among(rows: pd.DataFrame, others: pd.DataFrame, keys: list[str]) -> np.ndarray:
    return pd.MultiIndex.from_frame(rows[keys]).isin(pd.MultiIndex.from_frame(others[keys]))


def _stored(folder: Path) -> Tables:
    paths = {name: folder / f"{name}.parquet" for name in (*KEPT, WEIGHTS)}
    tables = {name: read_table(path).to_pandas() for name, path in paths.items() if path.exists()}
    for name in {"metrics", "branches", "significance"} & tables.keys():
        tables[name] = _with_later_columns(tables[name])
    return weight_summaries(tables[WEIGHTS]) | tables if WEIGHTS in tables else tables


def _with_later_columns(table: pd.DataFrame) -> pd.DataFrame:
    """Those that 1.0.0 did not write. Its runs by text were on whole texts."""
    later = {"whole": table.text != ""}
    if "run_id" in table:
        trained_on = table.dataset.where(table.train_size > 0, "")
        later |= {"trained_on": trained_on, "sweep": "", "precision": ""}
    return table.assign(**{name: value for name, value in later.items() if name not in table})


def _draw(plan: Plan, target: str, tables: Tables, folder: Path) -> None:
    wanted = pd.DataFrame(describe_all(plan.grid(target)))
    # A run with changed settings takes the place of the older run of the same cell.
    place = [c for c in wanted if c not in ("run_id", "settings", "resources", "whole")]
    for name in {"metrics", "branches"} & tables.keys():
        outdated = tables[name].duplicated([*place, "subset"], keep="last")
        tables[name] = tables[name][~outdated | tables[name].run_id.isin(wanted.run_id)]
    metrics = tables["metrics"].sort_values(["dataset", "train_size"], kind="stable")
    tables["metrics"] = with_labels(metrics, plan.experiments[target].report)
    if "significance" in tables:  # tests against an earlier baseline must not pass for this one's
        baseline = baseline_label(plan.experiments[target], tables["metrics"])
        tables["significance"] = tables["significance"][tables["significance"].baseline == baseline]
    if "outcomes" in tables:
        tables["outcomes"] = tables["outcomes"][tables["outcomes"].run_id.isin(metrics.run_id)]
    if "weight_differences" in tables:
        tables["weight_differences"] = of_one_text(tables["weight_differences"], FIGURE_4_TEXT)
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
