"""What the channel knows of the modern language, apart from the training pairs."""

from collections import Counter
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from histnorm.data.lexicon import Lexicon
from histnorm.fst.automata import Automaton, encode, ngram_model, trie
from histnorm.systems.base import State

CHARACTER_ORDER = 6  # of the character n-gram models
CHARACTER_MODEL_WORDS = 80_000  # the commonest, from which the language's is estimated
LETTER_COUNT_WORDS = 10_000  # the commonest, in which its letters are counted
UNCOUNTED_FREQUENCY = 3e-8  # added to each word's, so that a listed word has one
UNIFORM_WORDS = 100_000  # without frequencies, a short list is taken for part of so many words


@dataclass(frozen=True)
class ModernLanguage:
    """The lexicon as a trie with costs, and a character model for the words that it lacks."""

    lexicon: Lexicon
    words: Automaton
    characters: Automaton | None
    letters: Counter[str]

    def state(self) -> State:
        return {
            "characters": self.characters and self.characters._asdict(),
            "letters": self.letters,
        }

    @classmethod
    def restored(cls, state: State, lexicon: Lexicon, use_frequencies: bool) -> "ModernLanguage":
        return cls(
            lexicon,
            trie(lexicon.words, -np.log(_probabilities(lexicon, use_frequencies))),
            state["characters"] and Automaton.restored(state["characters"]),
            Counter(state["letters"]),
        )


@lru_cache(maxsize=1)  # folds and runs share it
def modern_language(lexicon: Lexicon, use_frequencies: bool) -> ModernLanguage:
    probabilities = _probabilities(lexicon, use_frequencies)
    shuffled = np.random.default_rng(0).permutation(len(probabilities))  # to break ties evenly
    commonest = shuffled[np.argsort(-probabilities[shuffled], kind="stable")]
    sample = [lexicon.words[index] for index in commonest[:CHARACTER_MODEL_WORDS]]
    return ModernLanguage(
        lexicon,
        trie(lexicon.words, -np.log(probabilities)),
        ngram_model(encode(sample), CHARACTER_ORDER) if sample else None,
        Counter("".join(sample[:LETTER_COUNT_WORDS])),
    )


def _probabilities(lexicon: Lexicon, use_frequencies: bool) -> np.ndarray:
    if use_frequencies and lexicon.frequencies.any():
        return lexicon.frequencies + UNCOUNTED_FREQUENCY
    return np.full(len(lexicon.words), 1 / max(len(lexicon.words), UNIFORM_WORDS))
