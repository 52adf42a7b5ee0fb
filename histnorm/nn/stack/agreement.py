"""Holding a stacked update equal to the plain one, so that a faulty kernel or driver is noticed."""

import torch
from torch import Tensor

from histnorm.nn.batches import Minibatch
from histnorm.nn.training import Training
from histnorm.nn.weights import clone_all, copy_all

# The differences that are allowed, as a share of what the plain update changes. The gradient of
# each weight shows in its running mean.
LOSS_TOLERANCE = 0.02
GRADIENT_TOLERANCE = 0.1
# Adam's first step is the gradient's sign, which rounding turns where the gradient is nearly zero.
STEP_TOLERANCE = 0.5


def require_agreement(
    training: Training, batch: Minibatch, stacked: list[Tensor], stacked_loss: float
) -> None:
    """`stacked` is the optimizer's state after an update on `batch`. Its own is left as it is."""
    own = training.optimizer.tensors()
    before = clone_all(own)
    try:
        loss = training.update(batch).item()
        errors = _measure_distances(stacked, own)
        changes = _measure_distances(before, own)
    finally:
        copy_all(before, own)
    weights = slice(len(training.optimizer.weights))
    means = slice(weights.stop, 2 * weights.stop)
    agrees = (  # each of these is false for NaN too
        abs(stacked_loss - loss) <= LOSS_TOLERANCE * loss
        and (errors[means] <= GRADIENT_TOLERANCE * changes[means]).all()
        and errors[weights].norm() <= STEP_TOLERANCE * changes[weights].norm()
    )
    if not agrees:
        raise RuntimeError("a replayed update disagrees with the plain one")


@torch.no_grad()
def _measure_distances(these: list[Tensor], those: list[Tensor]) -> Tensor:
    return torch.stack([torch.dist(a, b) for a, b in zip(these, those, strict=True)]).cpu()
