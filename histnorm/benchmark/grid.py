"""From an experiment's entry to its runs."""

import json
from collections.abc import Iterator
from dataclasses import replace
from itertools import product
from pathlib import Path
from typing import NamedTuple

from histnorm.benchmark import tracks
from histnorm.benchmark.catalog import Catalog
from histnorm.benchmark.config import Options
from histnorm.benchmark.configurations import Configuration, expand_block
from histnorm.benchmark.corpus import text_ranges
from histnorm.benchmark.experiments import Experiment, JobResources, SystemBlock
from histnorm.benchmark.plugins import find_code_files, load_system_class
from histnorm.benchmark.spec import EXTERNAL, DataSlice, Evaluation, Run
from histnorm.benchmark.training_data import TrainingChunk, TrainingSplits
from histnorm.benchmark.validation import Size
from histnorm.errors import HistnormError
from histnorm.files import checksum, short_hash
from histnorm.registry import AUXILIARY_TASKS, SYSTEMS

REPORTS_WITH_EXTERNAL = ("curves", "comparison", "leaderboard")
BUILT_IN_WITHOUT_LABELS = ("identity", "lookup", "rules")


class Cell(NamedTuple):
    """One evaluation of one run, with what only the experiment can say of it."""

    run: Run
    evaluation: Evaluation
    whole: bool = False  # the size was given as "all"
    sweep: str = ""  # the swept settings' values, as JSON
    track: str = ""  # if its block names one


class PlannedRun(NamedTuple):
    """A run with the fields of `Cell` that its training data decides."""

    run: Run
    whole: bool = False
    sweep: str = ""


class Grid:
    """What an experiment wants, and what it had to leave out."""

    def __init__(self, experiment: Experiment, options: Options, catalog: Catalog) -> None:
        self.experiment = experiment
        self.options = options
        self.catalog = catalog
        self.split = options.split or experiment.split
        self.cells: dict[tuple[str, str], Cell] = {}  # by the run's id and the evaluation's name
        self.needs: dict[str, JobResources] = {}  # by run, where its block says
        self.notes: dict[str, None] = {}  # an ordered set
        self.error = ""  # why there is no grid; it stops this target alone
        self._fingerprints: dict[tuple[type, str], str] = {}
        self._commands: dict[str, str] = {}  # by all else that tells runs apart
        self._splits = TrainingSplits(catalog, self._note)
        try:
            self._fill()
        except HistnormError as error:
            self.error = str(error)
            self.cells = {}

    def is_own(self, system: str) -> bool:
        """Whether it is the user's, to be compared with the others."""
        return system not in SYSTEMS.built_in or system in self.options.add

    def widen(self, *selectors: str) -> "Grid":
        """The same experiment without these selections of `--config`, such as "sizes"."""
        options = self.options.model_copy(update={name: [] for name in selectors})
        return Grid(self.experiment, options, self.catalog)

    def _fill(self) -> None:
        configurations = self._list_configurations()
        for dataset in self._select_datasets():
            for text in self._select_texts(dataset):
                for configuration in configurations:
                    self._add_runs(dataset, text, configuration)
                self._add_external_runs(dataset, text)
        self._splits.note_sizes_left_out()

    def _note(self, message: str) -> None:
        self.notes[message] = None

    def _add(self, cell: Cell) -> None:
        """Two configurations may want one cell. It then belongs to the first one's track."""
        key = cell.run.id, cell.evaluation.name
        first = self.cells.get(key, cell)
        self.cells[key] = first._replace(
            whole=first.whole or cell.whole, sweep=first.sweep or cell.sweep
        )

    def _list_configurations(self) -> list[Configuration]:
        configurations: list[Configuration] = []
        try:
            for block in self._select_blocks():
                configurations += expand_block(
                    block, self.options.settings.get(block.system, {}), self._note
                )
        except ValueError as error:
            raise HistnormError(f"{self.experiment.title}: {error}") from error
        return configurations

    def _select_blocks(self) -> list[SystemBlock]:
        options = self.options
        declared = {block.system for block in self.experiment.systems}
        for name in options.systems:
            if name not in (*declared, *options.add, *options.external):
                self._note(
                    f"{name} is not a system of this experiment; `--config add={name}` adds it"
                )
        chosen = [*options.systems, *options.add] if options.systems else declared
        blocks = [block for block in self.experiment.systems if block.system in chosen]
        for name in options.add:
            if name not in declared:
                unlabelled = (
                    load_system_class(name).uses_unlabelled and name not in SYSTEMS.built_in
                )
                blocks.append(SystemBlock(system=name, unlabelled=unlabelled))
        return blocks

    def _select_datasets(self) -> Iterator[str]:
        catalog = self.catalog
        real = [
            name
            for name, dataset in catalog.declared.items()
            if not dataset.synthetic
            and (self.experiment.supplementary or not dataset.supplementary)
        ]
        for name in self.options.datasets or self.experiment.datasets or real:
            catalog.require_readable(name)
            if name in catalog.absent:
                self._note(catalog.absent[name])
            elif not catalog.splits[name, self.split]:
                self._note(f"{name} is left out: {catalog.explain_absent_test(name)}")
            else:
                yield name

    def _select_texts(self, dataset: str) -> list[str]:
        texts = text_ranges(self.catalog.datasets[dataset].texts, "train")
        if not (self.experiment.by_text and texts):
            return [""]
        return [text for text in self.options.texts or texts if text in texts]

    def _select_sizes(self, own: list[Size]) -> list[Size]:
        """`--config sizes` replaces the experiment's sizes, but only narrows a block's own."""
        chosen = self.options.sizes
        if own and chosen:
            return [size for size in own if size in chosen]
        return own or chosen or self.experiment.sizes

    def _cut_chunks(self, dataset: str, text: str, block: SystemBlock) -> Iterator[TrainingChunk]:
        chunks = self.options.chunks or block.chunks or self.experiment.chunks
        for names in block.train_on or [[dataset]]:
            own_text = text if names == [dataset] else ""
            yield from self._splits.cut_chunks(
                names, own_text, self._select_sizes(block.sizes), chunks
            )

    def _add_runs(self, dataset: str, text: str, configuration: Configuration) -> None:
        for planned in self._make_runs(dataset, text, configuration):
            run = planned.run
            self._refuse_second_command(run)
            sweep = planned.sweep or configuration.sweep
            for evaluation in self._make_evaluations(dataset, text, configuration, run):
                self._add(Cell(run, evaluation, planned.whole, sweep, configuration.track))
            if configuration.block.resources:
                self.needs[run.id] = configuration.block.resources

    def _refuse_second_command(self, run: Run) -> None:
        """A report would take two commands of one name for two runs of one system."""
        if not run.command:
            return
        all_else = replace(run, command="", fingerprint="").id
        if self._commands.setdefault(all_else, run.command) != run.command:
            raise HistnormError(
                f"{self.experiment.title}: two commands are called {run.system}; "
                "give one of them another name, or a `variant`"
            )

    def _make_runs(
        self, dataset: str, text: str, configuration: Configuration
    ) -> Iterator[PlannedRun]:
        block = configuration.block
        seeds = self.options.seeds or block.seeds or self.experiment.seeds
        if not configuration.system_class.seeded:
            seeds = [0]
        base = self._make_base_run(dataset, configuration)
        if block.zero_shot:
            yield from self._make_zero_shot_runs(base, configuration, seeds)
            return
        base = self._add_resources(base, dataset, text, configuration)
        cut_chunks = list(self._cut_chunks(dataset, text, block))
        for sharing, tasks in product(block.sharing, block.auxiliary):
            run = _add_tasks(base, sharing, self._splits.auxiliary(dataset, text, tasks))
            for training, seed in product(cut_chunks, seeds):
                first, *others = training.parts
                seeded = replace(run, chunk=training.chunk, seed=seed)
                if first.size:
                    more = tuple(others)
                    trained = replace(seeded, group=training.group, train=first, more_train=more)
                    yield PlannedRun(trained, training.whole)
                elif _can_run_without_labels(run, configuration):
                    yield PlannedRun(seeded, training.whole)
                else:
                    how = " without unlabelled text" * configuration.system_class.uses_unlabelled
                    self._note(f"{block.system} needs labels, so it has no run of size 0{how}")

    def _make_zero_shot_runs(
        self, base: Run, configuration: Configuration, seeds: list[int]
    ) -> Iterator[PlannedRun]:
        """Their size is that of the other languages' pairs. Several sizes count as a sweep."""
        sizes = self._select_sizes(configuration.block.sizes)
        for size, seed in product(sizes, seeds):
            sources = self._splits.zero_shot(base.group, size)
            point = json.loads(configuration.sweep or "{}") | {"size": size}
            if sources:
                run = replace(base, group=base.language, seed=seed, auxiliary=sources)
                yield PlannedRun(run, sweep=json.dumps(point) if len(sizes) > 1 else "")

    def _make_base_run(self, dataset: str, configuration: Configuration) -> Run:
        block = configuration.block
        language = self.catalog.datasets[dataset].language
        key = configuration.system_class, language
        if key not in self._fingerprints:  # it may read files, and many blocks have one system
            self._fingerprints[key] = configuration.system_class.fingerprint(language)
        files = dict.fromkeys([*find_code_files(block.system, block.command), *block.sources])
        code = short_hash(list(map(checksum, files))) if files else ""
        return Run(
            dataset,
            language,
            block.system,
            configuration.system_class.revision,
            configuration.settings,
            block.variant,
            command=block.command,
            fingerprint=self._fingerprints[key] + code,
        )

    def _add_resources(
        self, run: Run, dataset: str, text: str, configuration: Configuration
    ) -> Run:
        """Those of the scored dataset that the system can use, and may."""
        catalog = self.catalog
        system_class = configuration.system_class
        reads_modern = system_class.uses_modern_text and tracks.MODERN_TEXT in configuration.allowed
        if system_class.uses_lexicon and tracks.WORD_LIST in configuration.allowed:
            if tracks.FULL_LEXICON not in configuration.allowed:
                run = replace(run, lexicon=catalog.word_lists[dataset])
            elif reads_modern and not run.command and catalog.modern[dataset]:
                run = replace(run, lexicon=catalog.modern[dataset])
            else:
                run = replace(run, lexicon=catalog.lexicons[dataset])
            if not run.lexicon:
                self._note(f"{dataset} has no lexicon; systems use their training targets alone")
        if reads_modern and run.command:
            run = replace(run, modern=catalog.modern_texts[dataset])
        if system_class.uses_unlabelled and tracks.UNLABELLED in configuration.allowed:
            run = replace(run, unlabelled=DataSlice(catalog.splits[dataset, "train"], text=text))
        return run

    def _make_evaluation(self, dataset: str, text: str) -> Evaluation:
        source = DataSlice(self.catalog.splits[dataset, self.split], text=text)
        return Evaluation(dataset, self.split, source)

    def _make_evaluations(
        self, dataset: str, text: str, configuration: Configuration, run: Run
    ) -> list[Evaluation]:
        base = self._make_evaluation(dataset, text)
        return [
            replace(
                base,
                decoding=decoding,
                lexicon=self.catalog.lexicons[dataset] if decoding == "filtered" else "",
                probe=configuration.block.probe and decoding == "greedy",
            )
            for decoding in configuration.block.decodings
            or configuration.system_class.decodings[:1]
            if decoding not in AUXILIARY_TASKS.built_in or decoding in run.tasks
        ]

    def _add_external_runs(self, dataset: str, text: str) -> None:
        for name, pattern in self.options.external.items():
            if self.options.systems and name not in self.options.systems:
                continue
            if text or self.experiment.report not in REPORTS_WITH_EXTERNAL:
                self._note(f"{name} is left out: this experiment takes no external predictions")
                continue
            if "{split}" not in pattern and self.split != (self.options.split or "dev"):
                self._note(f"{name} is left out: for the test split, its path needs {{split}}")
                continue
            chunks = self.options.chunks or self.experiment.chunks
            if "{chunk}" not in pattern:
                chunks = [chunk for chunk in chunks if chunk == 0]
            for training in self._splits.cut_chunks([dataset], "", self._select_sizes([]), chunks):
                self._add_external_run(name, pattern, training)

    def _add_external_run(self, name: str, pattern: str, training: TrainingChunk) -> None:
        dataset = training.group
        train = training.parts[0]
        fields = {
            "dataset": dataset,
            "size": train.size,
            "chunk": training.chunk,
            "split": self.split,
        }
        path = pattern
        for key, value in fields.items():
            path = path.replace(f"{{{key}}}", str(value))
        if not Path(path).is_file():
            self._note(f"{name} has no predictions for some cells of {dataset}: {pattern}")
            return
        language = self.catalog.datasets[dataset].language
        settings = {"path": path, "sha256": checksum(Path(path))}
        labels = train if train.size else None
        run = Run(dataset, language, name, 1, settings, EXTERNAL, training.chunk, train=labels)
        self._add(Cell(run, self._make_evaluation(dataset, ""), training.whole))


def _add_tasks(run: Run, sharing: str, tasks: tuple[DataSlice, ...]) -> Run:
    if run.command or "sharing" not in run.settings:
        return replace(run, auxiliary=tasks)
    # With nothing shared or no task, it is the single-task run.
    shared = (sharing or run.settings["sharing"]) if tasks else ""
    settings = run.settings | {"sharing": shared}
    return replace(run, auxiliary=tasks if shared else (), settings=settings)


def _can_run_without_labels(run: Run, configuration: Configuration) -> bool:
    if run.system in SYSTEMS.built_in:
        return run.system in BUILT_IN_WITHOUT_LABELS or bool(run.unlabelled and run.lexicon)
    return not configuration.system_class.needs_labels
