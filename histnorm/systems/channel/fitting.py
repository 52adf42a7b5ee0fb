"""Fitting the weights on words that the counts have not seen."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from histnorm.constants import HELD_OUT_TOKENS, STRETCH_TOKENS
from histnorm.data.folds import cut_folds, split_at_fold
from histnorm.data.pairs import Pair, Sentence, sources, tokens, window
from histnorm.fst.prior import Alignment
from histnorm.systems.base import distinct
from histnorm.systems.channel.candidates import Proposer, plain
from histnorm.systems.channel.context import Context, TextLattice
from histnorm.systems.channel.features import describe
from histnorm.systems.channel.lattice import spread
from histnorm.systems.channel.nodes import MERGE
from histnorm.systems.channel.ranker import LabelledWords, Ranker
from histnorm.systems.channel.respelling import invent_pairs
from histnorm.systems.loglinear import Weights
from histnorm.systems.text import Text


class HeldOut(NamedTuple):
    """Sentences, and what a model that has not seen them knows of their words."""

    sentences: list[Sentence]
    words: LabelledWords
    context: Context


class LabelledLattice(NamedTuple):
    """`right` says which nodes agree with the labels."""

    lattice: TextLattice
    right: np.ndarray


def describe_pairs(proposer: Proposer, pairs: Mapping[Pair, int]) -> LabelledWords:
    return LabelledWords(pairs, describe(proposer, distinct(source for source, _ in pairs), {}))


def hold_out(proposer: Proposer, context: Context, sentences: list[Sentence]) -> HeldOut:
    return HeldOut(sentences, describe_pairs(proposer, Counter(tokens(sentences))), context)


def make_folds(
    proposer: Proposer, alignments: Mapping[Pair, Alignment], text: list[Sentence]
) -> Iterator[tuple[HeldOut, HeldOut]]:
    """Each fold as it is, and a part of it in its modern spelling, where nothing may change."""
    for fold in cut_folds(len(tokens(text)), HELD_OUT_TOKENS, STRETCH_TOKENS):
        held_out, rest = split_at_fold(text, fold)
        pairs = Counter(proposer.counts.pairs) - Counter(tokens(held_out))
        counts = replace(proposer.counts, pairs=pairs)
        without = Proposer.learn(proposer.language, proposer.lore, counts, alignments)
        context = Context.count(rest, proposer.language.lexicon)
        context = replace(context, change_rate=counts.change_rate)
        yield hold_out(without, context, held_out), hold_out(without, context, modernize(held_out))


def modernize(sentences: list[Sentence]) -> list[Sentence]:
    """The first half of them, with the targets for their words."""
    part = window(sentences, 0, math.ceil(len(tokens(sentences)) / 2))
    return [[Pair(word, word) for _, target in s for word in target.split()] for s in part]


def invent_words(proposer: Proposer, held_out_tokens: int) -> list[LabelledWords]:
    """Words from elsewhere that the pairs do not have; none without a lexicon."""
    drawn = invent_pairs(proposer.language, proposer.lore, held_out_tokens)
    pairs = {pair: n for pair, n in drawn.items() if pair.source not in proposer.counts.sources}
    return [describe_pairs(proposer, pairs)] if pairs else []


def label_fold(fold: HeldOut, ranker: Ranker, weights: Weights) -> LabelledLattice:
    text = Text.of(sources(fold.sentences))
    table = fold.context.lay_out(ranker.analyse(fold.words.proposals))
    lattice = TextLattice(text, table, fold.context, weights)
    targets = {(n, n + 1): pair.target for n, pair in enumerate(tokens(fold.sentences))}
    return label_lattice(lattice, targets)


def label_lattice(lattice: TextLattice, targets: Mapping[tuple[int, int], str]) -> LabelledLattice:
    """`targets` are by span of tokens. Where no node has the target, any may stand in."""
    nodes = lattice.nodes
    wanted = map(targets.get, zip(nodes.start.tolist(), nodes.stop.tolist(), strict=True))
    found = lattice.tokens.readings.word[nodes.reading]
    right = np.array([t is not None and plain(t) == f for t, f in zip(wanted, found, strict=True)])
    node, offset = spread((nodes.stop - nodes.start)[right])
    is_settled = np.bincount(nodes.start[right][node] + offset, minlength=len(lattice.tokens)) > 0
    return LabelledLattice(lattice, right | (~is_settled[nodes.start] & (nodes.kind != MERGE)))


def fit_context(
    examples: Sequence[LabelledLattice], start: Weights, precision: float, names: Sequence[str] = ()
) -> Weights:
    """The most probable weights under a Gaussian prior around `start`. Only `names` move, if given.

    The gradient is the features' expectation over all paths, less that over the right paths.
    """
    from scipy.optimize import minimize

    present = {
        n for lattice, _ in examples for n in (*lattice.nodes.features, *lattice.edge_features)
    }
    names = [name for name in names or start if name in present]
    mean = np.array([start[name] for name in names])

    def loss_and_gradient(values: np.ndarray) -> tuple[float, np.ndarray]:
        weights = start | dict(zip(names, values, strict=True))
        loss = precision * np.sum((values - mean) ** 2) / 2
        gradient = precision * (values - mean)
        for lattice, right in examples:
            free = lattice.posteriors(weights)
            bound = lattice.posteriors(weights, right)
            loss += free.log_total - bound.log_total
            for features, surplus in (
                (lattice.nodes.features, free.nodes - bound.nodes),
                (lattice.edge_features, free.edges - bound.edges),
            ):
                gradient += [features[n] @ surplus if n in features else 0 for n in names]
        return loss, gradient

    found = minimize(loss_and_gradient, mean, jac=True, method="L-BFGS-B", tol=1e-5)
    return start | dict(zip(names, found.x.tolist(), strict=True))
