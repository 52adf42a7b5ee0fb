"""ALTO. A `String` that changes gets an `ALTERNATIVE`, and keeps its `CONTENT`."""

from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cached_property
from itertools import pairwise
from xml.sax.saxutils import escape

from histnorm.data.spelling import HYPHENS
from histnorm.errors import HistnormError
from histnorm.formats.languages import parse_language_tag
from histnorm.formats.markup import Node
from histnorm.formats.passages import Decided, Passage, Segment
from histnorm.formats.pieces import Span, TextEdit
from histnorm.formats.reasons import Reason
from histnorm.formats.rewriting import apply_edits
from histnorm.formats.scans import (
    LABEL,
    Box,
    PrintedLine,
    ScannedFormat,
    TaggedSpan,
    classify_line,
    cut_at_tags,
)
from histnorm.formats.structure import parse_emphasis


class Alto(ScannedFormat):
    """A `String` may hold a word or a whole line."""

    name = "alto"
    suffixes = (".xml", ".alto")
    roots = ("alto",)
    full_name = "ALTO"
    required = "Layout"

    @cached_property
    def labels(self) -> dict[str, str]:
        tags = (tag for group in self.root.all("Tags") for tag in group.children)
        return {tag.get("ID"): tag.get("LABEL") for tag in tags}

    @cached_property
    def font_styles(self) -> dict[str, str]:
        styles = (style for group in self.root.all("Styles") for style in group.all("TextStyle"))
        return {
            style.get("ID"): style.get("FONTSTYLE") for style in styles if style.get("FONTSTYLE")
        }

    @cached_property
    def lone_halves(self) -> dict[Node, str]:
        """The strings that are marked as half of a word whose other half is in another file."""
        if "HypPart" not in self.markup.text:
            return {}
        halves: dict[Node, str] = {}
        first_half = None
        is_open = False
        for node in self.root.below("String", "HYP"):
            part = node.get("SUBS_TYPE")
            if part == "HypPart2" and not is_open:
                halves[node] = part
            if part.startswith("HypPart"):
                first_half = node if part == "HypPart1" else None
                is_open = bool(first_half)
            is_open |= node.name == "HYP"
        if first_half and first_half.lineage()[1] is first_half.lineage()[2].all("TextLine")[-1]:
            halves[first_half] = "HypPart1"
        return halves

    def passages(self) -> Iterator[Passage]:
        has_words = any(string.get("CONTENT") for string in self.root.below("String"))
        if not has_words and any(glyph.get("CONTENT") for glyph in self.root.below("Glyph")):
            raise HistnormError(
                f"{self.source.name}: its words cannot be read, as they stand only in <Glyph>; "
                "export the text as the CONTENT of each String"
            )
        lines_read: Counter[str] = Counter()  # of each page

        def lines(block: Node) -> Iterator[PrintedLine]:
            page = _read_page_number(block)
            for line in block.all("TextLine"):
                lines_read[page] += 1
                yield self._read_line(line, page, str(lines_read[page]))

        return self.read(map(lines, self._order_blocks()))

    def find_span(self, segment: Segment, start: int, end: int) -> Span:
        string, offset = segment.place
        content = string.opening.find_value_span("CONTENT") or string.content
        if segment.abbreviation:
            return content
        return self.markup.find_span_within(content, offset + start, offset + end)

    def write(self, decided: Iterable[Decided]) -> Iterator[bytes]:
        edits = (
            _set_alternative(string, apply_edits(string.get("CONTENT"), changes))
            for string, changes in self.collect_edits(decided).items()
            if self.may_normalize(string)
        )
        return self.markup.apply_edits(sorted(edits))

    def get_stored(self, element: Node) -> str | None:
        alternative = _find_alternative(element)
        return alternative.text if alternative else None

    def _order_blocks(self) -> list[Node]:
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

    def _read_line(self, line: Node, page: str, number: str) -> PrintedLine:
        """Without any `SP`, each `String` is a word."""
        tags = (tag for node in line.lineage() for tag in node.get("TAGREFS").split())
        labels = [node.name for node in line.lineage()]  # such as TopMargin
        role, style = classify_line(" ".join(labels + [self.labels.get(tag, "") for tag in tags]))
        line_language = line.get_inherited("LANG", "language")
        has_spaces = bool(line.child("SP"))
        segments = []
        for node, following in pairwise([*line.children, line]):
            if node.name != "String":
                continue
            text = node.get("CONTENT")
            ends_word = following.name == "SP" or (following.name == "String" and not has_spaces)
            space = " " if ends_word else ""
            if following.name == "HYP" or node.get("SUBS_TYPE") == "HypPart1":
                space = "" if text.endswith(tuple(HYPHENS)) else "-"
            language = parse_language_tag(node.get("LANG") or line_language)
            emphasis = self._read_emphasis(node)
            own = style._replace(emphasis=emphasis) if emphasis else style
            whole = Segment(
                text, (node, 0), space=space, language=language, style=own, page=page, line=number
            )
            marks = _mark_half_word(text, self.lone_halves.get(node, ""))
            segments += cut_at_tags(whole, marks or self._mark_expansion(node, text))
        return PrintedLine(segments, role, _read_box(line))

    def _mark_expansion(self, string: Node, text: str) -> list[TaggedSpan]:
        if string.get("SUBS_TYPE") != "Abbreviation" or not text:
            return []
        expansion = string.get("SUBS_CONTENT")
        if self.options.keep_abbreviations or not expansion:
            return [TaggedSpan(0, len(text), {"keep": Reason.ABBREVIATION})]
        return [TaggedSpan(0, len(text), {"text": expansion, "abbreviation": text})]

    def _read_emphasis(self, string: Node) -> frozenset[str]:
        names = string.get_inherited("STYLEREFS").split() if self.font_styles else []
        styles = (self.font_styles.get(name, "") for name in names)
        return parse_emphasis(" ".join([string.get("STYLE"), *styles]))


def _mark_half_word(text: str, part: str) -> list[TaggedSpan]:
    if not (part and text.strip()):
        return []
    half = text.split()[0 if part == "HypPart2" else -1]
    start = text.index(half) if part == "HypPart2" else text.rindex(half)
    return [TaggedSpan(start, start + len(half), {"keep": Reason.FRAGMENT})]


def _read_page_number(block: Node) -> str:
    pages = (node for node in block.lineage() if node.name == "Page")
    names = (
        page.get(name) for page in pages for name in ("PRINTED_IMG_NR", "PHYSICAL_IMG_NR", "ID")
    )
    return next(filter(None, names), "")


def _read_box(line: Node) -> Box | None:
    with suppress(ValueError):
        left, top, width = (float(line.get(name)) for name in ("HPOS", "VPOS", "WIDTH"))
        return Box(left, top, left + width)
    return None


def _find_alternative(string: Node) -> Node | None:
    return next((node for node in string.all("ALTERNATIVE") if node.get("PURPOSE") == LABEL), None)


def _set_alternative(string: Node, text: str) -> TextEdit:
    """The schema wants it after the shape and before the glyphs."""
    name = f"{string.prefix}ALTERNATIVE"
    addition = f'<{name} PURPOSE="{LABEL}">{escape(text)}</{name}>'
    outdated = _find_alternative(string)
    if outdated:
        return outdated.replace_by("" if text == string.get("CONTENT") else addition)
    before = string.all("Shape", "ALTERNATIVE")
    return string.add_child(addition, after=before[-1] if before else None)
