"""The closest lexicon word by a Levenshtein distance with learned weights for n-grams."""

import heapq
import math
from collections import Counter, defaultdict
from typing import Any

import numpy as np

from histnorm.data.alignment import Edit
from histnorm.fst.automata import SYMBOL, TARGET, Automaton, follow
from histnorm.fst.compiled import compiled

MAX_EDITS = 3  # in an n-gram
MAX_COST = 2.5  # of a word that is still near enough; an unlearned edit costs 1
# The constants of the original method, as `learn_weights` uses them.
TOKENS_PER_COUNT, WEIGHT_DIVISOR, PSEUDO_COUNT = 6.293, 7, 0.5

Weights = dict[str, list[tuple[float, str]]]  # for each source n-gram, costs and targets


def learn_weights(aligned: list[tuple[list[Edit], int]]) -> Weights:
    """cost(s → t) = -log((count(s, t) + PSEUDO_COUNT) / total(s)) / WEIGHT_DIVISOR

    total(s) is count(s), but at least tokens / TOKENS_PER_COUNT, plus a pseudo-count for each t.
    """
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for edits, count in aligned:
        for start in range(len(edits)):
            for stop in range(start + 1, min(start + MAX_EDITS, len(edits)) + 1):
                source, target = map("".join, zip(*edits[start:stop], strict=True))
                counts[source][target] += count
    floor = sum(count for _, count in aligned) // TOKENS_PER_COUNT
    kinds = len({target for targets in counts.values() for target in targets})
    counts.pop("", None)
    weights = {}
    for source, targets in counts.items():
        total = max(floor, targets.total()) + PSEUDO_COUNT * kinds
        weights[source] = [
            (-math.log((count + PSEUDO_COUNT) / total) / WEIGHT_DIVISOR, target)
            for target, count in targets.items()
            if target != source
        ]
    return {source: edits for source, edits in weights.items() if edits}


class WeightedDistance:
    """Finds the word in a trie that is closest by the learned weights."""

    def __init__(self, edits: Weights, lexicon: Automaton) -> None:
        self.edits, self.lexicon = edits, lexicon

    def closest(self, word: str) -> str:
        first, rows, costs = [0], [], []
        for at, character in enumerate(word):
            options = [(1, 0.0, character), (1, 1.0, "")]
            for length in range(1, min(MAX_EDITS, len(word) - at) + 1):
                options += [(length, *edit) for edit in self.edits.get(word[at : at + length], ())]
            rows += [[n, *map(ord, target.ljust(MAX_EDITS, "\0"))] for n, _, target in options]
            costs += [cost for _, cost, _ in options]
            first.append(len(rows))
        first_arc, arcs = self.lexicon.first, self.lexicon.arcs
        node = _cheapest_word(first_arc, arcs, np.array(first), np.array(rows), np.array(costs))
        return _spelled(self.lexicon, node) if node else ""


def _spelled(lexicon: Automaton, node: int) -> str:
    """Nodes are numbered depth first, so the path takes the last child that is not past `node`."""
    state, word = 0, ""
    while state != node:
        arcs = lexicon.arcs[lexicon.first[state] : lexicon.first[state + 1]]
        symbol, state = arcs[np.searchsorted(arcs[:, TARGET], node, "right") - 1]
        word += chr(symbol)
    return word


@compiled
def _cheapest_word(
    first_arc: np.ndarray, arcs: np.ndarray, first: np.ndarray, edits: np.ndarray, costs: np.ndarray
) -> int:
    """Dijkstra's algorithm over source positions and trie nodes. 0 if no word is near enough."""
    queue, done = [(0.0, 0, 0)], {-1}
    while queue:
        cost, at, node = heapq.heappop(queue)
        if node * len(first) + at in done:
            continue
        done.add(node * len(first) + at)
        if at == len(first) - 1:
            if follow(first_arc, arcs, node, 0) >= 0:
                return node
            continue
        for edit in range(first[at], first[at + 1]):
            reached = node if cost + costs[edit] <= MAX_COST else -1
            for index in range(1, edits.shape[1]):
                if edits[edit, index] and reached >= 0:
                    arc = follow(first_arc, arcs, reached, edits[edit, index])
                    reached = arcs[arc, TARGET] if arc >= 0 else -1
            if reached >= 0:
                heapq.heappush(queue, (cost + costs[edit], at + edits[edit, 0], reached))
        for arc in range(first_arc[node], first_arc[node + 1] if cost + 1 <= MAX_COST else 0):
            if arcs[arc, SYMBOL]:
                child: Any = np.int64(arcs[arc, TARGET])
                heapq.heappush(queue, (cost + 1, at + 1, child))
    return 0
