"""The text of a scanned page, from its regions and lines. PAGE XML and ALTO share this."""

import re
from abc import abstractmethod
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import groupby, pairwise
from operator import attrgetter
from typing import Any, NamedTuple

from histnorm.files import InputFile
from histnorm.formats import structure
from histnorm.formats.base import FormatOptions
from histnorm.formats.earlier import EarlierNormalizations
from histnorm.formats.markup import Node, TreeFormat
from histnorm.formats.passages import PRINTED_LINE_END, Decided, Passage, Segment, ends_in_open_word
from histnorm.formats.pieces import TextEdit
from histnorm.formats.reasons import READ_ONLY, Reason
from histnorm.formats.rewriting import apply_edits, edits_in
from histnorm.formats.structure import Style
from histnorm.formats.superscripts import insert_carets

LABEL = "normalized"  # of what we add
DROP_CAPITAL = Reason.DROP_CAPITAL
CATCHWORD = Reason.CATCHWORD
ASIDE = "aside"
# By the labels of PAGE, Transkribus and SegmOnto. The first that fits counts.
ROLES = {
    DROP_CAPITAL: "drop.?cap|initial",
    CATCHWORD: "catch|quire|signature.?mark",
    ASIDE: "header|footer|running|number|margin|footnote|caption",
}
KINDS = {
    structure.FORME_WORK: f"{ROLES[CATCHWORD]}|header|footer|running|number|(?:top|bottom)margin",
    structure.NOTE: "margin|footnote|endnote",
    structure.HEADING: r"head|title(?!.?page)",
    structure.SPEAKER: "speaker",
    structure.STAGE_DIRECTION: "stage",
    structure.VERSE: r"verse|poem|poetry|:lg\b",
    structure.ITEM: "list|cell|toc.entry",
}


class TaggedSpan(NamedTuple):
    """What the source says about a part of an element's text, as fields of its segments."""

    start: int
    end: int
    fields: dict[str, Any]


class Box(NamedTuple):
    """The edges that tell which line a drop capital begins."""

    left: float
    top: float
    right: float


class PrintedLine(NamedTuple):
    """`role` is one of `ROLES`, or empty in the main text."""

    segments: list[Segment]
    role: str
    box: Box | None

    @property
    def text(self) -> str:
        return "".join(segment.text for segment in self.segments).strip()


class ScannedFormat(TreeFormat):
    """A segment's place is the element that holds its text, and its offset in that text."""

    def __init__(self, source: InputFile, options: FormatOptions) -> None:
        super().__init__(source, options)
        self.earlier = EarlierNormalizations(source.name, self.get_stored)

    @abstractmethod
    def get_stored(self, element: Node) -> str | None:
        """The normalization that the element already has."""

    def read(self, regions: Iterable[Iterable[PrintedLine]]) -> Iterator[Passage]:
        """A passage is a region. A broken word goes on in the next, past whatever stands aside."""
        filled = [[line for line in region if line.text] for region in regions]
        lines = [line for region in filled for line in region]
        _join_drop_capitals(lines)
        languages: Counter[str] = Counter()
        for segment in (segment for line in lines for segment in line.segments):
            languages[segment.language] += len(segment.text)
        main_language = max(languages, key=languages.__getitem__, default="")
        return self.make_passages(insert_carets(_arrange_segments(filled)), main_language)

    def reconcile(self, decided: Iterable[Decided]) -> Iterable[Decided]:
        return self.earlier.reconcile(decided) if LABEL in self.markup.text else decided

    def collect_edits(self, decided: Iterable[Decided]) -> dict[Node, list[TextEdit]]:
        """The edits to each element's text. An expansion replaces its whole abbreviation."""
        expansions: dict[Segment, list[TextEdit]] = {}

        def noting_expansions() -> Iterator[Decided]:
            for passage, decisions in decided:
                for segment in passage.segments:
                    if segment.abbreviation and segment.keep not in READ_ONLY:
                        expansions.setdefault(segment, [])
                yield passage, decisions

        changes: dict[Node, list[TextEdit]] = defaultdict(list)
        for segment, edit, _ in edits_in(noting_expansions()):
            element, offset = segment.place
            if segment.abbreviation:
                expansions[segment].append(edit)
            else:
                changes[element].append(edit.shift(offset))
        for segment, edits in expansions.items():
            element, offset = segment.place
            end = offset + len(segment.abbreviation)
            changes[element].append(TextEdit(offset, end, apply_edits(segment.text, edits)))
            changes[element].sort()
        return {element: [] for element in self.earlier.outdated} | changes

    def may_normalize(self, element: Node) -> bool:
        """Whether its normalization is ours to write."""
        return element in self.earlier.outdated or self.get_stored(element) is None


@lru_cache(1000)
def classify_line(labels: str) -> tuple[str, Style]:
    """Of a line, by all that it and its regions are called."""
    role, kind = (
        next((name for name, words in table.items() if re.search(words, labels, re.I)), "")
        for table in (ROLES, KINDS)
    )
    return role, Style(kind or structure.PROSE, level=int(kind == structure.HEADING))


def cut_at_tags(whole: Segment, marks: list[TaggedSpan]) -> list[Segment]:
    """The text of one element. An abbreviation is never cut, and is read as its expansion."""
    if not marks:
        return [whole]
    uncut = [mark for mark in marks if "abbreviation" in mark.fields]
    edges = {0, len(whole.text), *(edge for mark in marks for edge in mark[:2])}
    cuts = [at for at in sorted(edges) if not any(m.start < at < m.end for m in uncut)]
    segments = []
    for start, end in pairwise(cuts):
        segment = whole._replace(
            text=whole.text[start:end], place=(whole.place[0], start), space=""
        )
        for mark in marks:
            if mark.start <= start and end <= mark.end:
                segment = segment._replace(**mark.fields)
        segments.append(segment)
    return [*segments[:-1], segments[-1]._replace(space=whole.space)]


def _arrange_segments(regions: list[list[PrintedLine]]) -> Iterator[Segment | None]:
    waiting: list[Segment | None] = []
    is_open = False
    for region in regions:
        for role, lines in groupby((line for line in region if line.segments), attrgetter("role")):
            block = [s for line in lines for s in (*line.segments, PRINTED_LINE_END)]
            if role in (CATCHWORD, DROP_CAPITAL):
                block = [segment._replace(keep=role) for segment in block]
            if role:
                waiting += [*block, None]
            else:
                yield from block
                is_open = ends_in_open_word(block)
                if not is_open:
                    yield None
            if not is_open:
                yield from waiting
                waiting = []
    yield from (None, *waiting)


def _join_drop_capitals(lines: list[PrintedLine]) -> None:
    """Each moves to the line beside it, or else to the next, unless that line repeats it."""
    for index, capital in enumerate(lines):
        if capital.role != DROP_CAPITAL or len(capital.text) > 2:
            continue
        candidates = [line for line in (*lines[index:], *lines[:index]) if not line.role]
        box = capital.box
        if box:
            candidates.sort(key=lambda line: _measure_distance(box, line.box))
        if candidates and not candidates[0].text.startswith(capital.text):
            beside = candidates[0].segments[0]
            style = beside.style._replace(emphasis=frozenset())
            moved = [part._replace(style=style, line=beside.line) for part in capital.segments]
            candidates[0].segments[:0] = moved
            capital.segments.clear()


def _measure_distance(capital: Box, line: Box | None) -> float:
    return abs(line.left - capital.right) + abs(line.top - capital.top) if line else float("inf")
