"""Worker processes for runs. One that fails or is killed holds up no run that is waiting."""

import traceback
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from histnorm.benchmark.spec import Spec
from histnorm.errors import HistnormError
from histnorm.processes import KILLED, run_in_parallel
from histnorm.runtime import Report


@dataclass(frozen=True)
class Workers:
    """Each of `processes` trains `together` runs at once: a thread and a GPU stream for each."""

    results: Path
    device: str = "auto"
    processes: int = 1
    together: int = 1

    def execute(self, specs: Iterable[Spec]) -> Iterator[tuple[Spec, str]]:
        """Starts the runs in order. Yields each as it ends, with why it failed or else ""."""
        for spec, failure in run_in_parallel(self._attempt, specs, self.processes, self.together):
            yield spec, KILLED if failure is None else failure

    def _attempt(self, spec: Spec, _: Report) -> str:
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
            except (Exception, SystemExit) as error:  # it must not hold up the other runs
                traceback.print_exc(file=log)
                return f"{error!r}; see {path}"
        return ""
