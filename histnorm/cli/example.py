"""`histnorm example`"""

from collections.abc import Iterable
from pathlib import Path

import typer

from histnorm.cli.terminal import tell_of_kept
from histnorm.outputs import Outputs, refuse_overwriting

TRAINING_SENTENCES = 50


def example(folder: Path) -> None:
    """Write synthetic files to try the commands on: pairs.tsv, gold.tsv and text.txt."""
    from histnorm.data.demo import synthetic_sentences

    splits = {
        "pairs.tsv": synthetic_sentences("train")[:TRAINING_SENTENCES],
        "gold.tsv": synthetic_sentences("dev"),
    }
    files = {name: "\n".join(map(_format_pairs, sentences)) for name, sentences in splits.items()}
    files["text.txt"] = (
        "It is a goode thinge to haue loue, and to giue vnto euery citie her dew libertie.\n"
    )
    refuse_overwriting([], [folder / name for name in files])
    written = []
    for name, text in files.items():
        if Outputs().write(folder / name, [text.encode()]):
            written.append(name)
    tell_of_kept([folder / name for name in files if name not in written])
    if written:
        names = ", ".join(written)
        typer.echo(f"Wrote synthetic Early Modern English to {folder}: {names}", err=True)


def _format_pairs(sentence: Iterable[tuple[str, str]]) -> str:
    return "".join(f"{source}\t{target}\n" for source, target in sentence)
