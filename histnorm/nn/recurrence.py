"""The time loops, with hand-written backward passes.

Only what depends on the previous step is inside a loop. Input products come in ready-made, and
each weight's gradient is one product for the whole batch. tests/reference.py has the same
mathematics in plain PyTorch, and the tests hold the two equal.

Rows are packed: see `Packing`. A single step is in `steps`, and for a GPU in `kernels`.
"""

import logging
from functools import cache
from importlib import import_module
from typing import Any, NamedTuple

import torch
from torch import Tensor

from histnorm.nn import steps
from histnorm.nn.device import why_no_triton
from histnorm.nn.packing import Memory, Packing
from histnorm.nn.products import products_for

logger = logging.getLogger("histnorm")


@cache
def steps_on(device: torch.device) -> Any:
    """The module that has the single steps."""
    if device.type != "cuda":
        return steps
    if reason := why_no_triton():
        logger.warning(f"using PyTorch's slower kernels on the GPU: {reason}")
        return steps
    return import_module("histnorm.nn.kernels")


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


class _Trace(NamedTuple):
    """What a forward pass keeps for the way back. The first three are packed."""

    gates: Tensor  # their activations
    c: Tensor
    fed: Tensor  # the recurrent input, after dropout
    initial: Tensor
    mask: Tensor
    weight: Tensor  # as an operand of `products`
    products: Any
    packing: Packing

    @classmethod
    def start(
        cls, gates: Tensor, weight: Tensor, initial: Tensor, mask: Tensor, packing: Packing
    ) -> "_Trace":
        *stack, fed_width, gate_width = weight.shape
        c, fed = (gates.new_empty(*stack, gates.shape[-2], n) for n in (gate_width // 4, fed_width))
        products = products_for(packing.sizes[0], weight)
        operand = products.operand(weight.data)
        return cls(gates.data, c, fed, initial.data, mask, operand, products, packing)

    def slopes(self) -> tuple[Tensor, list[tuple[Tensor, ...]]]:
        """The gates' slopes, which become their gradient; and `cell_backward`'s rows by step."""
        previous_c = _previous(self.initial[1], self.c, self.packing)
        of_gates, h_by_c = _slopes(self.gates, self.c, previous_c)
        return of_gates, _by_step(self.packing, of_gates, h_by_c, self.gates.chunk(4, -1)[1])

    def pass_back(self, d_gates: Tensor, d_previous: Tensor) -> None:
        """Add to the gradient of what was fed to one step, or of its first columns alone."""
        size, columns = d_gates.shape[-2], d_previous.shape[-1]
        weight, mask = self.weight, _running(self.mask, size)
        if columns < mask.shape[-1]:
            weight, mask = weight[:columns], mask[:, :columns]
        _running(d_previous, size).addcmul_(self.products.product(d_gates, weight.mT), mask)


class _Lstm(torch.autograd.Function):
    """See `lstm`."""

    @staticmethod
    def forward(
        ctx: Any, gates: Tensor, weight: Tensor, initial: Tensor, mask: Tensor, packing: Packing
    ) -> tuple[Tensor, Tensor]:
        trace = ctx.trace = _Trace.start(gates, weight, initial, mask, packing)
        ctx.for_weight = products_for(gates.shape[-2], weight)
        all_h, (old_h, old_c) = torch.empty_like(trace.c), trace.initial
        step, rows = steps_on(gates.device), _by_step(packing, *trace[:3], all_h)
        for size, (step_gates, c, fed, h) in zip(packing.sizes, rows, strict=True):
            mask = _running(mask, size)
            torch.mul(_running(old_h, size), mask, out=fed)
            trace.products.add_product(step_gates, fed, trace.weight)
            step.cell(step_gates, _running(old_c, size), c, h)
            old_h, old_c = h, c
        return all_h, trace.c.data

    @staticmethod
    def backward(ctx: Any, *d_outputs: Tensor) -> tuple[Tensor | None, ...]:
        trace, step = ctx.trace, steps_on(d_outputs[0].device)
        (all_d_gates, rows), d_initial = (
            trace.slopes(),
            trace.initial.new_zeros(trace.initial.shape),
        )
        # Index t has the gradients of the h and c that step t starts from.
        d_states = [tuple(d_initial), *_by_step(trace.packing, *map(_copy, d_outputs))]
        for t, size in reversed(list(enumerate(trace.packing.sizes))):
            d_old_h, d_old_c = d_states[t]
            step.cell_backward(*rows[t], *d_states[t + 1], _running(d_old_c, size))
            trace.pass_back(rows[t][0], d_old_h)
        d_weight = ctx.for_weight.weight_gradient(trace.fed, all_d_gates)
        return all_d_gates, d_weight, d_initial, None, None


class _AttentiveLstm(torch.autograd.Function):
    """See `attentive_lstm`. A step's output is its h and its context, side by side."""

    @staticmethod
    def forward(ctx: Any, *arguments: Any) -> Tensor:
        gates, weight, initial, mask, values, keys, query, score = (t.data for t in arguments[:-1])
        (packing, memory, attend_first), width = arguments[-1], len(score)
        trace, step = _Trace.start(gates, weight, initial, mask, packing), steps_on(gates.device)
        attending, outputs = (
            step.Attending(values, keys, score, memory),
            torch.empty_like(trace.fed),
        )
        ctx.kept = trace, attending, query, outputs.data, attend_first
        ctx.for_weight = products_for(len(gates), weight)
        old, old_c = torch.cat((initial[0], torch.zeros_like(initial[0])), 1), initial[1]
        if attend_first:
            attending.forward(torch.mm(initial[0], query), old[:, width:])
        rows = _by_step(packing, *trace[:3], outputs, *outputs.chunk(2, 1))
        for t, (step_gates, c, fed, output, h, context) in enumerate(rows):
            size = packing.sizes[t]
            mask = _running(mask, size)
            torch.mul(_running(old, size), mask, out=fed)
            if t or attend_first:
                trace.products.add_product(step_gates, fed, trace.weight)
            else:  # the first context is zero
                trace.products.add_product(step_gates, fed[:, :width], trace.weight[:width])
            step.cell(step_gates, _running(old_c, size), c, h)
            attending.forward(torch.mm(h, query), context)
            old, old_c = output, c
        return outputs

    @staticmethod
    def backward(ctx: Any, *d_packed: Tensor) -> tuple[Tensor | None, ...]:
        trace, attending, query, outputs, attend_first = ctx.kept
        width, step, d_queries = len(query), steps_on(query.device), []
        all_d_gates, rows = trace.slopes()
        # Index t has the gradients of the output and the c that step t starts from.
        d_first = torch.zeros_like(trace.mask), torch.zeros_like(trace.initial[1])
        d_later = _by_step(trace.packing, _copy(d_packed[0]), torch.zeros_like(trace.c))
        d_states = [d_first, *d_later]

        def through_attention(d_output: Tensor) -> Tensor:
            """The whole gradient of the h that attended."""
            d_h, d_context = d_output.chunk(2, 1)
            d_queries.append(attending.backward(d_context))
            return d_h.addmm_(d_queries[-1], query.T)

        attending.start_backward()
        for t, size in reversed(list(enumerate(trace.packing.sizes))):
            (d_old, d_old_c), (d_output, d_c) = d_states[t : t + 2]
            step.cell_backward(*rows[t], through_attention(d_output), d_c, _running(d_old_c, size))
            trace.pass_back(rows[t][0], d_old if t or attend_first else d_old[:, :width])
        attended = outputs[:, :width]
        if attend_first:
            through_attention(d_first[0])
            attended = torch.cat((trace.initial[0], attended))

        d_weight = ctx.for_weight.weight_gradient(trace.fed, all_d_gates)
        d_query = ctx.for_weight.weight_gradient(attended, torch.cat(d_queries[::-1]))
        d_initial = torch.stack((d_first[0][:, :width], d_first[1]))
        d_values, d_keys, d_score = attending.gradients()
        return all_d_gates, d_weight, d_initial, None, d_values, d_keys, d_query, d_score, None
