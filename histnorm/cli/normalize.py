"""`histnorm normalize`"""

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
    model: Annotated[Path, Argument(help="A model file, or a name from `histnorm models`.")],
    inputs: Annotated[
        list[Path] | None, Argument(help="Files or folders; - or none for stdin.")
    ] = None,
    output: Annotated[Path | None, Option("--output", "-o", help="By default, stdout.")] = None,
    kind: Annotated[
        str, Option("--format", help=f"{', '.join(FORMATS)}. By default, told from the file.")
    ] = "",
    to: Annotated[
        str,
        Option(
            help="text, words, table, conllu, tei, jsonl, vertical or html. "
            "By default, the input's own format."
        ),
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
    column: Annotated[
        str, Option("--column", "--field", help="The column or JSON field to normalize.")
    ] = "",
    resp: Annotated[
        str, Option(metavar="#ID", help="In TEI, sign each addition with @resp and @cert.")
    ] = "",
    adapt: Annotated[bool, Option("--adapt", help="First learn from the input itself.")] = False,
    key: Key = "ModernForm",
    encoding: Encoding = "utf-8",
    jobs: Annotated[int, Option(min=0, help="Files at a time. By default, one on each core.")] = 0,
) -> None:
    """Give texts back with modern spellings."""
    from histnorm.formats.base import FormatOptions
    from histnorm.formats.training_files import read_exceptions
    from histnorm.normalizer.adapting import adapted_to
    from histnorm.normalizer.batches import write_all
    from histnorm.normalizer.deciding import Policy
    from histnorm.normalizer.documents import (
        STDIN,
        FileNormalizer,
        destinations,
        refuse_overwriting,
    )
    from histnorm.normalizer.model import checked_words
    from histnorm.review.sheet import ReviewSheet

    with progress() as report:
        files = destinations(inputs or [STDIN], None if output == STDIN else output, to)
        refuse_overwriting(
            [model, exceptions, *(s for s, _ in files)], [review, *(t for _, t in files)]
        )
        listed = read_exceptions(exceptions, key) if exceptions else {}
        loaded = histnorm.load(model, progress=report)
        sheet = ReviewSheet(review, checked_words(loaded)) if review else None
        policy = Policy(0, threshold, (sheet.checked if sheet else {}) | listed)
        options = FormatOptions(column=column, key=key, alternatives=alternatives, resp=resp)
        worker = FileNormalizer(loaded, policy, options, kind, encoding, sheet, to)
        if adapt:
            worker = adapted_to(worker, [source for source, _ in files], report)
        faults, finished = list[str](), 0
        if output and files[1:]:
            several = [(source, target) for source, target in files if target]
            faults, finished = write_all(worker, several, output, report, jobs)
        else:
            worker.write(*files[0], report)
    if review and sheet and len(faults) < len(files):
        write_chunks(review, sheet.render())
    for fault in faults:
        typer.echo(f"error: {fault}", err=True)
    if faults or finished:
        written = len(files) - len(faults) - finished
        counts = f"{written:,} written, {finished:,} finished earlier, {len(faults):,} failed"
        typer.echo(f"Of {len(files):,} files: {counts}.", err=True)
    raise typer.Exit(bool(faults))
