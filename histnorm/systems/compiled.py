"""Compiling hot loops with numba."""

from collections.abc import Callable
from typing import Any

import numba


def compiled(function: Callable[..., Any]) -> Any:
    """Cached beside the source or, in a read-only install, in the user's cache folder."""
    try:
        return numba.njit(cache=True)(function)
    except RuntimeError:  # neither can be written
        return numba.njit(function)


def inlined(function: Callable[..., Any]) -> Any:
    return numba.njit(inline="always")(function)
