"""A user's own copy of the workflow and its config."""

from pathlib import Path

from histnorm.outputs import Outputs

# An example's own environment lies a level deeper, and is left out.
TEMPLATE = "Snakefile config/**/* envs/* examples/*/* profiles/*/* slurm/* workflow/**/*".split()


def copy_workflow(folder: Path) -> list[Path]:
    """Returns the files that were there already, and so were kept."""
    package = Path(__file__).parents[1]
    root = package / "template" if (package / "template").is_dir() else package.parent
    paths = sorted(path for pattern in TEMPLATE for path in root.glob(pattern))
    files = {folder / path.relative_to(root): path for path in paths if path.is_file()}
    kept = [copy for copy in files if copy.exists() or copy.is_symlink()]
    for copy in files.keys() - kept:
        Outputs().write(copy, [files[copy].read_bytes()])
    return kept
