"""XML as events with their places in the source.

Edits are made as insertions into the source, so that all else survives character for character.
"""

import codecs
import html
import re
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from histnorm.errors import HistnormError
from histnorm.files import CHUNK_BYTES, Source
from histnorm.formats.sniffing import ASIDE, QUOTED

EVENT = re.compile(
    r"(?P<text>[^<&]+)"
    r"|</(?P<close>[^\s>]+)\s*>"
    rf"|(?P<other>{ASIDE})"
    r"|(?P<opaque><!\[CDATA\[.*?\]\]>)"
    rf"|<(?P<open>[^\s/>]+)(?P<attributes>(?:\s+[^\s=]+\s*=\s*{QUOTED})*+)\s*(?P<empty>/?)>"
    r"|&(?P<reference>[^;]+);",
    re.DOTALL,
)
ATTRIBUTE = re.compile(rf"([^\s=]+)\s*=\s*({QUOTED})")
PREDEFINED = {"amp": "&", "lt": "<", "gt": ">", "quot": '"', "apos": "'"}
# The parser's own limits, by a word of its message.
LIMITS = {
    "depth": "elements are nested deeper than the limit of 256",
    "amplification": "its entities expand past the limit of five times the file",
    "XML_PARSE_HUGE": "text without markup is longer than the limit of 10,000,000 characters",
}
Insertion = tuple[int, str]


class Event(NamedTuple):
    """An empty element opens and closes. Comments and the like give no event."""

    kind: str  # open, close, text, reference, or opaque: CDATA and unknown entities
    start: int
    end: int
    value: str = ""  # an element's name with its prefix, or the characters
    attributes: str = ""

    @property
    def name(self) -> str:
        return self.value.rpartition(":")[2]

    @property
    def attributes_end(self) -> int:
        return self.start + 1 + len(self.value) + len(self.attributes)

    def attribute(self, name: str) -> str | None:
        if name not in self.attributes:
            return None
        values = (value for key, value in ATTRIBUTE.findall(self.attributes) if key == name)
        return next((html.unescape(value[1:-1]) for value in values), None)


class Markup:
    """No DTD or entity is fetched. An entity is opaque unless the file declares it as text."""

    def __init__(self, source: Source) -> None:
        import webencodings

        info = _checked(source)
        declared = info.internalDTD.entities() if info.internalDTD else ()
        self._entities = {
            e.name: e.content for e in declared if e.content and not re.search("[<&]", e.content)
        } | PREDEFINED
        try:
            stated = webencodings.Encoding(info.encoding, codecs.lookup(info.encoding))
            text, encoding = webencodings.decode(source.read(), stated, "strict")
        except (LookupError, UnicodeError) as error:
            raise HistnormError(
                f"{source.name}:1: cannot be read as {info.encoding}; save it as UTF-8"
            ) from error
        self.text, self._codec = "\ufeff" * source.marked + text, encoding.codec_info

    def events(self) -> Iterator[Event]:
        for found in EVENT.finditer(self.text):
            kind, (start, end) = found.lastgroup, found.span()
            if kind == "empty":
                yield Event("open", start, end, found["open"], found["attributes"])
                if found["empty"]:
                    yield Event("close", end, end, found["open"])
            elif kind == "reference":
                name = found["reference"]
                text = _character(name) if name[0] == "#" else self._entities.get(name, "")
                yield Event("reference" if text else "opaque", start, end, text)
            elif kind and kind != "other":
                yield Event(kind, start, end, found[kind])

    def with_insertions(self, insertions: Iterable[Insertion]) -> Iterator[bytes]:
        """In the file's own encoding. The insertions come in the order of their places."""
        encoder, parts, end = self._codec.incrementalencoder("xmlcharrefreplace"), list[str](), 0
        for at, text in insertions:
            parts += [self.text[end:at], text]
            end = at
            if len(parts) > 10_000:
                yield encoder.encode("".join(parts))
                parts = []
        yield encoder.encode("".join([*parts, self.text[end:]]), True)


def _checked(source: Source) -> Any:
    """The document's prolog, if all is well-formed. Its tree is dropped as it grows."""
    from lxml import etree

    parser = etree.XMLPullParser(
        resolve_entities=False, load_dtd=False, no_network=True, collect_ids=False
    )
    try:
        for at in range(0, source.size + 1, CHUNK_BYTES):
            parser.feed(source.read(at, CHUNK_BYTES))
            for _, element in parser.read_events():
                element.clear()
                while element.getprevious() is not None and element.getparent() is not None:
                    del element.getparent()[0]
        return parser.close().getroottree().docinfo
    except etree.XMLSyntaxError as error:
        limit = next((text for word, text in LIMITS.items() if word in error.msg), "")
        fault = limit or f"not well-formed XML: {error.msg.splitlines()[0]}"
        raise HistnormError(f"{source.name}:{error.lineno or 1}: {fault}") from error


def _character(reference: str) -> str:
    return chr(int(reference[2:], 16) if reference[1] == "x" else int(reference[1:]))
