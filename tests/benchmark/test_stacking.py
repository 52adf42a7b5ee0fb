"""Executing runs in stacks. A stand-in trains them here; tests/nn has the stack itself."""

from dataclasses import replace

import pytest

from histnorm.benchmark import runner, stacking
from histnorm.benchmark.workers import Workers, divide
from histnorm.nn.loop import train_epoch
from tests.benchmark.test_bundles import prepared

OVERRIDES = "systems=seq2seq", "settings={seq2seq: {epochs: 3, patience: 0}}"


@pytest.fixture
def specs(workspace, monkeypatch):
    monkeypatch.setattr(stacking, "STACKING_DEVICES", {"cpu"})
    return prepared(workspace, "quick", *OVERRIDES)


def execute_stacked(workspace, monkeypatch, specs, failure=""):
    def train_in_reverse(trainings, slots):
        for training in reversed(list(trainings)):
            while not (failure or training.finished):
                train_epoch(training)
            yield training, failure

    monkeypatch.setattr(stacking, "train_stacked", train_in_reverse)
    announced = []
    stacking.execute_stacked(specs, workspace.plan().results, "cpu", 4, announced.append)
    return announced


def read_logs(workspace):
    return [log.read_text() for log in workspace.folder.glob("results/logs/runs/*/*/*.log")]


def test_stacked_runs_leave_the_files_of_runs_alone(workspace, monkeypatch, specs):
    assert execute_stacked(workspace, monkeypatch, specs) == [s.run.id for s in reversed(specs)]
    workspace.execute("quick", *OVERRIDES, "results=alone")
    assert len(workspace.predictions()) == 4
    assert workspace.predictions() == workspace.predictions("alone")
    assert all(workspace.plan().finished(spec) for spec in specs)
    assert [log.count("epoch") for log in read_logs(workspace)] == [3] * 4


def test_a_broken_a_locked_and_a_trained_run_hold_up_no_other(workspace, monkeypatch, specs):
    broken, locked, trained, good = specs
    broken = replace(broken, run=replace(broken.run, revision=99))
    results = workspace.plan().results
    runner.execute(trained, results, "cpu")
    with runner.lock_folder(results / locked.run.folder):
        announced = execute_stacked(workspace, monkeypatch, [broken, locked, trained, good])
    assert announced == [good.run.id]
    assert sum("another revision" in log for log in read_logs(workspace)) == 1


def test_the_runs_of_a_failed_stack_go_on_alone(workspace, monkeypatch, specs):
    assert execute_stacked(workspace, monkeypatch, specs, failure="out of memory") == []
    assert [fault for _, fault in Workers(workspace.plan().results).execute(specs)] == [""] * 4
    assert all("(out of memory)" in log and "epoch 3" in log for log in read_logs(workspace))


@pytest.mark.parametrize("count", [1, 2, 50])
def test_each_run_is_in_one_share_with_the_largest_first(workspace, count):
    specs = workspace.plan("systems=seq2seq", "datasets=[one,two]").specs_of("quick")
    shares = divide(specs, count)
    assert sorted(s.marker for share in shares for s in share) == sorted(s.marker for s in specs)
    assert len(shares) == min(count, len(specs))
    for share in shares:
        assert [s.run.size for s in share] == sorted((s.run.size for s in share), reverse=True)
        assert len({s.run.group for s in share}) == (2 if count == 1 else 1)
