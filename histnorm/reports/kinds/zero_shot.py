"""Normalizing with no pairs of the target language (2019, Table 3)."""

from histnorm.reports import published
from histnorm.reports.kind import Report, Tables
from histnorm.reports.page import Page
from histnorm.reports.plots import grouped_bars
from histnorm.reports.summaries import MEAN, MICRO, summarize, with_averages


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
    for kind in (MICRO, MEAN) if MICRO in set(cells.dataset) else cells.dataset.unique():
        rows = cells[cells.dataset == kind].set_index("label")
        if {"zero-shot", "identity"} <= set(rows.index):
            ours, paper = (
                rows[c]["zero-shot"] - rows[c]["identity"] for c in ("accuracy", "published")
            )
            scope = f"{kind} of {rows.members.iloc[0]}" if "members" in rows else kind
            page.claim(
                "Zero-shot beats identity on average",
                f"points gained, {scope}",
                ours,
                paper,
                ours > 0,
            )


REPORT = Report(draw, baseline="identity")
