"""Words of different lengths laid out step by step.

There is no padding, except in training on a GPU, where batches must repeat their shapes.
"""

from collections.abc import Iterable, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from histnorm.nn.device import upload

END = 0
START = 1
UNKNOWN = 2
SPECIAL_SYMBOLS = ("</s>", "<s>", "<unk>")
IGNORED = -100  # a gold symbol that `cross_entropy` skips


class Alphabet:
    """Numbers for symbols, after the special ones."""

    def __init__(self, symbols: Iterable[str]) -> None:
        self.symbols = list(dict.fromkeys([*SPECIAL_SYMBOLS, *symbols]))
        self.ids = {symbol: index for index, symbol in enumerate(self.symbols)}

    def __len__(self) -> int:
        return len(self.symbols)

    def encode(self, word: Iterable[str]) -> list[int]:
        return [self.ids.get(symbol, UNKNOWN) for symbol in word]


def common_length(words: Iterable[Sequence[int]]) -> int:
    """To pad to. It is even, which halves the number of shapes."""
    longest = max(map(len, words))
    return longest + longest % 2


def pad(words: list[list[int]], length: int, filler: int = END) -> list[list[int]]:
    return [word + [filler] * (length - len(word)) for word in words]


class Packing:
    """Words are ranked longest first, so those still running at a step are the first ranks.

    A packed tensor has the rows of step 0, then those of step 1, and so on. "in" and "vnd" are
    packed as v i n n d: `order` is [1, 0], `sizes` [2, 2, 1], and `rows` [1, 3, 0, 2, 4].
    """

    def __init__(self, lengths: Sequence[int], device: torch.device) -> None:
        length = np.asarray(lengths)
        self.order = np.argsort(-length, kind="stable")  # rank → word
        rank = np.argsort(self.order)
        sizes = (length[None, :] > np.arange(length.max())[:, None]).sum(1)
        offsets = np.cumsum(sizes) - sizes
        self.sizes: list[int] = sizes.tolist()  # words at each step

        word = np.repeat(np.arange(len(length)), length)
        ends = np.cumsum(length)
        step = np.arange(ends[-1]) - (ends - length)[word]
        self.rows = offsets[step] + rank[word]  # where each symbol goes, word after word
        self._symbols = np.argsort(self.rows)
        self.word_of_row = word[self._symbols]
        # Each row's predecessor, in a buffer that has the initial states before the packed rows.
        before = np.where(step > 0, offsets[step - 1] + len(length), 0) + rank[word]
        self.previous = upload(before[self._symbols], device)

    def pack(self, words: Iterable[Iterable[int]]) -> np.ndarray:
        return np.fromiter(chain.from_iterable(words), np.int64)[self._symbols]


class EncoderInput(Packing):
    """A packing with what a bidirectional LSTM needs on the device.

    `numbers` are the words' rows in the batch's dropout masks. Shorter words are padded to `steps`.
    """

    def __init__(
        self, words: list[list[int]], numbers: np.ndarray, device: torch.device, steps: int = 0
    ) -> None:
        length = np.array([len(word) for word in words])
        span = np.maximum(length, steps)
        words = pad(words, steps)
        super().__init__(span.tolist(), device)
        self.symbols = upload(self.pack(words), device)
        self.number_of_row = upload(numbers[self.word_of_row], device)
        self.number_of_rank = upload(numbers[self.order], device)
        first = np.cumsum(span) - span
        symbol = np.arange(len(self.rows))
        last = first + length - 1
        ends = np.repeat(last, span)
        mirrored = np.where(symbol <= ends, np.repeat(first, span) + ends - symbol, symbol)
        # For each row, the row of the symbol as far from the word's end as it is from the start.
        self.mirror = upload(self.rows[mirrored][self._symbols], device)
        self.last = upload(self.rows[last], device)  # the row of each word's last symbol


class Memory(NamedTuple):
    """Where the attended rows are. They lie word after word, by the decoder's ranks."""

    rows: Tensor  # [n]: 0 to n - 1
    owner: Tensor  # [n]: the word of each row
    slot: Tensor  # [n]: its place in a flattened [words, width] grid
    scored_slot: Tensor  # [n]: the same, but behind the grid for padding, which so gets no weight
    starts: Tensor  # [words]: each word's first row
    lengths: Tensor  # [words]: its rows without padding
    ends: list[int]  # after each word's last row
    width: int  # the longest word

    @classmethod
    def of(cls, lengths: np.ndarray, steps: int, device: torch.device) -> "Memory":
        spans = np.maximum(lengths, steps)
        ends = np.cumsum(spans)
        width = int(spans.max())
        starts = ends - spans
        rows = np.arange(ends[-1])
        owner = np.repeat(np.arange(len(spans)), spans)
        position = rows - starts[owner]
        slot = owner * width + position
        scored_slot = np.where(position < lengths[owner], slot, len(spans) * width)
        indices = rows, owner, slot, scored_slot, starts, lengths
        return cls._make((*(upload(array, device) for array in indices), ends.tolist(), width))

    def of_first(self, words: int) -> "Memory":
        n = self.ends[words - 1]
        by_row = self.rows[:n], self.owner[:n], self.slot[:n], self.scored_slot[:n]
        return Memory(*by_row, self.starts[:words], self.lengths, self.ends[:words], self.width)
