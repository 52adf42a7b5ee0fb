"""Unmarked Latin, which stays as it is.

A word's evidence is the log-likelihood ratio of Latin to the text's own language. A token is Latin
as far as the best run through it outweighs the best runs that leave it out. Each run pays for
changing language twice.
"""

from collections.abc import Mapping

import numpy as np
from rapidfuzz.distance import Levenshtein

from histnorm.data.latin import is_latin
from histnorm.fst.automata import encode, total_costs
from histnorm.systems.base import Candidate, Ranking, Sentences
from histnorm.systems.channel.candidates import Proposer, plain
from histnorm.systems.loglinear import sigmoid

WINDOW = 10  # tokens on each side
SWITCHING_COST = 8.0
NOT_LATIN = -5.0  # the evidence of a word that the Latin dictionary lacks
TAUGHT = 3  # and of one that the pairs have so often, and always change
LEAST_EVIDENCE, MOST_EVIDENCE = -2.0, 3.0  # of one that it has
# A Latin word's cost grows with its letters. A native one's is its lexicon cost, and its edits'.
WORD_COST, LETTER_COST, HIGHEST_COST, EDIT_COST = 2.0, 1.4, 13.0, 2.0
NEGLIGIBLE = 0.05  # a probability


def with_latin_kept(
    sentences: Sentences,
    by_word: Mapping[str, Ranking],
    by_token: list[Ranking],
    proposer: Proposer,
) -> list[Ranking]:
    """Mix each token's ranking with the word itself, by the probability that it is Latin."""
    if not ((usage := proposer.language.lexicon.usage) and len(usage.latin)):
        return by_token
    evidence = dict(zip(by_word, _evidence(by_word, proposer, usage.latin).tolist(), strict=True))
    text = [word for sentence in sentences for word in (*sentence, "")]
    values = np.array([evidence.get(word, -np.inf) for word in text])
    sides = np.array([_best_run_before(values), _best_run_before(values[::-1])[::-1]])
    with_token = values + sides.sum(0) - SWITCHING_COST
    without_token = (sides - SWITCHING_COST).clip(0).sum(0)
    latin = sigmoid((with_token - without_token)[np.isfinite(values)])
    words, mixed = list(filter(None, text)), list(by_token)
    for token in np.flatnonzero(latin > NEGLIGIBLE).tolist():
        share, same = latin[token].item(), plain(words[token])
        shares = {word: (1 - share) * confidence for word, confidence in by_token[token]}
        shares[same] = shares.get(same, 0) + share
        mixed[token] = sorted(map(Candidate._make, shares.items()), key=lambda c: -c.confidence)
    return mixed


def _evidence(rankings: Mapping[str, Ranking], proposer: Proposer, forms: np.ndarray) -> np.ndarray:
    language, counts = proposer.language, proposer.counts
    words, best = list(map(plain, rankings)), [ranking[0].word for ranking in rankings.values()]
    edits = np.fromiter(map(Levenshtein.distance, words, best), float)
    as_is, as_best = (total_costs(language.words, encode(side)) for side in (words, best))
    native = np.minimum(as_is, as_best + EDIT_COST * edits)
    latin = np.minimum(WORD_COST + LETTER_COST * np.fromiter(map(len, words), int), HIGHEST_COST)
    ratios = np.clip(native - latin, LEAST_EVIDENCE, MOST_EVIDENCE)
    always_changed = [
        counts.sources.get(word, 0) >= TAUGHT and plain(word) not in counts.targets_of[word]
        for word in rankings
    ]
    return np.where(is_latin(words, forms) & ~np.array(always_changed), ratios, NOT_LATIN)


def _best_run_before(values: np.ndarray) -> np.ndarray:
    """For each token, the highest sum of up to WINDOW values just before it, or 0."""
    best = np.zeros(len(values))
    for _ in range(WINDOW):
        best[1:] = np.maximum(best[:-1] + values[:-1], 0)
    return best
