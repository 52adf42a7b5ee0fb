"""Which format a file is in."""

import logging
from functools import cache

from histnorm.data.archives import is_zip, member_names
from histnorm.errors import HistnormError
from histnorm.files import Source
from histnorm.formats.base import Format, FormatOptions
from histnorm.formats.sniffing import binary_name, markup_name, root_of
from histnorm.registry import FORMATS

logger = logging.getLogger("histnorm")


def open_document(source: Source, options: FormatOptions, name: str = "") -> Format:
    """`name` is the format's; by default it is told from the file."""
    kind = FORMATS[name] if name else format_of(source)
    binary = binary_name(source)
    if binary and not (kind.zipped and is_zip(source)):
        raise HistnormError(f"{source.name}: {binary}, which the {kind.name} format is not")
    document = kind(source, options)
    _ = document.selection  # which refuses selectors for a format without elements
    return document


def format_of(source: Source) -> type[Format]:
    """By what the file starts with, and else by its suffix. Unknown markup is refused."""
    named = [kind for kind in _formats() if source.suffix in kind.suffixes]
    binary = binary_name(source)
    if binary:
        members = member_names(source) if is_zip(source) else []
        for kind in _formats():
            if kind.zipped and any(member.startswith(kind.zipped) for member in members):
                return kind
        if is_zip(source) and named and named[0].zipped:
            return named[0]  # which says what is wrong with it
        raise HistnormError(f"{source.name}: {binary}, which is not a format that can be read")
    head = source.head()
    root = root_of(head)
    for kind in (*named, *_formats()):
        if kind.recognizes(head, root):
            return kind
    markup = markup_name(source, head, root)
    for kind in named:
        if not (root if kind.roots else markup and kind.plain):
            return kind
    if markup:
        raise HistnormError(
            f"{source.name}:1: {markup} is markup that cannot be read; "
            "--format text would take all of it for prose"
        )
    return FORMATS["text"]


def readable_suffixes() -> list[str]:
    return list(dict.fromkeys(suffix for kind in _formats() for suffix in kind.suffixes))


@cache
def _formats() -> list[type[Format]]:
    loaded = []
    for name in FORMATS:
        try:
            loaded.append(FORMATS[name])
        except HistnormError as error:  # another package's fault must not stop the other formats
            logger.warning(error)
    return loaded
