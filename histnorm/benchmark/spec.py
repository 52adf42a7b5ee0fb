"""A run: one training, and the evaluations that are wanted of it."""

import json
import re
from dataclasses import asdict, dataclass, is_dataclass, replace
from functools import cache, cached_property
from typing import Any

from histnorm.benchmark.plugins import load_system_class
from histnorm.errors import HistnormError
from histnorm.files import short_hash
from histnorm.systems.base import MAIN_TASK

RUN_FORMAT = 1
# Networks that a GPU trains at once: see docs/performance.md.
RUNS_PER_GPU = 1
MOST_TOGETHER = 256
STACKS_PER_GPU = 4  # each in a process, so that one decodes or builds a batch while another trains
EXTERNAL = "external"  # the variant of predictions that another tool made


@dataclass(frozen=True)
class DataSlice:
    """Part of a prepared file. Its name, relative to the results folder, stands for its content."""

    file: str
    task: str = ""
    language: str = ""
    text: str = ""  # only this text
    other_than: str = ""  # only the other texts, sampled
    start: int = 0
    size: int = 0  # 0: all


@dataclass(frozen=True)
class Evaluation:
    """The words that a trained run is to normalize, and how it decodes them."""

    dataset: str
    split: str
    source: DataSlice
    decoding: str = ""
    lexicon: str = ""  # for a decoding that needs one
    probe: bool = False

    @cached_property
    def name(self) -> str:
        return "-".join(
            filter(None, (self.dataset, self.split, self.decoding, _hash_evaluation(self)))
        )


@dataclass(frozen=True)
class Run:
    """One training. Its id ends in a hash of everything that can change its result."""

    group: str  # the datasets trained on, or the target language of a zero-shot model
    language: str
    system: str
    revision: int
    settings: dict[str, Any]
    variant: str = ""
    chunk: int = 0
    seed: int = 0
    train: DataSlice | None = None
    auxiliary: tuple[DataSlice, ...] = ()
    unlabelled: DataSlice | None = None
    lexicon: str = ""
    more_train: tuple[DataSlice, ...] = ()  # of further datasets
    command: str = ""  # of a program that stands in for a system
    modern: str = ""  # running text, for such a program
    fingerprint: str = ""  # of the fitted values that the system starts from

    @property
    def size(self) -> int:
        return sum(source.size for source in (self.train, *self.more_train) if source)

    @property
    def neural(self) -> bool:
        is_outside = self.command or self.variant == EXTERNAL
        return not is_outside and load_system_class(self.system).neural

    @property
    def tasks(self) -> list[str]:
        return sorted({source.task for source in self.auxiliary} - {MAIN_TASK})

    @cached_property
    def id(self) -> str:
        settings = dict(self.settings)
        if self.variant == EXTERNAL:
            del settings["path"]
        if settings.get("precision") == "auto":  # like the device, it is the machine's choice
            del settings["precision"]
        parts = [self.system, self.variant, self.settings.get("sharing", "")]
        parts += ["+".join(task[:5] for task in self.tasks), self.train.text if self.train else ""]
        readable = "-".join(re.sub(r"[^\w+]", "_", part, flags=re.ASCII) for part in parts if part)
        digest = short_hash(_drop_unset(replace(self, settings=settings)))
        return f"{self.group}/{readable}-n{self.size}-c{self.chunk}-s{self.seed}-{digest}"

    @property
    def folder(self) -> str:
        return f"runs/{self.id}"


@dataclass(frozen=True)
class Spec:
    """All that a machine needs to be told to execute a run."""

    run: Run
    evaluations: tuple[Evaluation, ...]

    @cached_property
    def marker(self) -> str:
        """The file that is written last, when the run is trained and all evaluations are made."""
        names = sorted(evaluation.name for evaluation in self.evaluations)
        return f"{self.run.folder}/scored-{short_hash(names)}.json"

    def inputs(self) -> list[str]:
        run = self.run
        slices = [run.train, run.unlabelled, *run.more_train, *run.auxiliary]
        slices += [evaluation.source for evaluation in self.evaluations]
        names = [part.file for part in slices if part]
        names += [run.lexicon, run.modern]
        names += [evaluation.lexicon for evaluation in self.evaluations]
        return sorted(set(filter(None, names)))

    def to_json(self) -> str:
        return json.dumps({"format": RUN_FORMAT, **asdict(self)})

    @classmethod
    def from_json(cls, text: str | bytes, name: object) -> "Spec":
        try:
            spec = json.loads(text)
            if spec["format"] > RUN_FORMAT:
                raise HistnormError(f"{name}: prepared by a newer histnorm; upgrade to run it")
            run = spec["run"]
            run |= {key: run[key] and DataSlice(**run[key]) for key in ("train", "unlabelled")}
            for key in ("auxiliary", "more_train"):
                run[key] = tuple(DataSlice(**source) for source in run.get(key, ()))
            evaluations = (e | {"source": DataSlice(**e["source"])} for e in spec["evaluations"])
            return cls(Run(**run), tuple(Evaluation(**e) for e in evaluations))
        except (KeyError, TypeError, ValueError) as error:
            raise HistnormError(f"{name}: damaged, or not the spec of a run") from error


def predictions_file(run: Run, evaluation: Evaluation) -> str:
    return f"{run.folder}/predictions/{evaluation.name}.parquet"


def probe_file(run: Run, evaluation: Evaluation) -> str:
    return f"{run.folder}/probes/{evaluation.name}.parquet"


@cache  # thousands of runs have equal evaluations
def _hash_evaluation(evaluation: Evaluation) -> str:
    return short_hash(_drop_unset(evaluation))


def _drop_unset(value: Any) -> Any:
    """Plain values, without those that are off: so a new option changes no run's id."""
    if isinstance(value, str | int | float):
        return value
    if isinstance(value, list | tuple):
        return [_drop_unset(item) for item in value]
    if is_dataclass(value):
        value = {name: getattr(value, name) for name in value.__dataclass_fields__}
    if isinstance(value, dict):
        return {key: _drop_unset(item) for key, item in value.items() if item}
    return value
