"""How the model reads one word at all its unchecked places: mostly one way, with exceptions."""

from collections import Counter
from typing import NamedTuple

import numpy as np

from histnorm.review.annotations import annotate
from histnorm.review.session import Session
from histnorm.review.text import WordRange

RULES_TRIED = 4  # the commonest readings, of which one becomes the answer for all places


class ReadingsByPlace(NamedTuple):
    """The reading of the word `usual` fits all `places` but the `exceptions`, as case allows."""

    places: np.ndarray
    usual: int
    exceptions: np.ndarray
    counts: list[tuple[str, int]]  # of each reading, the usual one first


def group_readings(session: Session, span: WordRange) -> ReadingsByPlace | None:
    """None unless the word is one that only the model has read so far."""
    if span.length > 1 or session.index.answer(span.first) or session.text.locked[span.first]:
        return None
    places = session.find_places(span)
    places = places[~session.index.disputed[places]]
    suggestions = session.suggestions
    # Places of one kind have the same spelling and the same suggestion. Its first stands for each.
    spellings = session.text.spelling_numbers[places]
    kinds = spellings * len(suggestions.strings) + suggestions.choices[places, 0]
    _, firsts, kind_of_place, sizes = np.unique(
        kinds, return_index=True, return_inverse=True, return_counts=True
    )
    examples = places[firsts].tolist()

    commonest = [examples[kind] for kind in np.argsort(-sizes, kind="stable")[:RULES_TRIED]]
    fitting_kinds = {example: _try_as_rule(session, example, examples) for example in commonest}
    usual = max(commonest, key=lambda example: sizes[fitting_kinds[example]].sum())
    exceptions = places[~fitting_kinds[usual][kind_of_place]]
    others = Counter(map(suggestions.best, exceptions.tolist())).most_common()
    counts = [(suggestions.best(usual), len(places) - len(exceptions)), *others]
    return ReadingsByPlace(places, usual, exceptions, counts)


def _try_as_rule(session: Session, example: int, words: list[int]) -> np.ndarray:
    """Which words would keep their reading, if the example's were given for all places."""
    text = session.text
    suggestions = session.suggestions
    rule = annotate(session.author, text.original(example), None)
    rule = rule._replace(normalized=suggestions.best(example))
    fits = [rule.answer_for(text.original(word)) == suggestions.best(word) for word in words]
    return np.array(fits)
