"""From the lattice's posteriors to a decision for each token.

This is the only caution. Changing a right word costs `cost_ratio` times as much as leaving an old
spelling, so a change must be that many times as probable as no change.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from histnorm.systems.base import Candidate, Ranking
from histnorm.systems.channel.candidates import plain
from histnorm.systems.channel.context import TextLattice
from histnorm.systems.channel.nodes import CANDIDATE, MERGE
from histnorm.systems.text import Cue, Join, Scores

_make_candidate = partial(tuple.__new__, Candidate)  # runs for every token, and calls no Python


def decide_word(word: str, ranking: Ranking, cost_ratio: float) -> Ranking:
    same = plain(word)
    return sorted(ranking, key=lambda c: -c.confidence * (cost_ratio if c.word == same else 1))


def decide_text(lattice: TextLattice, posteriors: np.ndarray, cost_ratio: float) -> Scores:
    nodes = lattice.nodes
    by_cue = np.flatnonzero(nodes.stay_by_cue & (posteriors > 0.5))
    cues = map(Cue, nodes.kind[by_cue].tolist())
    rankings = _rank_tokens(lattice, posteriors, cost_ratio)
    return Scores(
        rankings=rankings,
        best=rankings.list_best(),
        merges=_choose_merges(lattice, posteriors, cost_ratio),
        kept=dict(zip(nodes.start[by_cue].tolist(), cues, strict=True)),
    )


@dataclass(frozen=True)
class TokenRankings(Sequence[Ranking]):
    """Token i has the answers from first[i] to first[i + 1], and then those that the lattice left
    out. A ranking is put together on request, since most words need only the best."""

    words: np.ndarray
    confidences: np.ndarray
    first: np.ndarray
    analyses: np.ndarray  # [tokens]

    def __len__(self) -> int:
        return len(self.analyses)

    def __getitem__(self, place: int) -> Ranking:  # type: ignore[override]
        alone = self.analyses[place].ranking
        answers = slice(self.first[place], self.first[place + 1])
        words = self.words[answers].tolist()
        ranking = list(map(Candidate, words, self.confidences[answers].tolist()))
        return ranking + [candidate for candidate in alone if candidate.word not in words]

    def list_best(self) -> list[Ranking]:
        best = self.first[:-1]
        pairs = zip(self.words[best].tolist(), self.confidences[best].tolist(), strict=True)
        return [[candidate] for candidate in map(_make_candidate, pairs)]


def _rank_tokens(lattice: TextLattice, posteriors: np.ndarray, cost_ratio: float) -> TokenRankings:
    tokens = lattice.tokens
    nodes = lattice.nodes
    masses = tokens.types.mass[tokens.type] * lattice.kept_share
    confidences = posteriors * np.where(nodes.kind == CANDIDATE, masses[nodes.start], 1.0)
    # A word that stays is one answer, for whichever reasons it may stay.
    single = nodes.kind != MERGE
    reading_count = len(tokens.readings.word)
    keys = nodes.start[single] * reading_count + nodes.reading[single]
    keys, answer_of_node = np.unique(keys, return_inverse=True)
    confidences = np.bincount(answer_of_node, confidences[single]).clip(max=1)
    places, readings = np.divmod(keys, reading_count)
    stays = readings == tokens.first[tokens.type[places]]
    order = np.lexsort((-confidences * np.where(stays, cost_ratio, 1), places))
    return TokenRankings(
        words=tokens.readings.word[readings[order]],
        confidences=confidences[order],
        first=np.searchsorted(places, np.arange(len(tokens) + 1)),
        analyses=tokens.types.analysis[tokens.type],
    )


def _choose_merges(
    lattice: TextLattice, posteriors: np.ndarray, cost_ratio: float
) -> dict[Join, Ranking]:
    """Those that hold are more probable than not, so no two of them overlap."""
    nodes = lattice.nodes
    by_span: dict[tuple[int, int], Counter[str]] = defaultdict(Counter)
    for node in np.flatnonzero(nodes.kind == MERGE).tolist():
        word = lattice.tokens.readings.word[nodes.reading[node]]
        by_span[nodes.start[node], nodes.stop[node]][word] += posteriors[node].item()
    merges = {}
    for join in lattice.tokens.text.joins:
        readings = by_span.pop((join.start, join.stop), Counter())
        if readings.total() > cost_ratio * (1 - readings.total()):
            merges[join] = list(map(Candidate._make, readings.most_common()))
    return merges
