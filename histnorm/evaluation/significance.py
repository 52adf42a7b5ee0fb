"""Whether two systems differ by more than chance."""

from typing import NamedTuple

import numpy as np
from scipy import stats

RESAMPLES = 1000


class Estimate(NamedTuple):
    """A value and the ends of its 95% interval."""

    value: float
    low: float
    high: float


class Difference(NamedTuple):
    """In points of accuracy, with a 95% interval."""

    difference: float
    low: float
    high: float
    p: float
    p_mcnemar: float


def compare(first: np.ndarray, second: np.ndarray, types: np.ndarray) -> Difference:
    """A paired bootstrap over word types, chunks and seeds.

    `first` and `second` say which tokens are right: [chunks, seeds, tokens]. `types` numbers each
    token's word. The p-value comes from the bootstrap's standard error, because a count of
    resamples is too coarse for Holm's correction. McNemar's test sees the first run only; it takes
    tokens of one type for independent, and so overstates significance.
    """
    gains = first.astype(np.int8) - second
    observed = 100 * gains.mean()
    samples = 100 * _resample_mean_gain(gains, types)
    low, high = np.percentile(samples, (2.5, 97.5))
    standard_error = samples.std()
    p = 2 * stats.norm.sf(abs(observed) / standard_error) if standard_error else observed == 0
    return Difference(*map(float, (observed, low, high, p, _test_mcnemar(gains[0, 0]))))


def _resample_mean_gain(gains: np.ndarray, types: np.ndarray) -> np.ndarray:
    """`gains` [chunks, seeds, tokens] is 1, 0 or -1. Returns its mean in each resample."""
    chunks, seeds, _ = gains.shape
    # A type's profile is its number of tokens, and then its summed gain in each run.
    by_run = [np.bincount(types, run) for run in gains.reshape(chunks * seeds, -1)]
    profiles = np.column_stack([np.bincount(types), *by_run])
    # Types with one profile are drawn together, which is the same distribution in less time.
    profiles, copies = np.unique(profiles, axis=0, return_counts=True)
    random = np.random.default_rng(0)
    drawn = random.multinomial(copies.sum(), copies / copies.sum(), RESAMPLES)
    totals = drawn @ profiles  # [resamples, 1 + runs]
    means = (totals[:, 1:] / totals[:, :1]).reshape(RESAMPLES, chunks, seeds)
    chunk_weights = random.multinomial(chunks, [1 / chunks] * chunks, RESAMPLES) / chunks
    seed_weights = random.multinomial(seeds, [1 / seeds] * seeds, RESAMPLES) / seeds
    return np.einsum("rcs,rc,rs->r", means, chunk_weights, seed_weights)


def _test_mcnemar(gains: np.ndarray) -> float:
    wins = int((gains == 1).sum())
    losses = int((gains == -1).sum())
    return stats.binomtest(wins, wins + losses).pvalue if wins + losses else 1.0


def holm(p: np.ndarray) -> np.ndarray:
    """The p-values of a family of tests, corrected by the Holm–Bonferroni method."""
    order = np.argsort(p)
    corrected = np.empty(len(p))
    corrected[order] = np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1)).clip(max=1)
    return corrected


def correlation(x: np.ndarray, y: np.ndarray) -> Estimate:
    """Pearson's r and its 95% interval; not a number for fewer than four points or no spread."""
    if len(x) < 4 or not (np.ptp(x) and np.ptp(y)):
        return Estimate(np.nan, np.nan, np.nan)
    result = stats.pearsonr(x, y)
    return Estimate(result.statistic, *result.confidence_interval())
