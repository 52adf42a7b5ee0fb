"""Training updates as CUDA graphs, which spare Python the launching of each kernel."""

import threading
from collections.abc import Callable, Iterator
from typing import Any

import torch
from torch import Tensor

# Runs that share a process record and launch in turns. What they launched runs side by side.
_turn = threading.Lock()


class Replay:
    """Records `update` for each shape of batch. Batches are padded, and still on the host."""

    def __init__(self, update: Callable[[Any], Tensor], device: torch.device) -> None:
        self.update, self.device, self.pool = update, device, torch.cuda.graph_pool_handle()
        # The default stream cannot record, and a new one might be another run's: PyTorch has 32.
        current = torch.cuda.current_stream(device)
        shared = current == torch.cuda.default_stream(device)
        self.stream = torch.cuda.Stream(device) if shared else current
        self.recorded: dict[tuple[int, ...], tuple[torch.cuda.CUDAGraph, Tensor, Tensor]] = {}

    def __call__(self, batch: Any) -> Tensor:
        tensors = list(_tensors(batch))
        shape, joined = tuple(map(len, tensors)), torch.cat(tensors)
        with _turn:
            if shape in self.recorded:
                graph, indices, loss = self.recorded[shape]
                indices.copy_(joined.pin_memory(), non_blocking=True)
                graph.replay()
                return loss.clone()
            indices = joined.pin_memory().to(self.device, non_blocking=True)
            for tensor, part in zip(tensors, indices.split_with_sizes(shape), strict=True):
                tensor.data = part  # so the graph reads whatever is copied to `indices`
            return self._record(batch, shape, indices)

    def _record(self, batch: Any, shape: tuple[int, ...], indices: Tensor) -> Tensor:
        graph = torch.cuda.CUDAGraph()
        self.stream.wait_stream(torch.cuda.current_stream())
        with torch.cuda.stream(self.stream):
            loss = self.update(batch)  # recording updates nothing, and cannot compile kernels
            graph.capture_begin(self.pool, capture_error_mode="thread_local")
            self.recorded[shape] = graph, indices, self.update(batch)
            graph.capture_end()
        torch.cuda.current_stream().wait_stream(self.stream)
        return loss


def _tensors(value: Any) -> Iterator[Tensor]:
    if isinstance(value, Tensor):
        yield value
    elif isinstance(value, list | tuple):
        for item in value:
            yield from _tensors(item)
    elif hasattr(value, "__dict__"):
        yield from _tensors(list(vars(value).values()))
