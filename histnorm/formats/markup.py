"""XML as events with their places in the source.

Edits are made in the source, so that all else survives character for character.
"""

import html
import html.entities
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, ClassVar, NamedTuple

from histnorm.data.spelling import GAP
from histnorm.errors import HistnormError
from histnorm.files import CHUNK_BYTES, InputFile
from histnorm.formats.base import Format, FormatOptions
from histnorm.formats.pieces import Span, TextEdit
from histnorm.formats.selection import EndTag, MarkupPart, StartTag
from histnorm.formats.sniffing import ASIDE, QUOTED
from histnorm.formats.validation import parse_xml

EVENT = re.compile(
    r"(?P<text>[^<&]+)"
    r"|</(?P<close>[^\s>]+)\s*>"
    rf"|(?P<other>{ASIDE})"
    r"|<!\[CDATA\[(?P<cdata>.*?)\]\]>"
    rf"|<(?P<open>[^\s/>]+)(?P<attributes>(?:\s+[^\s=]+\s*=\s*{QUOTED})*+)\s*(?P<empty>/?)>"
    r"|&(?P<reference>[^;]+);",
    re.DOTALL,
)
ATTRIBUTE = re.compile(rf"([^\s=]+)\s*=\s*({QUOTED})")
COMMENT = re.compile(r"<!--.*?-->", re.DOTALL)
NOT_LITERAL = re.compile(r"&[^;]+;|\r(?=\n)|<!\[CDATA\[|\]\]>|<!--.*?-->|<\?.*?\?>", re.DOTALL)
PREDEFINED = {"amp": "&", "lt": "<", "gt": ">", "quot": '"', "apos": "'"}
# The ISO entities for letters and punctuation, which a DTD that is not fetched would declare.
# Those for mathematics are left out, as editions use names such as &pr; for signs of their own.
ISO_ENTITIES = {
    name.removesuffix(";"): text
    for name, text in html.entities.html5.items()
    if len(text) == 1 and ("\xa0" <= text < "\u0500" or "\u2010" <= text <= "\u203a")
}
# The parser's own limits, by a word of its message.
LIMITS = {
    "depth": "elements are nested deeper than the limit of 256",
    "amplification": "its entities expand past the limit of five times the file",
    "XML_PARSE_HUGE": "text without markup is longer than the limit of 10,000,000 characters",
}


class Event(NamedTuple):
    """An empty element opens and closes. Comments and the like give no event."""

    kind: str  # open, close, text, cdata, reference, or opaque: an unknown entity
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
        for key, value in ATTRIBUTE.findall(self.attributes):
            if key == name:
                return html.unescape(value[1:-1])
        return None

    def find_value_span(self, name: str) -> Span | None:
        """Where an attribute's value stands in the file, without its quotes."""
        start = self.attributes_end - len(self.attributes)
        for found in ATTRIBUTE.finditer(self.attributes):
            if found[1] == name:
                return start + found.start(2) + 1, start + found.end(2) - 1
        return None


@dataclass(slots=True, eq=False)
class Node:
    """An element of a whole tree. `text` is what stands directly in it."""

    opening: Event
    closing: Event
    parent: "Node | None"
    name: str
    children: list["Node"] = field(default_factory=list)
    text: str = ""

    @property
    def prefix(self) -> str:
        return self.opening.value.removesuffix(self.name)

    @property
    def content(self) -> Span:
        """Where what it holds stands in the file."""
        return self.opening.end, self.closing.start

    def get(self, attribute: str) -> str:
        return self.opening.attribute(attribute) or ""

    def get_inherited(self, *attributes: str) -> str:
        values = (node.get(attribute) for node in self.lineage() for attribute in attributes)
        return next(filter(None, values), "")

    def lineage(self) -> list["Node"]:
        """Itself, and then its ancestors."""
        return [self, *(self.parent.lineage() if self.parent else [])]

    def child(self, name: str) -> "Node | None":
        return next((child for child in self.children if child.name == name), None)

    def all(self, *names: str) -> list["Node"]:
        return [child for child in self.children if child.name in names]

    def below(self, *names: str) -> Iterator["Node"]:
        for child in self.children:
            if child.name in names:
                yield child
            if child.children:
                yield from child.below(*names)

    def add_child(self, xml: str, after: "Node | None" = None) -> TextEdit:
        """By default it becomes the first child."""
        at = after.closing.end if after else self.opening.end
        if self.closing.end == self.opening.end:
            return TextEdit(at - len("/>"), at, f">{xml}</{self.opening.value}>")
        return TextEdit(at, at, xml)

    def replace_by(self, xml: str) -> TextEdit:
        return TextEdit(self.opening.start, self.closing.end, xml)

    def set_attribute(self, name: str, quoted: str) -> TextEdit:
        span = self.opening.find_value_span(name)
        if span:
            return TextEdit(span[0] - 1, span[1] + 1, quoted)
        end = self.opening.attributes_end
        return TextEdit(end, end, f" {name}={quoted}")


class Editable:
    """A whole file, which is written back in its own encoding."""

    def __init__(self, source: InputFile) -> None:
        self.text = "".join(source.chunks())
        self._mark = "\ufeff" if source.marked else ""
        self._codec = source.find_codec()

    def apply_edits(self, edits: Iterable[TextEdit]) -> Iterator[bytes]:
        """They come in the order of their places."""
        encoder = self._codec.incrementalencoder("xmlcharrefreplace")
        parts = [self._mark]
        at = 0
        for start, end, text in edits:
            parts += [self.text[at:start], text]
            at = end
            if len(parts) > 10_000:
                yield encoder.encode("".join(parts))
                parts = []
        yield encoder.encode("".join([*parts, self.text[at:]]), True)


class Markup(Editable):
    """No DTD or entity is fetched. An entity is opaque unless it is known to be plain text."""

    def __init__(self, source: InputFile) -> None:
        info = _check_well_formed(source)
        source.encoding = info.encoding
        super().__init__(source)
        declared = info.internalDTD.entities() if info.internalDTD else ()
        contents = {entity.name: COMMENT.sub("", entity.content or "") for entity in declared}
        texts = {name: "" if re.search("[<&]", text) else text for name, text in contents.items()}
        self._entities = ISO_ENTITIES | texts | PREDEFINED

    def events(self) -> Iterator[Event]:
        for found in EVENT.finditer(self.text):
            kind = found.lastgroup
            start, end = found.span()
            if kind == "empty":
                yield Event("open", start, end, found["open"], found["attributes"])
                if found["empty"]:
                    yield Event("close", end, end, found["open"])
            elif kind == "reference":
                text = self._resolve(found["reference"])
                yield Event("reference" if text else "opaque", start, end, text)
            elif kind == "cdata":
                if found[kind]:
                    yield Event(kind, *found.span(kind), found[kind])
            elif kind and kind != "other":
                yield Event(kind, start, end, found[kind])

    def tree(self) -> Node:
        return build_tree(self.events())

    def find_span_within(self, content: Span, start: int, end: int) -> Span:
        """Where `start:end` of an element's text or an attribute's value stands in the file."""
        low = content[0] + start
        high = content[0] + end
        for found in NOT_LITERAL.finditer(self.text, *content):
            is_reference = found[0].startswith("&")
            text = (self._resolve(found[0][1:-1]) or GAP) if is_reference else ""
            longer = len(found[0]) - len(text)
            if found.start() + len(text) <= low:
                low += longer
            if found.start() < high:
                high += longer
        return low, high

    def _resolve(self, name: str) -> str:
        return _decode_reference(name) if name[0] == "#" else self._entities.get(name, "")

    def get_source(self, part: Node | Event) -> str:
        first, last = (part.opening, part.closing) if isinstance(part, Node) else (part, part)
        return self.text[first.start : last.end]


def build_tree(events: Iterable[Event]) -> Node:
    """The root element."""
    nothing = Event("open", 0, 0)
    document = Node(nothing, nothing, None, "")
    node = document
    for event in events:
        if event.kind == "open":
            child = Node(event, event, node, event.name)
            node.children.append(child)
            node = child
        elif event.kind == "close":
            node.closing = event
            node = node.parent or document
        elif event.kind == "opaque":
            node.text += GAP
        elif not node.children:
            node.text += event.value.replace("\r\n", "\n")
    document.children[0].parent = None
    return document.children[0]


class XmlFormat(Format):
    """Its spans count the characters of the file."""

    def __init__(self, source: InputFile, options: FormatOptions) -> None:
        super().__init__(source, options)
        self.markup = Markup(source)

    def elements(self) -> Iterator[MarkupPart]:
        for event in self.markup.events():
            if event.kind == "open":
                quoted = ATTRIBUTE.findall(event.attributes)
                attributes = {name: html.unescape(value[1:-1]) for name, value in quoted}
                yield StartTag(event.value, attributes, event.start)
            else:
                yield EndTag(event.end) if event.kind == "close" else event.value


class TreeFormat(XmlFormat):
    """An XML format that is read as a whole tree. Its root must have the child `required`."""

    full_name: ClassVar[str]
    required: ClassVar[str]

    def __init__(self, source: InputFile, options: FormatOptions) -> None:
        super().__init__(source, options)
        self.root = self.markup.tree()
        if not self.root.child(self.required):
            raise HistnormError(
                f"{source.name}:1: not {self.full_name}; it has no <{self.required}> element"
            )


def _check_well_formed(source: InputFile) -> Any:
    """The document's prolog, if all is well-formed."""
    from lxml import etree

    try:
        starts = range(0, source.size + 1, CHUNK_BYTES)
        return parse_xml(source.read(start, CHUNK_BYTES) for start in starts)
    except etree.XMLSyntaxError as error:
        limit = next((text for word, text in LIMITS.items() if word in error.msg), "")
        fault = limit or f"not well-formed XML: {error.msg.splitlines()[0]}"
        raise HistnormError(f"{source.name}:{error.lineno or 1}: {fault}") from error


def _decode_reference(reference: str) -> str:
    return chr(int(reference[2:], 16) if reference[1] == "x" else int(reference[1:]))
