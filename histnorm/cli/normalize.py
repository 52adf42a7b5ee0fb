"""`histnorm normalize`"""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

import histnorm
from histnorm.cli.options import (
    Encoding,
    IgnoreLanguageTags,
    KeepAbbreviations,
    Key,
    Only,
    Rules,
    Skip,
    names_folder,
    selectors,
)
from histnorm.cli.terminal import progress, tell_of_kept
from histnorm.outputs import STDIN, Outputs, refuse_overwriting
from histnorm.registry import FORMATS

STDOUT_NAMES = ("", "-", "/dev/stdout")


def normalize(
    model: Annotated[
        Path, Argument(help="A model file, or a name or language code from `histnorm models`.")
    ],
    inputs: Annotated[
        list[Path] | None, Argument(help="Files or folders; - or none for stdin.")
    ] = None,
    output: Annotated[
        str, Option("--output", "-o", metavar="PATH", help="A file or folder/. By default, stdout.")
    ] = "",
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
    rules: Rules = None,
    keep_abbreviations: KeepAbbreviations = False,
    skip: Skip = None,
    only: Only = None,
    ignore_language_tags: IgnoreLanguageTags = False,
    key: Key = "ModernForm",
    encoding: Encoding = "utf-8",
    jobs: Annotated[int, Option(min=0, help="Files at a time. By default, one on each core.")] = 0,
) -> None:
    """Give texts back with modern spellings."""
    from histnorm.formats.base import FormatOptions
    from histnorm.formats.training_files import read_exceptions
    from histnorm.normalizer.deciding import Policy
    from histnorm.normalizer.documents import FileNormalizer
    from histnorm.normalizer.folders import destinations
    from histnorm.normalizer.model import checked_words
    from histnorm.normalizer.parallel import Tally, write_all
    from histnorm.normalizer.ready_made.loading import names_language
    from histnorm.normalizer.training.adapting import adapt_to
    from histnorm.review.sheet import ReviewSheet, list_exceptions, read_earlier_answers

    named = None if output in STDOUT_NAMES else Path(output)
    with progress() as report:
        files = destinations(inputs or [STDIN], named, to, names_folder(output))
        if review and review not in (inputs or []):  # the sheet may lie among the texts
            files = [file for file in files if file[0].resolve() != review.resolve()]
        sources = [source for source, _ in files]
        refuse_overwriting([model, exceptions, rules, *sources], [review, *(t for _, t in files)])
        file_exceptions = read_exceptions(exceptions, key) if exceptions else {}
        sheet_answers = read_earlier_answers(review) if review else []
        loaded = histnorm.load(model, progress=report)
        if rules:
            loaded = histnorm.train(base=loaded, rules=rules, progress=report)
        sheet = ReviewSheet([*checked_words(loaded), *dict(sheet_answers)]) if review else None
        policy = Policy(
            threshold=threshold, exceptions=file_exceptions, keep_abbreviations=keep_abbreviations
        )
        options = FormatOptions(
            column=column,
            key=key,
            alternatives=alternatives,
            resp=resp,
            skip=selectors(skip),
            only=selectors(only),
            ignore_language_tags=ignore_language_tags,
            keep_abbreviations=keep_abbreviations,
        )
        worker = FileNormalizer(loaded, policy, options, kind, encoding, sheet, to, Outputs(named))
        if adapt or names_language(model):
            worker = adapt_to(worker, sources, report)
        sheet_exceptions = list_exceptions(sheet_answers, worker.model, policy)
        worker = replace(
            worker, policy=replace(policy, exceptions=sheet_exceptions | file_exceptions)
        )
        file_outputs = [(source, target) for source, target in files if target]
        if len(file_outputs) > 1:
            tally = write_all(worker, file_outputs, report, jobs)
        else:
            tally = Tally()
            if not worker.write(*files[0], report):
                tally.kept = [target for _, target in file_outputs]
        if review and sheet and len(tally.faults) < len(files):
            sheet.save(review)
    tell_of_kept(tally.kept)
    for fault in tally.faults:
        typer.echo(f"error: {fault}", err=True)
    if len(files) > 1 and tally.written < len(files):
        typer.echo(f"Of {len(files):,} files: {tally}.", err=True)
    raise typer.Exit(bool(tally.faults))
