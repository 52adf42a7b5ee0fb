"""The time loops, with hand-written backward passes.

Only what depends on the previous step is inside a loop. Input products come in ready-made, and
each weight's gradient is one product for the whole batch. tests/reference.py has the same
mathematics in plain PyTorch, and the tests hold the two equal.

Rows are packed: see `Packing`. A single step is in `steps`, and for a GPU in `kernels`.
"""

import shutil
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from typing import Any

import torch
from torch import Tensor

from histnorm.nn import steps
from histnorm.nn.packing import Memory, Packing


@cache
def steps_on(device: torch.device) -> Any:
    """The module with the steps. Triton comes with PyTorch on Linux, and needs a C compiler."""
    if device.type == "cuda" and find_spec("triton") and shutil.which("gcc"):
        return import_module("histnorm.nn.kernels")
    return steps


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


def _slopes(gates: Tensor, c: Tensor, previous_c: Tensor) -> tuple[Tensor, Tensor]:
    """For all steps at once: ∂c/∂gate (∂h/∂gate for the output gate), and ∂h/∂c."""
    i, f, o, g = gates.chunk(4, -1)
    squashed = steps.tanh(c)
    slopes = torch.empty_like(gates)
    of_i, of_f, of_o, of_g = slopes.chunk(4, -1)
    torch.ops.aten.sigmoid_backward(g, i, grad_input=of_i)
    torch.ops.aten.sigmoid_backward(previous_c, f, grad_input=of_f)
    torch.ops.aten.sigmoid_backward(squashed, o, grad_input=of_o)
    torch.ops.aten.tanh_backward(i, g, grad_input=of_g)
    return slopes, torch.ops.aten.tanh_backward(o, squashed)


def _by_step(packing: Packing, *packed: Tensor) -> list[tuple[Tensor, ...]]:
    """Each step's rows of each tensor. One split is far cheaper than a slice in every step."""
    return list(
        zip(*(tensor.split_with_sizes(packing.sizes, -2) for tensor in packed), strict=True)
    )


def _running(rows: Tensor, size: int) -> Tensor:
    return rows if rows.shape[-2] == size else rows.narrow(-2, 0, size)


def _copy(gradient: Tensor) -> Tensor:
    return gradient.clone(memory_format=torch.contiguous_format)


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
        (old_h, old_c), step = initial, steps_on(gates.device)
        rows = _by_step(packing, gates, all_fed, all_h, all_c)
        for size, (step_gates, fed, h, c) in zip(packing.sizes, rows, strict=True):
            mask = _running(mask, size)
            torch.mul(_running(old_h, size), mask, out=fed)
            step.add_products(step_gates, fed, weight)
            step.cell(step_gates, _running(old_c, size), c, h)
            old_h, old_c = h, c
        return all_h, all_c

    @staticmethod
    def backward(ctx: Any, *d_outputs: Tensor) -> tuple[Tensor | None, ...]:
        gates, weight, initial, mask, fed, c, packing = ctx.kept
        all_d_gates, slopes = _slopes(gates, c, _previous(initial[1], c, packing))
        d_initial = initial.new_zeros(initial.shape)
        transposed = weight.mT
        step = steps_on(c.device)
        d_states = [tuple(d_initial), *_by_step(packing, *map(_copy, d_outputs))]
        rows = _by_step(packing, all_d_gates, slopes, gates.chunk(4, -1)[1])
        for t, size in reversed(list(enumerate(packing.sizes))):
            d_gates, (d_old_h, d_old_c) = rows[t][0], d_states[t]
            step.cell_backward(*rows[t], *d_states[t + 1], _running(d_old_c, size))
            _running(d_old_h, size).addcmul_(torch.bmm(d_gates, transposed), _running(mask, size))
        return all_d_gates, torch.bmm(fed.mT, all_d_gates), d_initial, None, None


class _AttentiveLstm(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, *arguments: Any) -> Tensor:
        gates, weight, initial, mask, values, keys, query, score = (t.data for t in arguments[:-1])
        packing, memory, attend_first = ctx.layout = arguments[-1]
        (old_h, old_c), width, step = initial, len(score), steps_on(gates.device)
        outputs, all_fed = (gates.new_empty(len(gates), 2 * width) for _ in range(2))
        all_c = gates.new_empty(len(gates), width)
        attending = ctx.attending = step.Attending(values, keys, score, memory)
        ctx.kept = gates, weight, initial, mask, query, outputs.data, all_c, all_fed
        old = torch.cat((old_h, torch.zeros_like(old_h)), 1)
        if attend_first:
            attending.forward(torch.mm(old_h, query), old[:, width:])
        rows = _by_step(packing, gates, all_fed, outputs, *outputs.chunk(2, 1), all_c)
        for t, (step_gates, fed, output, h, context, c) in enumerate(rows):
            size = packing.sizes[t]
            mask = _running(mask, size)
            torch.mul(_running(old, size), mask, out=fed)
            if t or attend_first:
                step_gates.addmm_(fed, weight)
            else:  # the first context is zero
                step_gates.addmm_(fed[:, :width], weight[:width])
            step.cell(step_gates, _running(old_c, size), c, h)
            attending.forward(torch.mm(h, query), context)
            old, old_c = output, c
        return outputs

    @staticmethod
    def backward(ctx: Any, *d_packed: Tensor) -> tuple[Tensor | None, ...]:
        gates, weight, initial, mask, query, outputs, c, fed = ctx.kept
        (packing, _, attend_first), attending, step = ctx.layout, ctx.attending, steps_on(c.device)
        width, weight_t, query_t, d_queries = len(query), weight.T, query.T, []
        all_d_gates, slopes = _slopes(gates, c, _previous(initial[1], c, packing))
        d_first = torch.zeros_like(mask), torch.zeros_like(initial[1])
        d_states = [d_first, *_by_step(packing, _copy(d_packed[0]), torch.zeros_like(c))]

        def attend_backward(d_output: Tensor) -> Tensor:
            """Returns the whole gradient of the state that attended."""
            d_h, d_context = d_output.chunk(2, 1)
            d_queries.append(attending.backward(d_context))
            return d_h.addmm_(d_queries[-1], query_t)

        attending.start_backward()
        rows = _by_step(packing, all_d_gates, slopes, gates.chunk(4, -1)[1])
        for t, size in reversed(list(enumerate(packing.sizes))):
            d_gates, (d_old, d_old_c), (d_output, d_c) = rows[t][0], *d_states[t : t + 2]
            step.cell_backward(*rows[t], attend_backward(d_output), d_c, _running(d_old_c, size))
            if t or attend_first:
                _running(d_old, size).addcmul_(torch.mm(d_gates, weight_t), _running(mask, size))
            else:
                d_old[:, :width].addcmul_(d_gates @ weight_t[:, :width], mask[:, :width])
        h = outputs[:, :width]
        if attend_first:
            attend_backward(d_first[0])
            h = torch.cat((initial[0], h))
        d_initial = torch.stack((d_first[0][:, :width], d_first[1]))
        d_values, d_keys, d_score = attending.gradients()
        d_attention = d_values, d_keys, h.T @ torch.cat(d_queries[::-1]), d_score
        return all_d_gates, fed.T @ all_d_gates, d_initial, None, *d_attention, None
