"""`histnorm evaluate`"""

import json
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

import histnorm
from histnorm.cli.options import Columns, Encoding, Key, column_names
from histnorm.cli.terminal import progress
from histnorm.formats.document import FormatOptions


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

    options, chosen = FormatOptions(encoding, key=key), column_names(columns)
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
