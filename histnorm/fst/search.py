"""Finding candidates for historical words: a beam search over their edits and an automaton.

A word is read from left to right. A *hypothesis* has read it up to some position, and has written
the start of a modern word. To extend it, the search takes a segment of the word that starts at that
position, and writes one of the segment's options from the edit table. That costs the option's
spelling cost, and what the automaton charges for the symbols written. So "vn" may become "un" or
"vn", and a trie of German words ends the second at once.

Each position has a *beam*: a few slots for the cheapest hypotheses that have read so far. The
hypotheses in the last beam are the word's candidates.

The compiled loops allocate nothing, so all their arrays are made beforehand, and serve every word.
"""

from typing import NamedTuple

import numpy as np

from histnorm.fst.automata import Automaton, advance, onward_symbols, symbol_bit
from histnorm.fst.compiled import in_place, inlined
from histnorm.fst.edits import SEARCH, EditTable, Segmentations

INSERTIONS = 2  # in a row, apart from those inside a segment
EXTRA_SYMBOLS = 7  # an output has at most so many more than twice its word's
HASH_BASE = 1000003  # of the rolling hash by which equal outputs are recognized


class Search(NamedTuple):
    """How widely to search one automaton."""

    weight: float  # of the automaton's cost, beside the spelling cost
    width: int  # slots in a beam
    margin: float  # how far a hypothesis may fall behind the best one at its position
    keep: int  # outputs for each word


class Beams(NamedTuple):
    """The hypotheses of one word. The first six arrays are indexed by [position, slot]."""

    costs: np.ndarray  # infinite in an empty slot
    states: np.ndarray  # of the automaton
    outputs: np.ndarray  # [position, slot, symbol]: what has been written
    lengths: np.ndarray  # of the outputs
    hashes: np.ndarray  # of the outputs
    may_insert: np.ndarray  # false once its insertions have been tried
    bounds: np.ndarray  # [position]: the cost that a hypothesis must beat to enter
    order: np.ndarray  # [slot]: the slots of the current position, cheapest first
    draft: np.ndarray  # [symbol]: the output that is being extended


def best_outputs(
    table: EditTable, cuts: Segmentations, automaton: Automaton, search: Search
) -> tuple[np.ndarray, np.ndarray]:
    """All words' outputs, each ending in 0, and their number by word."""
    word_lengths = np.diff(cuts.first)
    output_limits = 2 * word_lengths + EXTRA_SYMBOLS
    positions = word_lengths.max() + 1
    shape = (positions, search.width)
    beams = Beams(
        costs=np.empty(shape),
        states=np.zeros(shape, np.int64),
        outputs=np.zeros((*shape, output_limits.max()), np.int32),
        lengths=np.zeros(shape, np.int64),
        hashes=np.zeros(shape, np.int64),
        may_insert=np.zeros(shape, bool),
        bounds=np.empty(positions),
        order=np.zeros(search.width, np.int64),
        draft=np.zeros(output_limits.max(), np.int32),
    )
    found = np.zeros(search.keep * output_limits.sum(), np.int32)
    counts = np.zeros(len(word_lengths), np.int64)
    used = _search_words(table, cuts, automaton, search, beams, found, counts)
    return found[:used], counts


@in_place
def _search_words(
    table: EditTable,
    cuts: Segmentations,
    automaton: Automaton,
    search: Search,
    beams: Beams,
    found: np.ndarray,
    counts: np.ndarray,
) -> int:
    """Fills `found` and `counts`, and returns how much of `found` is used."""
    used = 0
    for word in range(len(counts)):
        segments = cuts.segments[cuts.first[word] : cuts.first[word + 1]]
        _search_word(table, segments, automaton, search, beams)
        end = len(segments)
        _sort_slots(beams.costs[end], beams.order)
        for slot in beams.order[: search.keep]:
            length = beams.lengths[end, slot]
            if _is_alive(beams, end, slot) and length > 1:  # the closing 0 alone is no word
                for index in range(length):
                    found[used + index] = beams.outputs[end, slot, index]
                used += length
                counts[word] += 1
    return used


@inlined
def _search_word(
    table: EditTable, segments: np.ndarray, automaton: Automaton, search: Search, beams: Beams
) -> None:
    """Fills the beams. `segments[at, n]` is the segment of n symbols at this position, or -1."""
    positions = len(segments) + 1
    beams.costs[:positions] = np.inf
    beams.bounds[:positions] = np.inf
    # At first there is one hypothesis, which has read nothing and written nothing.
    beams.costs[0, 0] = 0.0
    beams.states[0, 0] = automaton.start
    beams.lengths[0, 0] = 0
    beams.hashes[0, 0] = 0

    for at in range(len(segments)):
        # An insertion reads nothing, so its result joins the same beam, and is extended in the next
        # turn. The last turn reads on. Nothing is inserted before the mark of the word's start.
        beams.may_insert[at] = True
        insertions = INSERTIONS if at else 0
        for turn in range(insertions + 1):
            inserting = turn < insertions
            _sort_slots(beams.costs[at], beams.order)
            for slot in beams.order:
                if _is_alive(beams, at, slot) and (beams.may_insert[at, slot] or not inserting):
                    _extend(table, segments, automaton, search, beams, at, slot, inserting)


@inlined
def _extend(
    table: EditTable,
    segments: np.ndarray,
    automaton: Automaton,
    search: Search,
    beams: Beams,
    at: int,
    slot: int,
    inserting: bool,
) -> None:
    """Offer one hypothesis's continuations, by each option of each segment that starts here."""
    # An insertion may take this very slot, so the hypothesis is copied out of it first.
    old_cost = beams.costs[at, slot]
    old_state = beams.states[at, slot]
    old_length = beams.lengths[at, slot]
    old_hash = beams.hashes[at, slot]
    for index in range(old_length):
        beams.draft[index] = beams.outputs[at, slot, index]
    beams.may_insert[at, slot] = False

    onward = onward_symbols(automaton, old_state)
    output_limit = 2 * len(segments) + EXTRA_SYMBOLS
    shortest = 0 if inserting else 1
    longest = 0 if inserting else segments.shape[1] - 1
    for read in range(shortest, longest + 1):
        segment = segments[at, read]
        if segment < 0:
            continue
        to = at + read
        for option in range(table.first[segment], table.first[segment + 1]):
            cost = old_cost + table.costs[option, SEARCH]
            if cost >= beams.bounds[to]:
                break  # the segment's further options are dearer still
            start = table.output_first[option]
            stop = table.output_first[option + 1]
            if start < stop and not onward & symbol_bit(table.outputs[start]):
                continue

            state = old_state
            length = old_length
            hashed = old_hash
            for index in range(start, stop):
                symbol = table.outputs[index]
                state, symbol_cost = advance(automaton, state, symbol)
                cost += search.weight * symbol_cost
                if state < 0 or cost >= beams.bounds[to] or length >= output_limit:
                    break
                beams.draft[length] = symbol
                length += 1
                hashed = hashed * HASH_BASE + symbol + 1
            else:  # the whole option was written
                _offer(beams, to, cost, state, length, hashed, search.margin)


@inlined
def _offer(
    beams: Beams, at: int, cost: float, state: int, length: int, hashed: int, margin: float
) -> None:
    """Put the draft into a beam, if it is cheaper than the hypothesis whose slot it would take."""
    slot = _find_rival(beams, at, hashed)
    if cost < beams.costs[at, slot]:
        beams.costs[at, slot] = cost
        beams.states[at, slot] = state
        beams.lengths[at, slot] = length
        beams.hashes[at, slot] = hashed
        beams.may_insert[at, slot] = True
        for index in range(length):
            beams.outputs[at, slot, index] = beams.draft[index]
        beams.bounds[at] = min(beams.bounds[at], cost + margin, _find_highest(beams.costs[at]))


@inlined
def _find_rival(beams: Beams, at: int, hashed: int) -> int:
    """The slot that has the same output, or else an empty one, or else the dearest."""
    costs = beams.costs[at]
    rival = 0
    for slot in range(len(costs)):
        # Slots fill from the front, so nothing follows an empty one.
        if costs[slot] == np.inf or beams.hashes[at, slot] == hashed:
            rival = slot
            break
        if costs[slot] > costs[rival]:
            rival = slot
    return rival


@inlined
def _find_highest(costs: np.ndarray) -> float:
    """Infinite as long as the beam's last slot is empty."""
    highest = costs[-1]
    if highest < np.inf:
        for slot in range(len(costs)):
            highest = max(highest, costs[slot])
    return highest


@inlined
def _is_alive(beams: Beams, at: int, slot: int) -> bool:
    """A better hypothesis may have lowered the bound since this one entered."""
    return beams.costs[at, slot] <= beams.bounds[at] and beams.costs[at, slot] < np.inf


@inlined
def _sort_slots(costs: np.ndarray, order: np.ndarray) -> None:
    """Write the slots into `order`, cheapest first. An insertion sort, since argsort allocates."""
    for slot in range(len(costs)):
        place = slot
        while place and costs[order[place - 1]] > costs[slot]:
            order[place] = order[place - 1]
            place -= 1
        order[place] = slot
