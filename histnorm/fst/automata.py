"""Weighted automata over code points: a trie of words, or an n-gram model with back-off.

One search runs over both. All costs are negative log-probabilities.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from histnorm.constants import DISCOUNT, NEXT_WORD_COST, UNSEEN_SYMBOL_COST
from histnorm.data.lore import END
from histnorm.fst.compiled import compiled, inlined

START_SYMBOL = 0x110000  # above all code points
SYMBOL_BITS = 21
SYMBOL, TARGET = 0, 1  # the columns of Automaton.arcs
SEPARATORS = tuple(map(ord, " -'\u2019"))  # a new word may start after them


class Automaton(NamedTuple):
    """A deterministic weighted automaton. In an n-gram model, state 0 is the empty context."""

    first: np.ndarray  # [states + 1]: each state's arcs, sorted by symbol
    arcs: np.ndarray  # [arcs, 2]: symbol and target
    costs: np.ndarray  # [arcs]
    backoff: np.ndarray  # [states], or empty in a trie
    backoff_costs: np.ndarray
    start: int

    @classmethod
    def restored(cls, fields: dict[str, Any]) -> "Automaton":
        """Checked, since compiled code would follow a wrong index out of its array."""
        automaton = cls(**fields)
        states = len(automaton.backoff)
        require_offsets(automaton.first, states, len(automaton.costs))
        targets = np.append(automaton.arcs[:, TARGET], automaton.start)
        shorter = (automaton.backoff >= 0) & (automaton.backoff < np.arange(states).clip(1))
        sizes = len(automaton.arcs), len(automaton.backoff_costs)
        inside = shorter.all() and 0 <= targets.min() <= targets.max() < states
        if not inside or sizes != (len(automaton.costs), states):
            raise ValueError("not an n-gram model")
        return automaton


class _Grams(NamedTuple):
    """The n-grams of some lengths, shortest first. Gram i is state i + 1."""

    context: np.ndarray  # the state of the gram without its last symbol
    symbol: np.ndarray  # that last symbol
    suffix: np.ndarray  # the state of the gram without its first symbol
    occurrences: np.ndarray
    at_start: np.ndarray  # whether it begins with START_SYMBOL


def require_offsets(first: np.ndarray, rows: int, items: int) -> None:
    if len(first) != rows + 1 or first[0] or first[-1] != items or (np.diff(first) < 0).any():
        raise ValueError("offsets that do not fit their array")


def encode(words: Sequence[str]) -> np.ndarray:
    """The words' code points, each word followed by 0."""
    text = END.join(words) + END if words else ""
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.int32).copy()


def decode(symbols: np.ndarray) -> list[str]:
    return symbols.tobytes().decode("utf-32-le", "surrogatepass").split(END)[:-1]


def starts_of(symbols: np.ndarray) -> np.ndarray:
    """Where each word starts, and where the last one ends."""
    return np.concatenate(([0], np.flatnonzero(symbols == 0) + 1))


def trie(sorted_words: Sequence[str], costs: np.ndarray) -> Automaton:
    """Costs are pushed to the front, so a prefix costs as much as the best word under it."""
    first, arcs, pushed = _trie_arcs(*_trie_nodes(encode(sorted_words), costs.astype(np.float32)))
    return Automaton(first, arcs, pushed, np.zeros(0, np.int32), np.zeros(0, np.float32), 0)


def ngram_model(symbols: np.ndarray, order: int) -> Automaton:
    """Interpolated Kneser-Ney, from sequences that each end in 0.

    P(s | c) = (count(c s) - D) / count(c ·) + D · kinds(c ·) / count(c ·) · P(s | shorter c)
    """
    levels = _count_grams(symbols, order)
    grams = _Grams(*map(np.concatenate, zip(*levels, strict=True)))
    states = len(grams.occurrences) + 1
    longest = np.arange(1, states) >= states - len(levels[-1].occurrences)
    # A shorter gram counts once for each symbol that it has followed.
    continuations = np.bincount(grams.suffix, minlength=states)[1:]
    counts = np.where(grams.at_start | longest, grams.occurrences, continuations)
    totals = np.bincount(grams.context, counts, states)
    kinds = np.bincount(grams.context, minlength=states)
    left_over = np.where(kinds > 0, DISCOUNT * kinds / np.maximum(totals, 1), 1.0)
    probability, done = np.full(states, 1 / (kinds[0] + 1)), 0
    for level in levels:
        these = slice(done, done + len(level.occurrences))
        done = these.stop
        seen = (counts[these] - DISCOUNT) / totals[level.context]
        probability[1:][these] = seen + left_over[level.context] * probability[level.suffix]
    target = np.where(longest, grams.suffix, np.arange(1, states))
    return Automaton(
        np.concatenate(([0], np.cumsum(kinds))).astype(np.int32),
        np.stack((grams.symbol, target), 1).astype(np.int32),
        -np.log(probability[1:]).astype(np.float32),
        np.concatenate(([0], grams.suffix)).astype(np.int32),
        -np.log(left_over).astype(np.float32),
        int(kinds[0]),  # the start symbol is the last unigram
    )


def _count_grams(symbols: np.ndarray, order: int) -> list[_Grams]:
    """For each length. A gram is the state of the shorter gram before it, and one symbol."""
    sequences = symbols if len(symbols) else np.zeros(1, np.int64)
    text = np.insert(sequences, starts_of(sequences)[:-1], START_SYMBOL)
    positions, state_before = np.arange(len(text)), np.zeros(len(text) + 1, np.int64)
    levels, states = [], 1
    for length in range(1, order + 1):
        keys = state_before[positions] << SYMBOL_BITS | text[positions]
        grams, ids, counts = np.unique(keys, return_inverse=True, return_counts=True)
        example = np.zeros(len(grams), np.int64)  # where one occurrence of each gram ends
        example[ids] = positions
        context, symbol = np.divmod(grams, 1 << SYMBOL_BITS)
        at_start = text[example - length + 1] == START_SYMBOL
        levels.append(_Grams(context, symbol, state_before[example + 1], counts, at_start))
        state_before[positions + 1] = states + ids
        states += len(grams)
        positions = positions[text[positions] != 0] + 1
    return levels


@inlined
def follow(first: np.ndarray, arcs: np.ndarray, state: int, symbol: int) -> int:
    """The state's arc for the symbol, or -1."""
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
def _trie_nodes(symbols: np.ndarray, costs: np.ndarray) -> tuple[np.ndarray, ...]:
    """Depth first: each node's parent, its symbol, and the cost of the best word under it."""
    parent, label = np.empty(len(symbols) + 1, np.int32), np.empty(len(symbols) + 1, np.int32)
    best = np.empty(len(symbols) + 1, np.float32)
    last_child = np.empty(len(symbols) + 1, np.int32)  # sorted words can only share this one
    best[0] = last_child[0] = 0
    nodes, node, word = 1, 0, 0
    for symbol in symbols:
        child = last_child[node]
        if child == 0 or label[child] != symbol:
            child, nodes = nodes, nodes + 1
            parent[child], label[child], last_child[node] = node, symbol, child
            best[child], last_child[child] = np.inf, 0
        best[child] = min(best[child], costs[word])
        node, word = (0, word + 1) if symbol == 0 else (child, word)
    return parent[:nodes], label[:nodes], best[:nodes]


@compiled
def _trie_arcs(parent: np.ndarray, label: np.ndarray, best: np.ndarray) -> tuple[np.ndarray, ...]:
    """The arcs into all nodes but the root, put in order of their parents by a counting sort."""
    nodes = len(parent)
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
