"""What a model has seen, which decides what it is trusted with."""

import unicodedata
from collections import Counter
from dataclasses import dataclass
from functools import cache
from itertools import pairwise

from histnorm.data.alignment import base_letter
from histnorm.data.lexicon import Lexicon
from histnorm.data.pairs import tokens
from histnorm.systems.base import TrainingData

RARE_SCRIPT = 0.02  # quotations in another script do not make it the model's
RARE_LETTER = 1e-4  # nor do the web's strays make a letter the language's


@dataclass(frozen=True)
class Repertoire:
    characters: list[str]
    scripts: list[str]
    irregular: list[str]  # training words that are not plain words, such as abbreviations
    merges: list[str]  # sequences of words that training joined more often than not

    @classmethod
    def of(cls, data: TrainingData, lexicon: Lexicon) -> "Repertoire":
        pairs = tokens(data.sentences)
        own = Counter("".join(source + target for source, target in pairs))
        own += Counter("".join(word for sentence in data.unlabelled for word in sentence))
        modern = Counter("".join(lexicon.words))
        scripts: Counter[str] = Counter()
        for character, count in own.items():
            scripts[script(character)] += count * character.isalpha()
        common = sorted(s for s, count in scripts.items() if count > RARE_SCRIPT * scripts.total())
        joined = Counter(s for s, t in pairs if len(s.split()) > len(t.split()))
        apart = Counter(f"{a.source} {b.source}" for a, b in pairwise(pairs))
        return cls(
            sorted(
                {*own, *(c for c, count in modern.items() if count > RARE_LETTER * modern.total())}
            ),
            common,
            sorted({s for s, _ in pairs if not (s.isalpha() and script(s[0]) in common)}),
            sorted(source for source, count in joined.items() if count >= apart[source]),
        )

    def is_word(self, word: str) -> bool:
        """Not a number, punctuation, or a word in another script."""
        own = any(c.isalpha() and script(c) in self.scripts for c in word)
        return own and not any(map(str.isdigit, word)) and "\0" not in word


@cache
def script(character: str) -> str:
    return unicodedata.name((base_letter(character) or character)[0], "").partition(" ")[0]


def keeps(candidate: str, unseen: set[str]) -> bool:
    """Whether each unseen character is still there, itself or as its plain letter (ſ as s)."""
    plain = base_letter(candidate)
    return all(c in candidate or (base_letter(c) != c and base_letter(c) in plain) for c in unseen)
