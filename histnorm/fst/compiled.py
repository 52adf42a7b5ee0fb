"""Compiling hot loops with numba, and keeping the machine code between processes.

numba compiles a function anew when its own file changes. But the machine code also holds the
helpers and constants of other files. So their checksum goes into the function's name, after which
numba names its cache files.
"""

import inspect
import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import wraps
from pathlib import Path
from typing import Any

import numba
from numba.extending import is_jitted

from histnorm import constants

_njit: Any = numba.njit  # its stubs lack `_nrt`
# A private switch. A numba without it gives the same results, more slowly.
_NO_REFERENCE_COUNTS = {"_nrt": False} if "_nrt" in dir(numba.core.cpu.CPUTargetOptions) else {}


def compiled(function: Callable[..., Any], **options: bool) -> Any:
    """For a loop that Python calls. It is cached beside the source, or in the user's cache."""
    files = {*_find_inlined_files(function), constants.__file__}
    function.__qualname__ += f"_{_checksum(files):08x}"
    try:
        dispatcher = _njit(cache=True, nogil=True, **options)(function)
    except RuntimeError:  # no cache folder can be written
        dispatcher = _njit(nogil=True, **options)(function)

    @wraps(function)
    def call(*arguments: Any) -> Any:
        try:
            return dispatcher(*arguments)
        except Exception:  # a damaged cache can raise anything; a real error comes again below
            with suppress(OSError):
                dispatcher.recompile()  # which empties the cache
            return dispatcher(*arguments)

    return call


def in_place(function: Callable[..., Any]) -> Any:
    """For a loop that allocates nothing. Counting references to arrays would take half its time."""
    return compiled(function, **_NO_REFERENCE_COUNTS)


def inlined(function: Callable[..., Any]) -> Any:
    """For a helper of compiled loops, which becomes part of their machine code."""
    return _njit(forceinline=True, **_NO_REFERENCE_COUNTS)(function)


def _find_inlined_files(function: Callable[..., Any]) -> set[str]:
    """The files of the helpers that the function's module imports, and of those that they do."""
    helpers = [value.py_func for value in function.__globals__.values() if is_jitted(value)]
    files = set()
    for helper in helpers:
        if helper.__module__ != function.__module__:
            files.add(inspect.getfile(helper))
            files |= _find_inlined_files(helper)
    return files


def _checksum(files: set[str]) -> int:
    return zlib.crc32(b"".join(Path(file).read_bytes() for file in sorted(files)))
