"""`histnorm example`"""

from pathlib import Path

import typer

from histnorm.errors import HistnormError
from histnorm.files import write_bytes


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
