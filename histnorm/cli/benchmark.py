"""The researcher's commands. They work in a folder that has the workflow and its config."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from histnorm.errors import HistnormError

if TYPE_CHECKING:
    from histnorm.benchmark.plan import Plan

Config = Annotated[
    list[str] | None,
    typer.Option("--config", metavar="KEY=VALUE", help="As for Snakemake; repeat it for each key."),
]
Targets = Annotated[list[str] | None, typer.Argument(help="By default, those of config.yaml.")]
TEMPLATE = ("Snakefile", "config", "envs", "profiles", "slurm", "workflow")


def _plan(config: list[str] | None) -> "Plan":
    from histnorm.benchmark.config import load_options
    from histnorm.benchmark.plan import Plan

    return Plan(load_options(config or []))


def init(folder: Path) -> None:
    """Make a working copy of the workflow and its config. Overwrites nothing."""
    from histnorm.files import write_bytes

    package = Path(__file__).parents[1]
    root = package / "template" if (package / "template").is_dir() else package.parent
    paths = [path for name in TEMPLATE for path in (root / name, *sorted((root / name).rglob("*")))]
    files = {folder / path.relative_to(root): path for path in paths if path.is_file()}
    for copy, original in files.items():
        if copy.exists() or copy.is_symlink():
            typer.echo(f"kept {copy}, which is already there", err=True)
        else:
            write_bytes(copy, original.read_bytes())
    typer.echo(f"Next, in {folder}: snakemake --cores all demo", err=True)


def check(
    datasets: Annotated[list[str] | None, typer.Argument(help="By default, all.")] = None,
    config: Config = None,
) -> None:
    """List each dataset's size, baselines, dropped rows and auxiliary data."""
    from histnorm.benchmark.catalog import Catalog
    from histnorm.benchmark.checking import describe_dataset
    from histnorm.benchmark.config import load_options

    catalog, failed = Catalog(load_options(config or []).results), 0
    for name in datasets or catalog.declared:
        try:
            typer.echo(describe_dataset(catalog, name))
        except HistnormError as error:
            typer.echo(f"error: {error}", err=True)
            failed += 1
    raise typer.Exit(min(failed, 1))


def export(target: str, folder: Path, config: Config = None) -> None:
    """Write a target's training chunks and words to normalize, for a tool of your own."""
    from histnorm.benchmark.exporting import export_data

    export_data(_plan(config), target, folder)


def prepare(targets: Targets = None, config: Config = None) -> None:
    """Prepare the data, and write a spec for each run, for a machine without Snakemake."""
    from histnorm.files import write_bytes

    plan = _plan(config)
    for target in targets or plan.default_targets():
        folder, jobs = plan.results / "specs" / target, plan.jobs_of(target)
        for name in sorted({name for job in jobs for name in job.inputs()}):
            plan.catalog.ready(name)
        for stale in folder.glob("*/*.json"):
            stale.unlink()
        for job in jobs:
            write_bytes(folder / f"{job.run.id}.json", job.to_json().encode())
        typer.echo(f"{folder}: {len(jobs)} runs", err=True)


def prepare_file(results: Path, name: str) -> None:
    from histnorm.benchmark.catalog import Catalog

    Catalog(results).prepare(name)


def report(target: str, config: Config = None) -> None:
    """Build a target's report from the runs that have finished."""
    from histnorm.reports.build import write_report
    from histnorm.reports.collect import collect

    plan = _plan(config)
    tables = collect(
        list(plan.grid(target).cells.values()), plan.results, plan.experiments[target].report
    )
    typer.echo(write_report(plan, target, tables, plan.results / target))


def reference(
    targets: Targets = None,
    merge: Annotated[bool, typer.Option("--merge", help="First add the finished runs.")] = False,
    folder: Path = Path("results/reference"),
    config: Config = None,
) -> None:
    """Redraw the reference results from their Parquet files, without training."""
    from histnorm.reports import reference

    plan = _plan(config)
    stored = [target for target in plan.experiments if (folder / target).is_dir()]
    if not (targets or stored):
        raise HistnormError(f"{folder}: no reference results yet; name a target and give --merge")
    for target in targets or stored:
        (reference.merge if merge else reference.redraw)(plan, target, folder / target)
        typer.echo(folder / target / "report.html", err=True)
