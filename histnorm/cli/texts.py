"""The corpus builder's commands."""

import json
import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

import histnorm
from histnorm.cli.terminal import progress
from histnorm.errors import HistnormError
from histnorm.files import read_bytes, write_bytes
from histnorm.formats.document import FormatOptions
from histnorm.registry import SYSTEMS


class Format(StrEnum):
    words = "words"
    text = "text"
    table = "table"
    conllu = "conllu"
    tei = "tei"


Encoding = Annotated[str, Option(help="Of text files. XML and xlsx state their own.")]
Key = Annotated[str, Option(help="The normalization's key in CoNLL-U's MISC column.")]
Columns = Annotated[
    str, Option(metavar="A,B", help="The original's and the normalization's, by header or number.")
]


def _columns(option: str) -> list[str]:
    return [name.strip() for name in option.split(",") if name.strip()]


def train(
    output: Annotated[Path, Option("--output", "-o", help="The model file to write.")],
    pairs: Annotated[list[Path] | None, Argument(help="TSV, CSV, xlsx, TEI or CoNLL-U.")] = None,
    language: Annotated[str, Option(help="A code such as de. Brings a modern lexicon.")] = "",
    system: Annotated[str, Option(help=", ".join(SYSTEMS))] = "channel",
    lexicon: Annotated[Path | None, Option(help="Modern words, with or without counts.")] = None,
    unlabelled: Annotated[list[Path] | None, Option(help="Historical text to learn from.")] = None,
    seed: Annotated[int, Option(min=0)] = 0,
    estimate: Annotated[bool, Option(help="Estimate accuracy from held-out pairs.")] = True,
    columns: Columns = "",
    key: Key = FormatOptions.key,
    encoding: Encoding = FormatOptions.encoding,
) -> None:
    """Learn a model from pairs of original and normalized words."""
    from histnorm.formats.opening import open_document
    from histnorm.normalizer.documents import refuse_overwriting

    refuse_overwriting([*(pairs or []), *(unlabelled or []), lexicon], [output])
    with progress() as report:
        read = [
            histnorm.read_pairs(p, encoding=encoding, columns=_columns(columns), key=key)
            for p in pairs or []
        ]
        texts = [
            open_document(read_bytes(p), str(p), FormatOptions(encoding)) for p in unlabelled or []
        ]
        model = histnorm.train(
            [sentence for file in read for sentence in file],
            language=language,
            system=system,
            lexicon=lexicon,
            unlabelled="\n\n".join(" ".join(words) for text in texts for words in text.sentences),
            seed=seed,
            estimate=estimate,
            progress=report,
        )
        model.save(output)
    typer.echo(
        f"Trained {system} on {sum(len(s) for file in read for s in file):,} pairs: {output}",
        err=True,
    )
    if scores := model.estimate:
        typer.echo(
            f"Estimated accuracy on {scores['tokens']:,} held-out words, ignoring case: "
            f"{scores['accuracy']:.1%} "
            f"(lookup {scores['lookup']:.1%}, unchanged {scores['unchanged']:.1%})",
            err=True,
        )
    elif estimate:
        typer.echo("There are too few pairs to estimate accuracy.", err=True)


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


def evaluate(
    gold: Path,
    predicted: Annotated[
        Path, Argument(help="A prediction in each row, alone or after its original.")
    ],
    training: Annotated[
        list[Path] | None, Option("--train", help="To tell known from unknown words.")
    ] = None,
    against: Annotated[Path | None, Option(help="Another system's predictions.")] = None,
    as_json: Annotated[bool, Option("--json")] = False,
    ignore_case: bool = False,
    columns: Columns = "",
    key: Key = FormatOptions.key,
    encoding: Encoding = FormatOptions.encoding,
) -> None:
    """Score predictions against gold pairs."""
    from histnorm.formats.training_files import read_predictions, read_table_of_pairs

    options, chosen = FormatOptions(encoding, key=key), _columns(columns)
    with progress():
        table = read_table_of_pairs(gold, options, chosen)
        seen = [
            histnorm.read_pairs(p, encoding=encoding, columns=chosen, key=key)
            for p in training or []
        ]
        result = histnorm.evaluate(
            table.pairs,
            read_predictions(predicted, table, options),
            known=[pair.source for file in seen for s in file for pair in s] if seen else None,
            against=read_predictions(against, table, options) if against else None,
            ignore_case=ignore_case,
        )
    typer.echo(json.dumps(result, ensure_ascii=False, indent=2) if as_json else _readable(result))


def _readable(result: dict[str, Any]) -> str:
    lines = [f"{'':14}{'tokens':>9}{'accuracy':>10}{'CER':>8}"]
    for name in ("all", "known", "unknown", "identity", "non_identity"):
        if (row := result if name == "all" else result.get(name)) and row["tokens"]:
            lines.append(f"{name:14}{row['tokens']:9,}{row['accuracy']:10.2%}{row['cer']:8.4f}")
    if other := result.get("against"):
        lines += [
            f"\nThe other system has {other['accuracy']:.2%}. "
            f"The difference is {100 * other['difference']:+.2f} points "
            f"(95% interval {100 * other['low']:+.2f} to {100 * other['high']:+.2f}).",
            f"p = {other['p']:.3g} by a paired bootstrap over word types; "
            f"{other['p_mcnemar']:.3g} by McNemar's test, which overstates significance.",
        ]
    if result["errors"]:
        lines.append("\nCommonest errors:")
        lines += [
            f"{e['count']:6,}  {e['original']} → {e['predicted']}, not {e['gold']}"
            for e in result["errors"]
        ]
    return "\n".join(lines)


def example(folder: Path) -> None:
    """Write synthetic files to try the commands on: pairs.tsv, gold.tsv and text.txt."""
    from histnorm.data.demo import synthetic_sentences

    train_set, dev_set = synthetic_sentences("train")[:50], synthetic_sentences("dev")
    files = {
        name: "\n".join("".join(f"{source}\t{target}\n" for source, target in s) for s in sentences)
        for name, sentences in (("pairs.tsv", train_set), ("gold.tsv", dev_set))
    }
    files["text.txt"] = (
        "It is a goode thinge to haue loue, and to giue vnto euery citie her dew libertie.\n"
    )
    if taken := [folder / name for name in files if (folder / name).exists()]:
        raise HistnormError(f"{taken[0]}: already there; choose another folder")
    for name, text in files.items():
        write_bytes(folder / name, text.encode())
    typer.echo(f"Wrote synthetic Early Modern English to {folder}: {', '.join(files)}", err=True)
