"""Copying a model's weights: among tensors, and to and from the arrays of a model file."""

from typing import Any

import torch
from torch import Tensor, nn


def export_weights(model: nn.Module) -> dict[str, Any]:
    return {f"weight.{name}": value.cpu().numpy() for name, value in model.state_dict().items()}


def import_weights(model: nn.Module, state: dict[str, Any]) -> None:
    model.load_state_dict(
        {name: torch.tensor(state[f"weight.{name}"]) for name in model.state_dict()}
    )


def clone_all(tensors: list[Tensor]) -> list[Tensor]:
    return [tensor.detach().clone() for tensor in tensors]


@torch.no_grad()
def copy_all(sources: list[Tensor], targets: list[Tensor]) -> None:
    """A GPU copies all those with equal strides in one kernel."""
    alike_sources = []
    alike_targets = []
    for source, target in zip(sources, targets, strict=True):
        if source.stride() == target.stride():
            alike_sources.append(source)
            alike_targets.append(target)
        else:
            target.copy_(source)
    torch._foreach_copy_(alike_targets, alike_sources)
