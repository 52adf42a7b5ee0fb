"""Running text. Everything between the words is kept exactly."""

import re
from collections.abc import Iterable, Iterator

from histnorm.data.pair_tables import PairTable, read_pair_table
from histnorm.data.sheets import Sheet
from histnorm.data.tokenizer import HYPHEN
from histnorm.formats.base import Format
from histnorm.formats.passages import MARGIN, Decided, Passage, Segment, windows
from histnorm.formats.rewriting import rewritten

BLANK_LINES = re.compile(r"(?:\n|\r(?!\n))[ \t]*+[\r\n][ \t\r\n]*+(?=\S)")
# Between the halves of a word there may stand a catchword, a page number and blank lines.
OPEN_HYPHEN = re.compile(rf"{HYPHEN}[ \t]*(?:[\r\n\f]\s*+[^\r\n]{{0,60}}+){{0,3}}\Z")
HYPHEN_REACH = 300


class Text(Format):
    """A passage is a paragraph."""

    name = "text"
    suffixes = (".txt",)
    plain = True

    def passages(self) -> Iterator[Passage]:
        return paragraphs(self.source.chunks())

    def write(self, decided: Iterable[Decided]) -> Iterator[bytes]:
        return self.encoded(rewrite(decided))

    def pairs(self) -> PairTable:
        return read_pair_table(Sheet(self.source), self.options.columns)


def paragraphs(chunks: Iterable[str]) -> Iterator[Passage]:
    """They make up the whole text. Each segment's place is its offset in it."""
    return windows(_segments(chunks))


def rewrite(decided: Iterable[Decided]) -> Iterator[str]:
    ahead = 0  # how far the last word reached into this passage
    for passage, decisions in decided:
        yield rewritten(passage.text, decisions, passage.start + ahead, passage.stop)
        ends = [last.end for last in decisions[-1:] if last.normalized != last.original]
        ahead = max([passage.stop, *ends]) - passage.stop


def _segments(chunks: Iterable[str]) -> Iterator[Segment | None]:
    """Cut by the distance from the paragraph's start, so that the rest of the file has no say."""
    text, offset = "", 0

    def pieces(start: int, stop: int) -> Iterator[Segment]:
        for at in range(start, stop, MARGIN):
            yield Segment(text[at : min(stop, at + MARGIN)], offset + at)

    for chunk in chunks:
        text, start = text + chunk, 0
        for blank in BLANK_LINES.finditer(text):
            if not OPEN_HYPHEN.search(text, max(start, blank.start() - HYPHEN_REACH), blank.end()):
                yield from pieces(start, blank.end())
                yield None
                start = blank.end()
        stop = start + max(0, (len(text) - start) // MARGIN - 1) * MARGIN
        yield from pieces(start, stop)
        text, offset = text[stop:], offset + stop
    yield from pieces(0, len(text))
