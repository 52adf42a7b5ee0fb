"""One time step, forwards and backwards.

Gates are ordered input, forget, output, candidate.
"""

from functools import cache

import torch
from torch import Tensor

from histnorm.nn.packing import Memory


@cache
def _minus_one(device: torch.device) -> Tensor:
    """A Python number would be made a tensor again in every step."""
    return torch.full((), -1.0, device=device)


def tanh(x: Tensor) -> Tensor:
    """As 2 sigmoid(2x) − 1 on a CPU, where PyTorch's sigmoid is three times as fast as its tanh."""
    return x.tanh() if x.is_cuda else torch.add(_minus_one(x.device), (x + x).sigmoid_(), alpha=2)


def cell(gates: Tensor, previous_c: Tensor, c: Tensor, h: Tensor) -> None:
    """Turn `gates` [..., words, 4H] into activations, and write `c` and `h` [..., words, H].

    c = input × candidate + forget × previous c, and h = output × tanh(c). One sigmoid serves all
    four gates, as the candidate's tanh(x) is 2 sigmoid(2x) − 1.
    """
    i, f, o, g = gates.chunk(4, -1)
    g.add_(g)
    gates.sigmoid_()
    torch.add(_minus_one(g.device), g, alpha=2, out=g)
    torch.mul(i, g, out=c).addcmul_(f, previous_c)
    torch.mul(o, tanh(c), out=h)


def cell_backward(
    slopes: Tensor, h_by_c: Tensor, forget: Tensor, d_h: Tensor, d_c: Tensor, d_previous_c: Tensor
) -> None:
    """Turn `slopes` into the gates' gradient, and add to `d_previous_c`."""
    d_c.addcmul_(d_h, h_by_c)
    slopes.mul_(torch.cat((d_c, d_c, d_h, d_c), -1))
    d_previous_c.addcmul_(d_c, forget)


class AttentionSteps:
    """Attention over one batch's memory: a `forward` for each step, then `backward` in reverse.

    Scores are 2u · sigmoid(2x), which is u · tanh(x) plus a constant that softmax ignores.
    """

    def __init__(self, values: Tensor, keys: Tensor, score: Tensor, memory: Memory) -> None:
        self.values = values
        self.keys = keys * 2
        self.score = score * 2
        self.memory = memory
        self.grid = values.new_full((len(memory.ends), memory.width), -torch.inf)
        self.slots = self.grid.view(-1)
        self.kept: list[tuple[Memory, Tensor, Tensor, Tensor]] = []

    def forward(self, query: Tensor, context: Tensor) -> None:
        """From the running words' `query` [words, H], write their `context` [words, H]."""
        running = self.memory.of_first(len(query))
        n = running.ends[-1]  # attended rows
        hidden = query.index_select(0, running.owner)  # [n, H]
        torch.add(self.keys[:n], hidden, alpha=2, out=hidden).sigmoid_()
        scores = torch.mv(hidden, self.score)  # [n]
        self.slots.index_copy_(0, running.slot, scores)
        weights = self.grid.softmax(1).take(running.slot)  # [n], summing to 1 for each word
        context.copy_(_sum_by_word(self.values, running, weights))
        self.kept.append((running, hidden, weights, context.data))

    def start_backward(self) -> None:
        self.pending = list(self.kept)
        self.scale = self.score * 2
        self.d_values = torch.zeros_like(self.values)
        self.d_keys = torch.zeros_like(self.keys)
        self.d_score = torch.zeros_like(self.score)

    def backward(self, d_context: Tensor) -> Tensor:
        """Returns the query's gradient."""
        running, hidden, weights, context = self.pending.pop()
        spread = d_context.index_select(0, running.owner)
        n = running.ends[-1]
        self.d_values[:n].addcmul_(spread, weights.unsqueeze(1))
        # Through the softmax: d_score = weight × (d_weight − the weighted mean of d_weight)
        mean = (d_context * context).sum(1).take(running.owner)
        d_scores = spread.mul_(self.values[:n]).sum(1).sub_(mean).mul_(weights)
        self.d_score.addmv_(hidden.T, d_scores, alpha=2)
        slope = torch.addcmul(hidden, hidden, hidden, value=-1, out=spread)  # of the sigmoid
        self.d_keys[:n].addcmul_(slope, d_scores.unsqueeze(1))
        return _sum_by_word(slope, running, d_scores).mul_(self.scale)

    def gradients(self) -> tuple[Tensor, Tensor, Tensor]:
        """Of the values, the keys and the score vector."""
        return self.d_values, self.d_keys.mul_(self.scale), self.d_score


def _sum_by_word(rows: Tensor, memory: Memory, weights: Tensor) -> Tensor:
    return torch.embedding_bag(rows, memory.rows, memory.starts, per_sample_weights=weights)[0]
