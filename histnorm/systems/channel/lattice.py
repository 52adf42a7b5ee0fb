"""A lattice of readings, and their exact posteriors by the forward-backward algorithm.

A *node* reads one token or several as a word. An *edge* joins a node to one that starts where it
stops. A path's score is the sum over its nodes and edges, as in a linear-chain CRF.
"""

from typing import NamedTuple

import numpy as np

from histnorm.fst.compiled import compiled


class Posteriors(NamedTuple):
    """`log_total` is the logarithm of the sum over all paths."""

    nodes: np.ndarray
    edges: np.ndarray
    log_total: float


class Lattice(NamedTuple):
    """Where no edge crosses the gap between two tokens, the two sides are independent."""

    start: np.ndarray  # [nodes]: the first token
    stop: np.ndarray  # [nodes]: the token after the last
    left: np.ndarray  # [edges]: nodes, in the order of the text
    right: np.ndarray  # [edges]

    @classmethod
    def connect(cls, start: np.ndarray, stop: np.ndarray, starts_sentence: np.ndarray) -> "Lattice":
        """With edges only where they can matter: in a sentence, beside a token with a choice."""
        size = len(starts_sentence) + 1
        starting = np.bincount(start, minlength=size)
        stopping = np.bincount(stop, minlength=size)
        covering = np.cumsum(starting - stopping)[:-1]
        is_spanned = covering > starting[:-1]
        has_choice = (covering > 1) | np.roll(covering > 1, 1)
        gaps = np.flatnonzero((has_choice & ~starts_sentence) | is_spanned)
        gap, place = spread(stopping[gaps] * starting[gaps])
        at = gaps[gap]
        left_rank, right_rank = np.divmod(place, starting[at])
        left = np.argsort(stop, kind="stable")[(np.cumsum(stopping) - stopping)[at] + left_rank]
        right = np.argsort(start, kind="stable")[(np.cumsum(starting) - starting)[at] + right_rank]
        return cls(start, stop, left, right)

    def posteriors(self, node_scores: np.ndarray, edge_scores: np.ndarray) -> Posteriors:
        before = _pass_messages(self.left, self.right, node_scores, edge_scores)
        backwards = (np.ascontiguousarray(x[::-1]) for x in (self.right, self.left))
        after = _pass_messages(*backwards, node_scores, np.ascontiguousarray(edge_scores[::-1]))
        through = before + node_scores + after
        # Each path has exactly one node at each token.
        totals = _sum_by_token(self.start, self.stop, through)
        across = (before + node_scores)[self.left] + edge_scores + (node_scores + after)[self.right]
        is_linked = np.bincount(self.start[self.right], minlength=len(totals)) > 0
        return Posteriors(
            np.exp(through - totals[self.start]),
            np.exp(across - totals[self.start[self.right]]),
            float(totals[~is_linked].sum()),
        )


def spread(sizes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For ranges of these sizes, laid end to end: each item's range, and its place in it."""
    owner = np.repeat(np.arange(len(sizes)), sizes)
    return owner, np.arange(len(owner)) - (np.cumsum(sizes) - sizes)[owner]


@compiled
def _pass_messages(
    senders: np.ndarray, receivers: np.ndarray, node_scores: np.ndarray, edge_scores: np.ndarray
) -> np.ndarray:
    """For each node, the logarithm of the sum over all ways to reach it."""
    messages = np.zeros(len(node_scores))
    for receiver in receivers:
        messages[receiver] = -np.inf
    for edge in range(len(senders)):
        arriving = messages[senders[edge]] + node_scores[senders[edge]] + edge_scores[edge]
        messages[receivers[edge]] = np.logaddexp(messages[receivers[edge]], arriving)
    return messages


@compiled
def _sum_by_token(start: np.ndarray, stop: np.ndarray, log_values: np.ndarray) -> np.ndarray:
    totals = np.full(stop.max(), -np.inf)
    for node in range(len(start)):
        for token in range(start[node], stop[node]):
            totals[token] = np.logaddexp(totals[token], log_values[node])
    return totals
