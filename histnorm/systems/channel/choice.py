"""A log-linear choice among options, fitted by Newton's method around given weights."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

Weights = dict[str, float]


class Choices(NamedTuple):
    """Case i has the options from first[i] to first[i + 1]."""

    features: np.ndarray  # [options, features]
    first: np.ndarray
    chosen: np.ndarray  # [options]: how often each was right


def matrix(features: Mapping[str, np.ndarray], weights: Weights) -> np.ndarray:
    return np.column_stack([features[name] for name in weights]).astype(float)


def vector(weights: Weights) -> np.ndarray:
    return np.array(list(weights.values()))


def log_softmax(scores: np.ndarray, first: np.ndarray) -> np.ndarray:
    sizes = np.diff(first)
    scores = scores - np.repeat(np.maximum.reduceat(scores, first[:-1]), sizes)
    return scores - np.repeat(np.log(np.add.reduceat(np.exp(scores), first[:-1])), sizes)


def fit(parts: list[Choices], prior: Weights, stiffness: float) -> Weights:
    """`stiffness` is about how many cases it takes to move a weight halfway from the prior."""
    parts = [part for part in parts if len(part.chosen)]
    if not parts:
        return prior
    features = np.concatenate([part.features for part in parts])
    chosen = np.concatenate([part.chosen for part in parts])
    sizes = np.concatenate([np.diff(part.first) for part in parts])
    first = np.cumsum([0, *sizes])
    cases = np.repeat(np.add.reduceat(chosen, first[:-1]), sizes)

    def slopes(weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        p = np.exp(log_softmax(features @ weights, first))
        centred = features - np.repeat(np.add.reduceat(features * p[:, None], first[:-1]), sizes, 0)
        return -centred.T @ chosen, (centred.T * (p * cases)) @ centred

    def loss(weights: np.ndarray) -> float:
        moved = weights - start
        return -chosen @ log_softmax(features @ weights, first) + moved @ precision @ moved / 2

    weights = start = vector(prior)
    curvature = slopes(start)[1] / max(chosen.sum(), 1)
    precision = stiffness * (curvature + np.diag(0.05 * np.diag(curvature) + 0.002))
    for _ in range(25):
        gradient, hessian = slopes(weights)
        gradient += precision @ (weights - start)
        step, before = np.linalg.solve(hessian + precision, gradient), loss(weights)
        if gradient @ step < 0.01:
            break
        while loss(weights - step) > before + 1e-9:
            step /= 2
        weights = weights - step
    return dict(zip(prior, weights.tolist(), strict=True))
