"""Ways in which a report could show a wrong number without a word."""

import json
import shutil
from pathlib import Path

import pandas as pd
import pytest

from histnorm.benchmark.labels import ALL_TASKS, SINGLE_TASK, add_labels
from histnorm.evaluation.error_analysis import count_errors, score_changes
from histnorm.reports import latex, published
from histnorm.reports.claims import NO, NOT_SETTLED, YES, format_interval, judge_claim
from histnorm.reports.kinds import anselm, auxiliary, curves
from histnorm.reports.page import ReportPage
from histnorm.reports.summaries import MEAN, WHOLE, average_curves, keep_steady_chunks, summarize
from tests.helpers.support import command, compile_tables, tsv


@pytest.mark.parametrize(
    ("blocks", "labels"),
    [
        (
            [{"system": "perceptron", "settings": {"epochs": n}} for n in (1, 8)],
            ["perceptron [epochs=1]", "perceptron [epochs=8]"],
        ),
        (
            [{"system": "seq2seq", "sharing": "E", "auxiliary": ["g2p", "lemmatization"]}],
            ["E [g2p]", "E [lemmatization]"],
        ),
    ],
)
def test_runs_that_differ_are_never_averaged(workspace, blocks, labels):
    workspace.add_experiment("mine", datasets="one", sizes=30, systems=blocks)
    workspace.execute("mine", "sizes=30")
    workspace.report("mine", "sizes=30")
    assert list(workspace.table("mine/tables/accuracy").label) == labels
    assert list(workspace.table("mine/significance").baseline) == labels[:1]
    assert command("reference", "mine", "--merge", "--config=sizes=30").code == 0
    assert list(workspace.table("reference/mine/tables/accuracy").label) == labels
    assert not list(workspace.folder.glob("results/reference/**/confusions*"))


def test_whole_splits_of_different_sizes_have_one_mean(workspace):
    workspace.write("two.train.tsv", tsv([("vnd", "und")] * 20))
    workspace.add_experiment(
        "mine", datasets=["one", "two"], sizes="all", systems=[{"system": "lookup"}]
    )
    workspace.execute("mine", "sizes=all")
    assert "significance is absent" in workspace.report("mine", "sizes=all")
    cells = workspace.table("mine/tables/accuracy").set_index("dataset").accuracy
    assert cells["mean"] == pytest.approx((cells["one"] + cells["two"]) / 2)
    assert set(workspace.table("mine/metrics").train_size) == {20, 150}


def test_a_report_is_up_to_date_only_for_its_own_grid_and_split(workspace):
    workspace.add_dataset(one=workspace.datasets["one"] | {"test": "two.dev.tsv"})
    workspace.configure(systems="lookup")
    plan = workspace.execute("quick")
    workspace.report("quick")
    workspace.execute("quick", "split=test")
    workspace.report("quick", "split=test")
    assert plan.stamp("quick").exists()
    assert [set(workspace.table(f"{t}/metrics").split) for t in ("quick", "quick-test")] == [
        {"dev"},
        {"test"},
    ]
    workspace.report("quick", "sizes=30")
    assert not plan.stamp("quick").exists()


def test_a_missing_file_stops_only_the_targets_that_need_it(workspace):
    workspace.add_dataset(later={"language": "xa", "train": "later.tsv", "dev": "later.tsv"})
    assert command("cost", "quick").code == 0
    for target in ("curves", "zero_shot"):
        assert "later.tsv: No such file" in command("cost", target).err


def test_a_prepared_file_that_was_cut_short_is_made_again(workspace):
    command("prepare", "quick")
    files = {path: path.read_bytes() for path in workspace.folder.glob("results/data/**/*.parquet")}
    for path, content in files.items():
        path.write_bytes(content[:100])
    assert command("prepare", "quick").code == 0
    assert files and all(path.read_bytes() == content for path, content in files.items())


@pytest.mark.parametrize(
    ("change", "warning"),
    [
        ({}, ""),
        ({"dev": "one.train.tsv"}, "also in train"),
        ({"test": "one.train.tsv"}, "test's passages are also in train"),
        ({"test": "two.dev.tsv"}, "test's passages are also in dev"),
        ({"language": "en"}, ""),
        ({"language": "en", "dev": "german.tsv"}, "dev seems to be in another language"),
        ({"language": "en", "modern": "german.tsv"}, "modern text seems to be in another"),
        ({"language": "dutch"}, "not a language code"),
        ({"columns": [2, 1]}, "swapped"),
    ],
)
def test_check_warns(workspace, change, warning):
    german = "der hund ist nicht im haus und wir haben auch keine katze mehr".split()
    workspace.write("german.tsv", tsv(zip(german, german, strict=True)))
    workspace.add_dataset(two=workspace.datasets["two"] | {"train": "one.train.tsv"} | change)
    said = command("check", "two").out
    assert said.count("warning") == bool(warning) and warning in said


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


def test_a_cell_that_was_not_tested_does_not_look_insignificant(tmp_path):
    rows = [("a", label, 9, 0, 0.5) for label in ("base", "differs", "same", "untested")]
    page = ReportPage(tmp_path, "", [], {}, baseline="base")
    page.tested = {("a", "", "differs", 9): True, ("a", "", "same", 9): False}
    page.add_accuracies("t", "", summarize(measured(rows)), ["dataset"])
    assert page.items[0]["rows"] == [["a", "50.00†", "50.00*†", "50.00†", "50.00°†"]]
    assert "° was not tested" in page.items[0]["caption"]


def test_csv_and_markdown_have_each_number_in_one_cell_and_keep_text_as_text(tmp_path):
    numbers = pd.DataFrame({"word": ["=1+A1", "a|*b*"], "train_size": [1000, WHOLE], "x": -1.5})
    ReportPage(tmp_path, "", [], {}).add_table("t", "Caption.", numbers, best=[(0, 2)])
    assert Path(tmp_path, "tables/t.csv").read_text() == (
        "word,train_size,x\n'=1+A1,1000,-1.5\na|*b*,all,-1.5\n"
    )
    assert Path(tmp_path, "tables/t.md").read_text().splitlines()[-2:] == [
        "| =1+A1 | 1,000 | **-1.50** |",
        r"| a\|\*b\* | all | -1.50 |",
    ]


def measured(rows):
    runs = pd.DataFrame(rows, columns=["dataset", "label", "train_size", "seed", "accuracy"])
    runs = runs.assign(text="", chunk=0, tokens=100, cer=0, lcs=0, seconds=0)
    return pd.concat(runs.assign(subset=name) for name in ("all", "identity", "non_identity"))


def test_the_fading_gain_is_that_of_one_model_at_both_ends(tmp_path):
    cells = [(SINGLE_TASK, 1, 0.5), (SINGLE_TASK, 2, 0.5), ("SEADP", 1, 0.7), ("SEADP", 2, 0.6)]
    rows = [("a", label, size, 0, share) for label, size, share in [*cells, ("E", 1, 1.0)]]
    page = ReportPage(tmp_path, "", [], {})
    curves._judge_claims(page, measured(rows))
    assert page.claims[0]["ours"] == "40.0 → 20.0: 20.00"


def test_one_long_curve_does_not_hide_what_all_datasets_show(tmp_path):
    curves_of = {"a": (0.7, 0.6, 0.45), "b": (0.72, 0.61), "c": (0.7, 0.61)}
    rows = [
        (dataset, label, size, 0, share)
        for dataset, curve in curves_of.items()
        for size, multi_task in enumerate(curve, 1)
        for label, share in ((SINGLE_TASK, 0.5), ("SEADP", multi_task))
    ]
    page = ReportPage(tmp_path, "", [], {})
    curves._judge_claims(page, measured(rows))
    everywhere, furthest = page.claims[:2]
    assert (everywhere["ours"], everywhere["holds"]) == ("41.3 → 21.3: 20.00 (15.03 to 24.97)", YES)
    assert (furthest["ours"], furthest["holds"]) == ("40.0 → -10.0: 50.00", NOT_SETTLED)


def test_the_interval_over_seeds_takes_only_seeds_that_all_datasets_have(tmp_path):
    gains = {("a", 0): 1, ("b", 0): 3, ("a", 1): 2, ("b", 1): 4, ("a", 2): 40}
    rows = [(name, SINGLE_TASK, 9, seed, 0.5) for name, seed in gains]
    rows += [(name, ALL_TASKS, 9, seed, 0.5 + gain / 100) for (name, seed), gain in gains.items()]
    metrics, page = measured(rows), ReportPage(tmp_path, "", [], {})
    auxiliary._judge_over_seeds(page, metrics, summarize(metrics).assign(published=float("nan")))
    assert page.claims[0]["ours"] == "2.50 (-3.85 to 8.85)"  # t is 12.71 for two seeds


@pytest.mark.parametrize(
    ("left_out", "split", "papers_gain"),
    [("B", "dev", "2.26"), ("H", "dev", "–"), ("B", "test", "–")],
)
def test_the_2017_means_stand_beside_ours_only_for_the_same_tokens(
    tmp_path, left_out, split, papers_gain
):
    paper, page = published.read_anselm(), ReportPage(tmp_path, "", [], {})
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


def test_each_error_has_one_kind():
    rows = [
        ("vnd", "und", "und"),
        ("baum", "baum", "bäume"),
        ("seyn", "sein", "seyn"),
        ("jn", "ihn", "in"),
        ("gehts", "geht es", "gehts"),
        ("artzeneyen", "Arzneien", "arzneien"),
    ]
    counts = count_errors(*zip(*rows, strict=True))
    kinds = "wrongly_changed", "wrongly_left", "wrong_change", "split_or_merge", "case"
    assert [counts[kind] for kind in kinds] == [1] * 5
    assert [counts[f"{band}_errors"] for band in ("short", "medium", "long")] == [3, 1, 1]
    assert score_changes(counts) == {"precision": 1 / 4, "recall": 1 / 5}


HOSTILE = latex.PrintedTable(
    "t",
    "50% of #1 & more",
    ["word_form", "score"],
    [["\\input{x}ſü", "9.50*† [10.00]"], ["[b]", "-100.25 ±0.1"], ["$", "–"]] * 20,
    best=frozenset({(0, 1)}),
)


def test_latex_aligns_decimals_escapes_text_and_splits_long_tables():
    text = latex.format_floats(HOSTILE, "x")
    assert r"\textbf{9.50}\makebox[40pt][l]{$^*$" in text and r"$-$100.25\makebox[40pt]" in text
    assert r"\input" not in text and text.isascii()
    assert text.count(r"\toprule") == 2 and r"\label{tab:x-t-2}" in text


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_latex_compiles(tmp_path):
    Path(tmp_path, "a.tex").write_text(latex.format_floats(HOSTILE, "x"))
    compile_tables(tmp_path)


def test_evaluate_shows_the_same_analysis_and_where_two_systems_part(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("gold.tsv").write_text("vnd\tund\nale\tale\nhaue\thave\nvpon\tupon\n")
    Path("ours.txt").write_text("und\nare\nhaue\nupon\n")
    Path("theirs.txt").write_text("und\nale\nhaue\nupon\n")
    shown = command("evaluate", "gold.tsv", "ours.txt", "--against", "theirs.txt").out
    assert "Changes: precision 66.67%, recall 66.67%." in shown
    assert "Errors: 1 wrongly changed, 1 wrongly left." in shown
    assert "ale → are / ale; right is ale" in shown and "case:kept|" in shown


def test_runs_of_two_stopping_rules_never_share_a_curve():
    old = {"patience": 5, "batch_size": 30}
    blank = ["text", "variant", "sharing", "auxiliary", "decoding", "trained_on", "resources"]
    runs = pd.DataFrame(
        {
            "train_size": [100, 5000],
            "settings": [json.dumps(old | {"patience_updates": 750}), json.dumps(old)],
        }
    ).assign(system="seq2seq", dataset="one", split="dev", chunk=0, seed=0)
    assert add_labels(runs.assign(**dict.fromkeys(blank, "")), "curves").label.nunique() == 2
