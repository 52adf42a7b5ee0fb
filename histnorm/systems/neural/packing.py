"""Words of different lengths laid out step by step, with no padding."""

from collections.abc import Iterable, Sequence
from itertools import chain

import numpy as np
import torch

from histnorm.systems.neural.device import upload

END, START, UNKNOWN = 0, 1, 2
SPECIAL_SYMBOLS = ("</s>", "<s>", "<unk>")


class Alphabet:
    def __init__(self, symbols: Iterable[str]) -> None:
        self.symbols = list(dict.fromkeys([*SPECIAL_SYMBOLS, *symbols]))
        self.ids = {symbol: index for index, symbol in enumerate(self.symbols)}

    def __len__(self) -> int:
        return len(self.symbols)

    def encode(self, word: Iterable[str]) -> list[int]:
        return [self.ids.get(symbol, UNKNOWN) for symbol in word]


class Packing:
    """Words are ranked longest first, so those still running at a step are the first ranks.

    A packed tensor has the rows of step 0, then those of step 1, and so on.
    """

    def __init__(self, lengths: Sequence[int], device: torch.device) -> None:
        length = np.asarray(lengths)
        self.order = np.argsort(-length, kind="stable")  # rank → word
        rank = np.argsort(self.order)
        sizes = (length[None, :] > np.arange(length.max())[:, None]).sum(1)
        offsets = np.cumsum(sizes) - sizes
        self.sizes: list[int] = sizes.tolist()  # words at each step
        self.device = device

        word = np.repeat(np.arange(len(length)), length)
        ends = np.cumsum(length)
        step = np.arange(ends[-1]) - (ends - length)[word]
        self.rows = offsets[step] + rank[word]  # where each symbol goes, word after word
        self._symbols = np.argsort(self.rows)
        self.word_of_row = word[self._symbols]
        self.last_rows = self.rows[ends - 1]
        self.mirrored_rows = (offsets[length[word] - 1 - step] + rank[word])[self._symbols]
        # Each row's predecessor, in a buffer that has the initial states before the packed rows.
        before = np.where(step > 0, offsets[step - 1] + len(length), 0) + rank[word]
        self.previous = upload(before[self._symbols], device)

    def pack(self, words: Iterable[Iterable[int]]) -> np.ndarray:
        return np.fromiter(chain.from_iterable(words), np.int64)[self._symbols]


class Reading(Packing):
    """A packing with what a bidirectional LSTM needs on the device.

    `numbers` are the words' rows in the batch's dropout masks.
    """

    def __init__(self, words: list[list[int]], numbers: np.ndarray, device: torch.device) -> None:
        super().__init__([len(word) for word in words], device)
        self.symbols = upload(self.pack(words), device)
        self.number_of_row = upload(numbers[self.word_of_row], device)
        self.number_of_rank = upload(numbers[self.order], device)
        self.mirror = upload(self.mirrored_rows, device)
        self.last = upload(self.last_rows, device)
