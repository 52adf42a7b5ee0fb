"""Which words make up each page. Pages are the source's own, and a long one comes in parts."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise
from math import ceil
from typing import NamedTuple

import numpy as np

from histnorm.formats.structure import HEADING, SPEAKER
from histnorm.review.text import PARAGRAPH, ReviewText

LONGEST_PAGE = 450  # words
PART_WORDS = 300  # in each part of a longer one, give or take a half
LONGEST_NOTE = 150  # words; a longer note stands in the text, and not beside its anchor
HEADING_CHARACTERS = 200  # that are read for a running heading
PARAGRAPH_BREAK = re.compile(rf"{PARAGRAPH}|\n\s*\n")


class Edge(NamedTuple):
    """A point in the text. Several runs may start at one offset, since an anchor has no length."""

    run: int
    offset: int


class Page(NamedTuple):
    """`label` is the source's number for it. `first` and `last` are words."""

    start: Edge
    label: str
    part: int
    parts: int
    first: int
    last: int


class Layout:
    """`notes` has the runs of each note that is shown beside its anchor, by the anchor's run."""

    def __init__(self, text: ReviewText) -> None:
        self.text = text
        self._run_starts = np.array([run.start for run in text.runs] + [len(text.content)])
        self.run_of = self._run_starts.searchsorted(text.starts, "right") - 1
        self.notes = self._notes()
        # A note's words are paged with its anchor, which is their home.
        self.homes = np.arange(len(text.runs))
        for anchor, runs in self.notes.items():
            self.homes[runs] = anchor
        self._is_note = self.homes[self.run_of] != self.run_of
        self.pages = list(self._pages())
        self._headings = [
            number
            for number, run in enumerate(text.runs)
            if run.style.kind == HEADING and not run.style.aside
        ]

    def number_of(self, word: int) -> int:
        """Of the page that shows this word, from 0."""
        home = int(self.homes[self.run_of[word]])
        offset = self._run_starts[home] if self._is_note[word] else self.text.starts[word]
        following = bisect_right(self.pages, Edge(home, offset), key=lambda page: page.start)
        return max(0, following - 1)

    def extent(self, run: int) -> tuple[int, int]:
        return int(self._run_starts[run]), int(self._run_starts[run + 1])

    def stretches(self, number: int) -> Iterator[tuple[int, int, int]]:
        """The runs of a page but for its notes, each with the start and end of its share."""
        page = self.pages[number]
        document = self.text.document_of(page.first)
        end = Edge(len(self.text.runs), 0)
        if number + 1 < len(self.pages):
            end = self.pages[number + 1].start
        for run in range(page.start.run, min(end.run + 1, len(self.text.runs))):
            low, high = self.extent(run)
            if run == end.run:
                high = end.offset
            has_begun = run < end.run or low < high
            if self.homes[run] == run and has_begun and low < document.end:
                yield run, max(low, page.start.offset), high

    def stretches_between(self, start: int, end: int) -> Iterator[tuple[int, int, int]]:
        first, last = self._run_starts.searchsorted([start, end], "right") - 1
        for run in range(first, last + 1):
            low, high = self.extent(run)
            yield run, max(low, start), min(high, end)

    def headings_over(self, word: int) -> list[tuple[int, int]]:
        """The start and end of the heading that this word stands under, after the next higher's."""
        document = self.text.document_of(word)
        found: list[tuple[int, int]] = []
        level = None
        for run in reversed(self._headings[: bisect_right(self._headings, self.run_of[word])]):
            start, _ = self.extent(run)
            if start < document.start or len(found) == 2:
                break
            if level is None or self.text.runs[run].style.level < level:
                level = self.text.runs[run].style.level
                found.insert(0, self._paragraph_at(start))
        return found

    def _paragraph_at(self, offset: int) -> tuple[int, int]:
        start = self.text.content.rfind(PARAGRAPH, 0, offset) + 1
        return start, min(self.text.content.find(PARAGRAPH, offset), start + HEADING_CHARACTERS)

    def _notes(self) -> dict[int, list[int]]:
        sizes = np.bincount(self.run_of, minlength=len(self.text.runs))
        anchors: dict[tuple[str, int], int] = {}
        asides = defaultdict(list)
        for number, run in enumerate(self.text.runs):
            if run.style.aside:
                asides[run.document, run.style.aside].append(number)
            elif run.anchor:
                anchors.setdefault((run.document, run.anchor.aside), number)
        return {
            anchors[aside]: runs
            for aside, runs in asides.items()
            if aside in anchors and sizes[runs].sum() <= LONGEST_NOTE
        }

    def _pages(self) -> Iterator[Page]:
        runs = self.text.runs
        homes = self.homes[self.run_of]
        offsets = np.where(self._is_note, self._run_starts[homes], self.text.starts)
        in_order = np.lexsort((offsets, homes))
        flow = np.flatnonzero(self.homes == np.arange(len(runs))).tolist()
        openers = flow[:1] + [
            run
            for before, run in pairwise(flow)
            if (runs[run].document, runs[run].page) != (runs[before].document, runs[before].page)
        ]
        sections = np.split(in_order, homes[in_order].searchsorted(openers[1:]))
        for opener, words in zip(openers, sections, strict=True):
            parts = self._parts(words) if len(words) else []
            for number, part in enumerate(parts):
                first = int(part[0])
                start = self._edge_before(first) if number else Edge(opener, runs[opener].start)
                yield Page(start, runs[opener].page, number + 1, len(parts), first, int(part[-1]))

    def _parts(self, words: np.ndarray) -> list[np.ndarray]:
        """Of about one size, and cut at a paragraph, sentence or line if one is near."""
        count = ceil(len(words) / PART_WORDS) if len(words) > LONGEST_PAGE else 1
        size = len(words) / count
        cuts = []
        for middle in (round(size * part) for part in range(1, count)):
            near = range(middle - int(size / 4), middle + int(size / 4))
            possible = [at for at in near if not self._is_note[words[at - 1 : at + 1]].any()]
            possible.sort(key=lambda at: abs(at - middle))
            if possible:
                cuts.append(max(possible, key=lambda at: self._strength_of_break(words[at])))
        return np.split(words, cuts)

    def _strength_of_break(self, word: int) -> tuple[bool, ...]:
        gap = self.text.gap_before(word)
        after_title = self.text.runs[self.run_of[word - 1]].style.kind in (HEADING, SPEAKER)
        is_paragraph = bool(PARAGRAPH_BREAK.search(gap))
        return not after_title, is_paragraph, self.text.starts_sentence(word), "\n" in gap

    def _edge_before(self, word: int) -> Edge:
        """Closing marks stay on the page before a word, and opening ones come with it."""
        run = int(self.run_of[word])
        opening = re.split(r"\s", self.text.gap_before(word))[-1]
        return Edge(run, max(self.text.runs[run].start, int(self.text.starts[word]) - len(opening)))


@lru_cache(1)
def layout_of(text: ReviewText) -> Layout:
    return Layout(text)
