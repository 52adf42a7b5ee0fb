"""Executing a process's share of the runs in a stack on the GPU.

A run that fails here in any way is left unfinished. It is then executed alone, which says why.
"""

import time
import traceback
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TextIO

from histnorm.benchmark import runner
from histnorm.benchmark.spec import Spec
from histnorm.nn.device import resolve_device
from histnorm.nn.loop import STACKING_DEVICES, train
from histnorm.nn.stack.scheduling import train_stacked
from histnorm.nn.training import Training
from histnorm.runtime import Report
from histnorm.systems.base import without_long_words


@dataclass
class _Started:
    """A run whose training has begun."""

    spec: Spec
    system: Any
    log: TextIO
    held: ExitStack  # its lock and its log
    started_at: float


def execute_stacked(
    specs: list[Spec], results: Path, device: str, slots: int, announce: Report
) -> None:
    """`announce` is told the id of each run that is finished."""
    if resolve_device(device).type not in STACKING_DEVICES:
        return
    running: dict[Training, _Started] = {}

    def start_in_turn() -> Iterator[Training]:
        for spec in specs:
            for training, started in _start(spec, results, device):
                running[training] = started
                yield training

    for training, failure in train_stacked(start_in_turn(), slots):
        started = running.pop(training)
        with started.held, _log_failure(started.log):
            if failure:
                print(f"the stack of runs failed ({failure}); going on alone", file=started.log)
            else:
                _finish(started, training, results)
                announce(started.spec.run.id)


def _start(spec: Spec, results: Path, device: str) -> list[tuple[Training, _Started]]:
    """Nothing if the run is trained, or locked. To wait while holding locks could deadlock."""
    folder = results / spec.run.folder
    with ExitStack() as held:
        is_free = held.enter_context(runner.lock_folder(folder, wait=False))
        if not is_free or (folder / "record.json").exists():
            return []
        log = held.enter_context(runner.open_log(spec, results))
        with _log_failure(log):
            runtime = runner.make_runtime(spec.run, results, device, log)
            system: Any = runner.make_system(spec.run, results, runtime)
            data = runner.read_data(spec.run, results)
            started_at = time.perf_counter()
            training = system.start_training(without_long_words(data))
            return [(training, _Started(spec, system, log, held.pop_all(), started_at))]
    return []


def _finish(started: _Started, training: Training, results: Path) -> None:
    run = started.spec.run
    train(training)  # no epoch is left, so this only takes the best weights
    runner.store_system(run, results, started.system, time.perf_counter() - started.started_at)
    for evaluation in started.spec.evaluations:
        runner.evaluate(run, started.system, evaluation, results)
    runner.mark_finished(started.spec, results)


@contextmanager
def _log_failure(log: TextIO) -> Iterator[None]:
    try:
        yield
    except Exception:  # it must not hold up the other runs
        traceback.print_exc(file=log)
