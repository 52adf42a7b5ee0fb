"""The text of a scanned page, from its regions and lines. PAGE XML and ALTO share this."""

import re
from abc import abstractmethod
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import groupby
from operator import attrgetter
from typing import NamedTuple

from histnorm.files import Source
from histnorm.formats.base import FormatOptions
from histnorm.formats.earlier import EarlierNormalizations
from histnorm.formats.markup import Node, TreeFormat
from histnorm.formats.passages import (
    PRINTED_LINE_END,
    Decided,
    Passage,
    Segment,
    ends_in_open_word,
    windows,
)
from histnorm.formats.rewriting import Edit, edits_in

DROP_CAPITAL, CATCHWORD, ASIDE = "drop capital", "catchword", "aside"
# By the labels of PAGE, Transkribus and SegmOnto.
ROLES = {
    DROP_CAPITAL: "drop.?cap|initial",
    CATCHWORD: "catch|quire|signature.?mark",
    ASIDE: "header|footer|running|number|margin|footnote|caption",
}


class Box(NamedTuple):
    """The edges that tell which line a drop capital begins."""

    left: float
    top: float
    right: float


class Line(NamedTuple):
    """`role` is one of `ROLES`, or empty in the main text."""

    segments: list[Segment]
    role: str
    box: Box | None

    @property
    def text(self) -> str:
        return "".join(segment.text for segment in self.segments).strip()


class ScannedFormat(TreeFormat):
    """A segment's place is the element that holds its text, and its offset in that text."""

    def __init__(self, source: Source, options: FormatOptions) -> None:
        super().__init__(source, options)
        self.earlier = EarlierNormalizations(source.name, self.stored)

    @abstractmethod
    def stored(self, element: Node) -> str | None:
        """The normalization that the element already has."""

    def reconcile(self, decided: Iterable[Decided]) -> Iterator[Decided]:
        return self.earlier.reconcile(decided)

    def changes(self, decided: Iterable[Decided]) -> dict[Node, list[Edit]]:
        """The edits to each element's text."""
        changes: dict[Node, list[Edit]] = defaultdict(list)
        for segment, edit, _ in edits_in(decided):
            element, offset = segment.place
            changes[element].append(edit.moved(offset))
        return {element: [] for element in self.earlier.outdated} | changes

    def is_open(self, element: Node) -> bool:
        """Whether its normalization is ours to write."""
        return element in self.earlier.outdated or self.stored(element) is None


def role_of(*labels: str) -> str:
    return next(
        (role for role, words in ROLES.items() if re.search(words, " ".join(labels), re.I)), ""
    )


def page_passages(regions: Iterable[Iterable[Line]]) -> Iterator[Passage]:
    """A passage is a region. A broken word goes on in the next, past whatever stands aside."""
    filled = [[line for line in region if line.text] for region in regions]
    _join_drop_capitals(lines := [line for region in filled for line in region])
    languages = Counter[str]()
    for segment in (segment for line in lines for segment in line.segments):
        languages[segment.language] += len(segment.text)
    return windows(_segments(filled), max(languages, key=languages.__getitem__, default=""))


def _segments(regions: list[list[Line]]) -> Iterator[Segment | None]:
    waiting, is_open = list[Segment | None](), False
    for region in regions:
        for role, lines in groupby((line for line in region if line.segments), attrgetter("role")):
            block = [s for line in lines for s in (*line.segments, PRINTED_LINE_END)]
            if role in (CATCHWORD, DROP_CAPITAL):
                block = [segment._replace(keep=role) for segment in block]
            if role:
                waiting += [*block, None]
            else:
                yield from block
                if not (is_open := ends_in_open_word(block)):
                    yield None
            if not is_open:
                yield from waiting
                waiting = []
    yield from (None, *waiting)


def _join_drop_capitals(lines: list[Line]) -> None:
    """Each moves to the line beside it, or else to the next, unless that line repeats it."""
    for index, capital in enumerate(lines):
        if capital.role != DROP_CAPITAL or len(capital.text) > 2:
            continue
        candidates = [line for line in (*lines[index:], *lines[:index]) if not line.role]
        if box := capital.box:
            candidates.sort(key=lambda line: _distance(box, line.box))
        if candidates and not candidates[0].text.startswith(capital.text):
            candidates[0].segments[:0] = capital.segments
            capital.segments.clear()


def _distance(capital: Box, line: Box | None) -> float:
    return abs(line.left - capital.right) + abs(line.top - capital.top) if line else float("inf")
