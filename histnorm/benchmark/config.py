"""The schema of config.yaml and datasets.yaml."""

import fnmatch
import json
from collections.abc import Mapping, Sequence
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import yaml
from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    NonNegativeInt,
    PositiveInt,
    StringConstraints,
    model_validator,
)

from histnorm.benchmark.experiments import resolve_settings
from histnorm.benchmark.spec import MOST_TOGETHER, RUNS_PER_GPU
from histnorm.benchmark.validation import (
    ChunkNumber,
    Name,
    SelectedSizes,
    Selection,
    Strict,
    read_yaml,
    refuse_unknown,
    validate,
)
from histnorm.benchmark.working_copy import has_old_rules
from histnorm.data.downloads import DataFile, pinned_files
from histnorm.errors import HistnormError
from histnorm.registry import AUXILIARY_TASKS, SYSTEMS
from histnorm.systems.base import MAIN_TASK

CONFIG = Path("config")
OTHER_TEXTS = "other_texts"  # the auxiliary task that needs no file
SCHEDULING = {"targets", "device", "job_minutes", "runs_per_gpu", "local_seconds"}


def _parse_data_file(value: Any) -> Any:
    if isinstance(value, Mapping):
        refuse_unknown(value, ("url", "sha256"), "key")
        return DataFile.named(value.get("url", ""), value.get("sha256", ""))
    return DataFile.named(value) if isinstance(value, str) else value


def _expand_groups(value: Any) -> list[Any]:
    """`pinned:GROUP/*` stands for all the files of a group."""
    files = []
    for name in value if isinstance(value, list | tuple) else [value]:
        group = fnmatch.filter(pinned_files(), name) if isinstance(name, str) else []
        files += group or [name]
    return files


def _check_task_name(name: str) -> str:
    """Any new name is a task of the user's own, unless it looks like a slip."""
    if get_close_matches(name.lower(), list(AUXILIARY_TASKS), cutoff=0.85):
        refuse_unknown([name], AUXILIARY_TASKS, "auxiliary task")
    if name in (MAIN_TASK, OTHER_TEXTS):
        raise ValueError(f"'{name}' is taken; give the task another name")
    return name


Language = Annotated[str, StringConstraints(to_lower=True, pattern=r"^[\w-]+$")]
Files = Annotated[
    list[Annotated[DataFile, BeforeValidator(_parse_data_file)]], BeforeValidator(_expand_groups)
]
LanguageTask = Annotated[Name, AfterValidator(_check_task_name)]


class ModernData(Strict):
    """What a language, or one dataset, has of the modern language."""

    auxiliary: dict[LanguageTask, Files] = Field(default_factory=dict)
    lexicon: Files = Field(default_factory=list)
    modern: Files = Field(default_factory=list)  # running text


class Dataset(ModernData):
    """One entry of datasets.yaml."""

    language: Language
    title: str = ""
    train: Files = Field(default_factory=list)
    dev: Files = Field(default_factory=list)
    test: Files = Field(default_factory=list)
    file: Files = Field(default_factory=list)  # in place of the three, cut by `split`
    split: tuple[PositiveInt, PositiveInt, NonNegativeInt] = (80, 10, 10)
    format: Literal["table", "earlyprint", "orthcorr"] = "table"
    synthetic: bool = False
    supplementary: bool = False  # not one of the papers', so only where it is asked for
    automatic_labels: bool = False
    preprocess: bool = True
    sentences: bool | None = None  # None: tell from the rows
    columns: Selection[str] = Field(default_factory=list)
    encoding: str = "utf-8"
    drop_malformed: bool = False
    texts: Path | None = None  # line ranges of the texts inside the files
    train_tokens: PositiveInt | None = None  # lets runs be planned before anything is downloaded
    obtain: str = ""  # how to get files that may be absent

    @model_validator(mode="after")
    def _check_files(self) -> Self:
        if self.file and (self.train or self.dev or self.test):
            raise ValueError("give either 'file', or 'train' and 'dev', but not both")
        if not (self.file or self.synthetic or (self.train and self.dev)):
            raise ValueError("give 'train' and 'dev', or one 'file' to be split")
        if self.file and self.texts:
            raise ValueError(
                "'texts' gives lines of 'train' and 'dev', so it cannot go with 'file'"
            )
        if sum(self.split) != 100:
            raise ValueError("'split' is the per cent of train, dev and test, and must sum to 100")
        if len(self.columns) not in (0, 2):
            raise ValueError("'columns' names two: the original and the normalized")
        return self


class Datasets(Strict):
    """The whole of datasets.yaml."""

    datasets: dict[Name, Dataset]
    languages: dict[Language, ModernData] = Field(default_factory=dict)


class Options(Strict):
    """config.yaml, with what --config changes."""

    targets: Selection[str]
    results: Path = Path("results")
    split: Literal["", "dev", "test"] = ""  # empty: each experiment's own
    device: Literal["auto", "cpu", "cuda"] = "auto"
    datasets: Selection[str] = Field(default_factory=list)
    sizes: SelectedSizes = Field(default_factory=list)
    seeds: Selection[NonNegativeInt] = Field(default_factory=list)
    chunks: Selection[ChunkNumber] = Field(default_factory=list)
    texts: Selection[str] = Field(default_factory=list)
    systems: Selection[str] = Field(default_factory=list)
    add: Selection[str] = Field(default_factory=list)  # further systems, for every target
    reference: bool | Literal["auto"] = "auto"  # whether its results stand in for runs
    settings: dict[str, dict[str, Any]] = Field(default_factory=dict)
    external: dict[Name, str] = Field(default_factory=dict)  # a tool's name → its files' pattern
    job_minutes: NonNegativeInt = 120
    runs_per_gpu: Annotated[int, Field(ge=1, le=MOST_TOGETHER)] = RUNS_PER_GPU
    local_seconds: NonNegativeInt = 0

    @model_validator(mode="after")
    def _check_systems(self) -> Self:
        for system, values in self.settings.items():
            if system in SYSTEMS:  # the others are known only with the experiments
                resolve_settings(system, values)
        for name, pattern in self.external.items():
            if name in SYSTEMS:
                raise ValueError(f"external: '{name}' is the name of a built-in system")
            if "{dataset}" not in pattern or "{size}" not in pattern:
                raise ValueError(f"external.{name}: the path must have {{dataset}} and {{size}}")
        return self

    def arguments(self, scheduling: bool = False) -> list[str]:
        """For the `histnorm` command. By default, what cannot change a report is left out."""
        values = self.model_dump(mode="json", exclude=set() if scheduling else SCHEDULING)
        return [
            f"--config={key}={json.dumps(value, ensure_ascii=False)}"
            for key, value in values.items()
        ]


def load_options(overrides: Sequence[str]) -> Options:
    """config.yaml under `KEY=VALUE` overrides, as Snakemake's --config takes them."""
    values, _ = read_yaml(CONFIG / "config.yaml")
    for override in overrides:
        key, equals, text = override.partition("=")
        try:
            value = yaml.load(text, yaml.BaseLoader)
        except yaml.YAMLError as error:
            raise HistnormError(f"--config {override}: the value is not valid YAML") from error
        if not equals:
            raise HistnormError(f"--config {override}: expected KEY=VALUE")
        values = _merge(values, {key: value})
    return _validate_options(values)


def options_from(values: Mapping[str, Any]) -> Options:
    """For the rules, from Snakemake's `config`."""
    if has_old_rules(Path()):
        raise HistnormError(
            "this working copy has the rules of an earlier release; run `histnorm init --update`"
        )
    return _validate_options(values)


def _validate_options(values: Mapping[str, Any]) -> Options:
    return validate(Options, dict(values), f"{CONFIG / 'config.yaml'} or --config")


def _merge(old: Any, new: Any) -> Any:
    if isinstance(old, dict) and isinstance(new, dict):
        return old | {key: _merge(old.get(key), value) for key, value in new.items()}
    return new
