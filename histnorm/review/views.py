"""A word, the queue and the progress as the page shows them, in JSON."""

import re
from bisect import bisect_right
from typing import Any

import numpy as np

from histnorm.data.spelling import GAP, JOIN, system_form
from histnorm.data.tokenizer import BREAK
from histnorm.review.session import Session
from histnorm.review.text import CANDIDATES, DOUBT_LEVELS, Span

CONTEXT_CHARACTERS, LONGEST_SHOWN = 60, 300
Json = dict[str, Any]


def progress(session: Session) -> Json:
    rulings, estimate = session.rulings, session.estimate()
    return {
        "words": int((~session.text.locked).sum()),
        "checked": int(rulings.checked.sum()),
        "in_place": int((rulings.checked & rulings.in_place).sum()),
        "estimate": estimate and estimate._asdict(),
        "conflicts": len(rulings.conflicts()),
        "unplaced": len(rulings.unplaced),
    }


def card(session: Session, span: Span) -> Json:
    """All that is known of one word, or of several that are about to be merged."""
    text, rulings, (first, stop) = session.text, session.rulings, span
    original, standing = text.original(*span), rulings.span(first) == span
    rivals = rulings.rivals(first) if standing else []
    notes = {v.answer_for(original): v.editor for v in rivals if rulings.disputed[first]}
    if standing and (answer := rulings.answer(first)):
        notes = {answer: "decided"} | notes
    ranked = dict(session.suggestions.candidates(first)) if stop - first == 1 else {}
    if stop - first > 1:
        suggested = [session.suggestions.best(word) for word in range(*span)]
        merged = suggested[0] + "".join(suggested[1:]).lower()
        notes |= {answer: notes.get(answer, "") for answer in (merged, "-".join(suggested))}
    choices = list(dict.fromkeys([*notes, *ranked]))[:CANDIDATES]
    places = session.places(span)
    same = text.with_key(text.keys[first]) if stop - first == 1 else places
    at, length = int(same.searchsorted(first)), stop - first
    return word_view(session, span) | {
        "candidates": [
            {"word": _shown(word), "confidence": ranked.get(word), "note": notes.get(word, "")}
            for word in choices
        ],
        "reason": _reason(session, span) if standing else "to be merged into one word",
        "places": len(places),
        "in_place": bool(rulings.in_place[first]),
        "readings": _readings(session, places) if length == 1 else [],
        "lines": [line(session, Span(w, w + length)) for w in session.lines(span)],
        "previous_place": int(same[at - 1]),
        "next_place": int(same[(at + 1) % len(same)]),
        "can_merge": text.is_open_to_change(Span(first, stop + 1)),
        "seen": len(session.log.verdicts),
    }


def line(session: Session, span: Span) -> Json:
    """A word in its context, as the source has it."""
    text, document = session.text, session.text.document_of(span.first)
    start, end = text.starts[span.first], text.ends[span.stop - 1]
    return word_view(session, span) | {
        "left": readable(text.content[max(document.start, start - CONTEXT_CHARACTERS) : start]),
        "right": readable(text.content[end : min(document.end, end + CONTEXT_CHARACTERS)]),
    }


def queue(session: Session, length: int, skipped: list[int]) -> list[Json]:
    items = [(session.rulings.span(word), why) for word, why in session.queue(length, skipped)]
    return [
        word_view(session, span) | {"why": why, "places": len(session.places(span))}
        for span, why in items
    ]


def word_view(session: Session, span: Span) -> Json:
    rulings, word = session.rulings, span.first
    state = ("doubtful", "unsure", "")[
        bisect_right(DOUBT_LEVELS, session.suggestions.confidence[word])
    ]
    if session.text.locked[word]:
        state = "locked"
    elif rulings.disputed[word] or rulings.checked[word]:
        state = "checked" if rulings.checked[word] else "conflict"
    return {
        "first": word,
        "stop": span.stop,
        "original": _shown(session.text.original(*span)),
        "normalized": _shown(session.shown(word)),
        "state": state,
    }


def _reason(session: Session, span: Span) -> str:
    verdict, reason = session.rulings.verdict(span.first), session.suggestions.reason(span.first)
    if session.text.locked[span.first]:
        return f"{session.text.guard(span.first)}: change it in the source"
    if session.rulings.disputed[span.first]:
        return "two decisions disagree"
    if verdict:
        return f"decided for {'this place' if verdict.place else 'all places'} by {verdict.editor}"
    return "suggested by the model" if reason == "model" else f"left alone: {reason}"


def _readings(session: Session, places: np.ndarray) -> list[tuple[str, int]]:
    """How often the model reads the word in each way, if in more than one."""
    readings: dict[str, int] = {}
    choices, counts = np.unique(session.suggestions.choices[places, 0], return_counts=True)
    for choice, count in zip(choices.tolist(), counts.tolist(), strict=True):
        reading = system_form(session.suggestions.strings[choice])
        readings[reading] = readings.get(reading, 0) + count
    return sorted(readings.items(), key=lambda item: -item[1]) if len(readings) > 1 else []


def _shown(word: str) -> str:
    return word[:LONGEST_SHOWN].replace(GAP, "◊").replace(JOIN, "")


def readable(text: str) -> str:
    return re.sub(r"\s+", " ", BREAK.sub("", text).replace(JOIN, "").replace(GAP, "◊"))
