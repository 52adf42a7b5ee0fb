"""The time loops, with hand-written backward passes.

Only what depends on the previous step is inside a loop. Input products come in ready-made, and
each weight's gradient is one product for the whole batch. tests/reference.py has the same
mathematics in plain PyTorch, and the tests hold the two equal.

Gates are ordered input, forget, output, candidate. Rows are packed: see `Packing`.
"""

from typing import Any, NamedTuple

import torch
from torch import Tensor

from histnorm.systems.neural.packing import Packing


class Memory(NamedTuple):
    """Where the attended rows are. They lie word after word, by the decoder's ranks."""

    rows: Tensor  # [n]: 0 to n - 1
    owner: Tensor  # [n]: the word of each row
    slot: Tensor  # [n]: its place in a flattened [words, width] grid
    starts: Tensor  # [words]: each word's first row
    ends: list[int]  # after each word's last row
    width: int  # the longest word

    def of_first(self, words: int) -> "Memory":
        n = self.ends[words - 1]
        rows = self.rows[:n], self.owner[:n], self.slot[:n]
        return Memory(*rows, self.starts[:words], self.ends[:words], self.width)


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


def _by_step(packing: Packing, *packed: Tensor) -> list[tuple[Tensor, ...]]:
    """Each step's rows of each tensor. One split is far cheaper than a slice in every step."""
    return list(
        zip(*(tensor.split_with_sizes(packing.sizes, -2) for tensor in packed), strict=True)
    )


def _running(rows: Tensor, size: int) -> Tensor:
    return rows if rows.shape[-2] == size else rows.narrow(-2, 0, size)


def _previous(initial: Tensor, packed: Tensor, packing: Packing) -> Tensor:
    return torch.cat((initial, packed), -2).index_select(-2, packing.previous)


class _Lstm(torch.autograd.Function):
    @staticmethod
    def forward(
        ctx: Any, gates: Tensor, weight: Tensor, initial: Tensor, mask: Tensor, packing: Packing
    ) -> tuple[Tensor, Tensor]:
        gates, weight, initial = gates.data, weight.data, initial.data
        all_h, all_c, all_fed = (
            gates.new_empty(*gates.shape[:2], weight.shape[1]) for _ in range(3)
        )
        ctx.kept = gates, weight, initial, mask, all_fed, all_c.data, packing
        (old_h, old_c), weights = initial, weight.unbind()
        steps = _by_step(packing, gates, all_fed, all_h, all_c)
        for size, (step_gates, fed, h, c) in zip(packing.sizes, steps, strict=True):
            mask = _running(mask, size)
            torch.mul(_running(old_h, size), mask, out=fed)
            for own_gates, own_fed, own_weight in zip(
                step_gates.unbind(), fed.unbind(), weights, strict=True
            ):
                own_gates.addmm_(own_fed, own_weight)
            cell(step_gates, _running(old_c, size), c, h)
            old_h, old_c = h, c
        return all_h, all_c

    @staticmethod
    def backward(ctx: Any, *d_outputs: Tensor) -> tuple[Tensor | None, ...]:
        gates, weight, initial, mask, fed, c, packing = ctx.kept
        all_d_gates, slopes = _slopes(gates, c, _previous(initial[1], c, packing))
        d_initial, transposed = torch.zeros_like(initial), weight.mT
        d_states = [tuple(d_initial), *_by_step(packing, *(d.clone() for d in d_outputs))]
        steps = _by_step(packing, all_d_gates, slopes, gates.chunk(4, -1)[1])
        for t, size in reversed(list(enumerate(packing.sizes))):
            (d_gates, h_by_c, forget), (d_old_h, d_old_c), (d_h, d_c) = (
                steps[t],
                *d_states[t : t + 2],
            )
            _cell_backward(d_gates, h_by_c, d_h, d_c)
            _running(d_old_c, size).addcmul_(d_c, forget)
            _running(d_old_h, size).addcmul_(torch.bmm(d_gates, transposed), _running(mask, size))
        return all_d_gates, torch.bmm(fed.mT, all_d_gates), d_initial, None, None


def _sum_by_word(rows: Tensor, memory: Memory, weights: Tensor) -> Tensor:
    return torch.embedding_bag(rows, memory.rows, memory.starts, per_sample_weights=weights)[0]


class _AttentiveLstm(torch.autograd.Function):
    """Scores are 2u · sigmoid(2x), which is u · tanh(x) plus a constant that softmax ignores."""

    @staticmethod
    def forward(ctx: Any, *arguments: Any) -> Tensor:
        gates, weight, initial, mask, values, keys, query, score = (t.data for t in arguments[:-1])
        packing, memory, attend_first = ctx.layout = arguments[-1]
        (old_h, old_c), width = initial, len(score)
        keys, score = keys * 2, score * 2
        outputs, all_fed = (gates.new_empty(len(gates), 2 * width) for _ in range(2))
        all_c, attended = gates.new_empty(len(gates), width), []
        grid = gates.new_full((len(old_h), memory.width), -torch.inf)
        slots = grid.view(-1)

        def attend(h: Tensor, size: int) -> Tensor:
            own = memory.of_first(size)
            hidden = torch.mm(h, query).index_select(0, own.owner)
            torch.add(keys[: own.ends[-1]], hidden, alpha=2, out=hidden).sigmoid_()
            slots.index_copy_(0, own.slot, torch.mv(hidden, score))
            weights = grid.softmax(1).take(own.slot)
            attended.append((own, hidden, weights, _sum_by_word(values, own, weights)))
            return attended[-1][-1]

        context = attend(old_h, len(old_h)) if attend_first else torch.zeros_like(old_h)
        old = torch.cat((old_h, context), 1)
        ctx.kept = (
            gates,
            weight,
            initial,
            mask,
            values,
            query,
            score,
            outputs.data,
            all_c,
            all_fed,
            attended,
        )
        steps = _by_step(packing, gates, all_fed, outputs, *outputs.chunk(2, 1), all_c)
        for size, (step_gates, fed, output, h, context, c) in zip(
            packing.sizes, steps, strict=True
        ):
            mask = _running(mask, size)
            torch.mul(_running(old, size), mask, out=fed)
            if attended:
                step_gates.addmm_(fed, weight)
            else:  # the first context is zero
                step_gates.addmm_(fed[:, :width], weight[:width])
            cell(step_gates, _running(old_c, size), c, h)
            context.copy_(attend(h, size))
            old, old_c = output, c
        return outputs

    @staticmethod
    def backward(ctx: Any, *d_packed: Tensor) -> tuple[Tensor | None, ...]:
        gates, weight, initial, mask, values, query, score, outputs, c, fed, attended = ctx.kept
        packing, _, attend_first = ctx.layout
        width, attended, queried = len(score), list(attended), []
        all_d_gates, slopes = _slopes(gates, c, _previous(initial[1], c, packing))
        d_values, d_keys, d_score = (torch.zeros_like(t) for t in (values, values, score))
        d_first = torch.zeros_like(mask), torch.zeros_like(initial[1])
        d_states = [d_first, *_by_step(packing, d_packed[0].clone(), torch.zeros_like(c))]
        scale, weight_t, query_t = score * 2, weight.T, query.T

        def attend_backward(d_output: Tensor) -> Tensor:
            """Returns the whole gradient of the state that attended."""
            own, hidden, weights, context = attended.pop()
            (d_h, d_context), n = d_output.chunk(2, 1), own.ends[-1]
            spread = d_context.index_select(0, own.owner)
            d_values[:n].addcmul_(spread, weights.unsqueeze(1))
            mean = (d_context * context).sum(1).take(own.owner)
            d_scores = spread.mul_(values[:n]).sum(1).sub_(mean).mul_(weights)
            d_score.addmv_(hidden.T, d_scores, alpha=2)
            slope = torch.addcmul(hidden, hidden, hidden, value=-1, out=spread)
            d_keys[:n].addcmul_(slope, d_scores.unsqueeze(1))
            queried.append(_sum_by_word(slope, own, d_scores).mul_(scale))
            return d_h.addmm_(queried[-1], query_t)

        steps = _by_step(packing, all_d_gates, slopes, gates.chunk(4, -1)[1])
        for t, size in reversed(list(enumerate(packing.sizes))):
            (d_gates, h_by_c, forget), (d_old, d_old_c), (d_output, d_c) = (
                steps[t],
                *d_states[t : t + 2],
            )
            _cell_backward(d_gates, h_by_c, attend_backward(d_output), d_c)
            _running(d_old_c, size).addcmul_(d_c, forget)
            if t or attend_first:
                _running(d_old, size).addcmul_(torch.mm(d_gates, weight_t), _running(mask, size))
            else:
                d_old[:, :width].addcmul_(d_gates @ weight_t[:, :width], mask[:, :width])
        h = outputs[:, :width]
        if attend_first:
            attend_backward(d_first[0])
            h = torch.cat((initial[0], h))
        d_initial = torch.stack((d_first[0][:, :width], d_first[1]))
        d_attention = d_values, d_keys.mul_(scale), h.T @ torch.cat(queried[::-1]), d_score
        return all_d_gates, fed.T @ all_d_gates, d_initial, None, *d_attention, None
