"""Which alphabet each task uses at each end of the model."""

from collections.abc import Sequence
from operator import itemgetter
from typing import NamedTuple

from histnorm.nn.packing import Alphabet

Symbols = Sequence[str]
Example = tuple[Symbols, Symbols]


class TaskAlphabets(NamedTuple):
    """One task's alphabets."""

    source: Alphabet  # of S
    fed_back: Alphabet  # of T
    output: Alphabet  # of P


def symbols_of(tasks: list[list[Example]]) -> list[list[list[str]]]:
    """Each task's source symbols and target symbols."""
    return [
        [sorted(set().union(*map(itemgetter(side), task))) for side in (0, 1)] for task in tasks
    ]


def vocabularies(symbols: list[list[list[str]]], sharing: str) -> list[TaskAlphabets]:
    """Joint alphabets start with the main task's symbols, which so keep their start values."""
    joint_source, joint_target = (
        Alphabet(symbol for task in symbols for symbol in task[side]) for side in (0, 1)
    )
    return [
        TaskAlphabets(
            joint_source if "S" in sharing else Alphabet(source),
            joint_target if "T" in sharing or "P" in sharing else Alphabet(target),
            joint_target if "P" in sharing else Alphabet(target),
        )
        for source, target in symbols
    ]
