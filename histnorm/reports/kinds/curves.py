"""Learning curves, and the gain from multi-task learning by size (2019, Figures 4, 5 and 8)."""

import pandas as pd

from histnorm.reports import published
from histnorm.reports.kind import Report, Tables
from histnorm.reports.labels import ALL_TASKS, SINGLE_TASK
from histnorm.reports.page import Page
from histnorm.reports.plots import curve_panels
from histnorm.reports.summaries import (
    MEAN,
    MICRO,
    average,
    complete,
    summarize,
    with_averages,
    with_error_reduction,
)

SUBSETS = ("known", "unknown", "identity", "non_identity")
MEMBERS = "Where the datasets of an average change, the line breaks and grey numbers count them."


def draw(page: Page, tables: Tables) -> None:
    metrics = tables["metrics"]
    paper = (
        published.few_shot().replace({"label": {ALL_TASKS: "SEADP"}}).query("label != 'identity'")
    )
    on, split = ["dataset", "label", "train_size"], metrics.split.iloc[0]
    summary = published.beside(summarize(metrics), paper, on, split)
    nmt = published.curves(split).query("label == 'NMT-1'")
    nmt = nmt.merge(summary[["dataset", "train_size"]].drop_duplicates())
    drawn = pd.concat([summary, nmt.astype({"published": float})], ignore_index=True)
    caption = "Learning curves (Figure 4)."
    if len(nmt):
        caption += " NMT-1 is the single-task model of Bollmann (2019), as the mean over chunks."
    page.figure(
        "learning_curves", caption, curve_panels(drawn, "dataset", "accuracy", page.name), drawn
    )
    page.accuracies(
        "accuracy",
        "All cells.",
        with_averages(summary.sort_values(["dataset", "train_size"], kind="stable")),
        ["dataset", "train_size"],
    )

    neural = metrics[metrics.system == "seq2seq"]
    members = complete(summary[summary.label.isin(neural.label)])
    gains = {
        kind: with_error_reduction(average(members, kind), SINGLE_TASK) for kind in (MICRO, MEAN)
    }
    if gains[MICRO].empty:
        page.absent("Error reduction (Figure 5)", "it needs a single-task and a multi-task run")
    else:
        caption = f"Error reduction over the single-task model (Figure 5). {MEMBERS}"
        figure = curve_panels(gains[MICRO], "dataset", "error_reduction", str)
        page.figure("error_reduction", caption, figure, pd.concat(gains.values()))
        _size_claim(page, members)

    shown = neural if len(neural) else metrics
    subsets = pd.concat(
        average(complete(summarize(shown, s)), MICRO).assign(subset=s) for s in SUBSETS
    )
    figure = curve_panels(
        subsets, "subset", "accuracy", lambda s: f"{s.replace('_', '-')} tokens", 2
    )
    page.figure(
        "subsets", f"Micro-averages by kind of token (Figure 8). {MEMBERS}", figure, subsets
    )
    _identity_claim(page, subsets)


def _size_claim(page: Page, members: pd.DataFrame) -> None:
    """Over the datasets that reach the largest size, so that both ends have the same members."""
    small, large = members.train_size.min(), members.train_size.max()
    ends = members[members.train_size.isin([small, large])]
    ends = ends[ends.groupby("dataset").train_size.transform("nunique") == 2]
    for kind in (MICRO, MEAN)[: ends.dataset.nunique()]:  # of one dataset, the two are the same
        gain = (
            with_error_reduction(average(ends, kind), SINGLE_TASK)
            .groupby("train_size")
            .error_reduction.mean()
        )
        if len(gain) == 2:
            statistic = (
                f"error reduction at {small:,} → {large:,} tokens, {kind} of "
                f"{' '.join(ends.dataset.unique())}"
            )
            ours = f"{gain[small]:.1f} → {gain[large]:.1f}"
            page.claim(
                "The gain fades with size",
                statistic,
                ours,
                "falls (Figure 5)",
                gain[large] < gain[small],
            )


def _identity_claim(page: Page, subsets: pd.DataFrame) -> None:
    gains = {}
    for subset in ("identity", "non_identity"):
        rows = with_error_reduction(subsets[subsets.subset == subset], SINGLE_TASK)
        gains[subset] = (rows.accuracy - rows.accuracy_baseline).mean()
    if pd.notna(list(gains.values())).all():
        page.claim(
            "The gain comes from identity mappings",
            "points gained on identity / other tokens, micro-average, mean over sizes",
            f"{gains['identity']:.1f} / {gains['non_identity']:.1f}",
            "mostly identity (Figure 8)",
            gains["identity"] > gains["non_identity"],
        )


REPORT = Report(draw)
