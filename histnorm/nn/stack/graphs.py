"""Replaying a stack's update as a CUDA graph, which spares Python the launching of each kernel.

A graph has fixed shapes. So each is recorded with room to spare, and serves all batches that fit.
"""

import math
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial

import numpy as np
import torch
from torch import Tensor
from torch.utils._pytree import tree_leaves, tree_map

from histnorm.nn.stack.layout import Batch

Replay = Callable[[], None]
SPARE_ROOM = 1.15  # of a new graph's arrays, as a multiple of what its first batch needs
MOST_WASTE = 1.6  # beyond which a batch gets a smaller graph
SLACK = 2  # further rows of either, for the short arrays
MOST_QUEUED = 8  # updates that wait for the GPU; each holds its batch in pinned memory
ALIGNMENT = 16  # bytes; Triton would compile a kernel again for a pointer with less


class DeviceBatch:
    """Room for a batch like this one in one block of the device's memory, so that it is one copy.

    `lengths` has the first dimension of each of its arrays.
    """

    def __init__(self, like: Batch, lengths: np.ndarray, device: torch.device) -> None:
        arrays = tree_leaves(like)
        self.lengths = lengths
        self.sizes = [int(n) * array[0].nbytes for n, array in zip(lengths, arrays, strict=True)]
        rooms = [math.ceil(size / ALIGNMENT) * ALIGNMENT for size in self.sizes]
        self.starts = np.cumsum([0, *rooms[:-1]]).tolist()
        self.block = torch.zeros(sum(rooms), dtype=torch.uint8, device=device)
        parts = self._split_block()
        self.batch: Batch = tree_map(lambda array: _view_as(next(parts), array), like)

    def upload(self, arrays: list[np.ndarray]) -> None:
        """The host does not wait for the copy."""
        staged = torch.zeros(len(self.block), dtype=torch.uint8, pin_memory=self.block.is_cuda)
        target = staged.numpy()
        for start, array in zip(self.starts, arrays, strict=True):
            target[start : start + array.nbytes] = array.ravel().view(np.uint8)
        self.block.copy_(staged, non_blocking=True)

    def _split_block(self) -> Iterator[Tensor]:
        for start, size in zip(self.starts, self.sizes, strict=True):
            yield self.block[start : start + size]


def _view_as(memory: Tensor, array: np.ndarray) -> Tensor:
    return memory.view(torch.from_numpy(array).dtype).view(-1, *array.shape[1:])


def upload_batch(batch: Batch, device: torch.device) -> Batch:
    """Without padding, for a pass that is no graph."""
    arrays = tree_leaves(batch)
    room = DeviceBatch(batch, np.array([len(array) for array in arrays]), device)
    room.upload(arrays)
    return room.batch


class Graphs:
    """The graphs of one update. They share their working memory, as only one runs at a time."""

    def __init__(self, device: torch.device) -> None:
        self.device = device
        self.recorder = Recorder()
        self.graphs: list[tuple[DeviceBatch, Replay]] = []

    def run(self, update: Callable[[Batch], None], batch: Batch) -> None:
        arrays = tree_leaves(batch)
        needed = np.array([len(array) for array in arrays])
        room, replay = self._find_graph(needed) or self._add_graph(update, batch, needed)
        room.upload(arrays)
        replay()

    def _find_graph(self, needed: np.ndarray) -> tuple[DeviceBatch, Replay] | None:
        most = MOST_WASTE * needed + 2 * SLACK
        fitting = [
            (room, replay)
            for room, replay in self.graphs
            if ((needed <= room.lengths) & (room.lengths <= most)).all()
        ]
        return min(fitting, key=lambda graph: (graph[0].lengths / needed).sum(), default=None)

    def _add_graph(
        self, update: Callable[[Batch], None], batch: Batch, needed: np.ndarray
    ) -> tuple[DeviceBatch, Replay]:
        room = DeviceBatch(batch, (SPARE_ROOM * needed).astype(int) + SLACK, self.device)
        if not self.graphs:
            update(room.batch)  # compiles the kernels; a batch of zeros changes nothing
        self.graphs.append((room, self.recorder.record(lambda: update(room.batch))))
        return self.graphs[-1]


class Recorder:
    """All that is particular to CUDA."""

    def __init__(self) -> None:
        self.pool = torch.cuda.graph_pool_handle()
        self.stream = torch.cuda.Stream()  # the default stream cannot record
        self.launched = deque([torch.cuda.Event() for _ in range(MOST_QUEUED)])

    def record(self, work: Callable[[], None]) -> Replay:
        graph = torch.cuda.CUDAGraph()
        with torch.cuda.stream(self.stream):
            graph.capture_begin(self.pool, capture_error_mode="thread_local")
            try:
                work()
            except Exception:
                with suppress(RuntimeError):  # which would hide the cause
                    graph.capture_end()
                raise
            graph.capture_end()
        return partial(self._replay, graph)

    def _replay(self, graph: torch.cuda.CUDAGraph) -> None:
        graph.replay()
        self.launched.rotate()
        oldest = self.launched[0]
        oldest.synchronize()
        oldest.record()
