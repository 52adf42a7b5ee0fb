"""`histnorm models`"""

import json
import textwrap
from typing import Annotated, Any

import typer
from typer import Argument, Option

from histnorm.cli.terminal import progress
from histnorm.errors import HistnormError

WIDTH = 100
LAYOUT = """\
{name} (version {version}{state}): {period}, {texts}
Conventions: {conventions}
Accuracy: {accuracy:.1f}% on {measured_on} (unchanged: {unchanged:.1f}%)
Licence: {licence}{terms}
Cite: {cite}"""


def models(
    names: Annotated[list[str] | None, Argument(help="By default, all.")] = None,
    as_json: Annotated[bool, Option("--json", help="A list of objects.")] = False,
    build: Annotated[
        bool, Option("--build", help="Build the named models now, and print their paths.")
    ] = False,
) -> None:
    """List the ready-made models, whose names can stand for a model's path."""
    from histnorm.normalizer.recipes import recipe_named, recipes

    chosen = [recipe_named(name) for name in names or recipes()]
    if build and not names:
        raise HistnormError("name the models to build, as in: histnorm models en-1600 --build")
    for recipe in chosen if build else []:
        with progress() as report:
            recipe.model(report)
    descriptions = [recipe.description() for recipe in chosen]
    if as_json:
        typer.echo(json.dumps(descriptions, ensure_ascii=False, indent=2))
    elif build:
        typer.echo("\n".join(str(recipe.path) for recipe in chosen))
    else:
        typer.echo("\n\n".join(map(_paragraph, descriptions)))


def _paragraph(about: dict[str, Any]) -> str:
    state, terms = ", built" * about["built"], "; non-commercial" * (not about["commercial_use"])
    heading, *lines = LAYOUT.format(**about, state=state, terms=terms).splitlines()
    lines = [heading, *(f"  {line}" for line in lines)]
    return "\n".join(textwrap.fill(line, WIDTH, subsequent_indent="    ") for line in lines)
