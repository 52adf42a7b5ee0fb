"""Truecasing. Systems know no case, so this gives a word its modern capital, or takes it away.

The log-odds of a capital are the word's own in modern text, plus what the words on both sides add.
So "die Schranke" has one, and "…, ordne ich" has none.
"""

import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import pairwise
from typing import Any

import numpy as np
import regex

from histnorm.constants import LEAST_SHARE, SHORTEST_STEM, SURE_OF_CAPITAL, WORD_PSEUDO_COUNT
from histnorm.data.latin import is_latin
from histnorm.data.lexicon import CAPITAL_AFTER, CAPITAL_BEFORE, Lexicon
from histnorm.data.pairs import Pair, Sentence
from histnorm.data.spelling import REMEMBERED_WORDS
from histnorm.data.string_folding import fold_for_system, strip_accents
from histnorm.data.tokenizer import HYPHEN
from histnorm.formats.passages import Decision

LEAST_USES = 2 * WORD_PSEUDO_COUNT  # a rarer word may be anything: a name, or a name's namesake
SURE = math.log(SURE_OF_CAPITAL / (1 - SURE_OF_CAPITAL))
PAUSES = (",", "/")
# After a pause, or after a word in lower case: beside another capital it may be part of a name.
MAY_LOSE = regex.compile(r"(?<=[\p{L}\p{M}] ?[,/] |\b\p{Ll}[\p{L}\p{M}]* )")
AT_HYPHEN = regex.compile(rf"(?<=\p{{L}}\p{{M}}*{HYPHEN})|{HYPHEN}(?!{HYPHEN})")
INSIDE_SENTENCE = regex.compile(r"(?<=[\p{L}\p{M}](?: ?[,/])? )")


@dataclass(frozen=True)
class CapitalRules:
    """What a model stores. `shares` has the words on which the pairs differ from the lexicon."""

    gain: bool = False
    lose: bool = False
    shares: dict[str, float] = field(default_factory=dict)  # of a word's uses with a capital

    @classmethod
    def learn(
        cls,
        text: Sequence[Sentence],
        lexicon: Lexicon,
        wanted: bool | None,
        base: "CapitalRules | None" = None,
    ) -> "CapitalRules":
        """Unless the user says whether it is `wanted`, each change is made if the pairs make it."""
        base = base or cls()
        capitals = Truecaser(lexicon)
        has_capitals = any(target[0].isupper() for sentence in text for _, target in sentence)
        pairs = Counter(_inside_sentences(text) if has_capitals else ())
        made: dict[int, list[bool]] = {1: [], -1: []}
        for (source, target), count in pairs.items():
            modern = _sure_case(capitals.log_odds(fold_for_system(target)))
            if modern == -_case(source):
                made[modern] += [_case(target) == modern] * count
        gain = _is_usual(made[1], base.gain)
        lose = _is_usual(made[-1], base.lose)
        shares = base.shares | (capitals.find_differences(pairs) if gain or lose else {})
        return cls(gain, lose, shares) if wanted is None else cls(wanted, wanted, shares)

    @classmethod
    def restored(cls, state: Mapping[str, Any]) -> "CapitalRules":
        """Format 2 has 1 for a capital, -1 for none and 0 for either, in place of shares."""
        shares = {word: (case + 1) / 2 for word, case in state.get("taught", {}).items()}
        return cls(state.get("gain", False), state.get("lose", False), state.get("shares", shares))


class Truecaser:
    """The rules, with the lexicon that they rest on."""

    def __init__(self, lexicon: Lexicon, rules: CapitalRules | None = None) -> None:
        self.lexicon = lexicon
        self.rules = rules or CapitalRules()
        self.log_odds = lru_cache(REMEMBERED_WORDS)(self._log_odds)
        self._effect = lru_cache(REMEMBERED_WORDS)(self._effect_on_neighbours)

    def recase(self, text: str, decisions: list[Decision], threshold: float) -> list[Decision]:
        if not (self.rules.gain or self.rules.lose):
            return decisions
        recased = list(decisions)
        for index, decision in enumerate(decisions):
            word = decision.normalized
            if not (decision.by_model and word.isalpha() and word[1:]):
                continue
            if decision.confidence and decision.confidence >= threshold:
                word = self._choose_case(text, decisions, index)
            if word != decision.normalized:
                recased[index] = decision._replace(normalized=word, only_expanded=False)
        return recased

    def _choose_case(self, text: str, decisions: list[Decision], index: int) -> str:
        """The neighbours can only tip a word that modern text has in both ways."""
        start, end, original, word, *_ = decisions[index]
        if AT_HYPHEN.match(text, start) or AT_HYPHEN.match(text, end):
            return word  # a compound's capitals belong to the whole: Doppel-Kreuz
        if self.rules.gain and word.islower() and self.log_odds(word) > -SURE / 2:
            log_odds = self.log_odds(word) + self._context_log_odds(text, decisions, index)
            if log_odds > SURE and not self._may_be_latin(original, word):
                return word.capitalize()
        elif self.rules.lose and word.istitle() and MAY_LOSE.match(text, start):
            lower = fold_for_system(word)
            log_odds = self.log_odds(lower) + self._context_log_odds(text, decisions, index)
            if log_odds < -SURE and self.log_odds(lower) < 0:
                return lower
        return word

    def _context_log_odds(self, text: str, decisions: list[Decision], index: int) -> float:
        usage = self.lexicon.usage
        if not usage or not self.log_odds(fold_for_system(decisions[index].normalized)):
            return 0.0
        here = decisions[index]
        log_odds = 0.0
        for before in decisions[max(index - 1, 0) : index]:
            gap = text[before.end : here.start].strip()
            if not gap:
                log_odds += self._effect(before.normalized)[CAPITAL_AFTER]
            elif gap in PAUSES:
                log_odds += usage.capital_after_comma
        for after in decisions[index + 1 : index + 2]:
            if text[here.end : after.start].isspace():
                log_odds += self._effect(after.normalized)[CAPITAL_BEFORE]
        return log_odds

    def _effect_on_neighbours(self, word: str) -> list[float]:
        assert self.lexicon.usage
        (index,) = self.lexicon.find([fold_for_system(word)])
        return (self.lexicon.usage.neighbours[index] * (index >= 0)).tolist()

    def _log_odds(self, word: str) -> float:
        """Of a capital, out of context. 0 if nothing is known."""
        return _to_log_odds(self.rules.shares.get(word, self._share(word)))

    def find_differences(self, pairs: Counter[Pair]) -> dict[str, float]:
        uses: Counter[str] = Counter()
        with_capital: Counter[str] = Counter()
        for (_, target), count in pairs.items():
            uses[fold_for_system(target)] += count
            with_capital[fold_for_system(target)] += count * (_case(target) > 0)
        differences = {}
        for word in sorted(uses):
            modern = self._share(word)
            prior = np.nan_to_num(modern) * WORD_PSEUDO_COUNT
            share = (with_capital[word] + prior) / (uses[word] + WORD_PSEUDO_COUNT * (modern >= 0))
            if _sure_case(_to_log_odds(share)) != _sure_case(_to_log_odds(modern)):
                differences[word] = round(float(share), 3)
        return differences

    def _share(self, word: str) -> float:
        """Of the word's uses, those with a capital; NaN if that is unknown. Where nouns have one,
        the dictionary is trusted, and a compound follows its head."""
        usage = self.lexicon.usage
        if not usage:
            return np.nan
        heads = [word[at:] for at in range(SHORTEST_STEM, len(word) - SHORTEST_STEM)]
        whole, *of_heads = self.lexicon.find([word, *heads]).tolist()
        if whole >= 0 and usage.counts[whole] >= LEAST_USES:
            return float(usage.capitals[whole])
        if usage.capitals_mark_names:
            return np.nan
        stems = self.lexicon.find([word[:-1], word[:-2]])
        if (usage.capitals[stems[stems >= 0]] < 1 - SURE_OF_CAPITAL).any():
            return np.nan  # perhaps an adjective, which the dictionary has as a noun: Hochbetagte
        known = [whole, *(index for index in of_heads if usage.counts[index] >= LEAST_USES)]
        shares = (float(usage.capitals[index]) for index in known if index >= 0)
        share = next((share for share in shares if not np.isnan(share)), np.nan)
        return share if share > SURE_OF_CAPITAL else np.nan

    def _may_be_latin(self, original: str, word: str) -> bool:
        usage = self.lexicon.usage
        if not usage or strip_accents(original) != word or word in self.rules.shares:
            return False
        return bool(is_latin([word], usage.latin)[0])


def _inside_sentences(text: Sequence[Sentence]) -> Iterator[Pair]:
    """The pairs of plain words that follow a word or a pause."""
    for sentence in text:
        for (_, before), pair in pairwise(sentence):
            if (before[-1].isalpha() or before in PAUSES) and all(map(_case, pair)):
                yield pair


def _is_usual(outcomes: list[bool], otherwise: bool) -> bool:
    """Whether the pairs make a change in two cases of three, if they have enough cases."""
    return 3 * sum(outcomes) > 2 * len(outcomes) if len(outcomes) >= LEAST_USES else otherwise


def _case(word: str) -> int:
    return -1 if word.islower() else int(word[0].isupper() and word[1:].islower())


def _to_log_odds(share: float) -> float:
    if math.isnan(share):
        return 0.0
    share = min(max(share, LEAST_SHARE), 1 - LEAST_SHARE)
    return math.log(share / (1 - share))


def _sure_case(log_odds: float) -> int:
    return int(log_odds > SURE) - int(log_odds < -SURE)
