"""Which parts of an XML or HTML file the user chose with CSS selectors."""

import logging
import re
from bisect import bisect_left
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from histnorm.errors import HistnormError
from histnorm.formats.pieces import Span
from histnorm.formats.reasons import Reason

# Names match whatever their namespace, so tei|note and [xml:lang] lose their prefixes.
PREFIX = re.compile(r"""("[^"]*"|'[^']*')|[\w*]*\|(?!=)|(?<=\[)\s*\w+\\?:|\w+\\:""")
NAME = re.compile(r"[^\W\d][\w.-]*")
NOT_TEXT = re.compile(r"[\x00-\x1f\ud800-\udfff\ufffe\uffff]")
XML_LANGUAGE = "{http://www.w3.org/XML/1998/namespace}lang"
logger = logging.getLogger("histnorm")


class StartTag(NamedTuple):
    name: str
    attributes: Mapping[str, str]
    start: int


class EndTag(NamedTuple):
    end: int


MarkupPart = StartTag | EndTag | str


class Selection:
    """`parts` are the file's tags and text in their order. `name` is the file's."""

    def __init__(self, parts: Iterable[MarkupPart], skip: str, only: str, name: str) -> None:
        root, spans = _build_tree(parts)
        found = {}
        for option, selector in {"--skip": skip, "--only": only}.items():
            elements = compile_selector(selector, option)(root) if selector else []
            found[option] = _keep_outermost(
                spans[element] for element in elements if element in spans
            )
            if selector and not elements:
                logger.warning(f"{name}: no element matches {option} {selector!r}")
        self._skipped = found["--skip"]
        self._chosen = found["--only"] if only else None

    def reason_to_keep(self, start: int, end: int) -> str:
        """Why these characters of the file are to be left alone, or ""."""
        if self._chosen is not None and not _overlaps(self._chosen, start, end):
            return Reason.NOT_CHOSEN
        return Reason.SKIPPED if _overlaps(self._skipped, start, end) else ""


def compile_selector(selector: str, option: str) -> Any:
    from lxml.cssselect import CSSSelector, SelectorError

    try:
        return CSSSelector(PREFIX.sub(lambda found: found[1] or "", selector))
    except SelectorError as error:
        raise HistnormError(
            f"{option} {selector!r} is no CSS selector ({error}); "
            """examples are 'speaker, stage' and 'rdg[wit="#A"]'"""
        ) from error


def _build_tree(parts: Iterable[MarkupPart]) -> tuple[Any, dict[Any, Span]]:
    """A tree without namespaces, and each element's place in the file."""
    from lxml import etree

    builder = etree.TreeBuilder()
    builder.start("histnorm-file", {})  # HTML may have several elements at its top
    opened: list[tuple[str, int]] = []
    spans = {}
    for part in parts:
        if isinstance(part, StartTag):
            name = _strip_prefix(part.name) or "unnamed"
            builder.start(name, _clean_attributes(part.attributes))
            opened.append((name, part.start))
        elif isinstance(part, EndTag):
            name, start = opened.pop()
            spans[builder.end(name)] = start, part.end
        else:
            builder.data(NOT_TEXT.sub(" ", part))
    return builder.end("histnorm-file"), spans


def _clean_attributes(given: Mapping[str, str]) -> dict[str, str]:
    attributes = {
        _strip_prefix(name): NOT_TEXT.sub(" ", value)
        for name, value in given.items()
        if _strip_prefix(name) and not name.startswith("xmlns")
    }
    if "lang" in attributes:
        attributes[XML_LANGUAGE] = attributes["lang"]  # for :lang()
    return attributes


def _strip_prefix(name: str) -> str:
    local = name.rpartition(":")[2]
    return local if NAME.fullmatch(local) else ""


def _keep_outermost(spans: Iterable[Span]) -> list[Span]:
    outermost: list[Span] = []
    for start, end in sorted(spans):
        if not outermost or start >= outermost[-1][1]:
            outermost.append((start, end))
    return outermost


def _overlaps(spans: list[Span], start: int, end: int) -> bool:
    index = bisect_left(spans, (max(end, start + 1), 0)) - 1
    return index >= 0 and spans[index][1] > start
