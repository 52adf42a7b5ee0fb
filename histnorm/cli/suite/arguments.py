"""What the benchmark's commands have in common."""

import re
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer.core import TyperCommand

if TYPE_CHECKING:
    from histnorm.benchmark.plan import Plan

Config = Annotated[
    list[str] | None,
    typer.Option("--config", metavar="KEY=VALUE", help="As for Snakemake, with one key or more."),
]
Targets = Annotated[list[str] | None, typer.Argument(help="By default, those of config.yaml.")]
SETTING = re.compile(r"\w+=")


class SuiteCommand(TyperCommand):
    """As in Snakemake, one --config may have several keys: --config sizes=100 datasets=sv."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        spelled_out = []
        for previous, argument in zip(["", *args], args, strict=False):
            if SETTING.match(argument) and previous != "--config":
                spelled_out.append("--config")
            spelled_out.append(argument)
        return super().parse_args(ctx, spelled_out)


def load_plan(config: list[str] | None) -> "Plan":
    from histnorm.benchmark.config import load_options
    from histnorm.benchmark.plan import Plan

    return Plan(load_options(config or []))
