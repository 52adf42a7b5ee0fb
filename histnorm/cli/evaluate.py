"""`histnorm evaluate`"""

import json
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

import histnorm
from histnorm.cli.options import Columns, Encoding, Key, column_names
from histnorm.cli.terminal import progress


def evaluate(
    gold: Path,
    predicted: Annotated[Path, Argument(help="Running text, or a prediction in each row.")],
    training: Annotated[
        list[Path] | None, Option("--train", help="To tell known from unknown words.")
    ] = None,
    against: Annotated[Path | None, Option(help="Another system's predictions.")] = None,
    as_json: Annotated[bool, Option("--json")] = False,
    ignore_case: bool = False,
    columns: Columns = "",
    key: Key = "ModernForm",
    encoding: Encoding = "utf-8",
) -> None:
    """Score predictions against gold pairs."""
    from histnorm.evaluation.scoring import format_scores
    from histnorm.formats.predictions import Gold
    from histnorm.formats.training_files import make_pair_options

    chosen = column_names(columns)
    with progress():
        right = Gold(gold, encoding, make_pair_options(chosen, key))
        seen = [
            histnorm.read_pairs(p, encoding=encoding, columns=chosen, key=key)
            for p in training or []
        ]
        known = [pair.source for file in seen for sentence in file for pair in sentence]
        result = right.score(predicted, against, known if seen else None, ignore_case)
    typer.echo(
        json.dumps(result, ensure_ascii=False, indent=2) if as_json else format_scores(result)
    )
