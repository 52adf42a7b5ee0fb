import numpy as np
import pandas as pd
import pytest

from histnorm.evaluation.metrics import calibration, error_reduction, score
from histnorm.evaluation.significance import compare, holm
from histnorm.reports import published
from histnorm.reports.plots import make_legible, make_panels, name_points
from histnorm.reports.summaries import (
    MICRO,
    add_averages,
    add_error_reduction,
    average,
    keep_complete,
)
from tests.helpers.support import ROOT


def test_metrics():
    scores = score(
        ["vnd", "in", "jn", "a"],
        ["und", "in", "ihn", "a"],
        ["und", "in", "in", "xyz"],
        np.array([1, 0, 1, 0], bool),
    )
    assert {name: (s["tokens"], s["correct"]) for name, s in scores.items()} == dict.fromkeys(
        scores, (2, 1)
    ) | {"all": (4, 2)}
    assert scores["all"]["cer"] == pytest.approx((1 / 3 + 3) / 4)
    assert (scores["known"]["cer"], scores["identity"]["cer"]) == pytest.approx((1 / 6, 1.5))
    measured = calibration(np.array([1.0, 0.9, 0.25, 0.25]), np.array([1, 0, 1, 0], bool))
    assert list(measured.values()) == pytest.approx([(0.9 + 0.5) / 4, 0.5, 0.5])


def test_micro_averages_and_error_reduction_are_those_of_the_papers_table_2(monkeypatch):
    monkeypatch.chdir(ROOT)
    rows = published.read_few_shot().rename(columns={"published": "accuracy"})
    micro = average(rows, MICRO)
    printed = {
        "single-task": 64.46,
        "autoencoding": 67.46,
        "lemmatization": 66.47,
        "g2p": 65.79,
        "all tasks": 67.04,
    }
    assert dict(zip(micro.label[:5], micro.accuracy, strict=False)) == pytest.approx(
        printed, abs=0.006
    )
    gains = (
        add_error_reduction(pd.concat([rows, micro]), "single-task")
        .set_index(["dataset", "label"])
        .error_reduction
    )
    assert gains[MICRO, "autoencoding"] == pytest.approx(100 * 3.00 / 35.54, abs=0.03)
    assert gains["hu", "all tasks"] == pytest.approx(-100 * 3.80 / 57.56)
    assert np.isnan(error_reduction(100, 100))


def test_an_average_takes_only_datasets_that_have_every_system():
    rows = pd.DataFrame(
        {"dataset": list("aabbc"), "label": list("xyxyx"), "accuracy": [10, 20, 30, 40, 99]}
    )
    cells = add_averages(rows.assign(train_size=1, tokens=[1, 1, 3, 3, 1])).set_index(
        ["dataset", "label"]
    )
    assert (
        cells.accuracy["mean", "x"],
        cells.accuracy[MICRO, "x"],
        cells.members["mean", "x"],
    ) == (20, 25, "a b")


def test_one_frequent_word_convinces_mcnemar_but_not_the_bootstrap():
    types = np.array([0] * 50 + list(range(1, 451)))
    worse, all_right = (types != 0)[None, None], np.ones((1, 1, 500), bool)
    result = compare(all_right, worse, types)
    assert result.difference == 10 and result.p_mcnemar < 1e-10 and result.p > 0.1
    assert compare(all_right, worse, np.arange(500)).p < 1e-10
    assert compare(all_right, all_right, types) == (0, 0, 0, 1, 1)


def test_the_bootstrap_counts_the_spread_over_seeds():
    half = np.arange(1000) < 500
    first = np.array([[np.ones(1000, bool), half, np.arange(1000) < 300]])
    assert compare(first, np.array([[half] * 3]), np.arange(1000)).low < 0


def test_holm():
    assert holm(np.array([0.04, 0.01, 0.03, 0.5])) == pytest.approx([0.09, 0.04, 0.09, 0.5])


def test_a_letter_that_the_font_lacks_is_labelled_by_its_code_point():
    assert make_legible("vnſ\ua75dā") == "vnſ<U+A75D>ā"


def test_a_system_run_on_few_datasets_does_not_shrink_the_others_average():
    runs = {"single-task": "abc", "SEADP": "ab", "EDP": "a"}
    cells = [(label, dataset, 100) for label, datasets in runs.items() for dataset in datasets]
    kept = keep_complete(pd.DataFrame(cells, columns=["label", "dataset", "train_size"]))
    assert kept.groupby("label").dataset.sum().to_dict() == {"single-task": "ab", "SEADP": "ab"}


def test_names_of_close_points_do_not_cover_each_other():
    figure, [axes] = make_panels()
    x, y = [0, 0.49, 0.5, 0.51, 1], [0, 0.5, 0.5, 0.5, 1]
    axes.scatter(x, y)
    name_points(axes, ["hu", "de_r", "pt", "sv", "sl_g"], x, y)
    figure.draw_without_rendering()
    boxes = [text.get_window_extent() for text in axes.texts]
    assert [box.count_overlaps(boxes) for box in boxes] == [1] * 5
    assert boxes[1].x1 < boxes[3].x0  # on their own points' sides
