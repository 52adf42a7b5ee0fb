"""Candidates for each word, with the evidence for them."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice

import numpy as np
from rapidfuzz.distance import Levenshtein

from histnorm.data.lexicon import Lexicon
from histnorm.data.pairs import Pair
from histnorm.fst.automata import (
    Automaton,
    decode,
    encode,
    ngram_model,
    starts_of,
    total_costs,
    trie,
)
from histnorm.fst.edits import Alignment, EditModel
from histnorm.fst.search import Search, best_outputs
from histnorm.fst.spelling import spelling_costs

CHARACTER_ORDER = 6
CHARACTER_MODEL_WORDS = 80_000
MODERN_LETTERS = 48
UNCOUNTED_FREQUENCY = 3e-8
UNLISTED_COST = 22.0


@dataclass(frozen=True)
class ModernLanguage:
    words: Automaton
    characters: Automaton | None
    listed: dict[str, None]  # not a set, which the garbage collector would walk again and again
    letters: Counter[str]


@lru_cache(maxsize=1)
def modern_language(lexicon: Lexicon, use_frequencies: bool) -> ModernLanguage:
    frequencies = lexicon.frequencies + UNCOUNTED_FREQUENCY
    if not (use_frequencies and lexicon.frequencies.any()):
        frequencies = np.full(len(lexicon.words), 1 / max(len(lexicon.words), 100_000))
    shuffled = np.random.default_rng(0).permutation(len(frequencies))
    commonest = shuffled[np.argsort(-frequencies[shuffled], kind="stable")[:CHARACTER_MODEL_WORDS]]
    sample = [lexicon.words[index] for index in commonest]
    return ModernLanguage(
        trie(lexicon.words, -np.log(frequencies)),
        ngram_model(encode(sample), CHARACTER_ORDER) if sample else None,
        dict.fromkeys(lexicon.word_list()),
        Counter("".join(sample[:10_000])),
    )


@dataclass(frozen=True)
class Proposals:
    """Word i has the candidates from first[i] to first[i + 1], and at least one."""

    words: list[str]
    first: np.ndarray
    candidates: list[str]
    features: dict[str, np.ndarray]

    @property
    def owner(self) -> np.ndarray:
        return np.repeat(np.arange(len(self.words)), np.diff(self.first))


class Proposer:
    """`guesses` come from self-training. They teach spelling, but are never looked up."""

    def __init__(
        self,
        pairs: Iterable[Pair],
        alignments: Mapping[Pair, Alignment],
        guesses: Mapping[Pair, float],
        language: ModernLanguage,
    ) -> None:
        self.language, self.pairs = language, Counter(pairs)
        self.seen: dict[str, list[str]] = defaultdict(list)
        self.sources, self.targets = Counter[str](), Counter[str]()
        for (source, target), count in self.pairs.items():
            self.seen[source].append(target)
            self.sources[source] += count
            self.targets[target] += count
        self.spellings = Counter(target for _, target in self.pairs)
        targets = sorted(self.targets)
        counts = np.array([self.targets[target] for target in targets], float)
        self.target_words = trie(targets, np.log(counts.sum() + 1000) - np.log(counts))
        self.target_characters = ngram_model(encode(targets), CHARACTER_ORDER)
        letters = language.letters + Counter("".join(targets))
        weights = dict.fromkeys(self.pairs, 1.0) | dict(guesses)
        self.edits = EditModel(
            ((alignments[pair], weight) for pair, weight in weights.items()),
            "".join(sorted({" ", *(letter for letter, _ in letters.most_common(MODERN_LETTERS))})),
        )

    def propose(self, words: list[str], extra: Mapping[str, list[str]] | None = None) -> Proposals:
        table, lattices = self.edits.prepare(words)
        found = [
            dict.fromkeys([*self.seen.get(w, ()), w, *(extra or {}).get(w, ())]) for w in words
        ]
        for automaton, search in (
            (self.language.words, Search(weight=0.6, width=24, margin=9.0, keep=10)),
            (self.target_words, Search(weight=0.6, width=8, margin=8.0, keep=3)),
            (self.language.characters, Search(weight=0.4, width=6, margin=5.0, keep=4)),
            (self.target_characters, Search(weight=0.3, width=4, margin=4.0, keep=3)),
        ):
            if automaton is not None:
                symbols, counts = best_outputs(table, lattices, automaton, search)
                outputs = iter(decode(symbols))
                for candidates, count in zip(found, counts.tolist(), strict=True):
                    candidates |= {o: None for o in islice(outputs, count) if o == o.strip()}
        first = np.cumsum([0, *map(len, found)])
        proposals = Proposals(words, first, [word for row in found for word in row], {})
        symbols = encode(proposals.candidates)
        costs = spelling_costs(table, lattices, self.edits.joint, proposals.owner, symbols)
        proposals.features.update(zip(("channel", "direct", "joint"), costs.T, strict=True))
        proposals.features.update(self._evidence(proposals, symbols))
        return proposals

    def _evidence(self, proposals: Proposals, symbols: np.ndarray) -> dict[str, np.ndarray]:
        candidates, language, owner = proposals.candidates, self.language, proposals.owner
        sources = [proposals.words[index] for index in owner.tolist()]

        def column(values: Iterable[float]) -> np.ndarray:
            return np.fromiter(values, float, len(candidates))

        def counted(counts: Mapping, keys: Iterable) -> np.ndarray:
            return column(counts.get(key, 0) for key in keys)

        as_pair = counted(self.pairs, zip(sources, candidates, strict=True))
        as_source, as_target = counted(self.sources, sources), counted(self.targets, candidates)
        other_spellings = counted(self.spellings, candidates) - (as_pair > 0)
        distance = column(map(Levenshtein.distance, sources, candidates))
        lexicon_cost = total_costs(language.words, symbols)
        in_lexicon, unchanged, known = np.isfinite(lexicon_cost), distance == 0, as_source > 0
        lengths = np.diff(starts_of(symbols))
        own_characters = total_costs(self.target_characters, symbols)
        characters = (
            total_costs(language.characters, symbols) if language.characters else own_characters
        )
        probability = (
            as_target / (self.targets.total() + 2000)
            + 0.5 * np.exp(-lexicon_cost)
            + 0.02 * np.exp(-characters)
        )
        return {
            "word": -np.log(probability + 1e-300),
            "lexicon": np.minimum(lexicon_cost, UNLISTED_COST),
            "in_lexicon": in_lexicon,
            "listed": column(word in language.listed for word in candidates),
            "characters": characters,
            "own_characters": own_characters,
            "seen_target": as_target > 0,
            "target_count": np.log1p(as_target - as_pair),
            "other_spellings": np.log1p(other_spellings),
            "seen_pair": as_pair > 0,
            "pair_count": np.log1p(as_pair),
            "pair_share": as_pair / (as_source + 0.5),
            "unchanged": unchanged,
            "unchanged_word": unchanged & in_lexicon & ~known,
            "unchanged_known": unchanged & known,
            "distance": distance,
            "relative_distance": distance / column(map(len, sources)),
            "length": lengths,
            "spaces": column(word.count(" ") for word in candidates),
            "same_ending": column(s[-1] == t[-1] for s, t in zip(sources, candidates, strict=True)),
            "word_by_length": in_lexicon * np.log(lengths),
            "rare_short": np.maximum(lexicon_cost.clip(max=UNLISTED_COST) - 11, 0)
            * in_lexicon
            / lengths,
            "rare": np.maximum(lexicon_cost.clip(max=UNLISTED_COST) - 13, 0),
            "unlisted_characters": characters * ~in_lexicon,
            "character_rate": characters / lengths,
            "channel_root": np.sqrt(proposals.features["channel"]),
            "joint_rate": proposals.features["joint"] / lengths,
            "known_channel": proposals.features["channel"] * known,
            "base_distance": column(
                map(Levenshtein.distance, skeletons(sources), skeletons(candidates))
            ),
            "same_start": column(s[0] == t[0] for s, t in zip(sources, candidates, strict=True)),
            "same_marks": column(
                s.isalpha() == t.isalpha() for s, t in zip(sources, candidates, strict=True)
            ),
            "source_count": np.log1p(as_source),
        }


def skeletons(words: list[str]) -> list[str]:
    """Without diacritics and doubled letters."""
    text = unicodedata.normalize("NFKD", "\0".join(words))
    return re.sub(r"([^\0])\1+", r"\1", re.sub("[\u0300-\u036f]", "", text)).split("\0")
