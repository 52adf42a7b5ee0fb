"""Putting normalizations where the originals stood, around whatever interrupts them."""

import re
from collections.abc import Iterable, Iterator, Sequence

from rapidfuzz.distance import Levenshtein

from histnorm.data.spelling import system_form
from histnorm.data.tokenizer import BREAK
from histnorm.formats.passages import Decision, Passage, Segment

SPACE = re.compile(r"\s+")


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
        nothing = Decision(start, end, segment.text, segment.text, 1.0, "no word")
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


def _in_place_of(standing: str, decision: Decision) -> str:
    if standing == decision.original:
        return decision.normalized
    spans = between_breaks(standing)
    pieces = divide(decision.normalized, [standing[start:end] for start, end in spans])
    if (
        pieces[1:] and not pieces[-1] and len(pieces[-2]) > 3
    ):  # no hyphen is left with nothing after it
        pieces[-2:] = pieces[-2][:-2], pieces[-2][-2:]
    parts: list[str] = []
    for n, ((start, end), piece) in enumerate(zip(spans, pieces, strict=True)):
        following = standing[end : spans[n + 1][0]] if n + 1 < len(spans) else ""
        # The break of a line is space enough.
        piece = piece.rstrip() if SPACE.search(following) else piece
        piece = piece.lstrip() if n and SPACE.search(parts[-1]) else piece
        parts += [_with_spaces_of(standing[start:end], piece), following]
    return "".join(parts)


def _with_spaces_of(standing: str, normalized: str) -> str:
    """A phrase keeps its own spaces. If they are merged away, a line's end moves behind it."""
    spaces = SPACE.findall(standing)
    kept = iter(spaces)
    normalized = SPACE.sub(lambda space: next(kept, space[0]), normalized)
    return normalized + "".join(space for space in kept if space.strip(" \t\u00a0\u202f"))
