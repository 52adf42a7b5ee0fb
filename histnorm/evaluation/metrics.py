"""Word accuracy, character error rate and calibration."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from rapidfuzz.distance import LCSseq, Levenshtein
from rapidfuzz.process import cpdist

CONFIDENT = 0.9
CALIBRATION_BINS = 10


def score(
    sources: Sequence[str],
    gold: Sequence[str],
    predicted: Sequence[str],
    known: np.ndarray | None = None,
    confidence: np.ndarray | None = None,
) -> dict[str, dict[str, Any]]:
    """By subset. `cer` is the mean over tokens of edit distance by gold length (Bollmann 2019)."""
    distance = cpdist(gold, predicted, scorer=Levenshtein.distance)
    right = distance == 0
    error_rate = distance / np.array([max(1, len(word)) for word in gold])
    in_common = cpdist(gold, predicted, scorer=LCSseq.normalized_similarity)
    unchanged = np.array([source == target for source, target in zip(sources, gold, strict=True)])
    subsets = {"all": np.ones(len(gold), bool)}
    if known is not None:
        subsets |= {"known": known, "unknown": ~known}
    subsets |= {"identity": unchanged, "non_identity": ~unchanged}
    return {
        name: {
            "tokens": int(chosen.sum()),
            "correct": int(right[chosen].sum()),
            "accuracy": _mean(right[chosen]),
            "cer": _mean(error_rate[chosen]),
            "lcs": _mean(in_common[chosen]),
            **({} if confidence is None else calibration(confidence[chosen], right[chosen])),
        }
        for name, chosen in subsets.items()
    }


def calibration(confidence: np.ndarray, right: np.ndarray) -> dict[str, float]:
    """The expected calibration error, and the share and accuracy of confident predictions."""
    bins = (np.nan_to_num(confidence) * CALIBRATION_BINS).astype(int)
    bins = np.minimum(bins, CALIBRATION_BINS - 1)  # a confidence of 1 is in the last
    gaps = np.bincount(bins, confidence - right, CALIBRATION_BINS)
    return {
        "calibration_error": float(np.abs(gaps).sum() / len(right)) if len(right) else np.nan,
        "confident_share": _mean(confidence >= CONFIDENT),
        "confident_accuracy": _mean(right[confidence >= CONFIDENT]),
    }


def error_reduction(accuracy: Any, baseline: Any) -> Any:
    """The per cent of the baseline's errors that are gone. Accuracies are in per cent."""
    errors = np.where(np.asarray(baseline) < 100, 100 - np.asarray(baseline), np.nan)
    return 100 * (accuracy - baseline) / errors


def _mean(values: np.ndarray) -> float:
    return float(values.mean()) if len(values) else np.nan
