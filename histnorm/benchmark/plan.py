"""All experiments together: the runs that they need, each of them once."""

import sys
from collections import defaultdict
from itertools import chain
from pathlib import Path

from histnorm.benchmark.catalog import Catalog
from histnorm.benchmark.config import CONFIG, OTHER_TEXTS, Options
from histnorm.benchmark.corpus import text_ranges
from histnorm.benchmark.experiments import Experiments, Needs
from histnorm.benchmark.grid import Grid
from histnorm.benchmark.spec import Evaluation, Run, Spec
from histnorm.benchmark.validation import UnknownNameError, load_yaml, refuse_unknown
from histnorm.errors import HistnormError
from histnorm.files import short_hash
from histnorm.registry import SYSTEMS
from histnorm.version import __version__


class Plan:
    """`grids` has what each target wants, and `specs` each run with all that is wanted of it."""

    def __init__(self, options: Options) -> None:
        self.options = options
        self.results = options.results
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
        self.specs = {
            key: Spec(run, tuple(e for _, e in sorted(wanted[key].items())))
            for key, run in runs.items()
        }
        self.needs: dict[str, Needs] = {
            k: v for g in self.grids.values() for k, v in g.needs.items()
        }
        self._said: set[str] = set()

    def _check_names(self) -> None:
        declared = self.catalog.declared
        options = self.options
        texts = [text for d in declared.values() for text in text_ranges(d.texts, "train")]
        source = "config.yaml or --config"
        try:
            refuse_unknown(options.targets, self.experiments, "target")
            refuse_unknown(options.datasets, declared, "dataset")
            refuse_unknown(options.texts, texts, "text")
            blocks = [block for e in self.experiments.values() for block in e.systems]
            systems = [*SYSTEMS, *options.external, *(block.system for block in blocks)]
            refuse_unknown([*options.systems, *options.settings], dict.fromkeys(systems), "system")
            source = "experiments.yaml"
            for block in blocks:
                refuse_unknown(chain(*block.train_on), declared, "dataset")
                refuse_unknown(chain(*block.auxiliary), [*self.catalog.tasks, OTHER_TEXTS], "task")
            for experiment in self.experiments.values():
                refuse_unknown(experiment.datasets, declared, "dataset")
        except UnknownNameError as error:
            raise HistnormError(f"{CONFIG}/{source}: {error}") from error

    def grid(self, target: str) -> Grid:
        if target not in self.grids:
            raise HistnormError(f"unknown target '{target}'; choose from {', '.join(self.grids)}")
        grid = self.grids[target]
        if grid.fault:
            raise HistnormError(grid.fault)
        if not grid.cells:
            cause = next(reversed(grid.messages), "the selection matches none of its systems")
            raise HistnormError(f"{target} has nothing to run: {cause}")
        return grid

    def specs_of(self, target: str) -> list[Spec]:
        """Also says, once, what the target leaves out."""
        grid = self.grid(target)
        for message in grid.messages:
            if message not in self._said:
                self._said.add(message)
                print(f"note: {message}", file=sys.stderr)
        return [self.specs[key] for key in dict.fromkeys(key for key, _ in grid.cells)]

    def default_targets(self) -> list[str]:
        """A selection may empty some of them, as long as it leaves one."""
        return [
            t for t in self.options.targets if self.grids[t].cells or self.grids[t].fault
        ] or self.options.targets

    def finished(self, spec: Spec) -> bool:
        return (self.results / spec.marker).exists()

    def digest(self, target: str) -> str:
        """Changes when the target's report would."""
        grid = self.grids[target]
        shown = grid.experiment.model_dump(include={"title", "report", "baseline"})
        return short_hash([__version__, list(grid.axes.items()), list(grid.messages), shown])

    def folder(self, target: str) -> Path:
        """Of the target's report. Scoring the test split must not replace the dev results."""
        return self.results / (target if self.options.split == "dev" else f"{target}-test")

    def stamp(self, target: str) -> Path:
        """Exists while the target's report shows this very grid, with no run missing."""
        return self.folder(target) / f"whole-{self.digest(target)}.json"
