"""A stream of TEI text, and the elements that it passes through."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import takewhile
from typing import NamedTuple

import regex

from histnorm.data.spelling import GAP, JOIN, LINE_END, WORD_END
from histnorm.data.tokenizer import BREAK, OPEN_WORD, PLAIN
from histnorm.formats.markup import Event
from histnorm.formats.passages import Segment, join_lines
from histnorm.formats.reasons import Reason
from histnorm.formats.structure import Anchor, Style
from histnorm.formats.superscripts import make_joint
from histnorm.formats.tei.elements import TOKENS, VARIANTS

WORD_PART = regex.compile(rf"[\p{{L}}\p{{M}}\p{{Co}}{JOIN}]")
NEAR = 12  # segments in which to look for the text next to a place


@dataclass(slots=True, eq=False)
class Element:
    """An element that has opened. It inherits `language`, `keep`, `style` and `line`."""

    opening: Event
    name: str
    parent: "Element | None"
    flow: "Flow"
    language: str = ""
    keep: str = ""
    style: Style = Style()
    page: str = ""  # on which it opened
    line: str = ""
    closing: Event | None = None
    first: int = 0  # the number of segments that its parent's flow had when it opened
    sides: list["SideText"] = field(default_factory=list)  # the variants that its text replaces
    readings: dict[str, "Flow"] = field(default_factory=dict)  # of a choice
    has_lemma: bool = False  # of an app

    def lineage(self) -> list["Element"]:
        """Itself, and then its ancestors."""
        return [self, *(self.parent.lineage() if self.parent else [])]


class Place(NamedTuple):
    """Where a segment stands. Unless it is `literal`, its text cannot be cut."""

    start: int
    end: int
    element: Element
    literal: bool = False
    in_cdata: bool = False
    barrier: bool = False  # no choice may reach across it
    opens_side: bool = False  # a text of its own stands here, and is read later
    is_letter: bool = False  # it counts only as part of a longer word
    is_glyph: bool = False  # an empty `g`
    tags: tuple[tuple[Event, str], ...] = ()  # each `w` of a token, and its part of the text


@dataclass(slots=True)
class SideText:
    """A text beside the main one, which stands between two of its segments."""

    element: Element
    before: int
    after: int
    anchor: Anchor | None
    in_word: bool = False  # it stood inside a `w`


@dataclass(slots=True, eq=False)
class Flow:
    """Segments in reading order. None ends a passage."""

    main: bool = False
    in_word: bool = False  # inside a `w`
    segments: list[Segment | None] = field(default_factory=list)
    sides: list[SideText] = field(default_factory=list)

    def text(self) -> str:
        """As one token."""
        return self._join(lambda segment: segment.text)

    def abbreviation(self) -> str:
        """The same as the source writes it, if it has expansions."""
        if not any(segment and segment.abbreviation for segment in self.segments):
            return ""
        return self._join(lambda segment: segment.abbreviation or segment.text)

    def list_raised(self) -> tuple[str, ...]:
        return tuple([run for segment in self.segments if segment for run in segment.raised])

    def normalization(self) -> str | None:
        """The same with the normalizations that it has, if it has any."""
        if not any(segment and segment.pair for segment in self.segments):
            return None
        return self._join(lambda segment: segment.pair[1] if segment.pair else segment.text)

    def _join(self, read: Callable[[Segment], str]) -> str:
        segments = filter(None, self.segments)
        return join_lines("".join([read(segment) + segment.space for segment in segments]))

    def before(self, index: int) -> str:
        return "".join(
            s.text[-40:] if s else " " for s in self.segments[max(0, index - NEAR) : index]
        )

    def after(self, index: int) -> str:
        return "".join(s.text[:40] if s else " " for s in self.segments[index : index + NEAR])

    def ends_in_open_word(self) -> bool:
        return bool(OPEN_WORD.match(self.before(len(self.segments))))

    def add(self, segment: Segment) -> None:
        last = self.segments[-1] if self.segments else None
        if segment.style.emphasis or (last and last.style.emphasis):
            self._add_joint_before(segment)
        self.segments.append(segment)

    def _add_joint_before(self, segment: Segment) -> None:
        """Between raised letters and others. In a token or a choice, no word ends there."""
        in_passage = takewhile(bool, reversed(self.segments[-NEAR:]))
        before = [near for near in in_passage if near and near.text]
        joint = make_joint(before[::-1], segment)
        element = segment.place.element
        is_one_word = any(outer.name in (*TOKENS, "choice") for outer in element.lineage())
        if joint and not (joint.text == WORD_END and is_one_word):
            place = Place(segment.place.start, segment.place.start, element)
            self.segments.append(joint._replace(place=place))

    def take_glyph_for_hyphen(self) -> None:
        """Where a word is broken, an empty `g` that means nothing else is the hyphen."""
        for index in reversed(range(len(self.segments))[-NEAR:]):
            segment = self.segments[index]
            if segment and segment.place.is_glyph and segment.text == GAP:
                self.segments[index] = segment._replace(text="-")
            if not segment or segment.text.strip():
                return

    def add_token(self, token: Segment) -> None:
        """A `w` that only goes on with the word of the one before becomes one token with it."""
        for index in reversed(range(len(self.segments))[-NEAR:]):
            previous = self.segments[index]
            if not (previous and previous.token):
                continue
            between = self.after(index + 1)
            if _is_one_word(previous, between, token):
                self._blank_from(index)
                token = _join_tokens(previous, token)
            elif not between.strip() and _are_joined(previous, token):
                self._blank_from(index + 1)
                self.segments[index] = previous._replace(space="")
            break
        self.segments.append(token)

    def drain(self) -> Iterator[Segment | None]:
        """All that was read so far, and then its sides. Only now are their neighbours known."""
        for index, segment in enumerate(self.segments):
            if (
                segment
                and segment.place.is_letter
                and not any(self._touches_letters(index, index + 1))
            ):
                segment = segment._replace(keep=segment.keep or Reason.EDITORS_MARKUP)
            yield segment
        yield None
        for side in self.sides:
            yield from self._drain_side(side)
        self.segments = []
        self.sides = []

    def _blank_from(self, index: int) -> None:
        self.segments[index:] = [
            s and s._replace(text="", token=False, space="") for s in self.segments[index:]
        ]

    def _touches_letters(self, before: int, after: int) -> tuple[bool, bool]:
        left = self.before(before)[-1:]
        right = self.after(after)[:1]
        return bool(WORD_PART.match(left)), bool(WORD_PART.match(right))

    def _drain_side(self, side: SideText) -> Iterator[Segment | None]:
        """Letters that belong to a word of the main text are no words themselves."""
        element = side.element
        start = element.opening.end
        gap = Segment(GAP, Place(start, start, element), style=element.style)
        keep = ""
        in_word = (False, False)
        if side.in_word:
            keep = Reason.FRAGMENT
        elif element.name == "fw":
            keep = Reason.CATCHWORD if self._is_half_word(side) else ""
        elif element.name in VARIANTS:
            in_word = self._touches_letters(side.before, side.after)
        segments = list(element.flow.drain())
        goes_on_left, goes_on_right = in_word
        if goes_on_right:
            segments.insert(segments.index(None), gap)
        if goes_on_left:
            segments.insert(0, gap)
        for segment in segments:
            yield segment._replace(keep=segment.keep or keep) if segment and keep else segment

    def _is_half_word(self, side: SideText) -> bool:
        """Whether forme work is a signature, or a catchword that is not the whole next word."""
        own = [word.text for word in PLAIN.words(side.element.flow.text())]
        following = [word.text for word in PLAIN.words(self.after(side.after))] or [""]
        kind = (side.element.opening.attribute("type") or "").lower()
        if own == following[:1]:
            return bool(OPEN_WORD.match(self.before(side.before)))
        return kind.startswith(("catch", "sig", "cust")) or (
            len(own) == 1 and following[0].startswith(own[0])
        )


def choose_reason(inherited: str, is_normalized: bool, is_fragment: bool) -> str:
    """Why a word is left alone, if it is. `inherited` comes from the elements around it."""
    if inherited == Reason.EDITORS_MARKUP:
        return inherited
    if is_normalized:
        return Reason.ALREADY_NORMALIZED
    return Reason.FRAGMENT if is_fragment else inherited


def _is_one_word(previous: Segment, between: str, token: Segment) -> bool:
    if previous.place.tags[-1][0].attribute("part") in ("I", "M"):
        return token.place.tags[0][0].attribute("part") in ("M", "F")
    identifier = token.place.tags[0][0].attribute("xml:id")
    if identifier and previous.place.tags[-1][0].attribute("next") == f"#{identifier}":
        return not BREAK.sub("", between).strip()
    text = previous.text + between
    if text.rstrip().isalpha() or not OPEN_WORD.match(text):
        return False
    broken = JOIN in between or LINE_END in between
    return broken and len(PLAIN.words(text + token.text)) == 1


def _are_joined(previous: Segment, token: Segment) -> bool:
    return previous.place.tags[-1][0].attribute("join") in ("right", "both") or (
        token.place.tags[0][0].attribute("join") in ("left", "both")
    )


def _join_tokens(previous: Segment, token: Segment) -> Segment:
    def join(first: str, second: str) -> str:
        return BREAK.sub("", first + JOIN) + second

    *earlier, (tag, piece) = previous.place.tags
    tags = (*earlier, (tag, join(piece, "")), *token.place.tags)
    pair = None
    if previous.pair or token.pair:
        first = previous.pair or (previous.text, previous.text)
        second = token.pair or (token.text, token.text)
        pair = join(first[0], second[0]), join(first[1], second[1])
    has_start = tags[0][0].attribute("part") in ("I", "N", None)
    has_end = tags[-1][0].attribute("part") in ("F", "N", None)
    inherited = previous.place.element.keep or token.place.element.keep
    return previous._replace(
        text=join(previous.text, token.text),
        place=previous.place._replace(end=token.place.end, tags=tags),
        keep=choose_reason(inherited, bool(pair), is_fragment=not (has_start and has_end)),
        pair=pair,
        abbreviation="",
        raised=previous.raised + token.raised,
    )
