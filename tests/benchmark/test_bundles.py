"""Bundling runs into jobs, what they cost, and the workers that execute them."""

import json
import multiprocessing
import shutil
from dataclasses import replace

import pytest

from histnorm.benchmark.bundles import Bundles
from histnorm.benchmark.config import load_options
from histnorm.benchmark.plan import Plan
from histnorm.benchmark.workers import KILLED, Workers
from tests.helpers.support import ROOT, command, left


def prepared(workspace, target, *overrides):
    plan = workspace.plan(*overrides)
    for name in {name for spec in plan.specs_of(target) for name in spec.inputs()}:
        plan.catalog.ensure_prepared(name)
    return plan.specs_of(target)


@pytest.mark.parametrize("device", ["auto", "cpu"])
def test_the_default_target_is_a_few_jobs_and_none_is_on_the_login_node(device, monkeypatch):
    monkeypatch.chdir(ROOT)
    plan = Plan(load_options([f"device={device}", "results=nowhere"]))
    bundles = Bundles(plan)
    cost = bundles.cost(plan.default_targets())
    assert cost["jobs"] <= 150 and cost["runs"] > 4000
    assert (cost["gpu_hours"] > 0) == (device == "auto")
    assert {bundle.kind for bundle in bundles.by_name.values()} == {"plain", "neural"}


@pytest.mark.parametrize("minutes", [0, 1, 120])
def test_each_run_is_in_one_bundle_and_a_target_gets_only_its_own(workspace, minutes):
    plan = workspace.plan(f"job_minutes={minutes}")
    bundles = Bundles(plan)
    members = [spec.marker for bundle in bundles.by_name.values() for spec in bundle.specs]
    assert sorted(members) == sorted(spec.marker for spec in plan.specs.values())
    assert (len(bundles.by_name) == len(members)) == (minutes == 0)
    for target in ("quick", "curves"):
        wanted = {s.run.id for name in bundles.left_for([target]) for s in bundles.pending(name)}
        assert wanted == {spec.run.id for spec in plan.specs_of(target)}


def test_what_has_finished_costs_nothing_however_it_is_bundled(workspace):
    before = left("quick", "systems=[lookup,identity]")
    assert (before["runs"], before["jobs"], before["gpu_hours"]) == (4, 2, 0)
    workspace.execute("quick", "systems=lookup")
    assert left("quick", "systems=lookup") == dict.fromkeys(before, 0)
    assert left("quick", "systems=[lookup,identity]", "job_minutes=0")["runs"] == 2
    assert left("quick", "systems=lookup", "datasets=[one,two]")["runs"] == 2
    assert "together" in command("cost", "quick", "curves").out
    assert "unknown target" in command("cost", "quack").err
    as_for_snakemake = "cost quick --json --config systems=lookup datasets=[one,two]".split()
    assert json.loads(command(*as_for_snakemake).out)["runs"] == 2


def test_a_job_whose_runs_were_deleted_is_not_taken_for_done(workspace):
    bundles = Bundles(workspace.plan("systems=lookup"))
    [done] = bundles.clear_markers("quick")
    workspace.execute("quick", "systems=lookup")
    workspace.write("results/jobs/" + done.name, "")
    assert bundles.clear_markers("quick") == []
    shutil.rmtree("results/runs")
    assert bundles.clear_markers("quick") == [done] and not done.exists()


def test_a_failed_or_killed_run_loses_no_other(workspace):
    good = prepared(workspace, "quick", "systems=[identity,lookup]")
    broken = replace(good[0], run=replace(good[0].run, settings={"no such setting": 1}))
    endless = prepared(workspace, "quick", "settings={seq2seq: {epochs: 999999, patience: 0}}")[-1]
    faults = []
    for spec, fault in Workers(workspace.plan().results).execute([broken, endless, *good]):
        faults.append(fault)
        if spec == broken:
            [worker] = multiprocessing.active_children()
            worker.kill()
    assert "TypeError" in faults[0] and faults[1:] == [KILLED, "", "", "", ""]
    assert len(workspace.predictions()) == 4


def test_a_gpus_job_asks_for_a_core_and_memory_for_each_stack(workspace):
    def ask(*overrides):
        bundles = Bundles(workspace.plan("systems=seq2seq", "device=auto", *overrides))
        name = max(bundles.by_name, key=lambda name: len(bundles.pending(name)))
        return bundles.processes(name), bundles.megabytes(name, 1)

    many = "runs_per_gpu=96"
    processes, megabytes = ask(many)
    one_process, megabytes_of_one = ask("runs_per_gpu=1")
    assert ask(many, "device=cpu")[0] == ask(many, "job_minutes=0")[0] == one_process == 1
    assert processes > 1
    assert megabytes >= processes * megabytes_of_one
