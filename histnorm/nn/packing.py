"""Words of different lengths laid out step by step, without padding."""

from collections.abc import Iterable, Sequence
from itertools import chain, repeat
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from histnorm.nn.device import upload

END = 0
START = 1
UNKNOWN = 2
SPECIAL_SYMBOLS = ("</s>", "<s>", "<unk>")


class Alphabet:
    """Numbers for symbols, after the special ones."""

    def __init__(self, symbols: Iterable[str]) -> None:
        self.symbols = list(dict.fromkeys([*SPECIAL_SYMBOLS, *symbols]))
        self.ids = {symbol: index for index, symbol in enumerate(self.symbols)}

    def __len__(self) -> int:
        return len(self.symbols)

    def encode(self, word: Iterable[str]) -> list[int]:
        return list(map(self.ids.get, word, repeat(UNKNOWN)))

    def encode_joined(self, words: Iterable[Iterable[str]], marker: int) -> np.ndarray:
        """One array for all words, each after the START marker or before the END marker."""
        symbols: list[str] = []
        for word in words:
            symbols += word
            symbols.append(SPECIAL_SYMBOLS[marker])
        if marker == START:
            symbols.insert(0, symbols.pop())
        return np.fromiter(map(self.ids.get, symbols, repeat(UNKNOWN)), np.int64, len(symbols))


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

    `numbers` are the words' rows in the batch's dropout masks.
    """

    def __init__(self, words: list[list[int]], numbers: np.ndarray, device: torch.device) -> None:
        length = np.array([len(word) for word in words])
        super().__init__(length.tolist(), device)
        self.symbols = upload(self.pack(words), device)
        self.number_of_row = upload(numbers[self.word_of_row], device)
        self.number_of_rank = upload(numbers[self.order], device)
        first = np.cumsum(length) - length
        last = first + length - 1
        mirrored = np.repeat(first + last, length) - np.arange(len(self.rows))
        # For each row, the row of the symbol as far from the word's end as it is from the start.
        self.mirror = upload(self.rows[mirrored][self._symbols], device)
        self.last = upload(self.rows[last], device)  # the row of each word's last symbol


class Memory(NamedTuple):
    """Where the attended rows are. They lie word after word, by the decoder's ranks."""

    rows: Tensor  # [n]: 0 to n - 1
    owner: Tensor  # [n]: the word of each row
    slot: Tensor  # [n]: its place in a flattened [words, width] grid
    starts: Tensor  # [words]: each word's first row
    ends: list[int]  # after each word's last row
    width: int  # the longest word

    @classmethod
    def of(cls, lengths: np.ndarray, device: torch.device) -> "Memory":
        ends = np.cumsum(lengths)
        width = int(lengths.max())
        starts = ends - lengths
        rows = np.arange(ends[-1])
        owner = np.repeat(np.arange(len(lengths)), lengths)
        slot = owner * width + rows - starts[owner]
        indices = rows, owner, slot, starts
        return cls._make((*(upload(array, device) for array in indices), ends.tolist(), width))

    def of_first(self, words: int) -> "Memory":
        n = self.ends[words - 1]
        by_row = self.rows[:n], self.owner[:n], self.slot[:n]
        return Memory(*by_row, self.starts[:words], self.ends[:words], self.width)
