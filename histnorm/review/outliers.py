"""Answers for one place that must not be learned, as one "the" that stands for "thee"."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from histnorm.data.string_folding import fold_for_system
from histnorm.review.index import AnnotationIndex
from histnorm.review.suggestions import DOUBT_LEVELS, Suggestions


def outliers(index: AnnotationIndex, first: Suggestions) -> Iterator[int]:
    """The words whose answer is outweighed by unchecked places where the model is sure of another.

    An editor clicks on what is wrong, so a few answers say little about a frequent word. A rare one
    is learned at once: n equal answers outweigh n² places.
    """
    answered: dict[tuple[tuple[str, str], str], list[int]] = defaultdict(list)
    placed = np.flatnonzero(index.checked & index.in_place)
    for word in placed[index.stand_alone(placed)].tolist():
        answered[index.text.key_of(word), fold_for_system(index.answer(word) or "")].append(word)
    sure = index.open & (first.confidence >= DOUBT_LEVELS[-1])
    for (key, answer), words in answered.items():
        places = index.text.find_words(key)
        against = sum(fold_for_system(first.best(word)) != answer for word in places[sure[places]])
        if len(words) ** 2 < against:
            yield from words
