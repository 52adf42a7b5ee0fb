"""A training between its epochs: its history, early stopping and checkpoints."""

import json
import time
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol

from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file
from torch import Tensor, nn

from histnorm.files import write_atomically
from histnorm.nn.adam import Adam
from histnorm.nn.batches import Minibatch
from histnorm.nn.device import resolve_precision
from histnorm.nn.schedule import Schedule
from histnorm.nn.weights import clone_all, copy_all
from histnorm.runtime import Runtime

if TYPE_CHECKING:
    from histnorm.nn.stack.architecture import Stackable

CHECKPOINT_SECONDS = 5.0  # shorter epochs are cheaper to repeat than to save
History = list[dict[str, Any]]  # a row for each epoch


class HeldOut(Protocol):
    """Examples of the main task that decide when a training stops."""

    examples: Sequence[Any]

    def compute_logits(self) -> Tensor:
        """From a teacher-forced pass: [the examples' target symbols, alphabet], on the host."""

    def judge(self, logits: Tensor) -> tuple[float, float]:
        """The accuracy and the mean loss."""


class Training(ABC):
    """A system says what its batches and its loss are. `loop.train` or a stack makes the updates.

    The batches bring all randomness, so a resumed training repeats an undisturbed one exactly.
    """

    def __init__(
        self, model: nn.Module, schedule: Schedule, runtime: Runtime, held_out: HeldOut | None
    ) -> None:
        self.schedule = schedule
        self.runtime = runtime
        self.held_out = held_out
        self.optimizer = Adam(model.parameters(), schedule.learning_rate, schedule.clip_norm)
        self.device = self.optimizer.steps.device
        self.precision = resolve_precision(schedule.precision, self.device)
        self.best_weights = clone_all(self.optimizer.weights)
        self.state = self.optimizer.tensors() + self.best_weights
        self.history = _resume(runtime.checkpoint, self.state)
        self.saved_at = time.monotonic()

    @abstractmethod
    def draw_batches(self, epoch: int) -> Iterator[Minibatch]: ...

    @abstractmethod
    def compute_loss(self, batch: Minibatch) -> Tensor: ...

    @abstractmethod
    def make_stackable(self) -> "Stackable":
        """The model as a GPU's stack takes it. This may import Triton."""

    @property
    def finished(self) -> bool:
        at_limit = len(self.history) >= self.schedule.epochs
        return at_limit or _out_of_patience(self.history, self.schedule)

    def update(self, batch: Minibatch) -> Tensor:
        """Train on one batch in plain PyTorch, and return its loss."""
        loss = self.compute_loss(batch)
        self.optimizer.minimize(loss)
        return loss.detach()

    def held_out_after(self, updates: float) -> HeldOut | None:
        """What to validate on, if an epoch ends after so many updates."""
        return self.held_out if updates >= self.schedule.min_updates else None

    def end_epoch(self, updates: float, loss: float, logits: Tensor | None, gpu_path: str) -> None:
        """`logits` are those of the held-out examples, if they count by now."""
        row = {"updates": updates, "loss": loss}
        if self.held_out and logits is not None:
            row["held_out_accuracy"], row["held_out_loss"] = self.held_out.judge(logits)
        self.history.append(row | {"gpu_path": gpu_path} if gpu_path else row)
        if _find_best_epoch(self.history) == len(self.history) - 1:
            copy_all(self.optimizer.weights, self.best_weights)
        scores = ", ".join(f"{name} {value:.4g}" for name, value in row.items())
        self.runtime.report(f"epoch {len(self.history)}: {scores}")

    def save_if_due(self, runs_on_device: int = 1) -> None:
        """A run that shares its device gets less done in a second, and so saves less often."""
        due = time.monotonic() - self.saved_at >= CHECKPOINT_SECONDS * runs_on_device
        if self.runtime.checkpoint and due:
            _save(self.runtime.checkpoint, self.state, self.history)
            self.saved_at = time.monotonic()


def _find_best_epoch(history: History) -> int:
    """By held-out accuracy, then held-out loss; the latest while there are no such scores."""
    return max(
        range(len(history)),
        key=lambda epoch: (
            history[epoch].get("held_out_accuracy", -1),
            -history[epoch].get("held_out_loss", 0),
            epoch,
        ),
    )


def _out_of_patience(history: History, schedule: Schedule) -> bool:
    if not (schedule.patience and history):
        return False
    best = _find_best_epoch(history)
    epochs = len(history) - 1 - best
    updates = history[-1]["updates"] - history[best]["updates"]
    return epochs >= schedule.patience and updates >= schedule.patience_updates


def _save(path: Path, state: list[Tensor], history: History) -> None:
    tensors = {str(index): tensor.detach() for index, tensor in enumerate(state)}
    with write_atomically(path) as scratch:
        save_file(tensors, scratch, {"format": "1", "history": json.dumps(history)})


def _resume(path: Path | None, state: list[Tensor]) -> History:
    if path is None or not path.exists():
        return []
    try:
        with safe_open(path, "pt") as file:
            copy_all([file.get_tensor(str(index)) for index in range(len(state))], state)
            return json.loads(file.metadata()["history"])
    except SafetensorError:
        return []  # cut short by a power failure; starting again gives the same result
