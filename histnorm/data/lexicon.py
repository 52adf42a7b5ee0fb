"""The modern words of a language."""

from bisect import bisect_left
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from histnorm.constants import NOUN_SHARE
from histnorm.data.bigrams import Bigrams

# The columns of Usage.neighbours: how a word changes the log-odds of what stands beside it.
MARK_AFTER, CAPITAL_AFTER, CAPITAL_BEFORE = range(3)


@dataclass(frozen=True, eq=False)
class Usage:
    """What running text and a dictionary tell. The first three have a value for each word."""

    counts: np.ndarray  # in the text
    lemma_frequencies: np.ndarray  # 0 where the dictionary lacks the word
    capitals: np.ndarray  # the share of its uses inside a sentence that have one, or NaN
    bigrams: Bigrams
    latin: np.ndarray  # for `is_latin`, since historical texts quote it
    neighbours: np.ndarray  # [words, 3]
    capital_after_comma: float  # how a comma changes the log-odds of a capital

    @cached_property
    def capitals_mark_names(self) -> bool:
        """Not in German, where every noun has one."""
        return bool(self.counts[self.capitals > 0.5].sum() < NOUN_SHARE * self.counts.sum())

    def arrays(self) -> dict[str, np.ndarray]:
        bigrams = {f"bigram_{name}": array for name, array in self.bigrams.state().items()}
        return bigrams | {
            "counts": self.counts,
            "lemma_frequencies": self.lemma_frequencies,
            "capitals": self.capitals,
            "latin_gaps": np.diff(self.latin, prepend=np.uint32(0)),
            "neighbours": self.neighbours,
            "capital_after_comma": np.array([self.capital_after_comma]),
        }

    @classmethod
    def from_arrays(cls, arrays: dict[str, np.ndarray]) -> "Usage":
        prefix = "bigram_"
        bigrams = {n.removeprefix(prefix): a for n, a in arrays.items() if n.startswith(prefix)}
        return cls(
            arrays["counts"],
            arrays["lemma_frequencies"],
            arrays["capitals"],
            Bigrams.restored(bigrams),
            np.cumsum(arrays["latin_gaps"], dtype=np.uint32),
            # Format 2 knows nothing of a word's neighbours.
            arrays.get("neighbours", np.zeros((len(arrays["counts"]), 3), np.float16)),
            float(arrays.get("capital_after_comma", [0.0])[0]),
        )


@dataclass(frozen=True, eq=False)
class Lexicon:
    """Sorted lower-case words. `listed` marks those from a word list rather than the web."""

    words: list[str] = field(default_factory=list)
    frequencies: np.ndarray = field(default_factory=lambda: np.zeros(0))  # 0 where unknown
    listed: np.ndarray = field(default_factory=lambda: np.zeros(0, bool))
    usage: Usage | None = None

    @classmethod
    def build(cls, frequencies: dict[str, float], listed: Iterable[str] = ()) -> "Lexicon":
        listed = set(listed)
        words = sorted(frequencies.keys() | listed)
        return cls(
            words,
            np.array([frequencies.get(word, 0.0) for word in words], np.float32),
            np.array([word in listed for word in words], bool),
        )

    def word_list(self) -> list[str]:
        """For systems that treat all words alike, and so suffer from the web's misspellings."""
        if not self.listed.any():
            return self.words
        return [self.words[index] for index in np.flatnonzero(self.listed)]

    def find(self, words: Iterable[str]) -> np.ndarray:
        """Each word's index, or -1."""
        known = self.words
        size = len(known)
        places = ((bisect_left(known, word), word) for word in words)
        return np.array([i if i < size and known[i] == word else -1 for i, word in places], int)

    def in_word_list(self, indices: np.ndarray) -> np.ndarray:
        """Whether `word_list` has the words that `find` found."""
        return (indices >= 0) & (self.listed[indices] if self.listed.any() else True)


class Prefixes:
    """Which characters can follow a prefix in a set of words; "" stands for the word's end."""

    def __init__(self, words: Iterable[str]) -> None:
        self._words = sorted(words)
        self._known: dict[str, frozenset[str]] = {}

    def following(self, prefix: str) -> frozenset[str]:
        if prefix not in self._known:
            found = set()
            words = self._words
            index = bisect_left(words, prefix)
            while index < len(words) and words[index].startswith(prefix):
                character = words[index][len(prefix) : len(prefix) + 1]
                found.add(character)
                after = chr(ord(character) + 1) if character else "\0"
                index = bisect_left(words, prefix + after, index)
            self._known[prefix] = frozenset(found)
        return self._known[prefix]
