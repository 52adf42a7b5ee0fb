"""Systems work in lower case. This carries a word's case over to its normalization."""

import unicodedata

import regex

from histnorm.data.preprocessing import fold

OPENING_CAPITALS = regex.compile(r"(?:\p{Lu}\p{M}*){2,}(?:\p{Ll}\p{M}*)+")  # JEner, GOtt
WITHOUT_CAPITALS = "ßſ"  # printers set these inside capitals too


def with_case_of(original: str, normalized: str) -> str:
    original = unicodedata.normalize("NFC", original)
    if normalized == fold(original) and not OPENING_CAPITALS.fullmatch(original):
        return original
    cased = [c for c in original if c.lower() != c.upper()]
    telling = [c for c in cased if c not in WITHOUT_CAPITALS]
    if len(telling) > 1 and all(map(str.isupper, telling)):
        return original if normalized == fold(original) else normalized.upper()
    if cased and not cased[0].islower():
        return regex.sub(r"\p{L}", lambda letter: letter[0].title(), normalized, count=1)
    return normalized
