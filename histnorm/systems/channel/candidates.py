"""Candidates for each word, from beam searches through four models of modern words."""

import unicodedata
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

import numpy as np

from histnorm.data.pairs import Pair
from histnorm.fst.automata import Automaton, decode, encode, ngram_model, total_costs, trie
from histnorm.fst.edits import EditModel
from histnorm.fst.prior import Alignment
from histnorm.fst.search import Search, best_outputs
from histnorm.fst.spelling import spelling_costs
from histnorm.systems.base import State
from histnorm.systems.channel.counts import Counts
from histnorm.systems.channel.language import CHARACTER_ORDER, ModernLanguage

MODERN_LETTERS = 48  # the commonest, which the prior may write
PSEUDO_LABEL_WEIGHT = 0.3  # of a certain one, where a labelled pair has 1
COMMON_COST = 15.0  # about once in three million words
# The three shares below, where nothing is counted, and how many observations that is worth.
USUAL_VALID, USUAL_CHANGED, USUAL_STRANGE, SHARE_PSEUDO_COUNT = 0.6, 0.15, 0.4, 10
NEW_TEXT_FACTOR = 1.5  # another text has more unseen words than a further page of the same
UNSEEN_TARGETS = 1000  # a pseudo-count of tokens, for the words that training lacks
LEXICON_SEARCH = Search(weight=0.6, width=24, margin=9.0, keep=10)
TARGET_SEARCH = Search(weight=0.6, width=8, margin=8.0, keep=3)
# The character models reach names and inflections.
CHARACTER_SEARCH = Search(weight=0.4, width=6, margin=5.0, keep=4)
TARGET_CHARACTER_SEARCH = Search(weight=0.3, width=4, margin=4.0, keep=3)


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


@dataclass(frozen=True)
class Proposer:
    """The noisy channel proper: an edit model, and models of the words that it may lead to."""

    language: ModernLanguage
    counts: Counts
    edits: EditModel
    target_characters: Automaton

    @classmethod
    def learn(
        cls, counts: Counts, alignments: Mapping[Pair, Alignment], language: ModernLanguage
    ) -> "Proposer":
        """Each distinct pair teaches spelling once. A pseudo-label does so by its posterior, but
        is never looked up."""
        targets = sorted(counts.targets)
        letters = (language.letters + Counter("".join(targets))).most_common(MODERN_LETTERS)
        weights = {pair: PSEUDO_LABEL_WEIGHT * p for pair, p in counts.pseudo_labels.items()}
        weights |= dict.fromkeys(counts.pairs, 1.0)
        edits = EditModel.learn(
            [(alignments[pair], weight) for pair, weight in weights.items()],
            "".join(sorted({" ", *(letter for letter, _ in letters)})),
        )
        return cls(language, counts, edits, ngram_model(encode(targets), CHARACTER_ORDER))

    def state(self) -> State:
        return {"edits": self.edits.state(), "characters": self.target_characters._asdict()}

    @classmethod
    def restored(cls, state: State, counts: Counts, language: ModernLanguage) -> "Proposer":
        edits, characters = EditModel.restored(state["edits"]), state["characters"]
        return cls(language, counts, edits, Automaton.restored(characters))

    @cached_property
    def target_words(self) -> Automaton:
        targets = sorted(self.counts.targets)
        counts = np.array([self.counts.targets[target] for target in targets], float)
        return trie(targets, np.log(counts.sum() + UNSEEN_TARGETS) - np.log(counts))

    @cached_property
    def valid_share(self) -> float:
        """Of the historical tokens, those that are common modern words as they stand."""
        words = self.counts.historical
        valid = self._are_common(list(words))
        return (np.dot(valid, list(words.values())) + USUAL_VALID * SHARE_PSEUDO_COUNT) / (
            sum(words.values()) + SHARE_PSEUDO_COUNT
        )

    @cached_property
    def valid_changed(self) -> float:
        """Of the distinct pairs whose source is such a word, those that change it all the same."""
        pairs = [] if self.counts.is_dictionary else list(self.counts.pairs)
        valid = self._are_common([source for source, _ in pairs])
        changed = np.dot(valid, [source != target for source, target in pairs])
        return (changed + USUAL_CHANGED * SHARE_PSEUDO_COUNT) / (valid.sum() + SHARE_PSEUDO_COUNT)

    def strangeness(self, words: Mapping[str, int]) -> float:
        """The share of these tokens that are neither seen nor modern, beyond what a new text of
        the training corpus would have."""
        seen, total = self.counts.historical, sum(words.values())
        unseen = {w: n for w, n in words.items() if w not in seen and w not in self.counts.sources}
        return self._uncommon(unseen) / max(1, total) - NEW_TEXT_FACTOR * self._usually_strange

    @cached_property
    def _usually_strange(self) -> float:
        """Good-Turing: the words that were seen once stand for those that never were."""
        seen = self.counts.historical
        once = {word: 1 for word, count in seen.items() if count == 1}
        return (self._uncommon(once) + USUAL_STRANGE * SHARE_PSEUDO_COUNT) / (
            sum(seen.values()) + SHARE_PSEUDO_COUNT
        )

    def _uncommon(self, words: Mapping[str, int]) -> float:
        return float(np.dot(~self._are_common(list(map(plain, words))), list(words.values())))

    def _are_common(self, words: list[str]) -> np.ndarray:
        return total_costs(self.language.words, encode(words)) < COMMON_COST

    def propose(self, words: list[str], extra: Mapping[str, list[str]]) -> Proposals:
        """With their spelling costs as the first features. `extra` adds candidates by word."""
        table, lattices = self.edits.prepare(words)
        seen = self.counts.targets_of
        found = [dict.fromkeys([w, plain(w), *seen.get(w, ()), *extra.get(w, ())]) for w in words]
        for automaton, search in (
            (self.language.words, LEXICON_SEARCH),
            (self.target_words, TARGET_SEARCH),
            (self.language.characters, CHARACTER_SEARCH),
            (self.target_characters, TARGET_CHARACTER_SEARCH),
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
        return proposals


def plain(word: str) -> str:
    """With s for ſ, and without ligatures: the same spelling in today's type."""
    return unicodedata.normalize("NFKC", word).strip() or word
