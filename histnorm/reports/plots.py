"""The kinds of plot that several reports use, sized for a two-column paper."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import findfont, get_font

from histnorm.reports.labels import BLACK, style

COLUMN, PAGE = 3.3, 6.9  # inches
THEME = {
    **sns.axes_style("ticks"),
    "font.family": "DejaVu Sans",
    "font.size": 8,
    "axes.titlesize": 8,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.axisbelow": True,
    "grid.color": "#ebebeb",
    "legend.frameon": False,
    "legend.fontsize": 7,
    "xtick.labelsize": 7,
    "ytick.labelsize": 7,
    "lines.linewidth": 1.1,
    "lines.markersize": 3.5,
    "pdf.fonttype": 42,
    "text.parse_math": False,
}


def panels(
    count: int = 1, across: int = 3, height: float = 2.0, wide: bool = False
) -> tuple[Figure, list[Axes]]:
    across = min(across, count)
    down = math.ceil(count / across)
    figure = Figure(
        (PAGE if wide or across > 1 else COLUMN, height * down + 0.7), layout="constrained"
    )
    return figure, [figure.add_subplot(down, across, index + 1) for index in range(count)]


def legible(text: str) -> str:
    """Rare historical letters that the font lacks become code points, not identical boxes."""
    font = get_font(findfont(THEME["font.family"]))
    return "".join(c if font.get_char_index(ord(c)) else f"<U+{ord(c):04X}>" for c in text)


def add_legend(figure: Figure) -> None:
    entries: dict[str, Any] = {}
    for axes in figure.axes:
        handles, labels = axes.get_legend_handles_labels()
        entries |= dict(zip(labels, handles, strict=True))
    longest = max(map(len, entries), default=1)
    across = max(1, int(figure.get_figwidth() / (0.55 + 0.055 * longest)))
    figure.legend(list(entries.values()), list(entries), loc="outside lower center", ncols=across)


def size_axis(axes: Axes, sizes: Sequence[int]) -> None:
    ticks = sorted(set(sizes))
    ticks = (
        ticks if len(ticks) <= 5 else [size for size in ticks if str(size)[0] == "1"] or ticks[::3]
    )
    axes.set_xscale("log")
    axes.set_xticks(ticks, [f"{size:,}" for size in ticks])
    axes.minorticks_off()


def draw_curves(axes: Axes, cells: pd.DataFrame, value: str) -> None:
    """A line for each system. It breaks where an average's members change."""
    cells = cells[cells.train_size > 0].sort_values("train_size", kind="stable")
    for label, own in cells.groupby("label", sort=False):
        look = style(str(label))
        stretches = own.groupby("members", sort=False) if "members" in own else [("", own)]
        for _, part in stretches:
            if value in part and part[value].notna().any():
                axes.plot(part.train_size, part[value], label=label, **look)
            if value == "accuracy" and part.interval.notna().any():
                low, high = part.accuracy - part.interval, part.accuracy + part.interval
                axes.fill_between(part.train_size, low, high, color=look["color"], alpha=0.15, lw=0)
            published = "published" if value == "accuracy" else f"published_{value}"
            if published in part and (known := part.dropna(subset=published)).size:
                lone: dict[str, Any] = (
                    {"marker": look["marker"] or "_", "mfc": "white", "ms": 4.5}
                    if len(known) == 1
                    else {}
                )
                axes.plot(
                    known.train_size,
                    known[published],
                    "--",
                    lw=0.9,
                    color=look["color"],
                    label=f"{label}, published",
                    **lone,
                )
    size_axis(axes, cells.train_size.tolist())
    if "members" in cells and cells.members.nunique() > 1:
        for size, members in cells.groupby("train_size").members.first().items():
            axes.text(
                size,
                1,
                str(len(members.split())),
                transform=axes.get_xaxis_transform(),
                ha="center",
                va="top",
                size=6,
                color="grey",
            )


def curve_panels(
    cells: pd.DataFrame, by: str, value: str, title: Callable[[str], str], across: int = 3
) -> Figure:
    groups = list(cells.groupby(by, sort=False))
    figure, grid = panels(len(groups), across, wide=cells.label.nunique() > 8)
    for number, (axes, (name, own)) in enumerate(zip(grid, groups, strict=True)):
        draw_curves(axes, own, value)
        axes.set(
            title=title(str(name)),
            xlabel="training tokens" if number >= len(groups) - across else "",
            ylabel="" if number % across else f"{value.replace('_', ' ')} (%)",
        )
    add_legend(figure)
    return figure


def grouped_bars(
    cells: pd.DataFrame, value: str, published: str, title: Callable[[str], str]
) -> Figure:
    """A group for each dataset and a bar for each system. A dash is the published value."""
    datasets, labels = list(dict.fromkeys(cells.dataset)), list(dict.fromkeys(cells.label))
    figure, [axes] = panels(wide=len(datasets) > 3)
    width = 0.8 / len(labels)
    for number, label in enumerate(labels):
        own = cells[cells.label == label]
        x = np.array([datasets.index(d) for d in own.dataset]) + (number + 0.5) * width - 0.4
        error: Any = own.interval if value == "accuracy" and own.interval.notna().any() else None
        axes.bar(x, own[value], width, yerr=error, label=label, color=style(label)["color"])
        if own[published].notna().any():
            axes.plot(x, own[published], "_", color=BLACK, ms=6, mew=1.2, label="published")
    axes.axhline(0, color=BLACK, lw=0.6)
    axes.set_xticks(range(len(datasets)), [title(d).replace("-", "-\n") for d in datasets])
    axes.set_ylabel(f"{value.replace('_', ' ')} (%)")
    axes.grid(False, axis="x")
    add_legend(figure)
    return figure
