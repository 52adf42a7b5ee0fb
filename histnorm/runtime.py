"""The circumstances of a training, as opposed to its settings."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

Report = Callable[[str], None]


def silent(message: str) -> None:
    """Tell nobody."""


def has_gpu() -> bool:
    """Whether this process was given a GPU. Only torch, which is slow to load, can try it."""
    granted = os.environ.get("CUDA_VISIBLE_DEVICES")
    return Path("/dev/nvidiactl").exists() if granted is None else granted not in ("", "-1")


@dataclass(frozen=True)
class Runtime:
    """The seed, the device, where to keep a checkpoint, and whom to tell of progress."""

    seed: int = 0
    device: str = "cpu"
    checkpoint: Path | None = None
    report: Report = silent

    def __reduce__(self) -> tuple[type, tuple[int, str, Path | None]]:
        """Whom to tell belongs to this process, and often cannot be pickled."""
        return Runtime, (self.seed, self.device, self.checkpoint)
