"""The tables of the 2017 paper (1 to 4)."""

import pandas as pd
from matplotlib.figure import Figure

from histnorm.reports import published
from histnorm.reports.kind import ReportKind, Tables
from histnorm.reports.kinds import attention
from histnorm.reports.page import ReportPage
from histnorm.reports.plots import add_legend, make_panels
from histnorm.reports.probes import tabulate_probes
from histnorm.reports.styles import BLACK, GREY
from histnorm.reports.summaries import MEAN, average, gain_interval, summarize

BASELINES = ["rules", "perceptron", "tagger", "tagger MTL"]
MODELS = [
    f"{model} {decoding}" for model in ("base", "MTL") for decoding in ("G", "B", "B+F", "B+F+A")
]
TUNING_TEXT = "B"


def draw(page: ReportPage, tables: Tables) -> None:
    tables = {name: _name_texts(table) for name, table in tables.items()}
    metrics = tables["metrics"]
    metrics = metrics[metrics.train_size == metrics.groupby("text").train_size.transform("max")]
    paper = published.read_anselm()
    if not metrics.whole.all():
        page.notes.append("The paper's figures are left out, since it trained on whole texts.")
        paper = paper.iloc[:0]
    split = metrics.split.iloc[0]
    summary = published.add_published(summarize(metrics), paper, ["text", "label"], split)
    summary = summary[~summary.label.str.endswith(" G+A")]  # decoded only for the analyses
    order = {label: rank for rank, label in enumerate(BASELINES + MODELS)}
    summary = summary.sort_values("label", key=lambda labels: labels.map(order), kind="stable")

    averaged = summary[summary.text != TUNING_TEXT].assign(train_size=0)
    has_all = averaged.groupby("text").label.transform("nunique") == averaged.label.nunique()
    if has_all.any():
        _draw_table1(page, averaged[has_all], paper, split)
    else:
        why = f"no text but {TUNING_TEXT}, which the paper tuned on, has all systems"
        page.note_absent("Table 1", why)
    is_model = summary.label.isin(MODELS)
    _draw_by_text(page, 3, summary[~is_model], averaged)
    _draw_by_text(page, 4, summary[is_model], averaged)
    _note_unreachable(page, metrics)
    attention.draw(page, tables, TUNING_TEXT)


def _name_texts(table: pd.DataFrame) -> pd.DataFrame:
    """A dataset that is not divided into texts counts as one."""
    if "text" not in table:
        return table
    return table.assign(text=table.text.where(table.text != "", table.dataset))


def _draw_table1(page: ReportPage, texts: pd.DataFrame, paper: pd.DataFrame, split: str) -> None:
    means = average(texts, MEAN, "text")
    printed = paper.loc[paper.text == MEAN, ["text", "label", "published"]]
    if set(texts.text) == set(paper.text) - {MEAN, TUNING_TEXT}:
        # The printed means are of the same texts, and cover the rows that Table 4 lacks here.
        means = means.drop(columns="published")
        means = published.add_published(means, printed, ["text", "label"], split)
        others = []
    else:
        others = [printed.assign(text="the paper's 43 texts")]
    ours = means.assign(text=f"mean of {texts.text.nunique()} texts")
    caption = f"Table 1, over the texts that have all systems: {means.members.iloc[0]}."
    page.add_accuracies("table1", caption, pd.concat([ours, *others]), ["label"], "text")
    page.add_figure("systems", "Table 1 as a figure.", _plot_means(means), means)
    _judge_claims(page, texts, means.set_index("label").published)


def _plot_means(means: pd.DataFrame) -> Figure:
    figure, [axes] = make_panels(height=2.4)
    axes.plot(means.accuracy, means.label, "o", color=BLACK, label="ours")
    if means.interval.notna().any():
        axes.errorbar(means.accuracy, means.label, xerr=means.interval, fmt="none", color=BLACK)
    axes.plot(
        means.published, means.label, "|", color=GREY, ms=7, mew=1.5, label="published, same texts"
    )
    axes.set_xlabel("accuracy (%)")
    axes.invert_yaxis()
    add_legend(figure)
    return figure


def _judge_claims(page: ReportPage, texts: pd.DataFrame, published_means: pd.Series) -> None:
    for statistic, with_it, without_it, sign in (
        ("points from attention", "base B+F+A", "base B+F", 1),
        ("points from multi-task learning", "MTL B+F", "base B+F", 1),
        ("points from attention on top of multi-task learning", "MTL B+F+A", "MTL B+F", -1),
    ):
        if with_it in published_means and without_it in published_means:
            ours = gain_interval(texts, with_it, without_it, "text")
            theirs = published_means[with_it] - published_means[without_it]
            page.add_judged_claim(attention.CLAIM, statistic, ours, theirs, sign)


def _draw_by_text(
    page: ReportPage, number: int, cells: pd.DataFrame, averaged: pd.DataFrame
) -> None:
    if cells.empty:
        return
    means = average(averaged[averaged.label.isin(cells.label)], MEAN, "text")
    caption = (
        f"Table {number}. Each mean is over its column's texts but {TUNING_TEXT}. "
        "G is greedy, B beam, F the lexical filter and A attention. "
        "The published column for rules is Norma's."
    )
    page.add_accuracies(f"table{number}", caption, pd.concat([cells, means]), ["text"])


def _note_unreachable(page: ReportPage, metrics: pd.DataFrame) -> None:
    runs = metrics[(metrics.subset == "all") & (metrics.text != TUNING_TEXT)]
    reachable = runs.groupby("text").reachable.mean()
    if reachable.notna().any():
        statistic = "unreachable targets, %"
        ours = 100 * (1 - reachable.mean())
        theirs = published.read_statistic(statistic)
        page.add_claim("The filter loses few targets", statistic, ours, theirs)


REPORT = ReportKind(draw, baseline="base B+F", measure=tabulate_probes)
