"""From an experiment's entry to its runs."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

from histnorm.benchmark.catalog import Catalog
from histnorm.benchmark.config import OTHER_TEXTS, Options
from histnorm.benchmark.corpus import files_of, text_ranges
from histnorm.benchmark.experiments import Block, Experiment, Needs, resolve_settings
from histnorm.benchmark.foreign import own_files, system_class
from histnorm.benchmark.spec import EXTERNAL, Evaluation, Run, Source
from histnorm.benchmark.validation import Size
from histnorm.data.pairs import chunk_starts
from histnorm.errors import HistnormError
from histnorm.files import checksum, short_hash
from histnorm.registry import AUXILIARY_TASKS
from histnorm.systems.base import MAIN_TASK

OTHER_TEXT_TOKENS = 10_000


class Axes(NamedTuple):
    """What an experiment says of a cell that its run does not."""

    whole: bool  # the size was given as "all"
    sweep: str = ""  # the swept settings' values, as JSON


class Window(NamedTuple):
    """One chunk of training data: a part of each dataset that is trained on."""

    chunk: int
    parts: tuple[Source, ...]
    whole: bool


@dataclass
class Grid:
    """What an experiment wants, and what it had to leave out."""

    experiment: Experiment
    options: Options
    catalog: Catalog
    cells: dict[tuple[str, str], tuple[Run, Evaluation]] = field(default_factory=dict)
    axes: dict[tuple[str, str], Axes] = field(default_factory=dict)  # of each cell
    needs: dict[str, Needs] = field(default_factory=dict)  # by run, where its entry says
    fault: str = ""  # why there is no grid; it stops this target alone
    messages: dict[str, None] = field(default_factory=dict)  # an ordered set
    _too_large: dict[str, set[int]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        try:
            self._fill()
        except HistnormError as error:
            self.fault = str(error)
            self.cells = {}
            self.axes = {}

    def _fill(self) -> None:
        chosen = self.options.systems
        blocks = [b for b in self.experiment.systems if not chosen or b.system in chosen]
        setups = [(block, *setup) for block in blocks for setup in self._setups(block)]
        for dataset in self._datasets():
            for text in self._texts(dataset):
                for block, settings, sweep in setups:
                    for run, whole in self._runs(dataset, text, block, settings):
                        evaluations = self._evaluations(dataset, text, block, run)
                        self._add(run, evaluations, Axes(whole, sweep))
                        self.needs |= {run.id: block.resources} if block.resources else {}
                for run, whole in self._external_runs(dataset, text):
                    self._add(run, [self._evaluation(dataset, text)], Axes(whole))
        for place, sizes in self._too_large.items():
            self._say(f"{place}; left out: size {', '.join(f'{size:,}' for size in sorted(sizes))}")

    def _say(self, message: str) -> None:
        self.messages[message] = None

    def _add(self, run: Run, evaluations: list[Evaluation], axes: Axes) -> None:
        for evaluation in evaluations:
            key = run.id, evaluation.name
            self.cells[key] = run, evaluation
            self.axes[key] = max(axes, self.axes.get(key, axes))  # two blocks may want it

    def _setups(self, block: Block) -> Iterator[tuple[dict[str, Any], str]]:
        """The settings at each point of the sweep, and that point."""
        overrides = self.options.settings.get(block.system, {})
        try:
            block.check()
            for point in block.swept():
                values = resolve_settings(
                    block.system, block.settings | point | overrides, block.command
                )
                yield values, json.dumps({name: values[name] for name in point}) if point else ""
        except ValueError as error:
            raise HistnormError(f"{self.experiment.title}: {error}") from error

    def _datasets(self) -> Iterator[str]:
        catalog = self.catalog
        split = self.options.split
        real = [
            name
            for name, dataset in catalog.declared.items()
            if not dataset.synthetic
            and (self.experiment.supplementary or not dataset.supplementary)
        ]
        for name in self.options.datasets or self.experiment.datasets or real:
            catalog.require_sound(name)
            if name in catalog.absent:
                self._say(catalog.absent[name])
            elif not catalog.splits[name, split]:
                self._say(f"{name} is left out: it has no {split} split")
            else:
                yield name

    def _texts(self, dataset: str) -> list[str]:
        texts = text_ranges(self.catalog.datasets[dataset].texts, "train")
        if not (self.experiment.by_text and texts):
            return [""]
        return [text for text in self.options.texts or texts if text in texts]

    def _sizes(self, block: Block | None) -> list[Size]:
        own = block.sizes if block else []
        chosen = self.options.sizes
        if own and chosen:
            return [size for size in own if size in chosen]
        return own or chosen or self.experiment.sizes

    def _parts(
        self, dataset: str, text: str, block: Block | None
    ) -> Iterator[tuple[tuple[int, Size], Source]]:
        """Each chunk of each size that the data allows, after the chunk and the size asked for."""
        entry = self.catalog.datasets[dataset]
        file = self.catalog.splits[dataset, "train"]
        total = (
            len(text_ranges(entry.texts, "train")[text])
            if text
            else self.catalog.train_tokens(dataset)
        )
        chunks = self.options.chunks or (block.chunks if block else []) or self.experiment.chunks
        for wanted in self._sizes(block):
            size = total if wanted == "all" else wanted
            if size > total:
                names = [Path(f.location).name for f in files_of(entry, "train")] or ["synthetic"]
                place = (
                    f"{dataset} {text}".strip()
                    + f" ({', '.join(names)}) has {total:,} training tokens"
                )
                self._too_large.setdefault(place, set()).add(size)
            for chunk, start in enumerate(chunk_starts(total, size)):
                if chunk in chunks:
                    yield (chunk, wanted), Source(file, text=text, start=start, size=size)

    def _windows(self, datasets: list[str], text: str, block: Block | None) -> Iterator[Window]:
        """A size counts for each of the datasets, and all of them must have it."""
        first, *others = (dict(self._parts(name, text, block)) for name in datasets)
        for (chunk, size), part in first.items():
            if all((chunk, size) in other for other in others):
                parts = part, *(other[chunk, size] for other in others)
                yield Window(chunk, parts, size == "all")

    def _origins(self, dataset: str, text: str, block: Block) -> Iterator[tuple[str, Window]]:
        """The training data, under the names of its datasets."""
        for names in block.train_on or [[dataset]]:
            for name in names:
                self.catalog.require_sound(name)
            if absent := [name for name in names if name in self.catalog.absent]:
                self._say(self.catalog.absent[absent[0]])
                continue
            ordered = sorted(set(names))
            for window in self._windows(ordered, text if names == [dataset] else "", block):
                yield "+".join(ordered), window

    def _runs(
        self, dataset: str, text: str, block: Block, settings: dict[str, Any]
    ) -> Iterator[tuple[Run, bool]]:
        """Each with whether it is on whole splits. Resources are those of the scored dataset."""
        catalog = self.catalog
        kind = system_class(block.system, block.command)
        language = catalog.datasets[dataset].language
        seeds = (self.options.seeds or block.seeds or self.experiment.seeds) if kind.seeded else [0]
        base = Run(dataset, language, block.system, kind.revision, settings, block.variant)
        files = dict.fromkeys([*own_files(block.system, block.command), *block.sources])
        code = short_hash(list(map(checksum, files))) if files else ""
        base = replace(base, command=block.command, fingerprint=kind.fingerprint(language) + code)
        if block.zero_shot:
            for size, seed in product(self._sizes(block), seeds):
                if sources := self._zero_shot_sources(dataset, size):
                    yield replace(base, group=language, seed=seed, auxiliary=sources), False
            return
        if kind.uses_lexicon:
            counted = kind.uses_modern_text and block.modern and not block.command
            modern = catalog.modern[dataset] if counted else ""
            base = replace(base, lexicon=modern or catalog.lexicons[dataset])
            if not base.lexicon:
                self._say(f"{dataset} has no lexicon; systems use their training targets alone")
        if block.command and kind.uses_modern_text and block.modern:
            base = replace(base, modern=catalog.modern_texts[dataset])
        if block.unlabelled:
            base = replace(base, unlabelled=Source(catalog.splits[dataset, "train"], text=text))
        windows = list(self._origins(dataset, text, block))
        for sharing, tasks in product(block.sharing, block.auxiliary):
            sources = self._auxiliary(dataset, text, tasks)
            run = replace(base, auxiliary=sources)
            if "sharing" in settings and not block.command:
                # With nothing shared or no task, it is the single-task run.
                shared = (sharing or settings["sharing"]) if sources else ""
                run = replace(
                    base,
                    auxiliary=sources if shared else (),
                    settings=settings | {"sharing": shared},
                )
            for (group, (chunk, (train, *more), whole)), seed in product(windows, seeds):
                if train.size or (run.unlabelled and run.lexicon):
                    trained = (
                        replace(run, group=group, train=train, more_train=tuple(more))
                        if train.size
                        else run
                    )
                    yield replace(trained, chunk=chunk, seed=seed), whole

    def _auxiliary(self, dataset: str, text: str, tasks: Any) -> tuple[Source, ...]:
        sources = []
        language = self.catalog.datasets[dataset].language
        for task in sorted(set(tasks)):
            if task == OTHER_TEXTS and text:
                file = self.catalog.splits[dataset, "train"]
                sources.append(
                    Source(file, task, language, other_than=text, size=OTHER_TEXT_TOKENS)
                )
            elif file := self.catalog.auxiliary.get((dataset, task), ""):
                sources.append(Source(file, task, language))
            else:
                self._say(f"{dataset} has no {task} data; that task is left out")
        return tuple(sources)

    def _zero_shot_sources(self, target: str, size: Size) -> tuple[Source, ...]:
        """Every language's auxiliary tasks, and the other languages' normalization pairs."""
        catalog = self.catalog
        own = self.catalog.datasets[target]
        sources: list[Source] = []
        for name, dataset in sorted(catalog.declared.items()):
            if (dataset.synthetic or dataset.supplementary) and name != target:
                continue
            catalog.require_sound(name)
            if name in catalog.absent:
                continue
            sources += self._auxiliary(name, "", AUXILIARY_TASKS.built_in)
            if dataset.language != own.language:
                total = catalog.train_tokens(name)
                tokens = total if size == "all" else min(size, total)
                sources.append(
                    Source(catalog.splits[name, "train"], MAIN_TASK, dataset.language, size=tokens)
                )
        if not any(source.task == MAIN_TASK and source.size for source in sources):
            self._say(f"{target} has no zero-shot model: no other language has training pairs")
            return ()
        return tuple(dict.fromkeys(sources))

    def _evaluation(self, dataset: str, text: str) -> Evaluation:
        split = self.options.split
        return Evaluation(dataset, split, Source(self.catalog.splits[dataset, split], text=text))

    def _evaluations(self, dataset: str, text: str, block: Block, run: Run) -> list[Evaluation]:
        base = self._evaluation(dataset, text)
        return [
            replace(
                base,
                decoding=decoding,
                lexicon=self.catalog.lexicons[dataset] if decoding == "filtered" else "",
                probe=block.probe and decoding == "greedy",
            )
            for decoding in block.decodings
            or system_class(block.system, block.command).decodings[:1]
            if decoding not in AUXILIARY_TASKS.built_in or decoding in run.tasks
        ]

    def _external_runs(self, dataset: str, text: str) -> Iterator[tuple[Run, bool]]:
        if text or self.experiment.report not in ("curves", "comparison"):
            return
        language = self.catalog.datasets[dataset].language
        chosen = self.options.systems
        for name, pattern in self.options.external.items():
            for chunk, (train,), whole in (
                self._windows([dataset], text, None) if not chosen or name in chosen else ()
            ):
                fields = {
                    "dataset": dataset,
                    "size": train.size,
                    "chunk": chunk,
                    "split": self.options.split,
                }
                path = pattern
                for key, value in fields.items():
                    path = path.replace(f"{{{key}}}", str(value))
                if chunk and "{chunk}" not in pattern:
                    continue
                if Path(path).is_file():
                    settings = {"path": path, "sha256": checksum(Path(path))}
                    yield (
                        Run(dataset, language, name, 1, settings, EXTERNAL, chunk, train=train),
                        whole,
                    )
                else:
                    self._say(f"{name} has no predictions for some cells of {dataset}: {pattern}")
