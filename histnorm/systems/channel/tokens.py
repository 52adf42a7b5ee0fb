"""A text's tokens with their analyses, as arrays."""

from collections.abc import Mapping

import numpy as np

from histnorm.constants import LEAST_SHARE
from histnorm.data.lexicon import Lexicon
from histnorm.systems.base import distinct
from histnorm.systems.channel.candidates import plain
from histnorm.systems.channel.ranker import Analysis
from histnorm.systems.text import Cue, Text

FIXED_POINT = 2**20  # sums of integers do not depend on where in a batch they start
ALL = slice(None)


class Tokens:
    """A *type* is a distinct word of the text. A *reading* is one of a type's candidates.

    Each type's first reading is the word itself, in plain letters, however unlikely that is.
    """

    def __init__(self, text: Text, analyses: Mapping[str, Analysis], lexicon: Lexicon) -> None:
        self.text = text
        self.types = distinct([*text.words, *(join.word for join in text.joins)])
        self.type_numbers = {word: number for number, word in enumerate(self.types)}
        self.type = np.fromiter(map(self.type_numbers.get, text.words), int, len(text.words))
        self.analyses = [analyses[word] for word in self.types]
        costs = np.array([analysis[1:] for analysis in self.analyses])
        self.cost, self.modern_cost, self.verbatim_cost = costs.T  # [types]
        self._cues = np.array(text.cues)
        self._lay_out_readings()
        words = distinct(self.readings)
        entries = dict(zip(words, lexicon.find(words).tolist(), strict=True))
        self.entries = np.fromiter(map(entries.get, self.readings), int)  # into the lexicon, or -1

    def __len__(self) -> int:
        return len(self.type)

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

    def _lay_out_readings(self) -> None:
        self.readings: list[str] = []
        confidences: list[float] = []
        sizes = []
        for word, analysis in zip(self.types, self.analyses, strict=True):
            least = LEAST_SHARE * analysis.ranking[0].confidence
            same = plain(word)
            found = {same: 0.0} | {c: p for c, p in analysis.ranking if p >= least or c == same}
            self.readings += found
            confidences += found.values()
            sizes.append(len(found))
        self.sizes = np.array(sizes)  # [types]
        self.first = np.cumsum(sizes) - self.sizes  # [types], into the readings
        owner = np.repeat(np.arange(len(sizes)), sizes)
        confidence = np.maximum(confidences, LEAST_SHARE**4)
        self.mass = np.add.reduceat(confidence, self.first)  # [types]: that any reading is right
        self.share = confidence / self.mass[owner]  # [readings]
        self.best = np.lexsort((-confidence, owner))[self.first]  # [types], into the readings
