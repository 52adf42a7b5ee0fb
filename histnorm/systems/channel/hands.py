"""Which passages of the training text the text at hand resembles.

Scribes and editors differ, and a word's target may depend on whose text it stands in. The common
words around a token give a posterior over the training passages, here called hands.
"""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from histnorm.data.pairs import Pair
from histnorm.systems.base import State
from histnorm.systems.channel.tokens import Tokens
from histnorm.systems.loglinear import Features
from histnorm.systems.text import Cue

PASSAGE_TOKENS, MAX_HANDS, MIN_HANDS = 600, 64, 3
LEAST_COUNT = 4  # of a word that is looked at
WINDOW = 100  # tokens on each side
WORD_PSEUDO_COUNT = 1000  # tokens of the whole text, added to each hand's
TEMPERATURE = 3.0  # since the words of a passage are not independent
TARGET_PSEUDO_COUNT = 2.0  # how many tokens the whole text's targets for a word are worth
FIXED_POINT = 1024  # sums of integers do not depend on where in a batch they start


@dataclass(frozen=True)
class Hands:
    """How often each hand has each pair of a common word, and what share it leaves unchanged."""

    pairs: list[Pair]
    counts: np.ndarray  # [pairs, hands]
    unchanged: np.ndarray  # [hands]

    @classmethod
    def count(cls, text: list[Pair]) -> "Hands":
        if (hands := min(len(text) // PASSAGE_TOKENS, MAX_HANDS)) < MIN_HANDS:
            return cls([], np.zeros((0, 1), np.int32), np.full(1, 0.5))
        sources = Counter(source for source, _ in text)
        pairs = sorted(pair for pair in set(text) if sources[pair.source] >= LEAST_COUNT)
        rows = {pair: row for row, pair in enumerate(pairs)}
        hand = np.arange(len(text)) * hands // len(text)
        counts = np.zeros((len(pairs) + 1, hands), np.int32)
        np.add.at(counts, (np.array([rows.get(pair, -1) for pair in text]), hand), 1)
        kept = np.bincount(hand, [source == target for source, target in text])
        return cls(pairs, counts[:-1], (kept + 1) / (np.bincount(hand) + 2))

    def state(self) -> State:
        return {"pairs": self.pairs, "counts": self.counts, "unchanged": self.unchanged}

    @classmethod
    def restored(cls, state: State) -> "Hands":
        return cls([Pair(*pair) for pair in state["pairs"]], state["counts"], state["unchanged"])

    def features(
        self, tokens: Tokens, token: np.ndarray, reading: np.ndarray, unchanged: np.ndarray
    ) -> Features:
        """For nodes that stand for a `reading` at a `token`: how much likelier than in the whole
        text each is here, and how much likelier it is here that a word stays."""
        if not self.pairs:
            return {}
        pair_rows, word_rows, by_pair, by_word = self._tables
        of_type = np.array([word_rows.get(source, -1) for source in tokens.types])
        sources = np.repeat(np.array(tokens.types, object), tokens.sizes)
        pair = np.array([pair_rows.get(p, -1) for p in zip(sources, tokens.readings, strict=True)])[
            reading
        ]
        word = of_type[tokens.type][token]
        posterior = self._posterior(of_type[tokens.type], tokens)
        shifts, nodes = (
            np.zeros(len(token)),
            np.flatnonzero((pair >= 0) & (np.bincount(token) > 1)[token]),
        )
        here, as_pair, as_word = posterior[token[nodes]], by_pair[pair[nodes]], by_word[word[nodes]]
        overall = as_pair.sum(1) / as_word.sum(1)
        # A hand of its own would lend all its tokens, and similar ones lend theirs too.
        here = here / here.max(1, keepdims=True)
        local = ((here * as_pair).sum(1) + TARGET_PSEUDO_COUNT * overall) / (
            (here * as_word).sum(1) + TARGET_PSEUDO_COUNT
        )
        shifts[nodes] = np.log(local / overall)
        odds = np.log(self.unchanged / (1 - self.unchanged))
        return {
            "hand": shifts,
            "hand_unchanged": unchanged * (posterior * (odds - odds.mean())).sum(1)[token],
        }

    @cached_property
    def _tables(self) -> tuple[dict[Pair, int], dict[str, int], np.ndarray, np.ndarray]:
        """The row of each pair and of each word, and their counts. The last row is for others."""
        words = {word: row for row, word in enumerate(dict.fromkeys(s for s, _ in self.pairs))}
        by_word = np.zeros((len(words) + 1, len(self.unchanged)))
        np.add.at(by_word, [words[source] for source, _ in self.pairs], self.counts)
        return {pair: row for row, pair in enumerate(self.pairs)}, words, self.counts, by_word

    @cached_property
    def _log_likelihoods(self) -> np.ndarray:
        """[word, hand], in fixed point."""
        counts = self._tables[3][:-1]
        smoothed = counts + WORD_PSEUDO_COUNT * counts.sum(1, keepdims=True) / counts.sum()
        scaled = FIXED_POINT * np.log(smoothed / smoothed.sum(0)) / TEMPERATURE
        return np.vstack((scaled, np.zeros(counts.shape[1]))).astype(np.int64)

    def _posterior(self, words: np.ndarray, tokens: Tokens) -> np.ndarray:
        """[token, hand], by naive Bayes over the window."""
        sums = np.zeros((len(words) + 1, len(self.unchanged)), np.int64)
        np.cumsum(self._log_likelihoods[words], 0, out=sums[1:])
        start, stop = tokens.window(WINDOW, Cue.STARTS_PASSAGE)
        scores = sums[stop] - sums[start]
        likelihoods = np.exp((scores - scores.max(1, keepdims=True)) / FIXED_POINT)
        return likelihoods / likelihoods.sum(1, keepdims=True)
