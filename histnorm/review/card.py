"""The card: all that is known of one word, or of several that are to get one answer."""

from collections import defaultdict

import numpy as np

from histnorm.formats.reasons import Reason
from histnorm.review.readings import ReadingsByPlace, group_readings
from histnorm.review.resolution import Claim, Resolution, drop_overlapping
from histnorm.review.session import Session
from histnorm.review.suggestions import CANDIDATES
from histnorm.review.text import WordRange
from histnorm.review.views import Json, clean_word, describe_in_context, describe_word, spell_out

LINES = 6  # of context, for a word
EXCEPTION_LINES = 24  # and more of them, where the model reads it otherwise


def find_span(session: Session, word: int) -> WordRange:
    """The word, or the whole of the merge or conflict that it is in."""
    resolution = session.index.resolve_at(word)
    return resolution.span if resolution else WordRange.of(word)


def describe_card(session: Session, span: WordRange) -> Json:
    text = session.text
    is_new_merge = span != find_span(session, span.first)
    resolution = None if is_new_merge else session.index.resolve_at(span.first)
    readings = group_readings(session, span)
    places = session.find_places(span)
    alike = text.find_words(text.key_of(span.first)) if span.length == 1 else places
    own_index = int(alike.searchsorted(span.first))
    lines = sample_places(session, span, readings)
    return describe_word(session, span) | {
        "candidates": _list_candidates(session, span, resolution),
        "reason": "to be merged" if is_new_merge else _give_reason(session, span, resolution),
        "is_new_merge": is_new_merge,
        "places": len(places),
        "is_in_place": bool(session.index.in_place[span.first]),
        "readings": readings.counts if readings else [],
        "lines": [
            describe_in_context(session, WordRange.of(first, span.length)) for first in lines
        ],
        "previous_place": int(alike[own_index - 1]),
        "next_place": int(alike[(own_index + 1) % len(alike)]),
        "can_merge": text.can_decide(WordRange(span.first, span.stop + 1)),
        "seen": len(session.history.annotations),
    }


def sample_places(session: Session, span: WordRange, readings: ReadingsByPlace | None) -> list[int]:
    """This place and others from all over the text. Each exception is among them, up to a limit."""
    exceptions = readings.exceptions if readings else np.zeros(0, int)
    usual = np.setdiff1d(session.find_places(span), [span.first, *exceptions], assume_unique=True)
    usual_lines = _pick_evenly(usual, LINES - 1)
    exception_lines = _pick_evenly(exceptions[exceptions != span.first], EXCEPTION_LINES)
    # The first lines are in view without scrolling, so they show both kinds.
    return [span.first, *exception_lines[:2], *usual_lines, *exception_lines[2:]]


def _pick_evenly(words: np.ndarray, most: int) -> list[int]:
    steps = np.linspace(0, len(words) - 1, min(len(words), most))
    return words[steps.round().astype(int)].tolist()


def _list_candidates(
    session: Session, span: WordRange, resolution: Resolution | None
) -> list[Json]:
    """The editors' readings come first, each with a note, and then the model's."""
    notes: dict[str, str] = {}
    if resolution and resolution.is_conflict:
        notes = _list_disputed_readings(session, resolution)
    elif resolution:
        notes[spell_out(session, span)] = "decided"
    confidences: dict[str, float] = {}
    if span.length == 1:
        confidences = dict(session.suggestions.candidates(span.first))
    else:
        first, *rest = (session.suggestions.best(word) for word in span.words)
        notes.setdefault(first + "".join(rest).lower(), "")
        notes.setdefault("-".join([first, *rest]), "")
        notes.setdefault(" ".join([first, *rest]), "apart")
    offered = list(dict.fromkeys([*notes, *confidences]))[: max(CANDIDATES, len(notes))]
    return [
        {"word": clean_word(word), "confidence": confidences.get(word), "note": notes.get(word, "")}
        for word in offered
    ]


def _list_disputed_readings(session: Session, resolution: Resolution) -> dict[str, str]:
    """Each side's reading of the whole stretch, with who gave it."""
    editors: dict[str, list[str]] = defaultdict(list)
    for claim in resolution.claims:
        author = claim.annotation.author
        own = [other for other in resolution.claims if other.annotation.author == author]
        reading = _spell_out_claims(session, resolution.span, drop_overlapping([claim, *own]))
        scope = "" if claim.annotation.position else ", for all places"
        editors[reading].append(author.name + scope)
    return {reading: "; ".join(dict.fromkeys(names)) for reading, names in editors.items()}


def _spell_out_claims(session: Session, span: WordRange, claims: list[Claim]) -> str:
    """The model fills in the words that these claims leave out."""
    by_first = {claim.span.first: claim for claim in claims}
    reading = ""
    word = span.first
    while word < span.stop:
        claim = by_first.get(word)
        if word > span.first:
            reading += session.text.joint_before(word)
        if claim:
            reading += claim.reading
            word = claim.span.stop
        else:
            reading += session.suggestions.best(word)
            word += 1
    return reading


def _give_reason(session: Session, span: WordRange, resolution: Resolution | None) -> str:
    if session.text.locked[span.first]:
        return f"{session.text.protection(span.first)}: change it in the source"
    if resolution and resolution.is_conflict:
        return "these decisions disagree"
    if resolution:
        annotation = resolution.claims[0].annotation
        scope = "this place" if annotation.position else "all places"
        return f"decided for {scope} by {annotation.author.name}"
    reason = session.suggestions.reason(span.first)
    return "read by the model" if reason == Reason.MODEL else f"left alone: {reason}"
