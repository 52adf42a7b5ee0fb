"""Systems work in lower case. This carries a word's case and marks over to its normalization."""

import re
import unicodedata

import regex
from rapidfuzz.distance import Levenshtein

from histnorm.data.spelling import APOSTROPHES, CLOSING, LIGATURES, OPENING
from histnorm.data.string_folding import fold_for_system
from histnorm.formats.pieces import divide

# A print's second letter is a capital after an initial: JEner, GOtt. Dutch IJ is one letter.
OPENING_CAPITALS = regex.compile(r"(?!IJ\p{Ll})(?:\p{Lu}\p{M}*){2,}(?=\p{Ll})")
WITHOUT_CAPITALS = "ßſ" + "".join(LIGATURES)  # printers set these inside capitals too
BRACKET = re.compile(f"([{re.escape(OPENING + CLOSING)}])")
NOTE_MARK = re.compile(r"[(\[](?![ijuvy])[a-z][)\]]\Z")  # Theil(a), but not artzne[y]
APOSTROPHE = re.compile(f"[{APOSTROPHES}]")
GREEK_ACCENTS = regex.compile(r"(?<=\p{Greek}\p{M}*)[\u0300\u0301\u0313\u0314\u0342]")
# An accent on the first of these vowels shows that they are no diphthong. Capitals show it by ¨.
GREEK_HIATUS = regex.compile(r"([αεοη][\u0313\u0314]?[\u0300\u0301\u0342][ιυ])(?!\p{M})")


def with_case_of(original: str, normalized: str, dotless: bool = False, dutch: bool = False) -> str:
    """With `dotless`, as in Turkish, the capital of i is İ."""
    original = unicodedata.normalize("NFC", original)
    if original.islower():
        return normalized
    dotless = dotless or "İ" in original
    if is_in_capitals(original):
        return _upper(normalized, dotless)
    letters = list(normalized)
    for at in _capitals(original, normalized):
        letters[at] = "İ" if dotless and letters[at] == "i" else letters[at].title()
        if (dutch or original.startswith("IJ")) and normalized[at : at + 2] == "ij":
            letters[at + 1] = "J"
    return "".join(letters)


def is_in_capitals(word: str) -> bool:
    cased = [c for c in word if c.lower() != c.upper() and c not in WITHOUT_CAPITALS]
    return len(cased) > 1 and all(map(str.isupper, cased))


def with_apostrophes_of(original: str, normalized: str, usual: str) -> str:
    """Each apostrophe keeps its shape. A new one looks like the word's others, or is `usual`."""
    shapes = APOSTROPHE.findall(original)
    remaining = iter(shapes)
    return APOSTROPHE.sub(lambda _: next(remaining, (shapes or [usual])[-1]), normalized)


def with_brackets_of(original: str, normalized: str) -> str | None:
    """None if the letters in one of the brackets would vanish, or a note's mark would change."""
    parts = BRACKET.split(unicodedata.normalize("NFC", original))
    pieces = divide(normalized, parts[::2])
    if any(old and not new.strip() for old, new in zip(parts[::2], pieces, strict=True)):
        return None
    parts[::2] = pieces
    bracketed = "".join(parts)
    mark = NOTE_MARK.search(original)
    return None if mark and not bracketed.endswith(mark[0]) else bracketed


def _upper(word: str, dotless: bool) -> str:
    """Greek in capitals has no accents."""
    word = unicodedata.normalize("NFD", word)
    word = GREEK_ACCENTS.sub("", GREEK_HIATUS.sub("\\1\u0308", word))
    word = unicodedata.normalize("NFC", word)
    return unicodedata.normalize("NFC", (word.replace("i", "İ") if dotless else word).upper())


def _capitals(original: str, normalized: str) -> list[int]:
    """The first letter, and inner ones as in d'Artagnan, Prob-Stück and McLeod."""
    first = next((at for at, c in enumerate(original) if c.lower() != c.upper()), 0)
    starts = [at for at, c in enumerate(normalized) if c.isalpha()][:1]
    found = starts if original[first : first + 1].istitle() else []
    inner = [
        at
        for at in range(first + 1, len(original))
        if original[at].isupper() and not original[at - 1].isupper()
    ]
    if inner:
        sides = ([fold_for_system(c) or c for c in word] for word in (original, normalized))
        for step in Levenshtein.opcodes(*sides):
            for at in (at for at in inner if step.src_start <= at < step.src_end):
                to = min(step.dest_start + at - step.src_start, len(normalized) - 1)
                # Of two words that are merged, the second loses its capital.
                merged = not original[at - 1].isalpha() and normalized[to - 1 : to].isalpha()
                found += [] if merged and to else [to]
    return found
