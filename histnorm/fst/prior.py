"""The prior on spelling: P(historical | modern) before any pair is seen.

Letters of any script can be copied, doubled and accented. The rest is lore of the Latin alphabet.
"""

import unicodedata
from collections.abc import Iterable, Iterator

from histnorm.data.alignment import Edit, base_letter
from histnorm.fst.automata import END

START = "\x02"  # stands before each word

# The prior probability of each kind of edit, with an example as historical → modern.
COPY = 0.8
SAME_BASE = 0.08  # ſ → s, a → á
RELATED = 0.02  # v → u
VOWEL = 0.004  # e → a
OTHER = 0.0004  # r → t
DOUBLED = 0.02  # ll → l, and l → ll
MARKED = 0.2  # u with a combining e → ü
NASAL = 0.03  # ē → en
SILENT = 0.006  # e or h, added or dropped
EXTRA_MARK = 0.02  # an accent or apostrophe that the modern word lacks
EXTRA = 0.0004  # any other letter that it lacks
MISSING = 0.002  # a letter that only the modern word has

SILENT_LETTERS = "eh"
NASAL_MARKS = "\u0303\u0304"  # a tilde or macron abbreviates m or n
RELATED_LETTERS = ("uvw", "ijy", "ckq", "szc", "sß", "bp", "dt", "gk", "fv", "bv", "mn", "dð", "tþ")
VOWELS = frozenset("aeiouyæøœ")

Alignment = tuple[Edit, ...]
Options = Iterator[tuple[Alignment, float]]


def prior_segments(letters: Iterable[str]) -> list[str]:
    """The historical segments over these letters for which the prior has options."""
    letters = sorted(letters)
    marks = [letter for letter in letters if unicodedata.combining(letter)]
    pairs = [a + b for a in letters if a not in (START, END) for b in dict.fromkeys([a, *marks])]
    return ["", *letters, *pairs]


def prior(segment: str, modern_letters: str) -> Options:
    """What a historical segment of up to two symbols may stand for, and how probably."""
    if not segment:
        for modern in modern_letters:
            yield (("", modern),), SILENT if modern in SILENT_LETTERS else MISSING
    elif segment in (START, END):
        yield ((segment, segment),), COPY
    elif len(segment) == 1:
        yield from _letter_options(segment, modern_letters)
    else:
        yield from _pair_options(segment[0], segment[1], modern_letters)


def _letter_options(letter: str, modern_letters: str) -> Options:
    base, last = base_letter(letter), unicodedata.normalize("NFD", letter)[-1]
    extra = SILENT if letter in SILENT_LETTERS else EXTRA
    yield ((letter, letter),), COPY
    yield ((letter, ""),), extra if letter.isalnum() else EXTRA_MARK
    if len(base) > 1:  # a ligature
        yield ((letter, base),), SAME_BASE
    for nasal in "mn" if last in NASAL_MARKS else "":
        yield ((letter, base + nasal),), NASAL
    for modern in modern_letters:
        if modern != letter:
            yield ((letter, modern),), _substitution(base, base_letter(modern))
        if base_letter(modern) == base:
            yield ((letter, modern), ("", modern)), DOUBLED


def _pair_options(letter: str, second: str, modern_letters: str) -> Options:
    base = base_letter(letter)
    for modern in (modern for modern in modern_letters if base_letter(modern) == base):
        if second == letter:
            yield ((letter, modern), (letter, "")), DOUBLED
        if unicodedata.combining(second) and modern != base:
            yield ((letter, modern), (second, "")), MARKED


def _substitution(historical: str, modern: str) -> float:
    if historical == modern:
        return SAME_BASE
    if historical and modern and any(historical in g and modern in g for g in RELATED_LETTERS):
        return RELATED
    return VOWEL if historical in VOWELS and modern in VOWELS else OTHER
