"""Which word to ask the editor about next."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from histnorm.review.session import Session

CONFLICT = "conflict"
DOUBT = "doubt"
SPOT_CHECK = "spot check"
SPOT_CHECK_EVERY = 10
LEAST_DOUBT = 1e-9  # so that even a certain word has its turn


class QueueItem(NamedTuple):
    """A word in the queue, and why it is there."""

    word: int
    why: str


def fill_queue(session: Session, length: int, skipped: Iterable[int] = ()) -> list[QueueItem]:
    """Conflicts, and then the words with the most expected errors.

    Now and then one is drawn at random, since the estimate must also hear of words that the model
    is sure of.
    """
    text = session.text
    index = session.index
    is_skipped = np.zeros(len(text.key_list), bool)
    is_skipped[text.keys[list(skipped)]] = True
    conflicts = [word for word in index.find_conflicts() if not is_skipped[text.keys[word]]]
    items = [QueueItem(word, CONFLICT) for word in conflicts]

    waiting = index.open & ~index.disputed & ~is_skipped[text.keys]
    answered = len(session.history.observations())
    if (answered + 1) % SPOT_CHECK_EVERY == 0 and waiting.any():
        drawn = np.where(waiting, session.random_ranks, np.inf).argmin()
        items.append(QueueItem(int(drawn), SPOT_CHECK))

    doubts = (1 + LEAST_DOUBT - session.suggestions.confidence) * waiting
    expected_errors = np.bincount(text.keys, doubts)  # by key
    while len(items) < length and expected_errors.max() > 0:
        key = int(expected_errors.argmax())
        expected_errors[key] = 0
        words = text.find_words(text.key_list[key])
        items.append(QueueItem(_pick_typical(session, words[waiting[words]]), DOUBT))
    return items[:length]


def _pick_typical(session: Session, words: np.ndarray) -> int:
    """The first of a word's places that has its commonest suggestion."""
    choices = session.suggestions.choices[words, 0]
    values, counts = np.unique(choices, return_counts=True)
    commonest = values[counts.argmax()]
    return int(words[choices == commonest][0])
