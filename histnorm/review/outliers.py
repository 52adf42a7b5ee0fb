"""Answers for one place that must not be learned, as one "the" that stands for "thee"."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from histnorm.data.spelling import system_form
from histnorm.review.rulings import Rulings
from histnorm.review.text import DOUBT_LEVELS, Suggestions


def outliers(rulings: Rulings, first: Suggestions) -> Iterator[int]:
    """The words whose answer is outweighed by unchecked places where the model is sure of another.

    An editor clicks on what is wrong, so a few answers say little about a frequent word. A rare one
    is learned at once: n equal answers outweigh n² places.
    """
    keys, answered = rulings.text.keys, defaultdict[tuple[int, str], list[int]](list)
    placed = np.flatnonzero(rulings.checked & rulings.in_place)
    for word in placed[rulings.stand_alone(placed)].tolist():
        answered[keys[word], system_form(rulings.answer(word) or "")].append(word)
    sure = rulings.open & (first.confidence >= DOUBT_LEVELS[-1])
    for (key, answer), words in answered.items():
        places = rulings.text.with_key(key)
        against = sum(system_form(first.best(word)) != answer for word in places[sure[places]])
        if len(words) ** 2 < against:
            yield from words
