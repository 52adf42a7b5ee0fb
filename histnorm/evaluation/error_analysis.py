"""What kind of errors a system makes, on which words, and where two systems part."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

# Each error is of exactly one kind: the first that fits.
KINDS = ("case", "wrongly_changed", "split_or_merge", "wrongly_left", "wrong_change")
LENGTHS = {"short": range(5), "medium": range(5, 9), "long": range(9, 2**31)}  # of the original
COMMONEST = 10


def classify_error(original: str, gold: str, predicted: str) -> str:
    """Empty if the prediction is right."""
    if predicted == gold:
        return ""
    if predicted.lower() == gold.lower():
        return "case"
    if original == gold:
        return "wrongly_changed"
    if len(predicted.split()) != len(gold.split()):
        return "split_or_merge"
    return "wrongly_left" if predicted == original else "wrong_change"


def count_errors(
    originals: Sequence[str], gold: Sequence[str], predicted: Sequence[str]
) -> dict[str, int]:
    """Counts of tokens, which add up over runs. They quote no word."""
    by_length = [f"{band}_{what}" for band in LENGTHS for what in ("tokens", "errors")]
    counts = dict.fromkeys([*KINDS, "changes_needed", "changes_made", "changes_right"], 0)
    counts |= dict.fromkeys(by_length, 0)
    for row, times in Counter(zip(originals, gold, predicted, strict=True)).items():
        original, right, output = row
        kind = classify_error(*row)
        band = next(name for name, lengths in LENGTHS.items() if len(original) in lengths)
        counts[f"{band}_tokens"] += times
        counts["changes_needed"] += times * (right != original)
        counts["changes_made"] += times * (output != original)
        if kind:
            counts[kind] += times
            counts[f"{band}_errors"] += times
        elif output != original:
            counts["changes_right"] += times
    return counts


def score_changes(counts: Any) -> dict[str, float | None]:
    """Precision: of the changes made, the share that is right. Recall: the same of those needed."""
    wholes = {"precision": counts["changes_made"], "recall": counts["changes_needed"]}
    return {name: counts["changes_right"] / n if n else None for name, n in wholes.items()}


def confusions(
    originals: Sequence[str], gold: Sequence[str], predicted: Sequence[str]
) -> list[dict[str, Any]]:
    wrong = Counter(row for row in zip(originals, gold, predicted, strict=True) if row[1] != row[2])
    return _list_commonest(wrong, "original", "gold", "predicted")


def disagreements(
    originals: Sequence[str], gold: Sequence[str], predicted: Sequence[str], other: Sequence[str]
) -> list[dict[str, Any]]:
    rows = zip(originals, gold, predicted, other, strict=True)
    apart = Counter(row for row in rows if row[2] != row[3])
    return _list_commonest(apart, "original", "gold", "predicted", "other")


def _list_commonest(rows: Counter[Any], *names: str) -> list[dict[str, Any]]:
    return [dict(zip(names, row, strict=True), count=n) for row, n in rows.most_common(COMMONEST)]
