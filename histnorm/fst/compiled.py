"""Compiling hot loops with numba."""

from collections.abc import Callable
from typing import Any

import numba

_njit: Any = numba.njit  # its stubs lack `_nrt`, the switch for reference counting


def compiled(function: Callable[..., Any], counts_references: bool = True) -> Any:
    """Cached beside the source or, in a read-only install, in the user's cache folder."""
    try:
        return _njit(cache=True, _nrt=counts_references)(function)
    except RuntimeError:  # neither can be written
        return _njit(_nrt=counts_references)(function)


def in_place(function: Callable[..., Any]) -> Any:
    """For a loop that allocates nothing. Counting references to arrays would take half its time."""
    return compiled(function, counts_references=False)


def inlined(function: Callable[..., Any]) -> Any:
    return _njit(forceinline=True, _nrt=False)(function)
