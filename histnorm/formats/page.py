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
from histnorm.formats.languages import tag_of
from histnorm.formats.layout import (
    LABEL,
    Box,
    Line,
    Mark,
    ScannedFormat,
    cut_at_marks,
    role_and_style,
)
from histnorm.formats.markup import Node
from histnorm.formats.passages import Decided, Passage, Segment
from histnorm.formats.reasons import Reason
from histnorm.formats.rewriting import Edit, edited
from histnorm.formats.sharing import Span, divide_among_words
from histnorm.formats.structure import Style, emphasis_in

CUSTOM_TAG = re.compile(r"(\w+)\s*\{([^}]*)\}")  # Transkribus's: abbrev {offset:4; length:2;}
CUSTOM_FIELD = re.compile(r"(\w+):([^;]*)")
ESCAPED = re.compile(r"\\u([0-9a-fA-F]{4})")
IN_COMMENTS = re.compile(rf"(?:^|; ){LABEL}: (.*)", re.DOTALL)
FIRST_WITH_SEVERAL_TEXTS = "2016"  # Transkribus writes the schema of 2013
FIRST_WITH_COMMENTS = "2013"


class Page(ScannedFormat):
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
        regions = self._regions()
        if not any(_text(line) for region in regions for line in _lines(region)):
            unread = (node for node in self.root.below("Unicode", "PlainText") if node.text.strip())
            for node in unread:
                holder = node.lineage()[2].name
                raise HistnormError(
                    f"{self.source.name}: its words cannot be read, as they stand only in "
                    f"<{node.name}> of <{holder}>; export the text of lines or words as Unicode"
                )
        page = self._page_number(regions)
        numbers = map(str, count(1))
        expands = not self.options.keep_abbreviations
        return self.read(
            [_line(line, page, next(numbers), expands) for line in _lines(region)]
            for region in regions
        )

    def span_of(self, segment: Segment, start: int, end: int) -> Span:
        line, offset = segment.place
        if segment.abbreviation:
            start = 0
            end = len(segment.abbreviation)
        return self._in_file(line, offset + start)[0], self._in_file(line, offset + end - 1)[1]

    def _in_file(self, line: Node, offset: int) -> Span:
        """Where a character of the line's text stands. That text may be made of its words."""
        holders = [line] if _own_text(line) else line.all("Word")
        for unicode in filter(None, map(_own_unicode, holders)):
            if offset <= len(unicode.text) and unicode.text:
                return self.markup.span_within(unicode.content, max(0, offset), offset + 1)
            offset -= len(unicode.text) + bool(unicode.text)
        return line.content

    def _page_number(self, regions: list[Node]) -> str:
        """The printed one, or else the image's name."""
        numbers = (region for region in regions if "page-number" in _labels(region))
        printed = (_text(line).strip() for region in numbers for line in _lines(region))
        image = self.root.all("Page")[0].get("imageFilename").replace("\\", "/")
        return next(filter(None, printed), PurePosixPath(image).stem)

    def write(self, decided: Iterable[Decided]) -> Iterator[bytes]:
        if self.year < FIRST_WITH_COMMENTS:
            raise HistnormError(
                f"{self.source.name}:1: PAGE of {self.year} has no place for a second text; "
                "convert it to a later version, or use --to"
            )
        changes = self.changes(decided)
        texts = (found for region in self._regions() for found in self._new_texts(region, changes))
        edits = (self._with_text(node, text.replace(GAP, "\ufffd")) for node, text in texts)
        return self.markup.with_edits(sorted(filter(None, edits)))

    def stored(self, element: Node) -> str | None:
        words = [] if _own_text(element) else element.all("Word")
        if all(_stored(word) is None for word in words):
            return _stored(element)
        texts = (_own_text(word) if _stored(word) is None else _stored(word) for word in words)
        return " ".join(filter(None, texts))

    def _new_texts(
        self, region: Node, changes: dict[Node, list[Edit]]
    ) -> Iterator[tuple[Node, str]]:
        """A line that keeps its normalization keeps those of its words too."""
        for line in _lines(region):
            if line is not region and line in changes and self.is_open(line):
                yield line, edited(_text(line), changes[line])
                words = line.all("Word")
                texts = _carried(_text(line), changes[line], list(map(_own_text, words)))
                yield from zip(words, texts, strict=True)
        lines = [line for inner in (region, *region.below("TextRegion")) for line in _lines(inner)]
        if _stored(region) is None or any(line in changes and self.is_open(line) for line in lines):
            whole = ""
            edits: list[Edit] = []
            for line in lines:
                edits += [edit.moved(len(whole)) for edit in changes.get(line, ())]
                whole += _text(line) + "\n"
            yield region, _carried(whole, edits, [_own_text(region)])[0]

    def _regions(self) -> list[Node]:
        """In reading order. Those that it leaves out follow in the file's order."""
        order = [name for group in self.root.below("ReadingOrder") for name in _in_order(group)]
        ranks = {name: rank for rank, name in enumerate(order)}

        def rank(region: Node) -> int:
            listed = (ranks[node.get("id")] for node in region.lineage() if node.get("id") in ranks)
            return next(listed, len(order))

        return sorted(self.root.below("TextRegion", "TableCell"), key=rank)

    def _with_text(self, node: Node, text: str) -> Edit | None:
        """Add, renew or remove a normalization."""
        is_needed = _own_text(node) not in ("", text)
        if _stored(node) == (text if is_needed else None):
            return None
        if self.year < FIRST_WITH_SEVERAL_TEXTS:
            comments = [IN_COMMENTS.sub("", node.get("comments")), f"{LABEL}: {text}" * is_needed]
            return node.with_attribute("comments", quoteattr("; ".join(filter(None, comments))))
        # Readers take the lowest index, or else the first text, so the original stays the main.
        outdated = _labelled(node)
        others = [equiv for equiv in node.all("TextEquiv") if equiv is not outdated]
        indices = [int(other.get("index")) for other in others if other.get("index").isdecimal()]
        index = f' index="{max(indices) + 1}"' if indices else ""
        p = node.prefix
        content = f"<{p}Unicode>{escape(text)}</{p}Unicode>"
        addition = f'<{p}TextEquiv{index} comments="{LABEL}">{content}</{p}TextEquiv>'
        if outdated:
            return outdated.replaced(addition if is_needed else "")
        return node.with_child(addition, after=others[-1]) if is_needed else None


def _in_order(group: Node) -> Iterator[str]:
    for member in sorted(group.children, key=_index):
        yield from filter(None, [member.get("regionRef")])
        yield from _in_order(member)


def _index(node: Node) -> float:
    custom = re.search(r"readingOrder\s*\{\s*index:(\d+)", node.get("custom"))
    index = node.get("index") or (custom[1] if custom else "")
    return int(index) if index.isdecimal() else float("inf")


def _lines(region: Node) -> list[Node]:
    """A region whose lines have no text is itself one line, unless it holds other regions."""
    lines = region.all("TextLine")
    if not any(map(_text, lines)):
        return [] if any(map(_text, region.below("TextRegion", "TextLine"))) else [region]
    return sorted(lines, key=_index) if max(map(_index, lines)) < float("inf") else lines


def _own_unicode(node: Node) -> Node | None:
    texts = node.all("TextEquiv")
    if len(texts) > 1:
        texts = sorted((text for text in texts if text.get("comments") != LABEL), key=_index)
    return texts[0].child("Unicode") if texts else None


def _own_text(node: Node) -> str:
    unicode = _own_unicode(node)
    return unicode.text if unicode else ""


def _unicode(equiv: Node) -> str:
    unicode = equiv.child("Unicode")
    return unicode.text if unicode else ""


def _text(line: Node) -> str:
    return _own_text(line) or " ".join(filter(None, map(_own_text, line.all("Word"))))


def _labelled(node: Node) -> Node | None:
    return next((equiv for equiv in node.all("TextEquiv") if equiv.get("comments") == LABEL), None)


def _stored(node: Node) -> str | None:
    equiv = _labelled(node)
    if equiv:
        return _unicode(equiv)
    comment = IN_COMMENTS.search(node.get("comments"))
    return comment[1] if comment else None


def _labels(node: Node) -> str:
    """What it and the regions around it are called."""
    holders = node.lineage()[:-2]
    customs = (re.search(r"structure\s*\{.*?type:([^;}]*)", n.get("custom")) for n in holders)
    names = [holder.get("type") for holder in holders] + [found[1] for found in customs if found]
    return " ".join(names + ["cell"] * any(n.name.startswith("Table") for n in holders))


def _line(line: Node, page: str, number: str, expands: bool) -> Line:
    role, style = role_and_style(_labels(line))
    style = _with_emphasis(style, line)
    language = tag_of(line.inherited("primaryLanguage"))
    whole = Segment(_text(line), (line, 0), language=language, style=style, page=page, line=number)
    marks = [*_marks_of_words(line, whole), *_custom_marks(line, whole, expands)]
    return Line(cut_at_marks(whole, marks), role, _box(line))


def _with_emphasis(style: Style, node: Node) -> Style:
    text_style = node.child("TextStyle")
    if not text_style:
        return style
    names = re.findall(r"""(\w+)\s*=\s*["'](?:true|1)["']""", text_style.opening.attributes)
    return style._replace(emphasis=style.emphasis | emphasis_in(" ".join(names)))


def _marks_of_words(line: Node, whole: Segment) -> Iterator[Mark]:
    """Where a word has another language or style than its line."""
    end = 0
    for word in line.all("Word"):
        text = _own_text(word)
        start = whole.text.find(text, end)
        if start < 0:
            continue
        end = start + len(text)
        language = tag_of(word.get("language")) or whole.language
        style = _with_emphasis(whole.style, word)
        if (language, style) != (whole.language, whole.style):
            yield Mark(start, end, {"language": language, "style": style})


def _custom_marks(line: Node, whole: Segment, expands: bool) -> Iterator[Mark]:
    expanded_to = 0
    for name, content in CUSTOM_TAG.findall(line.get("custom")):
        fields = {key: value.strip() for key, value in CUSTOM_FIELD.findall(content)}
        if not (fields.get("offset", "").isdecimal() and fields.get("length", "").isdecimal()):
            continue
        start = int(fields["offset"])
        end = start + int(fields["length"])
        if not start < end <= len(whole.text):  # the text was edited without its tags
            continue
        expansion = ESCAPED.sub(lambda code: chr(int(code[1], 16)), fields.get("expansion", ""))
        if name == "textStyle":
            emphasis = emphasis_in(" ".join(key for key in fields if fields[key] == "true"))
            yield Mark(start, end, {"style": whole.style._replace(emphasis=emphasis)})
        elif name != "abbrev" or start < expanded_to:
            continue
        elif expands and expansion and "continued" not in fields:
            expanded_to = end
            yield Mark(start, end, {"text": expansion, "abbreviation": whole.text[start:end]})
        else:
            yield Mark(start, end, {"keep": Reason.ABBREVIATION})


def _box(line: Node) -> Box | None:
    coords = line.child("Coords")
    points = re.findall(r"(\d+),(\d+)", coords.get("points")) if coords else []
    xs, ys = ([int(point[axis]) for point in points] for axis in (0, 1))
    return Box(min(xs), min(ys), max(xs)) if points else None


def _carried(text: str, edits: list[Edit], copies: list[str]) -> list[str]:
    """The copies, which together repeat the text, with each edit whose letters they have too."""
    if not edits:
        return copies
    ours = [at for at, character in enumerate(text) if not character.isspace()]
    theirs = [(n, at) for n, c in enumerate(copies) for at in range(len(c)) if not c[at].isspace()]
    letters = "".join(text.split()), "".join("".join(copies).split())
    same = {
        ours[block.a + n]: block.b + n
        for block in Levenshtein.editops(*letters).as_matching_blocks()
        for n in range(block.size)
    }
    carried: list[list[Edit]] = [[] for _ in copies]
    for start, end, new in edits:
        found = [same.get(at, -1) for at in range(start, end) if not text[at].isspace()]
        if not found or min(found) < 0 or found[-1] - found[0] >= len(found):
            continue
        runs = (list(run) for _, run in groupby(map(theirs.__getitem__, found), itemgetter(0)))
        spans = [(run[0][0], run[0][1], run[-1][1] + 1) for run in runs]
        olds = [copies[n][low:high] for n, low, high in spans]
        pieces = divide_among_words(text[start:end], new, olds)
        for (n, low, high), piece in zip(spans, pieces, strict=True):
            carried[n].append(Edit(low, high, piece))
    return list(map(edited, copies, carried))
