"""What a model was taught, which decides what it is trusted with."""

import unicodedata
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cache
from itertools import chain

from histnorm.data.alignment import base_letter
from histnorm.data.lexicon import Lexicon
from histnorm.data.pairs import tokens
from histnorm.data.spelling import lookup_key
from histnorm.normalizer.lessons import Lessons
from histnorm.systems.base import TrainingData

RARE_SCRIPT = 0.02  # quotations in another script do not make it the model's
RARE_LETTER = 1e-4  # nor do the web's strays make a letter the language's


@dataclass(frozen=True)
class Repertoire:
    """Kept in the model file, as sorted lists that hold no running text.

    The defaults stand for what release 1.0.0 did not record.
    """

    characters: list[str]
    scripts: list[str]
    irregular: list[str]  # training tokens that are not plain words, such as abbreviations
    merges: list[str]  # sequences of words that were one token more often than not
    changed: list[str] = field(default_factory=list)  # this and the next: see `Lessons`
    answers: dict[str, dict[str, int]] = field(default_factory=dict)
    language: str = ""
    apostrophe: str = "'"  # the shape that the normalizations mostly have
    dotless: bool = False  # whether I is the capital of ı
    changes_words: bool = True  # false if the pairs taught nothing but to leave words alone
    checked: list[str] = field(default_factory=list)  # on a review sheet, so not to be asked again
    unifies_apostrophes: bool = False  # whether those after a letter all get that shape

    @classmethod
    def of(cls, lessons: Lessons, data: TrainingData, lexicon: Lexicon) -> "Repertoire":
        pairs = tokens(data.sentences)
        words = chain.from_iterable([*pairs, *data.unlabelled])
        own = Counter("".join(word.removeprefix("ꝛ") for word in words))  # there it is no r
        modern = Counter("".join(lexicon.words))
        scripts: Counter[str] = Counter()
        for character, count in own.items():
            scripts[script(character)] += count * character.isalpha()
        common = sorted(s for s, count in scripts.items() if count > RARE_SCRIPT * scripts.total())
        return cls(
            sorted(
                {*own, *(c for c, count in modern.items() if count > RARE_LETTER * modern.total())}
            ),
            common,
            sorted({s for s, _ in pairs if not (s.isalpha() and script(s[0]) in common)}),
            sorted(lessons.merges),
            sorted(lessons.changed),
            lessons.answers,
            data.language,
            lessons.apostrophe,
            lessons.dotless,
            any(data.unlabelled)
            or bool(lessons.changed)
            or any(p.source != p.target for p in pairs),
            sorted(lessons.checked),
            lessons.unifies_apostrophes,
        )

    def with_more(self, lessons: Lessons, data: TrainingData) -> "Repertoire":
        """What the new lessons say of a token replaces what was known of it."""
        new = Repertoire.of(lessons, data, Lexicon())
        retaught = {lookup_key(source) for source, _ in tokens(lessons.plain)}

        def joined(old: Iterable[str], added: Iterable[str]) -> list[str]:
            return sorted({*(token for token in old if lookup_key(token) not in retaught), *added})

        shows_apostrophe = any(lessons.apostrophe in target for _, target in tokens(lessons.plain))
        return replace(
            self,
            characters=sorted({*self.characters, *new.characters}),
            scripts=sorted({*self.scripts, *new.scripts}),
            irregular=sorted({*self.irregular, *new.irregular}),
            merges=joined(self.merges, new.merges),
            changed=joined(self.changed, new.changed),
            answers={token: self.answers[token] for token in joined(self.answers, ())}
            | new.answers,
            language=self.language or new.language,
            apostrophe=new.apostrophe if shows_apostrophe else self.apostrophe,
            changes_words=self.changes_words or new.changes_words,
            checked=sorted({*self.checked, *new.checked}),
            unifies_apostrophes=self.unifies_apostrophes or new.unifies_apostrophes,
        )


@cache
def script(character: str) -> str:
    return unicodedata.name((base_letter(character) or character)[0], "").partition(" ")[0]
