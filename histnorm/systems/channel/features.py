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

from histnorm.fst.automata import encode, starts_of, total_costs
from histnorm.fst.compounds import word_parts
from histnorm.systems.channel.candidates import Proposals, Proposer, plain
from histnorm.systems.channel.counts import Counts
from histnorm.systems.channel.language import ModernLanguage
from histnorm.systems.loglinear import Features, log_softmax

UNLISTED_COST = 22.0  # stands for the cost of a word that the lexicon lacks
RARE_COST, VERY_RARE_COST = 11.0, 13.0  # about 17 and 2 in a million words
# A word's probability mixes the training targets', the lexicon's and the character model's.
UNSEEN_TOKENS, LEXICON_SHARE, CHARACTER_SHARE = 2000, 0.5, 0.02
NO_COMPOUND_COST, LONGEST_ENDING, RAREST_LEMMA = 36.0, 8, 1e-8
OFTEN_SEEN = 10  # tokens of a word in training, whose targets then speak for themselves
# The features of the unchanged word, which all its candidates get as well.
OF_THE_SOURCE = (
    "lexicon",
    "listed",
    "text_count",
    "full_form",
    "name",
    "character_rate",
    "length",
    "noisy_channel",
)


def describe(proposer: Proposer, words: list[str], extra: Mapping[str, list[str]]) -> Proposals:
    """The words' candidates, with all their features."""
    proposals = proposer.propose(words, extra)
    features = proposals.features
    features.update(_similarity(proposals.sources, proposals.candidates))
    features.update(_training_counts(proposals, proposer.counts))
    features.update(_wordhood(proposals.candidates, proposer))
    features.update(_historical_counts(proposals, proposer.counts))
    features.update(_interactions(features))
    features.update(_circumstances(proposals, proposer))
    return proposals


def _similarity(sources: list[str], candidates: list[str]) -> Features:
    distance = _column(map(Levenshtein.distance, sources, candidates))
    return {
        "unchanged": distance == 0,
        "same_spelling": _column(map(eq, map(plain, sources), candidates)),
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
        "added_marks": (_column(map(_marks, candidates)) - _column(map(_marks, sources))).clip(0),
    }


def _training_counts(proposals: Proposals, counts: Counts) -> Features:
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
    compound_cost, stem = word_parts(language.words, symbols, starts := starts_of(symbols)).T
    probability = (
        _counted(targets, candidates) / (proposer.counts.tokens + UNSEEN_TOKENS)
        + LEXICON_SHARE * np.exp(-lexicon_cost)
        + CHARACTER_SHARE * np.exp(-characters)
    )
    return {
        "word": -np.log(probability + 1e-300),
        "lexicon": np.minimum(lexicon_cost, UNLISTED_COST),
        "in_lexicon": np.isfinite(lexicon_cost),
        "compound": np.minimum(compound_cost, NO_COMPOUND_COST),
        "after_stem": np.minimum(
            np.where(stem, np.diff(starts) - 1 - stem, np.inf), LONGEST_ENDING
        ),
        "characters": characters,
        "target_characters": by_targets,
        **_entries(candidates, language),
    }


def _entries(candidates: list[str], language: ModernLanguage) -> Features:
    """What each source of the lexicon says. One that it does not have says 0."""
    lexicon, usage = language.lexicon, language.lexicon.usage
    index = lexicon.find(candidates)

    def looked_up(values: np.ndarray) -> np.ndarray:
        if not len(values):
            return np.zeros(len(index))
        return np.where(index >= 0, np.nan_to_num(values[index].astype(float)), 0)

    frequency, counted = looked_up(lexicon.frequencies), language.use_frequencies
    columns = (usage.counts, usage.lemma_frequencies, usage.capitals) if usage else np.zeros((3, 0))
    count, lemma, capitals = map(looked_up, columns)
    return {
        "listed": lexicon.in_word_list(index),
        "has_frequency": (frequency > 0) * counted,
        "in_text": count > 0,
        "text_count": np.log1p(count) * counted,
        "text_surplus": np.log((count + 0.5) / (frequency * language.text_tokens + 0.5)) * counted,
        "full_form": lemma > 0,
        "lemma": np.log1p(lemma / RAREST_LEMMA) * counted,
        "name": capitals * bool(usage and usage.capitals_mark_names),
    }


def _historical_counts(proposals: Proposals, counts: Counts) -> Features:
    """A word cannot be much commoner than the modern word that it spells. And a candidate that
    the historical text often has as it is will less often be spelled otherwise."""
    sources, candidates = proposals.sources, proposals.candidates
    expected = sum(counts.historical.values()) * np.exp(-proposals.features["lexicon"]) + 1
    as_source, as_is = (_counted(counts.historical, w).clip(1) for w in (sources, candidates))
    own = _counted(counts.pseudo_labels, zip(sources, candidates, strict=True))
    return {
        "excess": np.log(as_source / expected).clip(0),
        "shortfall": np.log(expected / as_source).clip(0),
        "attested": np.log(as_is / expected),
        "pseudo_spellings": np.log1p((_counted(counts.pseudo_spellings, candidates) - own).clip(0)),
    }


def _circumstances(proposals: Proposals, proposer: Proposer) -> Features:
    """The same for all of a word's candidates, and so of use only to the hidden layer."""
    features, counts = proposals.features, proposer.counts
    features["noisy_channel"] = log_softmax(
        -features["channel"] - 0.7 * features["word"], proposals.first
    ).clip(-UNLISTED_COST)
    unchanged = proposals.first[proposals.owner]
    of_model = {
        "labels": np.log1p(counts.tokens),
        "spelling_examples": np.log1p(len(counts.pairs) + len(counts.pseudo_labels)),
        "historical_tokens": np.log1p(sum(counts.historical.values())),
        "valid_share": proposer.valid_share,
        "valid_changed": np.log(proposer.valid_changed),
        "has_lexicon": bool(proposer.language.lexicon.words),
        "has_text": bool(proposer.language.text_tokens),
    }
    return {f"source_{name}": features[name][unchanged] for name in OF_THE_SOURCE} | {
        name: np.full(len(unchanged), float(value)) for name, value in of_model.items()
    }


def _interactions(features: Features) -> Features:
    length, in_lexicon, cost = features["length"], features["in_lexicon"], features["lexicon"]
    unchanged, known = features["unchanged"], features["source_count"] > 0
    is_seldom = features["source_count"] < np.log1p(OFTEN_SEEN)
    is_long = length > 3  # three letters and the end; shorter words meet modern ones by chance
    return {
        "unchanged_word": unchanged & in_lexicon & ~known,
        "unchanged_known": unchanged & known,
        "unchanged_in_use": features["text_count"] * (unchanged & features["full_form"] & is_long),
        "seldom_seen_distance": features["base_distance"] * (known & is_seldom),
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


def _counted(counts: Mapping[Any, float], keys: Iterable[Any]) -> np.ndarray:
    return _column(counts.get(key, 0) for key in keys)


def _marks(word: str) -> int:
    return 0 if word.isalpha() else sum(map(word.count, "'’-"))


def _skeletons(words: list[str]) -> list[str]:
    """Without diacritics and doubled letters."""
    text = unicodedata.normalize("NFKD", "\0".join(words))
    return re.sub(r"([^\0])\1+", r"\1", re.sub("[\u0300-\u036f]", "", text)).split("\0")
