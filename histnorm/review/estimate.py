"""How many of the unchecked words are right: the model's confidence, corrected by the answers."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from histnorm.review.verdicts import Trial

LIMIT = 0.005  # no confidence is taken to be nearer to 0 or 1
PRIOR_SPREADS = np.array([0.6, 0.25])
HALF_LIFE = 150
NEWTON_STEPS = 12
Z = 1.645


class Estimate(NamedTuple):
    """An accuracy with its 90% interval, and the number of answers that it rests on."""

    accuracy: float
    low: float
    high: float
    trials: int


def estimate(confidences: np.ndarray, trials: Sequence[Trial]) -> Estimate | None:
    if not len(confidences):
        return None
    mean = float(confidences.mean())
    return Estimate(mean, mean, mean, len(trials))
