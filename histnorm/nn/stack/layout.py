"""A stack's batch: the words of all runs, one after the other, with a row for each symbol.

Its arrays are made on the host. On the device they are padded with zeros, and a word of length
zero or a span of no rows makes every kernel do nothing. What the rows of padding hold is undefined.
"""

from collections.abc import Sequence
from itertools import accumulate, chain
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from histnorm.nn.dropout import Noise

Array: TypeAlias = Any  # numpy's on the host, and torch's on the device
TILE = 64  # rows that a kernel multiplies at a time
# The columns of a table of spans. A span is a range of rows or words that go through one copy.
FIRST, COUNT, COPY, STEPS = range(4)


class Encoded(NamedTuple):
    """Some examples in numbers, word after word."""

    source: np.ndarray
    source_lengths: list[int]
    fed_back: np.ndarray  # to a decoder
    gold: np.ndarray
    target_lengths: list[int]  # of both


class Group(NamedTuple):
    """The examples of one task of one run. Those of a run must be adjacent."""

    examples: Encoded
    slot: int
    copies: dict[str, int]  # of each part, by its letter
    output_size: int


class Route(NamedTuple):
    """The way of one side's rows through the copies of one part."""

    spans: Array  # all rows of each copy
    row_tiles: Array  # the same, cut to at most TILE
    word_tiles: Array  # for time loops; STEPS is the length of the tile's longest word


class Side(NamedTuple):
    """The source words, or the target words."""

    symbols: Array  # [rows]
    word_of_row: Array  # [rows]
    starts: Array  # [words]: each word's first row
    lengths: Array  # [words]
    steps: Array  # only its length counts, which is that of the longest word
    routes: dict[str, Route]


class Batch(NamedTuple):
    source: Side
    target: Side  # its symbols are those that a decoder is fed
    gold: Array  # [target rows]
    output_sizes: Array  # [target rows]: how many of the logits belong to the row's alphabet
    rows_of_slot: Array  # [slots, 2]: where each slot's target rows start and stop
    noise: list[Array]  # [words, ...] for each mask; none in validation


def lay_out(
    groups: list[Group], noise: list[Noise], slots: int, source_parts: str, target_parts: str
) -> Batch:
    """`noise` has that of each run, in the order of the groups."""
    columns = zip(*(group.examples for group in groups), strict=True)
    sources, source_lengths, fed_back, gold, target_lengths = columns
    rows = [len(symbols) for symbols in gold]  # of each group
    rows_of_slot: dict[int, list[int]] = {}
    for group, count, stop in zip(groups, rows, accumulate(rows), strict=True):
        rows_of_slot.setdefault(group.slot, [stop - count, 0])[1] = stop
    return Batch(
        source=_lay_out_side(sources, source_lengths, groups, source_parts),
        target=_lay_out_side(fed_back, target_lengths, groups, target_parts),
        gold=np.concatenate(gold),
        output_sizes=np.repeat([group.output_size for group in groups], rows),
        rows_of_slot=np.array([rows_of_slot.get(slot, [0, 0]) for slot in range(slots)]),
        noise=[np.concatenate(mask) for mask in zip(*noise, strict=True)],
    )


def _lay_out_side(
    symbols: Sequence[np.ndarray],
    lengths_by_group: Sequence[list[int]],
    groups: list[Group],
    parts: str,
) -> Side:
    lengths = np.fromiter(chain.from_iterable(lengths_by_group), np.int64)
    row_bounds = np.concatenate(([0], lengths.cumsum()))  # of each word
    word_bounds = np.array([0, *accumulate(map(len, lengths_by_group))])  # of each group
    routes = {}
    for part in parts:
        if part in groups[0].copies:
            copies = np.array([group.copies[part] for group in groups])
            routes[part] = _find_route(copies, word_bounds, row_bounds, lengths)
    word_of_row = np.arange(len(lengths)).repeat(lengths)
    steps = np.arange(lengths.max())
    return Side(np.concatenate(symbols), word_of_row, row_bounds[:-1], lengths, steps, routes)


def _find_route(
    copies: np.ndarray, word_bounds: np.ndarray, row_bounds: np.ndarray, lengths: np.ndarray
) -> Route:
    """Adjacent groups that have the same copy make one span."""
    is_bound = np.concatenate(([True], copies[1:] != copies[:-1], [True]))
    word_bounds = word_bounds[is_bound]
    copies = copies[is_bound[:-1]]
    spans = _make_spans(row_bounds[word_bounds], copies)
    word_tiles = _cut_into_tiles(_make_spans(word_bounds, copies))
    word_tiles[:, STEPS] = np.maximum.reduceat(lengths, word_tiles[:, FIRST])
    return Route(spans, _cut_into_tiles(spans), word_tiles)


def _make_spans(bounds: np.ndarray, copies: np.ndarray) -> np.ndarray:
    spans = np.ones((len(copies), 4), np.int64)
    spans[:, FIRST] = bounds[:-1]
    spans[:, COUNT] = bounds[1:] - bounds[:-1]
    spans[:, COPY] = copies
    return spans


def _cut_into_tiles(spans: np.ndarray) -> np.ndarray:
    pieces = (spans[:, COUNT] + TILE - 1) // TILE
    tiles = spans.repeat(pieces, axis=0)
    skipped = TILE * (np.arange(len(tiles)) - (pieces.cumsum() - pieces).repeat(pieces))
    tiles[:, FIRST] += skipped
    tiles[:, COUNT] = np.minimum(tiles[:, COUNT] - skipped, TILE)
    return tiles
