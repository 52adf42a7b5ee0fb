"""The circumstances of a training, as opposed to its settings."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path


def _silent(message: str) -> None:
    """Unlike a lambda, this can be pickled."""


@dataclass(frozen=True)
class Runtime:
    """The seed, the device, where to keep a checkpoint, and whom to tell of progress."""

    seed: int = 0
    device: str = "cpu"
    checkpoint: Path | None = None
    report: Callable[[str], None] = _silent
