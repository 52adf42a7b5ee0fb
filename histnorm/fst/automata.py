"""Weighted automata over code points: a trie of words, or an n-gram model with back-off.

One search runs over both. All costs are negative log-probabilities.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from histnorm.fst.compiled import compiled, inlined

END = "\0"
UNSEEN_SYMBOL_COST = 10.0
NEXT_WORD_COST = 2.0
SEPARATORS = tuple(map(ord, " -'\u2019"))  # a new word may start after them
DISCOUNT = 0.8
SYMBOL, TARGET = 0, 1


class Automaton(NamedTuple):
    first: np.ndarray  # [states + 1]: each state's arcs, sorted by symbol
    arcs: np.ndarray  # [arcs, 2]: symbol and target
    costs: np.ndarray
    backoff: np.ndarray  # [states], or empty in a trie. State 0 is the empty context.
    backoff_costs: np.ndarray
    start: int


def encode(words: Sequence[str]) -> np.ndarray:
    """The words' code points, each word followed by 0."""
    text = END.join(words) + END if words else ""
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.int32).copy()


def decode(symbols: np.ndarray) -> list[str]:
    return symbols.tobytes().decode("utf-32-le", "surrogatepass").split(END)[:-1]


def starts_of(symbols: np.ndarray) -> np.ndarray:
    return np.concatenate(([0], np.flatnonzero(symbols == 0) + 1))


def trie(sorted_words: Sequence[str], costs: np.ndarray) -> Automaton:
    """Costs are pushed to the front, so a prefix costs as much as the best word under it."""
    first, arcs, pushed = _build_trie(encode(sorted_words), costs.astype(np.float32))
    return Automaton(first, arcs, pushed, np.zeros(0, np.int32), np.zeros(0, np.float32), 0)


def ngram_model(symbols: np.ndarray, order: int) -> Automaton:
    """Interpolated Kneser-Ney, from sequences that each end in 0."""
    start_symbol = 0x110000
    text = (
        np.insert(symbols, starts_of(symbols)[:-1], start_symbol)
        if len(symbols)
        else np.array([start_symbol, 0])
    )
    positions, state_at = np.arange(len(text)), np.zeros(len(text) + 1, np.int64)  # before each
    levels, states = [], 1
    for length in range(1, order + 1):
        keys = state_at[positions] << 21 | text[positions]
        grams, example, ids, counts = np.unique(
            keys, return_index=True, return_inverse=True, return_counts=True
        )
        where = positions[example]
        at_start = text[where - length + 1] == start_symbol
        suffix = state_at[where + 1] if length > 1 else np.zeros(len(grams), np.int64)
        levels.append((grams >> 21, grams & (2**21 - 1), suffix, counts, at_start))
        state_at[positions + 1] = states + ids
        states += len(grams)
        positions = positions[text[positions] != 0] + 1
    # Gram i is state i + 1.
    context, symbol, suffix, counts, at_start = map(np.concatenate, zip(*levels, strict=True))
    longest = np.arange(len(context)) >= len(context) - len(levels[-1][0])
    counts = np.where(at_start | longest, counts, np.bincount(suffix, minlength=states)[1:])
    totals, kinds = np.bincount(context, counts, states), np.bincount(context, minlength=states)
    left_over = np.where(kinds > 0, DISCOUNT * kinds / np.maximum(totals, 1), 1.0)
    probability, done = np.full(states, 1 / (kinds[0] + 1)), 0
    for level in levels:
        own = slice(done, done := done + len(level[0]))
        seen = (counts[own] - DISCOUNT) / totals[context[own]]
        probability[1:][own] = seen + left_over[context[own]] * probability[suffix[own]]
    target = np.where(longest, suffix, np.arange(1, states))
    return Automaton(
        np.concatenate(([0], np.cumsum(kinds))).astype(np.int32),
        np.stack((symbol, target), 1).astype(np.int32),
        -np.log(probability[1:]).astype(np.float32),
        np.concatenate(([0], suffix)).astype(np.int32),
        -np.log(left_over).astype(np.float32),
        int(kinds[0]),  # the start symbol is the last unigram
    )


@inlined
def follow(first: np.ndarray, arcs: np.ndarray, state: int, symbol: int) -> int:
    low, high = first[state], first[state + 1]
    while low < high:
        middle = (low + high) >> 1
        if arcs[middle, SYMBOL] < symbol:
            low = middle + 1
        elif arcs[middle, SYMBOL] > symbol:
            high = middle
        else:
            return middle
    return -1


@inlined
def advance(automaton: Automaton, state: int, symbol: int) -> tuple[int, float]:
    """The next state, or -1, and the cost."""
    first, arcs, costs, backoff, backoff_costs, start = automaton
    arc, cost, restart = follow(first, arcs, state, symbol), 0.0, False
    if arc < 0 and symbol in SEPARATORS:
        symbol, cost, restart = 0, NEXT_WORD_COST, True
        arc = follow(first, arcs, state, 0)
    while arc < 0 and state > 0 and len(backoff):
        cost += backoff_costs[state]
        state = backoff[state]
        arc = follow(first, arcs, state, symbol)
    if arc >= 0:
        state, cost = start if restart else arcs[arc, TARGET], cost + costs[arc]
    else:
        state, cost = 0 if len(backoff) else -1, cost + UNSEEN_SYMBOL_COST
    return state, cost


@inlined
def symbol_bit(symbol: int) -> int:
    return 1 << (symbol & 63)


@inlined
def onward_symbols(automaton: Automaton, state: int) -> int:
    """The bits of all symbols that `advance` may accept: a quick way to rule out most others."""
    if len(automaton.backoff):
        return -1
    bits = 0
    for arc in range(automaton.first[state], automaton.first[state + 1]):
        bits |= symbol_bit(automaton.arcs[arc, SYMBOL])
    if bits & symbol_bit(0):
        for separator in SEPARATORS:
            bits |= symbol_bit(separator)
    return bits


@compiled
def total_costs(automaton: Automaton, symbols: np.ndarray) -> np.ndarray:
    """The cost of each sequence; infinite where a trie lacks it."""
    totals = np.zeros(np.sum(symbols == 0))
    state, word = automaton.start, 0
    for symbol in symbols:
        if state >= 0:
            state, cost = advance(automaton, state, symbol)
            totals[word] += cost if state >= 0 else np.inf
        if symbol == 0:
            state, word = automaton.start, word + 1
    return totals


@compiled
def _build_trie(
    symbols: np.ndarray, costs: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    parent, label = np.zeros(len(symbols) + 1, np.int32), np.zeros(len(symbols) + 1, np.int32)
    best = np.full(len(symbols) + 1, np.inf, np.float32)
    last_child = np.zeros(len(symbols) + 1, np.int32)  # sorted words can only share this one
    nodes, node, word = 1, 0, 0
    for symbol in symbols:
        child = last_child[node]
        if child == 0 or label[child] != symbol:
            child, nodes = nodes, nodes + 1
            parent[child], label[child], last_child[node] = node, symbol, child
        best[child] = min(best[child], costs[word])
        node, word = (0, word + 1) if symbol == 0 else (child, word)
    best[0] = 0
    first = np.zeros(nodes + 1, np.int32)
    for child in range(1, nodes):
        first[parent[child] + 1] += 1
    for node in range(nodes):
        first[node + 1] += first[node]
    free = first.copy()
    arcs, pushed = np.zeros((nodes - 1, 2), np.int32), np.zeros(nodes - 1, np.float32)
    for child in range(1, nodes):
        arc = free[parent[child]]
        free[parent[child]] += 1
        arcs[arc, SYMBOL], arcs[arc, TARGET] = label[child], child
        pushed[arc] = best[child] - best[parent[child]]
    return first, arcs, pushed
