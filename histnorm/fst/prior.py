"""The prior on spelling: P(historical | modern) before any pair is seen.

Letters of any script can be copied, doubled and accented. The rest comes from the tables of lore.
"""

import unicodedata
from collections.abc import Container, Iterable, Iterator
from functools import lru_cache
from itertools import product

from histnorm.constants import (
    ANY_EDIT,
    COMMON_EDIT,
    COPY,
    LIKELY_EDIT,
    LOST_LETTER,
    RARE_EDIT,
)
from histnorm.data.alignment import Edit, align
from histnorm.data.lore import END, START, Rule, Rules
from histnorm.data.string_folding import strip_accents

SILENT_LETTERS = "eh"
NASAL_MARKS = "\u0303\u0304"  # a tilde or macron abbreviates m or n
VOWELS = frozenset("aeiouyæøœ")

Alignment = tuple[Edit, ...]
Options = Iterator[tuple[Alignment, float]]


def prior_segments(letters: Iterable[str]) -> list[str]:
    """The historical segments over these letters for which the prior has options."""
    letters = sorted(letters)
    marks = [letter for letter in letters if unicodedata.combining(letter)]
    pairs = [a + b for a in letters if a not in (START, END) for b in dict.fromkeys([a, *marks])]
    return ["", *letters, *pairs]


def prior(segment: str, modern_letters: str, related: Container[Edit]) -> Options:
    """What a historical segment of up to two symbols may stand for, and how probably."""
    if not segment:
        for modern in modern_letters:
            yield (("", modern),), RARE_EDIT if modern in SILENT_LETTERS else LOST_LETTER
    elif segment in (START, END):
        yield ((segment, segment),), COPY
    elif len(segment) == 1:
        yield from _letter_options(segment, modern_letters, related)
    else:
        yield from _pair_options(segment[0], segment[1], modern_letters)


@lru_cache(maxsize=8)
def align_rules(rules: Rules) -> dict[Rule, Alignment]:
    """With each s also as ſ. A rule for a whole word is no edit: see `Rewrites`."""
    variants = [
        Rule("".join(letters), rule.new)
        for rule in rules
        if not rule.is_whole_word
        for letters in product(*("sſ" if letter == "s" else letter for letter in rule.old))
    ]
    bare = [(old.strip(START + END), new.strip(START + END)) for old, new in variants]
    return dict(zip(variants, map(tuple, align(bare)), strict=True))


def _letter_options(letter: str, modern_letters: str, related: Container[Edit]) -> Options:
    base = strip_accents(letter)
    has_bar = unicodedata.normalize("NFD", letter)[-1] in NASAL_MARKS
    extra = RARE_EDIT if letter in SILENT_LETTERS else ANY_EDIT
    yield ((letter, letter),), COPY
    yield ((letter, ""),), extra if letter.isalnum() else COMMON_EDIT
    if len(base) > 1:  # a ligature
        yield ((letter, base),), LIKELY_EDIT
    for nasal in "mn" if has_bar else "":
        yield ((letter, base + nasal),), COMMON_EDIT
    for modern in modern_letters:
        if modern != letter:
            is_shape = unicodedata.normalize("NFKC", letter) == modern  # such as ſ
            probability = (
                LIKELY_EDIT if is_shape else _substitution(base, strip_accents(modern), related)
            )
            # A bar is a letter, and is not simply dropped.
            yield ((letter, modern),), ANY_EDIT if has_bar else probability
        if strip_accents(modern) == base:
            yield ((letter, modern), ("", modern)), COMMON_EDIT


def _pair_options(letter: str, second: str, modern_letters: str) -> Options:
    base = strip_accents(letter)
    for modern in (modern for modern in modern_letters if strip_accents(modern) == base):
        if second == letter:
            yield ((letter, modern), (letter, "")), COMMON_EDIT
        if unicodedata.combining(second) and modern != base:
            yield ((letter, modern), (second, "")), LIKELY_EDIT


def _substitution(historical: str, modern: str, related: Container[Edit]) -> float:
    if historical == modern or (historical, modern) in related:
        return COMMON_EDIT
    return RARE_EDIT if historical in VOWELS and modern in VOWELS else ANY_EDIT
