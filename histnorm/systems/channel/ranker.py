"""From a word's candidates to their probabilities, out of context, in two log-linear models.

`word` gives the posterior over the candidates. `miss` is the chance that none of them is right.
"""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from histnorm.data.pairs import Pair
from histnorm.systems.base import Candidate, Ranking
from histnorm.systems.channel.candidates import Proposals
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

NOISY_CHANNEL = {"in_corpus": 1.0}  # the weights that rerank nothing


class Analysis(NamedTuple):
    """What is known of a word out of context. The costs are of the word as it is written."""

    ranking: Ranking
    cost: float  # in an old text
    modern_cost: float  # the same, if words are as frequent as they are today
    verbatim_cost: float  # in a modern text
    lore_costs: Mapping[str, float]  # in a text from elsewhere, as itself and by lore alone
    is_taught: bool = False  # the user's pairs have settled it


class LabelledWords(NamedTuple):
    """Words that a model has not learned from, with their candidates."""

    pairs: Mapping[Pair, int]
    proposals: Proposals

    def times_right(self) -> np.ndarray:
        """For each candidate, how many tokens have it as their target."""
        pairs = map(Pair, self.proposals.sources, self.proposals.candidates)
        return np.array([self.pairs.get(pair, 0) for pair in pairs], float)

    def weigh_targets(self) -> np.ndarray:
        """The same, scaled so that a word weighs the root of its count.

        That keeps a few frequent words from deciding the weights, and their targets in proportion.
        """
        times = self.times_right()
        totals = np.add.reduceat(times, self.proposals.first[:-1])
        return times / np.sqrt(totals.clip(min=1))[self.proposals.owner]


@dataclass(frozen=True)
class Ranker:
    """The weights of the two models. `word` also weighs the units of a hidden layer, which finds
    what features mean together. That layer comes with the initial weights and is never refitted."""

    word: Weights
    miss: Weights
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

    def analyse(self, proposals: Proposals) -> dict[str, Analysis]:
        """confidence = P(candidate | the right word was proposed) · P(it was proposed)"""
        scores = self.log_posterior(proposals)
        order = np.lexsort((-scores, proposals.owner))
        proposed = sigmoid(-weighted_sum(_miss_features(proposals, scores), self.miss))
        confidences = (proposed[proposals.owner] * np.exp(scores))[order].tolist()
        words = map(proposals.candidates.__getitem__, order.tolist())
        candidates = list(map(Candidate, words, confidences))
        rankings = (candidates[a:b] for a, b in pairwise(proposals.first.tolist()))
        costs = (column.tolist() for column in _word_costs(proposals))
        analyses = map(Analysis, rankings, *costs, _list_lore_costs(proposals))
        return dict(zip(proposals.words, analyses, strict=True))

    def fit_word(self, parts: list[LabelledWords], pseudo_count: float) -> "Ranker":
        cases = []
        for part in parts:
            features = matrix(self.features(part.proposals), self.word)
            cases.append(Choices(features, part.proposals.first, part.weigh_targets()))
        return replace(self, word=fit(cases, self.word, pseudo_count))

    def fit_miss(self, parts: list[LabelledWords], pseudo_count: float) -> "Ranker":
        return replace(self, miss=fit(list(map(self._miss_cases, parts)), self.miss, pseudo_count))

    def _miss_cases(self, part: LabelledWords) -> Choices:
        """Two options for each word: the right target was proposed, or it was not."""
        proposals = part.proposals
        tokens: Counter[str] = Counter()
        for (source, _), count in part.pairs.items():
            tokens[source] += count
        total = np.array([tokens[word] for word in proposals.words])
        found = np.add.reduceat(part.times_right(), proposals.first[:-1])
        features = matrix(_miss_features(proposals, self.log_posterior(proposals)), self.miss)
        options = np.stack((np.zeros_like(features), features), 1).reshape(-1, features.shape[1])
        outcomes = np.stack((found, total - found), 1) / np.sqrt(total)[:, None]
        return Choices(options, np.arange(0, len(options) + 1, 2), outcomes.ravel())


def _word_costs(proposals: Proposals) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The first three costs of `Analysis`. A text is as likely to be from elsewhere as not."""
    starts = proposals.first[:-1]

    def sum_over_candidates(name: str) -> np.ndarray:
        either = np.logaddexp(-proposals.features[name], -proposals.features["cost_elsewhere"])
        return np.log(2) - np.logaddexp.reduceat(either, starts)

    return (
        sum_over_candidates("cost_in_corpus"),
        sum_over_candidates("cost_remembered"),
        proposals.features["cost_as_modern"][starts],
    )


def _list_lore_costs(proposals: Proposals) -> list[dict[str, float]]:
    """Only for candidates that more than the web's word counts vouch for."""
    features = proposals.features
    is_literal = features["by_lore"] + features["same_spelling"] > 0
    is_proper_word = features["listed"] + features["full_form"] > 0
    rows = np.flatnonzero(is_proper_word & is_literal)
    by_word: list[dict[str, float]] = [{} for _ in proposals.words]
    costs = features["cost_elsewhere"][rows].tolist()
    for row, owner, cost in zip(rows.tolist(), proposals.owner[rows].tolist(), costs, strict=True):
        by_word[owner][proposals.candidates[row]] = cost
    return by_word


def _miss_features(proposals: Proposals, scores: np.ndarray) -> Features:
    """Those of each word's best candidate, with its posterior."""
    best = np.lexsort((-scores, proposals.owner))[proposals.first[:-1]]
    features = {name: values[best] for name, values in proposals.features.items()}
    return features | {"bias": np.ones(len(best)), "share": np.exp(scores[best])}
