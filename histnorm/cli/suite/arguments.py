"""What the benchmark's commands have in common."""

from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from histnorm.benchmark.plan import Plan

Config = Annotated[
    list[str] | None,
    typer.Option("--config", metavar="KEY=VALUE", help="As for Snakemake; it may be repeated."),
]
Targets = Annotated[list[str] | None, typer.Argument(help="By default, those of config.yaml.")]


def load_plan(config: list[str] | None) -> "Plan":
    from histnorm.benchmark.config import load_options
    from histnorm.benchmark.plan import Plan

    return Plan(load_options(config or []))


def load_plan_and_targets(
    arguments: list[str] | None, config: list[str] | None
) -> tuple["Plan", list[str]]:
    """As in Snakemake, one --config may have several keys. The further ones arrive as arguments."""
    further_keys = [argument for argument in arguments or [] if "=" in argument]
    targets = [argument for argument in arguments or [] if "=" not in argument]
    return load_plan([*(config or []), *further_keys]), targets
