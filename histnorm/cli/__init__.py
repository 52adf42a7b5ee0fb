"""The `histnorm` command. Imports are inside the commands, so that --help is quick."""

import sys
from collections.abc import Callable
from typing import Annotated

import typer

from histnorm.cli import benchmark, evaluate, example, normalize, train
from histnorm.errors import exit_on_bad_input
from histnorm.version import __version__

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
command: Callable[..., None]
for command in (train.train, normalize.normalize, evaluate.evaluate, example.example):
    app.command(rich_help_panel="Your own texts")(command)
for command in (
    benchmark.init,
    benchmark.check,
    benchmark.export,
    benchmark.prepare,
    benchmark.report,
    benchmark.reference,
):
    app.command(rich_help_panel="The benchmark")(command)
app.command(hidden=True)(benchmark.prepare_file)


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"histnorm {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True)
    ] = False,
) -> None:
    """Map historical spellings to modern ones."""


def main() -> None:
    if reconfigure := getattr(sys.stdout, "reconfigure", None):
        reconfigure(encoding="utf-8")
    with exit_on_bad_input():
        app(prog_name="histnorm")
