"""Which examples each update sees. That is a function of the seed and the epoch alone."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any, NamedTuple, TypeVar

import numpy as np

from histnorm.nn.dropout import Noise
from histnorm.nn.layers import random_stream
from histnorm.nn.schedule import Schedule

T = TypeVar("T")


class Minibatch(NamedTuple):
    """One update's examples, with a list for each task, and the units that dropout keeps."""

    tasks: list[list[Any]]
    noise: Noise


def balanced_batches(
    main: Sequence[T], auxiliary: Sequence[Sequence[T]], schedule: Schedule, seed: int, epoch: int
) -> Iterator[list[list[T]]]:
    """One pass over `main`. Each batch has a list for it, then one for each auxiliary task.

    Every update sees every task, as in Bollmann et al. (2019, section 3).
    """
    order = random_stream(seed, f"order {epoch}").permutation(len(main)).tolist()
    starts = range(0, len(main), schedule.batch_size)
    size = schedule.auxiliary_batch_size
    drawn = [
        draw(task, len(starts) * size, epoch, seed, f"task {number}")
        for number, task in enumerate(auxiliary)
    ]
    for update, start in enumerate(starts):
        batch = [main[index] for index in order[start : start + schedule.batch_size]]
        yield [batch, *(task[update * size : (update + 1) * size] for task in drawn)]


def draw(items: Sequence[T], count: int, epoch: int, seed: int, name: str) -> list[T]:
    """This epoch's `count` items from an endless series of shuffles."""
    first, skip = divmod(epoch * count, len(items))
    rounds = range(first, first + (skip + count - 1) // len(items) + 1)
    order = np.concatenate([_shuffle(len(items), seed, f"{name} {r}") for r in rounds])
    return [items[index] for index in order[skip : skip + count].tolist()]


@lru_cache(maxsize=128)  # one shuffle of a large task lasts for many short epochs
def _shuffle(length: int, seed: int, name: str) -> np.ndarray:
    return random_stream(seed, name).permutation(length)
