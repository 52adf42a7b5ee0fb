"""`histnorm report`"""

import typer

from histnorm.cli.suite.arguments import Config, load_plan


def report(target: str, config: Config = None) -> None:
    """Build a target's report from the runs that have finished."""
    from histnorm.reports.build import report_on_runs

    typer.echo(report_on_runs(load_plan(config), target))
