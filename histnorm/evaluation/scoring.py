"""Scoring one's own predictions with the benchmark's metrics and tests."""

import math
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from histnorm.data.preprocessing import fold
from histnorm.errors import HistnormError
from histnorm.evaluation.metrics import score
from histnorm.evaluation.significance import compare

COMMONEST_ERRORS = 10


def evaluate(
    gold: Iterable[Sequence[str]],
    predicted: Iterable[str],
    *,
    known: Iterable[str] | None = None,
    against: Iterable[str] | None = None,
    ignore_case: bool = False,
) -> dict[str, Any]:
    """Score a prediction for each (original, normalized) pair of `gold`.

    `known` are the originals that training saw, and `against` is another system's predictions.
    """
    pairs = list(gold)
    if not pairs:
        raise HistnormError("there are no gold pairs to score against")

    def comparable(words: Iterable[str]) -> list[str]:
        kept = [fold(w) if ignore_case else unicodedata.normalize("NFC", w) for w in words]
        if len(kept) != len(pairs):
            raise HistnormError(f"{len(kept)} predictions for {len(pairs)} gold pairs")
        return kept

    sources, targets = (comparable(pair[side] for pair in pairs) for side in (0, 1))
    outputs, seen = comparable(predicted), set(map(fold, known or ()))
    is_known = None if known is None else np.array([fold(word) in seen for word in sources])
    subsets = {
        name: {key: None if math.isnan(v) else v for key, v in values.items() if key != "lcs"}
        for name, values in score(sources, targets, outputs, is_known).items()
    }
    wrong = Counter(row for row in zip(sources, targets, outputs, strict=True) if row[1] != row[2])
    result: dict[str, Any] = {**subsets.pop("all"), **subsets}
    result["errors"] = [
        {"original": source, "gold": target, "predicted": output, "count": count}
        for (source, target, output), count in wrong.most_common(COMMONEST_ERRORS)
    ]
    if against is not None:
        ours, theirs = (
            np.array([[list(map(str.__eq__, targets, o))]]) for o in (outputs, comparable(against))
        )
        numbers = {word: number for number, word in enumerate(dict.fromkeys(map(fold, sources)))}
        difference = compare(ours, theirs, np.array([numbers[fold(word)] for word in sources]))
        shares = {name: getattr(difference, name) / 100 for name in ("difference", "low", "high")}
        result["against"] = {"accuracy": float(theirs.mean()), **difference._asdict(), **shares}
    return result
