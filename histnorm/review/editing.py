"""What an editor can do: answer, accept, confirm, undo and redo. Each is one transaction."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from histnorm.data.string_folding import fold_for_system
from histnorm.errors import HistnormError
from histnorm.review.annotations import Annotation, Observation, annotate
from histnorm.review.queue import DOUBT, SPOT_CHECK
from histnorm.review.readings import group_readings
from histnorm.review.resolution import Claim, resolve
from histnorm.review.session import Session
from histnorm.review.text import WordRange


class Prompt(NamedTuple):
    """The words that were put to the editor, and `why` the queue chose them, if it did.

    `seen` is how many annotations the project had then. A later one is never replaced unseen.
    """

    span: WordRange
    why: str = ""
    seen: int | None = None


def decide(session: Session, prompt: Prompt, answer: str | None, for_all: bool) -> str:
    """None stands for unchanged. Returns the transaction."""
    text = session.text
    span = prompt.span
    if not text.can_decide(span):
        raise HistnormError("these words cannot be decided as one")
    annotation = annotate(session.author, text.original(*span), answer)
    if for_all and span.length == 1:
        annotation = annotation._replace(protection=text.protection(span.first))
    elif not (for_all and text.find_phrases_like(span)):
        annotation = annotation._replace(position=text.position(span))
    annotation = _set_precedence(session, prompt, annotation)
    first, *others = _divide_by_word(session, span, annotation)
    if prompt.why in (DOUBT, SPOT_CHECK) and session.index.open[span.first]:
        first = first._replace(observation=_observe(session, prompt, annotation))
    return _record(session, [first, *others])


def accept(session: Session, prompt: Prompt, counts: Sequence[tuple[str, int]]) -> str:
    """Each place keeps the model's own reading. `counts` are the readings as they were shown."""
    readings = session.text.can_decide(prompt.span) and group_readings(session, prompt.span)
    if not readings or readings.counts != list(counts):
        raise HistnormError("the readings of this word have just changed; look again")
    usual = readings.usual
    rule = annotate(session.author, session.text.original(usual), session.suggestions.best(usual))
    rule = rule._replace(protection=session.text.protection(usual))
    if prompt.why in (DOUBT, SPOT_CHECK):
        at_random = prompt.why == SPOT_CHECK
        places = np.array([prompt.span.first]) if at_random else readings.places
        rule = rule._replace(observation=_make_observation(session, places, len(places), at_random))
    exceptions = (
        _annotate_place(session, word, session.suggestions.best(word))
        for word in readings.exceptions.tolist()
    )
    return _record(session, [rule, *exceptions])


def confirm(session: Session, answers: Mapping[int, str | None]) -> str:
    """Take these words as the editor read them, each for its place, unless it is decided."""
    undecided = session.index.open & ~session.index.disputed
    annotations = [
        _annotate_place(session, word, answer)
        for word, answer in answers.items()
        if 0 <= word < len(session.text) and undecided[word]
    ]
    if not annotations:
        raise HistnormError("no word here is unchecked")
    return _record(session, annotations)


def undo(session: Session, transaction: str, only: str = "") -> list[Annotation]:
    """What it replaced holds again. `only` names one annotation of it. Returns what was undone."""
    history = session.history
    named = _choose_annotations(session, transaction, only)
    chosen = [annotation for annotation in named if not history.is_undone(annotation.id)]
    if not chosen:
        raise HistnormError("this decision is already undone")
    if not any(history.holds(annotation.id) for annotation in chosen):
        raise HistnormError("a later decision has replaced this one; undo that instead")
    return _toggle(session, chosen)


def redo(session: Session, transaction: str, only: str = "") -> list[Annotation]:
    history = session.history
    named = _choose_annotations(session, transaction, only)
    chosen = [annotation for annotation in named if history.is_undone(annotation.id)]
    if not chosen:
        raise HistnormError("this decision is not undone")
    if any(history.find_successor(each.id) or _has_rival(session, each) for each in chosen):
        raise HistnormError("this word has been decided again since; undo that first")
    return _toggle(session, chosen)


def _set_precedence(session: Session, prompt: Prompt, annotation: Annotation) -> Annotation:
    """An answer sets aside the editor's own earlier ones.

    It sets aside a colleague's only if the editor was shown the conflict that it settles.
    """
    span = prompt.span
    new = session.index.make_claim(annotation, span)
    contested = _find_contested(session, prompt)
    replaces: list[Annotation] = []
    overrules: list[str] = []
    for claim in _find_seen_claims(session, span, prompt.seen):
        is_own = claim.annotation.author.is_same(session.author)
        is_rejected = bool(contested) and not claim.agrees_with(new)
        if not (is_own or is_rejected):
            continue
        if claim.rank >= new.rank:
            replaces.append(claim.annotation)
        else:  # it reaches further than the new answer, and goes on holding elsewhere
            overrules.append(claim.annotation.id)
    for earlier in replaces:
        overrules += earlier.overrules  # who changes their mind has still settled the conflict
    if not annotation.position:
        rejected = [claim for claim in contested if not claim.agrees_with(new)]
        replaces += _find_rejected_elsewhere(session, prompt, rejected)
    return annotation._replace(
        replaces=tuple(dict.fromkeys(earlier.id for earlier in replaces)),
        overrules=tuple(dict.fromkeys(overrules)),
    )


def _find_contested(session: Session, prompt: Prompt) -> list[Claim]:
    """The claims in those conflicts that the editor was shown."""
    claims = _find_seen_claims(session, session.index.widen(prompt.span), prompt.seen)
    contested = []
    for resolution in resolve(claims):
        if resolution.is_conflict and resolution.span.overlaps(prompt.span):
            contested += resolution.claims
    return contested


def _find_seen_claims(session: Session, span: WordRange, seen: int | None) -> list[Claim]:
    claims = session.index.find_claims(span)
    arrival = session.history.arrival
    return [claim for claim in claims if seen is None or arrival[claim.annotation.id] < seen]


def _find_rejected_elsewhere(
    session: Session, prompt: Prompt, rejected: list[Claim]
) -> list[Annotation]:
    """To settle a conflict for all places is to reject the same readings at single places."""
    rejected_pairs = set(map(_fold_claim, rejected))
    places = session.find_places(prompt.span)
    places = places[session.index.disputed[places] & session.index.in_place[places]]
    found = []
    for first in places.tolist():
        for claim in _find_seen_claims(
            session, WordRange.of(first, prompt.span.length), prompt.seen
        ):
            if claim.annotation.position and _fold_claim(claim) in rejected_pairs:
                found.append(claim.annotation)
    return found


def _fold_claim(claim: Claim) -> tuple[str, str]:
    """Its original and its reading, whatever their case."""
    return fold_for_system(claim.annotation.original), fold_for_system(claim.reading)


def _divide_by_word(session: Session, span: WordRange, annotation: Annotation) -> list[Annotation]:
    """An answer that has a word for each of several words merges nothing."""
    parts = annotation.normalized.split(" ")
    spaced = all(session.text.joint_before(word) == " " for word in span.words[1:])
    if not (annotation.position and spaced and len(parts) == span.length > 1):
        return [annotation]
    return [
        _annotate_place(session, word, part)._replace(
            replaces=annotation.replaces, overrules=annotation.overrules
        )
        for word, part in zip(span.words, parts, strict=True)
    ]


def _annotate_place(session: Session, word: int, answer: str | None) -> Annotation:
    annotation = annotate(session.author, session.text.original(word), answer)
    return annotation._replace(position=session.text.position(WordRange.of(word)))


def _record(session: Session, annotations: list[Annotation]) -> str:
    transaction = annotations[0].transaction
    session.record(annotation._replace(transaction=transaction) for annotation in annotations)
    return transaction


def _observe(session: Session, prompt: Prompt, annotation: Annotation) -> Observation:
    at_random = prompt.why == SPOT_CHECK
    only_here = annotation.position is not None or at_random
    places = np.array([prompt.span.first]) if only_here else session.find_places(prompt.span)
    choices, counts = np.unique(session.suggestions.choices[places, 0], return_counts=True)
    answer = fold_for_system(annotation.normalized)
    fits = [fold_for_system(session.suggestions.strings[choice]) == answer for choice in choices]
    return _make_observation(session, places, int(counts[fits].sum()), at_random)


def _make_observation(
    session: Session, places: np.ndarray, agreed: int, at_random: bool
) -> Observation:
    confidence = float(session.suggestions.confidence[places].mean())
    return Observation(
        confidence=round(confidence, 4),
        agreed=round(agreed / len(places), 4),
        places=len(places),
        at_random=at_random,
    )


def _choose_annotations(session: Session, transaction: str, only: str) -> list[Annotation]:
    """One that has lost its place is listed apart from its transaction, and is undone apart."""
    annotations = session.history.transactions.get(transaction, [])
    if only:
        annotations = [annotation for annotation in annotations if annotation.id == only]
    else:
        annotations = [each for each in annotations if not session.is_lost(each)] or annotations
    if not annotations:
        raise HistnormError("there is no such decision")
    return annotations


def _has_rival(session: Session, annotation: Annotation) -> bool:
    """Whether its author has an answer in force for the same place, or likewise for all places."""
    located = session.locator.locate(annotation)
    if located.position:
        span = session.text.span(located.position)
        claims = session.index.find_claims(span) if span else []
        others = [claim.annotation for claim in claims if claim.annotation.position]
    else:
        others = session.index.for_all(located.key)
    arrival = session.history.arrival
    return any(
        other.author.is_same(annotation.author) and arrival[other.id] > arrival[annotation.id]
        for other in others
    )


def _toggle(session: Session, annotations: list[Annotation]) -> list[Annotation]:
    toggles = session.history.toggles
    session.record(toggles={each.id: toggles.get(each.id, 0) + 1 for each in annotations})
    return annotations
