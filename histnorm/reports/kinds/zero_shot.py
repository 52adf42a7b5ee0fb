"""Normalizing with no pairs of the target language (2019, Table 3)."""

from histnorm.reports import published
from histnorm.reports.kind import ReportKind, Tables
from histnorm.reports.page import ReportPage
from histnorm.reports.plots import plot_bars
from histnorm.reports.summaries import add_averages, gain_interval, summarize


def draw(page: ReportPage, tables: Tables) -> None:
    metrics = tables["metrics"].assign(train_size=0)
    summary = published.add_published(
        summarize(metrics), published.read_few_shot(), ["dataset", "label"], metrics.split.iloc[0]
    )
    cells = add_averages(summary)
    caption = (
        "Table 3. Published averages are recomputed from the paper's rows; its printed "
        "micro-averages do not follow from them."
    )
    page.add_accuracies("table3", caption, cells, ["dataset"])
    page.add_figure(
        "zero_shot",
        "Zero-shot models against identity.",
        plot_bars(cells, "accuracy", "published", page.dataset_name),
        cells,
    )
    if {"zero-shot", "identity"} <= set(summary.label):
        ours = gain_interval(summary, "zero-shot", "identity", "dataset")
        paper = summary.assign(accuracy=summary.published)
        theirs = gain_interval(paper, "zero-shot", "identity", "dataset").value
        statistic = f"points gained, mean of {' '.join(summary.dataset.unique())}"
        page.add_judged_claim("Zero-shot beats identity on average", statistic, ours, theirs)


REPORT = ReportKind(draw, baseline="identity")
