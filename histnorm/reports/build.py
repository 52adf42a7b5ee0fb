"""Writing a target's folder: its tables of measurements, and all that is drawn from them."""

import shutil
import warnings
from collections.abc import Sequence
from pathlib import Path

import matplotlib as mpl
import pandas as pd

from histnorm.benchmark.labels import find_labels
from histnorm.benchmark.plan import Plan
from histnorm.benchmark.reference_index import reference_folders
from histnorm.files import write_json
from histnorm.registry import REPORTS
from histnorm.reports.collect import collect
from histnorm.reports.errors import draw_errors
from histnorm.reports.kind import Tables
from histnorm.reports.outdated import describe_outdated
from histnorm.reports.page import ReportPage, write_frame
from histnorm.reports.plots import THEME
from histnorm.reports.significance import (
    baseline_label,
    draw_paired,
    draw_significance,
    find_differing_cells,
)
from histnorm.reports.stored import read_measurements
from histnorm.reports.summaries import WHOLE, size_name, summarize
from histnorm.reports.sweeps import draw_sweeps, draw_transfer

# What a dataset's entry may say of it, how its name shows that, and what a report notes.
CAVEATS = {
    "synthetic": "is synthetic: generated from modern words. It says nothing about real texts.",
    "automatic_labels": "was labelled by a program, so its scores are agreement, not accuracy.",
}
NOTABLE_CASE_ERRORS = 0.0005  # of the tokens; the least that shows in a tenth of a point
TERMINAL_ROWS = 30
TERMINAL_COLUMNS = 8


def report_on_runs(plan: Plan, target: str) -> str:
    """Returns a summary for the terminal."""
    grid = plan.grid(target)
    cells = grid.cells.values() if plan.uses_reference(target) else ()
    borrowed = {cell.run.id for cell in cells if plan.reference.has(cell.run, cell.evaluation)}
    stored = read_measurements(reference_folders(), borrowed) if borrowed else {}
    tables = collect(grid, plan.results, stored)
    notes = [f"{len(borrowed):,} runs are those of the reference results."] if borrowed else []
    summary = write_report(plan, target, tables, plan.folder(target), notes)
    if tables["missing"].empty:
        write_json(plan.stamp(target), {"format": 1})
    return summary


def write_report(
    plan: Plan, target: str, tables: Tables, folder: Path, notes: Sequence[str] = ()
) -> str:
    """Returns a summary for the terminal."""
    tables = {name: table for name, table in tables.items() if len(table)}
    page = _start_page(plan, target, tables["metrics"], folder)
    case_warnings = _warn_of_case(page, tables["metrics"])
    outdated = describe_outdated(tables["metrics"], tables.get("missing"))
    page.notes += [*notes, *case_warnings, *outdated.values()]
    for system, warning in outdated.items():
        for name in (system, *tables["metrics"].query("system == @system").label.unique()):
            page.warnings[name] = warning
    _replace_tables(folder, tables)
    tables = {name: _group_whole_splits(table) for name, table in tables.items()}
    finished = tables["metrics"].run_id.nunique()
    kind = REPORTS[plan.experiments[target].report]
    if kind.select:
        tables["metrics"] = kind.select(page, tables)
    metrics = tables["metrics"]
    if "significance" in tables:
        page.tested = find_differing_cells(tables["significance"])
    with mpl.rc_context(THEME), warnings.catch_warnings():
        # A dataset may be named in any script.
        warnings.filterwarnings("ignore", "Glyph .* missing")
        kind.draw(page, tables)
        draw_sweeps(page, metrics)
    draw_transfer(page, metrics)
    if "paired" in tables:
        draw_paired(page, tables["paired"])
    if "significance" in tables:
        draw_significance(page, tables["significance"])
    else:
        why = f"no other system has a run with the same data as the baseline, {page.baseline}"
        page.note_absent("The test of significance", why)
    draw_errors(page, tables)
    if "missing" in tables:
        _draw_missing(page, tables["missing"], finished)
    page.write()
    return _format_summary(page, metrics, case_warnings)


def _start_page(plan: Plan, target: str, metrics: pd.DataFrame, folder: Path) -> ReportPage:
    experiment = plan.experiments[target]
    declared = plan.catalog.declared
    split = metrics.split.iloc[0]
    notes = [f"Scored on the {split} split."]
    names = {}
    for name in metrics.dataset.unique():
        for key, note in CAVEATS.items():
            if getattr(declared.get(name), key, False):
                names[name] = f"{name} ({key.replace('_', ' ')})"
                notes.append(f"The corpus {name} {note}")
    notes += plan.grid(target).notes
    baseline = baseline_label(experiment, metrics)
    page = ReportPage(folder, experiment.title, split, notes, names, baseline)
    page.preprocessed = {name for name, dataset in declared.items() if dataset.preprocess}
    if experiment.draw:
        own = filter(plan.grid(target).is_own, metrics.system.unique())
        for name in (*experiment.draw, *own):
            page.lines.update(find_labels(name, metrics) or [name])  # or else a published one
    return page


def _warn_of_case(page: ReportPage, metrics: pd.DataFrame) -> list[str]:
    """The answers of a preprocessed dataset are in lower case, which an outside tool may miss."""
    if "case" not in metrics:
        return []
    rows = metrics[(metrics.subset == "all") & metrics.dataset.isin(page.preprocessed)]
    sums = rows.groupby("label")[["case", "tokens"]].sum()
    shares = sums["case"] / sums.tokens
    return [
        f"{label} loses {100 * share:.1f} points to predictions that are wrong only in their "
        "case. The benchmark's tokens and answers are in lower case."
        for label, share in shares[shares >= NOTABLE_CASE_ERRORS].items()
    ]


def _group_whole_splits(table: pd.DataFrame) -> pd.DataFrame:
    """Runs on whole training splits belong together, whatever their numbers of tokens."""
    if "whole" not in table:
        return table
    nominal = table.assign(train_size=table.train_size.mask(table.whole, WHOLE))
    return nominal.assign(train_tokens=table.train_size) if "subset" in table else nominal


def _replace_tables(folder: Path, tables: Tables) -> None:
    """What an earlier, wider grid wrote must not pass for a result of this one.

    The measurements are written before any are deleted: the reference has no other copy of them.
    """
    for stale in (folder / "report.html", *folder.glob("whole-*.json")):
        stale.unlink(missing_ok=True)
    for name, table in tables.items():
        write_frame(folder / f"{name}.parquet", table)
    for path in folder.glob("*.parquet"):
        if path.stem not in tables:
            path.unlink()
    for name in ("tables", "figures"):
        shutil.rmtree(folder / name, ignore_errors=True)


def _draw_missing(page: ReportPage, missing: pd.DataFrame, finished: int) -> None:
    count = missing.run_id.nunique()
    page.notes.append(
        f"{count:,} runs are missing and {finished:,} are finished. The last table lists the "
        "missing ones."
    )
    cells = missing.assign(dataset=(missing.dataset + " " + missing.text).str.strip())
    rows = cells.groupby(["system", "variant", "sharing", "auxiliary"], sort=False).agg(
        runs=("run_id", "nunique"),
        datasets=("dataset", lambda own: ", ".join(own.unique())),
        sizes=("train_size", lambda own: " ".join(map(size_name, sorted(own.unique())))),
    )
    page.add_table(
        "missing",
        "Missing runs. missing.parquet has each one's id.",
        rows.reset_index(),
        keys=4,
    )


def _format_summary(page: ReportPage, metrics: pd.DataFrame, notes: list[str]) -> str:
    """Ends with the report's path."""
    tables = [_format_accuracies(page, metrics), *page.printed]
    warned = "".join(f"warning: {note}\n" for note in notes)
    body = "\n".join(filter(None, tables))
    return f"\n{page.title}\n{body}{warned}Report: {page.folder / 'report.html'}\n"


def _format_accuracies(page: ReportPage, metrics: pd.DataFrame) -> str:
    """Empty if there are too many for a terminal."""
    cells = summarize(metrics)
    cells["dataset"] = (cells.dataset.map(page.dataset_name) + " " + cells.text).str.strip()
    cells["train_size"] = cells.train_size.map(size_name)
    table = cells.pivot_table("accuracy", ["dataset", "train_size"], "label", sort=False)
    datasets_and_sizes, systems = table.shape
    if systems <= TERMINAL_COLUMNS and datasets_and_sizes <= TERMINAL_ROWS:
        shown = table.rename_axis(columns=None)
    elif datasets_and_sizes <= TERMINAL_COLUMNS and systems <= TERMINAL_ROWS:
        shown = table.set_axis(table.index.map(" ".join)).T.rename_axis("system")
    else:
        return ""
    text = shown.reset_index().to_string(index=False, float_format="%.2f", na_rep="–")
    return f"Word accuracy (%):\n{text}\n"
