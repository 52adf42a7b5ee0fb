"""Which format a file is in."""

from collections.abc import Callable
from pathlib import PurePath

from histnorm.data.sheets import is_workbook
from histnorm.errors import HistnormError
from histnorm.files import decode
from histnorm.formats.conllu import Conllu
from histnorm.formats.document import Document, FormatOptions
from histnorm.formats.tables import Table
from histnorm.formats.tei import Tei
from histnorm.formats.text import RunningText
from histnorm.formats.words import WordList

SUFFIXES = {
    ".txt": "text",
    ".tsv": "table",
    ".csv": "table",
    ".xlsx": "table",
    ".conllu": "conllu",
    ".xml": "tei",
    ".tei": "tei",
}
READERS: dict[str, Callable[[bytes, str, FormatOptions], Document]] = {
    "words": WordList,
    "table": Table,
    "conllu": Conllu,
    "tei": Tei,
}


def format_of(name: str) -> str:
    return SUFFIXES.get(PurePath(name).suffix.lower(), "text")


def open_document(content: bytes, name: str, options: FormatOptions, kind: str = "") -> Document:
    kind = kind or format_of(name)
    if is_workbook(content) and kind != "table":
        raise HistnormError(f"{name}: a zip archive, such as an Office file, and not {kind}")
    if options.alternatives and kind in ("text", "tei"):
        raise HistnormError(
            f"{name}: the {kind} format has no place for alternatives; ask for a review sheet"
        )
    if kind == "text":
        return RunningText(decode(content, name, options.encoding), options.merges)
    return READERS[kind](content, name, options)
