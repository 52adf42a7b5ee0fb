"""What a system tells a stack about its network."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple

from torch import Tensor, nn

from histnorm.nn.stack.adam import Weights
from histnorm.nn.stack.layout import Batch, Encoded

# Sizes are rounded up to these, so that few runs differ in them.
SYMBOL_BLOCK = 256
TASK_BLOCK = 4


@dataclass(frozen=True)
class Architecture(ABC):
    """Runs with equal architectures can share a stack."""

    settings: Any  # the system's own kind of `Schedule`
    precision: str
    symbols: int  # every alphabet is padded to this size
    tasks: int  # the copies that a slot has of each part

    source_parts: ClassVar[str]  # the letters of the parts that the source symbols go through
    target_parts: ClassVar[str]

    @abstractmethod
    def make_parts(self) -> dict[str, nn.Module]:
        """One of each part, by its letter. Their weights give the stack's their shapes."""

    @abstractmethod
    def compute_logits(self, weights: Weights, batch: Batch) -> Tensor:
        """[target rows, symbols]"""


class Stackable(NamedTuple):
    """One run's network."""

    architecture: Architecture
    parts: dict[str, list[nn.Module]]  # a module for each task, or one that they share
    encoders: Sequence[Callable[[list[Any]], Encoded]]  # of each task's examples
    output_sizes: list[int]  # of each task's alphabet


def round_up(sizes: Iterable[int], block: int) -> int:
    return math.ceil(max(sizes) / block) * block
