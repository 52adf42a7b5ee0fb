"""Which passages of the training text the text at hand resembles.

Scribes and editors differ, so a word's target may depend on whose text it stands in. The training
text is cut into passages, here called *hands*. The common words around a token give a posterior
over the hands, by naive Bayes, and the hands' targets count in proportion to it.
"""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from itertools import repeat

import numpy as np

from histnorm.constants import (
    MOST_HANDS,
    STRETCH_TOKENS,
    UNSEEN_TOKENS,
    WINDOW,
    WORD_PSEUDO_COUNT,
)
from histnorm.data.pairs import Pair
from histnorm.systems.base import State
from histnorm.systems.channel.tokens import Tokens
from histnorm.systems.loglinear import Features
from histnorm.systems.text import Cue

HAND_WINDOW = 4 * WINDOW  # few words betray a hand, so it takes more of them than a text's age
UNKNOWN = -1  # the row of any word or pair that was not counted


@dataclass(frozen=True)
class Hands:
    """How often each hand has each pair of a common word, and what share it leaves unchanged."""

    pairs: list[Pair]
    counts: np.ndarray  # [pairs, hands]
    unchanged: np.ndarray  # [hands]

    @classmethod
    def count(cls, text: list[Pair]) -> "Hands":
        hands = min(len(text) // STRETCH_TOKENS, MOST_HANDS)
        if hands < 2:
            return cls([], np.zeros((0, 1), np.int32), np.full(1, 0.5))
        sources = Counter(source for source, _ in text)
        pairs = sorted(pair for pair in set(text) if sources[pair.source] >= WORD_PSEUDO_COUNT)
        rows = {pair: row for row, pair in enumerate(pairs)}
        row_of_token = np.array([rows.get(pair, UNKNOWN) for pair in text])
        hand_of_token = np.arange(len(text)) * hands // len(text)
        counts = np.zeros((len(pairs) + 1, hands), np.int32)
        np.add.at(counts, (row_of_token, hand_of_token), 1)
        kept = np.bincount(hand_of_token, [source == target for source, target in text])
        return cls(pairs, counts[:UNKNOWN], (kept + 1) / (np.bincount(hand_of_token) + 2))

    def state(self) -> State:
        return {"pairs": self.pairs, "counts": self.counts, "unchanged": self.unchanged}

    @classmethod
    def restored(cls, state: State) -> "Hands":
        return cls([Pair(*pair) for pair in state["pairs"]], state["counts"], state["unchanged"])

    def find_words(self, words: list[str]) -> np.ndarray:
        return np.fromiter(map(self._word_rows.get, words, repeat(UNKNOWN)), int)

    def find_pairs(self, sources: list[str], targets: list[str]) -> np.ndarray:
        pairs = map(Pair, sources, targets)
        return np.fromiter(map(self._pair_rows.get, pairs, repeat(UNKNOWN)), int)

    def features(
        self, tokens: Tokens, places: np.ndarray, readings: np.ndarray, is_unchanged: np.ndarray
    ) -> Features:
        """For nodes that read the tokens at `places`. `hand` says how much likelier the reading is
        here than in the whole training text, and `hand_unchanged` the same of leaving any word."""
        if not self.pairs:
            return {}
        words = tokens.types.hand_row[tokens.type]
        pairs = tokens.readings.hand_row[readings]
        has_choice = np.bincount(places) > 1
        likeness = self._measure_likeness(tokens, words, np.flatnonzero(has_choice))
        row_of_token = np.cumsum(has_choice) - 1  # in `likeness`

        shifts = np.zeros(len(places))
        nodes = np.flatnonzero(has_choice[places] & (pairs != UNKNOWN))
        at = places[nodes]
        shifts[nodes] = self._compare_shares(likeness[row_of_token[at]], pairs[nodes], words[at])

        log_odds = np.log(self.unchanged / (1 - self.unchanged))
        staying = np.zeros(len(tokens))
        staying[has_choice] = (likeness * (log_odds - log_odds.mean())).sum(1) / likeness.sum(1)
        return {"hand": shifts, "hand_unchanged": is_unchanged * staying[places]}

    def _measure_likeness(
        self, tokens: Tokens, words: np.ndarray, places: np.ndarray
    ) -> np.ndarray:
        """[places, hands], where the most similar hand has 1.

        The text is as likely to be by none of the hands as by one. Then all are equally similar.
        """
        evidence = self._log_ratios[words]
        log_ratios = tokens.sum_around(evidence, HAND_WINDOW, Cue.STARTS_PASSAGE, places)
        log_likeness = np.logaddexp(log_ratios, np.log(len(self.unchanged)))
        return np.exp(log_likeness - log_likeness.max(1, keepdims=True))

    def _compare_shares(
        self, likeness: np.ndarray, pairs: np.ndarray, words: np.ndarray
    ) -> np.ndarray:
        """log (the pair's share of its word in similar hands / that share in the whole text)

        A hand has one vote at most. So one writer's habit does not outvote all the others.
        """
        as_pair = self.counts[pairs]
        as_word = self._word_counts[words]
        overall = as_pair.sum(1) / as_word.sum(1)
        votes_per_token = likeness / (as_word + 1)
        # The whole text has as much of a vote as a hand that has the word once.
        similar_pairs = (votes_per_token * as_pair).sum(1) + overall / 2
        similar_words = (votes_per_token * as_word).sum(1) + 1 / 2
        return np.log(similar_pairs / similar_words / overall)

    @cached_property
    def _pair_rows(self) -> dict[Pair, int]:
        return {pair: row for row, pair in enumerate(self.pairs)}

    @cached_property
    def _word_rows(self) -> dict[str, int]:
        words = dict.fromkeys(source for source, _ in self.pairs)
        return {word: row for row, word in enumerate(words)}

    @cached_property
    def _word_counts(self) -> np.ndarray:
        """[words, hands]"""
        counts = np.zeros((len(self._word_rows), len(self.unchanged)))
        np.add.at(counts, [self._word_rows[source] for source, _ in self.pairs], self.counts)
        return counts

    @cached_property
    def _log_ratios(self) -> np.ndarray:
        """[words + 1, hands]: log (P(word | hand) / P(word)). An unknown word says nothing."""
        counts = self._word_counts
        overall = counts.sum(1, keepdims=True) / counts.sum()
        by_hand = (counts + UNSEEN_TOKENS * overall) / (counts.sum(0) + UNSEEN_TOKENS)
        return np.vstack((np.log(by_hand / overall), np.zeros(counts.shape[1])))
