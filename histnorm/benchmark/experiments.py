"""The schema of experiments.yaml."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import asdict, fields
from functools import cache
from itertools import combinations, product
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import (
    Field,
    NonNegativeInt,
    StringConstraints,
    TypeAdapter,
    ValidationError,
    field_validator,
    model_validator,
)

from histnorm.benchmark.plugins import PLACEHOLDER, load_system_class, require_methods
from histnorm.benchmark.spec import EXTERNAL
from histnorm.benchmark.tracks import SWITCHES, TRACKS
from histnorm.benchmark.validation import (
    ChunkNumber,
    Name,
    OneOrMore,
    Sizes,
    Strict,
    refuse_unknown,
)
from histnorm.registry import REPORTS, SYSTEMS
from histnorm.systems.seq2seq.settings import PARTS


def resolve_settings(system: str, values: Mapping[str, Any], command: str = "") -> dict[str, Any]:
    """All of a system's settings, with the defaults filled in and the values checked."""
    if command:  # its settings are its own placeholders
        refuse_unknown(values, PLACEHOLDER.findall(command), f"{system} setting")
        return {name: _parse_number(value) for name, value in values.items()}
    if ":" not in system:
        refuse_unknown([system], SYSTEMS, "system")
    settings_class = load_system_class(system).Settings
    refuse_unknown(values, [field.name for field in fields(settings_class)], f"{system} setting")
    try:
        return asdict(_make_validator(settings_class).validate_python(values))
    except ValidationError as error:
        first = error.errors()[0]
        raise ValueError(
            " ".join([system, *map(str, first["loc"])]) + f": {first['msg']}"
        ) from error


@cache  # making one takes longer than planning a block
def _make_validator(settings_class: type) -> TypeAdapter[Any]:
    return TypeAdapter(settings_class)


def _parse_number(value: Any) -> Any:
    """A command gets a value as it was typed, so only one that prints alike becomes a number."""
    for number in (int, float):
        with suppress(ValueError, TypeError):
            if str(number(value)) == str(value):
                return number(value)
    return value


class JobResources(Strict):
    """What one run asks of a cluster. 0 leaves it to the estimate."""

    runtime: NonNegativeInt = 0  # minutes
    mem_mb: NonNegativeInt = 0
    threads: NonNegativeInt = 0
    gpu: NonNegativeInt = 0


class SystemBlock(Strict):
    """One system's part of an experiment. Each list is an axis of the grid."""

    system: str  # a registered name, module:Class, or any name for a command
    command: str = ""
    sources: OneOrMore[Path] = Field(default_factory=list)  # files whose change makes new runs
    resources: JobResources | None = None
    variant: Annotated[str, StringConstraints(pattern=r"^[\w+ -]*$")] = ""
    settings: dict[str, Any] = Field(default_factory=dict)
    sweep: dict[str, OneOrMore[Any]] = Field(default_factory=dict)
    train_on: OneOrMore[OneOrMore[str]] = Field(default_factory=list)  # none: the one scored
    sharing: OneOrMore[str] = Field(default_factory=lambda: [""])
    auxiliary: list[OneOrMore[Name]] = Field(default_factory=lambda: [list[Any]()])
    decodings: OneOrMore[str] = Field(default_factory=list)
    sizes: Sizes = Field(default_factory=list)  # in place of the experiment's
    chunks: OneOrMore[ChunkNumber] = Field(default_factory=list)
    seeds: OneOrMore[NonNegativeInt] = Field(default_factory=list)
    tracks: OneOrMore[str] = Field(default_factory=list)  # none: all that it can use, as in "open"
    without: OneOrMore[str] = Field(default_factory=list)  # resources to switch off
    unlabelled: bool = False
    modern: bool = True  # whether a system that can use modern text gets it
    zero_shot: bool = False
    probe: bool = False

    @field_validator("sharing")
    @classmethod
    def _expand_sharing(cls, names: list[str]) -> list[str]:
        if names == ["all"]:
            return [
                "".join(parts) for n in range(len(PARTS) + 1) for parts in combinations(PARTS, n)
            ]
        refuse_unknown("".join(names).upper(), list(PARTS), "part")
        return ["".join(part for part in PARTS if part in name.upper()) for name in names]

    def expand_sweep(self) -> list[dict[str, Any]]:
        """Each combination of the swept values."""
        return [dict(zip(self.sweep, row, strict=True)) for row in product(*self.sweep.values())]

    @model_validator(mode="after")
    def _check_keys(self) -> Self:
        if self.command and (self.system in SYSTEMS.built_in or "{output}" not in self.command):
            raise ValueError("a command needs {output}, and a name that no built-in system has")
        if not all(self.sweep.values()) or self.sweep.keys() & self.settings.keys():
            raise ValueError("a swept setting needs values, and cannot also be among the settings")
        if self.zero_shot and self.train_on:
            raise ValueError("zero_shot chooses its own training data, so train_on cannot be given")
        if self.variant == EXTERNAL:
            raise ValueError(f"the variant '{EXTERNAL}' is for predictions made elsewhere")
        self._check_tracks()
        if self.command or ":" not in self.system:  # a faulty module stops only its own targets
            self.check()
        return self

    def _check_tracks(self) -> None:
        refuse_unknown(self.tracks, TRACKS, "track")
        refuse_unknown(self.without, SWITCHES, "resource")
        if self.tracks and self.unlabelled:
            raise ValueError("with `tracks`, it is the track `unlabelled` that gives such text")
        if {"pairs", "word_list"} & set(self.tracks) and (
            any(self.auxiliary) or self.zero_shot or self.train_on
        ):
            raise ValueError(
                "the tracks pairs and word_list allow no other task's or dataset's pairs"
            )
        if "pairs" in self.tracks and "filtered" in self.decodings:
            raise ValueError("the decoding filtered needs a word list, which the track pairs lacks")

    def check(self) -> None:
        for chosen in self.expand_sweep():
            resolve_settings(self.system, self.settings | chosen, self.command)
        system_class = load_system_class(self.system, self.command)
        if not self.command:
            require_methods(self.system)
        if any(self.sharing):
            resolve_settings(self.system, {"sharing": self.sharing[0]})
        refuse_unknown(self.decodings, system_class.decodings, f"{self.system} decoding")
        if any(self.auxiliary) and not system_class.uses_auxiliary:
            raise ValueError(f"{self.system} takes no auxiliary tasks")
        if self.unlabelled and not system_class.uses_unlabelled:
            raise ValueError(f"{self.system} takes no unlabelled text")


class Experiment(Strict):
    """One target."""

    title: str
    report: str = "curves"
    baseline: str = ""  # a label in the report, or a system's name
    draw: OneOrMore[str] = Field(default_factory=list)  # the same, for curves; none: all
    datasets: OneOrMore[str] = Field(default_factory=list)  # none: all that are not synthetic
    supplementary: bool = False  # whether "all" includes the supplementary datasets
    by_text: bool = False
    split: Literal["dev", "test"] = "dev"
    sizes: Sizes
    chunks: OneOrMore[ChunkNumber] = Field(default_factory=lambda: [0])
    seeds: OneOrMore[NonNegativeInt] = Field(default_factory=lambda: [0])
    systems: list[SystemBlock]

    @field_validator("report")
    @classmethod
    def _check_report(cls, name: str) -> str:
        refuse_unknown([name], REPORTS, "report")
        return name


class Experiments(Strict):
    """The whole file."""

    experiments: dict[Name, Experiment]
