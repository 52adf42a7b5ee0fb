"""How unfamiliar a text is to a model."""

from collections.abc import Mapping

import numpy as np

from histnorm.systems.channel.candidates import Proposer, plain

NEW_TEXT_FACTOR = 1.5  # another text has more unseen words than a further page of the same
USUAL_SHARE = 0.4  # of unfamiliar tokens, where nothing has been counted
USUAL_SHARE_TOKENS = 10  # how many tokens that guess is worth


def measure_unfamiliar_share(words: Mapping[str, int], proposer: Proposer) -> float:
    """The share of these tokens that are neither seen nor modern, beyond what a new text of the
    training corpus would have. By Good-Turing, the words seen once stand for the unseen."""
    counts = proposer.counts

    def count_uncommon(found: Mapping[str, float]) -> float:
        is_common = proposer.language.are_common(list(map(plain, found)))
        return float(np.dot(~is_common, list(found.values())))

    unseen = {
        w: n for w, n in words.items() if w not in counts.historical and w not in counts.sources
    }
    seen_once = {word: 1 for word, count in counts.historical.items() if count == 1}
    forgotten = counts.unlabelled_tokens - sum(counts.unlabelled.values())
    usually = count_uncommon(seen_once) + USUAL_SHARE * (forgotten + USUAL_SHARE_TOKENS)
    usual_share = usually / (counts.historical_tokens + USUAL_SHARE_TOKENS)
    return count_uncommon(unseen) / max(1, sum(words.values())) - NEW_TEXT_FACTOR * usual_share
