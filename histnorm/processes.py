"""Worker processes, which end with their command however that ends.

They need the standard library alone, as a GPU machine has no more. A pool from a library would not
do: its workers outlive a killed parent, and one killed worker fails every task that is waiting.
"""

import gc
import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from multiprocessing.connection import wait
from typing import Any, NamedTuple, TypeVar

from histnorm.files import remove_own_scratch
from histnorm.runtime import Report, silent

KILLED = "its process was killed, perhaps for lack of memory"
SECONDS_TO_END = 5
# Lexicons and rankings are many objects without cycles. At Python's 700, a seventh of a run's time
# goes into searching them for cycles.
OBJECTS_BETWEEN_COLLECTIONS = 20_000
Task = TypeVar("Task")
Result = TypeVar("Result")
Work = Callable[[Task, Report], Result]


class Progress(NamedTuple):
    """What a worker says before its result."""

    message: str


class Worker:
    """A process that does `work` on the tasks that it is sent.

    A forked one shares this process's memory. Any other gets `work` pickled.
    """

    def __init__(self, work: Work[Any, Any], forked: bool = False) -> None:
        context: Any = multiprocessing.get_context("fork" if forked else "spawn")
        self.pipe, theirs = context.Pipe()
        self._process = context.Process(target=_serve, args=(work, theirs))
        self._process.start()
        theirs.close()

    def call(self, task: Any, report: Report = silent) -> Any:
        """Raises EOFError or OSError if the process has ended."""
        self.pipe.send(task)
        answer = self.pipe.recv()
        while isinstance(answer, Progress):
            report(answer.message)
            answer = self.pipe.recv()
        return answer

    def close(self) -> None:
        self._process.terminate()
        self._process.join(SECONDS_TO_END)
        self._process.kill()
        self._process.join()


def run_in_parallel(
    work: Work[Task, Result],
    tasks: Iterable[Task],
    processes: int,
    forked: bool = False,
    report: Report = silent,
) -> Iterator[tuple[Task, Result | None]]:
    """Starts the tasks in order, and yields each as it ends.

    The result is None if its process was killed. Another process then takes the waiting tasks.
    """
    waiting = deque(tasks)
    busy: dict[Any, Task] = {}
    workers: list[Worker] = []

    def hand_out(pipe: Any) -> None:
        if not waiting:
            pipe.close()
            return
        busy[pipe] = waiting.popleft()
        with suppress(OSError):  # a dead worker shows when its answer is read
            pipe.send(busy[pipe])

    try:
        while waiting or busy:
            while waiting and len(busy) < processes:
                workers.append(Worker(work, forked))
                hand_out(workers[-1].pipe)
            for pipe in wait(list(busy)):
                answer = _receive(pipe)
                if isinstance(answer, Progress):
                    report(answer.message)
                    continue
                task = busy.pop(pipe)
                if answer is not None:
                    hand_out(pipe)
                yield task, answer
    finally:
        for worker in workers:
            worker.close()


def clean_up_when_terminated() -> None:
    """For entry points. A signal that is ignored, as under nohup, stays so."""
    if threading.current_thread() is not threading.main_thread():
        return
    for name in ("SIGTERM", "SIGHUP"):
        number = getattr(signal, name, None)
        if number and signal.getsignal(number) == signal.SIG_DFL:
            signal.signal(number, _end_by_signal)


def _end_by_signal(number: int, _: object) -> None:
    remove_own_scratch()
    signal.signal(number, signal.SIG_DFL)
    signal.raise_signal(number)
    os._exit(128 + number)  # a container's first process is not ended by its own signal


def _receive(pipe: Any) -> Any:
    try:
        return pipe.recv()
    except (EOFError, OSError):
        return None


def _serve(work: Work[Any, Any], pipe: Any) -> None:
    signal.signal(signal.SIGINT, lambda *_: None)  # Ctrl-C is for the parent
    clean_up_when_terminated()
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
    threading.Thread(target=_end_with_parent, daemon=True).start()
    with pipe, suppress(EOFError, ConnectionError):
        while True:
            pipe.send(work(pipe.recv(), lambda message: pipe.send(Progress(message))))


def _end_with_parent() -> None:
    parent = multiprocessing.parent_process()
    if parent:
        parent.join()
        remove_own_scratch()
        os._exit(1)
