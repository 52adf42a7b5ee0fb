"""The `histnorm` command. Imports are inside the commands, so that --help is quick."""

import sys
from collections.abc import Callable
from typing import Annotated

import typer

from histnorm.cli import evaluate, example, models, normalize, review, train
from histnorm.cli.suite import check, cost, export, init, prepare, reference, report
from histnorm.cli.suite.arguments import SuiteCommand
from histnorm.errors import exit_on_bad_input
from histnorm.processes import clean_up_when_terminated
from histnorm.version import __version__

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
command: Callable[..., None]
for command in (
    models.models,
    train.train,
    normalize.normalize,
    review.review,
    evaluate.evaluate,
    example.example,
):
    app.command(rich_help_panel="Your own texts")(command)
app.command(rich_help_panel="The benchmark")(init.init)
for command in (
    check.check,
    cost.cost,
    export.export,
    prepare.prepare,
    report.report,
    reference.reference,
):
    app.command(cls=SuiteCommand, rich_help_panel="The benchmark")(command)
app.command(hidden=True)(prepare.prepare_file)
app.command(hidden=True)(prepare.write_specs)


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
    reconfigure = getattr(sys.stdout, "reconfigure", None)
    if reconfigure:
        reconfigure(encoding="utf-8")
    clean_up_when_terminated()
    with exit_on_bad_input():
        app(prog_name="histnorm")
