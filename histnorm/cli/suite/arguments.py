"""What the benchmark's commands have in common."""

from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from histnorm.benchmark.plan import Plan

Config = Annotated[
    list[str] | None,
    typer.Option("--config", metavar="KEY=VALUE", help="As for Snakemake; repeat it for each key."),
]
Targets = Annotated[list[str] | None, typer.Argument(help="By default, those of config.yaml.")]


def load_plan(config: list[str] | None) -> "Plan":
    from histnorm.benchmark.config import load_options
    from histnorm.benchmark.plan import Plan

    return Plan(load_options(config or []))
