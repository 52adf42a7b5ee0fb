"""XML as a list of events with their places in the source.

Edits are made as insertions into the source, so that all else survives character for character.
"""

import html
import re
from collections.abc import Iterator
from typing import NamedTuple

from lxml import etree

from histnorm.errors import HistnormError
from histnorm.files import decode

QUOTED = r"""(?:"[^"]*"|'[^']*')"""
EVENT = re.compile(
    r"(?P<other><!--.*?-->|<\?.*?\?>"
    rf"|<!DOCTYPE(?:{QUOTED}|[^\[>\"'])*+(?:\[(?:<!--.*?-->|<\?.*?\?>|{QUOTED}|[^\]\"'])*+\]\s*)?>)"
    r"|(?P<opaque><!\[CDATA\[.*?\]\]>)"
    r"|</(?P<close>[^\s>]+)\s*>"
    rf"|<(?P<open>[^\s/>]+)(?P<attributes>(?:\s+[^\s=]+\s*=\s*{QUOTED})*)\s*(?P<empty>/?)>"
    r"|&(?P<reference>[^;]+);"
    r"|[^<&]+",
    re.DOTALL,
)
ATTRIBUTE = re.compile(rf"([^\s=]+)\s*=\s*({QUOTED})")
PREDEFINED = {"amp": "&", "lt": "<", "gt": ">", "quot": '"', "apos": "'"}


class Event(NamedTuple):
    kind: str  # open, close, text, reference, opaque or other; an empty element opens and closes
    start: int
    end: int
    value: str = ""  # an element's name with its prefix, or the characters
    attributes: str = ""

    @property
    def name(self) -> str:
        return self.value.rpartition(":")[2]

    def attribute(self, name: str) -> str | None:
        values = (value for key, value in ATTRIBUTE.findall(self.attributes) if key == name)
        return next((html.unescape(value[1:-1]) for value in values), None)


class Markup:
    """No DTD or entity is fetched. An entity is opaque unless the file declares it as text."""

    def __init__(self, content: bytes, name: str) -> None:
        parser = etree.XMLParser(resolve_entities=False, load_dtd=False, no_network=True)
        try:
            info = etree.fromstring(content, parser).getroottree().docinfo
        except etree.XMLSyntaxError as error:
            raise HistnormError(
                f"{name}:{error.lineno}: not well-formed XML: {error.msg}"
            ) from error
        self.encoding = info.encoding
        self.source = decode(content, name, self.encoding)
        declared = (
            {e.name: e.content for e in info.internalDTD.entities()} if info.internalDTD else {}
        )
        self._entities = {
            k: v for k, v in declared.items() if v and not re.search("[<&]", v)
        } | PREDEFINED
        self.events = list(self._scan())

    def with_insertions(self, insertions: list[tuple[int, str]]) -> bytes:
        parts, end = [], 0
        for at, text in sorted(insertions, key=lambda insertion: insertion[0]):
            parts += [self.source[end:at], text]
            end = at
        return "".join([*parts, self.source[end:]]).encode(self.encoding, "xmlcharrefreplace")

    def _scan(self) -> Iterator[Event]:
        for found in EVENT.finditer(self.source):
            start, end = found.span()
            if found["open"]:
                yield Event("open", start, end, found["open"], found["attributes"])
                if found["empty"]:
                    yield Event("close", end, end, found["open"])
            elif found["close"]:
                yield Event("close", start, end, found["close"])
            elif name := found["reference"]:
                text = _character(name) if name[0] == "#" else self._entities.get(name, "")
                yield Event("reference" if text else "opaque", start, end, text)
            else:
                yield Event(found.lastgroup or "text", start, end, found[0])


def _character(reference: str) -> str:
    return chr(int(reference[2:], 16) if reference[1] == "x" else int(reference[1:]))
