"""Pseudo-labels for unlabelled text: each word's best reading in context, over all its tokens."""

from collections import Counter, defaultdict
from collections.abc import Callable
from itertools import compress

import numpy as np

from histnorm.constants import (
    EDIT_PSEUDO_COUNT,
    SELF_TRAINING_TOKENS,
    STRETCH_TOKENS,
    WORD_PSEUDO_COUNT,
)
from histnorm.data.lexicon import Lexicon
from histnorm.data.pairs import Pair
from histnorm.systems.base import Candidate, Ranking, Sentences
from histnorm.systems.channel.candidates import NARROW
from histnorm.systems.channel.counts import Counts
from histnorm.systems.channel.ranker import Analysis


def sample_text(text: Sentences) -> Sentences:
    """Pieces from all over it."""
    pieces = [s[at : at + STRETCH_TOKENS] for s in text for at in range(0, len(s), STRETCH_TOKENS)]
    share = SELF_TRAINING_TOKENS / max(SELF_TRAINING_TOKENS, sum(map(len, pieces)))
    return [piece for n, piece in enumerate(pieces) if n * share % 1 < share]


def guess_labels(
    text: Sentences, rank: Callable[[Sentences], list[Ranking]], counts: Counts, lexicon: Lexicon
) -> dict[Pair, float]:
    """Labelled words get none, since those would leak into the held-out folds.

    A word that occurs once is kept only if it shows how a word of the lexicon is spelled. Any
    other would teach little, and might be a name that the model must not give away.
    """
    words = [word for sentence in text for word in sentence]
    times = Counter(words)
    means: dict[str, dict[str, float]] = defaultdict(lambda: defaultdict(float))
    for word, ranking in zip(words, rank(text), strict=True):
        if word not in counts.sources:
            for target, confidence in ranking[:NARROW]:
                means[word][target] += confidence / times[word]
    best = [Pair(word, max(found, key=found.__getitem__)) for word, found in means.items()]
    # A recurring word that modern text knows keeps its chance to stay: see `keep_vouched_word`.
    recurring = [word for word in means if word in counts.unlabelled and word in means[word]]
    best += [Pair(word, word) for word in compress(recurring, _are_in_use(recurring, lexicon))]
    in_lexicon = lexicon.find(target for _, target in best) >= 0
    return {
        pair: max(round(means[pair.source][pair.target], 3), 0.001)
        for pair, is_word in zip(best, in_lexicon, strict=True)
        if pair.source in counts.unlabelled or (is_word and pair.source != pair.target)
    }


def keep_vouched_word(word: str, analysis: Analysis, counts: Counts, lexicon: Lexicon) -> Analysis:
    """A modern word that its places in the text vouch for is likelier at all of them.

    This is a step of EM for the word's own chance to stay, with the ranker's answer as the prior.
    """
    at_its_places = counts.pseudo_labels.get(Pair(word, word), 0) if counts.unlabelled else 0
    alone = dict(analysis.ranking).get(word, 0) if at_its_places else 0
    if at_its_places <= alone or not _are_in_use([word], lexicon)[0]:
        return analysis
    times = counts.unlabelled.get(word, 0)
    stays = (times * at_its_places + EDIT_PSEUDO_COUNT * alone) / (times + EDIT_PSEUDO_COUNT)
    ranking = [
        Candidate(candidate, stays if candidate == word else share * (1 - stays) / (1 - alone))
        for candidate, share in analysis.ranking
    ]
    return analysis._replace(ranking=sorted(ranking, key=lambda c: -c.confidence))


def _are_in_use(words: list[str], lexicon: Lexicon) -> np.ndarray:
    """Only then can modern text tell whether a word fits its neighbours."""
    if not lexicon.usage:
        return np.zeros(len(words), bool)
    entries = lexicon.find(words)
    return (entries >= 0) & (lexicon.usage.counts[entries] > WORD_PSEUDO_COUNT)
