"""Dropout whose randomness comes with the batch.

The bits are drawn on the host from the run's own generator. So a run does not depend on others in
its process, a CUDA graph holds no random state, and a GPU gets the same masks as a CPU.
"""

import math

import numpy as np
import torch
from torch import Tensor

from histnorm.nn.device import upload

# For each mask, its shape for one word, and its rate.
MaskLayout = list[tuple[tuple[int, ...], float]]


def draw_noise(
    random: np.random.Generator, words: int, layout: MaskLayout, to: torch.device
) -> Tensor:
    """16 bits for each unit that may be dropped. They are packed as int64, like all of a batch."""
    units = words * sum(math.prod(shape) for shape, rate in layout if rate)
    return upload(random.bit_generator.random_raw(math.ceil(units / 4)).view(np.int64), to)


def dropout_masks(
    noise: Tensor | None, words: int, layout: MaskLayout, like: Tensor
) -> list[Tensor]:
    """A row for each word, which serves all of its time steps. Without noise, none drops a unit."""
    masks = []
    start = 0
    for shape, rate in layout:
        if noise is None or not rate:
            masks.append(like.new_ones(words, *shape))
            continue
        stop = start + words * math.prod(shape)
        bits = noise.view(torch.int16)[start:stop]  # uniform from -2**15 to 2**15
        start = stop
        kept = bits.view(words, *shape) >= math.floor(2**16 * (rate - 0.5))
        masks.append(kept.to(like.dtype).div_(1 - rate))
    return masks
