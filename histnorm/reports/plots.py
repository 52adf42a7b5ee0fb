"""The kinds of plot that several reports use, sized for a two-column paper."""

import math
from collections.abc import Callable, Iterable
from itertools import accumulate
from typing import Any

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import findfont, get_font
from matplotlib.transforms import Bbox

from histnorm.reports.labels import BLACK, DASHES, styles
from histnorm.reports.summaries import WHOLE

COLUMN = 3.03
PAGE = 6.29
LEGEND_ROW = 0.15  # inches; an ACL page has 7.7 and 16 cm
UNCROWDED_LINES = 4
HATCHES = ("", "////", "....", "xxxx", "\\\\\\\\")  # tell bars apart in grey
NAME_PLACES = (  # offset in points and alignment, the best first
    ((3, 2), "left", "bottom"),
    ((-3, 2), "right", "bottom"),
    ((3, -2), "left", "top"),
    ((-3, -2), "right", "top"),
    ((0, 4), "center", "bottom"),
    ((0, -4), "center", "top"),
)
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
    "hatch.linewidth": 0.4,
    "legend.handlelength": 2.6,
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


def name_points(axes: Axes, names: Iterable[str], x: Iterable[float], y: Iterable[float]) -> None:
    """Each name goes where it is clearest of other names and points."""
    points = list(zip(x, y, strict=True))
    axes.autoscale_view()
    marks = [Bbox([centre, centre]) for centre in axes.transData.transform(points)]
    written: list[Bbox] = []
    for name, point, mark in zip(names, points, marks, strict=True):
        others = [box for box in marks if box is not mark] + written
        options = [
            axes.annotate(name, point, offset, textcoords="offset points", size=6, ha=ha, va=va)
            for offset, ha, va in NAME_PLACES
        ]
        options.sort(key=lambda text: _crowding(text.get_window_extent(), others))
        written.append(options[0].get_window_extent())
        for text in options[1:]:
            text.remove()


def _crowding(box: Bbox, others: list[Bbox]) -> list[int]:
    """How many it covers, then how many are within a few pixels."""
    return [box.padded(pixels).count_overlaps(others) for pixels in (0, 2, 4, 6)]


def add_legend(figure: Figure) -> None:
    entries: dict[str, Any] = {}
    for axes in figure.axes:
        handles, labels = axes.get_legend_handles_labels()
        entries |= dict(zip(labels, handles, strict=True))
    lengths = sorted(map(len, entries), reverse=True)  # the longest may each be in another column
    widths = accumulate(0.45 + 0.052 * length for length in lengths)
    across = max(1, sum(width <= figure.get_figwidth() for width in widths))
    figure.legend(list(entries.values()), list(entries), loc="outside lower center", ncols=across)
    rows = math.ceil(len(entries) / across)
    figure.set_figheight(figure.get_figheight() + LEGEND_ROW * max(0, rows - 2))


def positions(sizes: pd.Series) -> pd.Series:
    """The whole split stands to the right of all other sizes."""
    return sizes.mask(sizes == WHOLE, 4 * max(sizes[sizes < WHOLE], default=1))


def size_axis(axes: Axes, sizes: pd.Series) -> None:
    ticks = sizes.drop_duplicates().sort_values()
    if len(ticks) > 5:
        round_ones = ticks.astype(str).str.fullmatch("10*") | (ticks == ticks.max())
        ticks = ticks[round_ones] if round_ones.sum() > 1 else ticks[::3]
    axes.set_xscale("log")
    axes.set_xticks(positions(sizes)[ticks.index], list(map(_short_size, ticks)))
    axes.minorticks_off()


def _short_size(size: int) -> str:
    return "all" if size == WHOLE else f"{size / 1000:g}k" if size >= 1000 else str(size)


def draw_curves(axes: Axes, cells: pd.DataFrame, value: str, looks: dict[str, Any]) -> None:
    """A line for each system, and a dashed one for what was published of it."""
    cells = cells[cells.train_size > 0].sort_values("train_size", kind="stable")
    cells = cells.reset_index(drop=True)
    cells["x"] = positions(cells.train_size)
    published = "published" if value == "accuracy" else f"published_{value}"
    points = cells.dropna(subset=value).label.value_counts() if value in cells else pd.Series()
    crowded = (points > 1).sum() > UNCROWDED_LINES
    for number, (label, line) in enumerate(cells.groupby("label", sort=False)):
        look = looks[str(label)]
        if value in line and line[value].notna().any():
            # Lines that run together take turns with their markers.
            every = (number % 3, 3) if crowded and len(line) > 4 else None
            axes.plot(line.x, line[value], label=label, markevery=every, **look)
        if value == "accuracy" and "interval" in line and line.interval.notna().any():
            low = line.accuracy - line.interval
            high = line.accuracy + line.interval
            axes.fill_between(line.x, low, high, color=look["color"], alpha=0.15, lw=0)
        if published in line and (known := line.dropna(subset=published)).size:
            lone = {"marker": look["marker"] or "_", "mfc": "white", "ms": 4.5, "ls": ""}
            dashed = {"ls": DASHES.get(str(label), (0, (2.5, 1.5))), "lw": 0.9}
            shape: Any = lone if len(known) == 1 else dashed
            name = f"{label}, published"
            axes.plot(known.x, known[published], color=look["color"], label=name, **shape)
    size_axis(axes, cells.train_size)


def members_title(members: str) -> str:
    names = members.split()
    return ", ".join(names) if len(names) <= 5 else f"{len(names)} datasets"


def curve_panels(
    cells: pd.DataFrame, by: str, value: str, title: Callable[[str], str], across: int = 3
) -> Figure:
    groups = list(cells.groupby(by, sort=False))
    looks = styles(cells.label)
    figure, grid = panels(len(groups), across, wide=cells.label.nunique() > 8)
    for number, (axes, (name, part)) in enumerate(zip(grid, groups, strict=True)):
        draw_curves(axes, part, value, looks)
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
    datasets = list(dict.fromkeys(cells.dataset))
    labels = list(dict.fromkeys(cells.label))
    figure, [axes] = panels(wide=len(datasets) > 3)
    width = 0.8 / len(labels)
    looks = styles(labels)
    for number, label in enumerate(labels):
        part = cells[cells.label == label]
        x = np.array([datasets.index(d) for d in part.dataset]) + (number + 0.5) * width - 0.4
        error: Any = part.interval if value == "accuracy" and part.interval.notna().any() else None
        fill = {"color": looks[label]["color"], "hatch": HATCHES[number % len(HATCHES)]}
        axes.bar(x, part[value], width, yerr=error, label=label, edgecolor="white", lw=0, **fill)
        if part[published].notna().any():
            axes.plot(x, part[published], "_", color=BLACK, ms=6, mew=1.2, label="published")
    axes.axhline(0, color=BLACK, lw=0.6)
    axes.set_xticks(range(len(datasets)), [title(d).replace("-", "-\n") for d in datasets])
    axes.set_ylabel(f"{value.replace('_', ' ')} (%)")
    axes.grid(False, axis="x")
    add_legend(figure)
    return figure
