"""What the channel knows of the modern language, apart from the training pairs."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from histnorm.constants import (
    CHARACTER_ORDER,
    COMMON_COST,
    LEAST_SHARE,
    LIST_TOKENS,
    RAREST_SHARE,
    SAMPLED_WORDS,
)
from histnorm.data.lexicon import Lexicon
from histnorm.fst.automata import Automaton, encode, ngram_model, total_costs, trie
from histnorm.systems.base import State
from histnorm.systems.channel.elisions import Elisions


@dataclass(frozen=True)
class ModernLanguage:
    """The lexicon as a trie with costs, and a character model for the words that it lacks."""

    lexicon: Lexicon
    words: Automaton
    characters: Automaton | None
    alphabet: str  # without the letters that only the web's strays have
    use_frequencies: bool

    @cached_property
    def text_tokens(self) -> int:
        return int(self.lexicon.usage.counts.sum()) if self.lexicon.usage else 0

    @cached_property
    def has_frequencies(self) -> bool:
        return self.use_frequencies and bool(self.text_tokens or self.lexicon.frequencies.any())

    def word_costs(self, words: list[str]) -> np.ndarray:
        """Infinite where the lexicon lacks a word, and it is no listed word with a clitic."""
        costs = self._trie_costs(words)
        elided = [n for n, word in enumerate(words) if "'" in word] if self.text_tokens else []
        if elided:
            joined = self.elisions.costs([words[n] for n in elided], self._trie_costs)
            costs[elided] = np.minimum(costs[elided], joined)
        return costs

    def _trie_costs(self, words: list[str]) -> np.ndarray:
        return total_costs(self.words, encode(words))

    @cached_property
    def elisions(self) -> Elisions:
        return Elisions.learn(
            self.lexicon.words, _probabilities(self.lexicon, self.use_frequencies)
        )

    def are_common(self, words: list[str]) -> np.ndarray:
        return self.word_costs(words) < (COMMON_COST if self.has_frequencies else np.inf)

    def is_proper_word(self, word: str) -> bool:
        """Whether more than the web vouches for it."""
        indices = self.lexicon.find([word])
        usage = self.lexicon.usage
        if usage and indices[0] >= 0 and usage.lemma_frequencies[indices[0]]:
            return True
        return bool(self.lexicon.words and self.lexicon.in_word_list(indices)[0])

    @cached_property
    def commonest(self) -> list[str]:
        return _commonest(self.lexicon, _probabilities(self.lexicon, self.use_frequencies))

    @cached_property
    def commonest_by_initial(self) -> dict[str, str]:
        """Each on a line of its own, for a pattern to search."""
        words = defaultdict(list)
        for word in filter(str.isalpha, self.commonest):
            words[word[0]].append(word)
        return {initial: "\n".join(found) for initial, found in words.items()}

    def draw_words(self, count: int, random: np.random.Generator) -> list[str]:
        """As often as running text has them. Edited text is preferred to the web's lists."""
        cumulative = self._cumulative_frequencies
        indices = np.searchsorted(cumulative, random.random(count) * cumulative[-1])
        return [self.lexicon.words[index] for index in indices.tolist()]

    @cached_property
    def _cumulative_frequencies(self) -> np.ndarray:
        if self.lexicon.usage and self.text_tokens and self.use_frequencies:
            return np.cumsum(self.lexicon.usage.counts)
        return np.cumsum(_probabilities(self.lexicon, self.use_frequencies), dtype=float)

    def state(self) -> State:
        characters = self.characters and self.characters._asdict()
        return {"characters": characters, "alphabet": self.alphabet}

    @classmethod
    def restored(cls, state: State, lexicon: Lexicon, use_frequencies: bool) -> "ModernLanguage":
        return cls(
            lexicon,
            trie(lexicon.words, -np.log(_probabilities(lexicon, use_frequencies))),
            state["characters"] and Automaton.restored(state["characters"]),
            state["alphabet"],
            use_frequencies,
        )


@lru_cache(maxsize=1)  # folds and runs share it
def learn_language(lexicon: Lexicon, use_frequencies: bool) -> ModernLanguage:
    probabilities = _probabilities(lexicon, use_frequencies)
    sample = _commonest(lexicon, probabilities)
    return ModernLanguage(
        lexicon,
        trie(lexicon.words, -np.log(probabilities)),
        ngram_model(encode(sample), CHARACTER_ORDER) if sample else None,
        find_alphabet(sample),
        use_frequencies,
    )


def find_alphabet(words: list[str]) -> str:
    """The characters that at least one word in a thousand has."""
    counts = Counter("".join(words))
    return "".join(sorted(c for c, count in counts.items() if count >= LEAST_SHARE * len(words)))


def _commonest(lexicon: Lexicon, probabilities: np.ndarray) -> list[str]:
    shuffled = np.random.default_rng(0).permutation(len(probabilities))  # to break ties evenly
    order = shuffled[np.argsort(-probabilities[shuffled], kind="stable")]
    return [lexicon.words[index] for index in order[:SAMPLED_WORDS]]


def _probabilities(lexicon: Lexicon, use_frequencies: bool) -> np.ndarray:
    frequencies = lexicon.frequencies
    usage = lexicon.usage
    if usage:
        worth = LIST_TOKENS * frequencies.any()
        frequencies = (worth * frequencies + usage.counts) / max(1, worth + usage.counts.sum())
    # A short list is taken for a part of the language.
    uniform = 1 / max(len(lexicon.words), SAMPLED_WORDS)
    if not (use_frequencies and frequencies.any()):
        return np.full(len(lexicon.words), uniform)
    if usage:  # no form is made common by its lemma alone
        frequencies += np.minimum(LEAST_SHARE * usage.lemma_frequencies, 2 / LIST_TOKENS)
    return frequencies + RAREST_SHARE * uniform
