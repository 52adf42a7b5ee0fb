"""Options that several commands share."""

import os
from pathlib import Path
from typing import Annotated

from typer import Option

Encoding = Annotated[str, Option(help="Of text files. XML and xlsx state their own.")]
Key = Annotated[str, Option(help="The normalization's key in CoNLL-U's MISC column.")]
Columns = Annotated[
    str, Option(metavar="A,B", help="The original's and the normalization's, by header or number.")
]
Skip = Annotated[
    list[str] | None,
    Option(metavar="CSS", help="In XML and HTML, leave these elements alone: 'speaker, stage'."),
]
Only = Annotated[
    list[str] | None,
    Option(metavar="CSS", help="In XML and HTML, read only these elements: 'rdg[wit=\"#A\"]'."),
]
IgnoreLanguageTags = Annotated[
    bool,
    Option("--ignore-language-tags", help="Also read what is marked as another language."),
]
Rules = Annotated[
    Path | None,
    Option(metavar="FILE", help="Your own old spellings, in rows such as: ^quh TAB wh"),
]
KeepAbbreviations = Annotated[
    bool, Option("--keep-abbreviations", help="Do not write out signs such as ꝑ, q̃ and &.")
]


def selectors(option: list[str] | None) -> str:
    """An option that is given several times, as one CSS selector."""
    return ", ".join(option or [])


def column_names(option: str) -> list[str]:
    return [name.strip() for name in option.split(",") if name.strip()]


def names_folder(option: str) -> bool:
    """Whether a path is written as a folder's, like modern/. A Path forgets that."""
    return option.endswith(("/", "/.", os.sep))
