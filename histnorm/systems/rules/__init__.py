"""A reimplementation of the method of Norma (Bollmann 2012): a chain of three normalizers."""

from collections import Counter

import numpy as np

from histnorm.data.alignment import align
from histnorm.data.lexicon import Prefixes
from histnorm.data.pairs import Pair, tokens
from histnorm.fst.automata import trie
from histnorm.systems.base import Candidate, Ranking, State, System, TrainingData
from histnorm.systems.baselines import Lookup
from histnorm.systems.rules.distance import WeightedDistance, Weights, learn_weights
from histnorm.systems.rules.rewriting import LeftSide, RewriteRules, learn_rules


class Rules(System):
    """The mapper, then rewrite rules, then weighted Levenshtein distance. The first answer wins."""

    uses_lexicon = True
    seconds_per_1000_tokens = 5

    def learn(self, data: TrainingData) -> None:
        self.mapper = Lookup()
        self.mapper.learn(data)
        counts = Counter(tokens(data.sentences))
        aligned = list(zip(align(list(counts)), counts.values(), strict=True))
        self._build_searches(learn_rules(aligned), learn_weights(aligned))

    def _build_searches(self, rules: dict[LeftSide, dict[str, int]], weights: Weights) -> None:
        targets = (target for ranking in self.mapper.table.values() for target, _ in ranking)
        words = sorted(dict.fromkeys([*self.lexicon.word_list(), *targets]))
        self.rewriting = RewriteRules(rules, Prefixes(words))
        self.distance = WeightedDistance(weights, trie(words, np.zeros(len(words))))

    def rank_words(self, words: list[str], alternatives: int) -> list[Ranking]:
        # The method has no probabilities; the confidences only tell the steps apart.
        return [
            self.mapper.table.get(word)
            or _as_ranking(self.rewriting.rewrite(word), 0.5)
            or _as_ranking(self.distance.find_closest(word), 0.25)
            or [Candidate(word, 0.0)]
            for word in words
        ]

    def state(self) -> State:
        return {
            "mapper": self.mapper.state(),
            "rules": sorted(self.rewriting.rules.items()),
            "weights": self.distance.edits,
        }

    def restore(self, state: State) -> None:
        self.mapper = Lookup()
        self.mapper.restore(state["mapper"])
        self._build_searches(
            {tuple(left_side): targets for left_side, targets in state["rules"]}, state["weights"]
        )

    def migrate(self, state: State, model_format: int, revision: int) -> None:
        """Format 1 has the training pairs alone."""
        self.learn(TrainingData([[Pair(*pair) for pair in state["pairs"]]]))


def _as_ranking(word: str, confidence: float) -> Ranking:
    return [Candidate(word, confidence)] if word else []
