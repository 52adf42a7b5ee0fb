"""The ways in which two spellings can count as the same, from the strictest to the loosest.

| Function          | L’Aﬀaire¬ſchön  | Used for                                            |
| `fold_case`       | l’aﬀaire¬ſchön  | the benchmark and word lists, as in the papers      |
| `fold_for_system` | l'affaire¬ſchön | what a system sees of a user's word                 |
| `fold_for_lookup` | l'affaire-ſchön | finding an exception or a pair, however it is typed |
| `strip_accents`   | L’Affaire¬schon | measuring how alike two spellings are               |
"""

import re
import unicodedata
from collections.abc import Container
from functools import lru_cache

from histnorm.data.spelling import (
    APOSTROPHES,
    HYPHENS,
    INVISIBLE,
    LIGATURES,
    REMEMBERED_WORDS,
    SHAPES,
)

# At a word's start, r rotunda is no shape of r: it stands for "et".
SHAPE = re.compile(rf"(?!(?<![\w\u0300-\u036f])ꝛ)[{''.join(SHAPES)}]")
_LETTERS = str.maketrans(LIGATURES)
_SYSTEM = str.maketrans({**LIGATURES, **dict.fromkeys(APOSTROPHES, "'"), "İ": "i"})
_LOOKUP = str.maketrans({**dict.fromkeys(HYPHENS, "-"), **dict.fromkeys(INVISIBLE), "ı": "i"})


def fold_case(word: str) -> str:
    """In lower case and NFC. Unlike `str.casefold`, it keeps ß and ſ."""
    return unicodedata.normalize("NFC", word.lower())


def fold_for_system(word: str, dotless: bool = False) -> str:
    """Also with one kind of apostrophe and of space, and no ligatures.

    With `dotless`, I becomes ı, as in Turkish.
    """
    word = unicodedata.normalize("NFC", word).translate(_SYSTEM)
    if dotless:
        word = word.replace("I", "ı")
    return " ".join(fold_case(word).split())


@lru_cache(REMEMBERED_WORDS)
def fold_for_lookup(word: str) -> str:
    """Also with one kind of hyphen and of i, and nothing invisible."""
    return fold_for_system(word).translate(_LOOKUP)


@lru_cache(REMEMBERED_WORDS)
def strip_accents(word: str) -> str:
    """ſchoͤn → schon."""
    if word.isascii():
        return word
    decomposed = unicodedata.normalize("NFKD", word)
    return "".join(letter for letter in decomposed if not unicodedata.combining(letter))


def unify_letter_shapes(word: str, known: Container[str]) -> str:
    """ſoꝛt → sort. A shape that is `known` stays: in some alphabets it is a letter of its own."""
    word = expand_ligatures(word)
    return SHAPE.sub(lambda shape: shape[0] if shape[0] in known else SHAPES[shape[0]], word)


def expand_ligatures(word: str) -> str:
    return word.translate(_LETTERS)
