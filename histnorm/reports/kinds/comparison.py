"""All systems on the same curves, beside the four published ones."""

import pandas as pd

from histnorm.reports import published
from histnorm.reports.claims import NO, YES
from histnorm.reports.curve_plots import CURVE_KEY, members_title, plot_curves
from histnorm.reports.kind import ReportKind, Tables
from histnorm.reports.page import ReportPage
from histnorm.reports.plots import add_legend, make_panels
from histnorm.reports.resources import draw_resources
from histnorm.reports.styles import PUBLISHED, choose_styles
from histnorm.reports.summaries import (
    CELL,
    MEAN,
    average,
    average_curves,
    keep_steady_chunks,
    size_name,
    summarize,
)

ABLATION = "channel (no "
PUBLISHED_CHUNKS = 10
PUBLISHED_RESOURCES = {
    "Norma": "word list",
    "cSMTiser+LM": "word list, for its language model",
    "NMT-1": "",
    "NMT-2": "",
}


def draw(page: ReportPage, tables: Tables) -> None:
    metrics = tables["metrics"]
    summary = summarize(metrics)
    split = metrics.split.iloc[0]
    paper = published.read_curves(split).merge(summary[["dataset", "train_size"]].drop_duplicates())
    main = metrics[~metrics.label.str.startswith(ABLATION) & (metrics.train_size > 0)]
    if len(main):
        _draw_curves(page, summarize(keep_steady_chunks(main)), paper)
        cells = pd.concat([summarize(main), paper], ignore_index=True)
        cells = cells.sort_values(["dataset", "train_size"], kind="stable")
        caption = (
            "Each system by the number of training tokens, as the mean over all of its chunks."
        )
        page.add_accuracies("accuracy", caption, cells, ["dataset", "train_size"])
        _draw_training_time(page, summarize(main))
    _draw_margins(page, summary, paper)
    _draw_ablation(page, metrics)
    _draw_without_labels(page, summary, split)
    _draw_calibration(page, metrics)
    theirs = {name + PUBLISHED: own for name, own in PUBLISHED_RESOURCES.items()}
    draw_resources(page, metrics, theirs)


def _keep_on_all_datasets(cells: pd.DataFrame) -> pd.DataFrame:
    """At each size, the systems that were run on all of its datasets."""
    wanted = cells.groupby("train_size").dataset.transform("nunique")
    return cells[cells.groupby(["train_size", "label"]).dataset.transform("nunique") == wanted]


def _draw_curves(page: ReportPage, ours: pd.DataFrame, paper: pd.DataFrame) -> None:
    cells = pd.concat([ours, paper], ignore_index=True)
    drawn = page.select_lines(cells)
    caption = f"The systems on each dataset. {CURVE_KEY} A whole split stands at its own size."
    page.add_figure(
        "learning_curves",
        caption,
        plot_curves(drawn, "dataset", "accuracy", page.dataset_name),
        drawn,
    )
    if len(paper):
        cells = cells.merge(paper[["dataset", "train_size"]].drop_duplicates())
    curves = average_curves(cells, MEAN)
    if curves:
        _draw_mean_curves(page, pd.concat(curves, ignore_index=True))


def _draw_training_time(page: ReportPage, main: pd.DataFrame) -> None:
    timed = _keep_on_all_datasets(
        main[~main.label.isin(["identity", "lookup"])].dropna(subset="seconds")
    )
    if timed.empty:
        return
    size = _find_size_nearest_the_papers(timed)
    costs = (
        timed[timed.train_size == size]
        .groupby("label", sort=False)[["seconds", "accuracy"]]
        .mean()
        .reset_index()
    )
    figure, [axes] = make_panels(height=2.4)
    styles = choose_styles(costs.label)
    for row in costs.itertuples():
        axes.plot(row.seconds, row.accuracy, ls="", ms=6, label=row.label, **styles[row.label])
    axes.set(xscale="log", xlabel="seconds of training", ylabel="accuracy (%)")
    axes.xaxis.set_major_formatter("{x:g}")
    axes.minorticks_off()
    add_legend(figure)
    page.add_figure(
        "training_time",
        f"Accuracy against the runs' recorded training time, as means at {size_name(size)} tokens.",
        figure,
        costs,
    )


def _draw_mean_curves(page: ReportPage, means: pd.DataFrame) -> None:
    drawn = page.select_lines(means)
    figure = plot_curves(drawn, "members", "accuracy", members_title, height=2.6)
    caption = (
        "Plain means over the same datasets at every size, of those with published curves. "
        + CURVE_KEY
    )
    page.add_figure("mean_curves", caption, figure, drawn)
    for number, (members, cells) in enumerate(means.groupby("members", sort=False)):
        page.add_accuracies(
            "means" + "_furthest" * number,
            f"Plain means over {', '.join(str(members).split())}. A row has the same chunks at "
            "every size.",
            cells.sort_values("train_size", kind="stable"),
            ["label"],
            "train_size",
        )


def _draw_margins(page: ReportPage, summary: pd.DataFrame, paper: pd.DataFrame) -> None:
    best = paper.groupby(["dataset", "train_size"]).published.max().reset_index()
    cells = summary[summary.label.isin(["channel", "hybrid"])].merge(best)
    if cells.empty:
        page.note_absent(
            "The margin over the published systems",
            "no channel or hybrid run is in a published cell",
        )
        return
    cells["margin"] = cells.accuracy - cells.published
    cells["cell"] = list(map(_format_margin, cells.margin, cells.chunks))
    shown = cells.pivot(index=["label", "dataset"], columns="train_size", values="cell")
    shown = shown.reset_index()
    caption = (
        "Points above the best published system. The mean is over ten chunks, or over the number "
        "in parentheses."
    )
    page.add_table("margins", caption, cells.drop(columns="cell"), shown, keys=2)
    for label, own in cells.groupby("label"):
        if set(own.dataset) != set(best.dataset):  # too few to bear a claim
            continue
        ahead = f"{(own.margin > 0).sum()} of {len(own)}"
        page.add_claim(
            f"{label} beats every published system",
            "cells of dataset × size in which it does; chunks in a mean: "
            f"{own.chunks.min()} or more of ours, up to {PUBLISHED_CHUNKS} of theirs",
            ahead,
            None,
            YES if own.margin.min() > 0 else NO,
        )


def _format_margin(margin: float, chunks: int) -> str:
    return f"{margin:+.2f}" if chunks == PUBLISHED_CHUNKS else f"{margin:+.2f} ({chunks})"


def _draw_ablation(page: ReportPage, metrics: pd.DataFrame) -> None:
    runs = summarize(metrics[metrics.system == "channel"], by=[*CELL, "chunk"])
    full = runs[runs.label == "channel"]
    variants = runs[runs.label != "channel"]
    paired = variants.merge(full, on=["dataset", "train_size", "chunk"], suffixes=("", "_default"))
    if paired.empty:
        page.note_absent("The ablation", "it needs channel and one of its variants")
        return
    # At each size, only the chunks that every variant has on every dataset.
    cells = paired.groupby(["train_size", "chunk"]).label.transform("size")
    paired = paired[cells == cells.groupby(paired.train_size).transform("max")]
    by_dataset = paired.groupby(["train_size", "label", "dataset"]).agg(
        chunks=("chunk", "size"), variant=("accuracy", "mean"), default=("accuracy_default", "mean")
    )
    rows = by_dataset.groupby(["train_size", "label"]).agg(
        datasets=("chunks", "size"),
        chunks=("chunks", "min"),
        variant=("variant", "mean"),
        default=("default", "mean"),
    )
    caption = (
        "Ablation: plain means of each variant and of the default channel, on the same chunks."
    )
    page.add_table(
        "ablation", caption, rows.assign(points=rows.variant - rows.default).reset_index(), keys=2
    )


def _draw_without_labels(page: ReportPage, summary: pd.DataFrame, split: str) -> None:
    own = summary[summary.train_size == 0]
    if len(own):
        zero_shot = published.read_few_shot().query("label == 'zero-shot'")
        own = published.add_published(own, zero_shot, ["dataset"], split)
        caption = (
            "No labels. This uses a lexicon and unlabelled text of the target language, so it is "
            "not the setting of the paper's zero-shot model, whose figures are given for scale. "
            "The mean is over the datasets that have such a figure."
        )
        members = own.dropna(subset="published") if own.published.notna().any() else own
        page.add_accuracies(
            "no_labels", caption, pd.concat([own, average(members, MEAN)]), ["dataset"]
        )


def _draw_calibration(page: ReportPage, metrics: pd.DataFrame) -> None:
    runs = metrics.query("label in ['channel', 'hybrid'] and subset in ['all', 'unknown']")
    if runs.empty:
        return
    size = _find_size_nearest_the_papers(runs)
    columns = ["confident_share", "confident_accuracy", "calibration_error"]
    means = runs[runs.train_size == size].groupby(["label", "subset", "dataset"])[columns].mean()
    caption = (
        f"Calibration at {size_name(size)} tokens, in per cent. Confident means 0.9 or more; "
        "the error is over ten bins."
    )
    page.add_table("calibration", caption, (100 * means).reset_index(), keys=3)


def _find_size_nearest_the_papers(rows: pd.DataFrame) -> int:
    return min(rows.train_size, key=lambda size: abs(size - published.PAPER_SIZE))


REPORT = ReportKind(draw, baseline="channel")
