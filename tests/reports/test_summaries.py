import numpy as np
import pandas as pd
import pytest

from histnorm.evaluation.metrics import error_reduction
from histnorm.reports import published
from histnorm.reports.summaries import (
    MEAN,
    MICRO,
    WHOLE,
    add_averages,
    add_error_reduction,
    average,
    average_curves,
    keep_complete,
    keep_steady_chunks,
)
from tests.helpers.support import ROOT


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


def test_a_system_run_on_few_datasets_does_not_shrink_the_others_average():
    runs = {"single-task": "abc", "SEADP": "ab", "EDP": "a"}
    cells = [(label, dataset, 100) for label, datasets in runs.items() for dataset in datasets]
    kept = keep_complete(pd.DataFrame(cells, columns=["label", "dataset", "train_size"]))
    assert kept.groupby("label").dataset.sum().to_dict() == {"single-task": "ab", "SEADP": "ab"}


def test_a_mean_keeps_its_members_along_a_curve():
    cells = [("a", 1, 10), ("b", 1, 50), ("a", 2, 20), ("b", 2, 60), ("b", 3, 70)]
    summary = pd.DataFrame(cells, columns=["dataset", "train_size", "accuracy"]).assign(label="x")
    both, furthest = average_curves(summary, MEAN)
    assert (list(both.accuracy), list(furthest.accuracy)) == ([30, 40], [50, 60, 70])


def test_a_curve_has_the_same_chunks_at_every_size():
    cells = [(0, 0), (100, 0), (100, 1), (100, 2), (500, 0), (500, 1), (WHOLE, 0)]
    runs = pd.DataFrame(cells, columns=["train_size", "chunk"]).assign(dataset="a", text="")
    other = runs[runs.train_size == 100].assign(label="y")
    kept = keep_steady_chunks(pd.concat([runs.assign(label="x"), other], ignore_index=True))
    assert kept.groupby(["label", "train_size"]).size().tolist() == [1, 2, 2, 1, 3]
