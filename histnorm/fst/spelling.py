"""The exact spelling costs of a candidate, over all ways to cut it and its word into segments."""

import numpy as np

from histnorm.constants import BEAM_MARGIN
from histnorm.fst.automata import Automaton, advance, starts_of
from histnorm.fst.compiled import in_place, inlined
from histnorm.fst.edits import (
    CHANNEL,
    COLUMNS,
    DIRECT,
    LORE,
    PRIOR,
    SEARCH,
    EditTable,
    Segmentations,
)

IMPOSSIBLE = 60.0  # the cost of a pair that no edits connect
JOINT = SEARCH  # in the result, this column has the cost in the joint model


def spelling_costs(
    table: EditTable, cuts: Segmentations, joint: Automaton, owner: np.ndarray, symbols: np.ndarray
) -> np.ndarray:
    """[candidate, column]: its best segmentation's cost by each column of the table, and the joint
    n-gram model's cost of the edits that are best by CHANNEL."""
    starts = starts_of(symbols)
    result = np.full((len(owner), COLUMNS), IMPOSSIBLE)
    shape = np.diff(cuts.first).max() + 1, np.diff(starts).max() + 1, COLUMNS
    chart = np.empty(shape), np.zeros(shape, np.int64), np.zeros(sum(shape), np.int64)
    _score_all(table, _by_initial(table), cuts, joint, owner, symbols, starts, chart, result)
    return result


def _by_initial(table: EditTable) -> tuple[np.ndarray, np.ndarray]:
    """Each segment's options, sorted by their outputs' first symbols; and those, or -1."""
    initials = np.append(table.outputs, 0)[table.output_first[:-1]]
    initials[np.diff(table.output_first) == 0] = -1
    order = np.lexsort((initials, np.repeat(np.arange(len(table.first) - 1), np.diff(table.first))))
    return order, initials[order]


@in_place
def _score_all(
    table: EditTable,
    by_initial: tuple[np.ndarray, np.ndarray],
    cuts: Segmentations,
    joint: Automaton,
    owner: np.ndarray,
    symbols: np.ndarray,
    starts: np.ndarray,
    chart: tuple[np.ndarray, np.ndarray, np.ndarray],
    result: np.ndarray,
) -> None:
    best, came_by, path = chart  # [read, written, column], [read, written, option and its read]
    for n, word in enumerate(owner):
        segments = cuts.segments[cuts.first[word] : cuts.first[word + 1]]
        candidate = symbols[starts[n] : starts[n + 1]]
        _fill(table, by_initial, segments, candidate, best, came_by)
        i, j = len(segments), len(candidate)
        if best[i, j, CHANNEL] == np.inf:
            continue
        for column in (CHANNEL, DIRECT):
            result[n, column] = best[i, j, column]
        for column in (PRIOR, LORE):
            result[n, column] = min(best[i, j, column], IMPOSSIBLE)
        start = _trace_back(table, came_by, i, j, path)
        result[n, JOINT] = _joint_cost(table, joint, path[start:])


@inlined
def _trace_back(table: EditTable, came_by: np.ndarray, i: int, j: int, path: np.ndarray) -> int:
    """Put the options on the best way to [i, j] at the end of `path`, and say where they start."""
    start = len(path)
    while i:
        start -= 1
        path[start] = option = came_by[i, j, 0]
        written = table.output_first[option + 1] - table.output_first[option]
        i, j = i - came_by[i, j, 1], j - written
    return start


@inlined
def _joint_cost(table: EditTable, joint: Automaton, options: np.ndarray) -> float:
    state, total = joint.start, 0.0
    for option in options:
        for index in range(table.edit_first[option], table.edit_first[option + 1]):
            state, cost = advance(joint, state, table.edits[index])
            total += cost
    return total + advance(joint, state, 0)[1]


@inlined
def _fill(
    table: EditTable,
    by_initial: tuple[np.ndarray, np.ndarray],
    segments: np.ndarray,
    candidate: np.ndarray,
    best: np.ndarray,
    came_by: np.ndarray,
) -> None:
    """Viterbi: best[i, j] is the cheapest way to read i symbols and write j."""
    best[: len(segments) + 1, : len(candidate) + 1] = np.inf
    best[0, 0] = 0
    for i in range(len(segments)):
        cheapest = np.inf
        for j in range(len(candidate)):
            cheapest = min(cheapest, best[i, j, CHANNEL])
        for j in range(len(candidate)):
            if best[i, j, CHANNEL] > cheapest + BEAM_MARGIN or best[i, j, CHANNEL] == np.inf:
                continue
            for read in range(int(i == 0), segments.shape[1]):
                if segments[i, read] >= 0:
                    step = i, j, read, np.int64(segments[i, read])
                    _relax(table, by_initial, step, -1, candidate, best, came_by)
                    _relax(table, by_initial, step, candidate[j], candidate, best, came_by)


@inlined
def _relax(
    table: EditTable,
    by_initial: tuple[np.ndarray, np.ndarray],
    step: tuple[int, int, int, int],
    initial: int,
    candidate: np.ndarray,
    best: np.ndarray,
    came_by: np.ndarray,
) -> None:
    """Try the segment's options whose outputs start with `initial`."""
    (options, initials), (i, j, read, segment) = by_initial, step
    high = table.first[segment + 1]
    for place in range(_first_from(initials, table.first[segment], high, initial), high):
        if initials[place] != initial:
            break
        option = options[place]
        end = _matched(table, option, candidate, j)
        if end < 0:
            continue
        to = best[i + read, end]
        if best[i, j, CHANNEL] + table.costs[option, CHANNEL] < to[CHANNEL]:
            to[CHANNEL] = best[i, j, CHANNEL] + table.costs[option, CHANNEL]
            came_by[i + read, end, 0], came_by[i + read, end, 1] = option, read
        for column in (DIRECT, PRIOR, LORE):
            to[column] = min(to[column], best[i, j, column] + table.costs[option, column])


@inlined
def _first_from(values: np.ndarray, low: int, high: int, wanted: int) -> int:
    while low < high and values[low] < wanted:
        middle = (low + high) >> 1
        low, high = (middle + 1, high) if values[middle] < wanted else (low, middle)
    return low


@inlined
def _matched(table: EditTable, option: int, candidate: np.ndarray, at: int) -> int:
    """Where the option's output ends in the candidate, or -1 if it does not stand there."""
    for index in range(table.output_first[option], table.output_first[option + 1]):
        if at == len(candidate) or table.outputs[index] != candidate[at]:
            return -1
        at += 1
    return at
