"""The schema of config.yaml, datasets.yaml and experiments.yaml."""

import fnmatch
import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, fields
from itertools import combinations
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
    TypeAdapter,
    ValidationError,
    field_validator,
    model_validator,
)

from histnorm.benchmark.spec import MOST_TOGETHER
from histnorm.benchmark.validation import (
    OneOrMore,
    Selection,
    Strict,
    read_yaml,
    refuse_unknown,
    validate,
)
from histnorm.data.downloads import DataFile, pinned_files
from histnorm.errors import HistnormError
from histnorm.registry import AUXILIARY_TASKS, REPORTS, SYSTEMS, Registry
from histnorm.systems.seq2seq.settings import PARTS

CONFIG = Path("config")
SCHEDULING = {"targets", "device", "job_minutes", "runs_per_gpu", "local_seconds"}


def _data_file(value: Any) -> Any:
    if isinstance(value, Mapping):
        refuse_unknown(value, ("url", "sha256"), "key")
        return DataFile.named(value.get("url", ""), value.get("sha256", ""))
    return DataFile.named(value) if isinstance(value, str) else value


def _with_groups_listed(value: Any) -> list[Any]:
    """`pinned:GROUP/*` stands for all the files of a group."""
    names = value if isinstance(value, list | tuple) else [value]
    groups = (isinstance(name, str) and fnmatch.filter(pinned_files(), name) for name in names)
    return [file for name, group in zip(names, groups, strict=True) for file in group or [name]]


def _name(value: str) -> str:
    if not value.replace("_", "a").isalnum():
        raise ValueError(f"'{value}' may have only letters, digits and underscores")
    return value


def _registered(registry: Registry, *others: str) -> AfterValidator:
    def known(name: str) -> str:
        refuse_unknown([name], [*registry, *others], registry.kind)
        return name

    return AfterValidator(known)


Name = Annotated[str, AfterValidator(_name)]
Language = Annotated[str, StringConstraints(to_lower=True, pattern=r"^[\w-]+$")]
Files = Annotated[
    list[Annotated[DataFile, BeforeValidator(_data_file)]], BeforeValidator(_with_groups_listed)
]
Size = NonNegativeInt | Literal["all"]
Chunk = Annotated[int, Field(ge=0, le=9)]
LanguageTask = Annotated[str, _registered(AUXILIARY_TASKS)]
AuxiliaryTask = Annotated[str, _registered(AUXILIARY_TASKS, "other_texts")]


class Resources(Strict):
    auxiliary: dict[LanguageTask, Files] = Field(default_factory=dict)
    lexicon: Files = Field(default_factory=list)
    modern: Files = Field(default_factory=list)  # running text


class Dataset(Resources):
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
    def _one_way_to_give_files(self) -> Self:
        if self.file and (self.train or self.dev or self.test):
            raise ValueError("give either 'file', or 'train' and 'dev', but not both")
        if not (self.file or self.synthetic or (self.train and self.dev)):
            raise ValueError("give 'train' and 'dev', or one 'file' to be split")
        if sum(self.split) != 100:
            raise ValueError("'split' is the per cent of train, dev and test, and must sum to 100")
        if len(self.columns) not in (0, 2):
            raise ValueError("'columns' names two: the original and the normalized")
        return self


class Datasets(Strict):
    datasets: dict[Name, Dataset]
    languages: dict[Language, Resources] = Field(default_factory=dict)


def resolve_settings(system: str, values: Mapping[str, Any]) -> dict[str, Any]:
    """All of a system's settings, with the defaults filled in and the values checked."""
    refuse_unknown([system], SYSTEMS, "system")
    kind = SYSTEMS[system].Settings
    refuse_unknown(values, [field.name for field in fields(kind)], f"{system} setting")
    try:
        return asdict(TypeAdapter(kind).validate_python(values))
    except ValidationError as error:
        first = error.errors()[0]
        raise ValueError(
            " ".join([system, *map(str, first["loc"])]) + f": {first['msg']}"
        ) from error


class Block(Strict):
    """One system's part of an experiment. Each list is an axis of the grid."""

    system: str
    variant: Annotated[str, StringConstraints(pattern=r"^[\w+ -]*$")] = ""
    settings: dict[str, Any] = Field(default_factory=dict)
    sharing: OneOrMore[str] = Field(default_factory=lambda: [""])
    auxiliary: list[OneOrMore[AuxiliaryTask]] = Field(default_factory=lambda: [list[Any]()])
    decodings: OneOrMore[str] = Field(default_factory=list)
    sizes: OneOrMore[Size] = Field(default_factory=list)  # in place of the experiment's
    chunks: OneOrMore[Chunk] = Field(default_factory=list)
    unlabelled: bool = False
    modern: bool = True  # whether a system that can use modern text gets it
    zero_shot: bool = False
    probe: bool = False

    @field_validator("sharing")
    @classmethod
    def _canonical_sharing(cls, names: list[str]) -> list[str]:
        if names == ["all"]:
            return [
                "".join(parts) for n in range(len(PARTS) + 1) for parts in combinations(PARTS, n)
            ]
        refuse_unknown("".join(names).upper(), list(PARTS), "part")
        return ["".join(part for part in PARTS if part in name.upper()) for name in names]

    @model_validator(mode="after")
    def _fits_the_system(self) -> Self:
        resolve_settings(self.system, self.settings)
        kind = SYSTEMS[self.system]
        if any(self.sharing):
            resolve_settings(self.system, {"sharing": self.sharing[0]})
        refuse_unknown(self.decodings, kind.decodings, f"{self.system} decoding")
        if any(self.auxiliary) and not kind.uses_auxiliary:
            raise ValueError(f"{self.system} takes no auxiliary tasks")
        if self.unlabelled and not kind.uses_unlabelled:
            raise ValueError(f"{self.system} takes no unlabelled text")
        return self


class Experiment(Strict):
    title: str
    report: Annotated[str, _registered(REPORTS)] = "curves"
    datasets: OneOrMore[str] = Field(default_factory=list)  # none: all that are not synthetic
    supplementary: bool = False  # whether "all" includes the supplementary datasets
    by_text: bool = False
    sizes: OneOrMore[Size]
    chunks: OneOrMore[Chunk] = Field(default_factory=lambda: [0])
    seeds: OneOrMore[NonNegativeInt] = Field(default_factory=lambda: [0])
    systems: list[Block]


class Experiments(Strict):
    experiments: dict[Name, Experiment]


class Options(Strict):
    targets: Selection[str]
    results: Path = Path("results")
    split: Literal["dev", "test"] = "dev"
    device: Literal["auto", "cpu", "cuda"] = "auto"
    datasets: Selection[str] = Field(default_factory=list)
    sizes: Selection[Size] = Field(default_factory=list)
    seeds: Selection[NonNegativeInt] = Field(default_factory=list)
    chunks: Selection[Chunk] = Field(default_factory=list)
    texts: Selection[str] = Field(default_factory=list)
    systems: Selection[str] = Field(default_factory=list)
    settings: dict[str, dict[str, Any]] = Field(default_factory=dict)
    external: dict[Name, str] = Field(default_factory=dict)  # a tool's name → its files' pattern
    job_minutes: NonNegativeInt = 120
    runs_per_gpu: Annotated[int, Field(ge=1, le=MOST_TOGETHER)] = 1
    local_seconds: NonNegativeInt = 0

    @model_validator(mode="after")
    def _known_systems(self) -> Self:
        refuse_unknown(self.systems, [*SYSTEMS, *self.external], "system")
        for system, values in self.settings.items():
            resolve_settings(system, values)
        for name, pattern in self.external.items():
            if name in SYSTEMS:
                raise ValueError(f"external: '{name}' is the name of a built-in system")
            if "{dataset}" not in pattern or "{size}" not in pattern:
                raise ValueError(f"external.{name}: the path must have {{dataset}} and {{size}}")
        return self

    def as_arguments(self, scheduling: bool = False) -> list[str]:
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
        values = _merged(values, {key: value})
    return options_from(values)


def options_from(values: Mapping[str, Any]) -> Options:
    return validate(Options, dict(values), f"{CONFIG / 'config.yaml'} or --config")


def _merged(old: Any, new: Any) -> Any:
    if isinstance(old, dict) and isinstance(new, dict):
        return old | {key: _merged(old.get(key), value) for key, value in new.items()}
    return new
