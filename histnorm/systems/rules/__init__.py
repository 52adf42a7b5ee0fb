"""A reimplementation of the method of Norma (Bollmann 2012): a chain of three normalizers."""

from collections import Counter

import numpy as np

from histnorm.data.alignment import align
from histnorm.data.lexicon import Prefixes
from histnorm.data.pairs import Pair, tokens
from histnorm.fst.automata import trie
from histnorm.systems.base import Candidate, Ranking, State, System, TrainingData
from histnorm.systems.baselines import Lookup
from histnorm.systems.rules.distance import WeightedDistance
from histnorm.systems.rules.rewriting import RewriteRules


class Rules(System):
    """The mapper, then rewrite rules, then weighted Levenshtein distance. The first answer wins."""

    uses_lexicon = True
    seconds_per_1000_tokens = 5

    def learn(self, data: TrainingData) -> None:
        self.pairs = tokens(data.sentences)
        self.mapper = Lookup()
        self.mapper.learn(data)
        counts = Counter(self.pairs)
        aligned = list(zip(align(list(counts)), counts.values(), strict=True))
        words = sorted({*self.lexicon.word_list(), *(pair.target for pair in counts)})
        self.rewriting = RewriteRules(aligned, Prefixes(words))
        self.distance = WeightedDistance(aligned, trie(words, np.zeros(len(words))))

    def rank_words(self, words: list[str], alternatives: int) -> list[Ranking]:
        # The method has no probabilities; the confidences only tell the steps apart.
        return [
            self.mapper.table.get(word)
            or _answer(self.rewriting.rewrite(word), 0.5)
            or _answer(self.distance.closest(word), 0.25)
            or [Candidate(word, 0.0)]
            for word in words
        ]

    def state(self) -> State:
        return {"pairs": self.pairs}

    def restore(self, state: State) -> None:
        self.learn(TrainingData([[Pair(*pair) for pair in state["pairs"]]]))


def _answer(word: str, confidence: float) -> Ranking:
    return [Candidate(word, confidence)] if word else []
