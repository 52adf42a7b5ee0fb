"""A user's own copy of the workflow and its config."""

from pathlib import Path

from histnorm.files import write_bytes

TEMPLATE = ("Snakefile", "config", "envs", "profiles", "slurm", "workflow")


def copy_workflow(folder: Path) -> list[Path]:
    """Returns the files that were there already, and so were kept."""
    package = Path(__file__).parents[1]
    root = package / "template" if (package / "template").is_dir() else package.parent
    paths = [path for name in TEMPLATE for path in (root / name, *sorted((root / name).rglob("*")))]
    files = {folder / path.relative_to(root): path for path in paths if path.is_file()}
    kept = [copy for copy in files if copy.exists() or copy.is_symlink()]
    for copy in files.keys() - kept:
        write_bytes(copy, files[copy].read_bytes())
    return kept
