"""Which Python the workflow's jobs call."""

import shlex
import sys
from contextlib import suppress
from pathlib import Path

from histnorm.benchmark.shipped import PACKAGE
from histnorm.files import short_hash


def python_command(use_conda: bool) -> str:
    """A conda environment has the dependencies, and borrows this very package through a link."""
    if not use_conda:
        return shlex.quote(sys.executable)
    folder = Path(".snakemake", "package", short_hash(str(PACKAGE))).resolve()
    folder.mkdir(parents=True, exist_ok=True)
    with suppress(FileExistsError):
        (folder / PACKAGE.name).symlink_to(PACKAGE)
    return f"PYTHONPATH={shlex.quote(str(folder))} python"
