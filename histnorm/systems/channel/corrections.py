"""The user's pairs, as evidence against a base's answers. This is where their pairs win.

    P(c | word) = (the user's count of c + α · P_base(c | word)) / (the user's count of word + α)

α is small, so one pair settles a word. But it grows where the base's answer is a very common word,
unless the base's pairs avoid the user's word: one "the → thee" is a fact about one place.
"""

from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from histnorm.constants import BASE_TOKENS, LEAST_SHARE
from histnorm.data.lore import END, START
from histnorm.data.pairs import Pair
from histnorm.systems.base import Candidate, Ranking, State
from histnorm.systems.channel.conventions import Convention, apply_conventions, find_conventions
from histnorm.systems.channel.counts import Counts, pairs_to_rows, rows_to_pairs
from histnorm.systems.channel.language import ModernLanguage
from histnorm.systems.channel.ranker import Analysis


@dataclass(frozen=True)
class Corrections:
    """`answers` are the base's for the words of the `pairs`, and `pseudo_counts` their α."""

    pairs: Mapping[Pair, int] = field(default_factory=dict)
    answers: Mapping[str, str] = field(default_factory=dict)
    pseudo_counts: Mapping[str, float] = field(default_factory=dict)
    conventions: list[Convention] = field(default_factory=list)

    @classmethod
    def learn(
        cls,
        pairs: Mapping[Pair, int],
        answers: Mapping[str, str],
        base: Counts,
        language: ModernLanguage,
    ) -> "Corrections":
        usual = {word: found.most_common(1)[0][0] for word, found in _by_source(pairs).items()}
        base_words = [answers[word] for word in usual]
        base_frequencies = np.exp(-language.word_costs(base_words))
        user_frequencies = np.exp(-language.word_costs(list(usual.values())))
        # A base that avoids a word, as one with "dass" avoids "daß", follows another convention.
        used = np.array([base.targets.get(target, 0) for target in usual.values()])
        # A common word that is right as it stands gets the benefit of the doubt.
        used += [answers[word] == word for word in usual]
        is_used = np.minimum(used / (base.tokens * user_frequencies + 1), 1)
        pseudo_counts = BASE_TOKENS * base_frequencies * is_used
        changes = zip(base_words, usual.values(), pseudo_counts.tolist(), strict=True)
        times = _by_source(pairs)
        believed = [
            Pair(old, new)
            for word, (old, new, pseudo_count) in zip(usual, changes, strict=True)
            if old == new or times[word][new] > pseudo_count
        ]
        confirmed = [Pair(word, new) for word, new in usual.items() if answers[word] == new]
        return cls(
            dict(sorted(pairs.items())),
            dict(sorted(answers.items())),
            dict(sorted(zip(usual, pseudo_counts.tolist(), strict=True))),
            find_conventions(believed, confirmed, base, language),
        )

    def follow_conventions(self, word: str, ranking: Ranking, language: ModernLanguage) -> Ranking:
        """After the sentence has chosen: a convention says how to write a word, not which it is."""
        best = START + ranking[0].word + END
        if word in self._counts or not any(c.old in best for c in self.conventions):
            return ranking
        return apply_conventions(word, ranking, self.conventions, language)

    def apply(self, word: str, analysis: Analysis) -> Analysis:
        counts = self._counts.get(word)
        if not counts:
            return analysis
        before = dict(analysis.ranking)
        # Where both keep the word, its other readings stay open to the sentence.
        agreement = before.get(word, 0) if word in counts else 0
        pseudo_count = self.pseudo_counts.get(word, 0) + agreement + LEAST_SHARE
        total = counts.total() + pseudo_count
        ranking = [
            Candidate(c, (counts[c] + pseudo_count * before.get(c, 0)) / total)
            for c in {**counts, **before}
        ]
        ranking.sort(key=lambda candidate: -candidate.confidence)
        if counts.total() < pseudo_count:
            return analysis._replace(ranking=ranking)
        # Nor is the word a name or Latin, or a phrase two words: the user's text has it so often.
        cost = np.log(self._tokens / counts.total())
        return analysis._replace(
            ranking=ranking,
            cost=min(cost, analysis.cost),
            modern_cost=min(cost, analysis.modern_cost),
            is_taught=True,
        )

    @cached_property
    def _counts(self) -> dict[str, Counter[str]]:
        return _by_source(self.pairs)

    @cached_property
    def _tokens(self) -> int:
        return sum(self.pairs.values())

    def state(self) -> State:
        return {
            "pairs": pairs_to_rows(self.pairs),
            "answers": list(self.answers.items()),
            "pseudo_counts": list(self.pseudo_counts.items()),
            "conventions": self.conventions,
        }

    @classmethod
    def restored(cls, state: State) -> "Corrections":
        return cls(
            rows_to_pairs(state["pairs"]),
            dict(state["answers"]),
            dict(state["pseudo_counts"]),
            list(map(Convention._make, state["conventions"])),
        )


def _by_source(pairs: Mapping[Pair, int]) -> dict[str, Counter[str]]:
    found: dict[str, Counter[str]] = defaultdict(Counter)
    for (source, target), count in sorted(pairs.items()):
        found[source][target] = count
    return dict(found)
