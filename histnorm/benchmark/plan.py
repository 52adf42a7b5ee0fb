"""All experiments together: the runs that they need, each of them once."""

import sys
from collections import defaultdict
from functools import cached_property
from itertools import chain
from pathlib import Path

from histnorm.benchmark.catalog import Catalog
from histnorm.benchmark.config import CONFIG, OTHER_TEXTS, Options
from histnorm.benchmark.corpus import text_ranges
from histnorm.benchmark.experiments import Experiments, JobResources
from histnorm.benchmark.grid import Cell, Grid
from histnorm.benchmark.reference_index import ReferenceIndex, reference_folders
from histnorm.benchmark.spec import Evaluation, Run, Spec
from histnorm.benchmark.validation import UnknownNameError, load_yaml, refuse_unknown
from histnorm.errors import HistnormError
from histnorm.files import short_hash
from histnorm.registry import SYSTEMS
from histnorm.version import __version__

# A run's id and a split. A target on dev never scores the test split for another target's sake.
SpecKey = tuple[str, str]


class Plan:
    """`grids` has what each target wants, and `specs` each run with all that is wanted of it."""

    def __init__(self, options: Options) -> None:
        self.options = options
        self.results = options.results
        self.catalog = Catalog(options.results)
        self.experiments = load_yaml(Experiments, CONFIG / "experiments.yaml").experiments
        self._check_names()
        self.grids = {name: Grid(e, options, self.catalog) for name, e in self.experiments.items()}
        self.needs: dict[str, JobResources] = {}
        for grid in self.grids.values():
            self.needs |= grid.needs
        self.spec_keys: dict[str, list[SpecKey]] = {}  # of each target
        self.specs = self._gather_specs()
        self._checked: set[str] = set()
        self._printed_notes: set[str] = set()

    def _gather_specs(self) -> dict[SpecKey, Spec]:
        """Several targets may want one run, each with evaluations of its own."""
        runs: dict[SpecKey, Run] = {}
        wanted: dict[SpecKey, dict[str, Evaluation]] = defaultdict(dict)
        for target, grid in self.grids.items():
            keys: dict[SpecKey, Run] = {}
            for cell in self._select_cells_to_run(target):
                key = cell.run.id, grid.split
                keys[key] = cell.run
                wanted[key][cell.evaluation.name] = cell.evaluation
            runs |= keys
            self.spec_keys[target] = list(keys)
        return {
            key: Spec(run, tuple(evaluation for _, evaluation in sorted(wanted[key].items())))
            for key, run in runs.items()
        }

    def _check_names(self) -> None:
        declared = self.catalog.declared
        options = self.options
        readable = [d for n, d in self.catalog.datasets.items() if n not in self.catalog.errors]
        texts = [text for dataset in readable for text in text_ranges(dataset.texts, "train")]
        source = "config.yaml or --config"
        try:
            refuse_unknown(options.targets, self.experiments, "target")
            refuse_unknown(options.datasets, declared, "dataset")
            refuse_unknown(options.texts, texts, "text")
            refuse_unknown([name for name in options.add if ":" not in name], SYSTEMS, "system")
            blocks = [block for e in self.experiments.values() for block in e.systems]
            systems = [*SYSTEMS, *options.external, *options.add, *(b.system for b in blocks)]
            refuse_unknown([*options.systems, *options.settings], dict.fromkeys(systems), "system")
            source = "experiments.yaml"
            for block in blocks:
                refuse_unknown(chain(*block.train_on), declared, "dataset")
                refuse_unknown(chain(*block.auxiliary), [*self.catalog.tasks, OTHER_TEXTS], "task")
            for experiment in self.experiments.values():
                refuse_unknown(experiment.datasets, declared, "dataset")
        except UnknownNameError as error:
            raise HistnormError(f"{CONFIG}/{source}: {error}") from error

    @cached_property
    def reference(self) -> ReferenceIndex:
        return ReferenceIndex(reference_folders())

    def uses_reference(self, target: str) -> bool:
        """Whether the reference results stand in for the runs that they have.

        By default they do where the aim is to compare with them, and not to reproduce them.
        """
        if self.options.reference != "auto":
            return self.options.reference
        grid = self.grids[target]
        has_own_system = any(grid.is_own(cell.run.system) for cell in grid.cells.values())
        return has_own_system or grid.experiment.report == "leaderboard"

    def _select_cells_to_run(self, target: str) -> list[Cell]:
        cells = list(self.grids[target].cells.values())
        if not self.uses_reference(target):
            return cells
        return self.reference.select_lacking(cells)

    def runs_in_reference(self, target: str) -> set[str]:
        """The ids of those for which the reference has every evaluation."""
        cells = self.grids[target].cells.values()
        lacking = self.reference.select_lacking(cells)
        return {cell.run.id for cell in cells} - {cell.run.id for cell in lacking}

    def grid(self, target: str) -> Grid:
        if target not in self.grids:
            raise HistnormError(f"unknown target '{target}'; choose from {', '.join(self.grids)}")
        grid = self.grids[target]
        if grid.error:
            raise HistnormError(grid.error)
        if not grid.cells:
            cause = next(reversed(grid.notes), "the selection matches none of its systems")
            raise HistnormError(f"{target} has nothing to run: {cause}")
        if target not in self._checked and (grid.experiment.baseline or grid.experiment.draw):
            from histnorm.benchmark.label_checks import check_labels  # it imports pandas

            check_labels(target, grid)
            self._checked.add(target)
        return grid

    def specs_of(self, target: str) -> list[Spec]:
        """The runs to be made here."""
        self.announce(target)
        return [self.specs[key] for key in self.spec_keys[target]]

    def announce(self, target: str) -> None:
        """Say, once, what the target leaves out. Raises if it has nothing to run."""
        for message in (*self.grid(target).notes, *self._describe_use_of_reference(target)):
            if message not in self._printed_notes:
                self._printed_notes.add(message)
                print(f"note: {message}", file=sys.stderr)

    def _describe_use_of_reference(self, target: str) -> list[str]:
        if not self.uses_reference(target):
            return []
        grid = self.grids[target]
        others = {c.run.id for c in grid.cells.values() if not grid.is_own(c.run.system)}
        kept = len(others & self.runs_in_reference(target))
        if kept == len(others):
            return [f"{target} takes {kept:,} runs from the reference results"] if kept else []
        return [
            f"the reference results have {kept:,} of the {len(others):,} runs of {target}'s "
            "built-in systems with a record of each token; the others are made here"
        ]

    def default_targets(self) -> list[str]:
        """A selection may empty some of them, as long as it leaves one."""
        targets = self.options.targets
        return [t for t in targets if self.grids[t].cells or self.grids[t].error] or targets

    def finished(self, spec: Spec) -> bool:
        return (self.results / spec.marker).exists()

    def digest(self, target: str) -> str:
        """Changes when the target's report would."""
        grid = self.grids[target]
        shown = grid.experiment.model_dump(include={"title", "report", "baseline", "draw"})
        cells = [(key, cell.whole, cell.sweep, cell.track) for key, cell in grid.cells.items()]
        return short_hash([__version__, cells, list(grid.notes), shown, self.options.add])

    def folder(self, target: str) -> Path:
        """Of the target's report. Scoring another split must not replace its usual results."""
        grid = self.grids[target]
        usual = grid.split == grid.experiment.split
        return self.results / (target if usual else f"{target}-{grid.split}")

    def stamp(self, target: str) -> Path:
        """Exists while the target's report shows this very grid, with no run missing."""
        return self.folder(target) / f"whole-{self.digest(target)}.json"
