"""Latin, which old texts quote, and which printers and editors spell in several ways."""

import re
import zlib
from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np

from histnorm.data.string_folding import strip_accents

KEY_BITS = 28  # with a million keys, one other word in 250 passes for Latin
USUAL_LETTERS = str.maketrans({"v": "u", "j": "i", "æ": "ae", "œ": "oe"})
LATIN_WORD = re.compile(r"[a-zæœ]+", re.IGNORECASE)


def collect_latin_keys(paragraphs: Iterable[str]) -> np.ndarray:
    """Sorted hashes of the text's words, and of how they start and end."""
    words = list({word for text in paragraphs for word in LATIN_WORD.findall(text)})
    return np.unique(_hash([*words, *_starts(words), *_ends(words)]))


def is_latin(words: Sequence[str], keys: np.ndarray) -> np.ndarray:
    hashes = _hash(words)
    return np.searchsorted(keys, hashes, "right") > np.searchsorted(keys, hashes)


def looks_latin(words: Sequence[str], keys: np.ndarray) -> np.ndarray:
    """Whether each starts as one Latin word does, and ends as another does."""
    return is_latin(_starts(words), keys) & is_latin(_ends(words), keys)


def choose_spellings(counts: Counter[str]) -> dict[str, str]:
    """For each word, the spelling that has v for the consonant, and no j: ciuitas → civitas.

    Editions that write only u are outvoted by those that tell u from v.
    """
    keys = {word: _in_usual_letters(word) for word in counts}
    by_merit = sorted(counts, key=lambda w: (not _spells_vowel_with_v(w), "v" in w, counts[w]))
    best = {keys[word]: word.replace("j", "i") for word in by_merit}
    return {word: best[keys[word]] for word in counts}


def _spells_vowel_with_v(word: str) -> bool:
    return bool(re.search(r"v(?![aeiouy])|qv", word))


def _starts(words: Sequence[str]) -> list[str]:
    return [f"{word[:5]}-" for word in words]


def _ends(words: Sequence[str]) -> list[str]:
    return [f"-{word[-3:]}" for word in words]


def _in_usual_letters(word: str) -> str:
    return strip_accents(word).lower().translate(USUAL_LETTERS)


def _hash(words: Sequence[str]) -> np.ndarray:
    checksums = (zlib.crc32(_in_usual_letters(word).encode(errors="replace")) for word in words)
    return np.fromiter(checksums, np.uint32) >> (32 - KEY_BITS)
