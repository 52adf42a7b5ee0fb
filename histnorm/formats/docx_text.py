"""The text of a Word document, with the shape that its styles give it."""

import re
from collections.abc import Iterator

from histnorm.data.spelling import GAP, LINE_END, RAISED
from histnorm.formats import structure
from histnorm.formats.languages import extract_language_code
from histnorm.formats.markup import Markup, Node
from histnorm.formats.passages import Segment
from histnorm.formats.reasons import Reason
from histnorm.formats.structure import Anchor, Style

# What else a run can hold, as text. The last two do not count as characters of their paragraph.
CHARACTERS = {"tab": " ", "ptab": " ", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
MARKS = CHARACTERS | {"sym": GAP, "softHyphen": "\u00ad"}
NOTES = {"footnoteReference": "footnote", "endnoteReference": "endnote"}
# Deleted text, the copy of a text box for old programs, and formulas. Inner paragraphs come apart.
NOT_READ = ("del", "moveFrom", "Fallback", "oMath", "rt", "pPr")
EMPHASES = {
    "i": structure.ITALIC,
    "b": structure.BOLD,
    "smallCaps": structure.SMALL_CAPS,
    "u": structure.UNDERLINE,
}
OFF = ("0", "false", "off", "none")
# By the name of a paragraph's style. Word's own have English names in every language.
KINDS = {
    structure.HEADING: r"^(?:heading|(?:sub)?title$)",
    structure.VERSE: r"\b(?:verse?|poem|poetry)\b",
    structure.SPEAKER: "speaker",
    structure.STAGE_DIRECTION: "stage",
    structure.ITEM: "^list",
}


class DocxText:
    """A segment's `line` is its paragraph's number, and its `offset` counts in that paragraph."""

    def __init__(self, parts: dict[str, Markup], styles: Node | None) -> None:
        self.parts = parts
        self.share_read = 0.0
        nodes = styles.all("style") if styles else []
        self._styles = {node.get(f"{node.prefix}styleId"): node for node in nodes}
        # Pages are known only where Word has noted the breaks of its last layout.
        self._page = int(any("lastRenderedPageBreak" in part.text for part in parts.values()))
        self._notes: dict[tuple[str, str], tuple[int, int]] = {}  # each one's number and page

    def segments(self) -> Iterator[Segment | None]:
        total = sum(len(part.text) for part in self.parts.values())
        before = 0
        number = 0
        for name, part in self.parts.items():
            root = part.tree()
            for paragraph in root.below("p"):
                self.share_read = (before + paragraph.opening.start) / total
                is_read = all(node.name not in NOT_READ for node in paragraph.lineage())
                if is_read and paragraph.prefix == root.prefix:
                    number += 1
                    yield from self._read_paragraph(paragraph, name, str(number))
                    yield None
            before += len(part.text)

    def _read_paragraph(self, paragraph: Node, part: str, number: str) -> Iterator[Segment]:
        block = self._begin_paragraph(paragraph)
        offset = 0
        follows_letter = False
        for run in _find_runs(paragraph):
            formatting = self._read_formatting(run)
            # Word sets a proofing language unasked, so only Latin counts as a mark.
            is_latin = extract_language_code(formatting.get("lang", "")) == "la"
            is_inserted = any(node.name in ("ins", "moveTo") for node in run.lineage())
            for node in run.children:
                if node.name == "lastRenderedPageBreak" and self._page:
                    self._page += 1
                elif node.name in NOTES:
                    yield Segment(LINE_END, style=block, anchor=self._make_anchor(node))
                text = node.text if node.name == "t" else MARKS.get(node.name)
                if not text:
                    continue
                emphasis = _read_emphasis(formatting)
                if structure.SUPERSCRIPT in emphasis and follows_letter and text[0].isdecimal():
                    text = text.translate(RAISED)  # a note's number
                    emphasis -= {structure.SUPERSCRIPT}
                yield Segment(
                    text,
                    place=(part, node) if node.name == "t" else None,
                    language="la" if is_latin else "",
                    keep=Reason.EDITORS_MARKUP if is_inserted else "",
                    style=block._replace(emphasis=emphasis) if emphasis else block,
                    page=str(self._page or ""),
                    line=number,
                    offset=offset,
                )
                if node.name == "t" or node.name in CHARACTERS:
                    offset += len(text)
                follows_letter = text[-1].isalpha()

    def _begin_paragraph(self, paragraph: Node) -> Style:
        """The paragraph's style. A note is on the page of its anchor."""
        *holders, root = paragraph.lineage()
        if holders[-1].name in NOTES.values():
            key = holders[-1].name, holders[-1].get(f"{root.prefix}id")
            aside, self._page = self._notes.get(key, (0, 0))
            return Style(structure.NOTE, aside=aside)
        if root.name in ("hdr", "ftr"):
            self._page = 0
            return Style(structure.FORME_WORK)
        values = _read_properties(paragraph.child("pPr"))
        identifier = values.get("pStyle", "")
        name = _read_properties(self._styles.get(identifier)).get("name", identifier).lower()
        kind = next((kind for kind, names in KINDS.items() if re.search(names, name)), "")
        if kind == structure.HEADING:
            return Style(kind, int(name[-1]) if name[-1].isdecimal() else 1)
        is_item = "numPr" in values or any(node.name == "tc" for node in holders)
        return Style(kind or (structure.ITEM if is_item else structure.PROSE))

    def _read_formatting(self, run: Node) -> dict[str, str]:
        values = _read_properties(run.child("rPr"))
        named = self._styles.get(values.get("rStyle", ""))
        return _read_properties(named.child("rPr")) | values if named else values

    def _make_anchor(self, reference: Node) -> Anchor:
        key = NOTES[reference.name], reference.get(f"{reference.prefix}id")
        aside, _ = self._notes.setdefault(key, (len(self._notes) + 1, self._page))
        return Anchor(aside, structure.NOTE)


def _read_emphasis(formatting: dict[str, str]) -> frozenset[str]:
    if not formatting:
        return frozenset()
    emphasis = {EMPHASES[name] for name in EMPHASES if formatting.get(name, "off") not in OFF}
    if formatting.get("vertAlign") == "superscript":
        emphasis.add(structure.SUPERSCRIPT)
    return frozenset(emphasis)


def _find_runs(node: Node) -> Iterator[Node]:
    for child in node.children:
        if child.name == "r":
            yield child
        elif child.name not in NOT_READ:
            yield from _find_runs(child)


def _read_properties(properties: Node | None) -> dict[str, str]:
    children = properties.children if properties else []
    return {child.name: child.get(f"{child.prefix}val") for child in children}
