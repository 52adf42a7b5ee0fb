"""Which words stand next to each other in a text. Only hashes and counts are kept."""

import zlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

# The parts of a word: all of it, its last two letters, its first, and its class, which is the word
# if it is one of the commonest and else its ending.
WORD, ENDING, INITIAL, CLASS = range(4)
COMMON_WORDS = 300
# What is looked at in the left word and in the right word of two neighbours.
VIEWS = {
    "words": (WORD, WORD),
    "word_ending": (WORD, ENDING),
    "ending_word": (ENDING, WORD),
    "endings": (ENDING, ENDING),
    "word_initial": (WORD, INITIAL),
    "classes": (CLASS, CLASS),
}
PSEUDO_COUNT = 0.7  # added to both the observed and the expected count
ANY = np.zeros(1, np.uint64)  # in place of a part's hash, it asks for a marginal count
# Odd multipliers that spread a view's number and two hashes over the bits of a key.
MULTIPLIERS = np.array([0x9E3779B97F4A7C15, 0xC2B2AE3D27D4EB4F, 0x165667B19E3779F9], np.uint64)


@dataclass(frozen=True, eq=False)
class Bigrams:
    """Sorted 32-bit keys, each for a view and its two parts, and their counts."""

    keys: np.ndarray = field(default_factory=lambda: np.zeros(0, np.uint32))
    counts: np.ndarray = field(default_factory=lambda: np.zeros(0, np.uint32))
    common: np.ndarray = field(default_factory=lambda: np.zeros(0, np.uint64))  # words' hashes

    @classmethod
    def count(cls, sentences: Iterable[Sequence[str]]) -> "Bigrams":
        ids = {"": 0}
        text = np.fromiter((ids.setdefault(w, len(ids)) for s in sentences for w in (*s, "")), int)
        return cls.count_ids(list(ids), text)

    @classmethod
    def count_ids(cls, words: list[str], text: np.ndarray) -> "Bigrams":
        """`text` has indices into `words`. Index 0 stands between sentences."""
        inside = (text[:-1] > 0) & (text[1:] > 0)
        distinct, times = np.unique(text[:-1][inside] << 32 | text[1:][inside], return_counts=True)
        commonest = np.argsort(-np.bincount(text)[1:], kind="stable") + 1
        common = np.sort(_hashes([words[index] for index in commonest[:COMMON_WORDS]]))
        parts, keys, counts = _parts(words, common), [], []
        for view, (left, right) in enumerate(VIEWS.values()):
            a, b = parts[left, distinct >> 32], parts[right, distinct & (2**32 - 1)]
            for sides in ((a, b), (a, ANY), (ANY, b), (ANY, ANY)):
                summed = _summed(np.broadcast_to(_keys(view, *sides), len(times)), times)
                keys.append(summed[0])
                counts.append(summed[1])
        return cls(*_summed(np.concatenate(keys), np.concatenate(counts)), common)

    def pmi(self, words: list[str], left: np.ndarray, right: np.ndarray) -> dict[str, np.ndarray]:
        """For each view, the smoothed pointwise mutual information of words[left], words[right]:

        log((count(a b) + PSEUDO_COUNT) / (count(a ·) count(· b) / count(· ·) + PSEUDO_COUNT))
        """
        if not len(self.keys):
            return dict.fromkeys(VIEWS, np.zeros(len(left)))
        parts, scores = _parts(words, self.common), {}
        for view, (name, sides) in enumerate(VIEWS.items()):
            a, b = parts[sides[0]], parts[sides[1]]
            total = max(1.0, self._find(_keys(view, ANY, ANY))[0])
            a_counts, b_counts = self._find(_keys(view, a, ANY)), self._find(_keys(view, ANY, b))
            expected = a_counts[left] * b_counts[right] / total
            observed, possible = np.zeros(len(left)), np.flatnonzero(expected)
            observed[possible] = self._find(_keys(view, a[left[possible]], b[right[possible]]))
            scores[name] = np.log((observed + PSEUDO_COUNT) / (expected + PSEUDO_COUNT))
        return scores

    def state(self) -> dict[str, np.ndarray]:
        """The gaps between keys compress far better than the keys."""
        return {
            "gaps": np.diff(self.keys, prepend=np.uint32(0)),
            "counts": self.counts,
            "common": self.common,
        }

    @classmethod
    def restored(cls, state: dict[str, np.ndarray]) -> "Bigrams":
        return cls(np.cumsum(state["gaps"], dtype=np.uint32), state["counts"], state["common"])

    @cached_property
    def _buckets(self) -> tuple[int, np.ndarray]:
        """A shift that leaves a key's top bits, and where the keys with each such prefix start."""
        shift = 32 - max(1, len(self.keys).bit_length())
        sizes = np.bincount(self.keys >> shift, minlength=2 ** (32 - shift))
        return shift, np.concatenate(([0], np.cumsum(sizes))).astype(np.int32)

    def _find(self, keys: np.ndarray) -> np.ndarray:
        """The counts, or 0. Buckets are several times as fast as a binary search."""
        (shift, starts), found = self._buckets, np.zeros(len(keys))
        place, asked = starts.take(keys >> shift), np.arange(len(keys))
        while len(asked) and len(self.keys):
            there = self.keys.take(place, mode="clip")
            hit = np.flatnonzero(there == keys)
            found[asked[hit]] = self.counts.take(place[hit], mode="clip")
            going = np.flatnonzero((there < keys) & (place < len(self.keys)))
            place, asked, keys = place[going] + 1, asked[going], keys[going]
        return found


def _hashes(texts: list[str]) -> np.ndarray:
    """They are never ANY."""
    encoded = "\0".join([*texts, ""]).replace("’", "'").encode(errors="replace").split(b"\0")
    return np.fromiter(map(zlib.crc32, encoded), np.uint64, len(texts)) + 1


def _parts(words: list[str], common: np.ndarray) -> np.ndarray:
    """[part, word]"""
    whole, ending = _hashes(words), _hashes([word[-2:] for word in words])
    classes = np.where(np.isin(whole, common), whole << 1, ending << 1 | 1)
    return np.array([whole, ending, _hashes([word[:1] for word in words]), classes])


def _keys(view: int, left: np.ndarray, right: np.ndarray) -> np.ndarray:
    mixed = (left << 8 | view + 1) * MULTIPLIERS[0] + right * MULTIPLIERS[1]
    return ((mixed ^ mixed >> 32) * MULTIPLIERS[2] >> 32).astype(np.uint32)


def _summed(keys: np.ndarray, counts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    distinct, places = np.unique(keys, return_inverse=True)
    return distinct, np.bincount(places, counts).astype(np.uint32)
