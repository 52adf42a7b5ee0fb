"""Means over runs and over datasets. Accuracies are in per cent from here on."""

import math
from collections.abc import Collection, Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats

from histnorm.evaluation.metrics import error_reduction
from histnorm.evaluation.significance import Estimate

MICRO = "micro-average"
MEAN = "mean"
WHOLE = 2**40  # stands for the size "all", which differs by dataset
CELL = ["dataset", "text", "label", "train_size"]


def size_name(size: Any) -> str:
    return "all" if size == WHOLE else str(size)


def summarize(metrics: pd.DataFrame, subset: str = "all", by: Sequence[str] = CELL) -> pd.DataFrame:
    """The mean over seeds and chunks, with the half-width of its 95% interval."""
    rows = metrics[(metrics.subset == subset) & (metrics.tokens > 0)]
    cells = rows.assign(accuracy=100 * rows.accuracy).groupby(list(by), sort=False)
    summary = cells.agg(
        accuracy=("accuracy", "mean"),
        error=("accuracy", "sem"),
        runs=("accuracy", "size"),
        chunks=("chunk", "nunique"),
        tokens=("tokens", "mean"),
        cer=("cer", "mean"),
        lcs=("lcs", "mean"),
        seconds=("seconds", "mean"),
    )
    if "train_tokens" in rows:
        summary["train_tokens"] = cells.train_tokens.max()
    summary = summary.reset_index()
    return summary.assign(interval=summary.pop("error") * stats.t.ppf(0.975, summary.runs - 1))


def keep_steady_chunks(metrics: pd.DataFrame) -> pd.DataFrame:
    """For curves: of each system on each dataset, the chunks that it has at every size.

    Chunks differ by several points, so a curve over other chunks at each size would zigzag. No
    labels and the whole split have one chunk by nature.
    """
    line = ["dataset", "text", "label"]
    sized = metrics[metrics.train_size.between(1, WHOLE - 1)]
    sizes = sized.groupby(line).train_size.transform("nunique")
    steady = sized.groupby([*line, "chunk"]).train_size.transform("nunique") == sizes
    has_steady = steady.groupby([sized[column] for column in line]).transform("any")
    return metrics.drop(sized.index[~steady & has_steady])


def keep_complete(summary: pd.DataFrame) -> pd.DataFrame:
    """At each size, the datasets that have every system, but for systems that most of them lack."""
    datasets = summary.groupby("train_size").dataset.transform("nunique")
    with_system = summary.groupby(["train_size", "label"]).dataset.transform("nunique")
    rows = summary[2 * with_system >= datasets]
    wanted = rows.groupby("train_size").label.transform("nunique")
    return rows[rows.groupby(["train_size", "dataset"]).label.transform("nunique") == wanted]


def keep_on_all(summary: pd.DataFrame, datasets: Collection[str]) -> pd.DataFrame:
    """The rows of these datasets, for each system and size that has all of them."""
    rows = summary[summary.dataset.isin(datasets)]
    present = rows.groupby(["label", "train_size"]).dataset.transform("nunique")
    return rows[present == len(datasets)]


def average(summary: pd.DataFrame, kind: str, over: str = "dataset") -> pd.DataFrame:
    """For each system and size. `members` names what went into each average."""
    rows = []
    for (label, size), own in summary.groupby(["label", "train_size"], sort=False):
        amounts = own.tokens if kind == MICRO else np.ones(len(own))
        weights = amounts / amounts.sum()
        members = " ".join(sorted(own[over]))
        row: dict[str, Any] = {over: kind, "label": label, "train_size": size, "members": members}
        for name in ("accuracy", "published"):
            if name in own:
                row[name] = math.fsum(own[name] * weights)  # np.dot's last bit varies by processor
        if "runs" in own:
            row["runs"] = own.runs.min()
            row["interval"] = math.hypot(*(own.interval * weights))  # of independent members
        rows.append(row)
    return pd.DataFrame(rows, columns=None if rows else [*summary.columns, "members"])


def add_averages(summary: pd.DataFrame) -> pd.DataFrame:
    members = keep_complete(summary)
    if members.dataset.nunique() < 2:
        return summary
    return pd.concat([summary, average(members, MICRO), average(members, MEAN)], ignore_index=True)


def average_curves(summary: pd.DataFrame, kind: str) -> list[pd.DataFrame]:
    """Curves whose members never change: over all datasets, and over those that reach furthest.

    A system has a point only at the sizes at which it was run on every member.
    """
    sized = summary[summary.train_size < WHOLE]
    furthest = sized.dataset[sized.train_size == sized.train_size.max()]
    groups = dict.fromkeys(map(frozenset, (summary.dataset, furthest)))
    curves = [average(keep_on_all(summary, members), kind) for members in groups]
    return [curve for curve in curves if len(curve)]


def mean_interval(values: pd.Series) -> Estimate:
    """The mean and its 95% t interval, which a single value does not have."""
    spread = values.sem() * stats.t.ppf(0.975, values.count() - 1)
    return Estimate(values.mean(), values.mean() - spread, values.mean() + spread)


def gain_interval(summary: pd.DataFrame, better: str, worse: str, over: str) -> Estimate:
    """Of one label over another, across the datasets or texts that have both."""
    table = summary.pivot_table("accuracy", over, "label", dropna=False)
    return mean_interval(table[better] - table[worse])


def add_error_reduction(summary: pd.DataFrame, baseline: str) -> pd.DataFrame:
    """The other systems' rows, where the baseline has one to compare with."""
    place = ["dataset", "train_size"]
    values = [c for c in ("accuracy", "published", "interval") if c in summary]
    base = summary.loc[summary.label == baseline, place + values]
    rows = summary[summary.label != baseline].merge(base, on=place, suffixes=("", "_baseline"))
    rows["error_reduction"] = error_reduction(rows.accuracy, rows.accuracy_baseline)
    if "interval" in rows:  # to first order, and for independent runs
        errors = (100 - rows.accuracy_baseline).where(rows.accuracy_baseline < 100)
        of_baseline = (100 - rows.accuracy) / errors * rows.interval_baseline.fillna(0)
        rows["error_reduction_interval"] = 100 * np.hypot(rows.interval, of_baseline) / errors
    if "published" in rows:
        rows["published_error_reduction"] = error_reduction(rows.published, rows.published_baseline)
    return rows
