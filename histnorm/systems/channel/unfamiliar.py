"""How unfamiliar a text is to a model."""

from collections.abc import Mapping

import numpy as np

from histnorm.systems.channel.candidates import Proposer, plain

# These three only decide whether there is a warning.
NEW_TEXT_FACTOR = 1.5  # another text has more unseen words than a further page of the same
USUAL_SHARE = 0.4  # of unseen tokens, where nothing has been counted
USUAL_SHARE_TOKENS = 10  # how many tokens that guess is worth


def measure_unseen_share(words: Mapping[str, int], proposer: Proposer) -> float:
    """The share of these tokens that the model has not seen, and that are not modern either."""
    counts = proposer.counts
    seen = counts.historical.keys() | counts.sources.keys()
    unseen = {word: count for word, count in words.items() if word not in seen}
    return _count_uncommon(unseen, proposer) / max(1, sum(words.values()))


def measure_unfamiliar_share(words: Mapping[str, int], proposer: Proposer) -> float:
    """That share, less what a new text of the training corpus would have.

    By Good-Turing, the words that were seen once stand for the unseen.
    """
    counts = proposer.counts
    seen_once = {word: 1 for word, count in counts.historical.items() if count == 1}
    forgotten = counts.unlabelled_tokens - sum(counts.unlabelled.values())
    usually = _count_uncommon(seen_once, proposer) + USUAL_SHARE * (forgotten + USUAL_SHARE_TOKENS)
    usual_share = usually / (counts.historical_tokens + USUAL_SHARE_TOKENS)
    return measure_unseen_share(words, proposer) - NEW_TEXT_FACTOR * usual_share


def _count_uncommon(words: Mapping[str, float], proposer: Proposer) -> float:
    is_common = proposer.language.are_common(list(map(plain, words)))
    return float(np.dot(~is_common, list(words.values())))
