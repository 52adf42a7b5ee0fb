"""Latin word forms, as hashes that ignore how a printer spelled them."""

import re
import unicodedata
import zlib
from collections.abc import Iterable

import numpy as np

KEY_BITS = 28  # with a million forms, one other word in 250 passes for Latin
LETTERS = {"v": "u", "j": "i", "æ": "ae", "œ": "oe"}


def latin_keys(words: Iterable[str]) -> np.ndarray:
    text = unicodedata.normalize("NFKD", "".join(word + "\0" for word in words).lower())
    for letter, usual in LETTERS.items():
        text = text.replace(letter, usual)
    plain = re.sub("[\u0300-\u036f]", "", text).encode(errors="replace")
    return np.fromiter(map(zlib.crc32, plain.split(b"\0")[:-1]), np.uint32) >> (32 - KEY_BITS)


def is_latin(words: Iterable[str], known: np.ndarray) -> np.ndarray:
    """`known` are sorted keys."""
    keys = latin_keys(words)
    return np.searchsorted(known, keys, "right") > np.searchsorted(known, keys)
