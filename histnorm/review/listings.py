"""The lists beside the text: search hits, past decisions, and what the model has changed."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from histnorm.review.annotations import Annotation
from histnorm.review.pages import name_place
from histnorm.review.search import fold_for_search, search
from histnorm.review.session import Session
from histnorm.review.views import Json, clean_word, describe_in_context


class _Entry(NamedTuple):
    """A row of past decisions: a transaction, or else one annotation that has lost its place."""

    annotations: Sequence[Annotation]
    is_lost: bool = False


def list_hits(session: Session, query: str, length: int) -> Json:
    found = search(session, query)
    rows = [
        describe_in_context(session, span) | {"where": name_place(session.text, span.first)}
        for span in found[:length]
    ]
    return {"total": len(found), "rows": rows}


def list_decisions(session: Session, query: str, length: int) -> Json:
    """Those that have lost their place come first, and then the latest."""
    wanted = fold_for_search(query)
    entries = []
    for entry in _list_entries(session):
        matching = _select_matching(entry.annotations, wanted) if wanted else entry.annotations
        if matching:
            entries.append((entry, matching))
    rows = [_describe_entry(session, *entry) for entry in entries[:length]]
    return {"total": len(entries), "rows": rows}


def list_changes(session: Session, query: str, length: int) -> Json:
    """The latest refit's come first, and among them the most frequent."""
    wanted = fold_for_search(query)
    found = [
        (age, change)
        for age, refit in enumerate(session.refits)
        for change in refit
        if wanted in fold_for_search(session.text.original(change.word))
        or wanted in fold_for_search(change.new)
    ]
    rows = [
        {
            "first": change.word,
            "original": clean_word(session.text.original(change.word)),
            "old": clean_word(change.old),
            "new": clean_word(change.new),
            "places": change.places,
            "is_latest": age == 0,
        }
        for age, change in found[:length]
    ]
    return {"total": len(found), "rows": rows}


def describe_transaction(session: Session, annotations: Sequence[Annotation]) -> Json:
    """A transaction, by its first annotation."""
    annotation = session.locator.locate(annotations[0])
    first = session.index.find_first_word(annotation)
    if not annotation.position:
        where = "all places" if first is not None else "all places, but the open text has none"
    elif first is not None:
        where = name_place(session.text, first)
    elif session.is_lost(annotation):
        where = f"its place in {annotation.position.document} is not found"
    elif annotation.position.document in session.text.by_name:
        where = f"in a part of {annotation.position.document} that is left alone"
    else:
        where = f"in {annotation.position.document}, which is not open"
    return {
        "transaction": annotation.transaction,
        "original": clean_word(annotation.original),
        "normalized": clean_word(annotation.normalized),
        "others": len(annotations) - 1,
        "where": where,
        "first": first,
        "for_all": not annotation.position,
        "editor": annotation.author.name,
        "time": annotation.time,
    }


def _list_entries(session: Session) -> Iterator[_Entry]:
    lost = session.list_lost()
    yield from (_Entry([annotation], is_lost=True) for annotation in lost)
    lost_ids = {annotation.id for annotation in lost}
    with_lost = {annotation.transaction for annotation in lost}
    for transaction, annotations in reversed(session.history.transactions.items()):
        if transaction in with_lost:
            annotations = [each for each in annotations if each.id not in lost_ids]
        if annotations:
            yield _Entry(annotations)


def _select_matching(annotations: Sequence[Annotation], wanted: str) -> list[Annotation]:
    return [
        annotation
        for annotation in annotations
        if wanted in fold_for_search(annotation.original)
        or wanted in fold_for_search(annotation.normalized)
    ]


def _describe_entry(session: Session, entry: _Entry, matching: Sequence[Annotation]) -> Json:
    history = session.history
    holding = [annotation for annotation in entry.annotations if history.holds(annotation.id)]
    example = next((each for each in matching if history.holds(each.id)), matching[0])
    row = describe_transaction(session, [example])
    row["others"] = len(holding or entry.annotations) - 1
    if entry.is_lost:
        return row | {"state": "lost", "only": example.id}
    if holding:
        return row | {"state": ""}
    successor = history.find_successor(example.id)
    if successor:
        return row | {"state": "replaced", "replaced_by": successor.author.name}
    return row | {"state": "undone"}
