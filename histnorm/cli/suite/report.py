"""`histnorm report`"""

from typing import Annotated

import typer

from histnorm.cli.suite.arguments import Config, load_plan


def report(
    target: str,
    config: Config = None,
    one_folder: Annotated[bool, typer.Option("--one-folder", hidden=True)] = False,
) -> None:
    """Build a target's report from the runs that have finished."""
    from histnorm.reports.build import report_on_runs

    plan = load_plan(config)
    folder = plan.results / target if one_folder else plan.folder(target)
    typer.echo(report_on_runs(plan, target, folder))
