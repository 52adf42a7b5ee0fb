"""`histnorm prepare`, and the two steps of it that the rules call."""

from pathlib import Path
from typing import Annotated

import typer

from histnorm.cli.suite.arguments import Config, Targets, load_plan
from histnorm.errors import HistnormError


def prepare(
    targets: Targets = None,
    config: Config = None,
    beyond: Annotated[
        Path | None, typer.Option(help="Leave out the runs that these reference results have.")
    ] = None,
) -> None:
    """Prepare the data, and write a spec for each run, for a machine without Snakemake."""
    from histnorm.benchmark.exporting import export_specs
    from histnorm.benchmark.reference_index import ReferenceIndex

    plan = load_plan(config)
    if beyond and not beyond.is_dir():
        raise HistnormError(f"{beyond}: no such folder")
    kept = ReferenceIndex(beyond.glob("*/") if beyond else [])
    for target in targets or plan.default_targets():
        cells = plan.grid(target).cells.values()
        lacking = {cell.run.id for cell in kept.select_lacking(cells)}
        specs = [spec for spec in plan.specs_of(target) if spec.run.id in lacking]
        folder = plan.results / "specs" / target
        export_specs(plan, specs, folder)
        typer.echo(f"{folder}: {len(specs)} runs", err=True)


def prepare_file(results: Path, name: str) -> None:
    from histnorm.benchmark.catalog import Catalog

    Catalog(results).prepare(name)


def write_specs(config: Config = None) -> None:
    from histnorm.benchmark.bundles import Bundles

    Bundles(load_plan(config)).write_specs()
