"""Searching the text, and the past decisions. Results come a part at a time."""

from functools import lru_cache

import numpy as np

from histnorm.data.spelling import plain_letters, system_form
from histnorm.review.session import Session
from histnorm.review.verdicts import Verdict
from histnorm.review.views import Json, line

LIST_LENGTH = 50


def search(session: Session, query: str, start: int) -> Json:
    """In the original and the normalized text, whatever the case and accents. Whole words first."""
    terms = _folded(query).split()[:10]
    whole, part = (_matching(session, terms, whole) for whole in (True, False))
    found = np.concatenate((np.flatnonzero(whole), np.flatnonzero(part & ~whole))).tolist()
    spans = [session.rulings.span(word) for word in found[start : start + LIST_LENGTH]]
    return {"total": len(found), "rows": [line(session, span) for span in spans]}


def history(session: Session, query: str, start: int) -> Json:
    """Acts that were not undone: first those that have lost their place, then the latest."""
    log, unplaced, query = session.log, session.rulings.unplaced, _folded(query)
    acts = [
        verdicts
        for act, verdicts in reversed(log.acts.items())
        if act not in log.withdrawn
        and (not query or any(query in _folded(f"{v.original} {v.normalized}") for v in verdicts))
    ]
    acts.sort(key=lambda verdicts: not any(verdict.id in unplaced for verdict in verdicts))
    rows = [_act(session, verdicts) for verdicts in acts[start : start + LIST_LENGTH]]
    return {"total": len(acts), "rows": rows}


def _act(session: Session, verdicts: list[Verdict]) -> Json:
    holding = list(filter(session.log.holds, verdicts))
    lost = [verdict for verdict in holding if verdict.id in session.rulings.unplaced]
    verdict = (lost or holding or verdicts)[0]
    where = verdict.place.document if verdict.place else "all places"
    return {
        "act": verdict.act,
        "original": verdict.original,
        "normalized": verdict.normalized,
        "others": len(lost or verdicts) - 1,
        "where": f"its place in {where} is not found" if lost else where,
        "state": "unplaced" if lost else "" if holding else "replaced",
        "editor": verdict.editor,
        "time": verdict.time,
        "first": session.rulings.first_word(verdict) if holding else None,
        "for_all": not verdict.place,
    }


def _matching(session: Session, terms: list[str], whole: bool) -> np.ndarray:
    """For each word, whether the terms start there."""
    text, rulings, suggestions = session.text, session.rulings, session.suggestions
    best = np.unique(suggestions.choices[:, 0])
    found = (rulings.firsts == np.arange(len(text))) & bool(terms)
    for step, term in enumerate(terms):

        def fit(words: list[str], term: str = term) -> np.ndarray:
            return np.array([term == w if whole else term in w for w in map(_folded, words)], bool)

        suggested = np.isin(
            suggestions.choices[:, 0], best[fit([suggestions.strings[n] for n in best])]
        )
        decided = fit([*(verdict.normalized for verdict in rulings.verdicts), ""])[rulings.rulers]
        fits = fit([form for form, _ in text.key_list])[text.keys]
        fits |= np.where(rulings.rulers >= 0, decided, suggested)
        found &= np.append(fits, [False] * step)[step:].astype(bool)
    return found


@lru_cache(100_000)
def _folded(word: str) -> str:
    return " ".join(map(plain_letters, system_form(word).split()))
