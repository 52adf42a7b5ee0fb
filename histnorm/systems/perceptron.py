"""An averaged perceptron that predicts an output n-gram for each input character."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from histnorm.data.alignment import label_characters
from histnorm.data.pairs import tokens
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
REACH = 3


@dataclass(frozen=True)
class PerceptronSettings:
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
        self.outputs: dict[str, list[str]] = {}
        self.features: dict[str, int] = {}  # where each one's weights start, one for each output
        rows: list[list[int]] = []
        gold, choices, spans, size = [], [], {}, 0
        labelled = list(zip(types, label_characters(types), strict=True))
        for pair, labels in labelled:
            for character, label in zip("\0" + pair.source, labels, strict=True):
                if label not in self.outputs.setdefault(character, [character.strip("\0")]):
                    self.outputs[character].append(label)
        for pair, labels in labelled:
            spans[pair] = range(len(rows), len(rows) + len(labels))
            for (character, names), label in zip(_features(pair.source), labels, strict=True):
                for name in names:
                    if name not in self.features:
                        self.features[name], size = size, size + len(self.outputs[character])
                rows.append([self.features[name] for name in names])
                gold.append(self.outputs[character].index(label))
                choices.append(len(self.outputs[character]))
        cases = np.array([row for pair in pairs for row in spans[pair]])
        random = np.random.default_rng(self.runtime.seed)
        order = np.concatenate([random.permutation(cases) for _ in range(self.settings.epochs)])
        self.weights = _averaged_weights(
            np.array(rows), np.array(gold), np.array(choices), order, size
        )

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
    weights, timed = np.zeros(size), np.zeros(size)  # timed: each change times its step
    for step, case in enumerate(order):
        guess, best = 0, -np.inf
        for choice in range(choices[case]):
            score = 0.0
            for start in rows[case]:
                score += weights[start + choice]
            if score > best or (score == best and guess == gold[case]):  # a tie is a mistake
                guess, best = choice, score
        if guess != gold[case]:
            for start in rows[case]:
                weights[start + gold[case]] += 1
                weights[start + guess] -= 1
                timed[start + gold[case]] += step
                timed[start + guess] -= step
    return (weights - timed / len(order)).astype(np.float32)
