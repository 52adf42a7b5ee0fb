"""The analyses of the 2017 paper (Table 2, Figures 2 to 5, section 5)."""

import numpy as np
import pandas as pd

from histnorm.evaluation.significance import Estimate
from histnorm.reports import published
from histnorm.reports.kind import Tables
from histnorm.reports.page import ReportPage
from histnorm.reports.plots import make_legible, make_panels
from histnorm.reports.probes import FIGURE_4_TEXT, LONG_WORD, SAMPLE_COLUMNS, select_text
from histnorm.reports.styles import BLUE
from histnorm.reports.summaries import mean_interval

CLAIM = "Multi-task learning learns what attention does"


def draw(page: ReportPage, tables: Tables, tuning_text: str) -> None:
    if "agreement" not in tables:
        page.note_absent(
            "The analysis of section 5", "it needs a text's base, attention and multi-task models"
        )
        return

    def drop_tuning_text(name: str) -> pd.DataFrame:
        others = tables[name][tables[name].text != tuning_text]
        return others if len(others) else tables[name]

    def example(name: str, what: str, preferred: str = "M4") -> pd.DataFrame:
        table = tables.get(name, pd.DataFrame())
        if table.empty:
            page.note_absent(
                what, "the runs gave no example, or it was not kept because it quotes the corpus"
            )
            return table
        return select_text(table, preferred)

    rows = example("samples", "Table 2")
    if len(rows):
        caption = (
            f"Table 2: a random sample of words of {rows.text.iloc[0]} on which the models differ."
        )
        page.add_table("table2", caption, rows[["source", "target", *SAMPLE_COLUMNS]])
    for name, number, what in (
        ("character_map", 2, "character embeddings"),
        ("word_map", 3, "encoded words"),
    ):
        rows = example(name, f"Figure {number}")
        if len(rows):
            _draw_map(
                page, name, f"Figure {number}: t-SNE of the {what}, on {rows.text.iloc[0]}.", rows
            )
    shown = example("weight_differences", "Figure 4", FIGURE_4_TEXT)
    _draw_weight_maps(page, shown, tables["weight_correlation"])
    _draw_weight_correlations(page, drop_tuning_text("weight_correlation"))
    _draw_agreement(page, drop_tuning_text("agreement"))
    rows = example("saliency_example", "Figure 5")
    if len(rows):
        _draw_saliency_maps(page, rows)
    if len(tables.get("saliency", ())):
        _draw_saliency(page, drop_tuning_text("saliency"))


def _draw_map(page: ReportPage, name: str, caption: str, points: pd.DataFrame) -> None:
    figure, panels = make_panels(points.model.nunique(), height=2.6)
    for axes, (model, own) in zip(panels, points.groupby("model", sort=False), strict=True):
        axes.scatter(own.x, own.y, 5, BLUE)
        for point in own.itertuples():
            axes.annotate(
                make_legible(point.item), (point.x, point.y), (2, 2), textcoords="offset points"
            )
        axes.set(title=model, xticks=[], yticks=[])
        axes.margins(0.12)
    page.add_figure(name, caption, figure, points)


def _draw_weight_maps(page: ReportPage, shown: pd.DataFrame, correlations: pd.DataFrame) -> None:
    figure, panels = make_panels(2, across=1, height=1.7, wide=True)
    limit = np.percentile(np.abs(shown.attention_change), 99)
    for axes, model in zip(panels, ("attention", "MTL"), strict=True):
        changes = shown.pivot(index="symbol", columns="unit", values=f"{model}_change")
        image = axes.imshow(
            changes, cmap="cividis", vmin=-limit, vmax=limit, aspect="auto", interpolation="nearest"
        )
        axes.set(title=f"{model} − base", xlabel="decoder unit", ylabel="output symbol", yticks=[])
        axes.grid(False)
    figure.colorbar(image, ax=panels, shrink=0.7)
    own = shown.head(1).merge(correlations).iloc[0]
    caption = f"Figure 4: changes in the output layer on {own.text}; r = {own.r:.3f}."
    page.add_figure("weight_changes", caption, figure, shown)


def _draw_weight_correlations(page: ReportPage, by_text: pd.DataFrame) -> None:
    caption = (
        "Correlation of the weight changes. Both subtract the base model, so they correlate even "
        "with units mismatched."
    )
    page.add_table("weight_correlation", caption, by_text.drop(columns=["dataset", "split"]))
    statistics = {"mean r": by_text.r.mean(), "standard deviation of r": by_text.r.std()}
    for name, value in statistics.items():
        statistic = f"weight changes: {name}"
        page.add_claim(CLAIM, statistic, value, published.read_statistic(statistic))
    page.add_claim(
        CLAIM,
        "weight changes: mean r with units mismatched",
        by_text.r_with_units_mismatched.mean(),
        None,
    )


def _draw_agreement(page: ReportPage, agreement: pd.DataFrame) -> None:
    means = agreement.select_dtypes("number").mean()
    rows = pd.DataFrame(
        {
            "statistic": means.index,
            "ours": means.to_numpy(),
            "paper": means.index.map(published.read_statistic),
        }
    )
    page.add_table(
        "agreement",
        "Section 5.2: errors in 1,000 tokens, and Cohen's kappa on which tokens are right.",
        rows,
    )
    pairs = ["kappa, attention and MTL", "kappa, base and attention", "kappa, base and MTL"]
    if means[pairs].isna().any():
        page.note_absent(
            "The comparison of kappas", "two models are right on all tokens, or on none"
        )
        return
    rival = means[pairs[1:]].idxmax()
    lead = mean_interval(agreement[pairs[0]] - agreement[rival])
    paper = published.read_statistic(pairs[0]) - max(map(published.read_statistic, pairs[1:]))
    statistic = "kappa of attention and MTL, above the higher of each with base"
    page.add_judged_claim(CLAIM, statistic, lead, paper)


def _draw_saliency_maps(page: ReportPage, example: pd.DataFrame) -> None:
    figure, panels = make_panels(3, height=1.9)
    source, output = (example[side].iloc[0] for side in ("source", "output"))
    for axes, (model, own) in zip(panels, example.groupby("model", sort=False), strict=True):
        axes.imshow(own.pivot(index="row", columns="column", values="saliency"), cmap="Blues")
        axes.set_xticks(range(len(source) + 1), [*map(make_legible, source), "$"])
        axes.set_yticks(range(len(output) + 1), [*map(make_legible, output), "$"])
        axes.set(title=model, xlabel="input", ylabel="output")
        axes.grid(False)
    page.add_figure(
        "saliency_example",
        "Figure 5: first-derivative saliency; $ is the end symbol.",
        figure,
        example,
    )


def _draw_saliency(page: ReportPage, pairs: pd.DataFrame) -> None:
    long = f"from {LONG_WORD} characters"
    words = np.where(pairs.length >= LONG_WORD, long, f"below {LONG_WORD} characters")
    rows = (
        pairs.assign(words=words)
        .groupby(["words", "models"])
        .r.agg(mean_r="mean", deviation="std", types="size")
        .reset_index()
    )
    rows["paper"] = [
        published.read_statistic(f"saliency r, {row.models}, {row.words}")
        for row in rows.itertuples()
    ]
    page.add_table(
        "saliency",
        "Correlation of saliency maps, over word types on which the three models agree.",
        rows,
    )
    means = rows[rows.words == long].set_index("models")
    if len(means) == 3:
        own = means.loc["attention and MTL"]
        others = means.mean_r.drop("attention and MTL")
        rival = means.loc[others.idxmax()]
        lead = own.mean_r - rival.mean_r
        spread = 1.96 * np.hypot(*(row.deviation / np.sqrt(row.types) for row in (own, rival)))
        paper = own.paper - means.paper[others.index].max()
        statistic = f"saliency r of attention and MTL, above the higher of each with base, {long}"
        page.add_judged_claim(CLAIM, statistic, Estimate(lead, lead - spread, lead + spread), paper)
