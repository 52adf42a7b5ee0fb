"""`histnorm init`"""

from pathlib import Path
from typing import Annotated

import typer


def init(
    folder: Annotated[Path, typer.Argument(help="By default, the current one.")] = Path(),
    update: Annotated[
        bool, typer.Option("--update", help="Renew the workflow of an older working copy.")
    ] = False,
) -> None:
    """Make a working copy for the benchmark. Overwrites nothing."""
    from histnorm.benchmark.working_copy import create_working_copy, update_working_copy

    if update:
        backup = update_working_copy(folder)
        done = f"Renewed. The old workflow is in {backup}." if backup else "Already up to date."
        typer.echo(f"{done} The config and the results are untouched.", err=True)
        return
    for kept in create_working_copy(folder):
        typer.echo(f"kept {kept}, which is already there", err=True)
    typer.echo(f"Next, in {folder}: snakemake --cores all demo", err=True)
