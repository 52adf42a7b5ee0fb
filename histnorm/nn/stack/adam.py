"""A stack's weights, and Adam with a clipping norm and a count of steps for each slot."""

import torch
import triton
import triton.language as tl
from torch import Tensor

from histnorm.nn import adam
from histnorm.nn.schedule import Schedule
from histnorm.nn.stack.kernels import Ptr, read_span
from histnorm.nn.stack.layout import Route

BLOCK = tl.constexpr(2048)  # numbers that one program updates
MEAN_DECAY = tl.constexpr(adam.MEAN_DECAY)
SQUARE_DECAY = tl.constexpr(adam.SQUARE_DECAY)
EPSILON = tl.constexpr(adam.EPSILON)


class Weight:
    """One weight of one part. Each tensor is [copies, ...]."""

    def __init__(self, shape: tuple[int, ...], precision: str, device: torch.device) -> None:
        self.values = torch.zeros(shape, device=device, requires_grad=True)
        self.means = torch.zeros(shape, device=device)
        self.squares = torch.zeros(shape, device=device)
        # Products read a rounded copy, which halves the memory traffic of the time loops.
        self.operand = self.values.data.to(getattr(torch, precision))

    def clear(self, copies: slice) -> None:
        for tensor in (self.values.data, self.means, self.squares):
            tensor[copies] = 0

    def refresh_operand(self, copies: slice) -> None:
        self.operand[copies] = self.values.data[copies]


Weights = dict[str, dict[str, Weight]]  # by the part's letter, and then by the name in its module


class StackedAdam:
    """Slot s has the copies from s × tasks on."""

    def __init__(self, weights: Weights, schedule: Schedule, steps: Tensor, tasks: int) -> None:
        self.weights = [(part, weight) for part in weights for weight in weights[part].values()]
        self.schedule = schedule
        self.steps = steps
        self.tasks = tasks

    def minimize(self, losses: Tensor, routes: dict[str, Route], active: Tensor) -> None:
        """Updates the copies that the routes go through, which are those of the active slots."""
        values = [weight.values for _, weight in self.weights]
        gradients = torch.autograd.grad(losses, values, torch.ones_like(losses))
        # In float64, the order in which programs add to a sum leaves no trace in float32.
        squared_norms = torch.zeros_like(self.steps, dtype=torch.float64)
        launches = []
        for (part, weight), gradient in zip(self.weights, gradients, strict=True):
            spans = routes[part].spans
            size = gradient[0].numel()
            grid = triton.cdiv(size, BLOCK.value), len(spans)
            _add_squares[grid](gradient, squared_norms, spans, size, self.tasks)
            state = weight.values, weight.operand, weight.means, weight.squares
            launches.append((grid, gradient, state, spans, size))
        self.steps += active
        factors = self._compute_factors(squared_norms.sqrt().float())
        for grid, gradient, state, spans, size in launches:
            _step[grid](gradient, *state, factors, spans, size, self.tasks)

    def _compute_factors(self, norms: Tensor) -> Tensor:
        """[slots, 3]: what divides the gradient, the rate, and what divides the square's root."""
        limit = self.schedule.clip_norm
        clipping = (norms / limit).clamp(min=1) if limit else torch.ones_like(norms)
        rate = self.schedule.learning_rate / (1 - adam.MEAN_DECAY**self.steps)
        correction = (1 - adam.SQUARE_DECAY**self.steps).sqrt()
        return torch.stack((clipping, rate, correction), dim=1)


# fmt: off
@triton.jit
def _add_squares(gradient: Ptr, squared_norms: Ptr, spans: Ptr, size: int, tasks: int) -> None:
    _first, count, copy, _steps = read_span(spans)
    if count == 0:
        return
    index = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    g = tl.load(gradient + copy * size + index, index < size, 0.0)
    tl.atomic_add(squared_norms + copy // tasks, tl.sum(g * g).to(tl.float64), sem="relaxed")


@triton.jit
def _step(
    gradient: Ptr, values: Ptr, operand: Ptr, means: Ptr, squares: Ptr,
    factors: Ptr, spans: Ptr, size: int, tasks: int,
) -> None:
    _first, count, copy, _steps = read_span(spans)
    if count == 0:
        return
    factors += 3 * (copy // tasks)
    clipping = tl.load(factors)
    rate = tl.load(factors + 1)
    correction = tl.load(factors + 2)
    index = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    inside = index < size
    at = copy * size + index
    g = tl.load(gradient + at, inside, 0.0) / clipping
    mean = MEAN_DECAY * tl.load(means + at, inside, 0.0) + (1 - MEAN_DECAY) * g
    square = SQUARE_DECAY * tl.load(squares + at, inside, 0.0) + (1 - SQUARE_DECAY) * g * g
    value = tl.load(values + at, inside, 0.0)
    value -= rate * mean / (tl.sqrt(square) / correction + EPSILON)
    tl.store(means + at, mean, inside)
    tl.store(squares + at, square, inside)
    tl.store(values + at, value, inside)
    tl.store(operand + at, value, inside)
# fmt: on
