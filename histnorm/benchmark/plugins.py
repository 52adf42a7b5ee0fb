"""Systems that are not built in: a class by its import path, or any program by its command."""

import inspect
import re
import shlex
from collections.abc import Mapping
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from histnorm.errors import HistnormError
from histnorm.registry import SYSTEMS

PLACEHOLDER = re.compile(r"\{(\w+)\}")


def load_system_class(name: str, command: str = "") -> Any:
    """For a command, a stand-in whose attributes say what its placeholders ask for."""
    from histnorm.systems.base import System  # the executor limits threads before numpy loads

    if command:
        return _make_command_class(command, System)
    if ":" in name and name not in SYSTEMS:
        SYSTEMS.include(name)
    system_class = SYSTEMS[name]
    if not (isinstance(system_class, type) and issubclass(system_class, System)):
        raise HistnormError(f"the system '{name}' is not a subclass of histnorm.System")
    return system_class


def require_methods(name: str) -> None:
    """A class that lacks one would fail only in its run, or even after the training."""
    from histnorm.systems.base import System

    system_class = load_system_class(name)
    missing = sorted(system_class.__abstractmethods__)
    if system_class.rank is System.rank and system_class.rank_words is System.rank_words:
        missing.append("rank_words (or rank)")
    if missing:
        raise HistnormError(f"the system '{name}' must define {' and '.join(missing)}")


@cache
def _make_command_class(command: str, base: type) -> type:
    asked = set(PLACEHOLDER.findall(command))
    traits = {
        "seeded": "seed" in asked,
        "uses_lexicon": "lexicon" in asked,
        "uses_modern_text": "modern" in asked,
        "uses_auxiliary": "auxiliary" in asked,
        "uses_unlabelled": "unlabelled" in asked,
    }
    return type("Command", (base,), traits)


def find_code_files(name: str, command: str) -> list[Path]:
    """Those that a result plainly depends on: the class's module, or what the command names."""
    if command:
        with suppress(ValueError):  # quoting that only a shell understands
            return [path for path in map(Path, shlex.split(command)) if _is_script(path)]
        return []
    if ":" not in name:
        return []
    return [Path(inspect.getfile(load_system_class(name)))]


def _is_script(path: Path) -> bool:
    """An interpreter differs from machine to machine, and lies outside or behind a link."""
    with suppress(OSError):  # a word too long for a file name
        return not path.is_absolute() and path.is_file() and not path.is_symlink()
    return False


def fill_placeholders(command: str, values: Mapping[str, object]) -> str:
    """Each value stays one word for the shell. Other braces, such as awk's, are left alone."""
    return PLACEHOLDER.sub(
        lambda found: shlex.quote(str(values[found[1]])) if found[1] in values else found[0],
        command,
    )
