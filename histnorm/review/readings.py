"""How the model reads one word at all its unchecked places: mostly one way, with exceptions."""

from collections import Counter
from typing import NamedTuple

import numpy as np

from histnorm.review.annotations import annotate
from histnorm.review.session import Session
from histnorm.review.text import Span

RULES_TRIED = 4


class Readings(NamedTuple):
    """The reading of the word `usual` fits all `places` but the `exceptions`, as case allows."""

    places: np.ndarray
    usual: int
    exceptions: np.ndarray
    counts: list[tuple[str, int]]  # of each reading, the usual one first


def readings_of(session: Session, span: Span) -> Readings | None:
    """None unless the word is one that only the model has read so far."""
    if span.length > 1 or session.index.answer(span.first) or session.text.locked[span.first]:
        return None
    places = session.places(span)
    places = places[~session.index.disputed[places]]
    suggestions = session.suggestions
    # Places of one kind have the same spelling and the same suggestion.
    pairs = session.text.spelling_numbers[places] * len(suggestions.strings)
    pairs += suggestions.choices[places, 0]
    _, firsts, kinds, sizes = np.unique(
        pairs, return_index=True, return_inverse=True, return_counts=True
    )
    examples = places[firsts].tolist()

    def fits(example: int) -> np.ndarray:
        """For each kind, whether this example's reading would give it its own."""
        rule = annotate(session.author, session.text.original(example), None)
        rule = rule._replace(normalized=suggestions.best(example))
        return np.array(
            [rule.answer_for(session.text.original(w)) == suggestions.best(w) for w in examples]
        )

    commonest = [examples[kind] for kind in np.argsort(-sizes, kind="stable")[:RULES_TRIED]]
    usual = max(commonest, key=lambda example: sizes[fits(example)].sum())
    exceptions = places[~fits(usual)[kinds]]
    others = Counter(map(suggestions.best, exceptions.tolist())).most_common()
    counts = [(suggestions.best(usual), len(places) - len(exceptions)), *others]
    return Readings(places, usual, exceptions, counts)
