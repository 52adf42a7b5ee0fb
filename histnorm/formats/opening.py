"""Which format a file is in."""

import logging
from functools import cache

from histnorm.data.archives import is_zip, list_members
from histnorm.errors import HistnormError
from histnorm.files import InputFile
from histnorm.formats.base import Format, FormatOptions
from histnorm.formats.sniffing import find_root, name_binary, name_markup
from histnorm.registry import FORMATS

logger = logging.getLogger("histnorm")


def open_document(source: InputFile, options: FormatOptions, name: str = "") -> Format:
    """`name` is the format's; by default it is told from the file."""
    kind = FORMATS[name] if name else detect_format(source)
    binary = name_binary(source)
    if binary and not (kind.zipped and is_zip(source)):
        raise HistnormError(f"{source.name}: {binary}, which the {kind.name} format is not")
    document = kind(source, options)
    _ = document.selection  # which refuses selectors for a format without elements
    return document


def detect_format(source: InputFile) -> type[Format]:
    """By what the file starts with, and else by its suffix. Unknown markup is refused."""
    named = [kind for kind in _load_formats() if source.suffix in kind.suffixes]
    binary = name_binary(source)
    if binary:
        members = list_members(source) if is_zip(source) else []
        for kind in _load_formats():
            if kind.zipped and any(member.startswith(kind.zipped) for member in members):
                return kind
        if is_zip(source) and named and named[0].zipped:
            return named[0]  # which says what is wrong with it
        raise HistnormError(f"{source.name}: {binary}, which is not a format that can be read")
    head = source.head()
    root = find_root(head)
    for kind in (*named, *_load_formats()):
        if kind.recognizes(head, root):
            return kind
    markup = name_markup(source, head, root)
    for kind in named:
        if not (root if kind.roots else markup and kind.plain):
            return kind
    if markup:
        raise HistnormError(
            f"{source.name}:1: {markup} is markup that cannot be read; "
            "--format text would take all of it for prose"
        )
    return FORMATS["text"]


def list_readable_suffixes() -> list[str]:
    return list(dict.fromkeys(suffix for kind in _load_formats() for suffix in kind.suffixes))


@cache
def _load_formats() -> list[type[Format]]:
    loaded = []
    for name in FORMATS:
        try:
            loaded.append(FORMATS[name])
        except HistnormError as error:  # another package's fault must not stop the other formats
            logger.warning(error)
    return loaded
