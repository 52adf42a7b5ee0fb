"""A model's weights as the numpy arrays that a model file holds."""

from typing import Any

import torch
from torch import nn


def export_weights(model: nn.Module) -> dict[str, Any]:
    return {f"weight.{name}": value.cpu().numpy() for name, value in model.state_dict().items()}


def import_weights(model: nn.Module, state: dict[str, Any]) -> None:
    model.load_state_dict(
        {name: torch.tensor(state[f"weight.{name}"]) for name in model.state_dict()}
    )
