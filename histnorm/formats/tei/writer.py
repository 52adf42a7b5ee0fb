"""Where a normalization goes: `norm` on a `w`, and elsewhere a choice around the word."""

from collections.abc import Iterable, Iterator, Sequence
from operator import itemgetter
from xml.sax.saxutils import escape, quoteattr

from histnorm.formats.passages import Decided, Decision, Passage, Segment
from histnorm.formats.rewriting import between_breaks, by_segment, divide
from histnorm.formats.tei import elements as tei
from histnorm.formats.tei.flow import Element

Span = tuple[int, int]
Insertion = tuple[int, str]


def insertions(decided: Iterable[Decided], resp: str) -> Iterator[Insertion]:
    """In the order of their places. A note's come after those of its paragraph, which wait."""
    waiting: list[Insertion] = []
    for passage, decisions in decided:
        if (first := passage.segments[0].place).element.flow.main and not passage.own.start:
            waiting.sort(key=itemgetter(0))
            yield from (insertion for insertion in waiting if insertion[0] < first.start)
            waiting = [insertion for insertion in waiting if insertion[0] >= first.start]
        if any(segment.token for segment in passage.segments):
            for segment, decision in by_segment(passage, decisions):
                waiting += _norms(segment, decision, resp) if segment.token else ()
        for decision in decisions:
            waiting += _choices(passage, decision, resp) if decision.changed else ()
    yield from sorted(waiting, key=itemgetter(0))


def responsibility(decision: Decision, resp: str) -> str:
    """The attributes that say who made a normalization, and how surely."""
    who = f" resp={quoteattr(resp)}" * bool(resp)
    if decision.checked:
        return f'{who} cert="high"'
    return who and f'{who} cert="{decision.confidence:.2f}"'


def _norms(token: Segment, decision: Decision, resp: str) -> Iterator[Insertion]:
    if token.pair or not token.text or not decision.is_a_reading:
        return
    tags, pieces = zip(*token.place.tags, strict=True)
    norms = divide(decision.normalized, pieces) if pieces[1:] else [decision.normalized]
    for tag, norm in zip(tags, norms, strict=True):
        taken = tag.attribute("resp") is not None or tag.attribute("cert") is not None
        signed = "" if taken else responsibility(decision, resp)
        yield tag.attributes_end, f" norm={quoteattr(norm.strip())}{signed}"


def _choices(passage: Passage, decision: Decision, resp: str) -> Iterator[Insertion]:
    """One choice for the word; one for each piece if it would cut through an element."""
    touched = passage.touched(decision.start, decision.end)
    segments = passage.segments[touched.start : touched.stop]
    if segments[0].token or not (span := _in_source(passage, decision.start, decision.end)):
        return
    whole = _enclosure(segments, span)
    element = segments[0].place.element
    p, signed = (
        element.opening.value.removesuffix(element.opening.name),
        responsibility(decision, resp),
    )
    for (start, end), text in (
        [(whole, decision.normalized)] if whole else _pieces(passage, decision)
    ):
        yield start, f"<{p}choice><{p}orig>"
        yield end, f"</{p}orig><{p}reg{signed}>{escape(text)}</{p}reg></{p}choice>"


def _in_source(passage: Passage, start: int, end: int) -> Span | None:
    """None if an edge lies inside an entity or an element that cannot be cut."""
    touched = passage.touched(start, end)
    first, last = (passage.segments[index].place for index in (touched[0], touched[-1]))
    into, short = start - passage.starts[touched[0]], passage.starts[touched[-1] + 1] - end
    if (into and not first.literal) or (short and not last.literal):
        return None
    return first.start + into, last.end - short


def _enclosure(segments: Sequence[Segment], span: Span) -> Span | None:
    """The word's place, widened over the tags that it needs to be balanced."""
    places = [segment.place for segment in segments]
    if len(places) == 1:
        return span
    if any(place.barrier for place in places):
        return None
    (start, end), left, right = span, places[0].element.lineage(), places[-1].element.lineage()
    common: Element = next(element for element in left if element in right)
    for element in left[: left.index(common)]:
        if element.opening.end != start:
            return None
        start = element.opening.start
    for element in right[: right.index(common)]:
        if not element.closing or element.closing.start != end:
            return None
        end = element.closing.end
    has_text = any(
        s.place.element is common and s.place.literal and s.text.strip() for s in segments
    )
    return (start, end) if has_text or common.name in tei.WITH_TEXT else None


def _pieces(passage: Passage, decision: Decision) -> list[tuple[Span, str]]:
    """The runs of the word that no break or tag interrupts, with their parts of the new word."""
    spans: list[Span] = []
    texts: list[str] = []
    for low, high in between_breaks(passage.text[decision.start : decision.end]):
        low, high = low + decision.start, high + decision.start
        for index in passage.touched(low, high):
            start, end = max(low, passage.starts[index]), min(high, passage.starts[index + 1])
            if start >= end:
                continue
            if not (span := _in_source(passage, start, end)):
                return []
            if not spans or span[0] != spans[-1][1]:
                spans.append(span)
                texts.append("")
            spans[-1], texts[-1] = (spans[-1][0], span[1]), texts[-1] + passage.text[start:end]
    changed = zip(spans, texts, divide(decision.normalized, texts), strict=True)
    return [(span, new) for span, old, new in changed if new != old and not old.isspace()]
