"""One page of the text in JSON, which is all of it that the browser ever holds."""

import re
from collections.abc import Iterable
from textwrap import shorten

from histnorm.errors import HistnormError
from histnorm.formats.structure import VERSE, Style
from histnorm.review.pagination import PARAGRAPH_BREAK, Pagination, Stretch, paginate
from histnorm.review.session import Session
from histnorm.review.text import PARAGRAPH, ReviewText
from histnorm.review.views import LONGEST_SHOWN, Json, clean_passage, close_up, describe_word

LONGEST_LINE = 64  # characters; a paragraph with a longer line is prose, and is set anew
LONGEST_HEADING = 60  # characters of a running heading
LINE_BREAK = re.compile(rf"(\s*[\r\n\f{PARAGRAPH}]\s*)")
Line = list[str | Json]  # words, notes, and what stands between them


def typeset_page(session: Session, word: int) -> Json:
    """The page that has this word. `previous`, `last_before` and `next` are words on others."""
    pagination = paginate(session.text)
    number = pagination.find_page_of(word)
    own = pagination.pages[number]
    before = pagination.pages[number - 1] if number else None
    after = pagination.pages[number + 1] if number + 1 < len(pagination.pages) else None
    headings = pagination.find_headings(own.first)
    return {
        "document": session.text.document_of(own.first).name,
        "number": number + 1,
        "pages": len(pagination.pages),
        "label": own.label,
        "part": own.part,
        "parts": own.parts,
        "headings": [_set_heading(session, pagination, *heading) for heading in headings],
        "previous": before and before.first,
        "last_before": before and before.last,
        "next": after and after.first,
        "blocks": _Typesetter(session, pagination).set(pagination.cover_page(number)),
    }


def name_place(text: ReviewText, word: int) -> str:
    pagination = paginate(text)
    number = pagination.find_page_of(word)
    label = pagination.pages[number].label
    name = f"p. {label}" if label else f"screen {number + 1}"
    return name if len(text.documents) == 1 else f"{text.document_of(word).name}, {name}"


def find_page(text: ReviewText, wanted: str, near: int) -> int:
    """The first word of the page with this number, if possible in the file of the word `near`.

    Where the source has no page numbers, the number counts screens.
    """
    pagination = paginate(text)
    wanted = wanted.strip().casefold()
    own_words = text.document_of(near).words
    firsts = [page.first for page in pagination.pages if wanted and page.label.casefold() == wanted]
    if firsts:
        return next((first for first in firsts if first in own_words), firsts[0])
    if wanted.isdecimal() and not pagination.pages[pagination.find_page_of(near)].label:
        screen = min(max(int(wanted), 1), len(pagination.pages))
        return pagination.pages[screen - 1].first
    raise HistnormError(f"there is no page '{wanted}'")


class _Typesetter:
    """Puts runs into blocks, such as a heading or a paragraph, and those into lines.

    It walks through the content once, and adds words and the gaps between them by turns.
    """

    def __init__(self, session: Session, pagination: Pagination) -> None:
        self.session = session
        self.pagination = pagination
        self.blocks: list[Json] = []
        self.is_block_open = False
        self.is_after_token = False  # one of a format's own, which brings a space of its own
        self.reached = 0  # the offset up to which all is set; a word may go on into the next run
        self.ends_line = False  # the last word was broken over two lines, and now ends the first

    def set(self, stretches: Iterable[Stretch]) -> list[Json]:
        text = self.session.text
        for number, start, end in stretches:
            run = text.runs[number]
            if run.anchor and start == run.start:
                self._add(self._set_note(number), run.style)
                self.is_after_token = True  # an anchor brings a space too
            self.reached = max(self.reached, start)
            for word in range(*text.starts.searchsorted([start, end])):
                self._add_gap(int(text.starts[word]), run.style)
                self._add_word(word, run.style)
            self._add_gap(end, run.style)
        return [block | {"lines": _break_lines(block)} for block in self.blocks]

    def _add_word(self, word: int, style: Style) -> None:
        text = self.session.text
        span = self.session.index.span(word)
        self.reached = max(self.reached, int(text.ends[span.stop - 1]))
        if span.first == word:
            view = describe_word(self.session, span)
            if style.emphasis:
                view["emphasis"] = sorted(style.emphasis)
            self._add(view, style)
            self.is_after_token = bool(text.fixed[word])
            self.ends_line = text.content.find("\n", text.starts[word], self.reached) >= 0

    def _add_gap(self, end: int, style: Style) -> None:
        gap = self.session.text.content[self.reached : end][-LONGEST_SHOWN:]
        self.reached = max(self.reached, end)
        if self.is_after_token and not LINE_BREAK.search(gap.rstrip()):
            gap = close_up(gap)
        if self.ends_line and " " in gap:
            gap = gap.replace(" ", "\n", 1)
            self.ends_line = False
        for part in filter(None, LINE_BREAK.split(gap)):
            if PARAGRAPH_BREAK.search(part):
                self.is_block_open = False
            elif not part.isspace():
                self._add(clean_passage(part), style)
            elif self.is_block_open and LINE_BREAK.fullmatch(part):
                self.blocks[-1]["lines"].append([])
            elif self.is_block_open:
                self.blocks[-1]["lines"][-1].append(" ")

    def _add(self, part: str | Json, style: Style) -> None:
        if not self.is_block_open or self.blocks[-1]["kind"] != style.kind:
            self.blocks.append({"kind": style.kind, "level": style.level, "lines": [[]]})
            self.is_block_open = True
        self.blocks[-1]["lines"][-1].append(part)

    def _set_note(self, number: int) -> Json:
        """It has no lines if it is so long that it stands in the text."""
        anchor = self.session.text.runs[number].anchor
        assert anchor
        stretches = map(self.pagination.cover_run, self.pagination.notes.get(number, []))
        blocks = _Typesetter(self.session, self.pagination).set(stretches)
        lines = [line for block in blocks for line in block["lines"]]
        return {"kind": anchor.kind, "label": anchor.label, "lines": lines}


def _break_lines(block: Json) -> list[Line]:
    """Verse keeps its lines. So does other text if they are short, as in a plain file or a scan."""
    lines = [line for line in block["lines"] if any(part != " " for part in line)]
    if block["kind"] == VERSE or all(_count_characters(line) <= LONGEST_LINE for line in lines):
        return lines
    return [_join_lines(lines)]


def _join_lines(lines: Iterable[Line]) -> Line:
    return [part for line in lines for part in (*line, " ")]


def _count_characters(line: Line) -> int:
    return sum(len(part if isinstance(part, str) else part.get("original", "")) for part in line)


def _set_heading(session: Session, pagination: Pagination, start: int, end: int) -> Json:
    """Without its notes, and cut short if it is long."""
    blocks = _Typesetter(session, pagination).set(pagination.cover_range(start, end))
    parts = _join_lines(line for block in blocks for line in block["lines"])
    sides = {}
    for side in ("original", "normalized"):
        whole = "".join(part if isinstance(part, str) else part.get(side, "") for part in parts)
        sides[side] = shorten(whole, LONGEST_HEADING, placeholder="…")
    return sides
