"""A text's tokens, as arrays.

A *type* is a distinct word of the text. A *reading* is one of a type's candidates. Each type's
first reading is the word itself, in plain letters, however unlikely that is.
"""

from typing import NamedTuple

import numpy as np

from histnorm.systems.text import Cue, Text

FIXED_POINT = 2**20  # sums of integers do not depend on where in a batch they start
ALL = slice(None)


class Types(NamedTuple):
    """Each array has a value for each type. The first five are from its `Analysis`."""

    analysis: np.ndarray
    cost: np.ndarray
    modern_cost: np.ndarray
    verbatim_cost: np.ndarray
    is_taught: np.ndarray
    length: np.ndarray  # in letters
    size: np.ndarray  # how many readings it has
    best_rank: np.ndarray  # which of them is the likeliest
    mass: np.ndarray  # the probability that any of them is right
    latin: np.ndarray  # the evidence that it is Latin
    hand_row: np.ndarray  # where `Hands` has counted it


class Readings(NamedTuple):
    """Each array has a value for each reading. Those of one type stand together."""

    word: np.ndarray
    share: np.ndarray  # of its type's mass
    lore_cost: np.ndarray  # see `Analysis`; infinite if lore does not lead to it
    entry: np.ndarray  # into the lexicon, or -1
    hashes: np.ndarray  # for `Bigrams`
    hand_row: np.ndarray  # where `Hands` has counted it, as a pair with its type


class Tokens:
    """`type_numbers` has the place in `types` of each word and each join of the text."""

    def __init__(
        self, text: Text, type_numbers: dict[str, int], types: Types, readings: Readings
    ) -> None:
        self.text = text
        self.type_numbers = type_numbers
        self.types = types
        self.readings = readings
        self.type = np.fromiter(map(type_numbers.get, text.words), int, len(text.words))
        self.first = np.cumsum(types.size) - types.size  # [types], into the readings
        self.best = self.first + types.best_rank  # likewise
        self._cues = np.array(text.cues)

    def __len__(self) -> int:
        return len(self.type)

    @property
    def have_alternatives(self) -> np.ndarray:
        return self.types.size[self.type] > 1

    def have(self, cue: Cue) -> np.ndarray:
        return (self._cues & cue) > 0

    def sum_around(
        self, values: np.ndarray, width: int, boundary: Cue, places: np.ndarray | slice = ALL
    ) -> np.ndarray:
        """For each token, the sum over those within `width` of it, and not beyond a boundary."""
        sums = np.zeros((len(values) + 1, *values.shape[1:]), np.int64)
        np.cumsum((values * FIXED_POINT).astype(np.int64), 0, out=sums[1:])
        start, stop = self.window(width, boundary)
        return (sums[stop[places]] - sums[start[places]]) / FIXED_POINT

    def window(self, width: int, boundary: Cue) -> tuple[np.ndarray, np.ndarray]:
        is_first = self.have(boundary)
        edges = np.append(np.flatnonzero(is_first), len(self))
        part = np.cumsum(is_first) - 1
        at = np.arange(len(self))
        return np.maximum(at - width, edges[part]), np.minimum(at + width + 1, edges[part + 1])
