"""Putting normalizations where the originals stood, around whatever interrupts them."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from rapidfuzz.distance import Levenshtein

from histnorm.data.spelling import system_form
from histnorm.data.tokenizer import BREAK
from histnorm.formats.passages import NO_WORD, Decided, Decision, Passage, Segment

SPACE = re.compile(r"\s+")


class Edit(NamedTuple):
    """New text in place of `start:end`."""

    start: int
    end: int
    text: str

    def moved(self, offset: int) -> "Edit":
        return Edit(self.start + offset, self.end + offset, self.text)


def edited(text: str, edits: Iterable[Edit]) -> str:
    """The edits come in the order of their places."""
    parts, at = [], 0
    for start, end, new in edits:
        parts += [text[at:start], new]
        at = end
    return "".join([*parts, text[at:]])


def edits_in(decided: Iterable[Decided]) -> Iterator[tuple[Segment, Edit, Decision]]:
    """Each change to a segment's text. A word in several segments is divided among them.

    Segments without a place stand for nothing in the source, and get no share.
    """
    for passage, decisions in decided:
        for decision in (decision for decision in decisions if decision.changed):
            pieces = list(_pieces_in_segments(passage, decision))
            spans = [(start, end) for _, start, end in pieces]
            for (index, start, end), new in zip(
                pieces, _shares(passage.text, spans, decision.normalized), strict=False
            ):
                if new != passage.text[start:end]:
                    edit = Edit(start, end, new).moved(-passage.starts[index])
                    yield passage.segments[index], edit, decision


def rewritten(text: str, decisions: Iterable[Decision], start: int, stop: int) -> str:
    """`text[start:stop]` with the changes. A changed word that goes past `stop` is finished."""
    parts = []
    for decision in decisions:
        if decision.normalized != decision.original and decision.start >= start:
            standing = text[decision.start : decision.end]
            parts += [text[start : decision.start], _in_place_of(standing, decision)]
            start = decision.end
    return "".join([*parts, text[start:stop]])


def by_segment(passage: Passage, decisions: list[Decision]) -> Iterator[tuple[Segment, Decision]]:
    """One decision for each of a format's own segments, however many words it holds.

    That of several words is as sure as the least sure, whose alternatives it has.
    """
    at = 0
    for index in passage.own:
        segment, start, first = passage.segments[index], passage.starts[index], at
        end = start + len(segment.text)
        while at < len(decisions) and decisions[at].start < end:
            at += 1
        own = decisions[first:at]
        if len(own) == 1 and own[0].original == segment.text:
            yield segment, own[0]
            continue
        nothing = Decision(start, end, segment.text, segment.text, 1.0, NO_WORD)
        weakest = min(own, key=lambda d: (d.confidence, not d.by_model, d.checked), default=nothing)
        others = []
        for word, confidence in weakest.alternatives:
            instead = [d._replace(normalized=word) if d is weakest else d for d in own]
            others.append((rewritten(passage.text, instead, start, end), confidence))
        normalized = rewritten(passage.text, own, start, end)
        yield segment, Decision(start, end, segment.text, normalized, *weakest[4:6], tuple(others))


def divide(normalized: str, pieces: Sequence[str]) -> list[str]:
    """Cut a normalization where its original is cut."""
    original, place = "".join(pieces), {}
    for step in Levenshtein.opcodes(*([system_form(c) for c in w] for w in (original, normalized))):
        for at in range(step.src_start, step.src_end):
            place[at] = min(step.dest_start + at - step.src_start, step.dest_end)
    cuts, at = [0], 0
    for piece in pieces[:-1]:
        at += len(piece)
        cuts.append(place.get(at, len(normalized)))
    return [
        normalized[start:stop]
        for start, stop in zip(cuts, [*cuts[1:], len(normalized)], strict=True)
    ]


def spaced(text: str, end: int, normalized: str) -> str:
    """When th' becomes the, a space takes the apostrophe's place before the next word."""
    touches = (
        text[end - 1] in "'’ʼ." and text[end : end + 1].isalpha() and normalized[-1:].isalpha()
    )
    return f"{normalized} " if touches else normalized


def between_breaks(standing: str) -> list[tuple[int, int]]:
    """Where the pieces of a word stand."""
    edges = [0, *(edge for found in BREAK.finditer(standing) for edge in found.span())]
    return list(zip(edges[::2], [*edges[1::2], len(standing)], strict=True))


def _pieces_in_segments(passage: Passage, decision: Decision) -> Iterator[tuple[int, int, int]]:
    """The segment, start and end of each run of the word that nothing interrupts."""
    for low, high in between_breaks(passage.text[decision.start : decision.end]):
        low, high = low + decision.start, high + decision.start
        for index in passage.touched(low, high):
            segment, at = passage.segments[index], passage.starts[index]
            start, end = max(low, at), min(high, at + len(segment.text))
            if start < end and segment.place is not None:
                yield index, start, end


def _in_place_of(standing: str, decision: Decision) -> str:
    if standing == decision.original:
        return decision.normalized
    spans = between_breaks(standing)
    shares = zip(spans, _shares(standing, spans, decision.normalized), strict=True)
    return edited(standing, (Edit(*span, share) for span, share in shares))


def _shares(text: str, spans: list[tuple[int, int]], normalized: str) -> list[str]:
    """What each piece of a word becomes."""
    olds = [text[start:end] for start, end in spans]
    gaps = ["", *(text[left[1] : right[0]] for left, right in pairwise(spans)), ""]
    shares = divide(normalized, olds) if olds[1:] else [normalized]
    if (
        gaps[-2] and not shares[-1] and len(shares[-2]) > 3
    ):  # no hyphen is left with nothing after it
        shares[-2:] = shares[-2][:-2], shares[-2][-2:]
    for n, old in enumerate(olds):
        # The break of a line is space enough.
        share = shares[n].lstrip() if SPACE.search(gaps[n]) else shares[n]
        shares[n] = _with_spaces_of(old, share.rstrip() if SPACE.search(gaps[n + 1]) else share)
    return shares


def _with_spaces_of(standing: str, normalized: str) -> str:
    """A phrase keeps its own spaces. If they are merged away, a line's end moves behind it."""
    spaces = SPACE.findall(standing)
    kept = iter(spaces)
    normalized = SPACE.sub(lambda space: next(kept, space[0]), normalized)
    return normalized + "".join(space for space in kept if space.strip(" \t\u00a0\u202f"))
