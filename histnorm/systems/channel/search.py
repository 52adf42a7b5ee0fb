"""Finding candidates for historical words, and the exact spelling costs of a candidate."""

import numpy as np

from histnorm.systems.channel.automata import Automaton, advance
from histnorm.systems.channel.edits import EditTable, Lattices
from histnorm.systems.compiled import compiled, inlined

IMPOSSIBLE = 60.0  # the cost of a pair that no edits connect
INSERTIONS = 2  # in a row, apart from those inside a learned segment


@compiled
def best_outputs(
    table: EditTable,
    lattices: Lattices,
    automaton: Automaton,
    weight: float,
    beam: int,
    margin: float,
    keep: int,
) -> tuple[np.ndarray, np.ndarray]:
    """Beam search by source position, for spelling cost + `weight` × the automaton's cost.

    Returns up to `keep` outputs for each word, each ending in 0, and their number by word.
    """
    first, costs, output_first, outputs = (
        table.first,
        table.costs,
        table.output_first,
        table.outputs,
    )
    words, longest = len(lattices.first) - 1, np.max(np.diff(lattices.first))
    scores = np.empty((longest + 1, beam))
    states, lengths = np.zeros(scores.shape, np.int64), np.zeros(scores.shape, np.int64)
    hashes, fresh = np.zeros(scores.shape, np.int64), np.zeros(scores.shape, np.bool_)
    texts, text = (
        np.zeros((longest + 1, beam, 2 * longest + 8), np.int32),
        np.zeros(2 * longest + 8, np.int32),
    )
    bounds = np.empty(longest + 1)  # what a hypothesis must beat to enter a position's beam
    found, counts, used = (
        np.zeros(keep * (2 * lattices.first[-1] + 8 * words), np.int32),
        np.zeros(words, np.int64),
        0,
    )
    for word in range(words):
        row, size = lattices.first[word], lattices.first[word + 1] - lattices.first[word]
        scores[:], bounds[:] = np.inf, np.inf
        scores[0, 0], states[0, 0], lengths[0, 0], hashes[0, 0] = 0.0, automaton.start, 0, 0
        for at in range(size):
            fresh[at] = True
            # The first turns insert without reading; the last one reads.
            for turn in range(0 if at else INSERTIONS, INSERTIONS + 1):
                inserting = turn < INSERTIONS
                for parent in np.argsort(scores[at]):
                    score, state, length = (
                        scores[at, parent],
                        states[at, parent],
                        lengths[at, parent],
                    )
                    if (
                        score > bounds[at]
                        or score == np.inf
                        or (inserting and not fresh[at, parent])
                    ):
                        continue
                    fresh[at, parent], hashed = False, hashes[at, parent]
                    for index in range(length):
                        text[index] = texts[at, parent, index]
                    for read in range(
                        0 if inserting else 1, 1 if inserting else lattices.segments.shape[1]
                    ):
                        segment, to = lattices.segments[row + at, read], at + read
                        if segment < 0:
                            continue
                        for option in range(first[segment], first[segment + 1]):
                            total, reached, end, new_hash = (
                                score + costs[option, 2],
                                state,
                                length,
                                hashed,
                            )
                            if total >= bounds[to]:
                                break
                            for index in range(output_first[option], output_first[option + 1]):
                                reached, cost = advance(automaton, reached, outputs[index])
                                total += weight * cost
                                if reached < 0 or total >= bounds[to] or end > 2 * size + 6:
                                    total = np.inf
                                    break
                                text[end], end = outputs[index], end + 1
                                new_hash = new_hash * 1000003 + outputs[index] + 1
                            slot = (
                                _slot(scores, hashes, to, total, new_hash) if total < np.inf else -1
                            )
                            if slot >= 0:
                                scores[to, slot], states[to, slot], lengths[to, slot] = (
                                    total,
                                    reached,
                                    end,
                                )
                                hashes[to, slot], fresh[to, slot] = new_hash, True
                                for index in range(end):
                                    texts[to, slot, index] = text[index]
                                bounds[to] = min(bounds[to], total + margin, _worst(scores, to))
        for slot in np.argsort(scores[size])[:keep]:
            if (
                scores[size, slot] <= bounds[size]
                and scores[size, slot] < np.inf
                and lengths[size, slot] > 1
            ):
                for index in range(lengths[size, slot]):
                    found[used], used = texts[size, slot, index], used + 1
                counts[word] += 1
    return found[:used], counts


@inlined
def _slot(scores: np.ndarray, hashes: np.ndarray, at: int, score: float, hashed: int) -> int:
    """The place of the same output if this one is better, else of the worst one; or -1."""
    chosen = 0
    for slot in range(scores.shape[1]):
        if hashes[at, slot] == hashed and scores[at, slot] < np.inf:
            chosen = slot
            break
        if scores[at, slot] > scores[at, chosen]:
            chosen = slot
    return chosen if score < scores[at, chosen] else -1


@inlined
def _worst(scores: np.ndarray, at: int) -> float:
    worst = 0.0
    for slot in range(scores.shape[1]):
        worst = max(worst, scores[at, slot])
    return worst


@compiled
def spelling_costs(
    table: EditTable,
    lattices: Lattices,
    joint: Automaton,
    owner: np.ndarray,
    symbols: np.ndarray,
    starts: np.ndarray,
) -> np.ndarray:
    """For each candidate: its best segmentation's cost in each direction, and the joint
    n-gram model's cost of the first one's edits."""
    first, costs, output_first, outputs = (
        table.first,
        table.costs,
        table.output_first,
        table.outputs,
    )
    result = np.full((len(owner), 3), IMPOSSIBLE)
    shape = np.max(np.diff(lattices.first)) + 1, np.max(np.diff(starts)) + 1
    best, came_by = np.empty((*shape, 2)), np.zeros((*shape, 2), np.int64)
    path = np.zeros(shape[0] + shape[1], np.int64)
    for candidate in range(len(owner)):
        row, start = lattices.first[owner[candidate]], starts[candidate]
        size, length = lattices.first[owner[candidate] + 1] - row, starts[candidate + 1] - start
        best[: size + 1, : length + 1] = np.inf
        best[0, 0] = 0
        for i in range(size):
            cheapest = np.inf
            for j in range(length):
                cheapest = min(cheapest, best[i, j, 0])
            for j in range(length):
                if best[i, j, 0] > cheapest + 15 or best[i, j, 0] == np.inf:
                    continue
                for read in range(0 if i else 1, lattices.segments.shape[1]):
                    segment = lattices.segments[row + i, read]
                    if segment < 0:
                        continue
                    for option in range(first[segment], first[segment + 1]):
                        index, end = output_first[option], j
                        while (
                            index < output_first[option + 1]
                            and end < length
                            and outputs[index] == symbols[start + end]
                        ):
                            index, end = index + 1, end + 1
                        if index < output_first[option + 1]:
                            continue
                        if best[i, j, 0] + costs[option, 0] < best[i + read, end, 0]:
                            best[i + read, end, 0] = best[i, j, 0] + costs[option, 0]
                            came_by[i + read, end, 0], came_by[i + read, end, 1] = option, read
                        best[i + read, end, 1] = min(
                            best[i + read, end, 1], best[i, j, 1] + costs[option, 1]
                        )
        if best[size, length, 0] == np.inf:
            continue
        i, j, steps = size, length, 0
        while i:
            path[steps] = option = came_by[i, j, 0]
            i, j, steps = (
                i - came_by[i, j, 1],
                j - output_first[option + 1] + output_first[option],
                steps + 1,
            )
        state, total = joint.start, 0.0
        for option in path[:steps][::-1]:
            for index in range(table.edit_first[option], table.edit_first[option + 1]):
                state, cost = advance(joint, state, table.edits[index])
                total += cost
        result[candidate, 0], result[candidate, 1] = best[size, length, 0], best[size, length, 1]
        result[candidate, 2] = total + advance(joint, state, 0)[1]
    return result
