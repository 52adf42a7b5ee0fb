"""The ways to read a text's tokens, each with its features.

A token may be one of its candidates. It may be a name, an abbreviation or Latin, and then stays
verbatim. Or it may be part of a longer word.
"""

from collections.abc import Iterator
from string import ascii_uppercase
from typing import NamedTuple

import numpy as np

from histnorm.constants import (
    BIGRAM_PSEUDO_COUNT,
    COMMON_COST,
    LEAST_SHARE,
    RAREST_SHARE,
    WINDOW,
    WORD_PSEUDO_COUNT,
)
from histnorm.data.bigrams import Bigrams
from histnorm.data.lexicon import MARK_AFTER, Lexicon, Usage
from histnorm.systems.channel.features import UNLISTED_COST
from histnorm.systems.channel.hands import Hands
from histnorm.systems.channel.latin import SWITCHING_COST, latin_log_odds
from histnorm.systems.channel.lattice import spread
from histnorm.systems.channel.tokens import Tokens
from histnorm.systems.text import Cue

# A node's kind is one of these, or else the cue that makes its token stay.
CANDIDATE = 0
MERGE = -1
LATIN = -2
# The features by which a text that needs few changes keeps a word as it is.
FOR_STAYING = ("unchanged", "fewer_changes", "among_modern", "word_among_modern")


class Nodes(NamedTuple):
    """Each array has a value for each node."""

    start: np.ndarray
    stop: np.ndarray
    reading: np.ndarray  # into `Tokens.readings`
    kind: np.ndarray
    features: dict[str, np.ndarray]

    @classmethod
    def at(
        cls, places: np.ndarray, reading: np.ndarray, kind: int, **features: np.ndarray
    ) -> "Nodes":
        return cls(places, places + 1, reading, np.full(len(places), kind), features)

    def select(self, kept: np.ndarray) -> "Nodes":
        features = {name: values[kept] for name, values in self.features.items()}
        return Nodes(
            self.start[kept], self.stop[kept], self.reading[kept], self.kind[kept], features
        )

    @classmethod
    def concatenate(cls, groups: list["Nodes"]) -> "Nodes":
        """A feature is 0 for the nodes that do not have it."""
        start, stop, reading, kind = (np.concatenate([g[n] for g in groups]) for n in range(4))
        features: dict[str, np.ndarray] = {}
        at = 0
        for group in groups:
            for name, values in group.features.items():
                features.setdefault(name, np.zeros(len(start)))[at : at + len(values)] = values
            at += len(group.start)
        return cls(start, stop, reading, kind, features)


def candidate_nodes(tokens: Tokens, lexicon: Lexicon, hands: Hands, change_rate: float) -> Nodes:
    """Their features say how likely each is alone, and how much the text around needs changing."""
    places, rank = spread(tokens.sizes[tokens.type])
    types = tokens.type[places]
    reading = tokens.first[types] + rank
    unchanged = rank == 0
    stays = tokens.share[tokens.first][tokens.type]
    changed = (tokens.sum_around(1 - stays, WINDOW, Cue.STARTS_PASSAGE) - (1 - stays)).clip(0)
    start, stop = tokens.window(WINDOW, Cue.STARTS_PASSAGE)
    expected = change_rate * (stop - start - 1)
    shortfall = unchanged * (np.log1p(expected) - np.log1p(changed)).clip(0)[places]
    among_modern = shortfall * np.exp(-changed)[places]
    index = tokens.entries[reading]
    in_document = tokens.have(Cue.IN_DOCUMENT)[places]
    features = {
        "score": np.log(tokens.share)[reading],
        "unchanged": unchanged,
        "as_modern": unchanged * in_document * _gain_as_modern(tokens)[types],
        "fewer_changes": shortfall,
        "among_modern": among_modern,
        "word_among_modern": among_modern * (index >= 0),
    }
    features |= hands.features(tokens, places, reading, unchanged)
    if lexicon.usage:
        ends_clauses = np.where(index >= 0, lexicon.usage.neighbours[index, MARK_AFTER], 0)
        features["before_mark"] = tokens.have(Cue.BEFORE_MARK)[places] * ends_clauses
    return Nodes.at(places, reading, CANDIDATE, **features)


def _gain_as_modern(tokens: Tokens) -> np.ndarray:
    """For each type, the logarithm of a factor on its chance to stay.

    However often a corpus changes a modern word, another text may mean it. That chance is the
    word's frequency today against its frequency in old text, up to a small share.
    """
    chance = 1 / (np.exp(tokens.verbatim_cost - tokens.cost) + 1 / RAREST_SHARE)
    is_word = tokens.entries[tokens.first] >= 0
    return is_word * np.log1p(chance / tokens.share[tokens.first])


def verbatim_nodes(tokens: Tokens, lexicon: Lexicon) -> Iterator[Nodes]:
    """The less likely a word is as an old spelling, the likelier it is something else."""
    # An acronym is any letters at all.
    as_letters = np.fromiter(map(len, tokens.types), int) * np.log(len(ascii_uppercase))
    yield _nodes_at_cue(tokens, Cue.ALL_CAPITALS, tokens.cost - as_letters)
    yield _nodes_at_cue(tokens, Cue.CUT_SHORT, _centre(tokens.cost))
    if lexicon.usage:
        yield _name_nodes(tokens, lexicon.usage)
    if lexicon.usage and len(lexicon.usage.latin):
        yield _latin_nodes(tokens, lexicon.usage)


def _nodes_at_cue(tokens: Tokens, cue: Cue, costs: np.ndarray) -> Nodes:
    places = np.flatnonzero(tokens.have(cue))
    types = tokens.type[places]
    name = cue.name.lower()
    features = {name: np.ones(len(places)), f"{name}_cost": costs[types]}
    return Nodes.at(places, tokens.first[types], cue, **features)


def _name_nodes(tokens: Tokens, usage: Usage) -> Nodes:
    places = np.flatnonzero(tokens.have(Cue.CAPITAL) & (tokens.sizes > 1)[tokens.type])
    types = tokens.type[places]
    entries = tokens.entries[tokens.first[types]]
    share = np.where(entries >= 0, usage.capitals[entries], np.nan).astype(float)
    uses = np.where(np.isnan(share), 0, usage.counts[entries] + 1.0)
    # A word that modern text lacks has a capital half of the time.
    log_share = np.log((np.nan_to_num(share) * uses + 0.5) / (uses + 1))
    in_use = uses > WORD_PSEUDO_COUNT
    # log (P(this word, with a capital, today) / P(this spelling in old text))
    log_ratio = log_share + (tokens.cost - tokens.verbatim_cost)[types]
    name = "name" if usage.capitals_mark_names else "name_or_noun"
    features = {
        name: np.ones(len(places)),
        f"{name}_cost": _centre(tokens.cost)[types],
        f"{name}_verbatim_cost": _centre(tokens.verbatim_cost)[types],
        f"{name}_capitals": log_share,
        f"{name}_in_use": in_use,
        f"{name}_in_use_ratio": in_use * log_ratio,
    }
    return Nodes.at(places, tokens.first[types], Cue.CAPITAL, **features)


def _latin_nodes(tokens: Tokens, usage: Usage) -> Nodes:
    log_odds = latin_log_odds(tokens, usage.latin)
    places = np.flatnonzero((tokens.sizes > 1)[tokens.type] & (log_odds > -SWITCHING_COST / 2))
    features = {
        "latin": np.ones(len(places)),
        "latin_short_run": log_odds[places].clip(max=0),
        "latin_run": log_odds[places].clip(0),
    }
    return Nodes.at(places, tokens.first[tokens.type[places]], LATIN, **features)


def _centre(costs: np.ndarray) -> np.ndarray:
    """So that a word on the border between common and rare has 0."""
    return np.minimum(costs, UNLISTED_COST) - COMMON_COST


def merge_nodes(tokens: Tokens, modern: Bigrams) -> Iterator[Nodes]:
    """A join's features compare it with its tokens apart."""
    for at_line_end, name in ((False, "merge"), (True, "line_end")):
        joins = [join for join in tokens.text.joins if join.at_line_end == at_line_end]
        if not joins:
            continue
        start = np.array([join.start for join in joins])
        stop = np.array([join.stop for join in joins])
        types = np.array([tokens.type_numbers[join.word] for join in joins])
        of_joins = {
            name: np.ones(len(joins)),
            f"{name}_ratio": _likelihood_ratio(tokens, tokens.cost, start, stop, types),
            f"{name}_modern_ratio": _likelihood_ratio(
                tokens, tokens.modern_cost, start, stop, types
            ),
            f"{name}_idiom": _idiom_evidence(tokens, modern, start, stop, types),
        }
        join, rank = spread(tokens.sizes[types])
        reading = tokens.first[types][join] + rank
        features = {feature: values[join] for feature, values in of_joins.items()}
        features["score"] = np.log(tokens.share)[reading]
        nodes = Nodes(start[join], stop[join], reading, np.full(len(join), MERGE), features)
        yield nodes.select(tokens.share[reading] >= LEAST_SHARE)


def _likelihood_ratio(
    tokens: Tokens, costs: np.ndarray, start: np.ndarray, stop: np.ndarray, types: np.ndarray
) -> np.ndarray:
    """The logarithm of P(the whole) / (P(first token) · P(second token) …)"""
    join, offset = spread(stop - start)
    apart = np.bincount(join, costs[tokens.type[start[join] + offset]])
    return np.clip(apart - costs[types], -COMMON_COST, COMMON_COST)


def _idiom_evidence(
    tokens: Tokens, modern: Bigrams, start: np.ndarray, stop: np.ndarray, types: np.ndarray
) -> np.ndarray:
    """How much more often modern text has a neighbour with the tokens apart than with the whole."""

    def best_at(places: np.ndarray) -> list[str]:
        readings = tokens.best[tokens.type[places.clip(0, len(tokens) - 1)]]
        return [tokens.readings[reading] for reading in readings.tolist()]

    whole = [tokens.readings[reading] for reading in tokens.best[types].tolist()]
    before = best_at(start - 1)
    after = best_at(stop)
    apart = np.array(
        [
            modern.find_phrases(before, best_at(start), best_at(start + 1)),
            modern.find_phrases(best_at(stop - 2), best_at(stop - 1), after),
        ]
    )
    merged = np.array([modern.find_phrases(before, whole), modern.find_phrases(whole, after)])
    starts_sentence = np.append(tokens.have(Cue.STARTS_SENTENCE), True)
    has_neighbour = ~starts_sentence[np.array([start, stop])]
    ratios = np.log((apart + BIGRAM_PSEUDO_COUNT) / (merged + BIGRAM_PSEUDO_COUNT))
    return (ratios * has_neighbour).max(0).clip(0)
