"""The one fitted score: a conditional random field over the lattice of a text's readings.

    score(path) = Σ w · features(node)  +  Σ running · v · PMI(left word, right word)

`running` is the probability that the tokens around an edge are running text. In a list of unrelated
words it is near 0, so that their order does not count as evidence.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from histnorm.constants import LATTICE_SHARE, LEAST_SHARE, LIKELY_EDIT, RUNNING_LOG_ODDS, WINDOW
from histnorm.data.bigrams import Bigrams
from histnorm.data.lexicon import Lexicon
from histnorm.data.pairs import Sentence, tokens
from histnorm.systems.base import State
from histnorm.systems.channel.hands import Hands
from histnorm.systems.channel.lattice import Lattice, Posteriors
from histnorm.systems.channel.nodes import Nodes, candidate_nodes, merge_nodes, verbatim_nodes
from histnorm.systems.channel.ranker import Analysis
from histnorm.systems.channel.type_table import TypeTable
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

    def lay_out(self, analyses: Mapping[str, Analysis]) -> TypeTable:
        return TypeTable.lay_out(analyses, self.hands, self.lexicon)

    def state(self) -> State:
        return {"targets": self.targets.state(), "hands": self.hands.state()}

    @classmethod
    def restored(cls, state: State, lexicon: Lexicon) -> "Context":
        return cls(Bigrams.restored(state["targets"]), Hands.restored(state["hands"]), lexicon)


class TextLattice:
    """A text's lattice with its features. The `weights` only prune it."""

    def __init__(self, text: Text, table: TypeTable, context: Context, weights: Weights) -> None:
        self.tokens = table.make_tokens(text)
        candidates = candidate_nodes(
            self.tokens, context.lexicon, context.hands, context.change_rate
        )
        kept, self.kept_share = _prune(candidates, weights)
        groups = [
            candidates.select(kept),
            *verbatim_nodes(self.tokens, context.lexicon),
            *merge_nodes(self.tokens, context.modern),
        ]
        # A kind of node is off if there is no weight for its first feature.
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
        hashes = self.tokens.readings.hashes
        left = self.nodes.reading[self.lattice.left]
        right = self.nodes.reading[self.lattice.right]
        neighbours = (hashes, left, right)
        pmi = context.targets.pmi(*neighbours)
        pmi |= {f"modern_{view}": x for view, x in context.modern.pmi(*neighbours).items()}
        running = self._running(context.modern if len(context.modern.keys) else context.targets)
        at_edges = running[self.nodes.start[self.lattice.right]]
        return {name: at_edges * values for name, values in pmi.items()}

    def _running(self, bigrams: Bigrams) -> np.ndarray:
        """For the gap before each token. The PMI of two words is the log-likelihood ratio of
        running text to a list. But now and then a best reading is wrong, and then says nothing."""
        best = self.tokens.readings.hashes[self.tokens.best]
        types = self.tokens.type
        pmi = bigrams.pmi(best, np.roll(types, 1), types, ["words"])["words"]
        misread = LIKELY_EDIT  # about as often as a likely edit, one of the two is wrong
        evidence = np.log(misread + (1 - misread) * np.exp(pmi))
        evidence *= ~self.tokens.have(Cue.STARTS_SENTENCE)
        around = self.tokens.sum_around(evidence, WINDOW // 2, Cue.STARTS_PASSAGE) - evidence
        return sigmoid(RUNNING_LOG_ODDS + around)


def _prune(nodes: Nodes, weights: Weights) -> tuple[np.ndarray, np.ndarray]:
    """Which nodes stay in the lattice, and the share of each token's probability that they have."""
    scores = _score(nodes.features, weights, len(nodes.start))
    first = np.flatnonzero(np.diff(nodes.start, prepend=-1))
    odds = np.exp(scores - np.maximum.reduceat(scores, first)[nodes.start])
    # To lose the word itself would cost most, so it stays on a smaller chance.
    kept = odds >= np.where(nodes.features["unchanged"], LEAST_SHARE, LATTICE_SHARE)
    return kept, np.bincount(nodes.start, odds * kept) / np.bincount(nodes.start, odds)


def _score(features: Features, weights: Weights, size: int) -> np.ndarray:
    scores = np.zeros(size)
    for name, values in features.items():
        scores += weights.get(name, 0.0) * values
    return scores


def _targets(sentences: Sequence[Sentence]) -> list[list[str]]:
    return [[pair.target for pair in sentence] for sentence in sentences]
