"""A model's weights as the numpy arrays that a model file holds."""

import torch
from torch import nn

from histnorm.systems.base import State


def export_weights(model: nn.Module) -> State:
    return {f"weight.{name}": value.cpu().numpy() for name, value in model.state_dict().items()}


def import_weights(model: nn.Module, state: State) -> None:
    model.load_state_dict(
        {name: torch.tensor(state[f"weight.{name}"]) for name in model.state_dict()}
    )
