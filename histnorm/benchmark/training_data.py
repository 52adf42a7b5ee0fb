"""Which parts of the training splits an experiment's runs learn from."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from histnorm.benchmark.catalog import Catalog
from histnorm.benchmark.config import OTHER_TEXTS
from histnorm.benchmark.corpus import files_of
from histnorm.benchmark.spec import DataSlice
from histnorm.benchmark.validation import Size
from histnorm.data.pairs import chunk_starts
from histnorm.registry import AUXILIARY_TASKS
from histnorm.systems.base import MAIN_TASK

OTHER_TEXT_TOKENS = 10_000


class TrainingChunk(NamedTuple):
    """One chunk of training data: a part of each dataset that is trained on."""

    group: str  # those datasets' names
    chunk: int
    parts: tuple[DataSlice, ...]
    whole: bool  # the size was given as "all"


class TrainingSplits:
    """`note` is told what had to be left out."""

    def __init__(self, catalog: Catalog, note: Callable[[str], None]) -> None:
        self.catalog = catalog
        self.note = note
        self._too_large: dict[str, set[int]] = defaultdict(set)

    def note_sizes_left_out(self) -> None:
        for place, sizes in self._too_large.items():
            self.note(f"{place}; left out: size {', '.join(f'{size:,}' for size in sorted(sizes))}")

    def cut_chunks(
        self, datasets: list[str], text: str, sizes: Sequence[Size], chunks: Sequence[int]
    ) -> Iterator[TrainingChunk]:
        """A size counts for each of the datasets, and all of them must have it."""
        for name in datasets:
            self.catalog.require_readable(name)
            if name in self.catalog.absent:
                self.note(self.catalog.absent[name])
                return
        names = sorted(set(datasets))
        by_dataset = [self._cut_dataset(name, text, sizes, chunks) for name in names]
        for chunk, size in by_dataset[0]:
            if all((chunk, size) in parts for parts in by_dataset):
                chosen = tuple(parts[chunk, size] for parts in by_dataset)
                yield TrainingChunk("+".join(names), chunk, chosen, whole=size == "all")

    def _cut_dataset(
        self, dataset: str, text: str, sizes: Sequence[Size], chunks: Sequence[int]
    ) -> dict[tuple[int, Size], DataSlice]:
        """By chunk and size, as far as the data allows."""
        catalog = self.catalog
        file = catalog.splits[dataset, "train"]
        total = catalog.text_tokens(dataset)[text] if text else catalog.train_tokens(dataset)
        parts = {}
        for wanted in sizes:
            size = total if wanted == "all" else wanted
            if size > total:
                self._too_large[self._describe_split(dataset, text, total)].add(size)
            if wanted in (0, "all") and 0 not in chunks:
                self.note(f"size {wanted} is left out: it has only chunk 0")
            for chunk, start in enumerate(chunk_starts(total, size)):
                if chunk in chunks:
                    parts[chunk, wanted] = DataSlice(file, text=text, start=start, size=size)
        return parts

    def _describe_split(self, dataset: str, text: str, total: int) -> str:
        files = files_of(self.catalog.datasets[dataset], "train")
        file_names = ", ".join(Path(file.location).name for file in files) or "synthetic"
        name = f"{dataset} {text}".strip()
        return f"{name} ({file_names}) has {total:,} training tokens"

    def auxiliary(self, dataset: str, text: str, tasks: Iterable[str]) -> tuple[DataSlice, ...]:
        sources = []
        language = self.catalog.datasets[dataset].language
        for task in sorted(set(tasks)):
            file = self.catalog.auxiliary.get((dataset, task), "")
            if task == OTHER_TEXTS and text:
                split = self.catalog.splits[dataset, "train"]
                sources.append(
                    DataSlice(split, task, language, other_than=text, size=OTHER_TEXT_TOKENS)
                )
            elif file:
                sources.append(DataSlice(file, task, language))
            else:
                self.note(f"{dataset} has no {task} data; that task is left out")
        return tuple(sources)

    def zero_shot(self, target: str, size: Size) -> tuple[DataSlice, ...]:
        """Every language's auxiliary tasks, and the other languages' normalization pairs."""
        catalog = self.catalog
        sources: list[DataSlice] = []
        for name, dataset in sorted(catalog.declared.items()):
            if (dataset.synthetic or dataset.supplementary) and name != target:
                continue
            catalog.require_readable(name)
            if name in catalog.absent:
                continue
            sources += self.auxiliary(name, "", AUXILIARY_TASKS.built_in)
            if dataset.language != catalog.datasets[target].language:
                total = catalog.train_tokens(name)
                tokens = total if size == "all" else min(size, total)
                file = catalog.splits[name, "train"]
                sources.append(DataSlice(file, MAIN_TASK, dataset.language, size=tokens))
        if not any(source.task == MAIN_TASK and source.size for source in sources):
            self.note(f"{target} has no zero-shot model: no other language has training pairs")
            return ()
        return tuple(dict.fromkeys(sources))
