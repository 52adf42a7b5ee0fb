"""Character alignment by Levenshtein's algorithm, for many pairs at once.

Plain numpy, because the tagger needs it on machines that have neither numba nor rapidfuzz.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from histnorm.data.string_folding import strip_accents

Edit = tuple[str, str]  # source and target symbol; one of them may be ""
Symbols = Sequence[str]
BATCH = 2048
# The moves of an alignment
SUBSTITUTE = 0
DELETE = 1
INSERT = 2


def align(pairs: Sequence[tuple[Symbols, Symbols]], rounds: int = 0) -> list[list[Edit]]:
    """Align at unit cost, or with distances learned from the pairs over `rounds` rounds.

    Learned distances follow pointwise mutual information (Wieling et al. 2009).
    """
    symbols = ["", *sorted({symbol for pair in pairs for side in pair for symbol in side})]
    ids = {symbol: index for index, symbol in enumerate(symbols)}
    # Pairs of like length share a batch, so that little of it is padding.
    order = sorted(range(len(pairs)), key=lambda index: max(map(len, pairs[index])))
    batches = []
    for at in range(0, len(order), BATCH):
        sources, targets = zip(*(pairs[index] for index in order[at : at + BATCH]), strict=True)
        batches.append((_pad(sources, ids), _pad(targets, ids)))

    start_costs = _make_start_costs(symbols) if rounds else 1 - np.eye(len(symbols))
    costs = start_costs
    for _ in range(rounds if pairs else 0):
        counts = np.zeros_like(costs)
        for source, target in batches:
            np.add.at(counts, tuple(_find_best_paths(source, target, costs)), 1)
        costs = _learn_costs(counts, start_costs)

    alignments: list[list[Edit]] = []
    for source, target in batches:
        alignments += _decode_edits(_find_best_paths(source, target, costs), symbols)
    by_index = dict(zip(order, alignments, strict=True))
    return [by_index[index] for index in range(len(pairs))]


def label_characters(pairs: Sequence[tuple[Symbols, Symbols]]) -> list[list[str]]:
    """For each pair, the output of the word's start and then of each source character."""
    labelled = []
    for edits in align(pairs, rounds=3):
        labels = [""]
        for source, target in edits:
            if source:
                labels.append(target)
            else:
                labels[-1] += target
        labelled.append(labels)
    return labelled


def _pad(words: Sequence[Symbols], ids: dict[str, int]) -> np.ndarray:
    """[position, word], with a row of 0 first so that row i holds the i-th symbol."""
    matrix = np.zeros((max(map(len, words)) + 1, len(words)), np.int64)
    for column, word in enumerate(words):
        matrix[1 : len(word) + 1, column] = [ids[symbol] for symbol in word]
    return matrix


def _make_start_costs(symbols: list[str]) -> np.ndarray:
    bases = np.array([strip_accents(symbol) for symbol in symbols])
    vowel = np.isin(bases, list("aeiouy"))
    costs = np.where(vowel[:, None] == vowel[None, :], 1.0, 1.4)
    costs[0, :] = costs[:, 0] = 0.9
    costs[bases[:, None] == bases[None, :]] = 0.3
    np.fill_diagonal(costs, 0)
    return costs


def _learn_costs(counts: np.ndarray, start: np.ndarray) -> np.ndarray:
    counts[0, 0] = 0  # padding
    counts += 0.1 * np.exp(-3 * start)
    information = np.log(counts * counts.sum() / np.outer(counts.sum(1), counts.sum(0)))
    learned = np.clip(1 - information / 4, 0.1, 2)
    learned[0, :] = np.clip(learned[0, :], 0.5, 1)  # insertions
    learned[:, 0] = np.clip(learned[:, 0], 0.5, 1)  # deletions
    np.fill_diagonal(learned, 0)
    return (learned + start) / 2


def _find_best_paths(source: np.ndarray, target: np.ndarray, costs: np.ndarray) -> np.ndarray:
    """[side, step, word]: each word's edits from last to first, then padding."""
    moves = _find_best_moves(source, target, costs)
    words = np.arange(source.shape[1])
    at_source = (source > 0).sum(0)
    at_target = (target > 0).sum(0)
    steps = []
    while at_source.any() or at_target.any():
        is_unfinished = (at_source > 0) | (at_target > 0)
        move = moves[at_source, at_target, words]
        reads = is_unfinished & (move != INSERT)
        writes = is_unfinished & (move != DELETE)
        steps.append((source[at_source, words] * reads, target[at_target, words] * writes))
        at_source -= reads
        at_target -= writes
    return np.array(steps).transpose(1, 0, 2)


def _find_best_moves(source: np.ndarray, target: np.ndarray, costs: np.ndarray) -> np.ndarray:
    """[i, j, word]: the last move of the cheapest alignment of i source and j target symbols."""
    inserted = np.cumsum(costs[0, target], axis=0)  # [j, word]
    moves = np.full((len(source), *target.shape), INSERT, np.int8)
    row = inserted  # the costs for i source symbols
    for i in range(1, len(source)):
        deleted = row + costs[source[i], 0]
        substituted = np.full_like(row, np.inf)
        substituted[1:] = row[:-1] + costs[source[i], target[1:]]
        best = np.minimum(substituted, deleted)
        # A running minimum tries every run of insertions at once.
        row = np.minimum.accumulate(best - inserted, axis=0) + inserted
        # Ties put gaps last, so that a doubled letter always aligns the same way.
        moves[i] = np.where(deleted <= row + 1e-9, DELETE, SUBSTITUTE)
        moves[i, 1:][row[:-1] + costs[0, target[1:]] <= row[1:] + 1e-9] = INSERT
    return moves


def _decode_edits(paths: np.ndarray, symbols: list[str]) -> Iterator[list[Edit]]:
    for source, target in zip(paths[0, ::-1].T.tolist(), paths[1, ::-1].T.tolist(), strict=True):
        yield [(symbols[s], symbols[t]) for s, t in zip(source, target, strict=True) if s or t]
