"""Each target from data to report, with tiny settings."""

import re
from pathlib import Path
from typing import NamedTuple

import pandas as pd
import pytest
from matplotlib.figure import Figure

from histnorm.benchmark.spec import predictions_file
from histnorm.reports.kinds import curves
from tests.helpers.support import command, tsv


@pytest.mark.usefixtures("unrendered")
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


@pytest.mark.usefixtures("unrendered")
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


# Models that have learned nothing never agree or differ.
LEARNING = "settings={seq2seq: {epochs: 8, learning_rate: 0.05, hidden_size: 16}}"


class Expected(NamedTuple):
    """Of a target's report. `table` is its main table of accuracies."""

    overrides: list[str]
    figures: str
    tables: str
    table: str
    absent_when_narrowest: str


EXPECTED = {
    "sharing": Expected(
        ["sizes=30"], "ranking quartiles", "part_effects claims", "accuracy", "The ranking"
    ),
    "auxiliary": Expected(
        ["sizes=60", LEARNING],
        "error_reduction auxiliary_correlation identity_correlation",
        "table2b claims",
        "table2a",
        "Everything from Table 2b on",
    ),
    "curves": Expected(
        ["datasets=[one,three]", "seeds=[0,1]"],
        "learning_curves error_reduction subsets",
        "claims",
        "accuracy",
        "Error reduction",
    ),
    "zero_shot": Expected(["sizes=30"], "zero_shot", "claims", "table3", ""),
    "anselm": Expected(
        ["sizes=all", LEARNING],
        "systems character_map word_map weight_changes saliency_example",
        "table1 table2 table3 agreement saliency weight_correlation claims",
        "table4",
        "The analysis of section 5",
    ),
    "comparison": Expected(
        ["datasets=[one,four]", "sizes=[0,30]", "chunks=[0,1]"],
        "learning_curves mean_curves training_time",
        "ablation no_labels calibration resources",
        "accuracy",
        "The margin over the published systems",
    ),
}
COLUMNS = (
    "run_id dataset text system variant sharing auxiliary decoding train_size chunk seed split "
    "subset tokens correct"
).split()


def count_right_predictions(plan, target):
    """By run, dataset and decoding, without the code of the reports."""
    counts = {}
    for run, evaluation, *_ in plan.grid(target).cells.values():
        rows = pd.read_parquet(plan.results / predictions_file(run, evaluation))
        right = rows.prediction == rows.target
        counts[run.id, evaluation.dataset, evaluation.decoding] = right.sum()
    return counts


@pytest.mark.parametrize("target", EXPECTED)
def test_a_target_shows_the_accuracies_of_its_predictions(workspace, target):
    expected = EXPECTED[target]
    plan = workspace.execute(target, *expected.overrides)
    page = workspace.report(target, *expected.overrides)
    assert not re.search(r'(src|href)="(?!data:)', page)
    figures = set(expected.figures.split())
    tables = {*expected.tables.split(), expected.table, "significance"}
    assert workspace.files(target, "png") == workspace.files(target, "pdf") == figures
    assert workspace.files(target, "md") == workspace.files(target, "csv") >= tables
    assert workspace.files(target, "tex") == workspace.files(target, "md")
    assert workspace.files(target, "parquet") >= figures | tables

    metrics = workspace.table(f"{target}/metrics")
    assert set(metrics.run_id) == {spec.run.id for spec in plan.specs_of(target)}
    assert not metrics[COLUMNS].isna().any(axis=None)
    right = metrics.pivot(
        index=["run_id", "dataset", "decoding"], columns="subset", values="correct"
    )
    assert right["all"].to_dict().items() <= count_right_predictions(plan, target).items()
    assert right["all"].equals(right.known + right.unknown)
    assert right["all"].equals(right.identity + right.non_identity)

    runs = metrics[metrics.subset == "all"]
    cells = workspace.table(f"{target}/tables/{expected.table}").dropna(subset="accuracy")
    keys = {
        "sharing": ["label"],  # its one dataset stands as a mean
        "zero_shot": ["dataset", "label"],
        "anselm": ["text", "label"],
    }.get(target, ["dataset", "label", "train_size"])
    means = (100 * runs.correct / runs.tokens).groupby([runs[key] for key in keys]).mean()
    compared = cells.merge(means.rename("recomputed").reset_index())
    assert len(compared) >= 8
    assert compared.accuracy.to_numpy() == pytest.approx(compared.recomputed.to_numpy())
    assert all(f"{accuracy:.2f}" in page for accuracy in compared.accuracy)


def test_snakemake_has_a_rule_for_each_target(workspace):
    rules = workspace.snakemake("--list-target-rules").split()
    assert set(rules) >= {*EXPECTED, "demo", "quick", "leaderboard"}


@pytest.mark.parametrize("target", EXPECTED)
def test_the_narrowest_grid_still_reports(workspace, target, monkeypatch):
    # One pass of the layout finds what would fail in rendering, in a quarter of the time.
    monkeypatch.setattr(Figure, "savefig", draw_once)
    workspace.add_dataset(bare={"language": "xz", "train": "two.train.tsv", "dev": "two.dev.tsv"})
    overrides = "datasets=bare", "sizes=30"
    workspace.execute(target, *overrides)
    page = workspace.report(target, *overrides)
    absent = EXPECTED[target].absent_when_narrowest
    assert re.search(f"{absent}[^<]* is absent" if absent else "bare has no g2p data", page)


def draw_once(figure, file, format, **options):
    if format == "png":
        figure.draw_without_rendering()


@pytest.mark.usefixtures("unrendered")
def test_a_report_from_some_runs_names_the_others(workspace):
    assert "none of the target's" in command("report", "quick").err
    workspace.execute("quick", "systems=lookup")
    assert "6 runs are missing and 2 are finished" in workspace.report("quick")
    assert set(workspace.table("quick/missing").system) == {"identity", "seq2seq"}


@pytest.mark.usefixtures("unrendered")
def test_another_tools_predictions_join_the_curves(workspace):
    command("export", "quick", "exported")
    assert (
        len((workspace.folder / "exported/one-30-0.train.tsv").read_text("utf-8").splitlines())
        == 30
    )
    workspace.write(
        "mine/one-30.txt", (workspace.folder / "exported/one.dev.txt").read_text("utf-8")
    )
    workspace.configure(
        external={"mine": "mine/{dataset}-{size}.txt"}, systems=["identity", "mine"], sizes=[30]
    )
    workspace.execute("quick")
    assert "mine (external)" in workspace.report("quick")
    curves = workspace.table("quick/figures/learning_curves").set_index("label").accuracy
    assert curves["mine (external)"] == curves["identity"]

    assert "in their case" not in command("report", "quick").out
    workspace.write("mine/one-30.txt", Path("mine/one-30.txt").read_text("utf-8").title())
    workspace.execute("quick")
    assert "wrong only in their case" in command("report", "quick").out


@pytest.mark.usefixtures("unrendered")
def test_zero_shot_models_of_two_sizes_are_not_averaged(workspace):
    workspace.execute("zero_shot", "datasets=four")
    workspace.report("zero_shot", "datasets=four")
    cells = workspace.table("zero_shot/tables/table3").query("label != 'identity'")
    assert list(cells.label) == ["zero-shot [size=30]", "zero-shot [size=60]"]


@pytest.mark.usefixtures("unrendered")
def test_the_2017_figures_stand_only_beside_runs_on_whole_texts(workspace):
    for size, has_published in (("all", True), ("30", False)):
        workspace.execute("anselm", "systems=rules", f"sizes={size}")
        workspace.report("anselm", "systems=rules", f"sizes={size}")
        assert workspace.table("anselm/tables/table1").published.notna().any() == has_published


def test_the_2019_figure_stands_only_beside_a_model_with_the_paper_s_tasks():
    runs = pd.DataFrame({"dataset": ["sv", "is"], "auxiliary": ["g2p", curves.PAPER_TASKS]})
    figures = curves._read_comparable_figures(runs.assign(label="SEADP"))
    assert {"sv", "is"} & set(figures.query("label == 'SEADP'").dataset) == {"is"}
