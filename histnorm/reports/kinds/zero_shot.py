"""Normalizing with no pairs of the target language (2019, Table 3)."""

from histnorm.reports import published
from histnorm.reports.claims import verdict, with_interval
from histnorm.reports.kind import Report, Tables
from histnorm.reports.page import Page
from histnorm.reports.plots import grouped_bars
from histnorm.reports.summaries import gain_interval, summarize, with_averages


def draw(page: Page, tables: Tables) -> None:
    metrics = tables["metrics"].assign(train_size=0)
    summary = published.beside(
        summarize(metrics), published.few_shot(), ["dataset", "label"], metrics.split.iloc[0]
    )
    cells = with_averages(summary)
    caption = (
        "Table 3. Published averages are recomputed from the paper's rows; its printed "
        "micro-averages do not follow from them."
    )
    page.accuracies("table3", caption, cells, ["dataset"])
    page.figure(
        "zero_shot",
        "Zero-shot models against identity.",
        grouped_bars(cells, "accuracy", "published", page.name),
        cells,
    )
    if {"zero-shot", "identity"} <= set(summary.label):
        gain, low, high = gain_interval(summary, "zero-shot", "identity", "dataset")
        paper = gain_interval(
            summary.assign(accuracy=summary.published), "zero-shot", "identity", "dataset"
        )[0]
        found = with_interval(gain, low, high), paper, verdict(low, high, paper)
        statistic = f"points gained, mean of {' '.join(summary.dataset.unique())}"
        page.claim("Zero-shot beats identity on average", statistic, *found)


REPORT = Report(draw, baseline="identity")
