"""The workflow under Snakemake itself: what reruns, and what happens when things go wrong."""

import os
import shutil
import signal
import subprocess
import sys
import time

from tests.helpers.support import command, left

SMALL = ["quick", "--config", "sizes=30"]


def test_a_second_call_does_nothing_and_a_change_reruns_only_what_depends_on_it(workspace):
    output = workspace.snakemake(*SMALL)
    assert "Word accuracy" in output and "quick/report.html" in output
    assert "Nothing to be done" in workspace.snakemake(*SMALL, "device=auto", "job_minutes=0")
    changed = "settings={seq2seq: {dropout: 0.1}}"
    planned = workspace.snakemake("--dry-run", *SMALL, changed)
    assert "wildcards: job=neural" in planned and "wildcards: job=plain" not in planned
    assert left("quick", "sizes=30", changed)["runs"] == 2
    shutil.copytree("results/runs", "copy/runs")
    assert "wildcards:" not in workspace.snakemake("--dry-run", *SMALL, "results=copy")


def test_a_killed_workflow_finishes_with_the_same_results(workspace):
    overrides = ["sizes=60", "systems=seq2seq", "settings={seq2seq: {epochs: 20, patience: 0}}"]
    arguments = ["quick", "--config", *overrides]
    started = [sys.executable, "-m", "snakemake", "--cores", "2", *arguments]
    process = subprocess.Popen(started, start_new_session=True, stderr=subprocess.DEVNULL)
    while not any(
        "epoch" in log.read_text() for log in workspace.folder.glob("results/logs/runs/*/*/*")
    ):
        assert process.poll() is None
        time.sleep(0.02)
    os.killpg(process.pid, signal.SIGKILL)
    process.wait()
    assert not (workspace.folder / "results/quick/report.html").exists()
    workspace.snakemake("--unlock")
    workspace.snakemake(*arguments)
    workspace.execute("quick", *overrides, "results=undisturbed")
    assert len(workspace.predictions()) == 2
    assert workspace.predictions() == workspace.predictions("undisturbed")


def test_a_failed_run_says_why_and_holds_up_no_other(workspace):
    workspace.write("mine/one-30.txt", "too few\n")
    workspace.configure(
        external={"mine": "mine/{dataset}-{size}.txt"}, systems=["mine", "lookup", "identity"]
    )
    output = workspace.snakemake(*SMALL, fails=True)
    [log] = workspace.folder.glob("results/logs/runs/one/mine*/*.log")
    assert log.read_text() == "error: mine/one-30.txt: 1 predictions for 80 tokens\n"
    assert "failed: mine/one-30.txt: 1 predictions" in output and "Traceback" not in output
    assert len(workspace.predictions()) == 2


def test_an_unknown_key_stops_snakemake_without_a_traceback(workspace):
    output = workspace.snakemake("quick", "--config", "size=3", fails=True)
    assert "unknown key 'size'" in output and "Traceback" not in output


def test_prepared_runs_execute_without_snakemake(workspace):
    command("prepare", "quick", "--config", "systems=[identity,lookup]")
    shutil.rmtree("config")
    started = [sys.executable, "-m", "histnorm.benchmark.execute", "results/specs/quick"]
    said = [
        subprocess.run(started, capture_output=True, text=True, check=True).stderr for _ in range(2)
    ]
    assert said[0].startswith("0 of 4 runs") and said[1] == "4 of 4 runs are finished\n"


def test_a_new_evaluation_retrains_nothing(workspace):
    workspace.execute("quick", "sizes=30", "systems=seq2seq")
    models = {path: path.stat().st_mtime_ns for path in workspace.folder.rglob("model.histnorm")}
    workspace.add_dataset(one=workspace.datasets["one"] | {"test": "two.dev.tsv"})
    workspace.execute("quick", "sizes=30", "systems=seq2seq", "split=test")
    assert len(workspace.predictions()) == 4
    assert {
        path: path.stat().st_mtime_ns for path in workspace.folder.rglob("model.histnorm")
    } == models


def test_init_overwrites_nothing(workspace):
    workspace.write("Snakefile", "mine")
    assert "kept" in command("init", ".").err
    assert (workspace.folder / "Snakefile").read_text() == "mine"
