"""Adam with gradient clipping, in one pass over the weights.

torch.optim would import the compiler stack at start-up, and clip in a pass of its own.
"""

from collections.abc import Iterable

import torch
from torch import Tensor, nn

MEAN_DECAY = 0.9
SQUARE_DECAY = 0.999
EPSILON = 1e-8


class Adam:
    """Keeps a running mean of each weight's gradient, and one of its square."""

    def __init__(self, weights: Iterable[nn.Parameter], rate: float, clip_norm: float) -> None:
        self.weights: list[Tensor] = list(weights)
        self.rate = rate
        self.clip_norm = clip_norm
        self.means = [torch.zeros_like(weight) for weight in self.weights]
        self.squares = [torch.zeros_like(weight) for weight in self.weights]
        self.steps = torch.zeros((), device=self.weights[0].device)

    @torch.inference_mode()  # spares the backward pass autograd's bookkeeping of views
    def minimize(self, loss: Tensor) -> None:
        gradients = [g.contiguous() for g in torch.autograd.grad(loss, self.weights)]
        divisor = None
        if self.clip_norm:
            divisor = (_norm(gradients) / self.clip_norm).clamp_(min=1).float()
        self.steps += 1
        torch._fused_adam_(
            self.weights,
            gradients,
            self.means,
            self.squares,
            [],
            [self.steps] * len(self.weights),
            lr=self.rate,
            beta1=MEAN_DECAY,
            beta2=SQUARE_DECAY,
            weight_decay=0.0,
            eps=EPSILON,
            amsgrad=False,
            maximize=False,
            grad_scale=divisor,
        )

    def tensors(self) -> list[Tensor]:
        """Everything that an update changes."""
        return [*self.weights, *self.means, *self.squares, self.steps]


def _norm(tensors: list[Tensor]) -> Tensor:
    if tensors[0].is_cuda:
        return torch.stack(torch._foreach_norm(tensors)).norm()
    return torch.stack([torch.dot(t.view(-1), t.view(-1)) for t in tensors]).sum().sqrt()
