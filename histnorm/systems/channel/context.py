"""The one fitted score: a conditional random field over the lattice of a text's readings.

    score(path) = Σ w · features(node)  +  Σ running · v · PMI(left word, right word)

`running` is the probability that the tokens around an edge are running text. In a list of unrelated
words it is near 0, so that their order does not count as evidence.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from histnorm.constants import LEAST_SHARE, LIKELY_EDIT, RUNNING_LOG_ODDS, WINDOW
from histnorm.data.bigrams import Bigrams
from histnorm.data.lexicon import Lexicon
from histnorm.data.pairs import Sentence, tokens
from histnorm.systems.base import State
from histnorm.systems.channel.hands import Hands
from histnorm.systems.channel.lattice import Lattice, Posteriors
from histnorm.systems.channel.nodes import Nodes, candidate_nodes, merge_nodes, verbatim_nodes
from histnorm.systems.channel.ranker import Analysis
from histnorm.systems.channel.tokens import Tokens
from histnorm.systems.loglinear import Features, Weights, sigmoid
from histnorm.systems.text import Cue, Text

NO_CONTEXT = {"score": 1.0}  # the weights that leave each word's own ranking


@dataclass(frozen=True)
class Context:
    """What a token's surroundings are compared with."""

    targets: Bigrams
    hands: Hands
    lexicon: Lexicon
    change_rate: float = 0.0  # that the model expects of a text

    @classmethod
    def count(cls, sentences: Sequence[Sentence], lexicon: Lexicon) -> "Context":
        return cls(Bigrams.count(_targets(sentences)), Hands.count(tokens(sentences)), lexicon)

    def add(self, sentences: Sequence[Sentence]) -> "Context":
        return replace(self, targets=Bigrams.count(_targets(sentences), self.targets))

    @property
    def modern(self) -> Bigrams:
        return self.lexicon.usage.bigrams if self.lexicon.usage else Bigrams()

    def state(self) -> State:
        return {"targets": self.targets.state(), "hands": self.hands.state()}

    @classmethod
    def restored(cls, state: State, lexicon: Lexicon) -> "Context":
        return cls(Bigrams.restored(state["targets"]), Hands.restored(state["hands"]), lexicon)


class TextLattice:
    """A text's lattice with its features. The `weights` only prune it."""

    def __init__(
        self, text: Text, analyses: Mapping[str, Analysis], context: Context, weights: Weights
    ) -> None:
        self.tokens = Tokens(text, analyses, context.lexicon)
        candidates = candidate_nodes(
            self.tokens, context.lexicon, context.hands, context.change_rate
        )
        groups = [
            candidates.select(_are_in_the_running(candidates, weights)),
            *verbatim_nodes(self.tokens, context.lexicon),
            *merge_nodes(self.tokens, context.modern),
        ]
        # A kind of node is off if nothing has been fitted for it.
        self.nodes = Nodes.concatenate([g for g in groups if next(iter(g.features)) in weights])
        starts_sentence = self.tokens.have(Cue.STARTS_SENTENCE)
        self.lattice = Lattice.connect(self.nodes.start, self.nodes.stop, starts_sentence)
        self.edge_features = self._edge_features(context)

    def posteriors(self, weights: Weights, allowed: np.ndarray | None = None) -> Posteriors:
        """Over all paths, or over those that have only `allowed` nodes."""
        node_scores = _score(self.nodes.features, weights, len(self.nodes.start))
        if allowed is not None:
            node_scores[~allowed] = -np.inf
        edge_scores = _score(self.edge_features, weights, len(self.lattice.left))
        return self.lattice.posteriors(node_scores, edge_scores)

    def _edge_features(self, context: Context) -> Features:
        readings = self.tokens.readings
        left = self.nodes.reading[self.lattice.left]
        right = self.nodes.reading[self.lattice.right]
        # Many edges join the same two words, and those are looked up once.
        words = {word: number for number, word in enumerate(dict.fromkeys(readings))}
        word_of = np.fromiter(map(words.get, readings), int, len(readings))
        keys = word_of[left] * len(words) + word_of[right]
        keys, pair_of_edge = np.unique(keys, return_inverse=True)
        neighbours = (list(words), *np.divmod(keys, len(words)))
        pmi = context.targets.pmi(*neighbours)
        pmi |= {f"modern_{view}": x for view, x in context.modern.pmi(*neighbours).items()}
        running = self._running(context.modern if len(context.modern.keys) else context.targets)
        at_edges = running[self.nodes.start[self.lattice.right]]
        return {name: at_edges * values[pair_of_edge] for name, values in pmi.items()}

    def _running(self, bigrams: Bigrams) -> np.ndarray:
        """For the gap before each token. The PMI of two words is the log-likelihood ratio of
        running text to a list. But now and then a best reading is wrong, and then says nothing."""
        best = [self.tokens.readings[reading] for reading in self.tokens.best.tolist()]
        types = self.tokens.type
        pmi = bigrams.pmi(best, np.roll(types, 1), types, ["words"])["words"]
        evidence = np.log(LIKELY_EDIT + (1 - LIKELY_EDIT) * np.exp(pmi))
        evidence *= ~self.tokens.have(Cue.STARTS_SENTENCE)
        around = self.tokens.sum_around(evidence, WINDOW // 2, Cue.STARTS_PASSAGE) - evidence
        return sigmoid(RUNNING_LOG_ODDS + around)


def _are_in_the_running(nodes: Nodes, weights: Weights) -> np.ndarray:
    scores = _score(nodes.features, weights, len(nodes.start))
    first = np.flatnonzero(np.diff(nodes.start, prepend=-1))
    return scores >= np.maximum.reduceat(scores, first)[nodes.start] + np.log(LEAST_SHARE)


def _score(features: Features, weights: Weights, size: int) -> np.ndarray:
    scores = np.zeros(size)
    for name, values in features.items():
        scores += weights.get(name, 0.0) * values
    return scores


def _targets(sentences: Sequence[Sentence]) -> list[list[str]]:
    return [[pair.target for pair in sentence] for sentence in sentences]
