"""The layers of `nn.layers` and `nn.recurrence` for a stack, as functions that autograd knows."""

from typing import Any, NamedTuple

import torch
from torch import Tensor

from histnorm.nn.stack.adam import Weight
from histnorm.nn.stack.attention import AttentionSteps
from histnorm.nn.stack.cells import Cells
from histnorm.nn.stack.layout import Route, Side
from histnorm.nn.stack.products import compute_bias_gradient, compute_gradient, multiply


class States(NamedTuple):
    """What an LSTM gives."""

    outputs: Tensor  # [rows, width]
    final_h: Tensor  # [words, width]
    final_c: Tensor


class Attended(NamedTuple):
    """What a decoder attends to, and how. The tensors are those of `AttentionSteps`."""

    values: Tensor
    keys: Tensor
    score: Tensor
    query: Weight
    source: Side
    route: Route  # of the target words through the attention's copies
    first: bool  # whether it attends before each step, or after it


def affine(x: Tensor, weight: Weight, bias: Weight | None, route: Route) -> Tensor:
    """x @ weight + bias"""
    tensors = x.contiguous(), weight.values, bias.values if bias else None
    return _Affine.apply(*tensors, weight, bias, route)


def embed(symbols: Tensor, table: Weight, route: Route) -> Tensor:
    """As a product, so that the gradient is summed in a fixed order."""
    alphabet = torch.arange(table.values.shape[1], device=symbols.device)
    one_hot = (symbols[:, None] == alphabet).to(table.operand.dtype)
    return affine(one_hot, table, None, route)


def repeat_by_row(vector: Weight, rows: int, route: Route) -> Tensor:
    """[rows, width]: each row's copy of the vector."""
    return affine(vector.operand.new_ones(rows, 1), vector, None, route)


def encode(
    x: Tensor,
    weights: dict[str, Weight],
    words: Side,
    route: Route,
    input_mask: Tensor,
    state_mask: Tensor,
) -> States:
    """See `Encoder.forward`."""
    x = x * input_mask.transpose(0, 1).index_select(1, words.word_of_row)  # [directions, rows, in]
    gates = affine(x, weights["input"], weights["bias"], route)
    mask = state_mask.transpose(0, 1).contiguous()
    zeros = torch.zeros_like(mask)
    states = run_lstm(gates, zeros, zeros, mask, weights["recurrent"], words, route)
    return States._make(by_direction.transpose(0, 1).flatten(1) for by_direction in states)


def run_lstm(
    gates: Tensor,
    h: Tensor,
    c: Tensor,
    mask: Tensor,
    weight: Weight,
    words: Side,
    route: Route,
    attended: Attended | None = None,
) -> States:
    """The tensors are those of `Cells`. With attention, an output is h and its context."""
    cells = Cells(gates.data, h.data, c.data, mask, weight, words, route)
    stages: list[Cells | AttentionSteps] = [cells]
    inputs = [gates, h, c, weight.values]
    if attended:
        values, keys, score, query, source, attention_route, _ = attended
        tensors = values.data, keys.data, score.data
        attention = AttentionSteps(*tensors, query, cells, source, words, attention_route)
        stages.append(attention)
        inputs += [values, keys, score, query.values]
    order = stages[::-1] if attended and attended.first else stages
    return States(*_TimeLoop.apply(stages, order, len(words.steps), *inputs))


class _Affine(torch.autograd.Function):
    """Autograd sees the weights' values, and the kernels take the weights."""

    @staticmethod
    def forward(
        ctx: Any,
        x: Tensor,
        values: Tensor,
        bias_values: Tensor | None,
        weight: Weight,
        bias: Weight | None,
        route: Route,
    ) -> Tensor:
        ctx.kept = x.data, weight, bias, route
        out = values.new_empty(*x.shape[:-1], values.shape[-1])
        multiply(x, weight, route.row_tiles, out, bias=bias)
        return out

    @staticmethod
    def backward(ctx: Any, *d_outputs: Tensor) -> tuple[Tensor | None, ...]:
        x, weight, bias, route = ctx.kept
        d_out = d_outputs[0].contiguous()
        d_x = None
        if ctx.needs_input_grad[0]:
            d_x = torch.empty_like(x)
            multiply(d_out, weight, route.row_tiles, d_x, transposed=True)
        d_bias = compute_bias_gradient(d_out, bias, route.spans) if bias else None
        return d_x, compute_gradient(x, d_out, weight, route.spans), d_bias, None, None, None


class _TimeLoop(torch.autograd.Function):
    """`stages` has the cells first, and their `inputs`. A step runs them in the given `order`."""

    @staticmethod
    def forward(
        ctx: Any, stages: list[Any], order: list[Any], steps: int, *inputs: Tensor
    ) -> tuple[Tensor, Tensor, Tensor]:
        ctx.kept = stages, order, steps
        for step in range(steps):
            for stage in order:
                stage.forward(step)
        cells = stages[0]
        return cells.outputs.data, cells.h_now.data, cells.c_now.data

    @staticmethod
    def backward(ctx: Any, *d_outputs: Tensor) -> tuple[Tensor | None, ...]:
        stages, order, steps = ctx.kept
        cells, *attention = stages
        cells.start_backward(*d_outputs)
        for stage in attention:
            stage.start_backward()
        for step in reversed(range(steps)):
            for stage in reversed(order):
                stage.backward(step)
        return None, None, None, *(d for stage in stages for d in stage.compute_gradients())
