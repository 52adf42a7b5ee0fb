"""The reference results: measurements that are kept in the repository, without corpus text."""

import json
import os
import platform
from importlib.metadata import version
from pathlib import Path

import pandas as pd

from histnorm.benchmark.description import describe_cells
from histnorm.benchmark.grid import Grid
from histnorm.benchmark.labels import add_labels
from histnorm.benchmark.plan import Plan
from histnorm.benchmark.reference_index import KEY_COLUMNS, reference_folders
from histnorm.errors import HistnormError
from histnorm.files import read_bytes, write_json
from histnorm.reports.build import write_report
from histnorm.reports.collect import collect
from histnorm.reports.kind import Tables
from histnorm.reports.outdated import SAME_CELL, is_among
from histnorm.reports.probes import FIGURE_4_TEXT, TEXT, select_text, summarize_weights
from histnorm.reports.significance import baseline_label
from histnorm.reports.stored import read_measurements, read_tables
from histnorm.version import __version__

TESTED_CELL = ["dataset", "text", "split", "train_size", "label"]
RUN_TABLES = ("metrics", "branches", "outcomes")
TEST_TABLES = ("significance", "paired")
PROBE_TABLES = (
    "agreement",
    "saliency",
    "character_map",
    "weight_correlation",
    "weight_differences",
)
# The tables that are kept, each with the columns that identify a row. Others quote the corpus.
KEPT = {
    **dict.fromkeys(RUN_TABLES, KEY_COLUMNS),
    "significance": TESTED_CELL,
    "paired": [*TESTED_CELL, "baseline"],
    **dict.fromkeys(PROBE_TABLES, TEXT),
}
# 1.0.0 kept whole output layers. Such a table is left as it is, and no merge adds to it.
WEIGHTS = "weight_changes"


def merge(plan: Plan, target: str, folder: Path) -> dict[str, int]:
    """Add the finished runs, and those that the target shares with others in the reference.

    Returns, by system, how many older runs had to go.
    """
    grid = plan.grid(target)
    new = _collect_among_stored(grid, plan.results, folder)
    wanted = _list_wanted_cells(grid)
    tables = _read(folder)
    removed: dict[str, int] = {}
    if "metrics" in tables:
        superseded = _find_superseded(tables["metrics"], new["metrics"], wanted)
        tables = _remove_runs(tables, superseded)
        removed = superseded.groupby("system").run_id.nunique().to_dict()
    for name, keys in KEPT.items():
        rows = new.get(name, pd.DataFrame())
        if len(rows):
            old = tables.get(name, rows.iloc[:0])
            tables[name] = pd.concat([old[~is_among(old, rows, keys)], rows], ignore_index=True)
    tables["metrics"] = _sort_as_planned(tables["metrics"], wanted)
    _draw(plan, target, tables, wanted, folder)
    _record_machine(folder / "record.json")
    return removed


def _collect_among_stored(grid: Grid, results: Path, folder: Path) -> Tables:
    """The selected runs, together with the stored ones that they are labelled and tested with."""
    selected = {cell.run.id for cell in grid.cells.values()}
    wider = grid.widen("sizes", "seeds", "chunks", "systems")
    wider.cells |= grid.cells
    stored = read_measurements([folder], {cell.run.id for cell in wider.cells.values()})
    stored |= read_measurements(reference_folders(folder.parent), selected)
    return collect(wider, results, stored, selected)


def redraw(plan: Plan, target: str, folder: Path) -> None:
    tables = _read(folder)
    if "metrics" not in tables:
        raise HistnormError(f"{folder / 'metrics.parquet'}: no such file")
    _draw(plan, target, tables, _list_wanted_cells(plan.grid(target)), folder)


def _read(folder: Path) -> Tables:
    tables = read_tables(folder, [*KEPT, WEIGHTS])
    return summarize_weights(tables[WEIGHTS]) | tables if WEIGHTS in tables else tables


def _list_wanted_cells(grid: Grid) -> pd.DataFrame:
    """A selection with `--config` says what to merge. The reference is of the whole experiment."""
    whole_grid = grid.widen("datasets", "sizes", "seeds", "chunks", "texts", "systems")
    cells = pd.DataFrame(describe_cells(whole_grid) + describe_cells(grid))
    return cells.drop_duplicates(KEY_COLUMNS)


def _find_superseded(stored: pd.DataFrame, new: pd.DataFrame, wanted: pd.DataFrame) -> pd.DataFrame:
    """The stored runs that would make one name stand for two different systems.

    Once a system has a new run, all of its older kind go, even where nothing takes their place:
    those of another revision, and those whose cell now wants other settings, weights or data.
    """
    renewed_systems = new.system[~new.run_id.isin(stored.run_id)]
    unwanted = stored[stored.system.isin(renewed_systems) & ~stored.run_id.isin(wanted.run_id)]
    same_revision = is_among(unwanted, new, ["system", "revision"])
    return unwanted[~same_revision | is_among(unwanted, wanted, SAME_CELL)]


def _remove_runs(tables: Tables, runs: pd.DataFrame) -> Tables:
    """Along with all that was computed from them, even if it cannot be computed again."""
    probed_runs = runs[runs.system == "seq2seq"]
    kept = {}
    for name, table in tables.items():
        if name in RUN_TABLES:
            table = table[~table.run_id.isin(runs.run_id)]
        elif name in TEST_TABLES:
            as_system = is_among(table, runs, TESTED_CELL)
            as_baseline = is_among(table.assign(label=table.baseline), runs, TESTED_CELL)
            table = table[~as_system & ~as_baseline]
        elif name in PROBE_TABLES:
            table = table[~is_among(table, probed_runs, TEXT)]
        if len(table):
            kept[name] = table
    return kept


def _sort_as_planned(metrics: pd.DataFrame, wanted: pd.DataFrame) -> pd.DataFrame:
    """The order of merges must not decide that of a table's rows, or which system is the first."""
    planned = wanted.assign(position=range(len(wanted)))
    of_run = metrics.run_id.map(planned.groupby("run_id").position.min())
    of_system = metrics.system.map(planned.groupby("system").position.min())
    return metrics.loc[of_run.fillna(of_system).sort_values(kind="stable").index]


def _draw(plan: Plan, target: str, tables: Tables, wanted: pd.DataFrame, folder: Path) -> None:
    experiment = plan.experiments[target]
    metrics = tables["metrics"].sort_values(["dataset", "train_size"], kind="stable")
    tables["metrics"] = add_labels(metrics, experiment.report)
    if "significance" in tables:  # tests against an earlier baseline must not pass for this one's
        tests = tables["significance"]
        baseline = baseline_label(experiment, tables["metrics"])
        tables["significance"] = tests[tests.baseline == baseline]
    if "weight_differences" in tables:
        tables["weight_differences"] = select_text(tables["weight_differences"], FIGURE_4_TEXT)
    tables["missing"] = wanted[~wanted.run_id.isin(metrics.run_id)]
    write_report(plan, target, tables, folder)


def _record_machine(path: Path) -> None:
    """Earlier merges may have come from other machines, whose runs are still in the tables."""
    versions = {name: version(name) for name in ("numba", "numpy", "torch", "wordfreq")}
    here = {"histnorm": __version__, "python": platform.python_version(), **versions}
    here["hardware"] = _describe_hardware()
    earlier = json.loads(read_bytes(path))["merged_on"] if path.exists() else []
    write_json(path, {"format": 1, "merged_on": [*(m for m in earlier if m != here), here]})


def _describe_hardware() -> str:
    info = Path("/proc/cpuinfo")
    lines = info.read_text().splitlines() if info.exists() else []
    names = [line.partition(":")[2].strip() for line in lines if line.startswith("model name")]
    processor = names[0] if names else platform.processor()
    return f"{processor}, {os.cpu_count()} cores, {platform.system()}"
