"""A log-linear choice among options, fitted by Newton's method under a Gaussian prior."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

import numpy as np

from histnorm.constants import RIDGE

MAX_STEPS = 25
CONVERGED = 0.01  # twice the loss that one more step would save
LEAST_PRECISION = 0.002  # keeps the Hessian invertible

Weights = dict[str, float]
Features = Mapping[str, np.ndarray]  # for each name, a value for each option


class Choices(NamedTuple):
    """Case i has the options from first[i] to first[i + 1]."""

    features: np.ndarray  # [options, features]
    first: np.ndarray
    chosen: np.ndarray  # [options]: how often each was right


def matrix(features: Features, names: Iterable[str]) -> np.ndarray:
    return np.array([features[name] for name in names], float).T


def weighted_sum(features: Features, weights: Weights) -> np.ndarray:
    """Not a matrix product, whose rounding would depend on an option's place in the batch."""
    total = np.zeros(len(next(iter(features.values()))))
    for name, weight in weights.items():
        total += weight * features[name]
    return total


def log_softmax(scores: np.ndarray, first: np.ndarray) -> np.ndarray:
    sizes = np.diff(first)
    scores = scores - np.repeat(np.maximum.reduceat(scores, first[:-1]), sizes)
    return scores - np.repeat(np.log(np.add.reduceat(np.exp(scores), first[:-1])), sizes)


def sigmoid(log_odds: np.ndarray) -> np.ndarray:
    return np.exp(-np.logaddexp(0, -log_odds))


def fit(parts: list[Choices], prior: Weights, pseudo_count: float) -> Weights:
    """The most probable weights, where the prior's are worth `pseudo_count` average cases."""
    parts = [part for part in parts if part.chosen.any()]
    if not parts:
        return prior
    first = np.cumsum([0, *np.concatenate([np.diff(part.first) for part in parts])])
    choices = Choices(
        np.concatenate([part.features for part in parts]),
        first,
        np.concatenate([part.chosen for part in parts]),
    )
    weights = mean = np.array(list(prior.values()))
    gradient, hessian = _derivatives(choices, mean)
    per_case = hessian / max(choices.chosen.sum(), 1)
    precision = pseudo_count * (per_case + np.diag(RIDGE * np.diag(per_case) + LEAST_PRECISION))

    def loss(weights: np.ndarray) -> float:
        log_probabilities = log_softmax(choices.features @ weights, first)
        moved = weights - mean
        return -choices.chosen @ log_probabilities + moved @ precision @ moved / 2

    for _ in range(MAX_STEPS):
        gradient += precision @ (weights - mean)
        step = np.linalg.solve(hessian + precision, gradient)
        if gradient @ step < CONVERGED:
            break
        before = loss(weights)
        while loss(weights - step) > before + 1e-9:
            step /= 2
        weights = weights - step
        gradient, hessian = _derivatives(choices, weights)
    return dict(zip(prior, weights.tolist(), strict=True))


def _derivatives(choices: Choices, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Of the negative log-likelihood: expected minus observed features, and their covariance."""
    features, first, chosen = choices
    sizes = np.diff(first)
    posterior = np.exp(log_softmax(features @ weights, first))
    cases = np.repeat(np.add.reduceat(chosen, first[:-1]), sizes)
    expected = np.add.reduceat(features * posterior[:, None], first[:-1])
    centred = features - np.repeat(expected, sizes, 0)
    return -centred.T @ chosen, (centred.T * (posterior * cases)) @ centred
