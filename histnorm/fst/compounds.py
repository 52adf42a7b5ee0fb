"""How a word that a trie may lack is made of words that it has."""

import numpy as np

from histnorm.constants import SHORTEST_STEM
from histnorm.fst.automata import TARGET, Automaton, follow
from histnorm.fst.compiled import compiled, inlined

# The columns of the result
SPLIT_COST = 0  # of the cheapest split into two words, or infinity
STEM_LENGTH = 1  # of the longest shorter word that it starts with, or 0


@compiled
def word_parts(trie: Automaton, symbols: np.ndarray, starts: np.ndarray) -> np.ndarray:
    """One row for each word. No part is shorter than SHORTEST_STEM.

    It walks down the trie along the word. Wherever a word of the trie ends on the way, that is a
    stem, and the rest is looked up as a second word.
    """
    parts = np.zeros((len(starts) - 1, 2))
    for word in range(len(parts)):
        parts[word, SPLIT_COST] = np.inf
        start = starts[word]
        end = starts[word + 1] - 1  # where its closing 0 stands
        state = 0
        cost = 0.0
        for at in range(start, end):
            stem_length = at - start
            ending = -1
            if stem_length >= SHORTEST_STEM:
                ending = follow(trie.first, trie.arcs, state, 0)
            if ending >= 0:
                parts[word, STEM_LENGTH] = stem_length
            if ending >= 0 and end - at >= SHORTEST_STEM:
                stem_cost = cost + trie.costs[ending]
                rest_cost = _look_up(trie, symbols[at : end + 1])
                parts[word, SPLIT_COST] = min(parts[word, SPLIT_COST], stem_cost + rest_cost)

            arc = follow(trie.first, trie.arcs, state, symbols[at])
            if arc < 0:
                break
            state = trie.arcs[arc, TARGET]
            cost += trie.costs[arc]
    return parts


@inlined
def _look_up(trie: Automaton, symbols: np.ndarray) -> float:
    """The cost of one word, or infinity. Unlike in `advance`, no separator starts another word."""
    state = 0
    cost = 0.0
    for symbol in symbols:
        arc = follow(trie.first, trie.arcs, state, symbol)
        if arc < 0:
            cost = np.inf
            break
        state = trie.arcs[arc, TARGET]
        cost += trie.costs[arc]
    return cost
