"""Matrix products, in the weights' own precision or in bfloat16.

Only the operands of large products are rounded. Weights, states, sums and Adam stay in float32.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

import torch
from torch import Tensor

# Multiplications in a product, below which casting and calling oneDNN cost what bfloat16 saves.
LARGE_PRODUCT = 2**23
# oneDNN compiles a kernel for each shape and keeps 1,024, so row counts above this are rounded up.
ROW_BLOCK = 32


class Exact:
    """Products of `x` [..., rows, in] and a weight [..., in, out] that went through `operand`."""

    def operand(self, weight: Tensor) -> Tensor:
        return weight

    def product(self, x: Tensor, weight: Tensor) -> Tensor:
        return x @ weight

    def add_product(self, sums: Tensor, x: Tensor, weight: Tensor) -> None:
        if x.dim() == 2:
            sums.addmm_(x, weight)
        elif x.is_cuda:
            sums.baddbmm_(x, weight)
        else:  # faster than baddbmm_ on a CPU
            for direction in range(len(x)):
                sums[direction].addmm_(x[direction], weight[direction])

    def weight_gradient(self, x: Tensor, d_product: Tensor) -> Tensor:
        return x.mT @ d_product

    def affine(self, x: Tensor, weight: Tensor, bias: Tensor) -> Tensor:
        """x @ weight + bias, for autograd."""
        return (torch.addmm if x.dim() == 2 else torch.baddbmm)(bias, x, weight)


class Bfloat16(Exact):
    """`product` returns bfloat16, which the sum that it goes into widens again."""

    def operand(self, weight: Tensor) -> Tensor:
        return weight.bfloat16()

    def product(self, x: Tensor, weight: Tensor) -> Tensor:
        return self.multiply(_in_blocks(x), weight).narrow(-2, 0, x.shape[-2])

    def add_product(self, sums: Tensor, x: Tensor, weight: Tensor) -> None:
        sums.add_(self.product(x, weight))

    def weight_gradient(self, x: Tensor, d_product: Tensor) -> Tensor:
        return self.multiply(_in_blocks(x).mT, _in_blocks(d_product)).to(x.dtype)

    def affine(self, x: Tensor, weight: Tensor, bias: Tensor) -> Tensor:
        return _RoundedAffine.apply(x, weight, bias, self)

    def multiply(self, left: Tensor, right: Tensor) -> Tensor:
        return left @ right


class _RoundedAffine(torch.autograd.Function):
    """Casts each operand once for the three products of the two passes."""

    @staticmethod
    def forward(ctx: Any, x: Tensor, weight: Tensor, bias: Tensor, products: Bfloat16) -> Tensor:
        rounded_x = _in_blocks(x)
        rounded_weight = products.operand(weight)
        ctx.kept = rounded_x, rounded_weight, bias.shape, products
        product = products.multiply(rounded_x, rounded_weight).narrow(-2, 0, x.shape[-2])
        return product.to(x.dtype).add_(bias)

    @staticmethod
    def backward(ctx: Any, *d_outputs: Tensor) -> tuple[Tensor | None, ...]:
        x, weight, bias_shape, products = ctx.kept
        d_output = d_outputs[0]
        rounded = _in_blocks(d_output)
        dtype = d_output.dtype
        d_x = products.multiply(rounded, weight.mT).narrow(-2, 0, d_output.shape[-2])
        d_weight = products.multiply(x.mT, rounded)
        return d_x.to(dtype), d_weight.to(dtype), d_output.sum_to_size(bias_shape), None


def _in_blocks(x: Tensor) -> Tensor:
    """In bfloat16, with rows of zeros up to a whole block."""
    *stack, rows, columns = x.shape
    spare = -rows % ROW_BLOCK
    if rows <= 2 * ROW_BLOCK or not spare:
        return x.bfloat16()
    blocks = x.new_empty((*stack, rows + spare, columns), dtype=torch.bfloat16)
    filled, rest = blocks.split_with_sizes((rows, spare), -2)
    filled.copy_(x)
    rest.zero_()
    return blocks


PRODUCTS = {"float32": Exact(), "bfloat16": Bfloat16()}
_precision = ContextVar("precision", default="float32")


@contextmanager
def precision(name: str) -> Iterator[None]:
    """For this thread alone. A backward pass keeps the precision of its forward pass."""
    token = _precision.set(name)
    try:
        yield
    finally:
        _precision.reset(token)


def products_for(rows: int, weight: Tensor) -> Exact:
    large = rows * weight.shape[-2] * weight.shape[-1] >= LARGE_PRODUCT
    return PRODUCTS[_precision.get() if large else "float32"]


def affine(x: Tensor, weight: Tensor, bias: Tensor) -> Tensor:
    return products_for(x.shape[-2], weight).affine(x, weight, bias)
