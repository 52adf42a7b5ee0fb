"""The evidence for each candidate. A cost is a negative log-probability.

Stored weights refer to features by name, so a name's meaning must never change.
"""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from operator import eq
from typing import Any

import numpy as np
from rapidfuzz.distance import Levenshtein

from histnorm.fst.automata import encode, total_costs
from histnorm.systems.channel.candidates import PairCounts, Proposals, Proposer
from histnorm.systems.loglinear import Features

UNLISTED_COST = 22.0  # stands for the cost of a word that the lexicon lacks
RARE_COST, VERY_RARE_COST = 11.0, 13.0  # about 17 and 2 in a million words
# A word's probability mixes the training targets', the lexicon's and the character model's.
UNSEEN_TOKENS, LEXICON_SHARE, CHARACTER_SHARE = 2000, 0.5, 0.02


def describe(proposer: Proposer, words: list[str], extra: Mapping[str, list[str]]) -> Proposals:
    """The words' candidates, with all their features."""
    proposals = proposer.propose(words, extra)
    features = proposals.features
    features.update(_similarity(proposals.sources, proposals.candidates))
    features.update(_training_counts(proposals, proposer.counts))
    features.update(_wordhood(proposals.candidates, proposer))
    features.update(_interactions(features))
    return proposals


def _similarity(sources: list[str], candidates: list[str]) -> Features:
    distance = _column(map(Levenshtein.distance, sources, candidates))
    return {
        "unchanged": distance == 0,
        "distance": distance,
        "relative_distance": distance / _column(map(len, sources)),
        "base_distance": _column(
            map(Levenshtein.distance, _skeletons(sources), _skeletons(candidates))
        ),
        "same_start": _column(s[0] == t[0] for s, t in zip(sources, candidates, strict=True)),
        "same_ending": _column(s[-1] == t[-1] for s, t in zip(sources, candidates, strict=True)),
        "same_marks": _column(map(eq, map(str.isalpha, sources), map(str.isalpha, candidates))),
        "length": _column(map(len, candidates)) + 1,
        "spaces": _column(word.count(" ") for word in candidates),
    }


def _training_counts(proposals: Proposals, counts: PairCounts) -> Features:
    sources, candidates = proposals.sources, proposals.candidates
    as_pair = _counted(counts.pairs, zip(sources, candidates, strict=True))
    as_source, as_target = _counted(counts.sources, sources), _counted(counts.targets, candidates)
    return {
        "seen_pair": as_pair > 0,
        "pair_count": np.log1p(as_pair),
        "pair_share": as_pair / (as_source + 0.5),
        "source_count": np.log1p(as_source),
        "seen_target": as_target > 0,
        "target_count": np.log1p(as_target - as_pair),
        "other_spellings": np.log1p(_counted(counts.spellings, candidates) - (as_pair > 0)),
    }


def _wordhood(candidates: list[str], proposer: Proposer) -> Features:
    """How likely each candidate is as a modern word, whatever it was written as."""
    language, targets, symbols = proposer.language, proposer.counts.targets, encode(candidates)
    lexicon_cost = total_costs(language.words, symbols)
    by_targets = total_costs(proposer.target_characters, symbols)
    characters = total_costs(language.characters, symbols) if language.characters else by_targets
    probability = (
        _counted(targets, candidates) / (targets.total() + UNSEEN_TOKENS)
        + LEXICON_SHARE * np.exp(-lexicon_cost)
        + CHARACTER_SHARE * np.exp(-characters)
    )
    return {
        "word": -np.log(probability + 1e-300),
        "lexicon": np.minimum(lexicon_cost, UNLISTED_COST),
        "in_lexicon": np.isfinite(lexicon_cost),
        "listed": language.lexicon.in_word_list(language.lexicon.find(candidates)),
        "characters": characters,
        "target_characters": by_targets,
    }


def _interactions(features: Features) -> Features:
    length, in_lexicon, cost = features["length"], features["in_lexicon"], features["lexicon"]
    unchanged, known = features["unchanged"], features["source_count"] > 0
    return {
        "unchanged_word": unchanged & in_lexicon & ~known,
        "unchanged_known": unchanged & known,
        "known_channel": features["channel"] * known,
        "channel_root": np.sqrt(features["channel"]),
        "joint_rate": features["joint"] / length,
        "character_rate": features["characters"] / length,
        "unlisted_characters": features["characters"] * ~in_lexicon,
        "word_by_length": in_lexicon * np.log(length),
        "rare_short": np.maximum(cost - RARE_COST, 0) * in_lexicon / length,
        "rare": np.maximum(cost - VERY_RARE_COST, 0),
    }


def _column(values: Iterable[float]) -> np.ndarray:
    return np.fromiter(values, float)


def _counted(counts: Mapping[Any, int], keys: Iterable[Any]) -> np.ndarray:
    return _column(counts.get(key, 0) for key in keys)


def _skeletons(words: list[str]) -> list[str]:
    """Without diacritics and doubled letters."""
    text = unicodedata.normalize("NFKD", "\0".join(words))
    return re.sub(r"([^\0])\1+", r"\1", re.sub("[\u0300-\u036f]", "", text)).split("\0")
