"""A stream of TEI text, and the elements that it passes through."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

import regex

from histnorm.data.spelling import GAP, JOIN, LINE_END
from histnorm.data.tokenizer import BREAK, OPEN_WORD, PLAIN
from histnorm.formats.markup import Event
from histnorm.formats.passages import EDITED, FRAGMENT, NORMALIZED, Segment
from histnorm.formats.tei.elements import VARIANTS

WORD_PART = regex.compile(rf"[\p{{L}}\p{{M}}\p{{Co}}{JOIN}]")
NEAR = 12  # segments in which to look for the text next to a place


@dataclass(slots=True, eq=False)
class Element:
    """An element that has opened. What it inherits is in `language` and `keep`."""

    opening: Event
    name: str
    parent: "Element | None"
    flow: "Flow"
    language: str = ""
    keep: str = ""
    closing: Event | None = None
    first: int = 0  # the number of segments that its parent's flow had when it opened
    sides: list["Side"] = field(default_factory=list)  # the variants that its text replaces
    readings: dict[str, "Flow"] = field(default_factory=dict)  # of a choice or an app

    def lineage(self) -> list["Element"]:
        """Itself, and then its ancestors."""
        return [self, *(self.parent.lineage() if self.parent else [])]


class Place(NamedTuple):
    """Where a segment stands. Unless it is `literal`, its text cannot be cut."""

    start: int
    end: int
    element: Element
    literal: bool = False
    barrier: bool = False  # no choice may reach across it
    opens_side: bool = False  # a text of its own stands here, and is read later
    collected: bool = False  # a whole element, which counts only as part of a longer word
    tags: tuple[tuple[Event, str], ...] = ()  # each `w` of a token, and its part of the text


@dataclass(slots=True)
class Side:
    """A text beside the main one, which stands between two of its segments."""

    element: Element
    before: int
    after: int


@dataclass(slots=True, eq=False)
class Flow:
    """Segments in reading order. None ends a passage."""

    main: bool = False
    in_word: bool = False  # inside a `w`
    segments: list[Segment | None] = field(default_factory=list)
    sides: list[Side] = field(default_factory=list)

    def text(self) -> str:
        """As one token."""
        text = "".join(segment.text for segment in self.segments if segment)
        return text if text.isalpha() else " ".join(BREAK.sub("", text).split())

    def normalization(self) -> str | None:
        """The same with the normalizations that it has, if it has any."""
        if not any(segment and segment.pair for segment in self.segments):
            return None
        regular = (s._replace(text=s.pair[1]) if s and s.pair else s for s in self.segments)
        return Flow(segments=list(regular)).text()

    def before(self, index: int) -> str:
        return "".join(
            s.text[-40:] if s else " " for s in self.segments[max(0, index - NEAR) : index]
        )

    def after(self, index: int) -> str:
        return "".join(s.text[:40] if s else " " for s in self.segments[index : index + NEAR])

    def ends_in_open_word(self) -> bool:
        return bool(OPEN_WORD.search(self.before(len(self.segments))[-200:]))

    def add_token(self, token: Segment) -> None:
        """A `w` that only goes on with the word of the one before becomes one token with it."""
        near = range(len(self.segments) - 1, max(-1, len(self.segments) - 1 - NEAR), -1)
        index = next((n for n in near if (s := self.segments[n]) and s.token), None)
        if index is not None and (previous := self.segments[index]):
            between = self.after(index + 1)
            if _is_one_word(previous, between, token):
                self._blank_from(index)
                token = _as_one(previous, token)
            elif not between.strip() and _are_joined(previous, token):
                self._blank_from(index + 1)
                self.segments[index] = previous._replace(space="")
        self.segments.append(token)

    def drain(self) -> Iterator[Segment | None]:
        """All that was read so far, and then its sides. Only now are their neighbours known."""
        for index, segment in enumerate(self.segments):
            if segment and segment.place.collected and not any(self._in_word(index, index + 1)):
                segment = segment._replace(keep=segment.keep or EDITED)
            yield segment
        yield None
        for side in self.sides:
            yield from self._guarded(side)
        self.segments, self.sides = [], []

    def _blank_from(self, index: int) -> None:
        self.segments[index:] = [
            s and s._replace(text="", token=False, space="") for s in self.segments[index:]
        ]

    def _in_word(self, before: int, after: int) -> tuple[bool, bool]:
        left, right = self.before(before)[-1:], self.after(after)[:1]
        return bool(WORD_PART.match(left)), bool(WORD_PART.match(right))

    def _guarded(self, side: Side) -> Iterator[Segment | None]:
        """Letters that belong to a word of the main text are no words themselves."""
        element, gap = side.element, Segment(GAP, Place(0, 0, side.element))
        keep, (left, right) = "", (False, False)
        if element.name == "fw":
            keep = "catchword" if self._is_half_word(side) else ""
        elif element.name in VARIANTS:
            left, right = self._in_word(side.before, side.after)
        segments = list(element.flow.drain())
        end = segments.index(None)
        for segment in [*[gap] * left, *segments[:end], *[gap] * right, *segments[end:]]:
            yield segment._replace(keep=keep) if segment and keep else segment

    def _is_half_word(self, side: Side) -> bool:
        """Whether forme work is a signature, or a catchword that is not the whole next word."""
        own = [word.text for word in PLAIN.words(side.element.flow.text())]
        following = [word.text for word in PLAIN.words(self.after(side.after))] or [""]
        kind = (side.element.opening.attribute("type") or "").lower()
        if own == following[:1]:
            return bool(OPEN_WORD.search(self.before(side.before)))
        return kind.startswith(("catch", "sig", "cust")) or (
            len(own) == 1 and following[0].startswith(own[0])
        )


def _is_one_word(previous: Segment, between: str, token: Segment) -> bool:
    if previous.place.tags[-1][0].attribute("part") in ("I", "M"):
        return token.place.tags[0][0].attribute("part") in ("M", "F")
    text = previous.text + between
    if text.rstrip().isalpha() or not OPEN_WORD.search(text[-200:]):
        return False
    broken = JOIN in between or LINE_END in between
    return broken and len(PLAIN.words(text + token.text)) == 1


def _are_joined(previous: Segment, token: Segment) -> bool:
    return previous.place.tags[-1][0].attribute("join") in ("right", "both") or (
        token.place.tags[0][0].attribute("join") in ("left", "both")
    )


def _as_one(previous: Segment, token: Segment) -> Segment:
    def unbroken(first: str, second: str) -> str:
        return BREAK.sub("", first + JOIN) + second

    *earlier, (tag, piece) = previous.place.tags
    tags = (*earlier, (tag, unbroken(piece, "")), *token.place.tags)
    old, new = map(unbroken, *(s.pair or (s.text, s.text) for s in (previous, token)))
    pair = (old, new) if previous.pair or token.pair else None
    whole = tags[0][0].attribute("part") in ("I", "N", None)
    whole &= tags[-1][0].attribute("part") in ("F", "N", None)
    keep = NORMALIZED if pair else "" if whole else FRAGMENT
    text, place = unbroken(previous.text, token.text), previous.place._replace(tags=tags)
    return token._replace(text=text, place=place, keep=keep, pair=pair)
