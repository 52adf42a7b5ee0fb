"""The evidence for each candidate. A cost is a negative log-probability.

`describe` adds the features in stages, and a later stage may read those of an earlier one. Their
names are those of the stored weights.
"""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from itertools import repeat
from operator import eq
from typing import Any

import numpy as np
from rapidfuzz.distance import Levenshtein

from histnorm.constants import (
    BEAM_MARGIN,
    COMMON_COST,
    EDIT_PSEUDO_COUNT,
    RAREST_SHARE,
    UNSEEN_TOKENS,
    WORD_WEIGHT,
)
from histnorm.data.modern import NOT_IN_USE
from histnorm.fst.automata import encode, starts_of, total_costs
from histnorm.fst.compounds import word_parts
from histnorm.fst.spelling import IMPOSSIBLE
from histnorm.systems.channel.candidates import NARROW, Proposals, Proposer, plain
from histnorm.systems.channel.counts import Counts
from histnorm.systems.channel.language import ModernLanguage
from histnorm.systems.loglinear import Features, log_softmax

UNLISTED_COST = 1.5 * COMMON_COST  # stands for the cost of a word that the lexicon lacks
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
    "in_corpus",
    "elsewhere",
)
# Of use to the sentence, but not to the ranker. Summed over a word's candidates, each gives the
# probability of the word as it is written.
JOINT_COSTS = ("cost_in_corpus", "cost_elsewhere", "cost_remembered", "cost_as_modern")


def describe(proposer: Proposer, words: list[str], extra: Mapping[str, list[str]]) -> Proposals:
    """The words' plausible candidates, with all their features."""
    proposals = proposer.propose(words, extra)
    if proposer.language.text_tokens:
        proposals = proposals.select(~_have_stray_apostrophes(proposals, proposer))
    proposals.features.update(_noisy_channels(proposals, proposer))
    proposals = proposals.select(_are_plausible(proposals, extra))
    features = proposals.features
    features.update(_similarity(proposals.sources, proposals.candidates))
    features.update(_training_counts(proposals, proposer.counts))
    features.update(_word_parts(proposals.candidates, proposer.language))
    features.update(_entries(proposals.candidates, proposer.language))
    features.update(_historical_counts(proposals, proposer.counts))
    features.update(_interactions(features))
    features.update(_bound_spelling_costs(features))
    features.update(_circumstances(proposals, proposer))
    return proposals


def _have_stray_apostrophes(proposals: Proposals, proposer: Proposer) -> np.ndarray:
    """An apostrophe is added only to make a known word, or beside a clitic."""
    language = proposer.language
    stray = np.zeros(len(proposals.candidates), bool)
    for index, candidate in enumerate(proposals.candidates):
        if "'" in candidate and "'" not in proposals.sources[index]:
            is_known = candidate in proposer.counts.targets
            stray[index] = not (is_known or language.elisions.strip(candidate) != candidate)
    doubtful = np.flatnonzero(stray)
    stray[doubtful] = language.lexicon.find(proposals.candidates[n] for n in doubtful) < 0
    return stray


def _noisy_channels(proposals: Proposals, proposer: Proposer) -> Features:
    """P(candidate) · P(word | candidate), for a text like the corpus and for one from elsewhere.

    In the first, both factors lean on the corpus's counts. In the second, words are as frequent
    as in modern text, and are spelled by lore as often as by what the corpus taught.
    """
    counts = proposer.counts
    language = proposer.language
    symbols = encode(proposals.candidates)
    lexicon_cost = language.word_costs(proposals.candidates)
    by_targets = total_costs(proposer.target_characters, symbols)
    characters = total_costs(language.characters, symbols) if language.characters else by_targets
    as_pair = _look_up(counts.pairs, zip(proposals.sources, proposals.candidates, strict=True))
    as_target = _look_up(counts.targets, proposals.candidates)

    modern_word = np.exp(-lexicon_cost) + RAREST_SHARE * np.exp(-characters)
    corpus_word = (as_target / (counts.tokens + UNSEEN_TOKENS) + modern_word) / 2
    by_edits = np.exp(-proposals.features["channel"])
    by_prior = np.exp(-proposals.features["prior"])
    remembered = (as_pair + EDIT_PSEUDO_COUNT * by_edits) / (as_target + EDIT_PSEUDO_COUNT)
    costs = {
        "word": _cost(corpus_word),
        # The corpus's frequencies and its pairs.
        "cost_in_corpus": _cost(corpus_word * remembered),
        # Modern frequencies, and spelling by rule alone.
        "cost_elsewhere": _cost(modern_word * (by_edits + by_prior) / 2),
        # Modern frequencies, and the corpus's pairs.
        "cost_remembered": _cost(modern_word * remembered),
        # The candidate itself, in a modern text.
        "cost_as_modern": _cost(modern_word),
    }

    def log_posterior(cost: np.ndarray) -> np.ndarray:
        return log_softmax(-cost, proposals.first).clip(-UNLISTED_COST)

    return costs | {
        "noisy_channel": log_posterior(proposals.features["channel"] + WORD_WEIGHT * costs["word"]),
        "in_corpus": log_posterior(costs["cost_in_corpus"]),
        "elsewhere": log_posterior(costs["cost_elsewhere"]),
        "lexicon": np.minimum(lexicon_cost, UNLISTED_COST),
        "in_lexicon": np.isfinite(lexicon_cost),
        "characters": characters,
        "target_characters": by_targets,
        "pair_count": np.log1p(as_pair),
        "target_count": np.log1p(as_target - as_pair),
    }


def _are_plausible(proposals: Proposals, extra: Mapping[str, list[str]]) -> np.ndarray:
    """The word itself, its best few, and whatever any of the noisy channels finds possible."""
    features = proposals.features
    best = np.max([features[name] for name in ("noisy_channel", "in_corpus", "elsewhere")], 0)
    place = np.arange(len(best)) - proposals.first[proposals.owner]  # among its word's candidates
    rank = np.empty(len(best), int)
    rank[np.lexsort((-best, proposals.owner))] = place
    is_same_spelling = (place == 0) | (features["prior"] == 0)
    is_given = is_same_spelling | (features["pair_count"] > 0)
    if extra:
        pairs = zip(proposals.sources, proposals.candidates, strict=True)
        is_given |= [candidate in extra.get(word, ()) for word, candidate in pairs]
    return is_given | (rank < NARROW) | (best > -BEAM_MARGIN / 2)


def _similarity(sources: list[str], candidates: list[str]) -> Features:
    distance = _column(map(Levenshtein.distance, sources, candidates))
    skeletons = _skeletons(sources), _skeletons(candidates)
    return {
        "unchanged": distance == 0,
        "same_spelling": _column(map(eq, map(plain, sources), candidates)),
        "distance": distance,
        "relative_distance": distance / _column(map(len, sources)),
        "base_distance": _column(map(Levenshtein.distance, *skeletons)),
        "same_start": _column(s[0] == t[0] for s, t in zip(sources, candidates, strict=True)),
        "same_ending": _column(s[-1] == t[-1] for s, t in zip(sources, candidates, strict=True)),
        "same_marks": _column(map(eq, map(str.isalpha, sources), map(str.isalpha, candidates))),
        "length": _column(map(len, candidates)) + 1,
        "spaces": _column(word.count(" ") for word in candidates),
        "added_marks": (_column(map(_marks, candidates)) - _column(map(_marks, sources))).clip(0),
    }


def _training_counts(proposals: Proposals, counts: Counts) -> Features:
    as_pair = np.expm1(proposals.features["pair_count"])
    as_source = _look_up(counts.sources, proposals.words)[proposals.owner]
    spellings = _look_up(counts.spellings, proposals.candidates)
    return {
        "seen_pair": as_pair > 0,
        "pair_share": as_pair / (as_source + 0.5),
        "source_count": np.log1p(as_source),
        "seen_target": spellings > 0,
        "other_spellings": np.log1p(spellings - (as_pair > 0)),
    }


def _word_parts(candidates: list[str], language: ModernLanguage) -> Features:
    """A word that the lexicon lacks may be a compound, or an inflected form."""
    symbols = encode(candidates)
    starts = starts_of(symbols)
    compound_cost, stem_length = word_parts(language.words, symbols, starts).T
    ending_length = np.diff(starts) - 1 - stem_length
    return {
        "compound": np.minimum(compound_cost, 2 * UNLISTED_COST),
        "after_stem": np.where(stem_length, 1 / np.maximum(ending_length, 1), 0),
    }


def _entries(candidates: list[str], language: ModernLanguage) -> Features:
    """What each source of the lexicon says. One that it does not have says 0."""
    lexicon = language.lexicon
    usage = lexicon.usage
    index = lexicon.find(candidates)
    elided = [n for n in np.flatnonzero(index < 0).tolist() if "'" in candidates[n]]
    if elided and language.text_tokens:
        index[elided] = lexicon.find(language.elisions.strip(candidates[n]) for n in elided)

    def look_up(values: np.ndarray) -> np.ndarray:
        if not len(values):
            return np.zeros(len(index))
        return np.where(index >= 0, np.nan_to_num(values[index].astype(float)), 0)

    frequency = look_up(lexicon.frequencies)
    counted = language.use_frequencies
    columns = (usage.counts, usage.lemma_frequencies, usage.capitals) if usage else np.zeros((3, 0))
    count, lemma, capitals = map(look_up, columns)
    return {
        "listed": lexicon.in_word_list(index),
        "has_frequency": (frequency > 0) * counted,
        "in_text": count > 0,
        "text_count": np.log1p(count) * counted,
        "text_surplus": np.log((count + 0.5) / (frequency * language.text_tokens + 0.5)) * counted,
        "full_form": lemma > 0,
        "lemma": np.log1p(lemma / NOT_IN_USE) * counted,
        "name": capitals * bool(usage and usage.capitals_mark_names),
    }


def _historical_counts(proposals: Proposals, counts: Counts) -> Features:
    """A word cannot be much commoner than the modern word that it spells. And a candidate that
    the historical text often has as it is will less often be spelled otherwise."""
    candidates = proposals.candidates
    expected = counts.historical_tokens * np.exp(-proposals.features["lexicon"]) + 1
    as_is = _look_up(counts.historical, candidates).clip(1)
    as_source = as_is[proposals.first[proposals.owner]]
    own = _look_up(counts.pseudo_labels, zip(proposals.sources, candidates, strict=True))
    return {
        "excess": np.log(as_source / expected).clip(0),
        "shortfall": np.log(expected / as_source).clip(0),
        "attested": np.log(as_is / expected),
        "pseudo_spellings": np.log1p((_look_up(counts.pseudo_spellings, candidates) - own).clip(0)),
    }


def _interactions(features: Features) -> Features:
    length = features["length"]
    in_lexicon = features["in_lexicon"]
    unchanged = features["unchanged"]
    known = features["source_count"] > 0
    rarity = np.maximum(features["lexicon"] - 0.8 * COMMON_COST, 0)
    by_lore = (features["lore_rows"] < IMPOSSIBLE) & (features["lore_rows"] > 0)  # by it alone
    return {
        "by_lore": by_lore,
        "word_by_lore": by_lore & in_lexicon,
        "unchanged_word": unchanged & in_lexicon & ~known,
        "unchanged_known": unchanged & known,
        "unchanged_in_use": unchanged * features["text_count"],
        "known_channel": features["channel"] * known,
        "channel_root": np.sqrt(features["channel"]),
        "joint_rate": features["joint"] / length,
        "character_rate": features["characters"] / length,
        "unlisted_characters": features["characters"] * ~in_lexicon,
        "word_by_length": in_lexicon * np.log(length),
        "rare_short": rarity * in_lexicon / length,
        "rare": rarity,
    }


def _bound_spelling_costs(features: Features) -> Features:
    """An impossible spelling has a cost that no weight could balance."""
    return {
        "lore_rows": features["lore_rows"] * features["by_lore"],
        "prior": np.minimum(features["prior"], UNLISTED_COST),
    }


def _circumstances(proposals: Proposals, proposer: Proposer) -> Features:
    """The same for all of a word's candidates, and so of use only to the hidden layer."""
    source_row = proposals.first[proposals.owner]
    of_source = {f"source_{name}": proposals.features[name][source_row] for name in OF_THE_SOURCE}
    of_model = proposer.circumstances.items()
    return of_source | {name: np.full(len(source_row), float(value)) for name, value in of_model}


def _cost(probabilities: np.ndarray) -> np.ndarray:
    return -np.log(probabilities + np.finfo(float).tiny)


def _column(values: Iterable[float]) -> np.ndarray:
    return np.fromiter(values, float)


def _look_up(counts: Mapping[Any, float], keys: Iterable[Any]) -> np.ndarray:
    return _column(map(counts.get, keys, repeat(0)))


def _marks(word: str) -> int:
    return 0 if word.isalpha() else sum(map(word.count, "'’-"))


def _skeletons(words: list[str]) -> list[str]:
    """Without diacritics and doubled letters."""
    text = unicodedata.normalize("NFKD", "\0".join(words))
    return re.sub(r"([^\0])(?=\1)", "", re.sub("[\u0300-\u036f]", "", text)).split("\0")
