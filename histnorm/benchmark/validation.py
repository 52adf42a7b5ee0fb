"""Reading YAML into pydantic models, with errors that name the file, the line and the key."""

import re
from collections.abc import Mapping
from difflib import get_close_matches
from itertools import pairwise
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar

import yaml
from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    NonNegativeInt,
    ValidationError,
    model_validator,
)

from histnorm.errors import HistnormError
from histnorm.files import read_lines

T = TypeVar("T")
M = TypeVar("M", bound=BaseModel)
Lines = dict[tuple[str, ...], int]


def _as_list(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else [value]


def _as_items(value: Any) -> Any:
    """`--config sizes=100,250` arrives as one string."""
    items = [v.strip() for v in value.split(",")] if isinstance(value, str) else _as_list(value)
    return list(dict.fromkeys(map(str, items)))


def _check_name(value: str) -> str:
    if not value.replace("_", "a").isalnum():
        raise ValueError(f"'{value}' may have only letters, digits and underscores")
    return value


def _refuse_digit_groups(value: Any) -> Any:
    """In YAML, `[100, 1,000, 2,500]` is five sizes, and `1.000` is one token."""
    items = value.split(",") if isinstance(value, str) else _as_list(value)
    sizes = [str(item).strip() for item in items]
    for place, (size, following) in enumerate(pairwise([*sizes, ""])):
        if re.fullmatch(r"\d+(\.\d{3})+", size):
            raise ValueError(f"write the size {size} without a point")
        if re.fullmatch(r"[1-9]\d{0,2}", size) and re.fullmatch(r"\d{3}", following):
            earlier = [int(other) for other in sizes[:place] if other.isdecimal()]
            out_of_order = len(size) == 2 and int(size) < max(earlier, default=0)
            if following.startswith("0") or len(size) == 1 or out_of_order:
                raise ValueError(
                    f"{size},{following} counts as two sizes; write it without a comma, or put "
                    "the larger one first if you mean two"
                )
    return value


Name = Annotated[str, AfterValidator(_check_name)]
Size = NonNegativeInt | Literal["all"]
ChunkNumber = Annotated[int, Field(ge=0, le=9)]
OneOrMore = Annotated[list[T], BeforeValidator(_as_list)]
Selection = Annotated[list[T], BeforeValidator(_as_items)]
Sizes = Annotated[OneOrMore[Size], BeforeValidator(_refuse_digit_groups)]
SelectedSizes = Annotated[Selection[Size], BeforeValidator(_refuse_digit_groups)]


class Strict(BaseModel):
    """Refuses unknown keys, and takes an empty value for none."""

    model_config = ConfigDict(frozen=True, coerce_numbers_to_str=True)

    @model_validator(mode="before")
    @classmethod
    def _check_keys(cls, value: Any) -> Any:
        if not isinstance(value, Mapping):
            return value
        refuse_unknown(value, cls.model_fields, "key")
        return {key: item for key, item in value.items() if item not in (None, "")}


class UnknownNameError(ValueError):
    """Keeps the name, so that its line can be found."""

    def __init__(self, message: str, name: str) -> None:
        super().__init__(message)
        self.name = name


def refuse_unknown(names: Any, known: Any, kind: str) -> None:
    for name in names:
        if name not in known:
            close = get_close_matches(str(name).lower(), list(known), 1)
            advice = f"did you mean '{close[0]}'?" if close else f"choose from {', '.join(known)}"
            raise UnknownNameError(f"unknown {kind} '{name}'; {advice}", name)


def read_yaml(path: Path) -> tuple[Any, Lines]:
    """Every scalar stays a string, so that the language `no` is not false."""
    lines: Lines = {}

    def value_of(node: yaml.Node, keys: tuple[str, ...]) -> Any:
        if isinstance(node, yaml.ScalarNode):
            return "" if node.tag.endswith(":null") else node.value
        if isinstance(node, yaml.SequenceNode):
            return [value_of(item, (*keys, str(n))) for n, item in enumerate(node.value)]
        mapping = {}
        for key, item in node.value:
            name = str(key.value)
            line = key.start_mark.line + 1
            if name in mapping:
                raise HistnormError(f"{path}:{line}: '{name}' is given twice")
            lines[(*keys, name)] = line
            mapping[name] = value_of(item, (*keys, name))
        merged = mapping.pop("<<", {})
        return merged | mapping if isinstance(merged, dict) else mapping

    try:
        root = yaml.compose("\n".join(read_lines(path)), yaml.SafeLoader)
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        problem = getattr(error, "problem", "")
        line = mark.line + 1 if mark else 1
        raise HistnormError(
            f"{path}:{line}: not valid YAML: {problem or 'bad character'}"
        ) from error
    return ({} if root is None else value_of(root, ())), lines


def validate(model: type[M], value: Any, name: object, lines: Lines | None = None) -> M:
    try:
        return model.model_validate(value)
    except ValidationError as error:
        raise HistnormError(_describe_error(error, name, lines or {})) from error


def _describe_error(error: ValidationError, name: object, lines: Lines) -> str:
    """Such as `datasets.yaml:4: datasets.new: unknown key 'trian'`."""
    first = error.errors()[0]
    keys = tuple(str(key) for key in first["loc"] if "[" not in str(key))  # without type names
    cause = first.get("ctx", {}).get("error")
    path = (*keys, cause.name) if isinstance(cause, UnknownNameError) else keys
    while path and path not in lines:  # the nearest key that the file has
        path = path[:-1]
    place = f"{name}:{lines[path]}" if path else str(name)
    return ": ".join(filter(None, [place, ".".join(keys), str(cause or first["msg"])]))


def load_yaml(model: type[M], path: Path) -> M:
    value, lines = read_yaml(path)
    return validate(model, value, path, lines)
