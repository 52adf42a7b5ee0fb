"""Where a normalization goes: `norm` on a `w`, and elsewhere a choice around the word."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from operator import itemgetter
from xml.sax.saxutils import escape, quoteattr

from histnorm.formats.passages import CARET, Decided, Decision, Passage, Segment
from histnorm.formats.pieces import Span, TextEdit, divide
from histnorm.formats.regrouping import by_token, divide_at_tokens, widen_to_spans
from histnorm.formats.rewriting import distribute_among_segments
from histnorm.formats.tei import elements as tei
from histnorm.formats.tei.flow import Element

Insertion = tuple[int, str]


def make_insertions(decided: Iterable[Decided], resp: str) -> Iterator[Insertion]:
    """In the order of their places. A note is decided after its paragraph, whose rest waits."""
    waiting: list[Insertion] = []
    awaits_side = False
    for passage, decisions in decided:
        own = [segment.place for segment in passage.segments[passage.own.start : passage.own.stop]]
        if own[0].element.flow.main:
            awaits_side = awaits_side and passage.own.start > 0
            if not awaits_side:
                waiting.sort(key=itemgetter(0))
                yield from (insertion for insertion in waiting if insertion[0] < own[0].start)
                waiting = [insertion for insertion in waiting if insertion[0] >= own[0].start]
            awaits_side = awaits_side or any(place.opens_side for place in own)
        if any(segment.token for segment in passage.segments):
            decisions = divide_at_tokens(passage, decisions)
            for segment, decision in by_token(passage, decisions):
                waiting += _add_norms(segment, decision, resp)
        for decision in widen_to_spans(passage, decisions, _find_uncuttable(passage)):
            if decision.changed:
                waiting += _add_choices(passage, decision, resp)
    yield from sorted(waiting, key=itemgetter(0))


def list_local_ids(resp: str) -> list[str]:
    """Those that `resp` points to in the document itself."""
    return [pointer[1:] for pointer in dict.fromkeys(resp.split()) if pointer.startswith("#")]


def format_responsibility(decision: Decision, resp: str) -> str:
    """The attributes that say who made a normalization, and how surely."""
    who = f" resp={quoteattr(resp)}" if resp else ""
    if decision.checked:
        return f'{who} cert="high"'
    return f'{who} cert="{decision.confidence:.2f}"' if resp else ""


def name_choice_children(decision: Decision) -> tuple[str, str]:
    """Of the elements for the original and for its normalization."""
    return ("abbr", "expan") if decision.only_expanded else ("orig", "reg")


def _find_uncuttable(passage: Passage) -> list[Span]:
    """An entity or an existing choice gets one new choice around it, however many words it has."""
    return [
        (start, start + len(segment.text))
        for segment, start in zip(passage.segments, passage.starts, strict=False)
        if not (segment.place.literal or segment.token or segment.pair)
        and segment.text[1:].strip()
        and passage.start <= start < passage.stop
    ]


def _add_norms(token: Segment, decision: Decision, resp: str) -> Iterator[Insertion]:
    if token.pair or not token.text or not decision.is_a_reading:
        return
    tags, pieces = zip(*token.place.tags, strict=True)
    name = "nform" if tags[0].name == "tok" else "norm"
    # TEITOK notes only what differs. And y^e without its caret is no reading of it.
    if not decision.changed and (name == "nform" or token.raised):
        return
    normalized = decision.normalized.replace(CARET, "") if token.raised else decision.normalized
    for tag, norm in zip(tags, divide(normalized, pieces), strict=True):
        taken = tag.attribute("resp") is not None or tag.attribute("cert") is not None
        signed = "" if taken else format_responsibility(decision, resp)
        yield tag.attributes_end, f" {name}={quoteattr(norm.strip())}{signed}"


def _add_choices(passage: Passage, decision: Decision, resp: str) -> Iterator[Insertion]:
    """One choice for the word; one for each piece if it would cut through an element."""
    touched = passage.touched(decision.start, decision.end)
    segments = passage.segments[touched.start : touched.stop]
    span = _find_in_source(passage, decision.start, decision.end)
    if segments[0].token or not span:
        return
    whole = _balance_span(segments, span)
    opening = segments[0].place.element.opening
    prefix = opening.value.removesuffix(opening.name)
    choice = f"{prefix}choice"
    signed = format_responsibility(decision, resp)
    old, new = (prefix + name for name in name_choice_children(decision))
    normalized = decision.normalized
    if any(segment.raised for segment in segments):
        normalized = normalized.replace(CARET, "")
    edits = [TextEdit(*whole, normalized)] if whole else _split_at_markup(passage, decision)
    for start, end, text in edits:
        yield _insert_markup(start, f"<{choice}><{old}>", segments)
        yield _insert_markup(
            end, f"</{old}><{new}{signed}>{escape(text)}</{new}></{choice}>", segments
        )


def _insert_markup(offset: int, markup: str, segments: Sequence[Segment]) -> Insertion:
    """A CDATA section is closed before it, and opened again after it."""
    places = (segment.place for segment in segments)
    in_cdata = any(place.in_cdata and place.start <= offset <= place.end for place in places)
    return offset, f"]]>{markup}<![CDATA[" if in_cdata else markup


def _find_in_source(passage: Passage, start: int, end: int) -> Span | None:
    """None if an edge lies inside an entity or an element that cannot be cut."""
    touched = passage.touched(start, end)
    first, last = (passage.segments[index].place for index in (touched[0], touched[-1]))
    into = start - passage.starts[touched[0]]
    short = passage.starts[touched[-1] + 1] - end
    if (into and not first.literal) or (short and not last.literal):
        return None
    return first.start + into, last.end - short


def _balance_span(segments: Sequence[Segment], span: Span) -> Span | None:
    """The word's place, widened over the tags that it needs to be balanced."""
    places = [segment.place for segment in segments]
    if len(places) == 1:
        return span
    if any(place.barrier for place in places):
        return None
    start, end = span
    left = places[0].element.lineage()
    right = places[-1].element.lineage()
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


def _split_at_markup(passage: Passage, decision: Decision) -> list[TextEdit]:
    """The changed runs of the word that no break or tag interrupts, as places in the source."""
    runs: list[tuple[str, TextEdit]] = []
    for start, end, new in distribute_among_segments(
        passage, decision, partial(_find_lettered_parts, passage)
    ):
        span = _find_in_source(passage, start, end)
        if not span:
            return []
        old = passage.text[start:end]
        edit = TextEdit(*span, new)
        if runs and runs[-1][1].end == edit.start:
            old_before, before = runs.pop()
            old = old_before + old
            edit = TextEdit(before.start, edit.end, before.text + new)
        runs.append((old, edit))
    return [edit for old, edit in runs if edit.text != old]


def _find_lettered_parts(passage: Passage, low: int, high: int) -> list[Span]:
    """The parts with letters. A space alone may stand for a tag, or stand where no choice may."""
    parts = passage.parts(low, high)
    return [(start, end) for _, start, end in parts if not passage.text[start:end].isspace()]
