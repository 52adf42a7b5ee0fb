"""Sentences of word pairs."""

from collections.abc import Iterable
from typing import NamedTuple

MAX_TOKEN_LENGTH = 64


class Pair(NamedTuple):
    source: str
    target: str


class CheckedPair(Pair):
    """One that a person ticked or corrected on a review sheet."""


class TickedPair(CheckedPair):
    """One that was ticked, and left as the model suggested it."""


Sentence = list[Pair]


def tokens(sentences: Iterable[Sentence]) -> list[Pair]:
    return [pair for sentence in sentences for pair in sentence]


def sources(sentences: Iterable[Sentence]) -> list[list[str]]:
    return [[pair.source for pair in sentence] for sentence in sentences]


def window(sentences: Iterable[Sentence], start: int, stop: int) -> list[Sentence]:
    """Tokens `start` to `stop`, with the sentence boundaries between them."""
    kept = []
    position = 0
    for sentence in sentences:
        part = sentence[max(0, start - position) : max(0, stop - position)]
        if part:
            kept.append(part)
        position += len(sentence)
    return kept


def chunk_starts(total: int, size: int) -> list[int]:
    """Where the ten chunks of a size start: end to end if they fit, else overlapping evenly."""
    if size > total:
        return []
    step = min(size, (total - size) // 9)
    return [chunk * step for chunk in range(10 if step else 1)]
