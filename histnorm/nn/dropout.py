"""Dropout whose randomness comes with the batch.

It is drawn on the host from the run's own generator. So a run does not depend on others in its
stack, a CUDA graph holds no random state, and a GPU gets the same masks as a CPU.
"""

import math
from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

# For each mask, its shape for one word, and its rate.
MaskLayout = list[tuple[tuple[int, ...], float]]
# For each mask, whether a unit is kept. A word's row serves all of its time steps.
Noise = Sequence[np.ndarray]


def draw_noise(random: np.random.Generator, words: int, layout: MaskLayout) -> Noise:
    """Spends 16 random bits on each unit that may be dropped."""
    units = words * sum(math.prod(shape) for shape, rate in layout if rate)
    bits = random.bit_generator.random_raw(math.ceil(units / 4)).view(np.int16)  # ±2**15
    noise = []
    for shape, rate in layout:
        if not rate:
            noise.append(np.ones((words, *shape), bool))
            continue
        count = words * math.prod(shape)
        noise.append(bits[:count].reshape(words, *shape) >= math.floor(2**16 * (rate - 0.5)))
        bits = bits[count:]
    return noise


def dropout_masks(
    noise: Noise | Sequence[Tensor], words: int, layout: MaskLayout, like: Tensor
) -> list[Tensor]:
    """The factors for the units. Without noise, none is dropped."""
    if not noise:
        return [like.new_ones(words, *shape) for shape, _ in layout]
    return [
        torch.as_tensor(kept).to(like).div_(1 - rate)
        for kept, (_, rate) in zip(noise, layout, strict=True)
    ]
