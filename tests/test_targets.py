"""Each target from data to report, with tiny settings."""

import json
import re
import shutil
from pathlib import Path

import pandas as pd
import pytest

from tests.helpers.support import command

EXPECTED = {
    "sharing": (["sizes=30"], "ranking quartiles", "part_effects claims"),
    "auxiliary": (
        ["sizes=60"],
        "error_reduction auxiliary_correlation identity_correlation",
        "table2a table2b claims",
    ),
    "curves": (
        ["datasets=[one,three]", "seeds=[0,1]"],
        "learning_curves error_reduction subsets",
        "accuracy claims",
    ),
    "zero_shot": (["sizes=30"], "zero_shot", "table3 claims"),
    "anselm": (
        ["sizes=all"],
        "systems character_map word_map weight_changes saliency_example",
        "table1 table2 table3 table4 agreement saliency weight_correlation claims",
    ),
    "comparison": (
        ["datasets=[one,four]", "sizes=[0,30,60]", "chunks=[0,1]"],
        "learning_curves mean_curves training_time",
        "ablation no_labels calibration resources",
    ),
}
COLUMNS = (
    "run_id dataset text system variant sharing auxiliary decoding train_size chunk seed split "
    "subset tokens correct accuracy cer"
).split()


@pytest.mark.parametrize("target", EXPECTED)
def test_target(workspace, target):
    overrides, figures, tables = EXPECTED[target]
    if target in ("anselm", "auxiliary"):  # models that have learned nothing never agree or differ
        overrides = [
            *overrides,
            "settings={seq2seq: {epochs: 12, learning_rate: 0.05, hidden_size: 16}}",
        ]
    plan = workspace.execute(target, *overrides)
    workspace.snakemake(target, "--config", *overrides)
    assert workspace.files(target, "png") == workspace.files(target, "pdf") == set(figures.split())
    assert workspace.files(target, "tex") >= {*tables.split(), "significance"}
    assert workspace.files(target, "md") == workspace.files(target, "csv") >= {*tables.split()}
    assert workspace.files(target, "parquet") >= {*figures.split(), *tables.split()}
    metrics = workspace.table(f"{target}/metrics")
    assert set(metrics.run_id) == {spec.run.id for spec in plan.specs_of(target)}
    assert not metrics[COLUMNS[:-2]].isna().any(axis=None)
    parts = metrics.pivot(
        index=["run_id", "dataset", "decoding"], columns="subset", values="correct"
    )
    assert parts["all"].equals(parts.known + parts.unknown) and parts["all"].equals(
        parts.identity + parts.non_identity
    )
    page = (plan.results / target / "report.html").read_text(encoding="utf-8")
    assert not re.search(r'(src|href)="(?!data:)', page)


@pytest.mark.parametrize("target", EXPECTED)
def test_the_narrowest_grid_still_reports(workspace, target):
    workspace.add_dataset(bare={"language": "xz", "train": "two.train.tsv", "dev": "two.dev.tsv"})
    overrides = "datasets=bare", "sizes=30"
    workspace.execute(target, *overrides)
    assert ("is left out" if target == "zero_shot" else "is absent") in workspace.report(
        target, *overrides
    )


def test_a_report_from_some_runs_names_the_others(workspace):
    assert "none of the target's" in command("report", "quick").err
    workspace.execute("quick", "systems=lookup")
    assert "6 runs are missing and 2 are finished" in workspace.report("quick")
    assert set(workspace.table("quick/missing").system) == {"identity", "seq2seq"}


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


def test_reference_results_merge_by_run_and_redraw_without_runs(workspace, monkeypatch):
    for size, machine in ((30, "laptop"), (60, "server"), (60, "server")):
        monkeypatch.setattr(
            "histnorm.reports.reference._describe_hardware", lambda name=machine: name
        )
        workspace.execute("quick", f"sizes={size}")
        assert command("reference", "quick", "--merge").code == 0
        shutil.rmtree("results/runs")
    assert len(workspace.table("reference/quick/metrics")) == 8 * 5
    record = json.loads((workspace.folder / "results/reference/quick/record.json").read_bytes())
    assert [merge["hardware"] for merge in record["merged_on"]] == ["laptop", "server"]
    figure = workspace.folder / "results/reference/quick/figures/learning_curves.png"
    drawn, page = figure.read_bytes(), figure.parents[1] / "report.html"
    figure.unlink()
    assert command("reference").code == 0
    assert figure.read_bytes() == drawn
    assert command("reference", "--config=settings={seq2seq: {dropout: 0.1}}").code == 0
    assert "4 of the finished runs were made with earlier" in page.read_text("utf-8")


def test_the_reference_draws_figure_4_without_weights_and_from_those_of_1_0_0(workspace):
    workspace.execute("anselm", "sizes=all")
    workspace.report("anselm", "sizes=all")
    assert command("reference", "anselm", "--merge", "--config=sizes=all").code == 0
    folder = workspace.folder / "results/reference/anselm"
    weights = workspace.table("anselm/weight_changes")
    for path in folder.rglob("*.parquet"):
        assert not {"base", "attention", "MTL"} <= set(pd.read_parquet(path)), path
    kept = workspace.table("reference/anselm/weight_differences")
    shown = weights[weights.text == "N4"]
    assert len(shown) < len(weights) and list(kept.MTL_change) == list(shown.MTL - shown.base)

    drawn = [folder / "figures/weight_changes.png", folder / "tables/weight_correlation.tex"]
    before = [path.read_bytes() for path in drawn]
    for path in folder.glob("weight_*.parquet"):
        path.unlink()
    weights.to_parquet(folder / "weight_changes.parquet")
    assert command("reference", "anselm", "--config=sizes=all").code == 0
    assert [path.read_bytes() for path in drawn] == before
    assert workspace.table("reference/anselm/weight_changes").equals(weights)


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


def test_a_remade_baseline_takes_its_old_significance_tests_along(workspace):
    def tested_after_merge(*overrides):
        options = [f"--config={override}" for override in overrides]
        assert command("reference", "quick", "--merge", *options).code == 0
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
