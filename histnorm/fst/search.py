"""Finding candidates for historical words: a beam search over their edits and an automaton."""

from typing import NamedTuple

import numpy as np

from histnorm.fst.automata import Automaton, advance, onward_symbols, symbol_bit
from histnorm.fst.compiled import in_place, inlined
from histnorm.fst.edits import SEARCH, EditTable, Segmentations

INSERTIONS = 2  # in a row, apart from those inside a segment
HASH_BASE = 1000003  # of the rolling hash by which equal outputs are merged


class Search(NamedTuple):
    """How widely to search one automaton."""

    weight: float  # of the automaton's cost, beside the spelling cost
    width: int
    margin: float  # how far a hypothesis may fall behind the best one at its position
    keep: int  # outputs for each word


class Beams(NamedTuple):
    """The hypotheses that have read up to each source position, as [position, slot]."""

    scores: np.ndarray  # infinite in an empty slot
    states: np.ndarray
    lengths: np.ndarray
    hashes: np.ndarray
    fresh: np.ndarray  # not yet extended by an insertion
    texts: np.ndarray  # [position, slot, symbol]
    bounds: np.ndarray  # [position]: what a hypothesis must beat to enter
    order: np.ndarray  # [slot]: one position's slots, best first
    text: np.ndarray  # the output that is being extended


def best_outputs(
    table: EditTable, cuts: Segmentations, automaton: Automaton, search: Search
) -> tuple[np.ndarray, np.ndarray]:
    """All words' outputs, each ending in 0, and their number by word."""
    sizes = np.diff(cuts.first)
    shape, longest_output = (sizes.max() + 1, search.width), 2 * sizes.max() + 8
    beams = Beams(
        scores=np.empty(shape),
        states=np.zeros(shape, np.int64),
        lengths=np.zeros(shape, np.int64),
        hashes=np.zeros(shape, np.int64),
        fresh=np.zeros(shape, bool),
        texts=np.zeros((*shape, longest_output), np.int32),
        bounds=np.empty(shape[0]),
        order=np.zeros(search.width, np.int64),
        text=np.zeros(longest_output, np.int32),
    )
    found = np.zeros(search.keep * (2 * sizes + 8).sum(), np.int32)
    counts = np.zeros(len(sizes), np.int64)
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
    used = 0
    for word in range(len(counts)):
        segments = cuts.segments[cuts.first[word] : cuts.first[word + 1]]
        size = len(segments)
        beams.scores[: size + 1], beams.bounds[: size + 1] = np.inf, np.inf
        beams.scores[0, 0], beams.states[0, 0] = 0.0, automaton.start
        beams.lengths[0, 0] = beams.hashes[0, 0] = 0
        for at in range(size):
            beams.fresh[at] = True
            # The first turns insert without reading; the last one reads.
            for turn in range(0 if at else INSERTIONS, INSERTIONS + 1):
                inserting = turn < INSERTIONS
                _sort(beams.scores[at], beams.order)
                for parent in beams.order:
                    if _alive(beams, at, parent) and (beams.fresh[at, parent] or not inserting):
                        _extend(table, segments, automaton, search, beams, at, parent, inserting)
        _sort(beams.scores[size], beams.order)
        for slot in beams.order[: search.keep]:
            if _alive(beams, size, slot) and beams.lengths[size, slot] > 1:
                for index in range(beams.lengths[size, slot]):
                    found[used], used = beams.texts[size, slot, index], used + 1
                counts[word] += 1
    return used


@inlined
def _extend(
    table: EditTable,
    segments: np.ndarray,
    automaton: Automaton,
    search: Search,
    beams: Beams,
    at: int,
    parent: int,
    inserting: bool,
) -> None:
    """Offer the parent's continuations by each option of each segment that starts here."""
    score, state = beams.scores[at, parent], beams.states[at, parent]
    length, hashed = beams.lengths[at, parent], beams.hashes[at, parent]
    beams.fresh[at, parent], onward = False, onward_symbols(automaton, state)
    for index in range(length):
        beams.text[index] = beams.texts[at, parent, index]
    for read in range(0 if inserting else 1, 1 if inserting else segments.shape[1]):
        segment, to = segments[at, read], at + read
        if segment < 0:
            continue
        for option in range(table.first[segment], table.first[segment + 1]):
            total = score + table.costs[option, SEARCH]
            if total >= beams.bounds[to]:
                break
            start, stop = table.output_first[option], table.output_first[option + 1]
            if start < stop and not onward & symbol_bit(table.outputs[start]):
                continue
            reached, end, new_hash = state, length, hashed
            for index in range(start, stop):
                symbol = table.outputs[index]
                reached, cost = advance(automaton, reached, symbol)
                total += search.weight * cost
                if reached < 0 or total >= beams.bounds[to] or end > 2 * len(segments) + 6:
                    break
                beams.text[end], end = symbol, end + 1
                new_hash = new_hash * HASH_BASE + symbol + 1
            else:
                _offer(beams, to, total, reached, end, new_hash, search.margin)


@inlined
def _offer(
    beams: Beams, at: int, score: float, state: int, length: int, hashed: int, margin: float
) -> None:
    """If it is better, `beams.text` takes the place of the same output, or else the worst."""
    scores, slot = beams.scores[at], 0
    for other in range(len(scores)):
        if beams.hashes[at, other] == hashed and scores[other] < np.inf:
            slot = other
            break
        if scores[other] > scores[slot]:
            slot = other
        if scores[other] == np.inf:  # slots fill from the front
            break
    if score < scores[slot]:
        scores[slot], beams.states[at, slot], beams.lengths[at, slot] = score, state, length
        beams.hashes[at, slot], beams.fresh[at, slot] = hashed, True
        for index in range(length):
            beams.texts[at, slot, index] = beams.text[index]
        worst = scores[-1]
        for other in range(len(scores) if worst < np.inf else 0):
            worst = max(worst, scores[other])
        beams.bounds[at] = min(beams.bounds[at], score + margin, worst)


@inlined
def _alive(beams: Beams, at: int, slot: int) -> bool:
    return beams.scores[at, slot] <= beams.bounds[at] and beams.scores[at, slot] < np.inf


@inlined
def _sort(scores: np.ndarray, order: np.ndarray) -> None:
    """An insertion sort, since np.argsort allocates."""
    for slot in range(len(scores)):
        place = slot
        while place and scores[order[place - 1]] > scores[slot]:
            order[place], place = order[place - 1], place - 1
        order[place] = slot
