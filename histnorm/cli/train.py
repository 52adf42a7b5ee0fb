"""`histnorm train`"""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

import histnorm
from histnorm.cli.options import Columns, Encoding, Key, Rules, column_names, names_folder
from histnorm.cli.terminal import progress
from histnorm.errors import HistnormError
from histnorm.outputs import Outputs, refuse_overwriting
from histnorm.registry import SYSTEMS

FEW_WORDS = 100  # with fewer, the held-out words mostly repeat those that were learned


def train(
    output: Annotated[
        str, Option("--output", "-o", metavar="PATH", help="The model file to write.")
    ],
    pairs: Annotated[list[Path] | None, Argument(help="TSV, CSV, xlsx, TEI or CoNLL-U.")] = None,
    language: Annotated[str, Option(help="A code such as de. Brings a modern lexicon.")] = "",
    system: Annotated[str, Option(help=", ".join(SYSTEMS))] = "channel",
    lexicon: Annotated[Path | None, Option(help="Modern words, with or without counts.")] = None,
    unlabelled: Annotated[list[Path] | None, Option(help="Historical text to learn from.")] = None,
    modern: Annotated[list[Path] | None, Option(help="Modern running text, for context.")] = None,
    base: Annotated[
        Path | None, Option(help="A model to start from, or a name from `histnorm models`.")
    ] = None,
    capitals: Annotated[
        bool | None, Option(help="Give words their modern capitals. By default, if the pairs do.")
    ] = None,
    seed: Annotated[int, Option(min=0)] = 0,
    estimate: Annotated[bool, Option(help="Estimate accuracy from held-out pairs.")] = True,
    keep_pairs: Annotated[
        bool, Option("--keep-pairs", help="Store the pairs, and so their text, in the model.")
    ] = False,
    rules: Rules = None,
    columns: Columns = "",
    key: Key = "ModernForm",
    encoding: Encoding = "utf-8",
) -> None:
    """Learn a model from pairs of original and normalized words."""
    from histnorm.normalizer.documents import reading_text

    if names_folder(output):
        raise HistnormError(f"{output}: a folder, but a model is one file; give its name too")
    target = Path(output)
    refuse_overwriting(
        [*(pairs or []), *(unlabelled or []), *(modern or []), lexicon, base, rules], [target]
    )
    with progress() as report:
        read = [
            histnorm.read_pairs(p, encoding=encoding, columns=column_names(columns), key=key)
            for p in pairs or []
        ]
        texts = [reading_text(path, encoding, language) for path in unlabelled or []]
        model = histnorm.train(
            [sentence for file in read for sentence in file],
            language=language,
            system=system,
            lexicon=lexicon,
            unlabelled="\n\n".join(texts),
            seed=seed,
            estimate=estimate,
            progress=report,
            keep_pairs=keep_pairs,
            modern=modern,
            capitals=capitals,
            base=base,
            rules=rules,
        )
        Outputs(named=target).save(target, model.save)
    typer.echo(
        f"Trained {system} on {sum(len(s) for file in read for s in file):,} pairs: {output}",
        err=True,
    )
    scores = model.estimate
    if scores:
        typer.echo(
            f"Estimated accuracy on {scores['tokens']:,} held-out words, ignoring case: "
            f"{scores['accuracy']:.1%} "
            f"(lookup {scores['lookup']:.1%}, unchanged {scores['unchanged']:.1%})",
            err=True,
        )
        words = {source.lower() for file in read for sentence in file for source, _ in sentence}
        if len(words) < FEW_WORDS:
            typer.echo(
                f"The pairs have only {len(words)} different words, so that says little about a "
                "new text.",
                err=True,
            )
    elif estimate:
        typer.echo("There are too few pairs to estimate accuracy.", err=True)
