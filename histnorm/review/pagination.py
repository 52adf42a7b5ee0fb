"""Which words make up each page. Pages are the source's own, and a long one comes in parts.

A reader gives a note's text after the paragraph that has its anchor, which may be pages later. So
each run has a *home*: a note's is the run of its anchor, and any other run is its own. A word is
shown on the page of its home.
"""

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


class Stretch(NamedTuple):
    """A run, or that part of it which lies between two offsets."""

    run: int
    start: int
    end: int


class BookPage(NamedTuple):
    """`label` is the source's number for it. `first` and `last` are words."""

    start: Edge
    label: str
    part: int
    parts: int
    first: int
    last: int


class Pagination:
    """`notes` has the runs of each note that is shown beside its anchor, by the anchor's run."""

    def __init__(self, text: ReviewText) -> None:
        self.text = text
        self._run_starts = np.array([run.start for run in text.runs] + [len(text.content)])
        self.run_of = self._run_starts.searchsorted(text.starts, "right") - 1
        self.notes = self._find_notes()
        self.homes = np.arange(len(text.runs))
        for anchor, runs in self.notes.items():
            self.homes[runs] = anchor
        self._is_note = self.homes[self.run_of] != self.run_of
        self.pages = list(self._cut_pages())
        self._headings = [
            number
            for number, run in enumerate(text.runs)
            if run.style.kind == HEADING and not run.style.aside
        ]

    def find_page_of(self, word: int) -> int:
        """The index of the page that shows this word."""
        home = int(self.homes[self.run_of[word]])
        offset = self._run_starts[home] if self._is_note[word] else self.text.starts[word]
        following = bisect_right(self.pages, Edge(home, offset), key=lambda page: page.start)
        return max(0, following - 1)

    def cover_run(self, run: int) -> Stretch:
        return Stretch(run, int(self._run_starts[run]), int(self._run_starts[run + 1]))

    def cover_page(self, number: int) -> Iterator[Stretch]:
        """All of a page but its notes."""
        page = self.pages[number]
        document = self.text.document_of(page.first)
        page_end = Edge(len(self.text.runs), 0)
        if number + 1 < len(self.pages):
            page_end = self.pages[number + 1].start
        last_run = min(page_end.run, len(self.text.runs) - 1)
        for run in range(page.start.run, last_run + 1):
            _, start, end = self.cover_run(run)
            if run == page_end.run:
                end = page_end.offset
            is_on_page = run < page_end.run or start < end
            is_note = self.homes[run] != run
            if is_on_page and not is_note and start < document.end:
                yield Stretch(run, max(start, page.start.offset), end)

    def cover_range(self, start: int, end: int) -> Iterator[Stretch]:
        first_run, last_run = self._run_starts.searchsorted([start, end], "right") - 1
        for run in range(first_run, last_run + 1):
            whole = self.cover_run(run)
            yield Stretch(run, max(whole.start, start), min(whole.end, end))

    def find_headings(self, word: int) -> list[tuple[int, int]]:
        """The offsets of the two nearest headings over a word, such as its act's and scene's."""
        document = self.text.document_of(word)
        earlier = self._headings[: bisect_right(self._headings, self.run_of[word])]
        found: list[tuple[int, int]] = []
        level = None
        for number in reversed(earlier):
            run = self.text.runs[number]
            if run.start < document.start or len(found) == 2:
                break
            if level is None or run.style.level < level:
                level = run.style.level
                found.insert(0, self._find_paragraph(run.start))
        return found

    def _find_paragraph(self, offset: int) -> tuple[int, int]:
        start = self.text.content.rfind(PARAGRAPH, 0, offset) + 1
        end = self.text.content.find(PARAGRAPH, offset)
        return start, min(end, start + HEADING_CHARACTERS)

    def _find_notes(self) -> dict[int, list[int]]:
        """A note and its anchor have the same number, `aside`, within their document."""
        word_counts = np.bincount(self.run_of, minlength=len(self.text.runs))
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
            if aside in anchors and word_counts[runs].sum() <= LONGEST_NOTE
        }

    def _cut_pages(self) -> Iterator[BookPage]:
        home_of_word = self.homes[self.run_of]
        offsets = np.where(self._is_note, self._run_starts[home_of_word], self.text.starts)
        in_order = np.lexsort((offsets, home_of_word))  # the words, with each note at its anchor
        openers = self._find_openers()
        cuts = home_of_word[in_order].searchsorted(openers[1:])
        for opener, words in zip(openers, np.split(in_order, cuts), strict=True):
            if not len(words):
                continue
            run = self.text.runs[opener]
            parts = self._cut_parts(words)
            for number, part in enumerate(parts, 1):
                first = int(part[0])
                start = Edge(opener, run.start) if number == 1 else self._find_edge_before(first)
                yield BookPage(start, run.page, number, len(parts), first, last=int(part[-1]))

    def _find_openers(self) -> list[int]:
        """The runs with which a document or a page of the source begins."""
        runs = self.text.runs
        without_notes = np.flatnonzero(self.homes == np.arange(len(runs))).tolist()
        openers = without_notes[:1]
        for before, run in pairwise(without_notes):
            if runs[run].document != runs[before].document or runs[run].page != runs[before].page:
                openers.append(run)
        return openers

    def _cut_parts(self, words: np.ndarray) -> list[np.ndarray]:
        """Of about one size, and cut at a paragraph, sentence or line if one is near."""
        count = ceil(len(words) / PART_WORDS) if len(words) > LONGEST_PAGE else 1
        size = len(words) / count
        leeway = int(size / 4)
        cuts = []
        for part in range(1, count):
            even_cut = round(size * part)
            near = range(even_cut - leeway, even_cut + leeway)
            outside_notes = [at for at in near if not self._is_note[words[at - 1 : at + 1]].any()]
            outside_notes.sort(key=lambda at: abs(at - even_cut))  # of equal breaks, the nearest
            if outside_notes:
                cuts.append(max(outside_notes, key=lambda at: self._rate_break(words[at])))
        return np.split(words, cuts)

    def _rate_break(self, word: int) -> tuple[bool, ...]:
        """How well a part can start with this word. The first criterion weighs most."""
        gap = self.text.gap_before(word)
        after_title = self.text.runs[self.run_of[word - 1]].style.kind in (HEADING, SPEAKER)
        is_paragraph = bool(PARAGRAPH_BREAK.search(gap))
        return not after_title, is_paragraph, self.text.starts_sentence(word), "\n" in gap

    def _find_edge_before(self, word: int) -> Edge:
        """Closing marks stay on the page before a word, and opening ones come with it."""
        run = int(self.run_of[word])
        opening = re.split(r"\s", self.text.gap_before(word))[-1]
        return Edge(run, max(self.text.runs[run].start, int(self.text.starts[word]) - len(opening)))


@lru_cache(1)
def paginate(text: ReviewText) -> Pagination:
    return Pagination(text)
