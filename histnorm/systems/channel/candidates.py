"""Candidates for each word, from beam searches through four models of modern words."""

import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import compress, islice

import numpy as np

from histnorm.constants import (
    BEAM_MARGIN,
    BEAM_WIDTH,
    CHARACTER_ORDER,
    CHARACTER_WEIGHT,
    PSEUDO_LABEL_WEIGHT,
    UNSEEN_TOKENS,
    WORD_WEIGHT,
)
from histnorm.data.lore import Lore
from histnorm.data.pairs import Pair
from histnorm.fst.automata import Automaton, decode, encode, ngram_model, trie
from histnorm.fst.edits import CHANNEL, DIRECT, LORE, PRIOR, EditModel, Example
from histnorm.fst.prior import Alignment
from histnorm.fst.search import Search, best_outputs
from histnorm.fst.spelling import JOINT, spelling_costs
from histnorm.systems.base import State
from histnorm.systems.channel.counts import Counts
from histnorm.systems.channel.language import ModernLanguage, find_alphabet

NARROW = BEAM_WIDTH // 4
LEXICON_SEARCH = Search(WORD_WEIGHT, BEAM_WIDTH, BEAM_MARGIN * WORD_WEIGHT, BEAM_WIDTH // 2)
TARGET_SEARCH = LEXICON_SEARCH._replace(width=NARROW, keep=NARROW - 2)
# The character models reach names and inflections.
CHARACTER_SEARCH = Search(CHARACTER_WEIGHT, NARROW, BEAM_MARGIN * CHARACTER_WEIGHT, NARROW - 2)
SPELLING_FEATURES = {
    "channel": CHANNEL,
    "direct": DIRECT,
    "joint": JOINT,
    "prior": PRIOR,
    "lore_rows": LORE,
}


@dataclass(frozen=True)
class Proposals:
    """Word i has the candidates from first[i] to first[i + 1], and is the first of them."""

    words: list[str]
    first: np.ndarray
    candidates: list[str]
    features: dict[str, np.ndarray]

    @cached_property
    def owner(self) -> np.ndarray:
        """For each candidate, its word's index."""
        return np.repeat(np.arange(len(self.words)), np.diff(self.first))

    @cached_property
    def sources(self) -> list[str]:
        """For each candidate, its word."""
        return [self.words[index] for index in self.owner.tolist()]

    def select(self, kept: np.ndarray) -> "Proposals":
        return Proposals(
            self.words,
            np.concatenate(([0], np.cumsum(kept)))[self.first],
            list(compress(self.candidates, kept.tolist())),
            {name: values[kept] for name, values in self.features.items()},
        )


@dataclass(frozen=True)
class Proposer:
    """The noisy channel proper: an edit model, and models of the words that it may lead to."""

    language: ModernLanguage
    lore: Lore
    counts: Counts
    edits: EditModel
    target_characters: Automaton
    base_counts: Counts | None = None  # without the pairs that were learned on top of a base

    @classmethod
    def learn(
        cls,
        language: ModernLanguage,
        lore: Lore,
        counts: Counts,
        alignments: Mapping[Pair, Alignment],
    ) -> "Proposer":
        """Each distinct pair teaches spelling once. A pseudo-label counts less in the table of
        edits, by its posterior, and is never looked up."""
        weights = {pair: PSEUDO_LABEL_WEIGHT * p for pair, p in counts.pseudo_labels.items()}
        weights |= dict.fromkeys(counts.pairs, 1.0)
        examples = [
            Example(alignments[pair], weights[pair], counts.emphasis.get(pair, 0.0))
            for pair in sorted(weights)
        ]
        targets = sorted(counts.targets)
        letters = "".join(sorted({" ", *language.alphabet, *find_alphabet(targets)}))
        edits = EditModel.learn(examples, letters, lore)
        return cls(language, lore, counts, edits, ngram_model(encode(targets), CHARACTER_ORDER))

    def state(self) -> State:
        return {"edits": self.edits.state(), "characters": self.target_characters._asdict()}

    @classmethod
    def restored(
        cls, state: State, language: ModernLanguage, lore: Lore, counts: Counts
    ) -> "Proposer":
        edits = EditModel.restored(state["edits"], lore)
        return cls(language, lore, counts, edits, Automaton.restored(state["characters"]))

    @cached_property
    def target_words(self) -> Automaton:
        targets = sorted(self.counts.targets)
        counts = np.array([self.counts.targets[target] for target in targets], float)
        return trie(targets, np.log(self.counts.tokens + UNSEEN_TOKENS) - np.log(counts))

    @cached_property
    def circumstances(self) -> dict[str, float]:
        """How much the model has learned, and from what kind of text.

        Pairs on top of a base are left out. They are no sample of text, and a model that took them
        for one would grow too sure of all the other words.
        """
        counts = self.base_counts or self.counts
        return {
            "labels": np.log1p(counts.tokens),
            "spelling_examples": np.log1p(len(counts.pairs) + len(counts.pseudo_labels)),
            "historical_tokens": np.log1p(counts.historical_tokens),
            "valid_share": self._measure_valid_share(counts),
            "valid_changed": np.log(self._measure_valid_changed(counts)),
            "is_dictionary": counts.is_dictionary,
            "has_lexicon": bool(self.language.lexicon.words),
            "has_frequencies": self.language.has_frequencies,
            "has_text": bool(self.language.text_tokens),
        }

    def _measure_valid_share(self, counts: Counts) -> float:
        """Of the historical tokens, those that are common modern words as they stand."""
        words = counts.historical
        valid = np.dot(self.language.are_common(list(words)), list(words.values()))
        return (valid + 1) / (sum(words.values()) + 2)

    def _measure_valid_changed(self, counts: Counts) -> float:
        """Of the distinct pairs whose source is such a word, those that change it all the same."""
        pairs = [] if counts.is_dictionary else list(counts.pairs)
        valid = self.language.are_common([source for source, _ in pairs])
        changed = np.dot(valid, [source != target for source, target in pairs])
        return (changed + 1) / (valid.sum() + 2)

    def propose(self, words: list[str], extra: Mapping[str, list[str]]) -> Proposals:
        """With their spelling costs as the first features. `extra` adds candidates by word."""
        table, cuts = self.edits.prepare(words)
        seen = self.counts.targets_of
        found = [dict.fromkeys([w, plain(w), *seen.get(w, ()), *extra.get(w, ())]) for w in words]
        for automaton, search in (
            (self.language.words, LEXICON_SEARCH),
            (self.target_words, TARGET_SEARCH),
            (self.language.characters, CHARACTER_SEARCH),
            (self.target_characters if seen else None, CHARACTER_SEARCH),
        ):
            if automaton is not None:
                symbols, counts = best_outputs(table, cuts, automaton, search)
                outputs = iter(decode(symbols))
                for candidates, count in zip(found, counts.tolist(), strict=True):
                    candidates |= {o: None for o in islice(outputs, count) if o == o.strip()}
        first = np.cumsum([0, *map(len, found)])
        proposals = Proposals(words, first, [word for row in found for word in row], {})
        symbols = encode(proposals.candidates)
        costs = spelling_costs(table, cuts, self.edits.joint, proposals.owner, symbols)
        proposals.features.update({name: costs[:, n] for name, n in SPELLING_FEATURES.items()})
        return proposals


def plain(word: str) -> str:
    """With s for ſ, and without ligatures: the same spelling in today's type."""
    return word if word.isascii() else unicodedata.normalize("NFKC", word).strip() or word
