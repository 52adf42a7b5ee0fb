"""The normalizer decides by word. A writer may need one decision for a token, a cell or a span."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator

from histnorm.formats.passages import (
    Decision,
    LongSegment,
    Passage,
    Segment,
    join_lines,
)
from histnorm.formats.pieces import Span, divide
from histnorm.formats.reasons import Reason
from histnorm.formats.rewriting import rewritten


def by_segment(passage: Passage, decisions: list[Decision]) -> Iterator[tuple[Segment, Decision]]:
    """One decision for each of a format's own segments, however many words it holds.

    That of several words is as sure as the least sure, whose alternatives it has. A segment that
    `windows` has cut comes whole, with the passage that ends it, and without alternatives.
    """
    for segment, start, own in _group_by_segment(passage, decisions):
        if not segment.whole:
            yield segment, _combine(passage, segment, start, own)
            continue
        decision = _add_part(segment.whole, passage, segment, start, own)
        if decision:
            yield segment.whole.segment, decision


def by_token(passage: Passage, decisions: list[Decision]) -> Iterator[tuple[Segment, Decision]]:
    """Like `by_segment`, for the format's own tokens alone."""
    for segment, start, own in _group_by_segment(passage, decisions):
        if segment.token:
            yield segment, _combine(passage, segment, start, own)


def divide_at_tokens(passage: Passage, decisions: list[Decision]) -> list[Decision]:
    """A format has a place for each of its own tokens, so a merge is divided among them."""
    divided = []
    for decision in decisions:
        segment_end = passage.starts[bisect_right(passage.starts, decision.start)]
        if decision.end <= segment_end:
            divided.append(decision)
        elif any(part.token for part, _, _ in passage.parts(decision.start, decision.end)):
            divided += _divide_merge(passage, decision)
        else:
            divided.append(decision)
    return divided


def widen_to_spans(
    passage: Passage, decisions: list[Decision], spans: list[Span]
) -> list[Decision]:
    """The decisions, joined so that each of the spans lies within one."""
    if not spans:
        return decisions
    starts = [decision.start for decision in decisions]
    joined = []
    for start, end in merge_spans([*spans, *((d.start, d.end) for d in decisions)]):
        inside = decisions[bisect_left(starts, start) : bisect_left(starts, end)]
        joined.append(_cover_span(passage, inside, start, end))
    return joined


def _cover_span(passage: Passage, inside: list[Decision], start: int, end: int) -> Decision:
    """One decision on the whole span. It is as sure as the least sure of its changes."""
    if len(inside) == 1 and (inside[0].start, inside[0].end) == (start, end):
        return inside[0]
    original = join_lines(passage.text[start:end])
    normalized = join_lines(rewritten(passage.text, inside, start, end))
    if not inside:
        return Decision(start, end, original, normalized, 1.0, Reason.NO_WORD)
    changes = [decision for decision in inside if decision.changed]
    weakest = min(changes or inside, key=_rank_by_confidence)
    whole = Decision(start, end, original, normalized, weakest.confidence, weakest.reason)
    return whole._replace(only_expanded=all(part.only_expanded for part in [weakest, *changes]))


def merge_spans(spans: Iterable[Span]) -> list[Span]:
    """In order. Those that overlap become one."""
    merged: list[Span] = []
    for start, end in sorted(spans):
        if merged and start < merged[-1][1]:
            merged[-1] = merged[-1][0], max(end, merged[-1][1])
        else:
            merged.append((start, end))
    return merged


def _divide_merge(passage: Passage, decision: Decision) -> Iterator[Decision]:
    spans = []
    for low, high, _ in passage.stretches():
        start = max(low, decision.start)
        standing = passage.text[start : min(high, decision.end)]
        if standing.strip():
            leading_space = len(standing) - len(standing.lstrip())
            spans.append((start + leading_space, standing.strip()))
    originals = [original for _, original in spans]
    shares = divide(decision.normalized, [f"{original} " for original in originals])
    for (start, original), share in zip(spans, shares, strict=True):
        end = start + len(original)
        yield Decision(start, end, original, share.strip(), decision.confidence, decision.reason)


def _group_by_segment(
    passage: Passage, decisions: list[Decision]
) -> Iterator[tuple[Segment, int, list[Decision]]]:
    """Each own segment, its start, and the decisions that start in it."""
    decisions = divide_at_tokens(passage, decisions)
    at = 0
    for index in passage.own:
        segment = passage.segments[index]
        start = passage.starts[index]
        first = at
        while at < len(decisions) and decisions[at].start < start + len(segment.text):
            at += 1
        yield segment, start, decisions[first:at]


def _combine(passage: Passage, segment: Segment, start: int, own: list[Decision]) -> Decision:
    if len(own) == 1 and own[0].original == segment.text:
        return own[0]
    end = start + len(segment.text)
    if not own:
        return Decision(start, end, segment.text, segment.text, 1.0, Reason.NO_WORD)
    weakest = min(own, key=_rank_by_confidence)
    others = []
    for word, confidence in weakest.alternatives:
        instead = [d._replace(normalized=word) if d is weakest else d for d in own]
        others.append((rewritten(passage.text, instead, start, end), confidence))
    normalized = rewritten(passage.text, own, start, end)
    return Decision(
        start, end, segment.text, normalized, weakest.confidence, weakest.reason, tuple(others)
    )


def _add_part(
    whole: LongSegment, passage: Passage, part: Segment, start: int, own: list[Decision]
) -> Decision | None:
    """Add a part's new text to the whole. After the last part, return the decision on all."""
    if not part.offset:
        whole.begin()
    end = start + len(part.text)
    origin = start - part.offset  # where the whole would start in this passage
    whole.texts.append(rewritten(passage.text, own, origin + whole.reached, end))
    if own and own[-1].normalized != own[-1].original:  # it may run on into the next part
        end = max(end, own[-1].end)
    whole.reached = max(whole.reached, end - origin)
    whole.weakest = min(filter(None, [whole.weakest, *own]), key=_rank_by_confidence, default=None)
    original = whole.segment.text
    if part.offset + len(part.text) < len(original):
        return None
    unjudged = Decision(origin, end, original, "".join(whole.texts), 1.0, Reason.NO_WORD)
    if not whole.weakest:
        return unjudged
    return unjudged._replace(confidence=whole.weakest.confidence, reason=whole.weakest.reason)


def _rank_by_confidence(decision: Decision) -> tuple[float, bool, bool]:
    """At equal confidence, the model's decision is the weakest, and a checked one the strongest."""
    return decision.confidence, not decision.by_model, decision.checked
