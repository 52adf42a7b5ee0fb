"""The closest lexicon word by a Levenshtein distance with learned weights for n-grams."""

import heapq
import math
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Any

import numpy as np

from histnorm.data.alignment import Edit
from histnorm.fst.automata import SYMBOL, TARGET, Automaton, follow
from histnorm.fst.compiled import compiled

MAX_EDITS = 3  # in an n-gram
MAX_COST = 2.5  # of a word that is still near enough; an unlearned edit costs 1
# The constants of the original method, as `learn_weights` uses them.
TOKENS_PER_COUNT = 6.293
WEIGHT_DIVISOR = 7
PSEUDO_COUNT = 0.5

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
    target_types = len({target for targets in counts.values() for target in targets})
    counts.pop("", None)
    weights = {}
    for source, targets in counts.items():
        total = max(floor, targets.total()) + PSEUDO_COUNT * target_types
        weights[source] = [
            (-math.log((count + PSEUDO_COUNT) / total) / WEIGHT_DIVISOR, target)
            for target, count in targets.items()
            if target != source
        ]
    return {source: edits for source, edits in weights.items() if edits}


class WeightedDistance:
    """Finds the word in a trie that is closest by the learned weights."""

    def __init__(self, edits: Weights, lexicon: Automaton) -> None:
        self.edits = edits
        self.lexicon = lexicon

    def find_closest(self, word: str) -> str:
        """Empty if no word is near enough."""
        first_edit = [0]  # of each position in the word
        edits = []  # the number of characters read, and then the codes of those written
        costs = []
        for position in range(len(word)):
            for read, cost, target in self._list_edits(word[position:]):
                edits.append([read, *map(ord, target.ljust(MAX_EDITS, "\0"))])
                costs.append(cost)
            first_edit.append(len(edits))
        trie = self.lexicon
        node = _search_trie(
            trie.first, trie.arcs, np.array(first_edit), np.array(edits), np.array(costs)
        )
        return _spell_node(trie, node)

    def _list_edits(self, rest: str) -> Iterator[tuple[int, float, str]]:
        """Those that fit the start of `rest`: characters read, cost, target."""
        yield 1, 0.0, rest[0]  # a copy
        yield 1, 1.0, ""  # a deletion
        for read in range(1, min(MAX_EDITS, len(rest)) + 1):
            for cost, target in self.edits.get(rest[:read], ()):
                yield read, cost, target


def _spell_node(lexicon: Automaton, node: int) -> str:
    """Nodes are numbered depth first, so the path takes the last child that is not past `node`."""
    state = 0
    word = ""
    while state != node:
        arcs = lexicon.arcs[lexicon.first[state] : lexicon.first[state + 1]]
        symbol, state = arcs[np.searchsorted(arcs[:, TARGET], node, "right") - 1]
        word += chr(symbol)
    return word


@compiled
def _search_trie(
    first_arc: np.ndarray,
    arcs: np.ndarray,
    first_edit: np.ndarray,
    edits: np.ndarray,
    costs: np.ndarray,
) -> int:
    """Dijkstra's algorithm over source positions and trie nodes.

    Returns the node of the cheapest word, or the root, 0, if no word is near enough.
    """
    word_end = len(first_edit) - 1
    queue = [(0.0, 0, 0)]
    visited = {-1}  # numba needs an item to know the type
    while queue:
        cost, position, node = heapq.heappop(queue)
        state = node * len(first_edit) + position
        if state in visited:
            continue
        visited.add(state)
        if position == word_end:
            if follow(first_arc, arcs, node, 0) >= 0:  # the symbol 0 ends a word
                return node
            continue
        for edit in range(first_edit[position], first_edit[position + 1]):
            reached = node if cost + costs[edit] <= MAX_COST else -1
            for index in range(1, edits.shape[1]):
                if edits[edit, index] and reached >= 0:
                    arc = follow(first_arc, arcs, reached, edits[edit, index])
                    reached = arcs[arc, TARGET] if arc >= 0 else -1
            if reached >= 0:
                heapq.heappush(queue, (cost + costs[edit], position + edits[edit, 0], reached))
        if cost + 1 <= MAX_COST:  # any character may stand in for this one
            for arc in range(first_arc[node], first_arc[node + 1]):
                if arcs[arc, SYMBOL]:
                    child: Any = np.int64(arcs[arc, TARGET])
                    heapq.heappush(queue, (cost + 1, position + 1, child))
    return 0
