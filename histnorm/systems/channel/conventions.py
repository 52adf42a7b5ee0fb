"""Where a user writes the modern language otherwise than the base does: -s for -eth, daß for dass.

Conventions are learned from pairs of the base's answer and the user's.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import Postfix, Prefix

from histnorm.constants import COMMON_EDIT, LEAST_SHARE, LIKELY_EDIT, SHORTEST_STEM
from histnorm.data.lore import END, START, Rule
from histnorm.data.pairs import Pair
from histnorm.systems.base import Candidate, Ranking
from histnorm.systems.channel.counts import Counts
from histnorm.systems.channel.language import ModernLanguage


class Convention(NamedTuple):
    """`old` becomes one of `new`, if at least `stem` letters stand before it.

    The new word may cost at most `rarer` more than the old: honor is as common as honour, but
    praize is no rival to praise.
    """

    old: str
    new: list[str]
    stem: int
    probability: float
    rarer: float = 0.0

    @property
    def is_whole_word(self) -> bool:
        return Rule(self.old, "").is_whole_word

    def rewrite(self, word: str, language: ModernLanguage) -> str:
        """Empty unless that gives a word. Of several, the commonest."""
        text = START + word + END
        at = text.find(self.old, self.stem + 1 if self.stem else 0)
        if at < 0:
            return ""
        words = [(text[:at] + new + text[at + len(self.old) :])[1:-1] for new in self.new]
        if self.is_whole_word:
            return words[0]
        words = list(filter(language.is_proper_word, words))
        cost, *new_costs = language.word_costs([word, *words]).tolist()
        if not words or min(new_costs) > cost + self.rarer:
            return ""
        return words[np.argmin(new_costs)]


def find_conventions(
    answers: list[Pair], confirmed: list[Pair], base: Counts, language: ModernLanguage
) -> list[Convention]:
    """`answers` include those on which the two agree. `confirmed` has the originals of these."""
    changes = sorted({pair for pair in answers if pair.source != pair.target})
    kept = {old for old, new in answers if old == new}
    whole_words = _of_whole_words(
        [pair for pair in changes if pair.source not in kept], base, language
    )
    found = [*whole_words, *_of_patterns(answers, confirmed, language)]
    return [convention for convention in found if convention.probability > LIKELY_EDIT]


def apply_conventions(
    word: str, ranking: Ranking, conventions: list[Convention], language: ModernLanguage
) -> Ranking:
    """Each candidate gives a part of its probability to the user's way of writing it."""
    confidences = dict(ranking)
    for candidate, confidence in ranking:
        if confidence < LEAST_SHARE:
            continue
        text = START + candidate + END
        for convention in (c for c in conventions if c.old in text):
            # One pair is too little to change another word that is right as it stands.
            if convention.is_whole_word and candidate == word:
                continue
            rewritten = convention.rewrite(candidate, language)
            if rewritten:
                moved = confidences[candidate] * convention.probability
                confidences[candidate] -= moved
                confidences[rewritten] = confidences.get(rewritten, 0) + moved
    return sorted(map(Candidate._make, confidences.items()), key=lambda c: -c.confidence)


def _of_whole_words(
    changes: list[Pair], base: Counts, language: ModernLanguage
) -> Iterator[Convention]:
    """The user's word is about as common as the base's, and yet the base hardly ever writes it."""
    for old, new in changes:
        old_cost, new_cost = language.word_costs([old, new]).tolist()
        if np.isfinite(old_cost):
            ratio = min(1.0, np.exp(old_cost - new_cost).item())
            expected = ratio * base.targets.get(old, 0)
            avoidance = expected / (expected + base.targets.get(new, 0) + 1)
            probability = avoidance * min(1, ratio / LIKELY_EDIT)
            yield Convention(START + old + END, [START + new + END], 0, probability)


def _of_patterns(
    answers: list[Pair], confirmed: list[Pair], language: ModernLanguage
) -> Iterator[Convention]:
    """One change shows no pattern, two give even odds, and three odds of four to one.

    A word in which the base made that change already counts too. Each other word that the pattern
    would have changed counts against it as much. So mere misreadings that happen to be alike,
    as some of a hundred will be, make no convention.
    """
    changes = sorted({pair for pair in answers if pair.source != pair.target})
    examples_of: dict[Rule, dict[Pair, Rule]] = defaultdict(dict)
    for pair in changes:
        for rule in _generalize(pair):
            examples_of[_find_kind(rule)][pair] = rule

    def merit(kind: Rule) -> tuple[int, int]:
        return len(examples_of[kind]), len(kind.old)

    for kind in sorted({max(map(_find_kind, _generalize(pair)), key=merit) for pair in changes}):
        examples = examples_of[kind]
        if len(examples) < 2:
            continue
        new = [new for new, _ in Counter(rule.new for rule in examples.values()).most_common()]
        stems = ((START + word + END).rfind(kind.old) - 1 for word, _ in examples)
        stem = max(0, min(SHORTEST_STEM, *stems))
        convention = Convention(kind.old, new, stem, 0.0, _allow_rarer(list(examples), language))
        against = _count_counterexamples(convention, answers, language)
        further = sum(convention.rewrite(word, language) == new for word, new in confirmed)
        odds = ((len(examples) + further - 1) / (against + 1)) ** 2
        yield convention._replace(probability=odds / (odds + 1))


def _count_counterexamples(
    convention: Convention, answers: list[Pair], language: ModernLanguage
) -> int:
    """The words, of the base and of the user, that it would turn into what the user did not ask."""
    unexplained = (
        pair for pair in answers if convention.rewrite(pair.source, language) != pair.target
    )
    words = {word for pair in unexplained for word in pair}
    return sum(bool(convention.rewrite(word, language)) for word in words)


def _find_kind(rule: Rule) -> Rule:
    """Rules are of one kind if they lead to the same last letter, as -eth → -s and -eth → -es."""
    return Rule(rule.old, rule.new.rstrip(END)[-1:]) if rule.old.endswith(END) else rule


def _allow_rarer(examples: list[Pair], language: ModernLanguage) -> float:
    """As much as any example is, and a little more."""
    old, new = (language.word_costs(list(side)) for side in zip(*examples, strict=True))
    listed = np.isfinite(old) & np.isfinite(new)
    return float(np.max(new[listed] - old[listed], initial=0) - np.log(COMMON_EDIT))


def _generalize(pair: Pair) -> Iterator[Rule]:
    """What differs between the two words, with and without a symbol on either side of it."""
    old, new = (START + word + END for word in pair)
    start = Prefix.similarity(old, new)
    end = Postfix.similarity(old[start:], new[start:])
    for left in (start, start - 1):
        for right in (end, end - 1):
            rule = Rule(old[left : len(old) - right], new[left : len(new) - right])
            # A single letter is too little to go by.
            if len(rule.old) > 1:
                yield rule
