"""What the stack's Triton kernels have in common.

A kernel's arguments are not formatted one to a line, but grouped by what they are for.
"""

from typing import Any, TypeAlias

import triton
import triton.language as tl

Ptr: TypeAlias = tl.tensor
Block: TypeAlias = tl.tensor


def kernel(function: Any) -> Any:
    """Compiled once for each width of a layer, and not again for each step or size of batch."""
    return triton.jit(function, do_not_specialize=["step", "rows"])


@triton.jit
def tanh(x: Block) -> Block:
    return 2 * tl.sigmoid(2 * x) - 1


@triton.jit
def read_span(spans: Ptr) -> tuple[Block, Block, Block, Block]:
    """This program's row of a table of spans: see `layout`."""
    span = spans + 4 * tl.program_id(1)
    return tl.load(span), tl.load(span + 1).to(tl.int32), tl.load(span + 2), tl.load(span + 3)
