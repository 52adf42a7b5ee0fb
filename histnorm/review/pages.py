"""The text in pages, which is all of it that the browser ever holds."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import lru_cache

from histnorm.review.session import Session
from histnorm.review.text import PARAGRAPH, Text
from histnorm.review.views import LONGEST_SHOWN, Json, readable, word_view

PAGE_WORDS = 250  # and up to half as many more, to end with a paragraph, line or sentence
LONGEST_VERSE = 64  # characters; a paragraph with a longer line is prose, and is set anew
LINE_BREAK = re.compile(r"(\s*[\r\n\f\u2028\u2029]\s*)")
PARAGRAPH_BREAK = re.compile(rf"{PARAGRAPH}|\n\s*\n")
Line = list[str | Json]  # words, and what stands between them


def page(session: Session, word: int) -> Json:
    """The page that has this word."""
    text, starts = session.text, _page_starts(session.text)
    number = bisect_right(starts, word) - 1
    first, stop = starts[number : number + 2]
    paragraphs: list[list[Line]] = [[[]]]
    for part in _parts(session, first, stop):
        if part == " " or not isinstance(part, str):  # nearly all
            paragraphs[-1][-1].append(part)
        elif not LINE_BREAK.fullmatch(part):
            paragraphs[-1][-1].append(readable(part))
        elif PARAGRAPH_BREAK.search(part):
            paragraphs.append([[]])
        else:
            paragraphs[-1].append([])
    return {
        "document": text.document_of(first).name,
        "number": number + 1,
        "pages": len(starts) - 1,
        "previous": starts[number - 1] if number else None,
        "next": stop if stop < len(text) else None,
        "paragraphs": [_set(lines) for lines in paragraphs if any(lines)],
    }


def page_start(text: Text, number: int) -> int:
    starts = _page_starts(text)
    return starts[min(max(number, 1), len(starts) - 1) - 1]


def _parts(session: Session, first: int, stop: int) -> Iterator[str | Json]:
    text, document = session.text, session.text.document_of(first)
    at, was_broken = _page_edge(text, first, document.start), False

    def gap(end: int) -> Iterator[str]:
        """A word that was broken over two lines is shown whole, and the line ends after it."""
        between = text.content[at:end][-LONGEST_SHOWN:]
        return filter(None, LINE_BREAK.split(between.replace(" ", "\n", was_broken)))

    for word in range(first, stop):
        span = session.rulings.span(word)
        start, end = text.starts[word], text.ends[span.stop - 1]
        if span.first == word:
            yield from gap(start)
            yield word_view(session, span)
        at, was_broken = end, bool(LINE_BREAK.search(text.content, text.starts[span.first], end))
    last = stop == document.words.stop
    yield from gap(document.end if last else _page_edge(text, stop, document.start))


def _set(lines: list[Line]) -> list[Line]:
    lengths = (sum(len(p if isinstance(p, str) else p["original"]) for p in row) for row in lines)
    if max(lengths) > LONGEST_VERSE:
        return [[part for row in lines if row for part in (*row, " ")]]
    return list(filter(None, lines))


@lru_cache(1)
def _page_starts(text: Text) -> list[int]:
    """The first word of each page, and then the number of words."""

    def fitness(word: int) -> tuple[bool, ...]:
        gap = text.gap_before(word)
        return (
            bool(PARAGRAPH_BREAK.search(gap)),
            text.starts_sentence(word),
            bool(LINE_BREAK.search(gap)),
        )

    starts = []
    for words in (document.words for document in text.documents):
        while words:
            starts.append(words.start)
            ends = words[PAGE_WORDS : PAGE_WORDS * 3 // 2]
            words = range(
                max(ends, key=fitness) if words[PAGE_WORDS * 3 // 2 :] else words.stop, words.stop
            )
    return [*starts, len(text)]


def _page_edge(text: Text, word: int, document_start: int) -> int:
    """Closing marks stay on the page before a word, and opening ones come with it."""
    if not word or text.ends[word - 1] <= document_start:
        return document_start
    return int(text.starts[word]) - len(re.split(r"\s", text.gap_before(word))[-1])
