"""An averaged perceptron that predicts an output n-gram for each input character."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from histnorm.data.alignment import label_characters
from histnorm.data.pairs import Pair, tokens
from histnorm.errors import HistnormError, require_positive
from histnorm.fst.compiled import compiled
from histnorm.systems.base import Candidate, Ranking, State, System, TrainingData

# The spans around a character that serve as features, as (before, after).
WINDOWS = (
    (0, 0),
    (1, 0),
    (0, 1),
    (1, 1),
    (2, 0),
    (0, 2),
    (2, 1),
    (1, 2),
    (2, 2),
    (3, 0),
    (0, 3),
    (3, 3),
)
REACH = 3  # the widest of them


@dataclass(frozen=True)
class PerceptronSettings:
    """The number of passes over the training tokens."""

    epochs: int = 10

    def __post_init__(self) -> None:
        require_positive(self, "epochs")


class Perceptron(System):
    """Every feature includes the character itself, which chooses among the outputs it has had."""

    Settings = PerceptronSettings
    seeded = True

    def learn(self, data: TrainingData) -> None:
        if not (pairs := tokens(data.sentences)):
            raise HistnormError("perceptron needs word pairs to train on")
        types = list(dict.fromkeys(pairs))
        labelled = dict(zip(types, label_characters(types), strict=True))
        self.outputs = _outputs_by_character(labelled)
        self.features, size = self._lay_out_weights(types)
        rows: list[list[int]] = []  # one case for each character of each distinct pair
        gold, choices, spans = [], [], {}
        for pair, labels in labelled.items():
            spans[pair] = range(len(rows), len(rows) + len(labels))
            for (character, names), label in zip(_features(pair.source), labels, strict=True):
                rows.append([self.features[name] for name in names])
                gold.append(self.outputs[character].index(label))
                choices.append(len(self.outputs[character]))
        cases = np.array([row for pair in pairs for row in spans[pair]])
        random = np.random.default_rng(self.runtime.seed)
        order = np.concatenate([random.permutation(cases) for _ in range(self.settings.epochs)])
        self.weights = _averaged_weights(
            np.array(rows), np.array(gold), np.array(choices), order, size
        )

    def _lay_out_weights(self, pairs: list[Pair]) -> tuple[dict[str, int], int]:
        """Where each feature's weights start, one for each output; and their total number."""
        starts, size = dict[str, int](), 0
        for pair in pairs:
            for character, names in _features(pair.source):
                for name in names:
                    if name not in starts:
                        starts[name], size = size, size + len(self.outputs[character])
        return starts, size

    def rank_words(self, words: list[str], alternatives: int) -> list[Ranking]:
        rankings = []
        for word in words:
            output, confidence = "", 1.0
            for character, names in _features(word):
                outputs = self.outputs.get(character, [character])
                starts = np.array(
                    [self.features[name] for name in names if name in self.features], int
                )
                scores = self.weights[starts[:, None] + np.arange(len(outputs))].sum(0)
                output += outputs[scores.argmax()]
                confidence /= np.exp(scores - scores.max()).sum().item()
            rankings.append([Candidate(output.strip() or word, confidence)])
        return rankings

    def state(self) -> State:
        return {"outputs": self.outputs, "features": self.features, "weights": self.weights}

    def restore(self, state: State) -> None:
        self.outputs = state["outputs"]
        self.features = state["features"]
        self.weights = state["weights"]


def _outputs_by_character(labelled: dict[Pair, list[str]]) -> dict[str, list[str]]:
    """The outputs that each character has had, after the one that leaves it unchanged."""
    outputs: dict[str, list[str]] = {}
    for pair, labels in labelled.items():
        for character, label in zip("\0" + pair.source, labels, strict=True):
            if label not in outputs.setdefault(character, [character.strip("\0")]):
                outputs[character].append(label)
    return outputs


def _features(word: str) -> Iterator[tuple[str, list[str]]]:
    """For the word's start and each of its characters."""
    padded = "\0" * (REACH + 1) + word + "\1" * REACH
    for at in range(REACH, len(padded) - REACH):
        yield (
            padded[at],
            [f"{before}{padded[at - before : at + after + 1]}" for before, after in WINDOWS],
        )


@compiled
def _averaged_weights(
    rows: np.ndarray, gold: np.ndarray, choices: np.ndarray, order: np.ndarray, size: int
) -> np.ndarray:
    """The mean of the weights over all steps, without summing them at each (Daumé's trick)."""
    weights, timed = np.zeros(size), np.zeros(size)  # timed: each change times its step
    for step, case in enumerate(order):
        predicted, best = 0, -np.inf
        for choice in range(choices[case]):
            score = 0.0
            for start in rows[case]:
                score += weights[start + choice]
            if score > best or (score == best and predicted == gold[case]):  # a tie is a mistake
                predicted, best = choice, score
        if predicted != gold[case]:
            for start in rows[case]:
                weights[start + gold[case]] += 1
                weights[start + predicted] -= 1
                timed[start + gold[case]] += step
                timed[start + predicted] -= step
    return (weights - timed / len(order)).astype(np.float32)
