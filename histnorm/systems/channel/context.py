"""Decoding a sentence as a whole: a linear-chain CRF over each token's best few candidates.

    score(y) = Σ w · features(t, y[t])  +  Σ running[t] · v · PMI(y[t - 1], y[t])

A token's features are its candidate's log-probability out of context, and what the text at hand
says of it. `running` is the probability that the tokens around an edge are running text. In a list
of unrelated words it is near 0, so that their order does not count as evidence.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from itertools import takewhile
from operator import itemgetter

import numpy as np

from histnorm.data.bigrams import Bigrams
from histnorm.data.pairs import Pair, Sentence, tokens
from histnorm.systems.base import Candidate, Ranking, Sentences, State, distinct
from histnorm.systems.channel import hands
from histnorm.systems.channel.hands import Hands
from histnorm.systems.loglinear import (
    Choices,
    Features,
    Weights,
    log_softmax,
    matrix,
    sigmoid,
    weighted_sum,
)

CONTENDERS = 5  # at most, for each token
CONTENDER_FLOOR = 0.005  # a contender's confidence, relative to the best one's
PSEUDO_COUNT = 1000.0  # how many doubtful tokens the start weights are worth
MESSAGE_ROUNDS = 3  # of forward-backward; each reaches one token further
RUNNING_WINDOW = 12  # edges on each side that tell running text from a list
RUNNING_LOG_ODDS = 2.0  # before their evidence
CHANGE_WINDOW = 20  # tokens on each side that tell how much the text at hand needs changing
CONTEXT_WIDTH = MESSAGE_ROUNDS + max(RUNNING_WINDOW, CHANGE_WINDOW, hands.WINDOW)
# These run for every node, and call no Python code.
_candidate, _confidence = partial(tuple.__new__, Candidate), itemgetter(1)


@dataclass(frozen=True)
class Context:
    """What a token's surroundings are compared with."""

    targets: Bigrams
    hands: Hands
    modern: Bigrams

    @classmethod
    def count(cls, sentences: list[Sentence], modern: Bigrams) -> "Context":
        targets = ([pair.target for pair in sentence] for sentence in sentences)
        return cls(Bigrams.count(targets), Hands.count(tokens(sentences)), modern)

    def state(self) -> State:
        return {"targets": self.targets.state(), "hands": self.hands.state()}

    @classmethod
    def restored(cls, state: State, modern: Bigrams) -> "Context":
        return cls(Bigrams.restored(state["targets"]), Hands.restored(state["hands"]), modern)


class Lattice:
    """Sentences as one chain. A *node* is a contender for a token. An *edge* joins two nodes of
    neighbouring tokens in a sentence."""

    def __init__(
        self, sentences: Sentences, rankings: Mapping[str, Ranking], context: Context
    ) -> None:
        text = [word for sentence in sentences for word in sentence]
        self.rankings = [rankings[word] for word in text]
        self.sentence = np.repeat(np.arange(len(sentences)), [len(s) for s in sentences])
        self._lay_out_nodes(text, rankings)
        self._lay_out_edges()
        self.edge_features = self._edge_features(context)
        self.node_features = self._node_features(context)

    def _lay_out_nodes(self, text: list[str], rankings: Mapping[str, Ranking]) -> None:
        types = {word: number for number, word in enumerate(distinct(text))}
        contenders = {word: _contenders(rankings[word]) for word in types}
        self.pairs = [Pair(word, c.word) for word, row in contenders.items() for c in row]
        confidences = np.array([c.confidence for row in contenders.values() for c in row])
        starts = np.cumsum([0, *map(len, contenders.values())])
        type_of = np.fromiter(map(types.get, text), int)
        self.sizes = np.diff(starts)[type_of]
        self.first = np.concatenate(([0], np.cumsum(self.sizes)))  # [tokens + 1], into the nodes
        self.token, rank = _ranges(self.sizes)
        self.pair = starts[type_of][self.token] + rank  # [nodes], into `pairs`
        self.confidence = confidences[self.pair]
        self.alone = log_softmax(np.log(self.confidence + 1e-300), self.first)

    def _lay_out_edges(self) -> None:
        before = np.flatnonzero(self.sentence[:-1] == self.sentence[1:])
        gap, place = _ranges(self.sizes[before] * self.sizes[before + 1])
        left_rank, right_rank = np.divmod(place, self.sizes[before + 1][gap])
        self.left = self.first[before][gap] + left_rank
        self.right = self.first[before + 1][gap] + right_rank

    def _edge_features(self, context: Context) -> Features:
        edges = [target for _, target in self.pairs], self.pair[self.left], self.pair[self.right]
        pmi = context.targets.pmi(*edges)
        pmi |= {f"modern_{name}": values for name, values in context.modern.pmi(*edges).items()}
        running = self._running(pmi["modern_words" if len(context.modern.keys) else "words"])
        return {name: running[self.token[self.right]] * values for name, values in pmi.items()}

    def _node_features(self, context: Context) -> Features:
        unchanged = np.array([source == target for source, target in self.pairs])[self.pair]
        stays = np.bincount(self.token, np.exp(self.alone) * unchanged)
        kept, changed = (
            np.log1p(window_sums(x, self.sentence, CHANGE_WINDOW) - x)[self.token]
            for x in (stays, 1 - stays)
        )
        by_hand = context.hands.features(self.pairs, self.pair, self.token, self.sentence)
        return {
            "score": self.alone,
            "unchanged": unchanged,
            "among_kept": unchanged * kept,
            "among_changed": unchanged * changed,
            "hand": by_hand["hand"],
            "hand_unchanged": unchanged * by_hand["hand_unchanged"],
        }

    def _running(self, pmi: np.ndarray) -> np.ndarray:
        """For the gap before each token. A gap's evidence is the log-likelihood ratio of running
        text to a list: log Σ P(a) P(b) exp(PMI(a, b))."""
        alone = np.exp(self.alone)
        ratios = alone[self.left] * alone[self.right] * np.exp(pmi)
        summed = np.bincount(self.token[self.right], ratios, len(self.sizes))
        evidence = np.log(np.where(summed > 0, summed, 1))
        return sigmoid(RUNNING_LOG_ODDS + window_sums(evidence, self.sentence, RUNNING_WINDOW))

    def posterior(self, weights: Weights) -> np.ndarray:
        """Each node's exact marginal in the chain of MESSAGE_ROUNDS tokens on each side."""
        scores = weighted_sum(self.node_features, _among(weights, self.node_features))
        alone = np.exp(log_softmax(scores, self.first))
        links = np.exp(weighted_sum(self.edge_features, _among(weights, self.edge_features)))
        for senders, receivers in ((self.left, self.right), (self.right, self.left)):
            messages = np.ones(len(alone))
            for _ in range(MESSAGE_ROUNDS):
                sums = np.bincount(receivers, (alone * messages)[senders] * links, len(alone))
                messages = np.where(sums > 0, sums, 1)  # at a sentence's end nothing arrives
            scores = scores + np.log(messages)
        return np.exp(log_softmax(scores, self.first))

    def rank(self, weights: Weights) -> list[Ranking]:
        """The contenders share out their confidence anew."""
        mass = np.add.reduceat(self.confidence, self.first[:-1])
        confidences = mass[self.token] * self.posterior(weights)
        words = np.array([target for _, target in self.pairs], object)[self.pair]
        nodes = list(map(_candidate, zip(words.tolist(), confidences.tolist(), strict=True)))
        rankings, first = list(self.rankings), self.first.tolist()
        for token in np.flatnonzero(self.sizes > 1).tolist():
            ranking = nodes[first[token] : first[token + 1]]
            ranking += rankings[token][len(ranking) :]
            ranking.sort(key=_confidence, reverse=True)
            rankings[token] = ranking
        return rankings

    def cases(self, pairs: list[Pair], weights: Weights) -> Choices:
        """For pseudo-likelihood: each doubtful token's choice, given its neighbours' targets."""
        nodes = zip(self.pair.tolist(), self.token.tolist(), strict=True)
        right = np.array([self.pairs[pair] == pairs[token] for pair, token in nodes])
        given, missed = right.astype(float), ~np.logical_or.reduceat(right, self.first[:-1])
        given[self.first[:-1][missed]] = 1  # the best contender stands in
        features = dict(self.node_features)
        for name, values in self.edge_features.items():
            from_left = np.bincount(self.right, values * given[self.left], len(given))
            from_right = np.bincount(self.left, values * given[self.right], len(given))
            features[name] = from_left + from_right
        doubtful = self.sizes > 1
        kept = doubtful[self.token]
        first = np.cumsum([0, *self.sizes[doubtful]])
        return Choices(matrix(features, weights)[kept], first, right[kept].astype(float))


def window_sums(values: np.ndarray, sentence: np.ndarray, width: int) -> np.ndarray:
    """For each token, the sum over those of its sentence within `width` of it."""
    sums = values.copy()
    for shift in range(1, width + 1):
        together = sentence[shift:] == sentence[:-shift]
        sums[shift:] += values[:-shift] * together
        sums[:-shift] += values[shift:] * together
    return sums


def _contenders(ranking: Ranking) -> Ranking:
    floor = CONTENDER_FLOOR * ranking[0].confidence
    return list(takewhile(lambda candidate: candidate.confidence >= floor, ranking[:CONTENDERS]))


def _among(weights: Weights, features: Features) -> Weights:
    return {name: weight for name, weight in weights.items() if name in features}


def _ranges(sizes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For ranges of these sizes, laid end to end: each item's range, and its place in it."""
    owner = np.repeat(np.arange(len(sizes)), sizes)
    return owner, np.arange(len(owner)) - (np.cumsum(sizes) - sizes)[owner]
