"""Writing a target's folder: its tables of measurements, and all that is drawn from them."""

import shutil
import warnings
from pathlib import Path

import matplotlib as mpl
import pandas as pd

from histnorm.benchmark.plan import Plan
from histnorm.evaluation.significance import holm
from histnorm.files import write_json
from histnorm.registry import REPORTS
from histnorm.reports.collect import collect
from histnorm.reports.kind import Tables
from histnorm.reports.page import Page, write_frame
from histnorm.reports.plots import THEME
from histnorm.reports.summaries import summarize

SYNTHETIC = (
    "The corpus {} is synthetic: generated from modern words. It says nothing about real texts."
)


def report_on_runs(plan: Plan, target: str) -> str:
    """Returns a summary for the terminal."""
    cells = list(plan.grid(target).cells.values())
    tables = collect(cells, plan.results, plan.experiments[target].report)
    summary = write_report(plan, target, tables, plan.results / target)
    if tables["missing"].empty:
        write_json(plan.stamp(target), {"format": 1})
    return summary


AUTOMATIC = "A program made the labels of {}, so its scores are agreement with it, not accuracy."


def write_report(plan: Plan, target: str, tables: Tables, folder: Path) -> str:
    """Returns a summary for the terminal."""
    experiment, declared = plan.experiments[target], plan.catalog.declared
    tables = {name: table for name, table in tables.items() if len(table)}
    metrics = tables["metrics"]
    shown = {name: declared[name] for name in metrics.dataset.unique() if name in declared}
    synthetic = [name for name, dataset in shown.items() if dataset.synthetic]
    automatic = [name for name, dataset in shown.items() if dataset.automatic_labels]
    names = {name: f"{name} (synthetic)" for name in synthetic}
    names |= {name: f"{name} (automatic labels)" for name in automatic}
    notes = [f"Scored on the {metrics.split.iloc[0]} split.", *map(SYNTHETIC.format, synthetic)]
    notes += map(AUTOMATIC.format, automatic)
    page = Page(folder, experiment.title, [*notes, *plan.grids[target].messages], names)
    _clear(folder)
    for name, table in tables.items():
        write_frame(folder / f"{name}.parquet", table)
    with mpl.rc_context(THEME), warnings.catch_warnings():
        # A dataset may be named in any script.
        warnings.filterwarnings("ignore", "Glyph .* missing")
        REPORTS[experiment.report].draw(page, tables)
    if "significance" in tables:
        _significance(page, tables["significance"])
    if "missing" in tables:
        _missing(page, tables["missing"], metrics)
    page.write()
    return _summary(page, metrics)


def _clear(folder: Path) -> None:
    """What an earlier, wider grid wrote must not pass for a result of this one."""
    for stale in (folder / "report.html", *folder.glob("*.parquet"), *folder.glob("whole-*.json")):
        stale.unlink(missing_ok=True)
    for name in ("tables", "figures"):
        shutil.rmtree(folder / name, ignore_errors=True)


def _significance(page: Page, rows: pd.DataFrame) -> None:
    rows = rows.assign(
        p_holm=holm(rows.p.to_numpy()), p_mcnemar_holm=holm(rows.p_mcnemar.to_numpy())
    )
    shown = rows[
        [
            "dataset",
            *(["text"] if rows.text.ne("").any() else []),
            "train_size",
            "label",
            "runs",
            "difference",
            "low",
            "high",
        ]
    ]
    for name, column in (("p, bootstrap", rows.p_holm), ("p, McNemar", rows.p_mcnemar_holm)):
        shown = shown.assign(**{name: [f"{p:.3f}" if p >= 0.001 else "< 0.001" for p in column]})
    caption = (
        f"Points against {rows.baseline.iloc[0]}, with 95% intervals from a paired bootstrap over "
        "word types, chunks and seeds. Both p-values are Holm-corrected over this table. "
        "McNemar's test takes tokens of one type for independent, and so overstates significance."
    )
    page.table("significance", caption, rows, shown, folded=len(rows) > 20)


def _missing(page: Page, missing: pd.DataFrame, metrics: pd.DataFrame) -> None:
    count, finished = missing.run_id.nunique(), metrics.run_id.nunique()
    page.notes.append(
        f"{count:,} runs are missing and {finished:,} are finished. The last table lists the "
        "missing ones."
    )
    cells = missing.assign(dataset=(missing.dataset + " " + missing.text).str.strip())
    rows = cells.groupby(["system", "variant", "sharing", "auxiliary"], sort=False).agg(
        runs=("run_id", "nunique"),
        datasets=("dataset", lambda own: ", ".join(own.unique())),
        sizes=("train_size", lambda own: " ".join(map(str, sorted(own.unique())))),
    )
    page.table(
        "missing",
        "Missing runs. missing.parquet has each one's id.",
        rows.reset_index(),
        folded=True,
    )


def _summary(page: Page, metrics: pd.DataFrame) -> str:
    cells = summarize(metrics)
    cells["dataset"] = (cells.dataset.map(page.name) + " " + cells.text).str.strip()
    table = cells.pivot_table("accuracy", ["dataset", "train_size"], "label", sort=False)
    text = (
        table.rename_axis(columns=None)
        .reset_index()
        .to_string(index=False, float_format="%.2f", na_rep="–")
    )
    accuracies = f"Word accuracy (%):\n{text}\n" if len(table) <= 30 and table.shape[1] <= 8 else ""
    return f"\n{page.title}\n{accuracies}Report: {page.folder / 'report.html'}\n"
