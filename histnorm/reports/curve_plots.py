"""Learning curves: a value against the number of training tokens."""

from collections.abc import Callable
from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from histnorm.reports.plots import add_legend, make_panels
from histnorm.reports.styles import GREY, PUBLISHED, choose_styles
from histnorm.reports.summaries import WHOLE

CURVE_KEY = (
    "A curve has the same chunks at every size. A point with several chunks or seeds has a bar "
    "for its 95% interval."
)
OFF_AXIS = 3.5  # "none" and "all" stand this factor beyond the sizes, behind a dotted line
MOST_TICKS = 5
MOST_SERIES_IN_A_COLUMN = 8


def plot_curves(
    cells: pd.DataFrame,
    by: str,
    value: str,
    title: Callable[[str], str],
    across: int = 3,
    height: float = 2.0,
) -> Figure:
    """A panel for each value of `by`, with a line for each system and for what was published."""
    points = _list_points(cells, value)
    groups = list(points.groupby(by, sort=False))
    styles = choose_styles(points.dropna(subset="y").series)
    figure, panels = make_panels(
        len(groups), across, height, wide=len(styles) > MOST_SERIES_IN_A_COLUMN
    )
    for number, (axes, (name, own)) in enumerate(zip(panels, groups, strict=True)):
        _draw_panel(axes, own, styles)
        axes.set(
            title=title(str(name)),
            xlabel="training tokens" if number >= len(groups) - across else "",
            ylabel="" if number % across else f"{value.replace('_', ' ')} (%)",
        )
    add_legend(figure)
    return figure


def members_title(members: str) -> str:
    names = members.split()
    return ", ".join(names) if len(names) <= 3 else f"{len(names)} datasets"


def _list_points(cells: pd.DataFrame, value: str) -> pd.DataFrame:
    """A row for each point, with its `series`, its `y` and its `error`."""
    published = "published" if value == "accuracy" else f"published_{value}"
    interval = "interval" if value == "accuracy" else f"{value}_interval"
    nothing = float("nan")
    ours = cells.assign(
        series=cells.label, y=cells.get(value, nothing), error=cells.get(interval, nothing)
    )
    theirs = cells.assign(
        series=cells.label + PUBLISHED, y=cells.get(published, nothing), error=nothing
    )
    points = pd.concat([ours, theirs.dropna(subset="y")], ignore_index=True)
    # One dataset's whole split has a size of its own. A mean over datasets has none.
    if "train_tokens" in points:
        sized = (points.train_size == WHOLE) & points.train_tokens.notna()
        points.loc[sized, "train_size"] = points.train_tokens[sized].astype(int)
    return points


def _draw_panel(axes: Axes, points: pd.DataFrame, styles: dict[str, dict[str, Any]]) -> None:
    on_axis = points.train_size.between(1, WHOLE - 1)
    sizes = sorted(points.train_size[on_axis].unique())
    places = {0: min(sizes, default=1) / OFF_AXIS, WHOLE: max(sizes, default=1) * OFF_AXIS}
    points = points.assign(x=points.train_size.map(lambda size: places.get(size, size)))
    measured = points.assign(on_axis=on_axis).dropna(subset="y")
    for series, own in measured.groupby("series", sort=False):
        line = own.sort_values("x")
        style = styles[str(series)]
        if str(series).endswith(PUBLISHED):
            style = style | {"ls": (0, (2.5, 1.5)), "lw": 0.9, "mfc": "white", "mew": 0.8}
        joined = line[line.on_axis]
        apart = line[~line.on_axis]
        markers_only: dict[str, Any] = style | {"ls": ""}
        axes.plot(joined.x, joined.y, label=series, **(style if len(joined) > 1 else markers_only))
        axes.plot(apart.x, apart.y, **markers_only)
        spread = line.dropna(subset="error")
        if len(spread):
            axes.errorbar(
                spread.x, spread.y, spread.error, fmt="none", color=style["color"], lw=0.6
            )

    ticks = {size: _abbreviate_size(size) for size in _choose_ticks(sizes)}
    for size, name, factor in ((0, "none", OFF_AXIS**0.5), (WHOLE, "all", OFF_AXIS**-0.5)):
        if (points.train_size == size).any():
            ticks[places[size]] = name
            axes.axvline(places[size] * factor, color=GREY, ls=":", lw=0.8)
    axes.set_xscale("log")
    axes.set_xticks(list(ticks), list(ticks.values()))
    axes.minorticks_off()


def _choose_ticks(sizes: list[Any]) -> list[Any]:
    if len(sizes) <= MOST_TICKS:
        return sizes
    powers = [10**n for n in range(10) if sizes[0] <= 10**n <= sizes[-1]]
    return powers if len(powers) > 1 else sizes[::3]


def _abbreviate_size(size: int) -> str:
    return f"{size / 1000:.3g}k" if size >= 1000 else str(size)
