"""One time step of an LSTM, for all words of a stack. `nn.steps.cell` has the formulas.

A program handles one word in one direction. The second direction starts at the word's last row.
H is the state's width. F is that of what is fed back: h, and in a decoder with attention a context.
"""

import torch
import triton
import triton.language as tl
from torch import Tensor

from histnorm.nn.stack.adam import Weight
from histnorm.nn.stack.kernels import Block, Ptr, kernel, tanh
from histnorm.nn.stack.layout import Route, Side
from histnorm.nn.stack.products import compute_gradient, multiply


class Cells:
    """A `forward` for each step, then `backward` in reverse. Each tensor starts with directions.

    A tensor whose name ends in `now` has a row for each word, which the next step overwrites.
    """

    def __init__(
        self,
        gates: Tensor,  # [rows, 4H]: the input products; then activations, then their gradients
        h: Tensor,  # [words, H]
        c: Tensor,  # [words, H]
        mask: Tensor,  # [words, F]
        weight: Weight,  # [F, 4H]
        words: Side,
        route: Route,
    ) -> None:
        directions, rows, _ = gates.shape
        width = h.shape[-1]
        fed_width = mask.shape[-1]
        self.gates = gates
        self.mask = mask
        self.weight = weight
        self.route = route
        self.h_now = h.clone()
        self.c_now = c.clone()
        first_fed = torch.nn.functional.pad(h, (0, fed_width - width)) * mask  # with no context
        self.fed_now = first_fed.to(weight.operand.dtype)
        self.products_now = h.new_empty(*h.shape[:2], 4 * width)
        self.fed = self.fed_now.new_empty(directions, rows, fed_width)
        self.previous_c = h.new_empty(directions, rows, width)
        self.outputs = h.new_empty(directions, rows, fed_width)
        self.grid = len(words.starts), directions
        self.words = words.starts, words.lengths, rows
        self.widths = width, fed_width, triton.next_power_of_2(width)

    def forward(self, step: int) -> None:
        multiply(self.fed_now, self.weight, self.route.word_tiles, self.products_now, step)
        by_word = self.products_now, self.mask, self.fed_now, self.h_now, self.c_now
        by_row = self.gates, self.fed, self.previous_c, self.outputs
        _forward[self.grid](*by_word, *by_row, step, *self.words, *self.widths)

    def start_backward(self, d_outputs: Tensor, d_final_h: Tensor, d_final_c: Tensor) -> None:
        self.d_outputs = d_outputs.contiguous()
        self.d_h_now = d_final_h.clone(memory_format=torch.contiguous_format)
        self.d_c_now = d_final_c.clone(memory_format=torch.contiguous_format)
        # Both stay zero for a word until the way back reaches its end.
        self.d_gates_now = torch.zeros_like(self.products_now, dtype=self.fed.dtype)
        self.d_fed_now = torch.zeros_like(self.mask)

    def backward(self, step: int) -> None:
        by_word = self.mask, self.d_fed_now, self.d_h_now, self.d_c_now, self.d_gates_now
        by_row = self.gates, self.previous_c, self.d_outputs
        _backward[self.grid](*by_word, *by_row, step, *self.words, *self.widths)
        tiles = self.route.word_tiles
        multiply(self.d_gates_now, self.weight, tiles, self.d_fed_now, step, transposed=True)

    def compute_gradients(self) -> tuple[Tensor, ...]:
        """Of the input products, the first h and c, and the weight."""
        width = self.d_h_now.shape[-1]
        d_h = self.d_h_now.addcmul_(self.d_fed_now[..., :width], self.mask[..., :width])
        d_weight = compute_gradient(self.fed, self.gates, self.weight, self.route.spans)
        return self.gates, d_h, self.d_c_now, d_weight


# fmt: off
@triton.jit
def _locate(step: int, starts: Ptr, length: Block, rows: int) -> tuple[Block, Block]:
    """This program's row in the tensors by word, and in those by row."""
    direction = tl.program_id(1)
    position = tl.where(direction == 0, step, length - 1 - step)
    word = direction * tl.num_programs(0) + tl.program_id(0)
    return word, direction * rows + tl.load(starts + tl.program_id(0)) + position


@triton.jit
def _load_gates(gates: Ptr, used: Block, width: tl.constexpr) -> tuple[Block, Block, Block, Block]:
    i = tl.load(gates, used, 0.0)
    f = tl.load(gates + width, used, 0.0)
    o = tl.load(gates + 2 * width, used, 0.0)
    g = tl.load(gates + 3 * width, used, 0.0)
    return i, f, o, g


@triton.jit
def _store_gates(
    gates: Ptr, i: Block, f: Block, o: Block, g: Block, used: Block, width: tl.constexpr,
) -> None:
    tl.store(gates, i, used)
    tl.store(gates + width, f, used)
    tl.store(gates + 2 * width, o, used)
    tl.store(gates + 3 * width, g, used)


@kernel
def _forward(
    products_now: Ptr, mask: Ptr, fed_now: Ptr, h_now: Ptr, c_now: Ptr,
    gates: Ptr, fed: Ptr, previous_c: Ptr, outputs: Ptr,
    step: int, starts: Ptr, lengths: Ptr, rows: int,
    width: tl.constexpr, fed_width: tl.constexpr, block: tl.constexpr,
) -> None:
    length = tl.load(lengths + tl.program_id(0))
    if step >= length:
        return
    word, row = _locate(step, starts, length, rows)
    units = tl.arange(0, block)
    used = units < width
    gates += row * 4 * width + units
    fed_now += word * fed_width + units
    i, f, o, g = _load_gates(gates, used, width)
    to_i, to_f, to_o, to_g = _load_gates(products_now + word * 4 * width + units, used, width)
    old_c = tl.load(c_now + word * width + units, used, 0.0)
    kept = tl.load(mask + word * fed_width + units, used, 0.0)
    for first in tl.static_range(0, fed_width, width):
        tl.store(fed + row * fed_width + first + units, tl.load(fed_now + first, used), used)
    i = tl.sigmoid(i + to_i)
    f = tl.sigmoid(f + to_f)
    o = tl.sigmoid(o + to_o)
    g = tanh(g + to_g)
    c = i * g + f * old_c
    h = o * tanh(c)
    tl.debug_barrier()  # all threads have read what is overwritten now
    _store_gates(gates, i, f, o, g, used, width)
    tl.store(previous_c + row * width + units, old_c, used)
    tl.store(outputs + row * fed_width + units, h, used)
    tl.store(c_now + word * width + units, c, used)
    tl.store(h_now + word * width + units, h, used)
    tl.store(fed_now, h * kept, used)


@kernel
def _backward(
    mask: Ptr, d_fed_now: Ptr, d_h_now: Ptr, d_c_now: Ptr, d_gates_now: Ptr,
    gates: Ptr, previous_c: Ptr, d_outputs: Ptr,
    step: int, starts: Ptr, lengths: Ptr, rows: int,
    width: tl.constexpr, fed_width: tl.constexpr, block: tl.constexpr,
) -> None:
    length = tl.load(lengths + tl.program_id(0))
    if step >= length:
        return
    word, row = _locate(step, starts, length, rows)
    units = tl.arange(0, block)
    used = units < width
    gates += row * 4 * width + units
    d_h_now += word * width + units
    d_c_now += word * width + units
    i, f, o, g = _load_gates(gates, used, width)
    old_c = tl.load(previous_c + row * width + units, used, 0.0)
    kept = tl.load(mask + word * fed_width + units, used, 0.0)
    # h acts on the loss as an output, as the next step's input, and as a query or final state.
    d_h = tl.load(d_outputs + row * fed_width + units, used, 0.0)
    d_h += kept * tl.load(d_fed_now + word * fed_width + units, used, 0.0)
    d_h += tl.load(d_h_now, used, 0.0)
    squashed = tanh(i * g + f * old_c)
    d_c = tl.load(d_c_now, used, 0.0) + d_h * o * (1 - squashed * squashed)
    d_i = d_c * g * i * (1 - i)
    d_f = d_c * old_c * f * (1 - f)
    d_o = d_h * squashed * o * (1 - o)
    d_g = d_c * i * (1 - g * g)
    tl.debug_barrier()  # all threads have read what is overwritten now
    _store_gates(gates, d_i, d_f, d_o, d_g, used, width)
    _store_gates(d_gates_now + word * 4 * width + units, d_i, d_f, d_o, d_g, used, width)
    tl.store(d_c_now, d_c * f, used)
    tl.store(d_h_now, 0.0, used)
# fmt: on
