"""How a word that a trie may lack is made of words that it has."""

import numpy as np

from histnorm.constants import SHORTEST_STEM
from histnorm.fst.automata import TARGET, Automaton, follow
from histnorm.fst.compiled import compiled, inlined


@compiled
def word_parts(trie: Automaton, symbols: np.ndarray, starts: np.ndarray) -> np.ndarray:
    """[word, 2]: the cost of its cheapest split into two words, or infinity; and the length of the
    longest shorter word that it starts with, or 0."""
    parts = np.zeros((len(starts) - 1, 2))
    for word in range(len(parts)):
        start, end, state, cost = starts[word], starts[word + 1], 0, 0.0
        parts[word, 0] = np.inf
        for at in range(start, end - 1):
            ending = follow(trie.first, trie.arcs, state, 0) if at - start >= SHORTEST_STEM else -1
            if ending >= 0:
                parts[word, 1] = at - start
                if end - at > SHORTEST_STEM:
                    both = cost + trie.costs[ending] + _cost(trie, symbols[at:end])
                    parts[word, 0] = min(parts[word, 0], both)
            arc = follow(trie.first, trie.arcs, state, symbols[at])
            if arc < 0:
                break
            state, cost = trie.arcs[arc, TARGET], cost + trie.costs[arc]
    return parts


@inlined
def _cost(trie: Automaton, symbols: np.ndarray) -> float:
    state, cost = 0, 0.0
    for symbol in symbols:
        arc = follow(trie.first, trie.arcs, state, symbol)
        if arc < 0:
            cost = np.inf
            break
        state, cost = trie.arcs[arc, TARGET], cost + trie.costs[arc]
    return cost
