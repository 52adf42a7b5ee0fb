"""What is believed about spelling before any pair is seen, as P(historical | modern).

Letters of any script can be copied, doubled and accented. The rest is lore of the Latin alphabet.
"""

import unicodedata
from collections.abc import Iterator

from histnorm.data.alignment import Edit, base_letter
from histnorm.fst.automata import END

START = "\x02"
COPY, SAME_BASE, RELATED, VOWEL, OTHER = 0.8, 0.08, 0.02, 0.004, 0.0004
DOUBLED, EXTRA_MARK, EXTRA, MISSING = 0.02, 0.02, 0.0004, 0.002
MARKED, NASAL, SILENT = 0.2, 0.03, 0.006
SILENT_LETTERS, NASAL_MARKS = "eh", "\u0303\u0304"  # a tilde or macron abbreviates m or n
RELATED_LETTERS = ("uvw", "ijy", "ckq", "szc", "sß", "bp", "dt", "gk", "fv", "bv", "mn", "dð", "tþ")
VOWELS = frozenset("aeiouyæøœ")

Alignment = tuple[Edit, ...]


def beliefs(letters: list[str], modern_letters: str) -> Iterator[tuple[Alignment, float]]:
    marks = [letter for letter in letters if unicodedata.combining(letter)]
    for modern in modern_letters:
        yield (("", modern),), SILENT if modern in SILENT_LETTERS else MISSING
    for letter in letters:
        yield ((letter, letter),), COPY
        if letter in (START, END):
            continue
        base, last = base_letter(letter), unicodedata.normalize("NFD", letter)[-1]
        extra = SILENT if letter in SILENT_LETTERS else EXTRA
        yield ((letter, ""),), extra if letter.isalnum() else EXTRA_MARK
        if len(base) > 1:  # a ligature
            yield ((letter, base),), SAME_BASE
        for nasal in "mn" if last in NASAL_MARKS else "":
            yield ((letter, base + nasal),), NASAL
        for modern in modern_letters:
            if modern != letter:
                yield ((letter, modern),), _substitution_belief(base, base_letter(modern))
            if base_letter(modern) == base:
                yield ((letter, modern), (letter, "")), DOUBLED
                yield ((letter, modern), ("", modern)), DOUBLED
                for mark in marks if modern != base else ():
                    yield ((letter, modern), (mark, "")), MARKED


def _substitution_belief(historical: str, modern: str) -> float:
    if historical == modern:
        return SAME_BASE
    if (
        historical
        and modern
        and any(historical in group and modern in group for group in RELATED_LETTERS)
    ):
        return RELATED
    return VOWEL if historical in VOWELS and modern in VOWELS else OTHER
