"""The tables of the 2017 paper (1 to 4)."""

import pandas as pd

from histnorm.reports import published
from histnorm.reports.claims import format_interval, judge_claim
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
    split = metrics.split.iloc[0]
    summary = published.add_published(summarize(metrics), paper, ["text", "label"], split)
    summary = summary[~summary.label.str.endswith(" G+A")]  # decoded only for the analyses
    order = {label: rank for rank, label in enumerate(BASELINES + MODELS)}
    summary = summary.sort_values("label", key=lambda labels: labels.map(order), kind="stable")
    counted = summary[summary.text != TUNING_TEXT].assign(train_size=0)
    everywhere = counted[
        counted.groupby("text").label.transform("nunique") == counted.label.nunique()
    ]
    if len(everywhere):
        _draw_table1(page, everywhere, paper, split)
    else:
        page.note_absent(
            "Table 1", f"no text but {TUNING_TEXT}, which the paper tuned on, has all systems"
        )
    for name, rows in (("3", ~summary.label.isin(MODELS)), ("4", summary.label.isin(MODELS))):
        if rows.any():
            means = average(counted[counted.label.isin(summary.label[rows])], MEAN, "text")
            caption = (
                f"Table {name}. Each mean is over its column's texts but {TUNING_TEXT}. "
                "G is greedy, B beam, F the lexical filter and A attention. "
                "The published column for rules is Norma's."
            )
            page.add_accuracies(
                f"table{name}", caption, pd.concat([summary[rows], means]), ["text"]
            )
    reachable = (
        metrics.query("subset == 'all' and text != @TUNING_TEXT").groupby("text").reachable.mean()
    )
    if reachable.notna().any():
        name = "unreachable targets, %"
        page.add_claim(
            "The filter loses few targets",
            name,
            100 * (1 - reachable.mean()),
            published.read_statistic(name),
        )
    attention.draw(page, tables, TUNING_TEXT)


def _name_texts(table: pd.DataFrame) -> pd.DataFrame:
    """A dataset that is not divided into texts counts as one."""
    return (
        table.assign(text=table.text.where(table.text != "", table.dataset))
        if "text" in table
        else table
    )


def _draw_table1(page: ReportPage, texts: pd.DataFrame, paper: pd.DataFrame, split: str) -> None:
    means = average(texts, MEAN, "text")
    printed = paper.loc[paper.text == MEAN, ["text", "label", "published"]]
    if set(texts.text) == set(paper.text) - {MEAN, TUNING_TEXT}:
        # The printed means are of the same texts, and cover the rows that Table 4 lacks here.
        means = published.add_published(
            means.drop(columns="published"), printed, ["text", "label"], split
        )
        others = []
    else:
        others = [printed.assign(text="the paper's 43 texts")]
    ours = means.assign(text=f"mean of {texts.text.nunique()} texts")
    caption = f"Table 1, over the texts that have all systems: {means.members.iloc[0]}."
    page.add_accuracies("table1", caption, pd.concat([ours, *others]), ["label"], "text")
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
    page.add_figure("systems", "Table 1 as a figure.", figure, means)
    rows = means.set_index("label")
    claim = "Multi-task learning learns what attention does"
    for statistic, better, worse, expected in (
        ("points from attention", "base B+F+A", "base B+F", 1),
        ("points from multi-task learning", "MTL B+F", "base B+F", 1),
        ("points from attention on top of multi-task learning", "MTL B+F+A", "MTL B+F", -1),
    ):
        if {better, worse} <= set(rows.index):
            gain, low, high = gain_interval(texts, better, worse, "text")
            theirs = rows.published[better] - rows.published[worse]
            holds = judge_claim(low, high, theirs, expected)
            page.add_claim(claim, statistic, format_interval(gain, low, high), theirs, holds)


REPORT = ReportKind(draw, baseline="base B+F", measure=tabulate_probes)
