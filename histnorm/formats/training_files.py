"""Word pairs from any kind of file that can hold them."""

from collections.abc import Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path

from histnorm.data.arguments import as_path
from histnorm.data.pair_tables import (
    PairTable,
    holds_sentences,
    split_into_words,
    warn_of_contradiction,
    warn_of_dropped,
)
from histnorm.data.pairs import Sentence
from histnorm.data.tag_columns import refuse_tags
from histnorm.errors import HistnormError
from histnorm.files import InputFile
from histnorm.formats.base import FormatOptions
from histnorm.formats.opening import open_document


def read_pairs(
    path: str | PathLike[str],
    *,
    encoding: str = "utf-8",
    columns: Sequence[str | int] = (),
    key: str = "ModernForm",
    skip: str = "",
    only: str = "",
    ignore_language_tags: bool = False,
) -> list[Sentence]:
    """Sentences of (original, normalized) words, from a table of words or of sentences, or from
    TEI or CoNLL-U that has normalizations. `skip` and `only` are CSS selectors."""
    if not all(isinstance(argument, str) for argument in (encoding, key, skip, only)):
        raise HistnormError("the encoding, the key and the selectors are strings")
    options = replace(
        make_pair_options(columns, key),
        skip=skip,
        only=only,
        ignore_language_tags=ignore_language_tags,
    )
    table = read_table_of_pairs(as_path(path), encoding, options)
    if not columns:
        refuse_tags(table)
    if holds_sentences(table.pairs):
        table = split_into_words(table)
    warn_of_dropped(table)
    return table.sentences() + [[pair] for pair in table.other_readings]


def read_exceptions(path: Path, key: str) -> dict[str, str]:
    """Like any file beside the input, it is UTF-8 unless it has a byte order mark."""
    table = read_table_of_pairs(path, "", FormatOptions(key=key))
    warn_of_dropped(table)
    pairs = table.select_for_all_places(table.pairs)
    warn_of_contradiction(table, pairs)
    return dict(pairs)


def read_table_of_pairs(path: Path, encoding: str, options: FormatOptions) -> PairTable:
    with InputFile(path, encoding) as source:
        return open_document(source, options).pairs()


def make_pair_options(columns: Sequence[str | int] | None, key: str) -> FormatOptions:
    names = tuple(map(str, columns)) if isinstance(columns, list | tuple) else None
    if columns and (names is None or len(set(names)) != 2 or len(names) != 2 or "0" in names):
        raise HistnormError(
            "the columns are two, by header or counted from 1: original and normalized"
        )
    return FormatOptions(columns=names or (), key=key)
