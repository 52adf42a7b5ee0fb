"""`histnorm review`"""

from contextlib import ExitStack, suppress
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

from histnorm.cli.options import (
    Encoding,
    IgnoreLanguageTags,
    KeepAbbreviations,
    Key,
    Only,
    Rules,
    Skip,
    selectors,
)
from histnorm.cli.terminal import progress, tell_of_kept
from histnorm.errors import HistnormError


def review(
    project: Annotated[Path, Option(help="The folder that keeps your decisions.")],
    model: Annotated[
        Path | None,
        Argument(
            help="A model file, or a name or language code from `histnorm models`. "
            "By default, the project's."
        ),
    ] = None,
    inputs: Annotated[
        list[Path] | None,
        Argument(help="Files or folders, which are never written. By default, the project's."),
    ] = None,
    port: Annotated[int, Option(min=0, max=65535, help="By default, any free one.")] = 0,
    browser: Annotated[bool, Option(help="Open the page.")] = True,
    editor: Annotated[str, Option(help="Your name. At first, your login.")] = "",
    merge: Annotated[
        list[Path] | None, Option(help="First take in another project, or a checked sheet.")
    ] = None,
    export: Annotated[
        bool, Option("--export", help="Open no page, but write all results into the project.")
    ] = False,
    to: Annotated[str, Option(help="With --export, the documents' output, as in normalize.")] = "",
    kind: Annotated[str, Option("--format", help="By default, told from the file.")] = "",
    column: Annotated[str, Option(help="A table's column to review, by header or number.")] = "",
    rules: Rules = None,
    keep_abbreviations: KeepAbbreviations = False,
    skip: Skip = None,
    only: Only = None,
    ignore_language_tags: IgnoreLanguageTags = False,
    key: Key = "",
    encoding: Encoding = "",
    forget_options: Annotated[
        bool,
        Option(
            "--forget-options", help="Of the model and the named files, keep only these options."
        ),
    ] = False,
) -> None:
    """Check and correct texts in the browser, while the model learns from you."""
    from histnorm.formats.exports import get_output
    from histnorm.review import exporting, merging, server
    from histnorm.review.inputs import Input
    from histnorm.review.options import ModelOptions, ReviewOptions, recall_input
    from histnorm.review.project import Project
    from histnorm.review.service import ReviewService

    if to and not export:
        raise HistnormError("--to goes with --export; on the page, choose the format there")
    if to:
        get_output(to)
    inputs = inputs or []
    reading: dict[str, Any] = {
        "kind": kind,
        "encoding": encoding,
        "column": column,
        "key": key,
        "skip": selectors(skip),
        "only": selectors(only),
        "ignore_language_tags": ignore_language_tags,
    }
    reading = {name: value for name, value in reading.items() if value}
    Input(project, **reading).options()  # which refuses a bad selector before any work is done
    if not inputs and reading:
        raise HistnormError("options for reading go with files; name the model and the files too")
    if not inputs and not project.exists():
        raise HistnormError(f"{project}: no such project; to start it, name a model and files")
    for path in inputs:
        if not (path.is_file() or path.is_dir()):
            raise HistnormError(f"{path}: no such file or folder")
    with ExitStack() as stack:
        listener = None if export else stack.enter_context(server.listen(port))
        opened = stack.enter_context(Project(project))
        model_options = ModelOptions.recall(opened, model, rules, keep_abbreviations)
        if forget_options:
            model_options = ModelOptions(model_options.name, rules, keep_abbreviations)
        before = [Input(path) if forget_options else recall_input(opened, path) for path in inputs]
        given = [replace(entry, **reading) for entry in before]
        options = ReviewOptions.recall(opened, model_options, given, editor)
        with progress() as report:
            for other in merge or []:
                typer.echo(f"{other}: {merging.merge(opened, other)}", err=True)
            service = stack.enter_context(ReviewService(opened, options, report))
        typer.echo(service.session.summarize(), err=True)
        if not listener:
            written, kept = exporting.export_all(service, to)
            for path in written:
                print(path)
            tell_of_kept(kept)
            return
        typer.echo("Review at this address, and end with Ctrl-C:", err=True)
        with suppress(KeyboardInterrupt):
            server.serve(service, listener, browser)
