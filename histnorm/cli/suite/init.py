"""`histnorm init`"""

from pathlib import Path

import typer


def init(folder: Path) -> None:
    """Make a working copy of the workflow and its config. Overwrites nothing."""
    from histnorm.benchmark.working_copy import copy_workflow

    for kept in copy_workflow(folder):
        typer.echo(f"kept {kept}, which is already there", err=True)
    typer.echo(f"Next, in {folder}: snakemake --cores all demo", err=True)
