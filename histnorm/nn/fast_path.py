"""Training updates on a GPU: as fast as works, and never different from the plain way.

The fastest way runs our Triton kernels inside CUDA graphs, which spare Python the launching of each
kernel. A way that fails, or that disagrees with the plain update, is given up for the next one.
"""

import logging
import threading
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from importlib import import_module
from typing import Any, NamedTuple

import torch
from torch import Tensor

from histnorm.nn.device import why_no_triton
from histnorm.nn.recurrence import use_steps
from histnorm.runtime import Report

Update = Callable[[Any], Tensor]  # trains on one batch, and returns its loss
Replay = Callable[[], Tensor]
Recorder = Callable[[Callable[[], Tensor]], Replay]

# The batch that a graph was recorded with, and one more, which shows whether it reads new batches.
CHECKED_REPLAYS = 2
# By how much a fast update may differ, as a share of what the plain one changes in a tensor.
# Rounding is far below it, except that it can turn Adam's step on a gradient that is nearly zero.
TOLERANCE = 0.02

logger = logging.getLogger("histnorm")
# Runs that share a process record and launch in turns. What they launched runs side by side.
_turn = threading.Lock()


class Way(NamedTuple):
    """How an update is computed."""

    name: str
    triton: bool
    graphs: bool


WAYS = (  # the fastest first
    Way("Triton kernels in CUDA graphs", triton=True, graphs=True),
    Way("PyTorch's kernels in CUDA graphs", triton=False, graphs=True),
    Way("plain PyTorch", triton=False, graphs=False),
)


@dataclass
class _Graph:
    """The update for one shape of batch. It reads the batch from `indices`."""

    replay: Replay
    indices: Tensor
    checks_left: int = CHECKED_REPLAYS


class FastUpdate:
    """An `Update` for batches that are padded, and still on the host.

    `state` has every tensor that `update` changes. `report` is told when a way is given up.
    """

    def __init__(
        self, update: Update, state: list[Tensor], report: Report, record: Recorder
    ) -> None:
        self.update = update
        self.state = state
        self.report = report
        self.record = record
        self.device = state[0].device
        self.way = WAYS[0]
        self.graphs: dict[tuple[int, ...], _Graph] = {}

    def __call__(self, batch: Any) -> Tensor:
        tensors = list(_tensors_in(batch))
        shape = tuple(map(len, tensors))
        indices = torch.cat(tensors)
        if self.device.type == "cuda":
            indices = indices.pin_memory()
        with _turn:
            graph = self.graphs.get(shape)
            if graph and not graph.checks_left:
                graph.indices.copy_(indices, non_blocking=True)
                return graph.replay().clone()
            indices = indices.to(self.device, non_blocking=True)
            for tensor, part in zip(tensors, indices.split_with_sizes(shape), strict=True):
                tensor.data = part  # so a graph reads whatever is copied to `indices`
            return self._checked_update(batch, shape, indices)

    def _checked_update(self, batch: Any, shape: tuple[int, ...], indices: Tensor) -> Tensor:
        """Make the update in the plain way, and then again from the same state in the fast one."""
        if not self.way.graphs:
            return self.update(batch)
        before = clone_all(self.state)
        plain_loss = self.update(batch)
        expected = clone_all(self.state)
        while self.way.graphs:
            try:
                if shape not in self.graphs:
                    copy_all(before, self.state)
                    self.graphs[shape] = _Graph(self._record(batch), indices)
                graph = self.graphs[shape]
                graph.indices.copy_(indices)
                copy_all(before, self.state)
                loss = graph.replay().clone()
                _require_agreement([loss], [plain_loss], [torch.zeros_like(loss)])
                _require_agreement(self.state, expected, before)
                graph.checks_left -= 1
                return loss
            except Exception as error:  # compilers and drivers raise many kinds
                self._give_up_way(error)
        copy_all(expected, self.state)
        return plain_loss

    def _record(self, batch: Any) -> Replay:
        if not self.way.triton:
            return self.record(lambda: self.update(batch))
        reason = why_no_triton()
        if reason:
            raise RuntimeError(reason)
        with use_steps(import_module("histnorm.nn.kernels")):
            return self.record(lambda: self.update(batch))

    def _give_up_way(self, error: Exception) -> None:
        failed = self.way
        self.way = WAYS[WAYS.index(failed) + 1]
        self.graphs.clear()
        cause = str(error).strip().partition("\n")[0] or type(error).__name__
        message = f"{failed.name} cannot be used ({cause}); going on with {self.way.name}"
        logger.warning(message)
        self.report(message)


class GraphRecorder:
    """A `Recorder` for CUDA graphs. Recording changes the state as one update does."""

    def __init__(self, device: torch.device) -> None:
        self.pool = torch.cuda.graph_pool_handle()
        self.last_graph: torch.cuda.CUDAGraph | None = None  # a pool dies with its last graph
        # The default stream cannot record, and a new one might be another run's: PyTorch has 32.
        self.stream = torch.cuda.current_stream(device)
        if self.stream == torch.cuda.default_stream(device):
            self.stream = torch.cuda.Stream(device)

    def __call__(self, update: Callable[[], Tensor]) -> Replay:
        graph = torch.cuda.CUDAGraph()
        self.stream.wait_stream(torch.cuda.current_stream())
        try:
            with torch.cuda.stream(self.stream):
                update()  # kernels cannot be compiled during the capture
                graph.capture_begin(self.pool, capture_error_mode="thread_local")
                try:
                    loss = update()
                finally:
                    graph.capture_end()
        except Exception:
            self.pool = torch.cuda.graph_pool_handle()  # the old one goes with its graphs
            raise
        finally:
            torch.cuda.current_stream().wait_stream(self.stream)
        self.last_graph = graph

        def replay() -> Tensor:
            graph.replay()
            return loss

        return replay


def clone_all(tensors: list[Tensor]) -> list[Tensor]:
    return [tensor.detach().clone() for tensor in tensors]


@torch.no_grad()
def copy_all(sources: list[Tensor], targets: list[Tensor]) -> None:
    for source, target in zip(sources, targets, strict=True):
        target.copy_(source)


@torch.no_grad()
def _require_agreement(found: list[Tensor], expected: list[Tensor], before: list[Tensor]) -> None:
    close = [
        (fast - plain).norm() <= TOLERANCE * (plain - old).norm()  # false for NaN too
        for fast, plain, old in zip(found, expected, before, strict=True)
    ]
    if not torch.stack(close).all():
        raise RuntimeError("a replayed update disagrees with the plain one")


def _tensors_in(value: Any) -> Iterator[Tensor]:
    if isinstance(value, Tensor):
        yield value
    elif isinstance(value, list | tuple):
        for item in value:
            yield from _tensors_in(item)
    elif hasattr(value, "__dict__"):
        yield from _tensors_in(list(vars(value).values()))
