"""The shape of a TEI text: how each element is set, and the numbers of pages and lines."""

import re

from histnorm.formats.markup import Event
from histnorm.formats.structure import (
    HEADING,
    ITALIC,
    NOTE,
    SUPERSCRIPT,
    VARIANT,
    Anchor,
    Style,
    parse_emphasis,
)
from histnorm.formats.tei import elements as tei
from histnorm.formats.tei.flow import Element

ANCHORED_KINDS = frozenset(tei.ANCHORED.values())
UPRIGHT = re.compile(r"\b(?:roman|upright|recte)\b|font-style:\s*normal")


class BookShape:
    """Follows the reader through the text. `renditions` are the header's."""

    def __init__(self, renditions: dict[str, str]) -> None:
        self.page = ""
        self.printed_line = ""
        self._verse_line = ""
        self._edition: str | None = None  # whose pages are followed
        self._renditions = renditions
        self._asides = 0
        self._awaited_notes: dict[str, Anchor] = {}  # by the xml:id that a pointer has named

    def derive_style(self, element: Element, parent: Element) -> Style:
        style = parent.style
        name = element.name
        attributes = element.opening.attributes
        if "rend" in attributes or "style" in attributes:
            description = self._describe_rendition(element.opening)
            inherited = style.emphasis - {ITALIC} if UPRIGHT.search(description) else style.emphasis
            style = style._replace(emphasis=inherited | parse_emphasis(description))
        elif name in ("hi", "emph"):  # within italics, it is set in roman
            style = style._replace(emphasis=style.emphasis ^ {ITALIC})
        if name == "sup":  # no element of TEI's, but it is found in files that were HTML
            style = style._replace(emphasis=style.emphasis | {SUPERSCRIPT})
        elif name == "add":  # letters above the line are an insertion here, and no abbreviation
            style = style._replace(emphasis=style.emphasis - {SUPERSCRIPT})
        if name not in tei.KINDS or style.kind in ANCHORED_KINDS:
            return style
        kind = tei.KINDS[name]
        return style._replace(
            kind=kind, level=_find_heading_level(parent) if kind == HEADING else 0
        )

    def begin_aside(self, element: Element, parent: Element) -> Anchor | None:
        """Give the element a style of its own. A figure has no anchor, and follows the text."""
        awaited = self._awaited_notes.get(element.opening.attribute("xml:id") or "")
        if awaited:
            element.style = Style(NOTE, aside=awaited.aside)
            return None
        self._asides += 1
        element.style = Style(aside=self._asides)
        if element.name not in tei.ANCHORED:
            return None
        kind = VARIANT if parent.style.kind == VARIANT else tei.ANCHORED[element.name]
        element.style = element.style._replace(kind=kind)
        tag = element.opening
        if element.name == "rdg":
            return Anchor(self._asides, kind, (tag.attribute("wit") or "").replace("#", ""))
        label = element.name if kind == VARIANT else tag.attribute("n")
        return Anchor(self._asides, kind, label or "")

    def anchor_note(self, identifier: str, label: str) -> Anchor:
        """For a note that stands further on, as at the end of the book."""
        self._asides += 1
        return self._awaited_notes.setdefault(identifier, Anchor(self._asides, NOTE, label))

    def number_line(self, line: Element) -> None:
        """An `l` or `line` without a number counts on from the last that has one."""
        if line.style.kind in ANCHORED_KINDS:
            return
        number = line.opening.attribute("n")
        if number or line.opening.attribute("part") not in ("M", "F"):
            self._verse_line = number or _count_on(self._verse_line)
        line.line = self._verse_line

    def pass_milestone(self, tag: Event, style: Style) -> None:
        """Those in notes and variants are not the main text's."""
        if style.kind in ANCHORED_KINDS:
            return
        if tag.name == "lb":
            self.printed_line = tag.attribute("n") or _count_on(self.printed_line)
        elif tag.name == "cb":
            self.printed_line = ""
        else:
            edition = tag.attribute("ed") or tag.attribute("edRef") or ""
            self._edition = edition if self._edition is None else self._edition
            if edition in ("", self._edition):
                names = map(tag.attribute, ("n", "facs", "xml:id"))
                self.page = next(filter(None, names), "").removeprefix("#")
                self.printed_line = ""

    def _describe_rendition(self, tag: Event) -> str:
        pointers = (tag.attribute("rendition") or "").split()
        descriptions = [tag.attribute("rend"), tag.attribute("style"), *pointers]
        descriptions += map(self._renditions.get, pointers)
        return " ".join(filter(None, descriptions))


def _find_heading_level(parent: Element) -> int:
    """The heading of a list, a stanza or the like ranks below that of its division."""
    divisions = sum(element.name.startswith("div") for element in parent.lineage())
    level = max(1, divisions)
    return level if parent.name in (*tei.DIVISIONS, "docTitle") else level + 1


def _count_on(number: str) -> str:
    return str(int(number) + 1) if number.isdecimal() else ""
