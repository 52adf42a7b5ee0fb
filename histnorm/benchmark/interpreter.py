"""Which Python the workflow's jobs call."""

import shlex
import sys
from contextlib import suppress
from pathlib import Path

from histnorm.files import short_hash


def python_command(use_conda: bool) -> str:
    """A conda environment has the dependencies, and borrows this very package through a link."""
    if not use_conda:
        return shlex.quote(sys.executable)
    package = Path(__file__).resolve().parents[1]
    folder = Path(".snakemake", "package", short_hash(str(package))).resolve()
    folder.mkdir(parents=True, exist_ok=True)
    with suppress(FileExistsError):
        (folder / package.name).symlink_to(package)
    return f"PYTHONPATH={shlex.quote(str(folder))} python"
