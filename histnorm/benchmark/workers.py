"""Worker processes for runs. One that fails or is killed holds up no run that is waiting."""

import math
import traceback
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import accumulate
from pathlib import Path

from histnorm.benchmark.cost import estimate_seconds
from histnorm.benchmark.spec import STACKS_PER_GPU, Spec
from histnorm.errors import HistnormError
from histnorm.processes import KILLED, run_in_parallel
from histnorm.runtime import Report, has_gpu

STACKED_SYSTEMS = ("seq2seq", "tagger")


@dataclass(frozen=True)
class Workers:
    """`together` is the number of networks that a GPU trains at once, over all processes."""

    results: Path
    device: str = "auto"
    processes: int = 1
    together: int = 1

    def execute(self, specs: Iterable[Spec]) -> Iterator[tuple[Spec, str]]:
        """Starts the runs in order. Yields each as it ends, with why it failed or else ""."""
        for spec, failure in run_in_parallel(self._attempt, specs, self.processes):
            yield spec, KILLED if failure is None else failure

    def execute_stacked(self, specs: list[Spec], announce: Report) -> None:
        """Finish those that a GPU can train in stacks. `announce` is told the id of each."""
        stackable = [s for s in specs if s.run.system in STACKED_SYSTEMS and s.run.neural]
        on_gpu = self.device == "cuda" or (self.device == "auto" and has_gpu())
        if not (stackable and on_gpu):
            return
        shares = divide(stackable, min(self.processes, STACKS_PER_GPU, self.together))
        work = partial(self._stack, math.ceil(self.together / len(shares)))
        list(run_in_parallel(work, shares, len(shares), report=announce))

    def _stack(self, slots: int, specs: list[Spec], announce: Report) -> str:
        from histnorm.benchmark.stacking import execute_stacked

        with suppress(HistnormError, OSError):  # each run will meet it again, and report it
            execute_stacked(specs, self.results, self.device, min(slots, len(specs)), announce)
        return ""

    def _attempt(self, spec: Spec, _: Report) -> str:
        from histnorm.benchmark.runner import execute, open_log

        with open_log(spec, self.results) as log:
            try:
                execute(spec, self.results, self.device, log)
            except HistnormError as error:
                print(f"error: {error}", file=log)
                return str(error)
            except (Exception, SystemExit) as error:  # it must not hold up the other runs
                traceback.print_exc(file=log)
                return f"{error!r}; see {log.name}"
        return ""


def divide(specs: list[Spec], count: int) -> list[list[Spec]]:
    """Into at most `count` shares of about equal work.

    A share keeps to few kinds of network, which stack together, and to few datasets, which it
    reads once. Its longest runs come first, so that none is left to train alone at the end.
    """
    ordered = sorted(specs, key=lambda spec: (_name_kind(spec), spec.run.group))
    seconds = [estimate_seconds(spec.run, on_gpu=True) for spec in ordered]
    per_share = sum(seconds) / count
    shares: dict[int, list[Spec]] = defaultdict(list)
    for spec, own, so_far in zip(ordered, seconds, accumulate(seconds), strict=True):
        shares[int((so_far - own / 2) / per_share)].append(spec)
    return [sorted(s, key=lambda spec: (_name_kind(spec), -spec.run.size)) for s in shares.values()]


def _name_kind(spec: Spec) -> str:
    return str(spec.run.settings | {"sharing": ""})
