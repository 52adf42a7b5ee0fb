"""What passes between a format and the normalizer: passages go out, and decisions come back."""

import re
from bisect import bisect_right
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, chain
from typing import Any, NamedTuple
from unicodedata import normalize

from histnorm.data.spelling import LINE_END
from histnorm.data.tokenizer import BREAK, OPEN_WORD
from histnorm.formats.reasons import BY_MODEL, UNJUDGED, Reason
from histnorm.formats.structure import HEADING, PROSE, Anchor, Style

WINDOW_CHARACTERS = 100_000  # characters; a longer passage is handed over in pieces that overlap
MARGIN = 3_000  # characters on either side of such a piece: more than any system's context
UNNAMED_LANGUAGE = "mis"  # ISO 639's code for a language that has none

CARET = "^"  # readers put it before a word's superscript letters: y^e
COLON_AT_LINE_END = re.compile(rf":(?<=\S:)[ \t]*(?:\r\n?|\n|{LINE_END}[ {LINE_END}]*)[ \t]*(?=\S)")


class Segment(NamedTuple):
    """A stretch of text from one place in the source."""

    text: str
    place: Any = None  # the way back to it, in whatever form the format's writer needs
    token: bool = False  # one of the format's own tokens, which is never joined to another
    space: str = ""  # what follows it in reading, but not in the source
    language: str = ""  # a language tag, where the source marks one
    keep: str = ""  # why words that touch it are to be left alone
    pair: tuple[str, str] | None = None  # the original and normalization that the source gives
    style: Style = Style()
    page: str = ""  # as the source numbers it
    line: str = ""  # likewise
    offset: int = 0  # where its text starts, for `Format.locate`
    anchor: Anchor | None = None  # what belongs here, and is read later
    abbreviation: str = ""  # what the source writes, if the text is its expansion
    raised: tuple[str, ...] = ()  # the letters after each caret that the reader has put in
    may_break_word: bool = False  # a line ends here, perhaps inside a word and without a hyphen
    whole: "LongSegment | None" = None  # set by `windows` on the parts of a long segment


class LongSegment:
    """A segment that is longer than a window, and what has been made of its parts so far."""

    def __init__(self, segment: Segment) -> None:
        self.segment = segment
        self.begin()

    def begin(self) -> None:
        self.texts: list[str] = []
        self.reached = 0  # in the segment's text
        self.weakest: Decision | None = None

    def parts(self) -> Iterator[Segment]:
        """Their offsets count in the segment's text."""
        text = self.segment.text
        part = self.segment._replace(token=False, whole=self)
        for at in range(0, len(text), MARGIN):
            space = self.segment.space if at + MARGIN >= len(text) else ""
            yield part._replace(text=text[at : at + MARGIN], space=space, offset=at)


PRINTED_LINE_END = Segment("\n", may_break_word=True)


class Passage:
    """Segments that are read in one go, such as a paragraph. Offsets count in `text`.

    Only words that start in the `own` segments are decided; the others are there as context.
    `language` is the main language of the document, if it says.
    """

    def __init__(
        self, segments: Sequence[Segment], own: range | None = None, language: str = ""
    ) -> None:
        self.segments = segments
        self.language = language
        self.own = range(len(segments)) if own is None else own
        texts = [segment.text + segment.space for segment in segments]
        self.text = "".join(texts)
        self.starts = [0, *accumulate(map(len, texts))]
        self.start = self.starts[self.own.start]
        self.stop = self.starts[self.own.stop]

    @property
    def kind(self) -> str:
        """Of its first words. Verse may follow prose in one passage; each segment's style says."""
        own = self.segments[self.own.start : self.own.stop]
        return next((segment.style.kind for segment in own if segment.text.strip()), PROSE)

    @property
    def goes_on(self) -> bool:
        return self.own.stop < len(self.segments)

    def stretches(self) -> Iterator[tuple[int, int, bool]]:
        """The start and end of each of the format's own tokens (True), and of the text between."""
        at = 0
        for segment, start in zip(self.segments, self.starts, strict=False):
            if segment.token:
                if start > at and not self.text[at:start].isspace():
                    yield at, start, False
                at = start + len(segment.text)
                yield start, at, True
        yield at, len(self.text), False

    def segment_at(self, offset: int) -> Segment:
        return self.segments[bisect_right(self.starts, offset) - 1]

    def list_raised(self, start: int, end: int) -> list[str]:
        """The runs of superscript letters for which a reader has put a caret in here."""
        return [run for segment, _, _ in self.parts(start, end) for run in segment.raised]

    def find_possible_breaks(self) -> dict[int, int]:
        """The ends of lines that may lie inside a word, as the end of each by its start.

        Early printers often set no hyphen there, and scribes set a colon.
        """
        text = self.text
        breaks = {}
        for segment, start in zip(self.segments, self.starts, strict=False):
            if segment.may_break_word:
                end = start
                while text[end : end + 1].isspace():
                    end += 1
                while text[start - 1 : start].isspace():
                    start -= 1
                breaks[start] = end
        for colon in COLON_AT_LINE_END.finditer(text):
            neighbours = self.segment_at(colon.start() - 1), self.segment_at(colon.end())
            if not any(segment.token for segment in neighbours):
                breaks[colon.start()] = colon.end()
        return breaks

    def touched(self, start: int, end: int) -> range:
        """The segments that hold these characters."""
        return range(bisect_right(self.starts, start) - 1, bisect_right(self.starts, end - 1))

    def parts(self, start: int, end: int) -> Iterator[tuple[Segment, int, int]]:
        """Each segment whose text has some of these characters, with their start and end."""
        for index in self.touched(start, end):
            segment = self.segments[index]
            low = max(start, self.starts[index])
            high = min(end, self.starts[index] + len(segment.text))
            if low < high:
                yield segment, low, high

    def given_spans(self) -> list[tuple[int, int]]:
        """Where the source gives normalizations. An empty one was merged into the one before."""
        spans: list[tuple[int, int]] = []
        for segment, start in zip(self.segments, self.starts, strict=False):
            if not (segment.pair and segment.text):
                continue
            end = start + len(segment.text)
            if spans and not segment.pair[1] and any(map(str.isalpha, segment.text)):
                gap = self.text[spans[-1][1] : start]
                if not BREAK.sub("", gap).strip():
                    start, _ = spans.pop()
            spans.append((start, end))
        return spans

    def expanded_spans(self) -> list[tuple[int, int]]:
        """Where the text is an expansion that the source gives."""
        return [
            (start, start + len(segment.text))
            for segment, start in zip(self.segments, self.starts, strict=False)
            if segment.abbreviation and segment.text and self.start <= start < self.stop
        ]

    def as_written(self, start: int, end: int) -> str:
        """These characters, with the source's abbreviations in place of their expansions."""
        parts = self.parts(start, end)
        return join_lines("".join(s.abbreviation or self.text[low:high] for s, low, high in parts))

    def sides(self, start: int, end: int) -> tuple[str, str]:
        """These characters as they stand, and with the normalizations that the source gives."""
        pairs = []
        for index in self.touched(start, end):
            segment = self.segments[index]
            own = self.text[max(start, self.starts[index]) : min(end, self.starts[index + 1])]
            if segment.pair:
                space = own[len(segment.text) :]
                pairs.append((segment.pair[0] + space, segment.pair[1] + space))
            else:
                pairs.append((own, own))
        old, new = (join_lines("".join(side)) for side in zip(*pairs, strict=True))
        return old, new


class Decision(NamedTuple):
    """What becomes of a passage's `text[start:end]`. The two spellings have no line breaks."""

    start: int
    end: int
    original: str
    normalized: str
    confidence: float
    reason: str
    alternatives: tuple[tuple[str, float], ...] = ()
    only_expanded: bool = False  # an abbreviation is written out, and nothing else changes

    @property
    def changed(self) -> bool:
        """Composing a letter with its accent is no change."""
        if self.normalized == self.original:
            return False
        return self.normalized != normalize("NFC", self.original)

    @property
    def by_model(self) -> bool:
        """Neither an exception nor protected."""
        return self.reason in BY_MODEL

    @property
    def checked(self) -> bool:
        return self.reason == Reason.CHECKED

    @property
    def is_a_reading(self) -> bool:
        """Whether a format that gives every token a normalization should give this one."""
        return self.changed or self.reason not in UNJUDGED


Decided = tuple[Passage, list[Decision]]


def join_lines(text: str) -> str:
    """With its broken words whole, and single spaces."""
    return text if text.isalpha() else " ".join(BREAK.sub("", text).split())


def windows(segments: Iterable[Segment | None], language: str = "") -> Iterator[Passage]:
    """Passages of bounded size. None ends one; a longer run is cut, with context on both sides."""
    held: list[Segment] = []
    first = 0  # the segments before it are context
    size = 0
    for segment in chain(segments, [None]):
        if segment is None:
            if len(held) > first:
                yield Passage(held, range(first, len(held)), language)
            held = []
            first = 0
            size = 0
            continue
        is_long = len(segment.text) > WINDOW_CHARACTERS and not segment.pair
        for part in LongSegment(segment).parts() if is_long else (segment,):
            held.append(part)
            size += len(part.text) + 1
            stop = _find_margin_start(held, len(held)) if size > WINDOW_CHARACTERS else 0
            if stop > first:
                yield Passage(held, range(first, stop), language)
                start = _find_margin_start(held, stop)
                held = held[start:]
                first = stop - start
                size = 0


def ends_in_open_word(segments: Sequence[Segment]) -> bool:
    end = "".join(segment.text[-40:] + segment.space for segment in segments[-12:])
    return bool(OPEN_WORD.match(end))


def keep_broken_words_together(segments: Iterable[Segment | None]) -> Iterator[Segment | None]:
    """A passage does not end inside a word, as where each printed line is a paragraph."""
    recent: deque[Segment] = deque(maxlen=12)
    for segment in segments:
        if segment:
            if segment.text.strip():
                recent.append(segment)
        elif ends_in_open_word(list(recent)):
            segment = Segment(LINE_END)
        else:
            recent.clear()
        yield segment


def postpone_interruptions(
    segments: Iterable[Segment | None], kinds: tuple[str, ...]
) -> Iterator[Segment | None]:
    """Text of these kinds between the halves of a broken word is read after that word's passage."""
    recent: deque[Segment] = deque(maxlen=12)  # of the text that is not postponed
    postponed: list[Segment | None] = []
    is_interrupted = False
    for segment in segments:
        # Spaces and the ends of passages go with the text before them.
        if segment and segment.text.strip():
            is_interrupted = segment.style.kind in kinds and (
                is_interrupted or _interrupts_word(segment, recent)
            )
            if not is_interrupted:
                recent.append(segment)
        if is_interrupted:
            postponed.append(segment)
            continue
        yield segment
        if postponed and not segment and not ends_in_open_word(list(recent)):
            yield from [*postponed, None]
            postponed = []
    yield from [None, *postponed]


def _interrupts_word(segment: Segment, recent: deque[Segment]) -> bool:
    """A "heading" in lower case is the word's second half, which OCR has mislabelled."""
    kind = segment.style.kind
    if not recent or recent[-1].style.kind == kind:
        return False
    is_second_half = kind == HEADING and segment.text.lstrip()[0].islower()
    return not is_second_half and ends_in_open_word(list(recent))


def _find_margin_start(segments: list[Segment], index: int) -> int:
    size = 0
    while index and size < MARGIN:
        index -= 1
        size += len(segments[index].text) + 1
    return index
