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
WORD_START = "\0"  # it has an output too: what is inserted before the first character
WORD_END = "\1"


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
        pairs = tokens(data.sentences)
        if not pairs:
            raise HistnormError("perceptron needs word pairs to train on")
        types = list(dict.fromkeys(pairs))
        labelled = dict(zip(types, label_characters(types), strict=True))
        self.outputs = _collect_outputs(labelled)
        self.features, weight_count = self._lay_out_weights(types)

        # Each character of each distinct pair is an example.
        features: list[list[int]] = []
        gold = []
        output_counts = []
        examples_of_pair = {}
        for pair, labels in labelled.items():
            examples_of_pair[pair] = range(len(features), len(features) + len(labels))
            characters = _extract_features(pair.source)
            for (character, names), label in zip(characters, labels, strict=True):
                features.append([self.features[name] for name in names])
                gold.append(self.outputs[character].index(label))
                output_counts.append(len(self.outputs[character]))

        epoch = np.array([example for pair in pairs for example in examples_of_pair[pair]])
        random = np.random.default_rng(self.runtime.seed)
        order = np.concatenate([random.permutation(epoch) for _ in range(self.settings.epochs)])
        self.weights = _train_averaged(
            np.array(features), np.array(gold), np.array(output_counts), order, weight_count
        )

    def _lay_out_weights(self, pairs: list[Pair]) -> tuple[dict[str, int], int]:
        """Where each feature's weights start, one for each output; and their total number."""
        starts: dict[str, int] = {}
        total = 0
        for pair in pairs:
            for character, names in _extract_features(pair.source):
                for name in names:
                    if name not in starts:
                        starts[name] = total
                        total += len(self.outputs[character])
        return starts, total

    def rank_words(self, words: list[str], alternatives: int) -> list[Ranking]:
        return [[self._label_word(word)] for word in words]

    def _label_word(self, word: str) -> Candidate:
        """The confidence is the product of each character's softmax probability."""
        output = ""
        confidence = 1.0
        for character, names in _extract_features(word):
            outputs = self.outputs.get(character, [character])
            starts = np.array([self.features[name] for name in names if name in self.features], int)
            scores = self.weights[starts[:, None] + np.arange(len(outputs))].sum(0)
            output += outputs[scores.argmax()]
            confidence /= np.exp(scores - scores.max()).sum().item()
        return Candidate(output.strip() or word, confidence)

    def state(self) -> State:
        return {"outputs": self.outputs, "features": self.features, "weights": self.weights}

    def restore(self, state: State) -> None:
        self.outputs = state["outputs"]
        self.features = state["features"]
        self.weights = state["weights"]


def _collect_outputs(labelled: dict[Pair, list[str]]) -> dict[str, list[str]]:
    """The outputs that each character has had, after the one that leaves it unchanged."""
    outputs: dict[str, list[str]] = {}
    for pair, labels in labelled.items():
        for character, label in zip(WORD_START + pair.source, labels, strict=True):
            unchanged = "" if character == WORD_START else character
            seen = outputs.setdefault(character, [unchanged])
            if label not in seen:
                seen.append(label)
    return outputs


def _extract_features(word: str) -> Iterator[tuple[str, list[str]]]:
    """The word's start and each of its characters, with the names of its features."""
    padded = WORD_START * (REACH + 1) + word + WORD_END * REACH
    for at in range(REACH, len(padded) - REACH):
        names = [f"{before}{padded[at - before : at + after + 1]}" for before, after in WINDOWS]
        yield padded[at], names


@compiled
def _train_averaged(
    features: np.ndarray,
    gold: np.ndarray,
    output_counts: np.ndarray,
    order: np.ndarray,
    weight_count: int,
) -> np.ndarray:
    """The mean of the weights over all steps, without summing them at each (Daumé's trick).

    `features` [examples, windows] has the place of each feature's first weight.
    """
    weights = np.zeros(weight_count)
    timed_changes = np.zeros(weight_count)  # each change, times the step that made it
    for step, example in enumerate(order):
        right = gold[example]
        predicted = 0
        best = -np.inf
        for output in range(output_counts[example]):
            score = 0.0
            for start in features[example]:
                score += weights[start + output]
            if score > best or (score == best and predicted == right):  # a tie is a mistake
                predicted = output
                best = score
        if predicted != right:
            for start in features[example]:
                weights[start + right] += 1
                weights[start + predicted] -= 1
                timed_changes[start + right] += step
                timed_changes[start + predicted] -= step
    return (weights - timed_changes / len(order)).astype(np.float32)
