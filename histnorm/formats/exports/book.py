"""Tokens set as a book: in blocks and lines, with emphasis, page numbers and notes."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from html import escape

from histnorm.formats.exports.sentences import OutputSentence, OutputToken
from histnorm.formats.passages import Passage, Segment
from histnorm.formats.reasons import Reason
from histnorm.formats.structure import FORME_WORK, SUPERSCRIPT, Anchor, Style

Tags = tuple[str, str]  # what comes before something, and what after
Piece = str | Anchor


class Book(ABC):
    """The walk through the tokens. A subclass gives the markup.

    A note is read after its anchor, so from the first anchor on the text waits for its end.
    """

    line_break: str  # between the lines of any block but verse, and between a note's paragraphs

    def __init__(self) -> None:
        self._main: list[Piece] = []
        self._anchored: dict[int, list[Piece]] = {}  # the text of each anchor so far
        self._pieces = self._main  # which are being added to
        self._block: tuple[int, str, int, int] | None = None
        self._block_end = ""
        self._line_end = ""
        self._emphasis: frozenset[str] = frozenset()
        self._space = ""  # after the last token
        self._page = ""
        self._pages_seen: set[str] = set()
        self._passage: Passage | None = None
        self._anchors_ahead: list[tuple[int, Anchor]] = []  # in that passage, the last first

    @abstractmethod
    def mark_up_word(self, token: OutputToken) -> str: ...

    @abstractmethod
    def mark_up_block(self, style: Style) -> Tags: ...

    @abstractmethod
    def mark_up_line(self, segment: Segment) -> Tags | None:
        """Around the line that this begins, or None if lines are only broken."""

    @abstractmethod
    def mark_up_emphasis(self, names: frozenset[str]) -> Tags: ...

    @abstractmethod
    def mark_up_page(self, number: str, in_line: bool) -> str: ...

    @abstractmethod
    def mark_up_note(self, anchor: Anchor, content: str) -> str: ...

    @abstractmethod
    def close(self) -> str:
        """What closes the last block's surroundings."""

    def typeset(self, sentences: Iterable[OutputSentence]) -> Iterator[str]:
        for sentence in sentences:
            for token in sentence.tokens:
                self._add(token, sentence.paragraph)
            if not self._anchored:
                yield self._resolve_notes(self._main)
                self._main.clear()
        self._add_anchors()
        self._end_block()
        for start in range(0, len(self._main), 10_000):
            yield self._resolve_notes(self._main[start : start + 10_000])
        yield self.close()

    def mark_up_original(self, token: OutputToken) -> str:
        """With its superscript letters."""
        text = token.decision.original
        if not token.raised:
            return escape(text, quote=False)
        before, after = self.mark_up_emphasis(frozenset([SUPERSCRIPT]))
        parts = []
        at = 0
        for start, end in token.raised:
            parts += [escape(text[at:start]), before, escape(text[start:end]), after]
            at = end
        return "".join([*parts, escape(text[at:])])

    def _add(self, token: OutputToken, paragraph: int) -> None:
        start = token.decision.start
        end = token.decision.end
        passage = token.passage
        if passage is not self._passage:
            self._add_anchors()
            self._passage = passage
            self._anchors_ahead = _list_anchors(passage)[::-1]
        touched = passage.touched(start, end)
        segment = passage.segments[touched.start]
        style = segment.style
        if style.kind == FORME_WORK and not style.aside and passage.text.strip() == segment.page:
            return  # the page's number is set once, where the page turns
        emphasis = style.emphasis
        if emphasis and len(touched) > 1:
            emphasis = _find_common_emphasis(token, emphasis)
        block = paragraph, style.kind, style.level, style.aside
        if self._anchors_ahead and self._block and self._block[0] == paragraph:
            self._add_anchors(before=start)
        in_line = block == self._block and self._space != "\n"
        if block != self._block:
            self._end_block()
            self._begin_block(segment)
            self._block = block
        elif self._space == "\n":
            self._break_line(segment)
        else:
            if emphasis != self._emphasis:
                self._set_emphasis(frozenset())
            self._pieces.append(self._space)
        if segment.page != self._page:
            self._turn_page(segment, in_line)
        if self._anchors_ahead:
            self._add_anchors(before=start)
        if emphasis != self._emphasis:
            self._set_emphasis(emphasis)
        self._pieces.append(self.mark_up_word(token))
        self._space = token.space

    def _add_anchors(self, before: float = float("inf")) -> None:
        while self._anchors_ahead and self._anchors_ahead[-1][0] <= before:
            _, anchor = self._anchors_ahead.pop()
            if anchor.aside not in self._anchored:
                self._set_emphasis(frozenset())
                self._anchored[anchor.aside] = []
                self._pieces.append(anchor)

    def _begin_block(self, segment: Segment) -> None:
        self._pieces = self._anchored.get(segment.style.aside, self._main)
        if self._pieces is not self._main:
            if self._pieces:  # a further paragraph of the note
                self._pieces.append(self.line_break)
            return
        start, self._block_end = self.mark_up_block(segment.style)
        line_start, self._line_end = self.mark_up_line(segment) or ("", "")
        self._pieces += [start, line_start]

    def _end_block(self) -> None:
        self._set_emphasis(frozenset())
        if self._block_end:
            self._pieces += [self._line_end, self._block_end]
        self._line_end = ""
        self._block_end = ""

    def _break_line(self, segment: Segment) -> None:
        self._set_emphasis(frozenset())
        if not self._line_end:
            self._pieces.append(self.line_break)
            return
        self._pieces.append(self._line_end)
        start, self._line_end = self.mark_up_line(segment) or ("", "")
        self._pieces.append(start)

    def _turn_page(self, segment: Segment, in_line: bool) -> None:
        """A figure follows its paragraph, and does not turn the pages back."""
        page = segment.page
        if self._pieces is not self._main or (segment.style.aside and page in self._pages_seen):
            return
        self._page = page
        self._pages_seen.add(page)
        if page:
            self._set_emphasis(frozenset())
            self._pieces.append(self.mark_up_page(page, in_line))

    def _set_emphasis(self, names: frozenset[str]) -> None:
        if self._emphasis:
            self._pieces.append(self.mark_up_emphasis(self._emphasis)[1])
        if names:
            self._pieces.append(self.mark_up_emphasis(names)[0])
        self._emphasis = names

    def _resolve_notes(self, pieces: list[Piece]) -> str:
        return "".join(
            [piece if isinstance(piece, str) else self._resolve_note(piece) for piece in pieces]
        )

    def _resolve_note(self, anchor: Anchor) -> str:
        content = self._resolve_notes(self._anchored.pop(anchor.aside))
        return self.mark_up_note(anchor, content) if content else ""


def _find_common_emphasis(token: OutputToken, emphasis: frozenset[str]) -> frozenset[str]:
    """That of all a word's letters. An initial alone does not count."""
    for part, _, _ in token.passage.parts(token.decision.start, token.decision.end):
        if part.text.isalnum():
            emphasis &= part.style.emphasis
    return emphasis


def _list_anchors(passage: Passage) -> list[tuple[int, Anchor]]:
    return [
        (passage.starts[index], segment.anchor)
        for index, segment in enumerate(passage.segments)
        if segment.anchor and index in passage.own and segment.keep != Reason.NOT_CHOSEN
    ]
