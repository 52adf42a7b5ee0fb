"""`histnorm review`"""

from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from histnorm.cli.options import Encoding, IgnoreLanguageTags, Key, Only, Skip, selectors
from histnorm.cli.terminal import progress, tell_of_kept
from histnorm.errors import HistnormError


def review(
    model: Annotated[Path, Argument(help="A model file, or a name from `histnorm models`.")],
    inputs: Annotated[list[Path], Argument(help="Files or folders. They are never written.")],
    project: Annotated[Path, Option(help="The folder that keeps your decisions.")],
    port: Annotated[int, Option(min=0, max=65535, help="By default, any free one.")] = 0,
    browser: Annotated[bool, Option(help="Open the page.")] = True,
    editor: Annotated[str, Option(help="Your name. By default, your login.")] = "",
    merge: Annotated[
        list[Path] | None, Option(help="First take in another project, or a checked sheet.")
    ] = None,
    export: Annotated[
        bool, Option("--export", help="Open no page, but write all results into the project.")
    ] = False,
    to: Annotated[str, Option(help="With --export, the documents' output, as in normalize.")] = "",
    kind: Annotated[str, Option("--format", help="By default, told from the file.")] = "",
    column: Annotated[str, Option(help="A table's column to review, by header or number.")] = "",
    skip: Skip = None,
    only: Only = None,
    ignore_language_tags: IgnoreLanguageTags = False,
    key: Key = "ModernForm",
    encoding: Encoding = "utf-8",
) -> None:
    """Check and correct texts in the browser, while the model learns from you."""
    from histnorm.formats.base import FormatOptions
    from histnorm.formats.exports import output_named
    from histnorm.review import exporting, merging, server
    from histnorm.review.desk import Desk
    from histnorm.review.inputs import Inputs, files_of
    from histnorm.review.store import Store

    if to and not export:
        raise HistnormError("--to goes with --export; on the page, choose the format there")
    if to:
        output_named(to)
    options = FormatOptions(
        column=column,
        key=key,
        skip=selectors(skip),
        only=selectors(only),
        ignore_language_tags=ignore_language_tags,
    )
    sources = Inputs(files_of(inputs, project / exporting.FOLDER), kind, encoding, options)
    with ExitStack() as stack:
        listener = None if export else stack.enter_context(server.listen(port))
        store = stack.enter_context(Store(project))
        with progress() as report:
            for other in merge or []:
                typer.echo(f"{other}: {merging.merge(store, other):,} new decisions", err=True)
            desk = stack.enter_context(Desk(store, model, sources, editor, report))
        typer.echo(desk.summary(), err=True)
        if not listener:
            written, kept = exporting.export_all(desk, to)
            for path in written:
                print(path)
            tell_of_kept(kept)
            return
        typer.echo("Review at this address, and end with Ctrl-C:", err=True)
        with suppress(KeyboardInterrupt):
            server.serve(desk, listener, browser)
