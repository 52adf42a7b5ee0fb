"""The time loops, with hand-written backward passes.

Only what depends on the previous step is inside a loop. Input products come in ready-made, and
each weight's gradient is one product for the whole batch. tests/reference.py has the same
mathematics in plain PyTorch, and the tests hold the two equal.

Gates are ordered input, forget, output, candidate. Rows are packed: see `Packing`.
"""

from itertools import accumulate
from typing import Any, NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import embedding_bag

from histnorm.systems.neural.packing import Packing


class Memory(NamedTuple):
    """Where the attended rows are. They lie word after word, by the decoder's ranks."""

    rows: Tensor  # [n]: 0 to n - 1
    owner: Tensor  # [n]: the word of each row
    slot: Tensor  # [n]: its place in a flattened [words, width] grid
    starts: Tensor  # [words]: each word's first row
    ends: list[int]  # after each word's last row
    width: int  # the longest word


def lstm(
    gates: Tensor, weight: Tensor, initial: Tensor, mask: Tensor, packing: Packing
) -> tuple[Tensor, Tensor]:
    """Run K LSTMs side by side, and return h and c, each [K, rows, H].

    gates [K, rows, 4H] are the input products, and are overwritten. weight is [K, H, 4H],
    initial [2, K, words, H] holds h and c, and mask [K, words, H] is the dropout on h.
    """
    return _Lstm.apply(gates, weight, initial, mask, packing)


def attentive_lstm(
    gates: Tensor,
    weight: Tensor,
    initial: Tensor,
    mask: Tensor,
    attention: tuple[Tensor, Tensor, Tensor, Tensor],
    layout: tuple[Packing, Memory, bool],
) -> Tensor:
    """Run an LSTM that is fed its previous state and context, and return both: [rows, 2H].

    As `lstm`, without K; weight is [2H, 4H] and mask [words, 2H]. `attention` holds the values
    and keys [n, H], the query weight [H, H] and the score vector [H]. The flag in `layout` says
    whether the first context comes from the initial state, or is zero.
    """
    return _AttentiveLstm.apply(gates, weight, initial, mask, *attention, layout)


def tanh(x: Tensor) -> Tensor:
    """On a CPU, PyTorch's sigmoid is three times as fast as its tanh."""
    return torch.sigmoid(x + x).mul(2).sub_(1)


def cell(gates: Tensor, previous_c: Tensor, c: Tensor, h: Tensor) -> None:
    """Turn `gates` into activations, and write the new state to `c` and `h`."""
    i, f, o, g = gates.chunk(4, -1)
    g.add_(g)
    gates.sigmoid_()
    g.add_(g).sub_(1)
    torch.mul(i, g, out=c).addcmul_(f, previous_c)
    torch.mul(o, tanh(c), out=h)


def _slopes(gates: Tensor, c: Tensor, previous_c: Tensor) -> tuple[Tensor, Tensor]:
    """For all steps at once: ∂c/∂gate (∂h/∂gate for the output gate), and ∂h/∂c."""
    i, f, o, g = gates.chunk(4, -1)
    squashed = tanh(c)
    slopes = torch.empty_like(gates)
    of_i, of_f, of_o, of_g = slopes.chunk(4, -1)
    torch.ops.aten.sigmoid_backward(g, i, grad_input=of_i)
    torch.ops.aten.sigmoid_backward(previous_c, f, grad_input=of_f)
    torch.ops.aten.sigmoid_backward(squashed, o, grad_input=of_o)
    torch.ops.aten.tanh_backward(i, g, grad_input=of_g)
    return slopes, torch.ops.aten.tanh_backward(o, squashed)


def _cell_backward(slopes: Tensor, h_by_c: Tensor, d_h: Tensor, d_c: Tensor) -> None:
    """Complete `d_c`, and turn `slopes` into the gates' gradient."""
    d_c.addcmul_(d_h, h_by_c)
    slopes.mul_(torch.cat((d_c, d_c, d_h, d_c), -1))


def _steps(packing: Packing) -> list[tuple[int, slice, slice, slice]]:
    """Each step's size and packed rows; then, in a buffer that starts with the initial states,
    its rows and those that it continues."""
    words = packing.sizes[0]
    starts = [0, *accumulate(packing.sizes, initial=words)]
    return [
        (size, slice(at - words, at - words + size), slice(at, at + size), slice(old, old + size))
        for size, at, old in zip(packing.sizes, starts[1:], starts, strict=False)
    ]


class _Lstm(torch.autograd.Function):
    @staticmethod
    def forward(
        ctx: Any, gates: Tensor, weight: Tensor, initial: Tensor, mask: Tensor, packing: Packing
    ) -> tuple[Tensor, Tensor]:
        gates, words = gates.data, packing.sizes[0]
        count, rows, width = gates.shape
        h, c = states = gates.new_empty(2, count, words + rows, width // 4)
        states[:, :, :words] = initial
        fed = gates.new_empty(count, rows, width // 4)
        for size, step, now, before in _steps(packing):
            torch.mul(h[:, before], mask[:, :size], out=fed[:, step])
            for k in range(count):
                gates[k, step].addmm_(fed[k, step], weight[k])
            cell(gates[:, step], c[:, before], c[:, now], h[:, now])
        ctx.kept = gates, weight.detach(), mask, fed, c, packing
        return h[:, words:].clone(), c[:, words:].clone()

    @staticmethod
    def backward(ctx: Any, *d_outputs: Tensor) -> tuple[Tensor | None, ...]:
        gates, weight, mask, fed, c, packing = ctx.kept
        words = packing.sizes[0]
        d_gates, h_by_c = _slopes(gates, c[:, words:], c.index_select(1, packing.previous))
        d_h, d_c = d_states = c.new_zeros(2, *c.shape)
        d_h[:, words:], d_c[:, words:] = d_outputs
        forget, transposed = gates.chunk(4, -1)[1], weight.mT
        for size, step, now, before in reversed(_steps(packing)):
            _cell_backward(d_gates[:, step], h_by_c[:, step], d_h[:, now], d_c[:, now])
            d_c[:, before].addcmul_(d_c[:, now], forget[:, step])
            d_h[:, before].addcmul_(torch.bmm(d_gates[:, step], transposed), mask[:, :size])
        return d_gates, torch.bmm(fed.mT, d_gates), d_states[:, :, :words], None, None


def _sum_by_word(rows: Tensor, memory: Memory, words: int, weights: Tensor | None) -> Tensor:
    picked, starts = memory.rows[: memory.ends[words - 1]], memory.starts[:words]
    return embedding_bag(picked, rows, starts, mode="sum", per_sample_weights=weights)


class _AttentiveLstm(torch.autograd.Function):
    """Scores are 2u · sigmoid(2x), which is u · tanh(x) plus a constant that softmax ignores."""

    @staticmethod
    def forward(ctx: Any, *arguments: Any) -> Tensor:
        gates, weight, initial, mask, values, keys, query, score = (t.data for t in arguments[:-1])
        packing, memory, attend_first = arguments[-1]
        words, width = initial.shape[1:]
        keys, score = keys * 2, score * 2
        outputs = gates.new_zeros(words + len(gates), 2 * width)
        h, context = outputs.chunk(2, 1)
        c, fed = gates.new_empty(len(outputs), width), gates.new_empty(len(gates), 2 * width)
        h[:words], c[:words] = initial
        grid = gates.new_full((words, memory.width), -torch.inf)
        attended = {}

        def attend(size: int, now: slice) -> None:
            n = memory.ends[size - 1]
            hidden = (h[now] @ query).index_select(0, memory.owner[:n])
            torch.add(keys[:n], hidden, alpha=2, out=hidden).sigmoid_()
            grid.view(-1).index_copy_(0, memory.slot[:n], hidden @ score)
            weights = grid[:size].softmax(1).view(-1).index_select(0, memory.slot[:n])
            context[now] = _sum_by_word(values, memory, size, weights)
            attended[now.start] = hidden, weights

        if attend_first:
            attend(words, slice(0, words))
        for size, step, now, before in _steps(packing):
            torch.mul(outputs[before], mask[:size], out=fed[step])
            used = width if before.start == 0 and not attend_first else 2 * width
            gates[step].addmm_(fed[step, :used], weight[:used])
            cell(gates[step], c[before], c[now], h[now])
            attend(size, now)
        ctx.kept = gates, weight, mask, values, query, score, outputs, c, fed, attended
        ctx.layout = arguments[-1]
        return outputs[words:].clone()

    @staticmethod
    def backward(ctx: Any, *d_packed: Tensor) -> tuple[Tensor | None, ...]:
        gates, weight, mask, values, query, score, outputs, c, fed, attended = ctx.kept
        packing, memory, attend_first = ctx.layout
        words, width = packing.sizes[0], len(score)
        d_gates, h_by_c = _slopes(gates, c[words:], c.index_select(0, packing.previous))
        d_outputs, d_c, d_queries = (torch.zeros_like(t) for t in (outputs, c, c))
        d_values, d_keys, d_score = (torch.zeros_like(t) for t in (values, values, score))
        d_outputs[words:] = d_packed[0]
        (h, context), (d_h, d_context) = outputs.chunk(2, 1), d_outputs.chunk(2, 1)
        forget, scale = gates.chunk(4, -1)[1], score * 2

        def attend_backward(size: int, now: slice) -> None:
            hidden, weights = attended[now.start]
            n, owner = len(weights), memory.owner[: len(weights)]
            spread = d_context[now].contiguous().index_select(0, owner)
            d_values[:n].addcmul_(spread, weights[:, None])
            mean = (d_context[now] * context[now]).sum(1).index_select(0, owner)
            d_scores = spread.mul_(values[:n]).sum(1).sub_(mean).mul_(weights)
            d_score.addmv_(hidden.T, d_scores, alpha=2)
            slope = torch.addcmul(hidden, hidden, hidden, value=-1, out=spread)
            d_keys[:n].addcmul_(slope, d_scores[:, None])
            torch.mul(_sum_by_word(slope, memory, size, d_scores), scale, out=d_queries[now])
            d_h[now].addmm_(d_queries[now], query.T)

        for size, step, now, before in reversed(_steps(packing)):
            attend_backward(size, now)
            _cell_backward(d_gates[step], h_by_c[step], d_h[now], d_c[now])
            d_c[before].addcmul_(d_c[now], forget[step])
            used = width if before.start == 0 and not attend_first else 2 * width
            d_outputs[before, :used].addcmul_(d_gates[step] @ weight[:used].T, mask[:size, :used])
        if attend_first:
            attend_backward(words, slice(0, words))
        d_initial = torch.stack((d_h[:words], d_c[:words]))
        d_attention = d_values, d_keys.mul_(scale), h.T @ d_queries, d_score
        return d_gates, fed.T @ d_gates, d_initial, None, *d_attention, None
