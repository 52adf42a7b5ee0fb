"""The benchmark's preprocessing, after Bollmann (2019)."""

import re
import unicodedata

from histnorm.data.pairs import Pair
from histnorm.data.string_folding import fold_case


def is_punctuation(word: str) -> bool:
    return all(unicodedata.category(character)[0] in "PS" for character in word)


def preprocess(pair: Pair) -> Pair | None:
    """None for a pair that the benchmark drops."""
    if is_punctuation(pair.source) or is_punctuation(pair.target):
        return None
    source, target = map(fold_case, pair)
    if source == target:
        source = target = re.sub(r"\d", "0", source)
    return Pair(source, target)


def is_word(word: str) -> bool:
    if word.isalpha():
        return unicodedata.is_normalized("NFKC", word)  # no ligatures from scanned text
    inner = word[1:-1].replace("'", "").replace("-", "")
    return word[:1].isalpha() and all(unicodedata.category(c)[0] in "LM" for c in inner + word[-1])
