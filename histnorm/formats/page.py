"""PAGE XML. A word, line or region that changes gets a second `TextEquiv`."""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import count, groupby
from operator import itemgetter
from pathlib import PurePosixPath
from xml.sax.saxutils import escape, quoteattr

from rapidfuzz.distance import Levenshtein

from histnorm.data.spelling import GAP
from histnorm.errors import HistnormError
from histnorm.formats.languages import parse_language_tag
from histnorm.formats.markup import Node
from histnorm.formats.passages import Decided, Passage, Segment
from histnorm.formats.pieces import Span, TextEdit, divide_among_words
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
from histnorm.formats.structure import Style, parse_emphasis

CUSTOM_TAG = re.compile(r"(\w+)\s*\{([^}]*)\}")  # Transkribus's: abbrev {offset:4; length:2;}
CUSTOM_FIELD = re.compile(r"(\w+):([^;]*)")
STRUCTURE_TYPE = re.compile(r"structure\s*\{.*?type:([^;}]*)")
ESCAPED = re.compile(r"\\u([0-9a-fA-F]{4})")
IN_COMMENTS = re.compile(rf"(?:^|; ){LABEL}: (.*)", re.DOTALL)
FIRST_WITH_SEVERAL_TEXTS = "2016"  # Transkribus writes the schema of 2013
FIRST_WITH_COMMENTS = "2013"


class PageXml(ScannedFormat):
    """The lines are read. Their changes are carried to the words and regions that repeat them."""

    name = "page"
    suffixes = (".xml",)
    roots = ("PcGts",)
    full_name = "PAGE XML"
    required = "Page"

    @cached_property
    def year(self) -> str:
        """Of the schema."""
        version = re.search(r"pagecontent/(\d{4})", self.root.opening.attributes)
        return version[1] if version else FIRST_WITH_SEVERAL_TEXTS

    def passages(self) -> Iterator[Passage]:
        regions = self._order_regions()
        if not any(_read_line_text(line) for region in regions for line in _list_lines(region)):
            unread = (node for node in self.root.below("Unicode", "PlainText") if node.text.strip())
            for node in unread:
                holder = node.lineage()[2].name
                raise HistnormError(
                    f"{self.source.name}: its words cannot be read, as they stand only in "
                    f"<{node.name}> of <{holder}>; export the text of lines or words as Unicode"
                )
        page = self._read_page_number(regions)
        numbers = map(str, count(1))
        expands = not self.options.keep_abbreviations
        return self.read(
            [_read_line(line, page, next(numbers), expands) for line in _list_lines(region)]
            for region in regions
        )

    def find_span(self, segment: Segment, start: int, end: int) -> Span:
        line, offset = segment.place
        if segment.abbreviation:
            start = 0
            end = len(segment.abbreviation)
        return self._locate_character(line, offset + start)[0], self._locate_character(
            line, offset + end - 1
        )[1]

    def _locate_character(self, line: Node, offset: int) -> Span:
        """Where a character of the line's text stands. That text may be made of its words."""
        holders = [line] if _read_own_text(line) else line.all("Word")
        for unicode in filter(None, map(_find_own_unicode, holders)):
            if offset <= len(unicode.text) and unicode.text:
                return self.markup.find_span_within(unicode.content, max(0, offset), offset + 1)
            offset -= len(unicode.text) + bool(unicode.text)
        return line.content

    def _read_page_number(self, regions: list[Node]) -> str:
        """The printed one, or else the image's name."""
        numbers = (region for region in regions if "page-number" in _read_labels(region))
        printed = (
            _read_line_text(line).strip() for region in numbers for line in _list_lines(region)
        )
        image = self.root.all("Page")[0].get("imageFilename").replace("\\", "/")
        return next(filter(None, printed), PurePosixPath(image).stem)

    def write(self, decided: Iterable[Decided]) -> Iterator[bytes]:
        if self.year < FIRST_WITH_COMMENTS:
            raise HistnormError(
                f"{self.source.name}:1: PAGE of {self.year} has no place for a second text; "
                "convert it to a later version, or use --to"
            )
        changes = self.collect_edits(decided)
        texts = (
            found
            for region in self._order_regions()
            for found in self._make_new_texts(region, changes)
        )
        edits = (self._set_normalization(node, text.replace(GAP, "\ufffd")) for node, text in texts)
        return self.markup.apply_edits(sorted(filter(None, edits)))

    def get_stored(self, element: Node) -> str | None:
        words = [] if _read_own_text(element) else element.all("Word")
        if all(_read_stored(word) is None for word in words):
            return _read_stored(element)
        texts = (
            _read_own_text(word) if _read_stored(word) is None else _read_stored(word)
            for word in words
        )
        return " ".join(filter(None, texts))

    def _make_new_texts(
        self, region: Node, changes: dict[Node, list[TextEdit]]
    ) -> Iterator[tuple[Node, str]]:
        """A line that keeps its normalization keeps those of its words too."""
        for line in _list_lines(region):
            if line is not region and line in changes and self.may_normalize(line):
                yield line, apply_edits(_read_line_text(line), changes[line])
                words = line.all("Word")
                texts = _carry_edits(
                    _read_line_text(line), changes[line], list(map(_read_own_text, words))
                )
                yield from zip(words, texts, strict=True)
        lines = [
            line for inner in (region, *region.below("TextRegion")) for line in _list_lines(inner)
        ]
        if _read_stored(region) is None or any(
            line in changes and self.may_normalize(line) for line in lines
        ):
            whole = ""
            edits: list[TextEdit] = []
            for line in lines:
                edits += [edit.shift(len(whole)) for edit in changes.get(line, ())]
                whole += _read_line_text(line) + "\n"
            yield region, _carry_edits(whole, edits, [_read_own_text(region)])[0]

    def _order_regions(self) -> list[Node]:
        """In reading order. Those that it leaves out follow in the file's order."""
        order = [
            name for group in self.root.below("ReadingOrder") for name in _list_in_order(group)
        ]
        ranks = {name: rank for rank, name in enumerate(order)}

        def rank(region: Node) -> int:
            listed = (ranks[node.get("id")] for node in region.lineage() if node.get("id") in ranks)
            return next(listed, len(order))

        return sorted(self.root.below("TextRegion", "TableCell"), key=rank)

    def _set_normalization(self, node: Node, text: str) -> TextEdit | None:
        """Add, renew or remove a normalization."""
        is_needed = _read_own_text(node) not in ("", text)
        if _read_stored(node) == (text if is_needed else None):
            return None
        if self.year < FIRST_WITH_SEVERAL_TEXTS:
            comments = [IN_COMMENTS.sub("", node.get("comments"))]
            if is_needed:
                comments.append(f"{LABEL}: {text}")
            return node.set_attribute("comments", quoteattr("; ".join(filter(None, comments))))
        # Readers take the lowest index, or else the first text, so the original stays the main.
        outdated = _find_normalized_equiv(node)
        others = [equiv for equiv in node.all("TextEquiv") if equiv is not outdated]
        indices = [int(other.get("index")) for other in others if other.get("index").isdecimal()]
        index = f' index="{max(indices) + 1}"' if indices else ""
        prefix = node.prefix
        content = f"<{prefix}Unicode>{escape(text)}</{prefix}Unicode>"
        addition = f'<{prefix}TextEquiv{index} comments="{LABEL}">{content}</{prefix}TextEquiv>'
        if outdated:
            return outdated.replace_by(addition if is_needed else "")
        return node.add_child(addition, after=others[-1]) if is_needed else None


def _list_in_order(group: Node) -> Iterator[str]:
    for member in sorted(group.children, key=_read_index):
        yield from filter(None, [member.get("regionRef")])
        yield from _list_in_order(member)


def _read_index(node: Node) -> float:
    custom = re.search(r"readingOrder\s*\{\s*index:(\d+)", node.get("custom"))
    index = node.get("index") or (custom[1] if custom else "")
    return int(index) if index.isdecimal() else float("inf")


def _list_lines(region: Node) -> list[Node]:
    """A region whose lines have no text is itself one line, unless it holds other regions."""
    lines = region.all("TextLine")
    if not any(map(_read_line_text, lines)):
        return [] if any(map(_read_line_text, region.below("TextRegion", "TextLine"))) else [region]
    return sorted(lines, key=_read_index) if max(map(_read_index, lines)) < float("inf") else lines


def _find_own_unicode(node: Node) -> Node | None:
    texts = node.all("TextEquiv")
    if len(texts) > 1:
        texts = sorted((text for text in texts if text.get("comments") != LABEL), key=_read_index)
    return texts[0].child("Unicode") if texts else None


def _read_own_text(node: Node) -> str:
    unicode = _find_own_unicode(node)
    return unicode.text if unicode else ""


def _read_unicode(equiv: Node) -> str:
    unicode = equiv.child("Unicode")
    return unicode.text if unicode else ""


def _read_line_text(line: Node) -> str:
    return _read_own_text(line) or " ".join(filter(None, map(_read_own_text, line.all("Word"))))


def _find_normalized_equiv(node: Node) -> Node | None:
    return next((equiv for equiv in node.all("TextEquiv") if equiv.get("comments") == LABEL), None)


def _read_stored(node: Node) -> str | None:
    equiv = _find_normalized_equiv(node)
    if equiv:
        return _read_unicode(equiv)
    comment = IN_COMMENTS.search(node.get("comments"))
    return comment[1] if comment else None


def _read_labels(node: Node) -> str:
    """What it and the regions around it are called."""
    labels = []
    for holder in node.lineage()[:-2]:  # all but the page and the root
        labels.append(holder.get("type"))
        labels += STRUCTURE_TYPE.findall(holder.get("custom"))
        if holder.name.startswith("Table"):
            labels.append("cell")
    return " ".join(labels)


def _read_line(line: Node, page: str, number: str, expands: bool) -> PrintedLine:
    role, style = classify_line(_read_labels(line))
    style = _add_emphasis(style, line)
    language = parse_language_tag(line.get_inherited("primaryLanguage"))
    whole = Segment(
        _read_line_text(line), (line, 0), language=language, style=style, page=page, line=number
    )
    marks = [*_read_word_tags(line, whole), *_read_custom_tags(line, whole, expands)]
    return PrintedLine(cut_at_tags(whole, marks), role, _read_box(line))


def _add_emphasis(style: Style, node: Node) -> Style:
    text_style = node.child("TextStyle")
    if not text_style:
        return style
    names = re.findall(r"""(\w+)\s*=\s*["'](?:true|1)["']""", text_style.opening.attributes)
    return style._replace(emphasis=style.emphasis | parse_emphasis(" ".join(names)))


def _read_word_tags(line: Node, whole: Segment) -> Iterator[TaggedSpan]:
    """Where a word has another language or style than its line."""
    end = 0
    for word in line.all("Word"):
        text = _read_own_text(word)
        start = whole.text.find(text, end)
        if start < 0:
            continue
        end = start + len(text)
        language = parse_language_tag(word.get("language")) or whole.language
        style = _add_emphasis(whole.style, word)
        if (language, style) != (whole.language, whole.style):
            yield TaggedSpan(start, end, {"language": language, "style": style})


def _read_custom_tags(line: Node, whole: Segment, expands: bool) -> Iterator[TaggedSpan]:
    expanded_to = 0
    for name, content in CUSTOM_TAG.findall(line.get("custom")):
        fields = {key: value.strip() for key, value in CUSTOM_FIELD.findall(content)}
        if not (fields.get("offset", "").isdecimal() and fields.get("length", "").isdecimal()):
            continue
        offset = int(fields["offset"])
        start = _count_characters(whole.text, offset)
        end = _count_characters(whole.text, offset + int(fields["length"]))
        if name == "gap" and end <= len(whole.text):  # a word that touches it is not whole
            beside = max(0, start - 1), min(end + 1, len(whole.text))
            yield TaggedSpan(*beside, {"keep": Reason.DAMAGED})
        if not start < end <= len(whole.text):  # the text was edited without its tags
            continue
        expansion = ESCAPED.sub(lambda code: chr(int(code[1], 16)), fields.get("expansion", ""))
        if name == "textStyle":
            emphasis = parse_emphasis(" ".join(key for key in fields if fields[key] == "true"))
            yield TaggedSpan(start, end, {"style": whole.style._replace(emphasis=emphasis)})
        elif name != "abbrev" or start < expanded_to:
            continue
        elif expands and expansion and "continued" not in fields:
            expanded_to = end
            yield TaggedSpan(start, end, {"text": expansion, "abbreviation": whole.text[start:end]})
        else:
            yield TaggedSpan(start, end, {"keep": Reason.ABBREVIATION})


def _count_characters(text: str, units: int) -> int:
    """Transkribus counts in UTF-16, where a rare character has two units."""
    at = 0
    while at < min(units, len(text)):
        if text[at] > "\uffff":
            units -= 1
        at += 1
    return units


def _read_box(line: Node) -> Box | None:
    coords = line.child("Coords")
    points = re.findall(r"(\d+),(\d+)", coords.get("points")) if coords else []
    xs, ys = ([int(point[axis]) for point in points] for axis in (0, 1))
    return Box(min(xs), min(ys), max(xs)) if points else None


def _carry_edits(text: str, edits: list[TextEdit], copies: list[str]) -> list[str]:
    """The copies, which together repeat the text, with each edit whose letters they have too."""
    if not edits:
        return copies
    # For each letter of the copies: the number of its copy, and its place in that.
    letters = [
        (number, at)
        for number, copy in enumerate(copies)
        for at in _find_letters(copy, 0, len(copy))
    ]
    counterparts = _match_letters(text, "".join(copies))
    carried: list[list[TextEdit]] = [[] for _ in copies]
    for start, end, new in edits:
        found = [counterparts.get(at, -1) for at in _find_letters(text, start, end)]
        is_repeated = found and min(found) >= 0 and found[-1] - found[0] < len(found)
        if not is_repeated:
            continue
        spans = []
        for number, run in groupby(letters[found[0] : found[-1] + 1], itemgetter(0)):
            places = [at for _, at in run]
            spans.append((number, places[0], places[-1] + 1))
        olds = [copies[number][low:high] for number, low, high in spans]
        pieces = divide_among_words(text[start:end], new, olds)
        for (number, low, high), piece in zip(spans, pieces, strict=True):
            carried[number].append(TextEdit(low, high, piece))
    return list(map(apply_edits, copies, carried))


def _find_letters(text: str, start: int, end: int) -> list[int]:
    """The places of all characters but spaces."""
    return [at for at in range(start, end) if not text[at].isspace()]


def _match_letters(text: str, copy: str) -> dict[int, int]:
    """For a place in the text, which of the copy's letters is the same one."""
    places = _find_letters(text, 0, len(text))
    operations = Levenshtein.editops("".join(text.split()), "".join(copy.split()))
    return {
        places[block.a + step]: block.b + step
        for block in operations.as_matching_blocks()
        for step in range(block.size)
    }
