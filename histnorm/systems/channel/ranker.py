"""From a word's candidates to their confidences, out of context, in two log-linear models.

`word` gives the posterior over the candidates. `doubt` is the chance that none of them is right.
"""

import math
from collections import Counter
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from histnorm.data.pairs import Sentence, tokens
from histnorm.systems.base import Candidate, Ranking
from histnorm.systems.channel.candidates import Proposals
from histnorm.systems.channel.context import Context
from histnorm.systems.loglinear import (
    Choices,
    Features,
    Weights,
    fit,
    log_softmax,
    matrix,
    sigmoid,
    weighted_sum,
)

# How many held-out words the start weights are worth.
WORD_PSEUDO_COUNT, DOUBT_PSEUDO_COUNT = 1000.0, 1000.0
# Added to the weights after fitting. A word wrongly changed costs two wrongly left alone, and
# three if no labelled text has shown how often words change. Among the readings of a word that was
# seldom seen, each changed letter costs too: an invented inflection is worse than a missing one.
CAUTION = {"unchanged": math.log(2), "seldom_seen_distance": -math.log(1.4)}
UNFITTED_CAUTION = {"unchanged": math.log(3)}
SHORT_TEXT_TOKENS = 300  # of unlabelled text, at which `short_text_caution` is halved
# A dictionary's entries hold, and a modern word that it does not list is likely to be right.
DICTIONARY_CAUTION = {"seen_pair": 10.0, "unchanged_word": 2.0}
# The plain noisy channel, where a known word always wins by lookup.
PLAIN = {"channel": -1.0, "word": -0.7, "pair_share": 200.0}


class HeldOut(NamedTuple):
    """Sentences, and what a model that has not seen them knows of their words."""

    sentences: list[Sentence]
    proposals: Proposals
    context: Context

    def times_right(self) -> np.ndarray:
        """For each candidate, how many tokens have it as their target."""
        counts: dict[tuple[str, str], int] = dict(Counter(tokens(self.sentences)).items())
        pairs = zip(self.proposals.sources, self.proposals.candidates, strict=True)
        return np.array([counts.get(pair, 0) for pair in pairs], float)


@dataclass(frozen=True)
class Ranker:
    """The weights of the two models. `word` also weighs the units of a hidden layer, which finds
    what features mean together. That layer comes with the start weights and is never refitted."""

    word: Weights
    doubt: Weights
    hidden: dict[str, list[float]] = field(default_factory=dict)  # by feature, and "bias"

    def features(self, proposals: Proposals) -> Features:
        """The proposals' own, and the hidden units."""
        if not self.hidden:
            return proposals.features
        inputs = {**proposals.features, "bias": np.ones(len(proposals.candidates))}
        sums = np.array(list(self.hidden.values())).T @ matrix(inputs, self.hidden).T
        # Rounded, since the last bits of a product depend on a candidate's place in the batch.
        units = np.maximum(sums, 0).round(6)
        return proposals.features | {f"unit_{n}": values for n, values in enumerate(units)}

    def log_posterior(self, proposals: Proposals) -> np.ndarray:
        return log_softmax(weighted_sum(self.features(proposals), self.word), proposals.first)

    def rank(self, proposals: Proposals, length: int) -> dict[str, Ranking]:
        """confidence = P(candidate | the right word was proposed) · P(it was proposed)"""
        scores = self.log_posterior(proposals)
        order = np.lexsort((-scores, proposals.owner))
        proposed = sigmoid(-weighted_sum(_doubt_features(proposals, scores), self.doubt))
        order = order[np.arange(len(order)) - proposals.first[proposals.owner] < length]
        owners = proposals.owner[order]
        confidences = (proposed[owners] * np.exp(scores[order])).tolist()
        rankings: list[Ranking] = [[] for _ in proposals.words]
        for owner, index, p in zip(owners.tolist(), order.tolist(), confidences, strict=True):
            rankings[owner].append(Candidate(proposals.candidates[index], p))
        return dict(zip(proposals.words, rankings, strict=True))

    def shifted(self, shifts: Weights) -> "Ranker":
        moved = {name: self.word.get(name, 0) + shift for name, shift in shifts.items()}
        return replace(self, word=self.word | moved)

    def with_word_fitted(
        self, held_out: list[HeldOut], pseudo_count: float = WORD_PSEUDO_COUNT
    ) -> "Ranker":
        """The root of the counts keeps a few frequent words from deciding the weights."""
        cases = [
            Choices(matrix(self.features(p), self.word), p.first, np.sqrt(part.times_right()))
            for part in held_out
            for p in [part.proposals]
        ]
        return replace(self, word=fit(cases, self.word, pseudo_count))

    def with_doubt_fitted(
        self, held_out: list[HeldOut], pseudo_count: float = DOUBT_PSEUDO_COUNT
    ) -> "Ranker":
        cases = [self._doubt_cases(part) for part in held_out]
        return replace(self, doubt=fit(cases, self.doubt, pseudo_count))

    def _doubt_cases(self, part: HeldOut) -> Choices:
        """Two options for each word: the right target was proposed, or it was not."""
        proposals, counts = part.proposals, Counter(source for source, _ in tokens(part.sentences))
        features = matrix(_doubt_features(proposals, self.log_posterior(proposals)), self.doubt)
        total = np.array([counts[word] for word in proposals.words])
        found = np.add.reduceat(part.times_right(), proposals.first[:-1])
        options = np.stack((np.zeros_like(features), features), 1).reshape(-1, features.shape[1])
        outcomes = np.stack((found, total - found), 1) / np.sqrt(total)[:, None]
        return Choices(options, np.arange(0, len(options) + 1, 2), outcomes.ravel())


def short_text_caution(tokens: int) -> Weights:
    """A long text shows which modern words stand for others, by having them far too often. A short
    one cannot, so the odds of "unchanged" grow with the word's count in modern text."""
    return {"unchanged_in_use": SHORT_TEXT_TOKENS / (SHORT_TEXT_TOKENS + tokens)}


def _doubt_features(proposals: Proposals, scores: np.ndarray) -> Features:
    """Those of each word's best candidate, with its posterior."""
    best = np.lexsort((-scores, proposals.owner))[proposals.first[:-1]]
    features = {name: values[best] for name, values in proposals.features.items()}
    return features | {"bias": np.ones(len(best)), "share": np.exp(scores[best])}
