"""What a model has seen in training, which decides what it is trusted with."""

import unicodedata
from collections import Counter
from dataclasses import dataclass, field
from functools import cache

from histnorm.constants import HARDLY_ANY
from histnorm.data.string_folding import strip_accents


@dataclass(frozen=True)
class TrainingVocabulary:
    """Kept in the model file, as sorted lists that hold no running text.

    The defaults stand for what format 1 did not record.
    """

    characters: list[str]
    scripts: list[str]
    irregular: list[str]  # training tokens that are not plain words, such as abbreviations
    merges: list[str]  # sequences of words that were one token more often than not
    changed: list[str] = field(default_factory=list)  # more often than not, as lookup keys
    answers: dict[str, dict[str, int]] = field(default_factory=dict)  # to signs, merges and splits
    language: str = ""
    apostrophe: str = "'"  # the shape that the normalizations mostly have
    dotless: bool = False  # whether I is the capital of ı
    changes_words: bool = True  # false if the pairs showed nothing but to leave words alone
    checked: list[str] = field(default_factory=list)  # on a review sheet, so not to be asked again
    unifies_apostrophes: bool = False  # whether those after a letter all get that shape


def find_scripts(characters: Counter[str]) -> list[str]:
    """Quotations in another script do not count."""
    scripts: Counter[str] = Counter()
    for character, count in characters.items():
        scripts[script(character)] += count * character.isalpha()
    return sorted(name for name, count in scripts.items() if count > HARDLY_ANY * scripts.total())


@cache
def script(character: str) -> str:
    return unicodedata.name((strip_accents(character) or character)[0], "").partition(" ")[0]
