"""Whether two systems differ by more than chance."""

from typing import NamedTuple

import numpy as np
from scipy import stats

RESAMPLES = 1000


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
    chunks, seeds, _ = gains.shape
    by_type = [np.bincount(types, run) for run in gains.reshape(chunks * seeds, -1)]
    # Types that look alike are drawn together, which is the same distribution in less time.
    kinds, copies = np.unique(
        np.column_stack([np.bincount(types), *by_type]), axis=0, return_counts=True
    )
    random = np.random.default_rng(0)
    totals = random.multinomial(copies.sum(), copies / copies.sum(), RESAMPLES) @ kinds
    by_run = (totals[:, 1:] / totals[:, :1]).reshape(RESAMPLES, chunks, seeds)
    weights = [random.multinomial(n, [1 / n] * n, RESAMPLES) / n for n in (chunks, seeds)]
    samples = 100 * np.einsum("rcs,rc,rs->r", by_run, *weights)
    observed = 100 * gains.mean()
    error = samples.std()
    p = 2 * stats.norm.sf(abs(observed) / error) if error else float(observed == 0)
    wins, losses = (int((gains[0, 0] == sign).sum()) for sign in (1, -1))
    mcnemar = stats.binomtest(wins, wins + losses).pvalue if wins + losses else 1.0
    return Difference(*map(float, (observed, *np.percentile(samples, (2.5, 97.5)), p, mcnemar)))


def holm(p: np.ndarray) -> np.ndarray:
    order = np.argsort(p)
    corrected = np.empty(len(p))
    corrected[order] = np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1)).clip(max=1)
    return corrected


def correlation(x: np.ndarray, y: np.ndarray) -> tuple[float, float, float]:
    """Pearson's r and its 95% interval; not a number for fewer than four points or no spread."""
    if len(x) < 4 or not (np.ptp(x) and np.ptp(y)):
        return np.nan, np.nan, np.nan
    result = stats.pearsonr(x, y)
    return result.statistic, *result.confidence_interval()
