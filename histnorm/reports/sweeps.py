"""Two more axes that any experiment may have: a swept setting, and the dataset trained on."""

import json

import pandas as pd

from histnorm.benchmark.labels import TRAINED_ON
from histnorm.reports.curve_plots import members_title
from histnorm.reports.page import ReportPage
from histnorm.reports.plots import add_legend, make_panels
from histnorm.reports.styles import choose_styles
from histnorm.reports.summaries import CELL, MEAN, average_curves, size_name, summarize


def draw_sweeps(page: ReportPage, metrics: pd.DataFrame) -> None:
    swept = metrics[metrics.sweep != ""]
    points = dict(zip(swept.label, map(json.loads, swept.sweep), strict=True))
    for setting in dict.fromkeys(name for point in points.values() for name in point):
        value_of = {label: point[setting] for label, point in points.items() if setting in point}
        curves = average_curves(summarize(swept[swept.label.isin(value_of)]), MEAN)
        if curves:
            means = curves[0]  # over all datasets
            cells = means.assign(
                value=means.label.map(value_of), label=_strip_setting(means.label, setting)
            )
            _draw_sweep(page, setting, cells)


def _strip_setting(labels: pd.Series, setting: str) -> pd.Series:
    """`smt [a=1; b=2]` without `a` is `smt [b=2]`."""
    bare = labels.str.replace(rf"(?<=\[){setting}=[^;\]]*(; )?|; {setting}=[^;\]]*", "", regex=True)
    return bare.str.replace(" []", "")


def _draw_sweep(page: ReportPage, setting: str, cells: pd.DataFrame) -> None:
    where = f"Accuracy by {setting}, as means over {members_title(cells.members.iloc[0])}."
    shown = cells.assign(value=cells.value.astype(str))
    rivals = shown.assign(system=shown.label, label=shown.value)
    page.add_accuracies(f"sweep_{setting}", where, rivals, ["system", "train_size"])
    numeric = pd.api.types.is_any_real_numeric_dtype(cells.value)
    sizes = cells.train_size.map(size_name)
    lines = (cells if numeric else shown).assign(line=cells.label + ", " + sizes + " tokens")
    figure, [axes] = make_panels()
    styles = choose_styles(lines.line)
    if numeric:
        lines = lines.sort_values("value")
    for name, line in lines.groupby("line", sort=False):
        errors = line.interval if line.interval.notna().any() else None
        axes.errorbar(line.value, line.accuracy, errors, label=name, **styles[str(name)])
    if numeric:
        axes.set_xscale("log" if 0 < 8 * cells.value.min() <= cells.value.max() else "linear")
        axes.set_xticks(cells.value.unique(), [f"{value:g}" for value in cells.value.unique()])
        axes.minorticks_off()
    axes.set(xlabel=setting, ylabel="accuracy (%)")
    add_legend(figure)
    page.add_figure(f"sweep_{setting}", f"{where} Bars are 95% intervals.", figure, shown)


def draw_transfer(page: ReportPage, metrics: pd.DataFrame) -> None:
    trained = metrics[metrics.trained_on != ""]
    if (trained.trained_on == trained.dataset).all():
        return
    cells = summarize(trained, by=[*CELL, "trained_on"])
    origins = zip(cells.label, cells.trained_on, strict=True)
    cells["system"] = [label.removesuffix(TRAINED_ON + origin) for label, origin in origins]
    moved = cells.system[cells.trained_on != cells.dataset]
    cells = cells[cells.system.isin(moved)].sort_values(["system", "train_size", "trained_on"])
    caption = "Transfer: trained on the row's datasets, and scored on the column's."
    page.add_accuracies(
        "transfer", caption, cells, ["system", "train_size", "trained_on"], "dataset"
    )
