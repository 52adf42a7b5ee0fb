"""How many of the unchecked words are right: the model's confidence, corrected by the answers."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, logit

from histnorm.review.annotations import Observation

# Chosen on `python -m scripts.review_replay --split train`. A model is a little too sure.
PRIOR_MEANS = np.array([0.0, 0.9])  # of the intercept and the slope
PRIOR_PRECISION = np.diag(np.array([0.3, 0.1]) ** -2)
QUEUE_WEIGHT = 0.2  # beside a spot check: the queue's words are not typical of the rest
HALF_LIFE = 300  # in answers, since the model that gave the older suggestions has changed

LIMIT = 0.005  # no confidence is taken to be nearer to 0 or 1
BINS = 1000  # of confidence, so that a long text costs little more than a short one
NORMAL_95TH_PERCENTILE = 1.645


class Estimate(NamedTuple):
    """An accuracy with its 90% interval, and the number of answers that it rests on."""

    accuracy: float
    low: float
    high: float
    observations: int


def estimate_rest(confidences: np.ndarray, observations: Sequence[Observation]) -> Estimate | None:
    """A Bayesian logistic regression, logit P(right) = intercept + slope * logit(confidence).

    The interval is the delta method's, on the logit of the mean.
    """
    if not len(confidences):
        return None
    weights, precision = _fit_posterior(observations)
    bins = np.rint(confidences * BINS).astype(int)
    shares = np.bincount(bins) / len(confidences)
    features = _make_features(np.arange(len(shares)) / BINS)
    right = expit(features @ weights)
    mean = shares @ right

    gradient_of_mean = (shares * right * (1 - right)) @ features
    gradient_of_logit = gradient_of_mean / (mean * (1 - mean))
    variance = gradient_of_logit @ np.linalg.solve(precision, gradient_of_logit)
    spread = NORMAL_95TH_PERCENTILE * np.sqrt(variance)
    low = expit(logit(mean) - spread)
    high = expit(logit(mean) + spread)
    return Estimate(float(mean), float(low), float(high), len(observations))


def _fit_posterior(observations: Sequence[Observation]) -> tuple[np.ndarray, np.ndarray]:
    """Laplace's approximation: the mode of the weights, and their precision there."""
    features = _make_features(np.array([each.confidence for each in observations]))
    agreed = np.array([each.agreed for each in observations])
    counts = np.array([1 if each.at_random else QUEUE_WEIGHT for each in observations], float)
    ages = np.arange(len(observations))[::-1]
    counts *= 0.5 ** (ages / HALF_LIFE)

    def compute_loss_and_gradient(weights: np.ndarray) -> tuple[float, np.ndarray]:
        log_odds = features @ weights
        cross_entropy = counts @ (np.logaddexp(0, log_odds) - agreed * log_odds)
        errors = counts * (expit(log_odds) - agreed)
        deviation = weights - PRIOR_MEANS
        prior_gradient = PRIOR_PRECISION @ deviation
        prior_loss = deviation @ prior_gradient / 2
        return cross_entropy + prior_loss, errors @ features + prior_gradient

    mode = minimize(compute_loss_and_gradient, PRIOR_MEANS, jac=True, method="L-BFGS-B").x
    right = expit(features @ mode)
    curvature = counts * right * (1 - right)
    return mode, PRIOR_PRECISION + (features.T * curvature) @ features


def _make_features(confidences: np.ndarray) -> np.ndarray:
    return np.column_stack([np.ones(len(confidences)), logit(confidences.clip(LIMIT, 1 - LIMIT))])
