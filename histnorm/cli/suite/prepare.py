"""`histnorm prepare`, and the two steps of it that the rules call."""

from pathlib import Path

import typer

from histnorm.cli.suite.arguments import Config, Targets, load_plan


def prepare(targets: Targets = None, config: Config = None) -> None:
    """Prepare the data, and write a spec for each run, for a machine without Snakemake."""
    from histnorm.benchmark.exporting import export_specs

    plan = load_plan(config)
    for target in targets or plan.default_targets():
        folder, specs = plan.results / "specs" / target, plan.specs_of(target)
        export_specs(plan, specs, folder)
        typer.echo(f"{folder}: {len(specs)} runs", err=True)


def prepare_file(results: Path, name: str) -> None:
    from histnorm.benchmark.catalog import Catalog

    Catalog(results).prepare(name)


def write_specs(config: Config = None) -> None:
    from histnorm.benchmark.bundles import Bundles

    Bundles(load_plan(config)).write_specs()
