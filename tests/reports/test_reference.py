"""Merging runs into the reference results, also a few at a time."""

import json
import shutil
from pathlib import Path

import pandas as pd
import pytest
from matplotlib.figure import Figure

from histnorm import HistnormError
from histnorm.reports import reference
from histnorm.systems.perceptron import Perceptron
from tests.helpers.support import command


def test_reference_results_merge_by_run_and_redraw_without_runs(workspace, monkeypatch):
    workspace.configure(systems=["identity", "lookup"])
    with monkeypatch.context() as unrendered:
        unrendered.setattr(Figure, "savefig", lambda *arguments, **options: None)
        for size, machine in ((30, "laptop"), (60, "server")):
            monkeypatch.setattr(reference, "_describe_hardware", lambda name=machine: name)
            workspace.execute("quick", f"sizes={size}")
            workspace.merge("quick")
            shutil.rmtree("results/runs")
    workspace.merge("quick")  # adds no run, and no machine
    assert len(workspace.table("reference/quick/metrics")) == 4 * 5
    record = json.loads(Path("results/reference/quick/record.json").read_bytes())
    assert [merge["hardware"] for merge in record["merged_on"]] == ["laptop", "server"]
    figure = Path("results/reference/quick/figures/learning_curves.png")
    drawn = figure.read_bytes()
    figure.unlink()
    assert command("reference").code == 0
    assert figure.read_bytes() == drawn


@pytest.fixture
def merged(workspace, unrendered):
    """A reference with three systems at two sizes, and no run folders."""
    systems = [{"system": name} for name in ("identity", "lookup", "perceptron")]
    workspace.add_experiment("mine", datasets="one", sizes=[30, 60], systems=systems)
    workspace.execute("mine")
    workspace.merge("mine")
    shutil.rmtree("results/runs")
    return workspace


def list_cells(workspace, table):
    rows = workspace.table(f"reference/mine/{table}")
    return set(zip(rows.label, rows.train_size, strict=True))


def find_warned(warning):
    tables = Path("results/reference/mine/tables").glob("*.tex")
    return {path.stem for path in tables if warning in path.read_text(encoding="utf-8")}


@pytest.mark.parametrize(
    ("revision", "epochs", "warning"),
    [
        (2, 10, "The figures for perceptron are those of an earlier revision"),
        (1, 3, "Runs of perceptron were made with earlier settings"),
    ],
)
def test_a_changed_system_is_marked_until_its_first_new_run_removes_all_old_ones(
    merged, monkeypatch, revision, epochs, warning
):
    others = merged.table("reference/mine/metrics").query("system != 'perceptron'")
    titles = []
    monkeypatch.setattr(
        Figure, "savefig", lambda self, *_, **__: titles.append(self.get_suptitle())
    )
    monkeypatch.setattr(Perceptron, "revision", revision)
    merged.configure(settings={"perceptron": {"epochs": epochs}})
    assert "removed" not in merged.merge("mine")
    assert find_warned(warning) >= {"accuracy", "significance", "errors_by_kind"}
    assert titles and all(warning in title.replace("\n", " ") for title in titles)

    merged.execute("mine", "systems=perceptron", "sizes=30")
    assert "2 older runs of perceptron were removed" in merged.merge("mine")
    assert not find_warned(warning)
    left = {("lookup", 30), ("lookup", 60), ("perceptron", 30)}
    assert list_cells(merged, "significance") == left
    assert list_cells(merged, "metrics") == left | {("identity", 30), ("identity", 60)}
    metrics = merged.table("reference/mine/metrics")
    assert set(merged.table("reference/mine/outcomes").run_id) == set(metrics.run_id)
    assert len(metrics.merge(others[["run_id", "subset", "correct"]])) == len(others)


def test_a_narrowed_merge_keeps_all_other_runs_and_lists_all_missing_ones(merged):
    before = list_cells(merged, "metrics")
    merged.write(
        "config/experiments.yaml",
        Path("config/experiments.yaml").read_text("utf-8").replace("[30, 60]", "[30, 60, 90]"),
    )
    merged.execute("mine", "systems=lookup", "sizes=90")
    merged.merge("mine", "systems=lookup", "sizes=90")
    assert list_cells(merged, "metrics") == before | {("lookup", 90)}
    assert list(merged.table("reference/mine/missing").system) == ["identity", "perceptron"]


def test_a_merge_that_cannot_write_loses_no_measurement(merged, monkeypatch):
    def fill_the_disk(path, frame):
        raise HistnormError(f"{path}: no space left")

    before = list_cells(merged, "metrics")
    monkeypatch.setattr("histnorm.reports.build.write_frame", fill_the_disk)
    assert command("reference", "mine", "--merge").code
    assert list_cells(merged, "metrics") == before


@pytest.mark.usefixtures("unrendered")
def test_the_reference_draws_figure_4_without_weights_and_from_those_of_1_0_0(workspace):
    workspace.configure(sizes=["all"], systems=["seq2seq"])
    workspace.execute("anselm")
    workspace.report("anselm")
    workspace.merge("anselm")
    folder = workspace.folder / "results/reference/anselm"
    weights = workspace.table("anselm/weight_changes")
    for path in folder.rglob("*.parquet"):
        assert not {"base", "attention", "MTL"} <= set(pd.read_parquet(path)), path
    kept = workspace.table("reference/anselm/weight_differences")
    shown = weights[weights.text == "N4"]
    assert len(shown) < len(weights) and list(kept.MTL_change) == list(shown.MTL - shown.base)

    drawn = [folder / "figures/weight_changes.parquet", folder / "tables/weight_correlation.tex"]
    before = [path.read_bytes() for path in drawn]
    for path in folder.glob("weight_*.parquet"):
        path.unlink()
    weights.to_parquet(folder / "weight_changes.parquet")
    assert command("reference", "anselm").code == 0
    assert [path.read_bytes() for path in drawn] == before
    assert workspace.table("reference/anselm/weight_changes").equals(weights)


@pytest.mark.usefixtures("unrendered")
def test_a_run_in_the_reference_serves_other_machines_and_targets(workspace):
    narrow = "datasets=one", "sizes=30", "systems=seq2seq", "settings={seq2seq: {epochs: 30}}"
    options = [f"--config={override}" for override in narrow]
    plan = workspace.execute("quick", *narrow)
    assert command("reference", "quick", "--merge", *options).code == 0
    shutil.rmtree("results/runs")

    said = command("prepare", "curves", "--beyond", "results/reference", *options).err
    assert "2 runs" in said and len(plan.specs_of("curves")) == 4
    workspace.execute("curves", *narrow)
    workspace.report("curves", *narrow)
    for spec in plan.specs_of("quick"):
        shutil.rmtree(plan.results / spec.run.folder)
    assert command("reference", "curves", "--merge", *options).code == 0
    assert workspace.table("reference/curves/metrics").run_id.nunique() == 4
    tested = workspace.table("reference/curves/significance")
    assert len(tested) == 3 and tested.equals(workspace.table("curves/significance"))


@pytest.mark.usefixtures("unrendered")
def test_a_remade_baseline_takes_its_old_significance_tests_along(workspace):
    def tested_after_merge(*overrides):
        workspace.merge("quick", *overrides)
        shutil.rmtree("results/runs")
        return set(workspace.table("reference/quick/significance").label)

    workspace.execute("quick", "sizes=30")
    assert tested_after_merge("sizes=30") == {"identity", "lookup", "SEADP"}
    changed = "sizes=30", "settings={seq2seq: {dropout: 0.1}}"
    plan = workspace.execute("quick", *changed)
    for spec in plan.specs_of("quick"):
        if spec.run.auxiliary:
            shutil.rmtree(plan.results / spec.run.folder)
    assert tested_after_merge(*changed) == {"identity", "lookup"}


def test_a_narrowed_merge_tests_its_runs_against_the_stored_baseline(merged):
    before = merged.table("reference/mine/significance")
    merged.execute("mine", "systems=[lookup,perceptron]")
    merged.merge("mine", "systems=[lookup,perceptron]")
    keys = ["label", "train_size"]
    after = merged.table("reference/mine/significance").sort_values(keys, ignore_index=True)
    pd.testing.assert_frame_equal(after, before.sort_values(keys, ignore_index=True))


def test_a_run_may_have_one_evaluation_from_the_reference_and_one_from_here(merged):
    block = {"system": "lookup", "train_on": ["one", "two"]}
    merged.add_experiment("transfer", datasets=["one", "two"], sizes=30, systems=[block])
    plan = merged.execute("transfer", "reference=true", "sizes=30")
    assert sum(len(spec.evaluations) for spec in plan.specs_of("transfer")) == 3
    merged.report("transfer", "reference=true", "sizes=30")
    assert len(merged.table("transfer/tables/transfer")) == 4
    assert plan.stamp("transfer").exists()
