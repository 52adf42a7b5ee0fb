"""The spelling costs of a candidate, by the cheapest way to cut it and its word into segments.

The search finds a candidate by one mixed cost, and the ranker wants each kind of cost apart. So
each pair of word and candidate is aligned again, by the Viterbi algorithm. It is an edit distance
whose steps are the options of the edit table, such as "th" → "t".

The cell [read, written] of the chart has the cheapest way to turn the word's first `read` symbols
into the candidate's first `written`. It has one such cost for each column of the table.
"""

from typing import NamedTuple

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
NO_INITIAL = -1  # of an option that writes nothing


class Chart(NamedTuple):
    """It is made once for the longest pair, since the compiled loops allocate nothing."""

    costs: np.ndarray  # [read, written, column]
    last_option: np.ndarray  # [read, written]: the last step of the way that is best by CHANNEL
    last_read: np.ndarray  # [read, written]: how many symbols that step has read
    path: np.ndarray  # room for the options of one whole way


class ByInitial(NamedTuple):
    """The table's options, those of each segment sorted by the first symbol that they write."""

    options: np.ndarray
    initials: np.ndarray


def spelling_costs(
    table: EditTable, cuts: Segmentations, joint: Automaton, owner: np.ndarray, symbols: np.ndarray
) -> np.ndarray:
    """[candidate, column]: the cost of its best alignment by each column of the table.

    `symbols` are the candidates, and `owner` has the number of each one's word in `cuts`. The
    column JOINT is the cost that the n-gram model `joint` gives the edits that are best by CHANNEL.
    """
    starts = starts_of(symbols)
    longest_word = np.diff(cuts.first).max()
    longest_candidate = np.diff(starts).max()
    cells = (longest_word + 1, longest_candidate + 1)
    chart = Chart(
        costs=np.empty((*cells, COLUMNS)),
        last_option=np.zeros(cells, np.int64),
        last_read=np.zeros(cells, np.int64),
        path=np.zeros(longest_word + longest_candidate, np.int64),
    )
    result = np.full((len(owner), COLUMNS), IMPOSSIBLE)
    _score_all(table, _sort_by_initial(table), cuts, joint, owner, symbols, starts, chart, result)
    return result


def _sort_by_initial(table: EditTable) -> ByInitial:
    padded_outputs = np.append(table.outputs, 0)  # for a last option that writes nothing
    initials = padded_outputs[table.output_first[:-1]]
    initials[np.diff(table.output_first) == 0] = NO_INITIAL
    segment_of_option = np.repeat(np.arange(len(table.first) - 1), np.diff(table.first))
    options = np.lexsort((initials, segment_of_option))
    return ByInitial(options, initials[options])


@in_place
def _score_all(
    table: EditTable,
    by_initial: ByInitial,
    cuts: Segmentations,
    joint: Automaton,
    owner: np.ndarray,
    symbols: np.ndarray,
    starts: np.ndarray,
    chart: Chart,
    result: np.ndarray,
) -> None:
    for row, word in enumerate(owner):
        segments = cuts.segments[cuts.first[word] : cuts.first[word + 1]]
        candidate = symbols[starts[row] : starts[row + 1]]
        _fill(table, by_initial, segments, candidate, chart)
        costs = chart.costs[len(segments), len(candidate)]
        if costs[CHANNEL] == np.inf:
            continue
        result[row, CHANNEL] = costs[CHANNEL]
        result[row, DIRECT] = costs[DIRECT]
        result[row, PRIOR] = min(costs[PRIOR], IMPOSSIBLE)
        result[row, LORE] = min(costs[LORE], IMPOSSIBLE)
        start = _trace_back(table, chart, len(segments), len(candidate))
        result[row, JOINT] = _score_edits(table, joint, chart.path[start:])


@inlined
def _fill(
    table: EditTable,
    by_initial: ByInitial,
    segments: np.ndarray,
    candidate: np.ndarray,
    chart: Chart,
) -> None:
    """From each cell that is not far behind the best of its row, take every step that fits."""
    chart.costs[: len(segments) + 1, : len(candidate) + 1] = np.inf
    chart.costs[0, 0] = 0
    for read in range(len(segments)):
        cheapest = np.inf
        for written in range(len(candidate)):
            cheapest = min(cheapest, chart.costs[read, written, CHANNEL])
        shortest = 0 if read else 1  # nothing is inserted before the mark of the word's start
        for written in range(len(candidate)):
            cost = chart.costs[read, written, CHANNEL]
            if cost > cheapest + BEAM_MARGIN or cost == np.inf:
                continue
            for length in range(shortest, segments.shape[1]):
                segment = np.int64(segments[read, length])
                if segment < 0:
                    continue
                # An option can fit only if it writes nothing, or starts with the next symbol.
                step = (read, written, length, segment)
                _relax(table, by_initial, step, NO_INITIAL, candidate, chart)
                _relax(table, by_initial, step, candidate[written], candidate, chart)


@inlined
def _relax(
    table: EditTable,
    by_initial: ByInitial,
    step: tuple[int, int, int, int],
    initial: int,
    candidate: np.ndarray,
    chart: Chart,
) -> None:
    """Lower the costs of the cells that a segment's options with this initial lead to.

    `step` is the cell to start from, and the length and number of the segment.
    """
    read, written, length, segment = step
    source = chart.costs[read, written]
    stop = table.first[segment + 1]
    start = _bisect_left(by_initial.initials, initial, table.first[segment], stop)
    for place in range(start, stop):
        if by_initial.initials[place] != initial:
            break
        option = by_initial.options[place]
        end = _match_output(table, option, candidate, written)
        if end < 0:
            continue
        target = chart.costs[read + length, end]
        channel_cost = source[CHANNEL] + table.costs[option, CHANNEL]
        if channel_cost < target[CHANNEL]:
            target[CHANNEL] = channel_cost
            chart.last_option[read + length, end] = option
            chart.last_read[read + length, end] = length
        for column in (DIRECT, PRIOR, LORE):
            target[column] = min(target[column], source[column] + table.costs[option, column])


@inlined
def _bisect_left(values: np.ndarray, wanted: int, low: int, high: int) -> int:
    """As in the standard library, but it stops as soon as `low` is the answer."""
    while low < high and values[low] < wanted:
        middle = (low + high) >> 1
        if values[middle] < wanted:
            low = middle + 1
        else:
            high = middle
    return low


@inlined
def _match_output(table: EditTable, option: int, candidate: np.ndarray, at: int) -> int:
    """Where the option's output ends in the candidate, or -1 if it does not stand there."""
    for index in range(table.output_first[option], table.output_first[option + 1]):
        if at == len(candidate) or table.outputs[index] != candidate[at]:
            return -1
        at += 1
    return at


@inlined
def _trace_back(table: EditTable, chart: Chart, read: int, written: int) -> int:
    """Put the options on the best way to a cell at the end of the path. Returns their start."""
    start = len(chart.path)
    while read:
        option = chart.last_option[read, written]
        start -= 1
        chart.path[start] = option
        read -= chart.last_read[read, written]
        written -= table.output_first[option + 1] - table.output_first[option]
    return start


@inlined
def _score_edits(table: EditTable, joint: Automaton, options: np.ndarray) -> float:
    """The joint model's cost of the single edits that make up these options."""
    state = joint.start
    total = 0.0
    for option in options:
        for index in range(table.edit_first[option], table.edit_first[option + 1]):
            state, cost = advance(joint, state, table.edits[index])
            total += cost
    _, end_cost = advance(joint, state, 0)
    return total + end_cost
