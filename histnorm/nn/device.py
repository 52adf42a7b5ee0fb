"""Choosing a device and getting arrays onto it."""

import numpy as np
import torch
from torch import Tensor

from histnorm.errors import HistnormError


def resolve_device(name: str) -> torch.device:
    if name == "auto":
        name = "cuda" if torch.cuda.is_available() else "cpu"
    if name.startswith("cuda") and not torch.cuda.is_available():
        raise HistnormError("device: cuda was asked for, but PyTorch sees no GPU; use auto or cpu")
    return torch.device(name)


def device_name(name: str) -> str:
    device = resolve_device(name)
    return torch.cuda.get_device_name(device) if device.type == "cuda" else device.type


def training_layout(device: torch.device) -> tuple[torch.device, bool]:
    """Where training batches are built, and whether they are padded: see `Replay`."""
    return (torch.device("cpu"), True) if device.type == "cuda" else (device, False)


def upload(array: np.ndarray, device: torch.device) -> Tensor:
    """Copy without making the host wait for the device."""
    tensor = torch.from_numpy(np.ascontiguousarray(array))
    return (tensor.pin_memory() if device.type == "cuda" else tensor).to(device, non_blocking=True)
