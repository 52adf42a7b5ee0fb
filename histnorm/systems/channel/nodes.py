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
    LATTICE_SHARE,
    MEANT_AS_WRITTEN,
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
    """Each array has a value for each node. The first feature names what kind of node they are."""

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

    @property
    def stay_by_cue(self) -> np.ndarray:
        return self.kind > CANDIDATE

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
    places, rank = spread(tokens.types.size[tokens.type])  # [nodes], as all below
    types = tokens.type[places]
    reading = tokens.first[types] + rank
    unchanged = rank == 0
    entry = tokens.readings.entry[reading]
    in_lexicon = entry >= 0
    in_document = tokens.have(Cue.IN_DOCUMENT)[places]
    changes_nearby, missing_changes = _count_changes_nearby(tokens, change_rate)
    # The user's own pairs hold however modern the text around them is.
    fewer_changes = unchanged * ~tokens.types.is_taught[types] * missing_changes[places]
    chance_of_no_change = np.exp(-changes_nearby)[places]
    among_modern = fewer_changes * chance_of_no_change
    features = {
        "score": np.log(tokens.readings.share)[reading],
        "unchanged": unchanged,
        "as_modern": in_document * _gain_elsewhere(tokens)[reading],
        "fewer_changes": fewer_changes,
        "among_modern": among_modern,
        "word_among_modern": among_modern * in_lexicon,
    }
    features |= hands.features(tokens, places, reading, unchanged)
    if lexicon.usage:
        ends_clauses = np.where(in_lexicon, lexicon.usage.neighbours[entry, MARK_AFTER], 0)
        features["before_mark"] = tokens.have(Cue.BEFORE_MARK)[places] * ends_clauses
    return Nodes.at(places, reading, CANDIDATE, **features)


def _count_changes_nearby(tokens: Tokens, change_rate: float) -> tuple[np.ndarray, np.ndarray]:
    """For each token: how many of its neighbours seem to need a change, and the logarithm of how
    many times more the model expected."""
    chance_to_change = 1 - tokens.readings.share[tokens.first][tokens.type]
    with_own = tokens.sum_around(chance_to_change, WINDOW, Cue.STARTS_PASSAGE)
    found = (with_own - chance_to_change).clip(min=0)
    start, stop = tokens.window(WINDOW, Cue.STARTS_PASSAGE)
    expected = change_rate * (stop - start - 1)
    return found, (np.log1p(expected) - np.log1p(found)).clip(min=0)


def _gain_elsewhere(tokens: Tokens) -> np.ndarray:
    """For each reading, the logarithm of a factor on its probability.

    However a corpus reads a word, another text may mean what its letters say: south is south, and
    vn is un. That chance grows with the odds that a text from elsewhere has produced the word. It
    does so only by their root, since a word that is rare in general is common in its own subject.
    """
    owner, _ = spread(tokens.types.size)
    # A word's cost is that of an even mixture of the corpus and of elsewhere.
    posterior = np.exp(tokens.types.cost[owner] - tokens.readings.lore_cost) / 2
    posterior = posterior.clip(max=1 - LATTICE_SHARE)
    chance = MEANT_AS_WRITTEN * np.sqrt(posterior / (1 - posterior))
    return np.log1p(chance / tokens.readings.share)


def verbatim_nodes(tokens: Tokens, lexicon: Lexicon) -> Iterator[Nodes]:
    """The less likely a word is as an old spelling, the likelier it is something else."""
    # An acronym is any letters at all.
    as_letters = tokens.types.length * np.log(len(ascii_uppercase))
    yield _nodes_at_cue(tokens, Cue.ALL_CAPITALS, tokens.types.cost - as_letters)
    yield _nodes_at_cue(tokens, Cue.CUT_SHORT, _centre(tokens.types.cost))
    if lexicon.usage:
        yield _name_nodes(tokens, lexicon.usage)
    if lexicon.usage and len(lexicon.usage.latin):
        yield _latin_nodes(tokens)


def _nodes_at_cue(tokens: Tokens, cue: Cue, evidence: np.ndarray) -> Nodes:
    """`evidence` says for each type how much it speaks for the cue's reading."""
    places = np.flatnonzero(tokens.have(cue))
    types = tokens.type[places]
    name = cue.name.lower()
    features = {name: np.ones(len(places)), f"{name}_cost": evidence[types]}
    return Nodes.at(places, tokens.first[types], cue, **features)


def _name_nodes(tokens: Tokens, usage: Usage) -> Nodes:
    places = np.flatnonzero(tokens.have(Cue.CAPITAL) & tokens.have_alternatives)
    types = tokens.type[places]
    entries = tokens.readings.entry[tokens.first[types]]
    share = np.where(entries >= 0, usage.capitals[entries], np.nan).astype(float)
    is_unknown = np.isnan(share)
    uses = np.where(is_unknown, 0, usage.counts[entries] + 1.0)
    uses_with_capital = np.where(is_unknown, 0, share * uses)
    # Smoothed, so that a word that modern text lacks has a capital half of the time.
    log_share = np.log((uses_with_capital + 0.5) / (uses + 1))
    in_use = uses > WORD_PSEUDO_COUNT
    # log (P(this word, with a capital, today) / P(this spelling in old text))
    log_ratio = log_share + (tokens.types.cost - tokens.types.verbatim_cost)[types]
    name = "name" if usage.capitals_mark_names else "name_or_noun"
    features = {
        name: np.ones(len(places)),
        f"{name}_cost": _centre(tokens.types.cost)[types],
        f"{name}_verbatim_cost": _centre(tokens.types.verbatim_cost)[types],
        f"{name}_capitals": log_share,
        f"{name}_in_use": in_use,
        f"{name}_in_use_ratio": in_use * log_ratio,
    }
    return Nodes.at(places, tokens.first[types], Cue.CAPITAL, **features)


def _latin_nodes(tokens: Tokens) -> Nodes:
    log_odds = latin_log_odds(tokens)
    places = np.flatnonzero(tokens.have_alternatives & (log_odds > -SWITCHING_COST / 2))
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
            f"{name}_ratio": _likelihood_ratio(tokens, tokens.types.cost, start, stop, types),
            f"{name}_modern_ratio": _likelihood_ratio(
                tokens, tokens.types.modern_cost, start, stop, types
            ),
            f"{name}_idiom": _idiom_evidence(tokens, modern, start, stop, types),
        }
        join, rank = spread(tokens.types.size[types])
        reading = tokens.first[types][join] + rank
        features = {feature: values[join] for feature, values in of_joins.items()}
        features["score"] = np.log(tokens.readings.share)[reading]
        nodes = Nodes(start[join], stop[join], reading, np.full(len(join), MERGE), features)
        yield nodes.select(tokens.readings.share[reading] >= LATTICE_SHARE)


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

    def best_at(places: np.ndarray) -> np.ndarray:
        return tokens.readings.hashes[tokens.best[tokens.type[places.clip(0, len(tokens) - 1)]]]

    whole = tokens.readings.hashes[tokens.best[types]]
    before = best_at(start - 1)
    after = best_at(stop)
    # Row 0 is for the left neighbour, and row 1 for the right.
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
    return (ratios * has_neighbour).max(axis=0).clip(min=0)
