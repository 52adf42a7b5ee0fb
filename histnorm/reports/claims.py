"""Whether our measurements bear out a claim."""

import pandas as pd

YES = "yes"
NO = "no"
NOT_SETTLED = "not settled"


def judge_claim(low: float, high: float, paper: float | None = None, sign: int = 1) -> str:
    """For the claim that a statistic has this sign, from its interval.

    It is "no" only if the interval rules out the paper's value or, failing one, the sign itself.
    """
    low, high = sorted((sign * low, sign * high))
    if low > 0:
        return YES
    claimed = sign * paper if paper is not None and pd.notna(paper) else 0
    return NO if high < max(claimed, 0) else NOT_SETTLED


def format_interval(value: float, low: float, high: float) -> str:
    return f"{value:z.2f}" if pd.isna(low) else f"{value:z.2f} ({low:z.2f} to {high:z.2f})"
