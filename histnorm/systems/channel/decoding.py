"""From the lattice's posteriors to a decision for each token.

This is the only caution. Changing a right word costs `cost_ratio` times as much as leaving an old
spelling, so a change must be that many times as probable as no change.
"""

from collections import Counter, defaultdict
from functools import partial
from itertools import pairwise

import numpy as np

from histnorm.systems.base import Candidate, Ranking
from histnorm.systems.channel.candidates import plain
from histnorm.systems.channel.context import TextLattice
from histnorm.systems.channel.nodes import CANDIDATE, MERGE
from histnorm.systems.text import Cue, Join, Scores

_make_candidate = partial(tuple.__new__, Candidate)  # runs for every node, and calls no Python


def decide_word(word: str, ranking: Ranking, cost_ratio: float) -> Ranking:
    same = plain(word)
    return sorted(ranking, key=lambda c: -c.confidence * (cost_ratio if c.word == same else 1))


def decide_text(lattice: TextLattice, posteriors: np.ndarray, cost_ratio: float) -> Scores:
    nodes = lattice.nodes
    by_cue = np.flatnonzero((nodes.kind > 0) & (posteriors > 0.5))
    return Scores(
        _rank_tokens(lattice, posteriors, cost_ratio),
        _choose_merges(lattice, posteriors, cost_ratio),
        dict(zip(nodes.start[by_cue].tolist(), map(Cue, nodes.kind[by_cue].tolist()), strict=True)),
    )


def _rank_tokens(lattice: TextLattice, posteriors: np.ndarray, cost_ratio: float) -> list[Ranking]:
    tokens = lattice.tokens
    nodes = lattice.nodes
    mass = np.where(nodes.kind == CANDIDATE, tokens.mass[tokens.type][nodes.start], 1.0)
    has_choice = np.bincount(nodes.start, minlength=len(tokens)) > 1
    has_choice[nodes.start[nodes.reading != tokens.best[tokens.type][nodes.start]]] = True
    chosen = has_choice[nodes.start] & (nodes.kind != MERGE)
    # A word that stays is one answer, for whichever reasons it may stay.
    keys = nodes.start[chosen] * len(tokens.readings) + nodes.reading[chosen]
    keys, answer_of_node = np.unique(keys, return_inverse=True)
    confidences = np.bincount(answer_of_node, (mass * posteriors)[chosen]).clip(max=1)
    places, readings = np.divmod(keys, len(tokens.readings))
    stays = readings == tokens.first[tokens.type[places]]
    order = np.lexsort((-confidences * np.where(stays, cost_ratio, 1), places))
    words = np.array(tokens.readings, object)[readings[order]].tolist()
    candidates = list(map(_make_candidate, zip(words, confidences[order].tolist(), strict=True)))

    alone = [analysis.ranking for analysis in tokens.analyses]
    rankings = list(map(alone.__getitem__, tokens.type.tolist()))
    first = np.flatnonzero(np.diff(places, prepend=-1, append=len(tokens)))
    for place, (a, b) in zip(places[first[:-1]].tolist(), pairwise(first.tolist()), strict=True):
        ranked = words[a:b]
        rankings[place] = candidates[a:b] + [c for c in rankings[place] if c[0] not in ranked]
    return rankings


def _choose_merges(
    lattice: TextLattice, posteriors: np.ndarray, cost_ratio: float
) -> dict[Join, Ranking]:
    """Those that hold are more probable than not, so no two of them overlap."""
    nodes = lattice.nodes
    by_span: dict[tuple[int, int], Counter[str]] = defaultdict(Counter)
    for node in np.flatnonzero(nodes.kind == MERGE).tolist():
        word = lattice.tokens.readings[nodes.reading[node]]
        by_span[nodes.start[node], nodes.stop[node]][word] += posteriors[node].item()
    merges = {}
    for join in lattice.tokens.text.joins:
        readings = by_span.pop((join.start, join.stop), Counter())
        if readings.total() > cost_ratio * (1 - readings.total()):
            merges[join] = list(map(Candidate._make, readings.most_common()))
    return merges
