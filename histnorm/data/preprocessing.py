"""The benchmark's preprocessing, after Bollmann (2019)."""

import re
import unicodedata

from histnorm.data.pairs import Pair


def fold(word: str) -> str:
    """The form in which systems see a word."""
    return unicodedata.normalize("NFC", word.lower())


def is_punctuation(word: str) -> bool:
    return all(unicodedata.category(character)[0] in "PS" for character in word)


def preprocess(pair: Pair) -> Pair | None:
    """None for a pair that the benchmark drops."""
    if is_punctuation(pair.source) or is_punctuation(pair.target):
        return None
    source, target = fold(pair.source), fold(pair.target)
    if source == target:
        source = target = re.sub(r"\d", "0", source)
    return Pair(source, target)
