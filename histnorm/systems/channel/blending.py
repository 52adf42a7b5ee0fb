"""A base model's rankings, blended with those of a model that learned from a user's own data.

    P(c) ∝ P_own(c) ** w_own · P_base(c) ** w_base

The base is never refitted, so what the user teaches is not outvoted by the size of its corpus.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from histnorm.data.pairs import Pair
from histnorm.systems.base import Candidate, Ranking
from histnorm.systems.channel.context import CONTENDERS
from histnorm.systems.channel.counts import Counts
from histnorm.systems.channel.ranker import HeldOut, Ranker
from histnorm.systems.loglinear import (
    Choices,
    Features,
    Weights,
    fit,
    log_softmax,
    matrix,
    weighted_sum,
)

UNRANKED = 1e-3  # added to each confidence, so that neither model has a veto
PSEUDO_COUNT = 15.0  # how many held-out words the start weights are worth
# If the base gives a taught target this much, the word is ambiguous, and its other readings stay
# open, worth MOST_DISSENT of a taught pair. Otherwise the user has another convention.
AMBIGUOUS, MOST_DISSENT = 0.05, 0.5

Rankings = Mapping[str, Ranking]


@dataclass(frozen=True)
class Blend:
    """`conventions` has what the user writes for a modern word that the base writes otherwise."""

    weights: Weights
    conventions: dict[str, str]

    def rank(self, own: Rankings, base: Rankings, taught: Counts) -> dict[str, Ranking]:
        pairs, first, confidences = self._candidates(own, base)
        posterior = np.exp(log_softmax(weighted_sum(_logs(confidences), self.weights), first))
        proposed = np.maximum(*(np.add.reduceat(c, first[:-1]) for c in confidences.values()))
        blended = (posterior * np.repeat(proposed, np.diff(first))).tolist()
        rankings = {}
        for word, (start, stop) in zip(own, pairwise(first.tolist()), strict=True):
            shares = {pairs[n].target: blended[n] for n in range(start, stop)}
            if word in taught.sources:
                shares = _with_taught(word, shares, base[word], taught)
            rankings[word] = sorted(map(Candidate._make, shares.items()), key=lambda c: -c[1])
        return rankings

    def fitted(self, folds: list[HeldOut], ranker: Ranker, base: Rankings) -> "Blend":
        """On the words that are new to each fold's model. The others are looked up."""
        cases = []
        for fold in folds:
            own, proposals = ranker.rank(fold.proposals, CONTENDERS), fold.proposals
            known = proposals.features["source_count"][proposals.first[:-1]] > 0
            if new := {w: own[w] for w, seen in zip(own, known, strict=True) if not seen}:
                pairs, first, confidences = self._candidates(new, base)
                right = {pair for sentence in fold.sentences for pair in sentence}
                chosen = np.array([pair in right for pair in pairs], float)
                cases.append(Choices(matrix(_logs(confidences), self.weights), first, chosen))
        weights = fit(cases, self.weights, PSEUDO_COUNT)
        return replace(self, weights={name: max(0.0, w) for name, w in weights.items()})

    def _candidates(self, own: Rankings, base: Rankings) -> tuple[list[Pair], np.ndarray, Features]:
        """Both models' contenders, where each word's start, and each model's confidences."""
        pairs, rows, first = [], list[list[float]](), [0]
        for word, ranking in own.items():
            found: dict[str, list[float]] = {}
            for column, contenders in enumerate((ranking, base[word])):
                for target, confidence in contenders[:CONTENDERS]:
                    target = self.conventions.get(target, target)
                    found.setdefault(target, [0.0, 0.0])[column] += confidence
            pairs += [Pair(word, target) for target in found]
            rows += found.values()
            first.append(len(pairs))
        return pairs, np.array(first), dict(zip(("own", "base"), np.array(rows).T, strict=True))


def _logs(confidences: Features) -> Features:
    return {name: np.log(values + UNRANKED) for name, values in confidences.items()}


def _with_taught(
    word: str, shares: dict[str, float], base: Ranking, taught: Counts
) -> dict[str, float]:
    """The user's counts, with the blend as their prior."""
    targets = taught.targets_of[word]
    agreement = sum(confidence for target, confidence in base if target in targets)
    prior = MOST_DISSENT * min(1, (agreement + UNRANKED / 10) / AMBIGUOUS)
    return {
        target: (taught.pairs.get(Pair(word, target), 0) + prior * shares.get(target, 0))
        / (taught.sources[word] + prior)
        for target in dict.fromkeys([*targets, *shares])
    }
