"""Which words stand next to each other in a text. Only hashes and counts are kept.

Anyone can hash two words and look them up. So nothing is kept of a sequence that a user's own text
has only once, and its sentences cannot be put together again.
"""

import zlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np

from histnorm.constants import BIGRAM_PSEUDO_COUNT, COMMON_WORDS

# The parts of a word: all of it, its last two letters, its first, and its class, which is the word
# if it is one of the commonest and else its ending.
WORD, ENDING, INITIAL, CLASS = range(4)


class View(NamedTuple):
    """What is looked at in two neighbours. `number` is part of stored keys, and so must stay."""

    number: int
    left: int
    right: int


VIEWS = {
    "words": View(0, WORD, WORD),
    "word_initial": View(4, WORD, INITIAL),
    "classes": View(5, CLASS, CLASS),
}
TRIGRAMS = 6  # the number for three whole words, which are kept only if they recur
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
    def count(
        cls, sentences: Iterable[Sequence[str]], earlier: "Bigrams | None" = None
    ) -> "Bigrams":
        """Of a user's text, added to any earlier counts."""
        ids = {"": 0}
        text = np.fromiter((ids.setdefault(w, len(ids)) for s in sentences for w in (*s, "")), int)
        return cls.count_ids(list(ids), text, 0, earlier)

    @classmethod
    def count_ids(
        cls,
        words: list[str],
        text: np.ndarray,
        private_start: int,
        earlier: "Bigrams | None" = None,
    ) -> "Bigrams":
        """`text` has indices into `words`. Index 0 stands between sentences."""
        earlier = earlier or cls()
        commonest = np.argsort(-np.bincount(text)[1:], kind="stable")[:COMMON_WORDS] + 1
        common = earlier.common
        if not len(earlier.keys):
            common = np.sort(_hashes([words[index] for index in commonest]))
        parts = _parts(hash_words(words), common)
        tables = [
            (earlier.keys, earlier.counts),
            *_count_views(parts, text[:private_start], private=False),
            *_count_views(parts, text[private_start:], private=True),
            _count_trigrams(parts[WORD], text[:private_start]),
            _count_trigrams(parts[WORD], text[private_start:]),
        ]
        keys, counts = map(np.concatenate, zip(*tables, strict=True))
        return cls(*_sum_by_key(keys, counts), common)

    def pmi(
        self, words: np.ndarray, left: np.ndarray, right: np.ndarray, views: Iterable[str] = VIEWS
    ) -> dict[str, np.ndarray]:
        """For each view, the smoothed pointwise mutual information of words[left], words[right]:

        log((count(a b) + pseudo-count) / (count(a ·) count(· b) / count(· ·) + pseudo-count))

        `words` come from `hash_words`.
        """
        if not len(self.keys):
            return dict.fromkeys(views, np.zeros(len(left)))
        parts = _parts(words, self.common)
        scores = {}
        for name in views:
            view, left_part, right_part = VIEWS[name]
            a = parts[left_part]
            b = parts[right_part]
            total = max(1.0, self._find(_keys(view, ANY, ANY))[0])
            a_counts = self._find(_keys(view, a, ANY))
            b_counts = self._find(_keys(view, ANY, b))
            expected = a_counts[left] * b_counts[right] / total
            possible = np.flatnonzero(expected)
            observed = np.zeros(len(left))
            observed[possible] = self._find(_keys(view, a[left[possible]], b[right[possible]]))
            ratio = (observed + BIGRAM_PSEUDO_COUNT) / (expected + BIGRAM_PSEUDO_COUNT)
            scores[name] = np.log(ratio)
        return scores

    def find_phrases(self, *columns: np.ndarray) -> np.ndarray:
        """How often each row of two or three words occurs."""
        hashes = [column[:, WORD] for column in columns]
        return self._find(_trigram_keys(*hashes) if hashes[2:] else _keys(0, *hashes))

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
        lowest_keys = np.arange(2 ** (32 - shift), dtype=np.uint32) << shift
        return shift, np.searchsorted(self.keys, lowest_keys).astype(np.int32)

    def _find(self, keys: np.ndarray) -> np.ndarray:
        """The counts, or 0. Buckets are several times as fast as a binary search."""
        shift, starts = self._buckets
        found = np.zeros(len(keys))
        place = starts.take(keys >> shift)
        asked = np.arange(len(keys))
        while len(asked) and len(self.keys):
            there = self.keys.take(place, mode="clip")
            hit = np.flatnonzero(there == keys)
            found[asked[hit]] = self.counts.take(place[hit], mode="clip")
            going = np.flatnonzero((there < keys) & (place < len(self.keys)))
            place = place[going] + 1
            asked = asked[going]
            keys = keys[going]
        return found


def hash_words(words: list[str]) -> np.ndarray:
    """[word, part]: the parts that do not depend on a text's counts."""
    endings = [word[-2:] for word in words]
    initials = [word[:1] for word in words]
    return np.stack([_hashes(words), _hashes(endings), _hashes(initials)], 1)


def _count_views(
    parts: np.ndarray, text: np.ndarray, private: bool
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Keys and counts: for each view, the pairs, both marginals and the total."""
    inside = (text[:-1] > 0) & (text[1:] > 0)
    bigrams, times = np.unique(text[:-1][inside] << 32 | text[1:][inside], return_counts=True)
    for view, left, right in VIEWS.values():
        a = parts[left, bigrams >> 32]
        b = parts[right, bigrams & (2**32 - 1)]
        keys, counts = _sum_by_key(_keys(view, a, b), times)
        yield (keys[counts > 1], counts[counts > 1]) if private else (keys, counts)
        for sides in ((a, ANY), (ANY, b), (ANY, ANY)):
            yield _sum_by_key(np.broadcast_to(_keys(view, *sides), len(times)), times)


def _count_trigrams(hashes: np.ndarray, text: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    starts = np.flatnonzero((text[:-2] > 0) & (text[1:-1] > 0) & (text[2:] > 0))
    all_keys = _trigram_keys(*(hashes[text[starts + n]] for n in range(3)))
    keys, counts = _sum_by_key(all_keys, np.ones(len(starts)))
    return keys[counts > 1], counts[counts > 1]


def _trigram_keys(first: np.ndarray, second: np.ndarray, third: np.ndarray) -> np.ndarray:
    return _keys(TRIGRAMS, _keys(TRIGRAMS, first, second).astype(np.uint64), third)


def _hashes(texts: list[str]) -> np.ndarray:
    """They are never ANY."""
    encoded = "\0".join([*texts, ""]).replace("’", "'").encode(errors="replace").split(b"\0")
    return np.fromiter(map(zlib.crc32, encoded), np.uint64, len(texts)) + 1


def _parts(words: np.ndarray, common: np.ndarray) -> np.ndarray:
    """[part, word]"""
    whole, ending, initial = words.T
    is_common = np.append(common, ANY)[np.searchsorted(common, whole)] == whole
    return np.array([whole, ending, initial, np.where(is_common, whole << 1, ending << 1 | 1)])


def _keys(view: int, left: np.ndarray, right: np.ndarray) -> np.ndarray:
    mixed = (left << 8 | view + 1) * MULTIPLIERS[0] + right * MULTIPLIERS[1]
    return ((mixed ^ mixed >> 32) * MULTIPLIERS[2] >> 32).astype(np.uint32)


def _sum_by_key(keys: np.ndarray, counts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    distinct, places = np.unique(keys, return_inverse=True)
    return distinct, np.bincount(places, counts).astype(np.uint32)
