"""ALTO. A `String` that changes gets an `ALTERNATIVE`, and keeps its `CONTENT`."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cached_property
from itertools import pairwise
from xml.sax.saxutils import escape

from histnorm.data.spelling import HYPHENS
from histnorm.formats.layout import Box, Line, ScannedFormat, page_passages, role_of
from histnorm.formats.markup import Node
from histnorm.formats.passages import Decided, Passage, Segment
from histnorm.formats.rewriting import Edit, edited

PURPOSE = "normalized"


class Alto(ScannedFormat):
    """A `String` may hold a word or a whole line."""

    name = "alto"
    suffixes = (".xml", ".alto")
    roots = ("alto",)
    title, required = "ALTO", "Layout"

    @cached_property
    def labels(self) -> dict[str, str]:
        tags = (tag for group in self.root.all("Tags") for tag in group.children)
        return {tag.get("ID"): tag.get("LABEL") for tag in tags}

    def passages(self) -> Iterator[Passage]:
        return page_passages(map(self._line, block.all("TextLine")) for block in self._blocks())

    def write(self, decided: Iterable[Decided]) -> Iterator[bytes]:
        edits = (
            _with_alternative(string, edited(string.get("CONTENT"), changes))
            for string, changes in self.changes(decided).items()
            if self.is_open(string)
        )
        return self.markup.with_edits(sorted(edits))

    def stored(self, element: Node) -> str | None:
        alternative = _alternative(element)
        return alternative.text if alternative else None

    def _blocks(self) -> list[Node]:
        """By `ReadingOrder`, or else along `IDNEXT`, or else in the file's order."""
        blocks = list(self.root.below("TextBlock"))
        order = [name for node in self.root.below("ElementRef") for name in node.get("REF").split()]
        following = {block.get("ID"): block.get("IDNEXT") for block in blocks}
        successors = set(following.values())
        for name in [name for name in following if name not in successors]:
            while name in following:
                order.append(name)
                name = following.pop(name)
        ranks = {name: rank for rank, name in reversed(list(enumerate(order)))}

        def rank(block: Node) -> int:
            related = (*block.lineage(), *block.all("TextLine"))
            return min(ranks.get(node.get("ID"), len(order)) for node in related)

        return sorted(blocks, key=rank)

    def _line(self, line: Node) -> Line:
        """Without any `SP`, each `String` is a word."""
        segments, has_spaces = [], bool(line.child("SP"))
        for node, following in pairwise([*line.children, line]):
            if node.name != "String":
                continue
            text, language = node.get("CONTENT"), node.inherited("LANG", "language")
            space = " " * (
                following.name == "SP" or (following.name == "String" and not has_spaces)
            )
            if following.name == "HYP" or node.get("SUBS_TYPE") == "HypPart1":
                space = "" if text.endswith(tuple(HYPHENS)) else "-"
            segments.append(Segment(text, (node, 0), False, space, language))
        tags = (tag for node in line.lineage() for tag in node.get("TAGREFS").split())
        names = (node.name for node in line.lineage())  # such as TopMargin
        return Line(
            segments, role_of(*names, *(self.labels.get(tag, "") for tag in tags)), _box(line)
        )


def _box(line: Node) -> Box | None:
    with suppress(ValueError):
        left, top, width = (float(line.get(name)) for name in ("HPOS", "VPOS", "WIDTH"))
        return Box(left, top, left + width)
    return None


def _alternative(string: Node) -> Node | None:
    return next(
        (node for node in string.all("ALTERNATIVE") if node.get("PURPOSE") == PURPOSE), None
    )


def _with_alternative(string: Node, text: str) -> Edit:
    """The schema wants it after the shape and before the glyphs."""
    name = f"{string.prefix}ALTERNATIVE"
    addition = f'<{name} PURPOSE="{PURPOSE}">{escape(text)}</{name}>'
    outdated = _alternative(string)
    if outdated:
        return outdated.replaced("" if text == string.get("CONTENT") else addition)
    before = string.all("Shape", "ALTERNATIVE")
    return string.with_child(addition, after=before[-1] if before else None)
