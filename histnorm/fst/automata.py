"""Weighted automata over code points: a trie of words, or an n-gram model with back-off.

Both are stored in the same flat arrays, so that compiled code can read them and one search runs
over both. All costs are negative log-probabilities.

A list of words is one array of code points, in which each word ends in the symbol 0.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from histnorm.constants import DISCOUNT, NEXT_WORD_COST, UNSEEN_SYMBOL_COST
from histnorm.data.lore import END
from histnorm.fst.compiled import compiled, inlined

START_SYMBOL = 0x110000  # above all code points
SYMBOL_BITS = 21  # enough for START_SYMBOL
ALL_BITS = -1
SEPARATORS = tuple(map(ord, " -'\u2019"))  # a new word may start after them
# The columns of Automaton.arcs
SYMBOL = 0
TARGET = 1


class Automaton(NamedTuple):
    """A deterministic weighted automaton.

    The arcs of state s are the rows from `first[s]` up to `first[s + 1]`, sorted by their symbols.
    In a trie, a state is a prefix. In an n-gram model it is the last few symbols, its *context*,
    and state 0 is the empty context.
    """

    first: np.ndarray  # [states + 1]
    arcs: np.ndarray  # [arcs, 2]: symbol and target
    costs: np.ndarray  # [arcs]
    backoff: np.ndarray  # [states]: the context without its first symbol; empty in a trie
    backoff_costs: np.ndarray  # [states]
    start: int

    @classmethod
    def restored(cls, fields: dict[str, Any]) -> "Automaton":
        """Checked, since compiled code would follow a wrong index out of its array."""
        automaton = cls(**fields)
        states = len(automaton.backoff)
        arcs = len(automaton.costs)
        require_offsets(automaton.first, states, arcs)
        sizes_fit = len(automaton.arcs) == arcs and len(automaton.backoff_costs) == states
        targets = np.append(automaton.arcs[:, TARGET], automaton.start)
        targets_exist = targets.min() >= 0 and targets.max() < states
        # Backing off must lead to an earlier state, or it might never end. State 0 leads to itself.
        limits = np.arange(states).clip(min=1)
        backoff_ends = ((automaton.backoff >= 0) & (automaton.backoff < limits)).all()
        if not (sizes_fit and targets_exist and backoff_ends):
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
    """`first` must share out so many items among so many rows, in order."""
    if len(first) != rows + 1 or first[0] or first[-1] != items or (np.diff(first) < 0).any():
        raise ValueError("offsets that do not fit their array")


def encode(words: Sequence[str]) -> np.ndarray:
    """The words' code points, each word followed by 0."""
    text = END.join(words) + END if words else ""
    return np.array([text]).view(np.int32)[: len(text)]


def decode(symbols: np.ndarray) -> list[str]:
    return symbols.tobytes().decode("utf-32-le", "surrogatepass").split(END)[:-1]


def starts_of(symbols: np.ndarray) -> np.ndarray:
    """Where each word starts, and where the last one ends."""
    return np.concatenate(([0], np.flatnonzero(symbols == 0) + 1))


def trie(sorted_words: Sequence[str], costs: np.ndarray) -> Automaton:
    """Costs are pushed to the front, so a prefix costs as much as the best word under it.

    A search can then give up a prefix early. A whole word's arcs still add up to its own cost.
    """
    parents, labels, best_costs = _list_trie_nodes(encode(sorted_words), costs.astype(np.float32))
    first, arcs, arc_costs = _group_trie_arcs(parents, labels, best_costs)
    return Automaton(
        first=first,
        arcs=arcs,
        costs=arc_costs,
        backoff=np.zeros(0, np.int32),
        backoff_costs=np.zeros(0, np.float32),
        start=0,
    )


def ngram_model(symbols: np.ndarray, order: int) -> Automaton:
    """Interpolated Kneser-Ney, from sequences that each end in 0.

        P(s | c) = (count(c s) - D) / count(c ·) + left_over(c) · P(s | c without its first symbol)
        left_over(c) = D · kinds(c) / count(c ·)

    D is the discount, and kinds(c) is the number of different symbols that follow the context c.
    Each gram `c s` becomes a state, and also the arc that leaves the state of c with the symbol s.
    """
    levels = _count_grams(symbols, order)
    grams = _Grams(*map(np.concatenate, zip(*levels, strict=True)))
    states = len(grams.occurrences) + 1
    own_state = np.arange(1, states)
    is_longest = own_state >= states - len(levels[-1].occurrences)

    # A shorter gram counts once for each symbol that it has followed. At the start there is none.
    continuations = np.bincount(grams.suffix, minlength=states)[1:]
    counts = np.where(grams.at_start | is_longest, grams.occurrences, continuations)

    # These three are by the state of a context.
    totals = np.bincount(grams.context, counts, states)
    kinds = np.bincount(grams.context, minlength=states)
    left_over = np.where(kinds > 0, DISCOUNT * kinds / np.maximum(totals, 1), 1.0)

    # By state, from short grams to long ones. State 0 keeps a uniform share, for the unigrams.
    probability = np.full(states, 1 / (kinds[0] + 1))
    done = 0
    for level in levels:
        of_level = slice(done, done + len(level.occurrences))
        discounted = (counts[of_level] - DISCOUNT) / totals[level.context]
        interpolated = left_over[level.context] * probability[level.suffix]
        probability[own_state[of_level]] = discounted + interpolated
        done = of_level.stop

    # A longest gram is too long to be a context, so its arc forgets the first symbol.
    target = np.where(is_longest, grams.suffix, own_state)
    return Automaton(
        first=np.concatenate(([0], np.cumsum(kinds))).astype(np.int32),
        arcs=np.stack((grams.symbol, target), 1).astype(np.int32),
        costs=-np.log(probability[1:]).astype(np.float32),
        backoff=np.concatenate(([0], grams.suffix)).astype(np.int32),
        backoff_costs=-np.log(left_over).astype(np.float32),
        start=int(kinds[0]),  # the start symbol is the last unigram
    )


def _count_grams(symbols: np.ndarray, order: int) -> list[_Grams]:
    """The grams of each length from 1 to `order`.

    A gram is a shorter gram and one more symbol, so two numbers name it: that gram's state, and the
    symbol. Packed into one key and sorted, they stand in the very order that the arcs need.
    """
    sequences = symbols if len(symbols) else np.zeros(1, np.int64)
    text = np.insert(sequences, starts_of(sequences)[:-1], START_SYMBOL)
    ends = np.arange(len(text))  # the positions at which a gram of this length ends
    state_before = np.zeros(len(text) + 1, np.int64)  # of the shorter gram that ends just before
    levels = []
    states = 1
    for length in range(1, order + 1):
        keys = state_before[ends] << SYMBOL_BITS | text[ends]
        grams, gram_at_end, occurrences = np.unique(keys, return_inverse=True, return_counts=True)
        context, symbol = np.divmod(grams, 1 << SYMBOL_BITS)
        one_end = np.zeros(len(grams), np.int64)  # where some occurrence of each gram ends
        one_end[gram_at_end] = ends
        suffix = state_before[one_end + 1]  # the shorter gram that ends there too
        at_start = text[one_end - length + 1] == START_SYMBOL
        levels.append(_Grams(context, symbol, suffix, occurrences, at_start))

        state_before[ends + 1] = states + gram_at_end
        states += len(grams)
        ends = ends[text[ends] != 0] + 1  # no gram goes on past the end of its sequence
    return levels


@inlined
def follow(first: np.ndarray, arcs: np.ndarray, state: int, symbol: int) -> int:
    """The state's arc for the symbol, by binary search. It is -1 if there is none."""
    low = first[state]
    high = first[state + 1]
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
    """Read one symbol. Returns the next state, which is -1 where a trie ends, and the cost.

    A separator without an arc of its own ends the word and starts another, so a trie of single
    words also accepts "to be". An n-gram model shortens its context until it finds the symbol.
    """
    first, arcs, costs, backoff, backoff_costs, start = automaton
    arc = follow(first, arcs, state, symbol)
    cost = 0.0
    starts_word = arc < 0 and symbol in SEPARATORS
    if starts_word:
        symbol = 0
        cost = NEXT_WORD_COST
        arc = follow(first, arcs, state, 0)
    while arc < 0 and state > 0 and len(backoff):
        cost += backoff_costs[state]
        state = backoff[state]
        arc = follow(first, arcs, state, symbol)
    if arc >= 0:
        state = start if starts_word else arcs[arc, TARGET]
        cost += costs[arc]
    else:
        state = 0 if len(backoff) else -1
        cost += UNSEEN_SYMBOL_COST
    return state, cost


@inlined
def symbol_bit(symbol: int) -> int:
    """One of 64 bits. Several symbols share each."""
    return 1 << (symbol & 63)


@inlined
def onward_symbols(automaton: Automaton, state: int) -> int:
    """The bits of all symbols that `advance` may accept: a quick way to rule out most others."""
    if len(automaton.backoff):
        return ALL_BITS
    bits = 0
    for arc in range(automaton.first[state], automaton.first[state + 1]):
        bits |= symbol_bit(automaton.arcs[arc, SYMBOL])
    if bits & symbol_bit(0):
        for separator in SEPARATORS:
            bits |= symbol_bit(separator)
    return bits


@compiled
def total_costs(automaton: Automaton, symbols: np.ndarray) -> np.ndarray:
    """The cost of each word; infinite where a trie lacks it."""
    totals = np.zeros(np.sum(symbols == 0))
    state = automaton.start
    word = 0
    for symbol in symbols:
        if state >= 0:
            state, cost = advance(automaton, state, symbol)
            totals[word] += cost if state >= 0 else np.inf
        if symbol == 0:
            state = automaton.start
            word += 1
    return totals


@compiled
def _list_trie_nodes(symbols: np.ndarray, costs: np.ndarray) -> tuple[np.ndarray, ...]:
    """Each node's parent, its symbol, and the cost of the best word under it. Node 0 is the root.

    The words are sorted. So of a node's children, a new word can share only the one added last.
    """
    most_nodes = len(symbols) + 1
    parents = np.empty(most_nodes, np.int32)
    labels = np.empty(most_nodes, np.int32)
    best_costs = np.empty(most_nodes, np.float32)
    last_child = np.empty(most_nodes, np.int32)  # 0 for none
    best_costs[0] = 0
    last_child[0] = 0
    nodes = 1
    node = 0
    word = 0
    for symbol in symbols:
        child = last_child[node]
        if child == 0 or labels[child] != symbol:
            child = nodes
            nodes += 1
            parents[child] = node
            labels[child] = symbol
            best_costs[child] = np.inf
            last_child[child] = 0
            last_child[node] = child
        best_costs[child] = min(best_costs[child], costs[word])
        node = child
        if symbol == 0:
            node = 0
            word += 1
    return parents[:nodes], labels[:nodes], best_costs[:nodes]


@compiled
def _group_trie_arcs(
    parents: np.ndarray, labels: np.ndarray, best_costs: np.ndarray
) -> tuple[np.ndarray, ...]:
    """One arc leads into each node but the root. A counting sort groups them by their parents."""
    nodes = len(parents)
    first = np.zeros(nodes + 1, np.int32)
    for child in range(1, nodes):
        first[parents[child] + 1] += 1
    for node in range(nodes):
        first[node + 1] += first[node]

    next_free = first.copy()
    arcs = np.zeros((nodes - 1, 2), np.int32)
    costs = np.zeros(nodes - 1, np.float32)
    for child in range(1, nodes):
        parent = parents[child]
        arc = next_free[parent]
        next_free[parent] += 1
        arcs[arc, SYMBOL] = labels[child]
        arcs[arc, TARGET] = child
        costs[arc] = best_costs[child] - best_costs[parent]
    return first, arcs, costs
