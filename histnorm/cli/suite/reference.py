"""`histnorm reference`"""

from pathlib import Path
from typing import Annotated

import typer

from histnorm.cli.suite.arguments import Config, Targets, load_plan
from histnorm.errors import HistnormError


def reference(
    targets: Targets = None,
    merge: Annotated[bool, typer.Option("--merge", help="First add the finished runs.")] = False,
    folder: Path = Path("results/reference"),
    config: Config = None,
) -> None:
    """Redraw the reference results from their Parquet files, without training."""
    from histnorm.reports import reference

    plan = load_plan(config)
    stored = [target for target in plan.experiments if (folder / plan.folder(target).name).is_dir()]
    if not (targets or stored):
        raise HistnormError(f"{folder}: no reference results yet; name a target and give --merge")
    for target in targets or stored:
        plan.grid(target)  # refuses an unknown one
        place = folder / plan.folder(target).name
        if merge:
            for system, count in reference.merge(plan, target, place).items():
                typer.echo(f"note: {count:,} older runs of {system} were removed", err=True)
        else:
            reference.redraw(plan, target, place)
        typer.echo(place / "report.html", err=True)
