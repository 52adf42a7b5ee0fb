import pytest

from histnorm.benchmark.labels import ALL_TASKS, SINGLE_TASK
from histnorm.reports import published
from histnorm.reports.claims import NO, NOT_SETTLED, YES, format_interval, judge_claim
from histnorm.reports.kinds import anselm, auxiliary, curves
from histnorm.reports.page import ReportPage
from histnorm.reports.summaries import MEAN, summarize
from tests.helpers.reports import make_metrics


def test_the_fading_gain_is_that_of_one_model_at_both_ends(tmp_path):
    cells = [(SINGLE_TASK, 1, 0.5), (SINGLE_TASK, 2, 0.5), ("SEADP", 1, 0.7), ("SEADP", 2, 0.6)]
    rows = [("a", label, size, 0, share) for label, size, share in [*cells, ("E", 1, 1.0)]]
    page = ReportPage(tmp_path, "", "dev", [], {})
    curves._judge_claims(page, make_metrics(rows))
    assert page.claims[0]["ours"] == "40.0 → 20.0: 20.00"


def test_one_long_curve_does_not_hide_what_all_datasets_show(tmp_path):
    curves_of = {"a": (0.7, 0.6, 0.45), "b": (0.72, 0.61), "c": (0.7, 0.61)}
    rows = [
        (dataset, label, size, 0, share)
        for dataset, curve in curves_of.items()
        for size, multi_task in enumerate(curve, 1)
        for label, share in ((SINGLE_TASK, 0.5), ("SEADP", multi_task))
    ]
    page = ReportPage(tmp_path, "", "dev", [], {})
    curves._judge_claims(page, make_metrics(rows))
    everywhere, furthest = page.claims[:2]
    assert (everywhere["ours"], everywhere["holds"]) == ("41.3 → 21.3: 20.00 (15.03 to 24.97)", YES)
    assert (furthest["ours"], furthest["holds"]) == ("40.0 → -10.0: 50.00", NOT_SETTLED)


def test_each_way_of_sharing_is_judged_on_its_own_curve(tmp_path):
    shares = {SINGLE_TASK: (0.5, 0.5), "SEADP": (0.7, 0.6), "SEDP": (0.6, 0.7)}
    rows = [
        ("a", label, size, 0, share)
        for label, curve in shares.items()
        for size, share in enumerate(curve, 1)
    ]
    page = ReportPage(tmp_path, "", "dev", [], {})
    curves._judge_claims(page, make_metrics(rows))
    falls = [claim["ours"] for claim in page.claims if "fades" in claim["claim"]]
    assert falls == ["40.0 → 20.0: 20.00", "20.0 → 40.0: -20.00"]


@pytest.mark.parametrize(
    ("share", "differs", "ours", "holds"),
    [
        (0.4, True, "1 of 2, significantly on 1", YES),
        (0.4, False, "1 of 2, significantly on 0", NOT_SETTLED),
        (0.6, True, "0 of 2, significantly on 0", NO),
    ],
)
def test_harm_is_judged_at_each_dataset_s_largest_size(tmp_path, share, differs, ours, holds):
    cells = {("a", 2000): 0.3, ("a", 5000): share, ("b", 2000): 0.6, ("c", 100): 0.3}
    rows = [(name, "SEADP", size, 0, own) for (name, size), own in cells.items()]
    rows += [(name, SINGLE_TASK, size, 0, 0.5) for name, size in cells]
    page = ReportPage(tmp_path, "", "dev", [], {})
    page.tested = {(name, "", "SEADP", size): differs for name, size in cells}
    curves._judge_claims(page, make_metrics(rows))
    (claim,) = (claim for claim in page.claims if "harm" in claim["claim"])
    assert (claim["ours"], claim["holds"]) == (ours, holds)


def test_the_interval_over_seeds_takes_only_seeds_that_all_datasets_have(tmp_path):
    gains = {("a", 0): 1, ("b", 0): 3, ("a", 1): 2, ("b", 1): 4, ("a", 2): 40}
    rows = [(name, SINGLE_TASK, 9, seed, 0.5) for name, seed in gains]
    rows += [(name, ALL_TASKS, 9, seed, 0.5 + gain / 100) for (name, seed), gain in gains.items()]
    metrics = make_metrics(rows)
    page = ReportPage(tmp_path, "", "dev", [], {})
    auxiliary._judge_over_seeds(page, metrics, summarize(metrics).assign(published=float("nan")))
    assert page.claims[0]["ours"] == "2.50 (-3.85 to 8.85)"  # t is 12.71 for two seeds


@pytest.mark.parametrize(
    ("left_out", "split", "papers_gain"),
    [("B", "dev", "2.26"), ("H", "dev", "–"), ("B", "test", "–")],
)
def test_the_2017_means_stand_beside_ours_only_for_the_same_tokens(
    tmp_path, left_out, split, papers_gain
):
    paper = published.read_anselm()
    page = ReportPage(tmp_path, "", "dev", [], {})
    texts = paper[~paper.text.isin([MEAN, "B", left_out])]
    anselm._draw_table1(
        page, texts.assign(accuracy=80, train_size=0, runs=1, interval=0), paper, split
    )
    assert page.claims[0]["paper"] == papers_gain


@pytest.mark.parametrize(
    ("low", "high", "paper", "sign", "expected"),
    [
        (0.1, 0.5, 0.84, 1, YES),
        (-0.32, 0.85, 0.84, 1, NOT_SETTLED),
        (-0.3, 0.5, 0.84, 1, NO),
        (-0.3, 0.5, None, 1, NOT_SETTLED),
        (-2, 3, -0.9, -1, NOT_SETTLED),
        (0.5, 3, -0.9, -1, NO),
        (float("nan"), float("nan"), 1, 1, NOT_SETTLED),
    ],
)
def test_a_claim_is_refuted_only_by_its_interval(low, high, paper, sign, expected):
    assert judge_claim(low, high, paper, sign) == expected


def test_a_gain_that_rounds_to_zero_has_no_sign():
    assert format_interval(-0.001, -0.02, 0.02) == "0.00 (-0.02 to 0.02)"
