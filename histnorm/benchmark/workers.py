"""Worker processes for runs. One that fails or is killed holds up no run that is waiting."""

import multiprocessing
import traceback
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from multiprocessing.connection import wait
from pathlib import Path
from threading import Thread
from typing import Any

from histnorm.benchmark.spec import Spec
from histnorm.errors import HistnormError

KILLED = "its process was killed, perhaps for lack of memory"


@dataclass(frozen=True)
class Workers:
    """Each of `processes` trains `together` runs at once: a thread and a GPU stream for each."""

    results: Path
    device: str = "auto"
    processes: int = 1
    together: int = 1

    def execute(self, specs: Iterable[Spec]) -> Iterator[tuple[Spec, str]]:
        """Starts the runs in order. Yields each as it ends, with why it failed or else ""."""
        waiting, busy, started = deque(specs), dict[Any, Spec](), []

        def hand_out(pipe: Any) -> None:
            if not waiting:
                pipe.close()
                return
            busy[pipe] = waiting.popleft()
            with suppress(OSError):  # a dead worker shows when its answer is read
                pipe.send(busy[pipe])

        try:
            while waiting or busy:
                while waiting and len(busy) <= (self.processes - 1) * self.together:
                    process, pipes = self._start()
                    started.append(process)
                    for pipe in pipes:
                        hand_out(pipe)
                for pipe in wait(list(busy)):
                    spec, fault = busy.pop(pipe), _answer(pipe)
                    if fault != KILLED:
                        hand_out(pipe)
                    yield spec, fault
        finally:
            for process in started:
                process.terminate()
                process.join()

    def _start(self) -> tuple[Any, list[Any]]:
        context = multiprocessing.get_context("spawn")
        ours, theirs = zip(*(context.Pipe() for _ in range(self.together)), strict=True)
        process = context.Process(target=self._serve_all, args=(theirs,))
        process.start()
        for pipe in theirs:
            pipe.close()
        return process, list(ours)

    def _serve_all(self, pipes: list[Any]) -> None:
        threads = [Thread(target=self._serve, args=(pipe,), daemon=True) for pipe in pipes]
        with suppress(KeyboardInterrupt):
            for thread in threads:
                thread.start()
            for thread in threads:
                thread.join()

    def _serve(self, pipe: Any) -> None:
        with pipe, suppress(EOFError, OSError):
            while True:
                pipe.send(self._attempt(pipe.recv()))

    def _attempt(self, spec: Spec) -> str:
        from histnorm.benchmark.runner import execute

        path = self.results / "logs" / f"{spec.marker.removesuffix('.json')}.log"
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("w", encoding="utf-8") as log:
            try:
                if self.together > 1 and spec.run.neural:
                    from histnorm.nn.device import take_own_stream

                    take_own_stream(self.device)
                execute(spec, self.results, self.device, log)
            except HistnormError as error:
                print(f"error: {error}", file=log)
                return str(error)
            except Exception as error:  # a fault in one system must not hold up the other runs
                traceback.print_exc(file=log)
                return f"{error!r}; see {path}"
        return ""


def _answer(pipe: Any) -> str:
    try:
        return pipe.recv()
    except (EOFError, OSError):
        return KILLED
