"""`histnorm cost`"""

import json
from typing import Annotated

import typer

from histnorm.cli.suite.arguments import Config, Targets, load_plan

ROW = "{runs:7,}{jobs:6,}{cpu_hours:11.1f}{gpu_hours:11.1f}{in_reference:18,}"


def cost(
    targets: Targets = None,
    as_json: Annotated[bool, typer.Option("--json")] = False,
    config: Config = None,
) -> None:
    """Say what is left to run, in runs, jobs and hours."""
    from histnorm.benchmark.bundles import Bundles

    plan = load_plan(config)
    chosen = targets or plan.default_targets()
    bundles = Bundles(plan)
    for target in chosen:
        plan.announce(target)
    if as_json:
        typer.echo(json.dumps(bundles.cost(chosen)))
        return
    rows = {target: [target] for target in chosen} | ({"together": chosen} if chosen[1:] else {})
    width = max(map(len, rows))
    typer.echo(f"{'':{width}}   runs  jobs  CPU hours  GPU hours  in the reference")
    for name, members in rows.items():
        typer.echo(f"{name:{width}}" + ROW.format_map(bundles.cost(members)))
    typer.echo("CPU hours are for all runs on one core. GPU hours are for the networks on a GPU.")
    if any(plan.runs_in_reference(target) and not plan.uses_reference(target) for target in chosen):
        typer.echo("With --config reference=true, the runs in the reference are not made again.")
