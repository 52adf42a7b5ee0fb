"""A working copy of 1.0.0, with its own rules, runs and tables, under today's package."""

import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

from histnorm import HistnormError
from histnorm.benchmark.config import options_from
from tests.helpers.support import ROOT, command

SCORES = ["run_id", "subset", "tokens", "correct", "accuracy", "cer"]


@pytest.fixture
def old_copy(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "tests/stored/1.0.0/working-copy", tmp_path / "copy")
    monkeypatch.chdir(tmp_path / "copy")


def scores(folder, systems):
    metrics = pd.read_parquet(f"{folder}/metrics.parquet")
    return metrics[metrics.system.isin(systems)][SCORES].reset_index(drop=True)


def contents(*folders):
    files = [path for folder in folders for path in Path(folder).rglob("*") if path.is_file()]
    return {path: path.read_bytes() for path in files}


def test_any_rules_of_its_own_are_refused_until_the_update(workspace):
    Path("workflow/rules").mkdir(parents=True)
    shutil.copy(ROOT / "workflow/rules/common.smk", "workflow/rules")  # as release 1.1.0 did
    with pytest.raises(HistnormError, match="run `histnorm init --update`"):
        options_from({"targets": "quick"})
    command("init", "--update")
    assert options_from({"targets": "quick"}).targets == ["quick"]


def test_once_updated_it_reuses_its_runs_and_makes_new_ones(old_copy):
    with pytest.raises(HistnormError, match="run `histnorm init --update`"):
        options_from({"targets": "mine"})
    own = contents("config", "results", "slurm", "profiles", "data")
    snakefile = Path("Snakefile").read_bytes()
    assert "old-workflow-1" in command("init", "--update").err
    assert "up to date" in command("init", "--update").err
    assert contents("config", "results", "slurm", "profiles", "data") == own
    assert Path("old-workflow-1/Snakefile").read_bytes() == snakefile
    assert "not a working copy" in command("init", "data", "--update").err

    records = {path: path.read_bytes() for path in Path("results/runs").rglob("record.json")}
    arguments = "--cores", "2", "mine", "--config", "systems=[lookup,seq2seq]", "sizes=[50,100]"
    subprocess.run([sys.executable, "-m", "snakemake", *arguments], check=True)
    new, old = (scores(f"results/{f}", ["lookup", "seq2seq"]) for f in ("mine", "reference/mine"))
    assert new.run_id.nunique() == 4
    pd.testing.assert_frame_equal(new[new.run_id.isin(old.run_id)].reset_index(drop=True), old)
    assert len(records) == 4 and all(path.read_bytes() == old for path, old in records.items())


@pytest.mark.usefixtures("unrendered")
def test_its_trained_models_serve_new_evaluations(old_copy):
    systems = ["lookup", "rules", "seq2seq"]
    for made in (*Path("results/runs").rglob("*.parquet"), *Path("results/runs").rglob("scored*")):
        made.unlink()
    for name in ("train", "dev"):
        assert next(Path("results/data/mine").glob(f"{name}-*.parquet"))
    started = [sys.executable, "-m", "histnorm.benchmark.execute", "results/specs/mine"]
    subprocess.run([*started, "--workers", "1"], check=True)
    assert command("report", "mine").code == 0
    pd.testing.assert_frame_equal(
        scores("results/mine", systems), scores("results/reference/mine", systems)
    )


def test_its_result_tables_are_redrawn_whole(old_copy):
    shutil.rmtree("results/runs")
    before = pd.read_parquet("results/reference/mine/metrics.parquet")
    # The stored dataset has no lexicon. With one, 1.0.0 wrote these.
    listed = {"rules": "lexicon", "channel": "lexicon, word frequencies"}
    before["resources"] = before.system.map(listed).fillna("")
    before.to_parquet("results/reference/mine/metrics.parquet")
    assert command("reference", "mine").code == 0
    after = pd.read_parquet("results/reference/mine/metrics.parquet")
    unchanged = before.columns.drop("resources")
    pd.testing.assert_frame_equal(after[unchanged], before[unchanged])
    assert set(zip(before.resources, after.resources, after.track, strict=True)) == {
        ("", "", "pairs"),
        ("lexicon", "word list", "word_list"),
        ("lexicon, word frequencies", "full lexicon, word frequencies, initial weights", "open"),
    }
    assert Path("results/reference/mine/figures/learning_curves.png").exists()
