"""The two systems that every other one has to beat."""

from collections import Counter, defaultdict

from histnorm.data.pairs import tokens
from histnorm.systems.base import Candidate, Ranking, State, System, TrainingData


class Identity(System):
    """Leaves every word as it is."""

    seconds_per_1000_tokens = 0

    def learn(self, data: TrainingData) -> None:
        """There is nothing to learn."""

    def rank_words(self, words: list[str], alternatives: int) -> list[Ranking]:
        return [[Candidate(word, 1.0)] for word in words]

    def state(self) -> State:
        return {}

    def restore(self, state: State) -> None:
        """There is nothing to restore."""


class Lookup(System):
    """A known word's most frequent target, the earliest in a tie. Other words stay unchanged."""

    seconds_per_1000_tokens = 0

    def learn(self, data: TrainingData) -> None:
        counts: dict[str, Counter[str]] = defaultdict(Counter)
        for source, target in tokens(data.sentences):
            counts[source][target] += 1
        self.table = {
            source: [Candidate(word, n / targets.total()) for word, n in targets.most_common()]
            for source, targets in counts.items()
        }

    def rank_words(self, words: list[str], alternatives: int) -> list[Ranking]:
        return [self.table.get(word) or [Candidate(word, 0.0)] for word in words]

    def state(self) -> State:
        return {"table": dict(sorted(self.table.items()))}  # the order would tell the text's

    def restore(self, state: State) -> None:
        self.table = {word: [Candidate(*c) for c in row] for word, row in state["table"].items()}
