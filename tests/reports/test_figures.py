import pandas as pd
import pytest
from matplotlib.colors import to_hex

from histnorm.reports.curve_plots import plot_curves
from histnorm.reports.plots import make_legible, make_panels, name_points
from histnorm.reports.styles import PUBLISHED, USUAL_LOOKS, choose_styles
from histnorm.reports.summaries import WHOLE


def curves(labels, sizes, **columns):
    rows = [(label, size, 50 + n) for n, label in enumerate(labels) for size in sizes]
    cells = pd.DataFrame(rows, columns=["label", "train_size", "accuracy"])
    return plot_curves(cells.assign(dataset="a", **columns), "dataset", "accuracy", str)


def test_no_two_series_share_a_colour():
    names = [*USUAL_LOOKS, *(f"mine {n}" for n in range(20))]
    assert len({to_hex(look["color"]) for look in choose_styles(names).values()}) == len(names)


@pytest.mark.parametrize("labels", [["W" * 20, "M" * 20], ["a long name " * 12], list("abcdefgh")])
def test_no_legend_is_cut_off(labels):
    figure = curves(labels, [100, 1000])
    figure.draw_without_rendering()
    box = figure.legends[0].get_window_extent()
    assert figure.bbox.contains(box.x0, box.y0) and figure.bbox.contains(box.x1, box.y1)


def test_every_point_has_a_marker_and_an_error_bar_and_the_whole_split_its_own_size():
    figure = curves(["identity"], [0, 100, WHOLE], train_tokens=[0, 100, 730], interval=1.0)
    joined, apart = figure.axes[0].lines[:2]
    assert list(joined.get_xdata()) == [100, 730] and len(apart.get_xdata()) == 1
    assert joined.get_marker() == apart.get_marker() == "|" and joined.get_markevery() is None
    assert len(figure.axes[0].collections[0].get_segments()) == 3


def test_a_system_that_is_only_published_has_one_entry_in_the_legend():
    figure = curves(["Norma"], [100, 1000], accuracy=float("nan"), published=40.0)
    assert [text.get_text() for text in figure.legends[0].texts] == ["Norma" + PUBLISHED]


def test_a_mean_of_whole_splits_has_no_size_and_joins_no_line():
    figure = curves(["lookup"], [100, 1000, WHOLE], published=40.0)
    assert list(figure.axes[0].lines[0].get_xdata()) == [100, 1000]
    assert [tick.get_text() for tick in figure.axes[0].get_xticklabels()] == ["100", "1k", "all"]
    assert [t.get_text() for t in figure.legends[0].texts] == ["lookup", "lookup" + PUBLISHED]


def test_a_letter_that_the_font_lacks_is_labelled_by_its_code_point():
    assert make_legible("vnſ\ua75dā") == "vnſ<U+A75D>ā"


def test_names_of_close_points_do_not_cover_each_other():
    figure, [axes] = make_panels()
    x = [0, 0.49, 0.5, 0.51, 1]
    y = [0, 0.5, 0.5, 0.5, 1]
    axes.scatter(x, y)
    name_points(axes, ["hu", "de_r", "pt", "sv", "sl_g"], x, y)
    figure.draw_without_rendering()
    boxes = [text.get_window_extent() for text in axes.texts]
    assert [box.count_overlaps(boxes) for box in boxes] == [1] * 5
    assert boxes[1].x1 < boxes[3].x0  # on their own points' sides
