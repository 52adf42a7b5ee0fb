"""The error analysis of every report."""

from pathlib import Path
from typing import Any

import pandas as pd

from histnorm.benchmark.grid import Cell
from histnorm.benchmark.spec import predictions_file
from histnorm.data.parquet import read_table
from histnorm.evaluation.error_analysis import (
    KINDS,
    LENGTHS,
    confusions,
    disagreements,
    score_changes,
)
from histnorm.reports.kind import Tables
from histnorm.reports.page import ReportPage

WORDS_SHOWN = 5  # for each dataset and system
BY = ["label", "train_size"]


def tabulate_words(runs: pd.DataFrame, baseline: str, cells: list[Cell], results: Path) -> Tables:
    """From each system's first run at its largest size. These quote the corpus."""
    found: dict[str, list[dict[str, Any]]] = {"confusions": [], "disagreements": []}
    paths = {n: results / predictions_file(cells[n].run, cells[n].evaluation) for n in runs.cell}
    local = runs.loc[[paths[number].exists() for number in runs.cell]]
    ordered = local.sort_values(["train_size", "chunk", "seed"], ascending=[False, True, True])
    for (dataset, text), here in ordered.groupby(["dataset", "text"]):
        base = here[here.label == baseline]
        for run in here.drop_duplicates("label").itertuples():
            table = read_table(paths[run.cell])
            words = (
                table["source"].to_pylist(),
                table["target"].to_pylist(),
                _list_predictions(table),
            )
            place = {"dataset": f"{dataset} {text}".strip(), "label": run.label}
            found["confusions"] += [place | row for row in confusions(*words)]
            rivals = base[base.train_size == run.train_size] if run.train_size else base
            if len(rivals) and run.label != baseline:
                other = _list_predictions(read_table(paths[rivals.cell.iloc[0]]))
                found["disagreements"] += [place | row for row in disagreements(*words, other)]
    return {name: pd.DataFrame(rows) for name, rows in found.items()}


def _list_predictions(table: Any) -> list[str]:
    return table["prediction"].to_pylist()


def draw_errors(page: ReportPage, tables: Tables) -> None:
    metrics = tables["metrics"]
    counted = metrics.dropna(subset=KINDS[0]) if KINDS[0] in metrics else metrics.iloc[:0]
    if len(counted):
        _draw_by_kind(page, counted)
        _draw_by_word(page, counted, metrics[metrics.run_id.isin(counted.run_id)])
    captions = {
        "confusions": "The commonest errors of each system's first run at its largest size.",
        "disagreements": f"The words on which those runs most often differ from {page.baseline}.",
    }
    for name, caption in captions.items():
        if name in tables:
            shown = tables[name].groupby(["dataset", "label"], sort=False).head(WORDS_SHOWN)
            page.add_table(name, caption, tables[name], shown, keys=3)


def _draw_by_kind(page: ReportPage, runs: pd.DataFrame) -> None:
    changes = pd.DataFrame(
        [score_changes(run) for run in runs.to_dict("records")], runs.index, dtype=float
    )
    shares = 100 * runs[list(KINDS)].div(runs.tokens, axis=0).join(changes)
    caption = (
        "Errors by kind, in per cent of all tokens, and the precision and recall of changes. "
        "Plain means over datasets."
    )
    page.add_table("errors_by_kind", caption, _average(shares, runs), keys=2)


def _draw_by_word(page: ReportPage, runs: pd.DataFrame, subsets: pd.DataFrame) -> None:
    rates = {f"{band} words": runs[f"{band}_errors"] / runs[f"{band}_tokens"] for band in LENGTHS}
    table = _average(100 * pd.DataFrame(rates), runs).set_index(BY)
    for subset in ("unknown", "known"):
        rows = subsets[subsets.subset == subset]
        rate = _average(pd.DataFrame({"rate": 100 - 100 * rows.accuracy}), rows).set_index(BY).rate
        table.insert(1, f"{subset} words", rate)
    caption = (
        "Error rates in per cent, as plain means over datasets. Known words were in the training "
        f"pairs. Short words have up to {LENGTHS['short'][-1]} characters, and long ones "
        f"{LENGTHS['long'][0]} or more."
    )
    page.add_table("errors_by_word", caption, table.reset_index(), keys=2)


def _average(values: pd.DataFrame, runs: pd.DataFrame) -> pd.DataFrame:
    """Over the runs of each dataset, and then over datasets."""
    by_dataset = values.groupby([runs[column] for column in (*BY, "dataset")], sort=False).mean()
    groups = by_dataset.groupby(BY, sort=False)
    return groups.size().to_frame("datasets").join(groups.mean()).reset_index()
