"""Layers whose start values depend only on the seed and the layer's name.

Two models therefore start alike wherever their shapes agree. Weights are stored [in, out].
"""

import math
import zlib

import numpy as np
import torch
from torch import Tensor, nn

from histnorm.nn.packing import EncoderInput
from histnorm.nn.products import affine
from histnorm.nn.recurrence import lstm


def random_stream(seed: int, name: str) -> np.random.Generator:
    return np.random.default_rng([seed, zlib.crc32(name.encode())])


def uniform(random: np.random.Generator, bound: float, *shape: int) -> nn.Parameter:
    return nn.Parameter(torch.from_numpy((random.random(shape, np.float32) * 2 - 1) * bound))


def glorot(inputs: int, outputs: int) -> float:
    return math.sqrt(6 / (inputs + outputs))


class Embedding(nn.Module):
    """A table [symbols, width]."""

    def __init__(self, symbols: int, width: int, random: np.random.Generator) -> None:
        super().__init__()
        self.weight = uniform(random, math.sqrt(3 / width), symbols, width)


class Linear(nn.Module):
    """[rows, inputs] → [rows, outputs]"""

    def __init__(self, inputs: int, outputs: int, random: np.random.Generator) -> None:
        super().__init__()
        self.weight = uniform(random, glorot(inputs, outputs), inputs, outputs)
        self.bias = nn.Parameter(torch.zeros(outputs))

    def forward(self, x: Tensor) -> Tensor:
        return affine(x, self.weight, self.bias)


class LstmWeights(nn.Module):
    """`stack` is (directions,) or (); `fed_back` is the width of the recurrent input."""

    def __init__(
        self,
        stack: tuple[int, ...],
        inputs: int,
        fed_back: int,
        width: int,
        random: np.random.Generator,
    ) -> None:
        super().__init__()
        self.input = uniform(random, glorot(inputs, width), *stack, inputs, 4 * width)
        self.recurrent = uniform(random, glorot(width, width), *stack, fed_back, 4 * width)
        bias = torch.zeros(*stack, 4 * width)
        bias[..., width : 2 * width] = 1  # the forget gate starts open
        self.bias = nn.Parameter(bias)


class Encoder(LstmWeights):
    """An LSTM in one or two directions, whose states are `width` wide together."""

    def __init__(
        self, inputs: int, width: int, directions: int, random: np.random.Generator
    ) -> None:
        each = width // directions
        super().__init__((directions,), inputs, each, each, random)

    def forward(
        self, x: Tensor, words: EncoderInput, input_mask: Tensor, state_mask: Tensor
    ) -> tuple[Tensor, Tensor]:
        """Returns the packed states [rows, width], and the final h and c [2, words, width].

        x           [rows, inputs]                             packed, as `words` says
        input_mask  [batch, directions, inputs]                the dropout on x
        state_mask  [batch, directions, width / directions]    the dropout on h
        """
        both_ways = len(self.bias) == 2
        # The backward direction reads each word mirrored: [directions, rows, inputs]
        x = torch.stack((x, x.index_select(0, words.mirror))) if both_ways else x[None]
        x = x * input_mask.index_select(0, words.number_of_row).transpose(0, 1)
        gates = affine(x, self.input, self.bias[:, None])  # [directions, rows, 4 × each]
        mask = state_mask.index_select(0, words.number_of_rank).transpose(0, 1)
        initial = mask.new_zeros(2, *mask.shape)
        h, c = lstm(gates, self.recurrent, initial, mask, words)  # [directions, rows, each]
        # [2, directions, words, each]
        final = torch.stack((h.index_select(1, words.last), c.index_select(1, words.last)))
        states = torch.cat((h[0], h[1].index_select(0, words.mirror)), 1) if both_ways else h[0]
        return states, final.transpose(1, 2).flatten(2)
