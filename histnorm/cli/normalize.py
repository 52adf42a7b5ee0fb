"""`histnorm normalize`"""

import sys
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

import histnorm
from histnorm.cli.options import Encoding, Key
from histnorm.cli.terminal import progress
from histnorm.files import write_chunks
from histnorm.registry import FORMATS


def normalize(
    model: Path,
    inputs: Annotated[
        list[Path] | None, Argument(help="Files or folders; - or none for stdin.")
    ] = None,
    output: Annotated[Path | None, Option("--output", "-o", help="By default, stdout.")] = None,
    kind: Annotated[
        str, Option("--format", help=f"{', '.join(FORMATS)}. By default, told from the file.")
    ] = "",
    alternatives: Annotated[
        int, Option(min=0, max=20, help="Add this many, with confidences.")
    ] = 0,
    threshold: Annotated[
        float, Option(min=0, max=1, help="Below this confidence, change nothing.")
    ] = 0,
    exceptions: Annotated[Path | None, Option(help="Pairs that always win.")] = None,
    review: Annotated[
        Path | None, Option(help="Also write a review sheet: xlsx, csv or tsv.")
    ] = None,
    column: Annotated[str, Option(help="A table's column to normalize, by header or number.")] = "",
    resp: Annotated[
        str, Option(metavar="#ID", help="In TEI, sign each addition with @resp and @cert.")
    ] = "",
    key: Key = "ModernForm",
    encoding: Encoding = "utf-8",
) -> None:
    """Give texts back with modern spellings."""
    from histnorm.formats.base import FormatOptions
    from histnorm.formats.training_files import read_exceptions
    from histnorm.normalizer.deciding import Policy
    from histnorm.normalizer.documents import (
        STDIN,
        FileNormalizer,
        destinations,
        refuse_overwriting,
    )
    from histnorm.review.sheet import ReviewSheet

    with progress() as report:
        files = destinations(inputs or [STDIN], None if output == STDIN else output)
        refuse_overwriting(
            [model, exceptions, *(s for s, _ in files)], [review, *(t for _, t in files)]
        )
        sheet = ReviewSheet(review) if review else None
        policy = Policy(0, threshold, read_exceptions(exceptions, key) if exceptions else {})
        options = FormatOptions(column=column, key=key, alternatives=alternatives, resp=resp)
        worker = FileNormalizer(histnorm.load(model), policy, options, kind, encoding, sheet)
        failed = 0
        for error in worker.write_all(files, report):
            failed += 1
            print(f"error: {error}", file=sys.stderr)
    if review and sheet and failed < len(files):
        write_chunks(review, sheet.render())
    raise typer.Exit(min(failed, 1))
