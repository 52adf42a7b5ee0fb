"""The lists beside the text: search hits, past decisions, and what the model has changed."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from histnorm.review.annotations import Annotation
from histnorm.review.pages import place_name
from histnorm.review.search import search, search_form
from histnorm.review.session import Session
from histnorm.review.views import Json, in_context, printable


class _Entry(NamedTuple):
    """A row of past decisions: a transaction, or else one annotation that has lost its place."""

    annotations: Sequence[Annotation]
    is_lost: bool = False


def hits(session: Session, query: str, length: int) -> Json:
    found = search(session, query)
    rows = [
        in_context(session, span) | {"where": place_name(session.text, span.first)}
        for span in found[:length]
    ]
    return {"total": len(found), "rows": rows}


def past_decisions(session: Session, query: str, length: int) -> Json:
    """Those that have lost their place come first, and then the latest."""
    wanted = search_form(query)
    entries = []
    for entry in _entries(session):
        matching = _matching(entry.annotations, wanted) if wanted else entry.annotations
        if matching:
            entries.append((entry, matching))
    rows = [_past_decision(session, *entry) for entry in entries[:length]]
    return {"total": len(entries), "rows": rows}


def changes(session: Session, query: str, length: int) -> Json:
    """The latest refit's come first, and among them the most frequent."""
    wanted = search_form(query)
    found = [
        (age, change)
        for age, refit in enumerate(session.refits)
        for change in refit
        if wanted in search_form(session.text.original(change.word))
        or wanted in search_form(change.new)
    ]
    rows = [
        {
            "first": change.word,
            "original": printable(session.text.original(change.word)),
            "old": printable(change.old),
            "new": printable(change.new),
            "places": change.places,
            "is_latest": age == 0,
        }
        for age, change in found[:length]
    ]
    return {"total": len(found), "rows": rows}


def describe(session: Session, annotations: Sequence[Annotation]) -> Json:
    """A transaction, by its first annotation."""
    annotation = session.locator.locate(annotations[0])
    first = session.index.first_word(annotation)
    if not annotation.position:
        where = "all places"
    elif first is not None:
        where = place_name(session.text, first)
    elif session.is_lost(annotation):
        where = f"its place in {annotation.position.document} is not found"
    elif annotation.position.document in session.text.by_name:
        where = f"in a part of {annotation.position.document} that is left alone"
    else:
        where = f"in {annotation.position.document}, which is not open"
    return {
        "transaction": annotation.transaction,
        "original": printable(annotation.original),
        "normalized": printable(annotation.normalized),
        "others": len(annotations) - 1,
        "where": where,
        "first": first,
        "for_all": not annotation.position,
        "editor": annotation.author.name,
        "time": annotation.time,
    }


def _entries(session: Session) -> Iterator[_Entry]:
    lost = session.lost()
    yield from (_Entry([annotation], is_lost=True) for annotation in lost)
    lost_ids = {annotation.id for annotation in lost}
    with_lost = {annotation.transaction for annotation in lost}
    for transaction, annotations in reversed(session.history.transactions.items()):
        if transaction in with_lost:
            annotations = [each for each in annotations if each.id not in lost_ids]
        if annotations:
            yield _Entry(annotations)


def _matching(annotations: Sequence[Annotation], wanted: str) -> list[Annotation]:
    return [
        annotation
        for annotation in annotations
        if wanted in search_form(annotation.original)
        or wanted in search_form(annotation.normalized)
    ]


def _past_decision(session: Session, entry: _Entry, matching: Sequence[Annotation]) -> Json:
    history = session.history
    holding = [annotation for annotation in entry.annotations if history.holds(annotation.id)]
    example = next((each for each in matching if history.holds(each.id)), matching[0])
    row = describe(session, [example]) | {"others": len(holding or entry.annotations) - 1}
    if entry.is_lost:
        return row | {"state": "lost", "only": example.id}
    if holding:
        return row | {"state": ""}
    successor = history.successor(example.id)
    if successor:
        return row | {"state": "replaced", "replaced_by": successor.author.name}
    return row | {"state": "undone"}
