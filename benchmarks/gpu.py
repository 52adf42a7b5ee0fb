"""Training updates per second on a GPU, for runs from `histnorm prepare quick`."""

import argparse
import multiprocessing
import os
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from itertools import count
from pathlib import Path
from typing import Any
from unittest.mock import patch

from histnorm.benchmark.execute import THREAD_LIMITS
from histnorm.benchmark.spec import MOST_TOGETHER, Run, Spec

WARM_UP_SECONDS, SECONDS = 2, 3


def updates(run: Run, results: Path, eager: bool) -> Iterator[float]:
    """Endless training. `eager` is the CPU's code on the GPU: no kernels of ours, no graphs."""
    from histnorm.benchmark.sources import read_source
    from histnorm.data.pairs import tokens
    from histnorm.nn import loop, recurrence, steps
    from histnorm.nn.adam import Adam
    from histnorm.nn.device import take_own_stream
    from histnorm.systems.base import Runtime, Task
    from histnorm.systems.seq2seq.network import Network
    from histnorm.systems.seq2seq.settings import Seq2SeqSettings
    from histnorm.systems.seq2seq.vocabulary import symbols_of

    take_own_stream("cuda")
    tasks: Any = [
        [(s, task.symbols(t)) for s, t in task.pairs]
        for source in filter(None, (run.train, *run.auxiliary))
        for task in [Task(source.task, source.language, tokens(read_source(results, source)))]
    ]
    network = Network(symbols_of(tasks), Seq2SeqSettings(**run.settings), Runtime(device="cuda"))
    model, optimizer = network.model, Adam(network.model.parameters(), 0.001, 5)
    update = loop.updater(model, optimizer)
    with patch.object(recurrence, "steps_on", lambda _: steps) if eager else nullcontext():
        for epoch in count():
            if eager:
                for batch in loop.balanced_batches(tasks[0], tasks[1:], network.settings, 0, epoch):
                    optimizer.minimize(model(network.batch(batch)))
            else:
                for padded in network.epoch(tasks, epoch):
                    update(padded)
            yield optimizer.steps.item()


def rate(run: Run, results: Path, eager: bool, barrier: Any) -> float:
    epochs = updates(run, results, eager)
    next(epochs)
    for seconds in (WARM_UP_SECONDS, SECONDS):
        barrier.wait()
        first, started = next(epochs), time.perf_counter()
        while (last := next(epochs)) and time.perf_counter() < started + seconds:
            pass
        measured = (last - first) / (time.perf_counter() - started)
    next(epochs)  # keeps the load up while the others finish
    return measured


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--results", type=Path, default=Path("results"))
    parser.add_argument("--workers", type=int, default=os.cpu_count())
    parser.add_argument("--together", type=int, default=MOST_TOGETHER)
    arguments = parser.parse_args()
    os.environ.update(dict.fromkeys(THREAD_LIMITS, "1"))
    specs = sorted(arguments.results.glob("specs/quick/*/seq2seq*-n1000-*.json"), reverse=True)
    context, most = multiprocessing.get_context("spawn"), arguments.workers
    with context.Manager() as manager, context.Pool(most) as pool:
        for run in (Spec.from_json(path.read_text(), path).run for path in specs):
            for eager, workers in ((True, 1), (False, 1), (False, most)):
                spec = run, arguments.results, eager, manager.Barrier(workers)
                total = sum(pool.starmap(rate, [spec] * workers, chunksize=1))
                way = "eager" if eager else "graphs"
                print(f"{run.id}  {way} × {workers}: {total:.0f} updates/s", flush=True)
            together, barrier = arguments.together, threading.Barrier(arguments.together)
            with ThreadPoolExecutor(together) as threads:
                rates = [
                    threads.submit(rate, run, arguments.results, False, barrier)
                    for _ in range(together)
                ]
            total = sum(future.result() for future in rates)
            print(f"{run.id}  {together} in one process: {total:.0f} updates/s", flush=True)


if __name__ == "__main__":
    main()
