"""The kinds of plot that several reports use, sized for a two-column paper."""

import math
import textwrap
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import findfont, get_font
from matplotlib.transforms import Bbox

from histnorm.reports.styles import BLACK, GREY, choose_styles

COLUMN = 3.03  # inches: the 7.7 cm of a column of an ACL page
PAGE = 6.29  # its 16 cm
LEGEND_ROOM = 0.35  # inches that every figure has; a taller legend makes the figure taller
MOST_COLUMNS = 6  # of a legend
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
    "lines.markersize": 3,
    "hatch.linewidth": 0.4,
    "legend.handlelength": 2.6,
    "pdf.fonttype": 42,
    "text.parse_math": False,
}


def make_panels(
    count: int = 1, across: int = 3, height: float = 2.0, wide: bool = False
) -> tuple[Figure, list[Axes]]:
    across = min(across, count)
    down = math.ceil(count / across)
    figure = Figure(
        (PAGE if wide or across > 1 else COLUMN, height * down + 0.7), layout="constrained"
    )
    return figure, [figure.add_subplot(down, across, index + 1) for index in range(count)]


def make_legible(text: str) -> str:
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
        options.sort(key=lambda text: _count_overlaps(text.get_window_extent(), others))
        written.append(options[0].get_window_extent())
        for text in options[1:]:
            text.remove()


def _count_overlaps(box: Bbox, others: list[Bbox]) -> list[int]:
    """How many it covers, then how many are within a few pixels."""
    return [box.padded(pixels).count_overlaps(others) for pixels in (0, 2, 4, 6)]


def add_legend(figure: Figure) -> None:
    entries: dict[str, Any] = {}
    for axes in figure.axes:
        handles, labels = axes.get_legend_handles_labels()
        entries |= dict(zip(labels, handles, strict=True))
    # As many columns as fit. If not even one does, the names are wrapped ever narrower.
    unwrapped = max(map(len, entries), default=1)
    layouts = [(across, unwrapped) for across in range(min(len(entries), MOST_COLUMNS), 0, -1)]
    layouts += [(1, characters) for characters in range(90, 0, -10) if characters < unwrapped]
    for across, characters in layouts:
        names = [textwrap.fill(name, characters) for name in entries]
        legend = figure.legend(entries.values(), names, loc="outside lower center", ncols=across)
        box = legend.get_window_extent()
        if box.width / figure.dpi <= figure.get_figwidth() - 0.1:
            added_height = max(0, box.height / figure.dpi - LEGEND_ROOM)
            figure.set_figheight(figure.get_figheight() + added_height)
            return
        legend.remove()


def plot_bars(
    cells: pd.DataFrame, value: str, published: str, title: Callable[[str], str]
) -> Figure:
    """A group for each dataset and a bar for each system. A dash is the published value."""
    datasets = list(dict.fromkeys(cells.dataset))
    labels = list(dict.fromkeys(cells.label))
    figure, [axes] = make_panels(wide=len(datasets) > 3)
    width = 0.8 / len(labels)
    styles = choose_styles(labels)
    interval = "interval" if value == "accuracy" else f"{value}_interval"
    for number, label in enumerate(labels):
        part = cells[cells.label == label]
        x = np.array([datasets.index(d) for d in part.dataset]) + (number + 0.5) * width - 0.4
        error: Any = part[interval] if part[interval].notna().any() else None
        fill = {"color": styles[label]["color"], "hatch": HATCHES[number % len(HATCHES)]}
        bars = {"yerr": error, "error_kw": {"lw": 0.6, "ecolor": GREY}}
        axes.bar(x, part[value], width, label=label, edgecolor="white", lw=0, **fill, **bars)
        if part[published].notna().any():
            axes.plot(x, part[published], "_", color=BLACK, ms=6, mew=1.2, label="published")
    axes.axhline(0, color=BLACK, lw=0.6)
    axes.set_xticks(range(len(datasets)), [title(d).replace("-", "-\n") for d in datasets])
    axes.set_ylabel(f"{value.replace('_', ' ')} (%)")
    axes.grid(False, axis="x")
    add_legend(figure)
    return figure
