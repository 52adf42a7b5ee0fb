"""Choosing a device and a precision, and getting arrays onto the device."""

import logging
import os
import shutil
import sysconfig
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from histnorm.errors import HistnormError
from histnorm.runtime import has_gpu

logger = logging.getLogger("histnorm")


def resolve_device(name: str) -> torch.device:
    """`auto` is a GPU if one works. Passing over one that is there is never silent."""
    if name == "auto":
        return _automatic_device()
    reason = why_no_cuda() if name.startswith("cuda") else ""
    if reason:
        raise HistnormError(f"device: cuda was asked for, but {reason}; or use auto or cpu")
    return torch.device(name)


@cache
def _automatic_device() -> torch.device:
    reason = why_no_cuda()
    if reason and has_gpu():
        logger.warning(f"using the CPU, although there is a GPU: {reason}")
    return torch.device("cpu" if reason else "cuda")


@cache
def why_no_cuda() -> str:
    """Empty if a GPU works."""
    if not torch.backends.cuda.is_built():
        return "PyTorch sees no GPU, as it was built without CUDA; install a CUDA build"
    build = f"this PyTorch for CUDA {torch.version.cuda}"
    with warnings.catch_warnings(record=True) as caught:  # which is how it tells of an old driver
        warnings.simplefilter("always")
        if not torch.cuda.is_available():
            cause = f" ({str(caught[0].message).partition('. ')[0]})" if caught else ""
            return f"PyTorch sees no GPU{cause}; check that the driver supports {build}"
        try:
            torch.ones(1, device="cuda").item()
        except RuntimeError as error:  # such as a card older than the build's kernels
            cause = str(error).partition("\n")[0]
            return f"{build} cannot use the GPU ({cause}); install a build that supports the card"
    return ""


def why_no_triton() -> str:
    """Triton compiles a small C module before its first kernel."""
    if not find_spec("triton"):
        return "Triton is not installed"
    if not (os.environ.get("CC") or shutil.which("gcc") or shutil.which("clang")):
        return "Triton needs a C compiler; install gcc"
    if not Path(sysconfig.get_path("include"), "Python.h").exists():
        return "Triton needs Python.h; install Python's development files"
    return ""


def resolve_precision(name: str, device: torch.device) -> str:
    """`auto` is bfloat16 on a CPU with instructions for it. On a GPU, only float32 is proved."""
    if name != "auto":
        return name
    if device.type != "cpu":
        return "float32"
    features = torch.cpu.get_capabilities()
    native = features.get("avx512_bf16") and torch.backends.mkldnn.is_available()
    return "bfloat16" if native else "float32"


@contextmanager
def one_thread() -> Iterator[None]:
    """Steps this small gain little from a second core, and stall when another program has it.

    OMP_NUM_THREADS overrules this. The caller's own setting is back afterwards.
    """
    before = torch.get_num_threads()
    if before == 1 or os.environ.get("OMP_NUM_THREADS"):
        yield
        return
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(before)


def device_name(name: str) -> str:
    device = resolve_device(name)
    return torch.cuda.get_device_name(device) if device.type == "cuda" else device.type


def upload(array: np.ndarray, device: torch.device) -> Tensor:
    """Copy without making the host wait for the device."""
    tensor = torch.from_numpy(np.ascontiguousarray(array))
    return (tensor.pin_memory() if device.type == "cuda" else tensor).to(device, non_blocking=True)
