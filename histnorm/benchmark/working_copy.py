"""A user's folder for the benchmark: a config, results, and a Snakefile that finds the rules."""

from itertools import count
from pathlib import Path

from histnorm.benchmark.shipped import ROOT
from histnorm.errors import HistnormError
from histnorm.outputs import Outputs

# An example's own environment lies a level deeper, and is left out.
TEMPLATE = ("Snakefile", "config/**/*", "examples/*/*", "profiles/*/*", "slurm/*")
WORKFLOW = ("Snakefile", "workflow", "envs")  # the last two were copied until release 1.1.0


def create_working_copy(folder: Path) -> list[Path]:
    """Returns the files that were there already, and so were kept."""
    kept = []
    for original in sorted(path for pattern in TEMPLATE for path in ROOT.glob(pattern)):
        if not original.is_file():
            continue
        copy = folder / original.relative_to(ROOT)
        if copy.exists() or copy.is_symlink():
            kept.append(copy)
        else:
            Outputs().write(copy, [original.read_bytes()])
    return kept


def update_working_copy(folder: Path) -> Path | None:
    """Returns the folder to which the old workflow was moved, or None if it is up to date."""
    if not (folder / "config" / "config.yaml").is_file():
        raise HistnormError(f"{folder}: not a working copy, as it has no config/config.yaml")
    if _is_checkout(folder):
        raise HistnormError(f"{folder}: a checkout of histnorm, which git keeps up to date")
    snakefile = folder / "Snakefile"
    current = (ROOT / "Snakefile").read_bytes()
    if snakefile.is_file() and snakefile.read_bytes() == current and not has_old_rules(folder):
        return None
    names = (folder / f"old-workflow-{number}" for number in count(1))
    backup = next(name for name in names if not name.exists())
    backup.mkdir()
    for name in WORKFLOW:
        if (folder / name).exists():
            (folder / name).rename(backup / name)
    Outputs().write(snakefile, [current])
    return backup


def has_old_rules(folder: Path) -> bool:
    return (folder / "workflow" / "rules" / "common.smk").exists() and not _is_checkout(folder)


def _is_checkout(folder: Path) -> bool:
    return (folder / "histnorm" / "__init__.py").is_file()
