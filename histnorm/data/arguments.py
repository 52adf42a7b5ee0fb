"""Checks of what a program passes to the public API."""

from collections.abc import Iterable
from numbers import Integral, Real
from os import PathLike
from pathlib import Path
from typing import Any

from histnorm.errors import HistnormError


def require(holds: object, name: str, wanted: str, value: object) -> None:
    if not holds:
        raise HistnormError(f"{name} must be {wanted}, not {repr(value)[:60]}")


def as_path(value: Any, name: str = "the path") -> Path:
    require(isinstance(value, str | PathLike) and "\0" not in str(value), name, "a path", value)
    return Path(value)


def as_list(value: Any, name: str) -> list[Any]:
    sequence = isinstance(value, Iterable) and not isinstance(value, str | bytes)
    require(sequence, name, "a list", value)
    return list(value)


def as_strings(value: Any, name: str) -> list[str]:
    items = as_list(value, name)
    for item in items:
        require(isinstance(item, str), f"each item of {name}", "a string", item)
    return items


def require_count(value: Any, name: str) -> None:
    require(isinstance(value, Integral) and int(value) >= 0, name, "a whole number from 0", value)


def require_share(value: Any, name: str) -> None:
    require(isinstance(value, Real) and 0 <= float(value) <= 1, name, "from 0 to 1", value)
