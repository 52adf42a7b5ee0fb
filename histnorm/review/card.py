"""The card: all that is known of one word, or of several that are to get one answer."""

import numpy as np

from histnorm.formats.reasons import Reason
from histnorm.review.readings import Readings, readings_of
from histnorm.review.resolution import Claim, Resolution, without_overlap
from histnorm.review.session import Session
from histnorm.review.suggestions import CANDIDATES
from histnorm.review.text import Span
from histnorm.review.views import Json, in_context, printable, reading_of, word_view

LINES = 6  # of context, for a word
EXCEPTION_LINES = 24  # and more of them, where the model reads it otherwise


def span_at(session: Session, word: int) -> Span:
    """The word, or the whole of the merge or conflict that it is in."""
    resolution = session.index.resolution(word)
    return resolution.span if resolution else Span.of(word)


def card(session: Session, span: Span) -> Json:
    text = session.text
    is_new_merge = span != span_at(session, span.first)
    resolution = None if is_new_merge else session.index.resolution(span.first)
    readings = readings_of(session, span)
    places = session.places(span)
    alike = text.with_key(text.key_of(span.first)) if span.length == 1 else places
    own = int(alike.searchsorted(span.first))
    lines = sample_places(session, span, readings)
    return word_view(session, span) | {
        "candidates": _candidates(session, span, resolution),
        "reason": "to be merged" if is_new_merge else _reason(session, span, resolution),
        "is_new_merge": is_new_merge,
        "places": len(places),
        "is_in_place": bool(session.index.in_place[span.first]),
        "readings": readings.counts if readings else [],
        "lines": [in_context(session, Span.of(first, span.length)) for first in lines],
        "previous_place": int(alike[own - 1]),
        "next_place": int(alike[(own + 1) % len(alike)]),
        "can_merge": text.can_decide(Span(span.first, span.stop + 1)),
        "seen": len(session.history.annotations),
    }


def sample_places(session: Session, span: Span, readings: Readings | None) -> list[int]:
    """This place and others from all over the text. Each exception is among them, up to a limit."""
    exceptions = readings.exceptions if readings else np.zeros(0, int)
    usual = np.setdiff1d(session.places(span), [span.first, *exceptions], assume_unique=True)
    usual_lines = _spread(usual, LINES - 1)
    exception_lines = _spread(exceptions[exceptions != span.first], EXCEPTION_LINES)
    # The first lines are in view without scrolling, so they show both kinds.
    return [span.first, *exception_lines[:2], *usual_lines, *exception_lines[2:]]


def _spread(words: np.ndarray, most: int) -> list[int]:
    steps = np.linspace(0, len(words) - 1, min(len(words), most))
    return words[steps.round().astype(int)].tolist()


def _candidates(session: Session, span: Span, resolution: Resolution | None) -> list[Json]:
    notes: dict[str, str] = {}
    if resolution and resolution.is_conflict:
        notes = _disputed_readings(session, resolution)
    elif resolution:
        notes[reading_of(session, span)] = "decided"
    confidences: dict[str, float] = {}
    if span.length == 1:
        confidences = dict(session.suggestions.candidates(span.first))
    else:
        first, *rest = (session.suggestions.best(word) for word in span.words)
        for merged in (first + "".join(rest).lower(), "-".join([first, *rest])):
            notes.setdefault(merged, "")
        notes.setdefault(" ".join([first, *rest]), "apart")
    offered = list(dict.fromkeys([*notes, *confidences]))[: max(CANDIDATES, len(notes))]
    return [
        {"word": printable(word), "confidence": confidences.get(word), "note": notes.get(word, "")}
        for word in offered
    ]


def _disputed_readings(session: Session, resolution: Resolution) -> dict[str, str]:
    """Each side's reading of the whole stretch, with who gave it."""
    editors: dict[str, dict[str, None]] = {}
    for claim in resolution.claims:
        author = claim.annotation.author
        own = [other for other in resolution.claims if other.annotation.author == author]
        reading = _reading_by(session, resolution.span, without_overlap([claim, *own]))
        scope = "" if claim.annotation.position else ", for all places"
        editors.setdefault(reading, {})[author.name + scope] = None
    return {reading: "; ".join(names) for reading, names in editors.items()}


def _reading_by(session: Session, span: Span, claims: list[Claim]) -> str:
    """The model fills in the words that these claims leave out."""
    by_first = {claim.span.first: claim for claim in claims}
    reading = ""
    word = span.first
    while word < span.stop:
        claim = by_first.get(word)
        reading += session.text.joint_before(word) if word > span.first else ""
        reading += claim.reading if claim else session.suggestions.best(word)
        word = claim.span.stop if claim else word + 1
    return reading


def _reason(session: Session, span: Span, resolution: Resolution | None) -> str:
    if session.text.locked[span.first]:
        return f"{session.text.protection(span.first)}: change it in the source"
    if resolution and resolution.is_conflict:
        return "these decisions disagree"
    if resolution:
        annotation = resolution.claims[0].annotation
        scope = "this place" if annotation.position else "all places"
        return f"decided for {scope} by {annotation.author.name}"
    reason = session.suggestions.reason(span.first)
    return "suggested by the model" if reason == Reason.MODEL else f"left alone: {reason}"
