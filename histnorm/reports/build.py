"""Writing a target's folder: its tables of measurements, and all that is drawn from them."""

import shutil
import warnings
from pathlib import Path

import matplotlib as mpl
import pandas as pd

from histnorm.benchmark.plan import Plan
from histnorm.files import write_json
from histnorm.registry import REPORTS
from histnorm.reports.axes import draw_sweeps, draw_transfer
from histnorm.reports.baseline import baseline_label, draw_significance, significant_cells
from histnorm.reports.collect import collect
from histnorm.reports.errors import draw_errors
from histnorm.reports.kind import Tables
from histnorm.reports.labels import PLACE
from histnorm.reports.page import Page, write_frame
from histnorm.reports.plots import THEME
from histnorm.reports.summaries import WHOLE, size_name, summarize

# What a dataset's entry may say of it, how its name shows that, and what a report notes.
CAVEATS = {
    "synthetic": "is synthetic: generated from modern words. It says nothing about real texts.",
    "automatic_labels": "was labelled by a program, so its scores are agreement, not accuracy.",
}


def report_on_runs(plan: Plan, target: str) -> str:
    """Returns a summary for the terminal."""
    tables = collect(plan.grid(target), plan.results)
    summary = write_report(plan, target, tables, plan.folder(target))
    if tables["missing"].empty:
        write_json(plan.stamp(target), {"format": 1})
    return summary


def write_report(plan: Plan, target: str, tables: Tables, folder: Path) -> str:
    """Returns a summary for the terminal."""
    tables = {name: table for name, table in tables.items() if len(table)}
    page = _page(plan, target, tables["metrics"], folder)
    _clear(folder)
    for name, table in tables.items():
        write_frame(folder / f"{name}.parquet", table)
    tables = {name: _with_nominal_sizes(table) for name, table in tables.items()}
    metrics = tables["metrics"]
    if "significance" in tables:
        page.significant = significant_cells(tables["significance"])
    with mpl.rc_context(THEME), warnings.catch_warnings():
        # A dataset may be named in any script.
        warnings.filterwarnings("ignore", "Glyph .* missing")
        REPORTS[plan.experiments[target].report].draw(page, tables)
        draw_sweeps(page, metrics)
    draw_transfer(page, metrics)
    if "significance" in tables:
        draw_significance(page, tables["significance"])
    else:
        why = f"no other system has a run with the same data as the baseline, {page.baseline}"
        page.absent("The test of significance", why)
    draw_errors(page, tables)
    if "missing" in tables:
        _missing(page, tables["missing"], metrics)
    page.write()
    return _summary(page, metrics)


def _page(plan: Plan, target: str, metrics: pd.DataFrame, folder: Path) -> Page:
    experiment = plan.experiments[target]
    declared = plan.catalog.declared
    notes = [f"Scored on the {metrics.split.iloc[0]} split."]
    names = {}
    for name in metrics.dataset.unique():
        for key, note in CAVEATS.items():
            if getattr(declared.get(name), key, False):
                names[name] = f"{name} ({key.replace('_', ' ')})"
                notes.append(f"The corpus {name} {note}")
    notes += plan.grid(target).messages
    return Page(folder, experiment.title, notes, names, baseline_label(experiment, metrics))


def _with_nominal_sizes(table: pd.DataFrame) -> pd.DataFrame:
    """Runs on whole training splits belong together, whatever their numbers of tokens."""
    if "whole" not in table:
        return table
    return table.assign(train_size=table.train_size.mask(table.whole, WHOLE))


def _clear(folder: Path) -> None:
    """What an earlier, wider grid wrote must not pass for a result of this one."""
    for stale in (folder / "report.html", *folder.glob("*.parquet"), *folder.glob("whole-*.json")):
        stale.unlink(missing_ok=True)
    for name in ("tables", "figures"):
        shutil.rmtree(folder / name, ignore_errors=True)


def _missing(page: Page, missing: pd.DataFrame, metrics: pd.DataFrame) -> None:
    count = missing.run_id.nunique()
    finished = metrics.run_id.nunique()
    page.notes.append(
        f"{count:,} runs are missing and {finished:,} are finished. The last table lists the "
        "missing ones."
    )
    place = [*PLACE, "system", "variant", "sharing", "auxiliary", "decoding"]
    if outdated := metrics.merge(missing[place]).run_id.nunique():
        page.notes.append(
            f"{outdated:,} of the finished runs were made with earlier settings or code, and stand "
            "in for missing ones."
        )
    cells = missing.assign(dataset=(missing.dataset + " " + missing.text).str.strip())
    rows = cells.groupby(["system", "variant", "sharing", "auxiliary"], sort=False).agg(
        runs=("run_id", "nunique"),
        datasets=("dataset", lambda own: ", ".join(own.unique())),
        sizes=("train_size", lambda own: " ".join(map(size_name, sorted(own.unique())))),
    )
    page.table(
        "missing",
        "Missing runs. missing.parquet has each one's id.",
        rows.reset_index(),
        keys=4,
    )


def _summary(page: Page, metrics: pd.DataFrame) -> str:
    cells = summarize(metrics)
    cells["dataset"] = (cells.dataset.map(page.name) + " " + cells.text).str.strip()
    cells["train_size"] = cells.train_size.map(size_name)
    table = cells.pivot_table("accuracy", ["dataset", "train_size"], "label", sort=False)
    text = (
        table.rename_axis(columns=None)
        .reset_index()
        .to_string(index=False, float_format="%.2f", na_rep="–")
    )
    accuracies = f"Word accuracy (%):\n{text}\n" if len(table) <= 30 and table.shape[1] <= 8 else ""
    return f"\n{page.title}\n{accuracies}Report: {page.folder / 'report.html'}\n"
