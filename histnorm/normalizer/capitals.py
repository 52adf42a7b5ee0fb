"""Systems know no case. This gives a word its modern capital, and tells names from other words.

Only a capital inside a sentence is evidence, and only there is one taken away.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np
import regex

from histnorm.data.latin import is_latin
from histnorm.data.lexicon import Lexicon
from histnorm.data.pairs import Pair, Sentence
from histnorm.data.spelling import plain_letters, system_form

ALWAYS, NEVER = 0.9, 0.04  # shares of a word's uses that have a capital
NAME_CONFIDENCE = ALWAYS  # no more is known of a name than that it is usually one
# Uses in modern text, below which a word may be anything: a name, or a name's namesake.
LEAST_USES = 10
LEXICON_PSEUDO_COUNT = 3.0  # how many of the pairs' targets the lexicon's share is worth
SHORTEST_HEAD, SHORTEST_MODIFIER = 4, 3  # letters, in a compound noun
ENDING_LENGTHS = (1, 2)
# The pairs turn a change on if they make it this often, and in this share of the cases.
LEAST_EXAMPLES, LEAST_AGREEMENT = 10, 2 / 3
PAUSES = (",", "/")
# After a pause, or after a word in lower case: beside another capital it may be part of a name.
MAY_LOSE = regex.compile(r"(?<=[\p{L}\p{M}] ?[,/] |\b\p{Ll}[\p{L}\p{M}]* )")
INSIDE_SENTENCE = regex.compile(r"(?<=[\p{L}\p{M}](?: ?[,/])? )")


@dataclass(frozen=True)
class CapitalRules:
    """What a model stores. `taught` has the words on which the pairs differ from the lexicon: 1 for
    a capital, -1 for none and 0 for either. `names` stay as they are where they have a capital."""

    gain: bool = False
    lose: bool = False
    taught: dict[str, int] = field(default_factory=dict)
    names: list[str] = field(default_factory=list)

    @classmethod
    def learn(
        cls,
        text: Sequence[Sentence],
        lexicon: Lexicon,
        wanted: bool | None,
        base: "CapitalRules | None" = None,
    ) -> "CapitalRules":
        """Unless the user says whether it is `wanted`, each change is made if the pairs make it."""
        base, pairs, capitals = base or cls(), Counter(_inside_sentences(text)), Capitals(lexicon)
        if not any(target[0].isupper() for sentence in text for _, target in sentence):
            pairs.clear()  # they were written in lower case
        made: dict[int, list[bool]] = {1: [], -1: []}
        for (source, target), count in pairs.items():
            if (modern := capitals.verdict(system_form(target))) == -_case(source):
                made[modern] += [_case(target) == modern] * count
        gain, lose = (
            np.mean(cases) > LEAST_AGREEMENT if len(cases) >= LEAST_EXAMPLES else before
            for cases, before in ((made[1], base.gain), (made[-1], base.lose))
        )
        taught = base.taught | (capitals.differences(pairs) if gain or lose else {})
        sources = {system_form(source) for source, _ in pairs}
        names = [name for name in base.names if name not in sources] + capitals.names(text, pairs)
        gain, lose = (gain, lose) if wanted is None else (wanted, wanted)
        return cls(bool(gain), bool(lose), taught, sorted(set(names)))


class Capitals:
    """The rules, with the lexicon that they rest on."""

    def __init__(self, lexicon: Lexicon, rules: CapitalRules | None = None) -> None:
        self.lexicon, self.rules = lexicon, rules or CapitalRules()
        self.changes = self.rules.gain or self.rules.lose
        self._names = frozenset(self.rules.names)
        self._verdicts = dict(self.rules.taught)

    def is_name(self, text: str, start: int, form: str) -> bool:
        return (
            form in self._names
            and text[start].isupper()
            and bool(INSIDE_SENTENCE.match(text, start))
        )

    def recased(self, text: str, start: int, original: str, word: str) -> str:
        """`word` is the normalization of the `original` at `start`."""
        if not word.isalpha() or len(word) < 2:
            return word
        if self.rules.gain and word.islower() and self.verdict(word) > 0:
            return word if self._may_be_latin(original, word) else word.capitalize()
        if self.rules.lose and word.istitle() and self.verdict(lower := system_form(word)) < 0:
            return lower if MAY_LOSE.match(text, start) else word
        return word

    def verdict(self, word: str) -> int:
        """1 if the modern word has a capital, -1 if it has none, and 0 if either may be right."""
        if (verdict := self._verdicts.get(word)) is None:
            verdict = _verdict(self._share(word))
            if len(self._verdicts) < len(self.lexicon.words):  # which bounds the memory
                self._verdicts[word] = verdict
        return verdict

    def differences(self, pairs: Counter[Pair]) -> dict[str, int]:
        uses, with_capital = Counter[str](), Counter[str]()
        for (_, target), count in pairs.items():
            uses[system_form(target)] += count
            with_capital[system_form(target)] += count * (_case(target) > 0)
        differences = {}
        for word in sorted(uses):
            share = self._share(word)
            prior, weight = (0.5, 0.2) if np.isnan(share) else (share, LEXICON_PSEUDO_COUNT)
            verdict = _verdict((with_capital[word] + weight * prior) / (uses[word] + weight))
            if verdict != _verdict(share):
                differences[word] = verdict
        return differences

    def names(self, text: Sequence[Sentence], inside: Counter[Pair]) -> list[str]:
        """Modern names that the pairs take for other words, as Mary for marry, but not where they
        have a capital inside a sentence."""
        votes: Counter[str] = Counter()
        for (source, target), count in inside.items():
            changed = system_form(source) != system_form(target)
            votes[system_form(source)] += (count if changed else -count) * (_case(source) > 0)
        forms = {Pair(*map(system_form, p)) for p in {p for s in text for p in s if p[0] != p[1]}}
        return [
            source
            for source, target in forms
            if votes[source] <= 0
            and self._counted_share(source) > ALWAYS
            and self._counted_share(target) < 0.5
        ]

    def _share(self, word: str) -> float:
        """Of the word's uses, those with a capital; NaN if that is unknown. Where nouns have one,
        the dictionary is trusted, and a compound follows its head."""
        if not (usage := self.lexicon.usage) or usage.capitals_mark_names:
            return self._counted_share(word)
        if not np.isnan(share := self._counted_share(word)):
            return share
        stems = self.lexicon.find(word[:-n] for n in ENDING_LENGTHS)
        if (usage.capitals[stems[stems >= 0]] <= NEVER).any():
            return np.nan  # perhaps an adjective, which the dictionary has as a noun: Hochbetagte
        heads = range(SHORTEST_MODIFIER, len(word) - SHORTEST_HEAD + 1)
        for at, index in enumerate(self.lexicon.find([word, *(word[n:] for n in heads)]).tolist()):
            known = index >= 0 and (at == 0 or usage.counts[index] >= LEAST_USES)
            if known and not np.isnan(share := float(usage.capitals[index])):
                return share if share > ALWAYS else np.nan
        return np.nan

    def _counted_share(self, word: str) -> float:
        usage, (index,) = self.lexicon.usage, self.lexicon.find([word])
        counted = usage and index >= 0 and usage.counts[index] >= LEAST_USES
        return float(usage.capitals[index]) if usage and counted else np.nan

    def _may_be_latin(self, original: str, word: str) -> bool:
        if not (usage := self.lexicon.usage) or plain_letters(original) != word:
            return False
        return word not in self.rules.taught and bool(is_latin([word], usage.latin)[0])


def _inside_sentences(text: Sequence[Sentence]) -> Iterator[Pair]:
    """The pairs of plain words that follow a word or a pause."""
    for sentence in text:
        for (_, before), pair in pairwise(sentence):
            if (before[-1].isalpha() or before in PAUSES) and all(map(_case, pair)):
                yield pair


def _case(word: str) -> int:
    return -1 if word.islower() else int(word[0].isupper() and word[1:].islower())


def _verdict(share: float) -> int:
    return int(share >= ALWAYS) - int(share <= NEVER)
