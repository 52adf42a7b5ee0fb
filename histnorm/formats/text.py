"""Running text. Everything between the words is kept exactly."""

import re
from collections.abc import Iterable, Iterator

from histnorm.data.pair_tables import PairTable, read_pair_table
from histnorm.data.sheets import Sheet
from histnorm.data.tokenizer import HYPHEN
from histnorm.formats.base import Format
from histnorm.formats.passages import MARGIN, Decided, Passage, Segment, windows
from histnorm.formats.rewriting import rewritten
from histnorm.formats.structure import Location

BLANK_LINES = re.compile(r"(?:\n|\r(?!\n))[ \t]*+[\r\n][ \t\r\n]*+(?=\S)")
# Between the halves of a word there may stand a catchword, a page number and blank lines.
OPEN_HYPHEN = re.compile(rf"{HYPHEN}[ \t]*(?:[\r\n\f]\s*+[^\r\n]{{0,60}}+){{0,3}}\Z")
HYPHEN_REACH = 300
PAGE_BREAK = "\f"
ON_ONE_PAGE = re.compile(r"[^\f]*\f|[^\f]+")


class PlainText(Format):
    """A passage is a paragraph."""

    name = "text"
    suffixes = (".txt",)
    plain = True

    def passages(self) -> Iterator[Passage]:
        is_paged = PAGE_BREAK in self.source.head()
        return windows(_number_lines(_cut_segments(self.source.chunks()), is_paged))

    def locate(self, passage: Passage, start: int, end: int) -> Location:
        index = passage.touched(start, end).start
        segment = passage.segments[index]
        line = int(segment.line) + _count_line_ends(passage.text, passage.starts[index], start)
        origin = segment.place - passage.starts[index]
        return Location(segment.page, str(line), origin + start, origin + end)

    def write(self, decided: Iterable[Decided]) -> Iterator[bytes]:
        return self.encoded(rewrite(decided))

    def pairs(self) -> PairTable:
        return read_pair_table(Sheet(self.source), self.options.columns)


def split_paragraphs(chunks: Iterable[str]) -> Iterator[Passage]:
    """They make up the whole text. Each segment's place is its offset in it."""
    return windows(_cut_segments(chunks))


def rewrite(decided: Iterable[Decided]) -> Iterator[str]:
    ahead = 0  # how far the last word reached into this passage
    for passage, decisions in decided:
        yield rewritten(passage.text, decisions, passage.start + ahead, passage.stop)
        ahead = 0
        if decisions and decisions[-1].normalized != decisions[-1].original:
            ahead = max(0, decisions[-1].end - passage.stop)


def _number_lines(segments: Iterable[Segment | None], is_paged: bool) -> Iterator[Segment | None]:
    """Each with the page and the line on which it starts. A form feed ends a page."""
    page = 1
    line = 1
    ends_in_return = False
    for segment in segments:
        if not segment:
            yield None
            continue
        place = segment.place
        for text in ON_ONE_PAGE.findall(segment.text) if is_paged else [segment.text]:
            if ends_in_return and text[0] == "\n":  # one line end, in two segments
                line -= 1
            yield Segment(text, place, page=str(page) if is_paged else "", line=str(line))
            place += len(text)
            if text.endswith(PAGE_BREAK):
                page += 1
            line += _count_line_ends(text, 0, len(text))
            ends_in_return = text[-1] == "\r"


def _count_line_ends(text: str, start: int, end: int) -> int:
    returns = text.count("\r", start, end)
    if returns:
        returns -= text.count("\r\n", start, end)
    return text.count("\n", start, end) + returns


def _cut_segments(chunks: Iterable[str]) -> Iterator[Segment | None]:
    """Cut by the distance from the paragraph's start, so that the rest of the file has no say."""
    text = ""
    offset = 0

    def pieces(start: int, stop: int) -> Iterator[Segment]:
        for at in range(start, stop, MARGIN):
            yield Segment(text[at : min(stop, at + MARGIN)], offset + at)

    for chunk in chunks:
        text += chunk
        start = 0
        for blank in BLANK_LINES.finditer(text):
            if not OPEN_HYPHEN.search(text, max(start, blank.start() - HYPHEN_REACH), blank.end()):
                yield from pieces(start, blank.end())
                yield None
                start = blank.end()
        stop = start + max(0, (len(text) - start) // MARGIN - 1) * MARGIN
        yield from pieces(start, stop)
        text = text[stop:]
        offset += stop
    yield from pieces(0, len(text))
