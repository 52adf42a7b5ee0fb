"""A channel that starts from another one, and learns from further pairs or unlabelled text."""

from collections import Counter

import numpy as np
from rapidfuzz.distance import Levenshtein

from histnorm.data.pairs import Pair, tokens
from histnorm.fst.automata import encode, total_costs
from histnorm.systems.base import Runtime, TrainingData
from histnorm.systems.channel import Channel
from histnorm.systems.channel.blending import Blend
from histnorm.systems.channel.counts import Counts

# The new model's weight in the blend, before any pair is held out.
LEAST_WEIGHT, MOST_WEIGHT = 0.1, 0.8
WEIGHT_PER_STRANGENESS = 1.5
HALF_WEIGHT_TOKENS = 300  # of new text, at which its strangeness counts half
ENOUGH_WORDS = 20  # distinct ones; a model of fewer knows little beyond them, and counts less
UNLABELLED_BASE_TOKENS = 300  # how many labelled tokens a base without any is worth
# A convention replaces a word that the base gives this share of a source's tokens, by one that it
# has at most for that share of the word's own, and that is about as common in the lexicon.
USUAL_TARGET, FOREIGN_TARGET, MOST_EDITS, MOST_EXTRA_COST = 0.9, 0.02, 2, 4.0


def adapted(model: Channel, data: TrainingData, runtime: Runtime) -> Channel:
    """`model` stays as it is. If it has a base itself, its own data is joined with the new."""
    base, counts = model.base or model, model.proposer.counts
    earlier = Counts(
        counts.pairs if model.base else {},
        counts.pseudo_labels if counts.unlabelled else {},
        counts.unlabelled,
    )
    pairs = Counter(tokens(data.sentences)) + Counter(earlier.pairs)
    unlabelled = Counter(w for s in data.unlabelled for w in s) + Counter(earlier.unlabelled)
    own = Counts(pairs, {}, unlabelled)
    weight = _start_weight(base, own)
    channel = Channel(model.settings, model.lexicon, runtime)
    channel.base = base
    channel.blend = Blend({"own": weight, "base": 1 - weight}, _conventions(base, own))
    channel.learn(data, earlier)
    return channel


def _start_weight(base: Channel, own: Counts) -> float:
    """High if the new pairs outnumber the base's, or if the new text is strange to it."""
    by_size = own.tokens / (own.tokens + base.proposer.counts.tokens + UNLABELLED_BASE_TOKENS)
    words = Counter(own.sources) + Counter(own.unlabelled)
    strangeness = base.proposer.strangeness(words) * words.total()
    by_text = WEIGHT_PER_STRANGENESS * strangeness / (words.total() + HALF_WEIGHT_TOKENS)
    weight = float(np.clip(max(by_size, by_text), LEAST_WEIGHT, MOST_WEIGHT))
    return weight * min(1, len(words) / ENOUGH_WORDS)


def _conventions(base: Channel, own: Counts) -> dict[str, str]:
    """One pair daß → daß, where the base has dass, holds for dasz and daſs too."""
    counts, conventions = base.proposer.counts, {}
    for source, new in own.pairs:
        for old in counts.targets_of.get(source, ()):
            if (
                old not in own.targets
                and counts.pairs[Pair(source, old)] >= USUAL_TARGET * counts.sources[source]
                and counts.targets.get(new, 0) <= FOREIGN_TARGET * counts.targets[old]
                and Levenshtein.distance(old, new) <= MOST_EDITS
            ):
                new_cost, old_cost = total_costs(base.proposer.language.words, encode([new, old]))
                if new_cost < old_cost + MOST_EXTRA_COST:
                    conventions[old] = new
    return conventions
