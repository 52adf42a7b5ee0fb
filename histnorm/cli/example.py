"""`histnorm example`"""

from pathlib import Path

import typer

from histnorm.cli.terminal import tell_of_kept
from histnorm.outputs import Outputs, refuse_overwriting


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
    refuse_overwriting([], [folder / name for name in files])
    written = []
    for name, text in files.items():
        if Outputs().write(folder / name, [text.encode()]):
            written.append(name)
    tell_of_kept([folder / name for name in files if name not in written])
    if written:
        names = ", ".join(written)
        typer.echo(f"Wrote synthetic Early Modern English to {folder}: {names}", err=True)
