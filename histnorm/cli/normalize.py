"""`histnorm normalize`"""

import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

import histnorm
from histnorm.cli.options import Encoding, Key
from histnorm.cli.terminal import progress
from histnorm.errors import HistnormError
from histnorm.files import read_bytes, write_bytes
from histnorm.formats.document import FormatOptions


class Format(StrEnum):
    words = "words"
    text = "text"
    table = "table"
    conllu = "conllu"
    tei = "tei"


def normalize(
    model: Path,
    inputs: Annotated[
        list[Path] | None, Argument(help="Files or folders; - or none for stdin.")
    ] = None,
    output: Annotated[Path | None, Option("--output", "-o", help="By default, stdout.")] = None,
    kind: Annotated[
        Format | None, Option("--format", help="By default, from the file's name.")
    ] = None,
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
    key: Key = FormatOptions.key,
    encoding: Encoding = FormatOptions.encoding,
) -> None:
    """Give texts back with modern spellings."""
    from histnorm.formats.training_files import read_table_of_pairs
    from histnorm.normalizer.documents import (
        STDIN,
        FileNormalizer,
        destinations,
        refuse_overwriting,
    )
    from histnorm.normalizer.model import Policy
    from histnorm.review.sheet import ReviewSheet

    files = destinations(inputs or [STDIN], None if output == STDIN else output)
    refuse_overwriting(
        [model, exceptions, *(s for s, _ in files)], [review, *(t for _, t in files)]
    )
    options = FormatOptions(encoding, column, key, alternatives)
    sheet = ReviewSheet(review) if review else None
    policy = Policy(
        0, threshold, dict(read_table_of_pairs(exceptions, options).pairs) if exceptions else {}
    )
    failed, printed = 0, b""
    with progress() as report:
        worker = FileNormalizer(histnorm.load(model), policy, options, kind or "", sheet, report)
        for source, target in files:
            try:
                content = sys.stdin.buffer.read() if source == STDIN else read_bytes(source)
                result = worker.normalize(content, "stdin" if source == STDIN else str(source))
            except HistnormError as error:  # one bad file does not hold up a folder
                print(f"error: {error}", file=sys.stderr)
                failed += 1
                continue
            if target:
                write_bytes(target, result)
            else:
                printed = result
    sys.stdout.buffer.write(printed)
    if review and sheet and failed < len(files):
        write_bytes(review, sheet.render())
    raise typer.Exit(min(failed, 1))
