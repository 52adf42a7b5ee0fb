"""One time step of attention, for all words of a stack. A program handles one word.

It reads the cells' h, and writes the context beside it: in their outputs, and in what they are fed.
"""

import torch
import triton
import triton.language as tl
from torch import Tensor

from histnorm.nn.stack.adam import Weight
from histnorm.nn.stack.cells import Cells
from histnorm.nn.stack.kernels import Block, Ptr, kernel, tanh
from histnorm.nn.stack.layout import Route, Side
from histnorm.nn.stack.products import compute_gradient, multiply

ROWS = tl.constexpr(4)  # attended at a time
LAUNCH = {"num_warps": 4}


class AttentionSteps:
    """As `Cells`. It keeps only each softmax's divisor, and computes the rest again."""

    def __init__(
        self,
        values: Tensor,  # [source rows, H]
        keys: Tensor,  # [source rows, H]
        score: Tensor,  # [target rows, H]: each row's copy of the score vector
        query: Weight,  # [H, H]
        cells: Cells,
        source: Side,
        target: Side,
        route: Route,
    ) -> None:
        rows, width = score.shape
        self.values = values
        self.keys = keys
        self.score = score
        self.query = query
        self.cells = cells
        self.route = route
        self.queries_now = torch.empty_like(cells.h_now)
        self.queries = torch.empty_like(score)
        self.queried_h = torch.empty_like(score, dtype=query.operand.dtype)
        self.log_divisors = score.new_empty(rows)
        self.grid = (len(target.starts),)
        self.words = source.starts, source.lengths, target.starts, target.lengths
        self.widths = width, triton.next_power_of_2(width)

    def forward(self, step: int) -> None:
        cells = self.cells
        multiply(cells.h_now, self.query, self.route.word_tiles, self.queries_now, step)
        inputs = self.values, self.keys, self.score
        by_word = cells.h_now, self.queries_now, cells.mask, cells.fed_now
        by_row = self.queried_h, self.queries, self.log_divisors, cells.outputs
        _forward[self.grid](*inputs, *by_word, *by_row, step, *self.words, *self.widths, **LAUNCH)

    def start_backward(self) -> None:
        self.d_values = torch.zeros_like(self.values)
        self.d_keys = torch.zeros_like(self.keys)
        self.d_score = torch.empty_like(self.score)
        self.d_queries = torch.empty_like(self.queried_h)
        self.d_queries_now = torch.zeros_like(self.queries_now, dtype=self.d_queries.dtype)

    def backward(self, step: int) -> None:
        cells = self.cells
        inputs = self.values, self.keys, self.score, self.d_values, self.d_keys, self.d_score
        by_word = cells.mask, cells.d_fed_now, self.d_queries_now
        by_row = self.queries, self.log_divisors, cells.outputs, cells.d_outputs, self.d_queries
        _backward[self.grid](*inputs, *by_word, *by_row, step, *self.words, *self.widths, **LAUNCH)
        tiles = self.route.word_tiles
        multiply(self.d_queries_now, self.query, tiles, cells.d_h_now, step, transposed=True)

    def compute_gradients(self) -> tuple[Tensor, ...]:
        """Of the values, the keys, the score vectors and the query's weight."""
        d_query = compute_gradient(self.queried_h, self.d_queries, self.query, self.route.spans)
        return self.d_values, self.d_keys, self.d_score, d_query


# fmt: off
@triton.jit
def _tile(
    start: Block, first: int, length: Block, units: Block, width: tl.constexpr
) -> tuple[Block, Block, Block]:
    """The offsets of some of a word's source rows, which of them exist, and which of the rows."""
    positions = first + tl.arange(0, ROWS)
    real = positions < length
    offsets = (start + positions)[:, None] * width + units[None, :]
    return offsets, real[:, None] & (units < width)[None, :], real


@kernel
def _forward(
    values: Ptr, keys: Ptr, score: Ptr,
    h_now: Ptr, queries_now: Ptr, mask: Ptr, fed_now: Ptr,
    queried_h: Ptr, queries: Ptr, log_divisors: Ptr, outputs: Ptr,
    step: int, source_starts: Ptr, source_lengths: Ptr, starts: Ptr, lengths: Ptr,
    width: tl.constexpr, block: tl.constexpr,
) -> None:
    """The softmax is kept relative to the top score so far, and shrinks when a higher one comes."""
    word = tl.program_id(0)
    if step >= tl.load(lengths + word):
        return
    row = tl.load(starts + word) + step
    start = tl.load(source_starts + word)
    length = tl.load(source_lengths + word).to(tl.int32)
    units = tl.arange(0, block)
    used = units < width
    of_context = width + units
    h = tl.load(h_now + word * width + units, used, 0.0)
    query = tl.load(queries_now + word * width + units, used, 0.0)
    vector = tl.load(score + row * width + units, used, 0.0)
    kept = tl.load(mask + word * 2 * width + of_context, used, 0.0)
    total = tl.zeros((block,), tl.float32)
    divisor = tl.zeros((), tl.float32)
    top = tl.full((), -float("inf"), tl.float32)
    for first in range(0, length, ROWS):
        tile, inside, real = _tile(start, first, length, units, width)
        attended = tl.load(values + tile, inside, 0.0)
        hidden = tanh(tl.load(keys + tile, inside, 0.0) + query[None, :])
        scores = tl.where(real, tl.sum(hidden * vector[None, :], 1), -float("inf"))
        new_top = tl.maximum(top, tl.max(scores, 0))
        weights = tl.exp(scores - new_top)
        shrink = tl.exp(top - new_top)
        total = total * shrink + tl.sum(weights[:, None] * attended, 0)
        divisor = divisor * shrink + tl.sum(weights, 0)
        top = new_top
    context = total / divisor
    tl.store(outputs + row * 2 * width + of_context, context, used)
    tl.store(fed_now + word * 2 * width + of_context, context * kept, used)
    tl.store(queried_h + row * width + units, h, used)
    tl.store(queries + row * width + units, query, used)
    tl.store(log_divisors + row, top + tl.log(divisor))


@kernel
def _backward(
    values: Ptr, keys: Ptr, score: Ptr, d_values: Ptr, d_keys: Ptr, d_score: Ptr,
    mask: Ptr, d_fed_now: Ptr, d_queries_now: Ptr,
    queries: Ptr, log_divisors: Ptr, outputs: Ptr, d_outputs: Ptr, d_queries: Ptr,
    step: int, source_starts: Ptr, source_lengths: Ptr, starts: Ptr, lengths: Ptr,
    width: tl.constexpr, block: tl.constexpr,
) -> None:
    word = tl.program_id(0)
    if step >= tl.load(lengths + word):
        return
    row = tl.load(starts + word) + step
    start = tl.load(source_starts + word)
    length = tl.load(source_lengths + word).to(tl.int32)
    units = tl.arange(0, block)
    used = units < width
    of_context = width + units
    query = tl.load(queries + row * width + units, used, 0.0)
    vector = tl.load(score + row * width + units, used, 0.0)
    log_divisor = tl.load(log_divisors + row)
    context = tl.load(outputs + row * 2 * width + of_context, used, 0.0)
    kept = tl.load(mask + word * 2 * width + of_context, used, 0.0)
    d_context = tl.load(d_outputs + row * 2 * width + of_context, used, 0.0)
    d_context += kept * tl.load(d_fed_now + word * 2 * width + of_context, used, 0.0)
    # Through the softmax: d_score = weight × (d_weight − the weighted mean of d_weight)
    mean = tl.sum(d_context * context, 0)
    d_query = tl.zeros((block,), tl.float32)
    d_vector = tl.zeros((block,), tl.float32)
    for first in range(0, length, ROWS):
        tile, inside, real = _tile(start, first, length, units, width)
        attended = tl.load(values + tile, inside, 0.0)
        d_attended = tl.load(d_values + tile, inside, 0.0)
        d_key = tl.load(d_keys + tile, inside, 0.0)
        hidden = tanh(tl.load(keys + tile, inside, 0.0) + query[None, :])
        weights = tl.where(real, tl.exp(tl.sum(hidden * vector[None, :], 1) - log_divisor), 0)
        d_weights = tl.sum(attended * d_context[None, :], 1)
        d_scores = ((d_weights - mean) * weights)[:, None]
        d_sums = d_scores * vector[None, :] * (1 - hidden * hidden)
        tl.store(d_values + tile, d_attended + weights[:, None] * d_context[None, :], inside)
        tl.store(d_keys + tile, d_key + d_sums, inside)
        d_query += tl.sum(d_sums, 0)
        d_vector += tl.sum(d_scores * hidden, 0)
    tl.store(d_queries_now + word * width + units, d_query, used)
    tl.store(d_queries + row * width + units, d_query, used)
    tl.store(d_score + row * width + units, d_vector, used)
# fmt: on
