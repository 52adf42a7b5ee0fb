"""The functions of `steps` as one Triton kernel each, in which a program handles one word.

On a GPU, steps this small cost by the number of kernels, not by their arithmetic.

`steps` has the formulas. `width` is its H, and `block` the next power of two. Of a pointer `c`,
`c_k` is the stride between stacked LSTMs, and `c_w` that between words.
"""

from typing import Any, TypeAlias

import torch
import triton
import triton.language as tl
from torch import Tensor

from histnorm.nn.packing import Memory

Ptr: TypeAlias = tl.tensor
Block: TypeAlias = tl.tensor
ROWS = tl.constexpr(16)  # attended at a time


def kernel(function: Any) -> Any:
    """Compiled for each `width` and `block`, but not again for each alignment of a slice."""
    return triton.jit(function, do_not_specialize=range(function.__code__.co_argcount - 2))


def cell(gates: Tensor, previous_c: Tensor, c: Tensor, h: Tensor) -> None:
    _launch_cell(_cell, gates, previous_c, c, h)


def cell_backward(*tensors: Tensor) -> None:
    _launch_cell(_cell_backward, *tensors)


def _launch_cell(function: Any, *tensors: Tensor) -> None:
    """The tensors are [words, columns] or [K, words, columns], with adjacent columns."""
    stacked = [tensor if tensor.dim() == 3 else tensor[None] for tensor in tensors]
    stack, words, width = stacked[-1].shape
    strided = [item for tensor in stacked for item in (tensor, *tensor.stride()[:2])]
    function[stack, words](*strided, width, triton.next_power_of_2(width))


class AttentionSteps:
    """Keeps only each softmax's divisor, and computes the rest again on the way back."""

    def __init__(self, values: Tensor, keys: Tensor, score: Tensor, memory: Memory) -> None:
        self.inputs = values, keys, score, memory.starts, memory.lengths
        self.sizes = len(score), triton.next_power_of_2(len(score))
        self.kept: list[tuple[Tensor, Tensor, Tensor, int]] = []

    def forward(self, query: Tensor, context: Tensor) -> None:
        self.kept.append((query, query.new_empty(len(query)), context.data, context.stride(0)))
        _attend[(len(query),)](*self.inputs, *self.kept[-1], *self.sizes, num_warps=8)

    def start_backward(self) -> None:
        values, keys, score, starts, _ = self.inputs
        self.pending = list(self.kept)
        by_word = score.new_zeros(len(starts), len(score))
        self.sums = torch.zeros_like(values), torch.zeros_like(keys), by_word

    def backward(self, d_context: Tensor) -> Tensor:
        kept = self.pending.pop()
        d_query = torch.empty_like(kept[0])
        gradients = d_context, d_context.stride(0), d_query, *self.sums
        _attend_backward[(len(d_query),)](*self.inputs, *kept, *gradients, *self.sizes, num_warps=8)
        return d_query

    def gradients(self) -> tuple[Tensor, Tensor, Tensor]:
        return self.sums[0], self.sums[1], self.sums[2].sum(0)


# A pointer is followed by its strides. A formatter would give each of them a line.
# fmt: off
@triton.jit
def _tanh(x: Block) -> Block:
    return 2 * tl.sigmoid(2 * x) - 1


@triton.jit
def _row(pointer: Ptr, stack_stride: int, word_stride: int, columns: Block) -> Ptr:
    return pointer + tl.program_id(0) * stack_stride + tl.program_id(1) * word_stride + columns


@kernel
def _cell(
    gates: Ptr, gates_k: int, gates_w: int, old: Ptr, old_k: int, old_w: int,
    c: Ptr, c_k: int, c_w: int, h: Ptr, h_k: int, h_w: int,
    width: tl.constexpr, block: tl.constexpr,
) -> None:
    columns = tl.arange(0, block)
    inside = columns < width
    gates = _row(gates, gates_k, gates_w, columns)
    i = tl.sigmoid(tl.load(gates, inside))
    f = tl.sigmoid(tl.load(gates + width, inside))
    o = tl.sigmoid(tl.load(gates + 2 * width, inside))
    g = _tanh(tl.load(gates + 3 * width, inside))
    state = i * g + f * tl.load(_row(old, old_k, old_w, columns), inside)
    tl.store(gates, i, inside)
    tl.store(gates + width, f, inside)
    tl.store(gates + 2 * width, o, inside)
    tl.store(gates + 3 * width, g, inside)
    tl.store(_row(c, c_k, c_w, columns), state, inside)
    tl.store(_row(h, h_k, h_w, columns), o * _tanh(state), inside)


@kernel
def _cell_backward(
    slopes: Ptr, slopes_k: int, slopes_w: int, h_by_c: Ptr, by_k: int, by_w: int,
    forget: Ptr, forget_k: int, forget_w: int, d_h: Ptr, h_k: int, h_w: int,
    d_c: Ptr, c_k: int, c_w: int, d_old: Ptr, old_k: int, old_w: int,
    width: tl.constexpr, block: tl.constexpr,
) -> None:
    columns = tl.arange(0, block)
    inside = columns < width
    slopes = _row(slopes, slopes_k, slopes_w, columns)
    d_h = tl.load(_row(d_h, h_k, h_w, columns), inside)
    d_c = tl.load(_row(d_c, c_k, c_w, columns), inside)
    d_c += d_h * tl.load(_row(h_by_c, by_k, by_w, columns), inside)
    for gate in tl.static_range(4):
        of_gate = slopes + gate * width
        tl.store(of_gate, tl.load(of_gate, inside) * (d_h if gate == 2 else d_c), inside)
    forget = tl.load(_row(forget, forget_k, forget_w, columns), inside)
    _add(_row(d_old, old_k, old_w, columns), d_c * forget, inside)


@triton.jit
def _add(pointers: Ptr, addend: Block, inside: Block) -> None:
    tl.store(pointers, tl.load(pointers, inside) + addend, inside)


@triton.jit
def _tile(start: int, first: int, length: int, columns: Block, width: tl.constexpr) -> Block:
    """The offsets of some of a word's rows, which of them exist, and which of the rows."""
    rows = first + tl.arange(0, ROWS)
    inside = (rows < length)[:, None] & (columns < width)[None, :]
    return (start + rows)[:, None] * width + columns[None, :], inside, rows < length


@kernel
def _attend(
    values: Ptr, keys: Ptr, score: Ptr, starts: Ptr, lengths: Ptr,
    query: Ptr, log_divisor: Ptr, context: Ptr, context_w: int,
    width: tl.constexpr, block: tl.constexpr,
) -> None:
    """One word's context [H], from its keys and values [length, H], ROWS of them at a time.

    The softmax is kept relative to the top score so far, and shrinks when a higher one comes.
    """
    word = tl.program_id(0)
    columns = tl.arange(0, block)
    start = tl.load(starts + word)
    length = tl.load(lengths + word)
    used = columns < width
    query = tl.load(query + word * width + columns, used, 0)
    score = tl.load(score + columns, used, 0)
    total = tl.zeros((block,), query.dtype)
    divisor = tl.zeros((), query.dtype)
    top = tl.full((), -float("inf"), query.dtype)
    for first in range(0, length, ROWS):
        tile, inside, real = _tile(start, first, length, columns, width)
        hidden = _tanh(tl.load(keys + tile, inside, 0) + query[None, :])
        scores = tl.where(real, tl.sum(hidden * score[None, :], 1), -float("inf"))
        new_top = tl.maximum(top, tl.max(scores, 0))
        weights = tl.exp(scores - new_top)
        shrink = tl.exp(top - new_top)
        total = total * shrink + tl.sum(weights[:, None] * tl.load(values + tile, inside, 0), 0)
        divisor = divisor * shrink + tl.sum(weights, 0)
        top = new_top
    tl.store(context + word * context_w + columns, total / divisor, used)
    tl.store(log_divisor + word, top + tl.log(divisor))


@kernel
def _attend_backward(
    values: Ptr, keys: Ptr, score: Ptr, starts: Ptr, lengths: Ptr,
    query: Ptr, log_divisor: Ptr, context: Ptr, context_w: int,
    d_context: Ptr, d_context_w: int, d_query: Ptr, d_values: Ptr, d_keys: Ptr, d_score: Ptr,
    width: tl.constexpr, block: tl.constexpr,
) -> None:
    word = tl.program_id(0)
    columns = tl.arange(0, block)
    start = tl.load(starts + word)
    length = tl.load(lengths + word)
    used = columns < width
    query = tl.load(query + word * width + columns, used, 0)
    score = tl.load(score + columns, used, 0)
    log_divisor = tl.load(log_divisor + word)
    d_context = tl.load(d_context + word * d_context_w + columns, used, 0)
    mean = tl.sum(d_context * tl.load(context + word * context_w + columns, used, 0), 0)
    of_query = tl.zeros((block,), query.dtype)
    of_score = tl.zeros((block,), query.dtype)
    for first in range(0, length, ROWS):
        tile, inside, real = _tile(start, first, length, columns, width)
        hidden = _tanh(tl.load(keys + tile, inside, 0) + query[None, :])
        weights = tl.where(real, tl.exp(tl.sum(hidden * score[None, :], 1) - log_divisor), 0)
        d_weights = tl.sum(tl.load(values + tile, inside, 0) * d_context[None, :], 1)
        d_scores = ((d_weights - mean) * weights)[:, None]
        d_sums = d_scores * score[None, :] * (1 - hidden * hidden)
        _add(d_values + tile, weights[:, None] * d_context[None, :], inside)
        _add(d_keys + tile, d_sums, inside)
        of_query += tl.sum(d_sums, 0)
        of_score += tl.sum(d_scores * hidden, 0)
    tl.store(d_query + word * width + columns, of_query, used)
    _add(d_score + word * width + columns, of_score, used)
# fmt: on
