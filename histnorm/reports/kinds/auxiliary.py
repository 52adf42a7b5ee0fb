"""Which auxiliary tasks help, and why (2019, Table 2 and Figures 3, 6 and 7)."""

import textwrap

import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes

from histnorm.benchmark.labels import ALL_TASKS, SINGLE_TASK
from histnorm.evaluation.significance import correlation
from histnorm.reports import published
from histnorm.reports.claims import format_interval
from histnorm.reports.kind import ReportKind, Tables
from histnorm.reports.page import ReportPage
from histnorm.reports.plots import add_legend, make_panels, name_points, plot_bars
from histnorm.reports.styles import BLACK, choose_styles
from histnorm.reports.summaries import (
    MEAN,
    add_averages,
    add_error_reduction,
    keep_complete,
    mean_interval,
    size_name,
    summarize,
)

KEYS = ["dataset", "label", "train_size"]
FEWEST_DATASETS = 4  # for a correlation
MEASURES = {
    "accuracy": "identity accuracy (%)",
    "cer": "Levenshtein distance by length",
    "lcs": "common subsequence by length",
}


def draw(page: ReportPage, tables: Tables) -> None:
    metrics = tables["metrics"]
    split = metrics.split.iloc[0]
    summary = published.add_published(summarize(metrics), published.read_few_shot(), KEYS, split)
    for size, own in summary.groupby("train_size"):
        suffix = f"_{size_name(size)}" if summary.train_size.nunique() > 1 else ""
        models = own[own.label != "identity"]
        identity = own[own.label == "identity"]
        cells = add_averages(models if len(models) else own)
        page.add_accuracies(
            f"table2a{suffix}", f"Table 2a, at {size_name(size)} tokens.", cells, ["dataset"]
        )
        gains = add_error_reduction(cells, page.baseline)
        if gains.empty:
            page.note_absent(
                "Everything from Table 2b on", "it needs a single-task and a multi-task run"
            )
            continue
        _draw_previous_work(page, models, split, suffix)
        figure = plot_bars(
            gains[gains.dataset != MEAN],
            "error_reduction",
            "published_error_reduction",
            page.dataset_name,
        )
        page.add_figure(
            f"error_reduction{suffix}",
            f"Error reduction over {page.baseline} (Figure 3). Grey bars are 95% intervals, where "
            "a system has several seeds.",
            figure,
            gains,
        )
        _judge_tasks(page, models)
        _judge_over_seeds(page, metrics[metrics.train_size == size], models)
        _draw_branch_correlations(page, tables.get("branches", pd.DataFrame()), gains, suffix)
        _draw_identity_correlations(page, identity, gains, suffix)


def _draw_previous_work(page: ReportPage, models: pd.DataFrame, split: str, suffix: str) -> None:
    best = models.loc[models.groupby("dataset", sort=False).accuracy.idxmax()].assign(
        label="best in 2a"
    )
    best["published"] = best.dataset.map(models.groupby("dataset").published.max())
    others = published.read_curves(split).query("label != 'NMT-2'")
    others = others.merge(best[["dataset", "train_size", "tokens"]])
    caption = "Table 2b. The best model is chosen on the scored split, as in the paper."
    page.add_accuracies(
        f"table2b{suffix}", caption, add_averages(pd.concat([best, others])), ["dataset"]
    )


def _judge_tasks(page: ReportPage, models: pd.DataFrame) -> None:
    """Intervals are over datasets."""
    ours, paper = (
        keep_complete(models).pivot_table(value, "dataset", "label", dropna=False)
        for value in ("accuracy", "published")
    )
    tasks = [label for label in ours if label != SINGLE_TASK]
    if not tasks or SINGLE_TASK not in ours:
        return
    scope = f"mean of {' '.join(ours.index)}"
    gain = mean_interval(ours[tasks].mean(axis=1) - ours[SINGLE_TASK])
    theirs = (paper[tasks].mean(axis=1) - paper[SINGLE_TASK]).mean(skipna=False)
    page.add_judged_claim("Multi-task learning helps", f"points gained, {scope}", gain, theirs)
    if "autoencoding" not in tasks:
        return
    for rival in tasks:
        if rival not in ("autoencoding", ALL_TASKS):
            lead = mean_interval(ours.autoencoding - ours[rival])
            theirs = (paper.autoencoding - paper[rival]).mean(skipna=False)
            statistic = f"points above {rival}, {scope}"
            page.add_judged_claim("Autoencoding helps most", statistic, lead, theirs)


def _judge_over_seeds(page: ReportPage, metrics: pd.DataFrame, models: pd.DataFrame) -> None:
    """How much the gain from all tasks, as a mean over datasets, varies with the seed."""
    runs = summarize(metrics, by=["dataset", "seed", "label"])
    ours = runs.pivot_table("accuracy", ["dataset", "seed"], "label")
    if not {SINGLE_TASK, ALL_TASKS} <= set(ours):
        return
    gains = (ours[ALL_TASKS] - ours[SINGLE_TASK]).dropna().unstack().dropna(axis=1)
    if gains.shape[1] > 1:
        paper = models.pivot_table("published", "dataset", "label", dropna=False).loc[gains.index]
        theirs = (paper[ALL_TASKS] - paper[SINGLE_TASK]).mean(skipna=False)
        gain = mean_interval(gains.mean())
        statistic = f"points gained by all tasks; the interval is over {gains.shape[1]} seeds"
        page.add_judged_claim("Multi-task learning helps", statistic, gain, theirs)


def _draw_branch_correlations(
    page: ReportPage, branches: pd.DataFrame, gains: pd.DataFrame, suffix: str
) -> None:
    points = pd.DataFrame()
    if len(branches):
        own = summarize(branches.assign(label=branches.decoding))
        points = own[KEYS].assign(x=own.accuracy).merge(gains, on=KEYS)
        points["axis"] = points.label + " branch's accuracy (%)"
    caption = (
        "Figure 6. The historical words are fed to the auxiliary task's branch of the two-task "
        "model."
    )
    _draw_scatter(page, f"auxiliary_correlation{suffix}", "Figure 6", caption, points)


def _draw_identity_correlations(
    page: ReportPage, identity: pd.DataFrame, gains: pd.DataFrame, suffix: str
) -> None:
    full = gains[gains.label == ALL_TASKS]
    points = pd.concat(
        identity[["dataset"]].assign(x=identity[measure], axis=axis).merge(full, on="dataset")
        for measure, axis in MEASURES.items()
    )
    caption = (
        "Figure 7. How close the historical words are to their targets, against the gain from "
        "all tasks."
    )
    _draw_scatter(page, f"identity_correlation{suffix}", "Figure 7", caption, points)


def _draw_scatter(
    page: ReportPage, name: str, what: str, caption: str, points: pd.DataFrame
) -> None:
    """A panel for each `axis` of the points, with the error reduction against their `x`."""
    groups = []
    if len(points):
        by_axis = points.dropna(subset="error_reduction").groupby("axis", sort=False)
        groups = [own for _, own in by_axis if len(own) >= FEWEST_DATASETS]
    if not groups:
        page.note_absent(what, "a correlation needs these runs on at least four datasets")
        return
    figure, panels = make_panels(len(groups))
    numbers = []
    for axes, own in zip(panels, groups, strict=True):
        axis = own.axis.iloc[0]
        r = correlation(own.x.to_numpy(), own.error_reduction.to_numpy())
        _plot_regression(axes, own, has_line=pd.notna(r.value))
        published_r = _plot_published_gains(axes, own)
        name_points(axes, own.dataset, own.x, own.error_reduction)
        axes.set(
            title=f"r = {format_interval(*r)}",
            xlabel=textwrap.fill(axis, 72 // len(groups)),
            ylabel="error reduction (%)",
        )
        page.add_judged_claim(
            "The gain comes from identity mappings",
            f"r of error reduction and {axis}",
            r,
            published_r,
            sign=-1 if axis == MEASURES["cer"] else 1,
        )
        numbers.append(own.assign(r=r.value, r_low=r.low, r_high=r.high))
    add_legend(figure)
    caption += " Bands and ranges are 95% intervals."
    page.add_figure(name, caption, figure, pd.concat(numbers))


def _plot_regression(axes: Axes, points: pd.DataFrame, has_line: bool) -> None:
    label = points.label.iloc[0]
    style = choose_styles([label])[label]
    sns.regplot(
        points, x="x", y="error_reduction", ax=axes, seed=0, label=label, fit_reg=has_line, **style
    )


def _plot_published_gains(axes: Axes, points: pd.DataFrame) -> float | None:
    """Returns their correlation. The paper has these points only for all tasks together."""
    paper = points.dropna(subset="published_error_reduction")
    if paper.empty or paper.label.iloc[0] != ALL_TASKS:
        return None
    gains = paper.published_error_reduction
    axes.plot(paper.x, gains, "_", color=BLACK, ms=6, label="published")
    return correlation(paper.x.to_numpy(), gains.to_numpy()).value


REPORT = ReportKind(draw)
