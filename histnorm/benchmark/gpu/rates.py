"""Training updates per second, for a prepared run of seq2seq."""

import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from pathlib import Path
from typing import Any

from histnorm.benchmark.slices import read_slice
from histnorm.benchmark.spec import Run
from histnorm.data.pairs import tokens
from histnorm.nn.adam import Adam
from histnorm.nn.device import take_own_stream
from histnorm.nn.loop import balanced_batches, make_update
from histnorm.systems.base import Runtime, Task
from histnorm.systems.seq2seq.network import Network
from histnorm.systems.seq2seq.settings import Seq2SeqSettings
from histnorm.systems.seq2seq.vocabulary import symbols_of

WARM_UP_EPOCHS = 3  # in which most graphs are recorded and checked
SECONDS = 3.0


def updates_per_second(run: Run, results: Path, device: str, eager: bool, together: int) -> float:
    """Over `together` copies of the run. `eager` is the CPU's code: no padding and no graphs."""
    tasks = []
    for source in filter(None, (run.train, *run.auxiliary)):
        task = Task(source.task, source.language, tokens(read_slice(results, source)))
        tasks.append([(word, task.symbols(target)) for word, target in task.pairs])
    all_warm = threading.Barrier(together)

    def measure(_: int) -> float:
        try:
            take_own_stream(device)
            epochs = _train_forever(run, tasks, device, eager)
            first = [next(epochs) for _ in range(WARM_UP_EPOCHS)][-1]
        except Exception:
            all_warm.abort()  # or the others would wait without end
            raise
        all_warm.wait()
        started = time.perf_counter()
        last = next(epochs)
        while time.perf_counter() < started + SECONDS:
            last = next(epochs)
        return (last - first) / (time.perf_counter() - started)

    with ThreadPoolExecutor(together) as threads:
        return sum(threads.map(measure, range(together)))


def _train_forever(run: Run, tasks: list[Any], device: str, eager: bool) -> Iterator[float]:
    """Yields the number of updates after each epoch."""
    settings = Seq2SeqSettings(**run.settings)
    network = Network(symbols_of(tasks), settings, Runtime(device=device))
    optimizer = Adam(network.model.parameters(), settings.learning_rate, settings.clip_norm)
    update = make_update(network.model, optimizer)
    for epoch in count():
        if eager:
            for examples in balanced_batches(tasks[0], tasks[1:], settings, 0, epoch):
                optimizer.minimize(network.model(network.batch(examples)))
        else:
            for batch in network.epoch(tasks, epoch):
                update(batch)
        yield optimizer.steps.item()
