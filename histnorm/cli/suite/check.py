"""`histnorm check`"""

from typing import Annotated

import typer

from histnorm.cli.suite.arguments import Config
from histnorm.errors import HistnormError


def check(
    datasets: Annotated[list[str] | None, typer.Argument(help="By default, all.")] = None,
    config: Config = None,
) -> None:
    """List each dataset's size, baselines, dropped rows and auxiliary data."""
    from histnorm.benchmark.catalog import Catalog
    from histnorm.benchmark.checking import describe_dataset
    from histnorm.benchmark.config import load_options

    options = load_options(config or [])
    catalog = Catalog(options.results)
    failed = 0
    for name in datasets or options.datasets or catalog.declared:
        try:
            typer.echo(describe_dataset(catalog, name))
        except HistnormError as error:
            typer.echo(f"error: {error}", err=True)
            failed += 1
    raise typer.Exit(min(failed, 1))
