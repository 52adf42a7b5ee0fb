"""Which tokens a run got right: one bit for each token, and no corpus text.

The column `right_by_word` has the tokens of each word side by side, with the words in the order of
their first use. That compresses to less than half. Release 1.1.0 wrote `right`, in text order.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd


def number_words(words: Sequence[str]) -> np.ndarray:
    """For each token, the number of its word."""
    return pd.factorize(np.array(words, object))[0]


def pack_outcomes(right: np.ndarray, word_numbers: np.ndarray) -> bytes:
    return np.packbits(right[np.argsort(word_numbers, kind="stable")]).tobytes()


def unpack_outcomes(row: Mapping[str, Any], word_numbers: np.ndarray) -> np.ndarray | None:
    """In text order. None if the row is of a text with another number of tokens."""
    if row["tokens"] != len(word_numbers):
        return None
    by_word = isinstance(row.get("right_by_word"), bytes)
    packed = np.frombuffer(row["right_by_word" if by_word else "right"], np.uint8)
    bits = np.unpackbits(packed, count=row["tokens"]).astype(bool)
    if not by_word:
        return bits
    right = np.empty_like(bits)
    right[np.argsort(word_numbers, kind="stable")] = bits
    return right
