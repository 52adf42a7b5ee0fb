"""Training updates per second for a prepared run, once it is under way. Nothing is validated."""

import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

from histnorm.benchmark import runner
from histnorm.benchmark.spec import Run
from histnorm.nn.loop import train_epoch
from histnorm.nn.stack.scheduling import StackTrainer
from histnorm.nn.training import Training
from histnorm.runtime import Runtime

SECONDS = 2.0  # of warming up, in which most graphs are recorded; and as long again of measuring


def measure_plain_rate(run: Run, results: Path, device: str) -> float:
    [training] = start_copies(run, results, device, 1, precision="float32")
    return _measure_rate(lambda: train_epoch(training), [training])


def measure_stacked_rate(run: Run, results: Path, device: str, slots: int) -> float:
    from histnorm.nn.stack.stack import Stack

    trainings = start_copies(run, results, device, slots)
    first = trainings[0]
    trainer = StackTrainer(Stack(first.make_stackable().architecture, slots, first.device))
    for training in trainings:
        trainer.add(training, training.make_stackable())

    def train_one_epoch() -> None:
        epochs = len(first.history)
        while len(first.history) == epochs:
            for _, failure in trainer.advance():
                raise RuntimeError(failure)

    return _measure_rate(train_one_epoch, trainings)


def start_copies(
    run: Run, results: Path, device: str, count: int, **settings: Any
) -> list[Training]:
    """With different seeds, and without end."""
    endless = replace(run, settings=run.settings | {"patience": 0, "epochs": 10**9} | settings)
    data = runner.read_data(run, results)
    runtimes = [Runtime(seed, device) for seed in range(count)]
    systems: list[Any] = [runner.make_system(endless, results, runtime) for runtime in runtimes]
    return [system.start_training(data) for system in systems]


def _measure_rate(train_one_epoch: Callable[[], None], trainings: list[Training]) -> float:
    def train_a_while() -> tuple[float, float]:
        """Returns the updates so far, and the time."""
        deadline = time.perf_counter() + SECONDS
        train_one_epoch()
        while time.perf_counter() < deadline:
            train_one_epoch()
        return sum(training.history[-1]["updates"] for training in trainings), time.perf_counter()

    train_one_epoch()  # compiles the kernels
    warm_updates, warm_at = train_a_while()
    updates, now = train_a_while()
    return (updates - warm_updates) / (now - warm_at)
