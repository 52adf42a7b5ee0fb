"""Matrix products in which each span of rows has its own copy of the weight.

x is [rows, inputs], or [directions, rows, inputs] for a weight with a matrix for each direction.
Operands are rounded to the type of the weight's operand, and sums are in float32.
"""

import torch
import triton
import triton.language as tl
from torch import Tensor

from histnorm.nn.stack import layout
from histnorm.nn.stack.adam import Weight
from histnorm.nn.stack.kernels import Block, Ptr, kernel, read_span

TILE = tl.constexpr(layout.TILE)
COLUMNS = tl.constexpr(64)  # of the result, that one program computes
DEPTH = tl.constexpr(64)  # terms that are summed at a time
LAUNCH = {"num_warps": 4, "num_stages": 3}


def multiply(
    x: Tensor,
    weight: Weight,
    tiles: Tensor,
    out: Tensor,
    step: int = 0,
    bias: Weight | None = None,
    transposed: bool = False,
) -> None:
    """out = x @ weight + bias, for the tiles that have not ended before this step."""
    *directions, rows, inputs = x.shape
    outputs = out.shape[-1]
    grid = triton.cdiv(outputs, COLUMNS.value), len(tiles), *directions
    biases = bias.values if bias else None
    _multiply[grid](
        x, weight.operand, biases, out, tiles, step, rows, inputs, outputs, transposed, **LAUNCH
    )


def compute_gradient(x: Tensor, d_out: Tensor, weight: Weight, spans: Tensor) -> Tensor:
    """x.T @ d_out for the copy of each span. The gradient of any other copy is undefined."""
    *directions, rows, inputs = x.shape
    outputs = d_out.shape[-1]
    blocks = triton.cdiv(inputs, TILE.value) * triton.cdiv(outputs, COLUMNS.value)
    gradient = torch.empty_like(weight.values)
    _sum_outer_products[blocks, len(spans), *directions](
        x, d_out, weight.operand, gradient, spans, rows, inputs, outputs, **LAUNCH
    )
    return gradient


def compute_bias_gradient(d_out: Tensor, bias: Weight, spans: Tensor) -> Tensor:
    """The sum of each span's rows. They are not rounded, as they can nearly cancel."""
    *directions, rows, outputs = d_out.shape
    gradient = torch.empty_like(bias.values)
    grid = triton.cdiv(outputs, COLUMNS.value), len(spans), *directions
    _sum_rows[grid](d_out, gradient, spans, rows, outputs)
    return gradient


# fmt: off
@triton.jit
def _add_product(total: Block, left: Block, right: Block, operand: Ptr) -> Block:
    """"tf32x3" gives float32's accuracy on tensor cores, and has no bearing on bfloat16."""
    rounded: tl.constexpr = operand.dtype.element_ty
    return tl.dot(left.to(rounded), right.to(rounded), total, input_precision="tf32x3")


@kernel
def _multiply(
    x: Ptr, weight: Ptr, bias: Ptr, out: Ptr,
    tiles: Ptr, step: int, rows: int,
    inputs: tl.constexpr, outputs: tl.constexpr, transposed: tl.constexpr,
) -> None:
    first, count, copy, steps = read_span(tiles)
    if step >= steps:
        return
    direction = tl.program_id(2)
    matrix = copy * tl.num_programs(2) + direction
    x += (direction * rows + first) * inputs
    out += (direction * rows + first) * outputs
    weight += matrix * inputs * outputs
    row = tl.arange(0, TILE)[:, None]
    column = tl.program_id(0) * COLUMNS + tl.arange(0, COLUMNS)[None, :]
    total = tl.zeros((TILE, COLUMNS), tl.float32)
    for start in range(0, inputs, DEPTH):
        across = start + tl.arange(0, DEPTH)[None, :]
        down = start + tl.arange(0, DEPTH)[:, None]
        offsets = column * inputs + down if transposed else down * outputs + column
        left = tl.load(x + row * inputs + across, (row < count) & (across < inputs), 0.0)
        right = tl.load(weight + offsets, (down < inputs) & (column < outputs), 0.0)
        total = _add_product(total, left, right, weight)
    if bias is not None:
        total += tl.load(bias + matrix * outputs + column, column < outputs, 0.0)
    tl.store(out + row * outputs + column, total, (row < count) & (column < outputs))


@kernel
def _sum_outer_products(
    x: Ptr, d_out: Ptr, operand: Ptr, gradient: Ptr,
    spans: Ptr, rows: int,
    inputs: tl.constexpr, outputs: tl.constexpr,
) -> None:
    first, count, copy, _steps = read_span(spans)
    if count == 0:
        return
    direction = tl.program_id(2)
    x += (direction * rows + first) * inputs
    d_out += (direction * rows + first) * outputs
    gradient += (copy * tl.num_programs(2) + direction) * inputs * outputs
    blocks = tl.cdiv(outputs, COLUMNS)
    unit = tl.program_id(0) // blocks * TILE + tl.arange(0, TILE)[:, None]
    column = tl.program_id(0) % blocks * COLUMNS + tl.arange(0, COLUMNS)[None, :]
    total = tl.zeros((TILE, COLUMNS), tl.float32)
    for start in range(0, count, DEPTH):
        across = start + tl.arange(0, DEPTH)[None, :]
        down = start + tl.arange(0, DEPTH)[:, None]
        left = tl.load(x + across * inputs + unit, (across < count) & (unit < inputs), 0.0)
        inside = (down < count) & (column < outputs)
        right = tl.load(d_out + down * outputs + column, inside, 0.0)
        total = _add_product(total, left, right, operand)
    tl.store(gradient + unit * outputs + column, total, (unit < inputs) & (column < outputs))


@kernel
def _sum_rows(d_out: Ptr, gradient: Ptr, spans: Ptr, rows: int, outputs: tl.constexpr) -> None:
    first, count, copy, _steps = read_span(spans)
    if count == 0:
        return
    direction = tl.program_id(2)
    d_out += (direction * rows + first) * outputs
    gradient += (copy * tl.num_programs(2) + direction) * outputs
    column = tl.program_id(0) * COLUMNS + tl.arange(0, COLUMNS)
    total = tl.zeros((TILE, COLUMNS), tl.float32)
    for start in range(0, count, TILE):
        row = start + tl.arange(0, TILE)[:, None]
        inside = (row < count) & (column < outputs)[None, :]
        total += tl.load(d_out + row * outputs + column[None, :], inside, 0.0)
    tl.store(gradient + column, tl.sum(total, 0), column < outputs)
# fmt: on
