"""All experiments together: the jobs that they need, each of them once."""

import math
import re
import sys
from collections import defaultdict
from pathlib import Path

from histnorm.benchmark.catalog import Catalog
from histnorm.benchmark.config import CONFIG, Experiments, Options
from histnorm.benchmark.corpus import text_ranges
from histnorm.benchmark.grid import Grid
from histnorm.benchmark.spec import EXTERNAL, Evaluation, Job, Run
from histnorm.benchmark.validation import UnknownNameError, load_yaml, refuse_unknown
from histnorm.errors import HistnormError
from histnorm.files import short_hash
from histnorm.registry import SYSTEMS
from histnorm.version import __version__


class Plan:
    def __init__(self, options: Options) -> None:
        self.options, self.results = options, options.results
        self.catalog = Catalog(options.results)
        self.experiments = load_yaml(Experiments, CONFIG / "experiments.yaml").experiments
        self._check_names()
        self.grids = {name: Grid(e, options, self.catalog) for name, e in self.experiments.items()}
        runs: dict[str, Run] = {}
        wanted: dict[str, dict[str, Evaluation]] = defaultdict(dict)
        for grid in self.grids.values():
            for run, evaluation in grid.cells.values():
                runs[run.id] = run
                wanted[run.id][evaluation.name] = evaluation
        self.jobs = {
            key: Job(run, tuple(e for _, e in sorted(wanted[key].items())))
            for key, run in runs.items()
        }
        self._said: set[str] = set()

    def _check_names(self) -> None:
        declared, options = self.catalog.declared, self.options
        texts = [text for d in declared.values() for text in text_ranges(d.texts, "train")]
        source = "config.yaml or --config"
        try:
            refuse_unknown(options.targets, self.experiments, "target")
            refuse_unknown(options.datasets, declared, "dataset")
            refuse_unknown(options.texts, texts, "text")
            source = "experiments.yaml"
            for experiment in self.experiments.values():
                refuse_unknown(experiment.datasets, declared, "dataset")
        except UnknownNameError as error:
            raise HistnormError(f"{CONFIG}/{source}: {error}") from error

    def grid(self, target: str) -> Grid:
        if target not in self.grids:
            raise HistnormError(f"unknown target '{target}'; choose from {', '.join(self.grids)}")
        grid = self.grids[target]
        if not grid.cells:
            cause = next(reversed(grid.messages), "the selection matches none of its systems")
            raise HistnormError(f"{target} has nothing to run: {cause}")
        return grid

    def jobs_of(self, target: str) -> list[Job]:
        """Also says, once, what the target leaves out."""
        grid = self.grid(target)
        for message in grid.messages:
            if message not in self._said:
                self._said.add(message)
                print(f"note: {message}", file=sys.stderr)
        return [self.jobs[key] for key in dict.fromkeys(key for key, _ in grid.cells)]

    def default_targets(self) -> list[str]:
        """A selection may empty some of them, as long as it leaves one."""
        return [t for t in self.options.targets if self.grids[t].cells] or self.options.targets

    def finished(self, job: Job) -> bool:
        return (self.results / job.marker).exists()

    def inputs(self, run_id: str) -> list[Path]:
        """A finished run needs no data, so its folder counts as done wherever it is copied."""
        job = self.jobs[run_id]
        return [] if self.finished(job) else [self.results / name for name in job.inputs()]

    def digest(self, target: str) -> str:
        """Changes when the target's report would."""
        grid = self.grids[target]
        return short_hash(
            [__version__, list(grid.cells), list(grid.messages), grid.experiment.title]
        )

    def seconds(self, run_id: str) -> float:
        """A generous estimate for one core."""
        run = self.jobs[run_id].run
        if run.variant == EXTERNAL:
            return 0
        samples = 10 * run.settings.get("samples_per_task", 0) * len(run.auxiliary) / 30
        tokens = max(run.size, 1000) * (1 + len(run.auxiliary) / 2) if run.train else samples
        return SYSTEMS[run.system].seconds_per_1000_tokens * (
            tokens / 1000 + 3 * bool(run.unlabelled)
        )

    def minutes(self, run_id: str, attempt: int) -> int:
        return math.ceil(10 + self.seconds(run_id) / 60) * 2 ** (attempt - 1)

    def megabytes(self, run_id: str, attempt: int) -> int:
        run = self.jobs[run_id].run
        host_side_of_gpu = 2000 if self.gpus(run_id) else 0
        return (1500 + host_side_of_gpu + run.size // 50) * attempt

    def gpus(self, run_id: str) -> int:
        system = self.jobs[run_id].run.system
        return int(system in SYSTEMS and SYSTEMS[system].neural and self.options.device != "cpu")

    def pattern(self, kind: str) -> str:
        """Matches the ids of the `neural` runs, or of the `short` ones that need no cluster job."""
        if kind == "neural":
            return f"[^/]+/({'|'.join(s for s in SYSTEMS if SYSTEMS[s].neural)})-[^/]+"
        short = {
            re.escape(key.split("/")[1].rsplit("-c", 1)[0])
            for key in self.jobs
            if self.seconds(key) <= self.options.local_seconds
        }
        return rf"[^/]+/({'|'.join(sorted(short))})-c\d-[^/]+"
