"""The training loop: balanced batches, early stopping and checkpoints."""

import json
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file
from torch import Tensor, nn

from histnorm.files import write_atomically
from histnorm.nn.adam import Adam
from histnorm.nn.device import one_thread, resolve_precision
from histnorm.nn.fast_path import FastUpdate, GraphRecorder, Update, clone_all, copy_all
from histnorm.nn.layers import random_stream
from histnorm.nn.products import precision
from histnorm.nn.schedule import Schedule
from histnorm.runtime import Report, Runtime, silent

CHECKPOINT_SECONDS = 5.0  # shorter epochs are cheaper to repeat than to save
History = list[dict[str, Any]]  # a row for each epoch
T = TypeVar("T")


@one_thread()
def train(
    model: nn.Module,
    batches: Callable[[int], Iterable[Any]],
    validate: Callable[[], tuple[float, float]] | None,
    schedule: Schedule,
    runtime: Runtime,
) -> History:
    """`model(batch)` is the loss, and `validate()` the held-out accuracy and loss.

    The batches bring all randomness, as a function of the seed and the epoch, so a resumed
    training repeats an undisturbed one exactly.
    """
    optimizer = Adam(model.parameters(), schedule.learning_rate, schedule.clip_norm)
    update = make_update(model, optimizer, runtime.report)
    best = clone_all(optimizer.weights)
    state = optimizer.tensors() + best
    history = _resume(runtime.checkpoint, state)
    saved = time.monotonic()
    while len(history) < schedule.epochs and not _out_of_patience(history, schedule):
        epoch = len(history)
        with precision(resolve_precision(schedule.precision, optimizer.steps.device)):
            losses = [update(batch) for batch in batches(epoch)]
            row = {"updates": optimizer.steps.item(), "loss": torch.stack(losses).mean().item()}
            if validate and row["updates"] >= schedule.min_updates:
                row["held_out_accuracy"], row["held_out_loss"] = validate()
        scores = ", ".join(f"{name} {value:.4g}" for name, value in row.items())
        history.append(
            row | {"gpu_path": update.way.name} if isinstance(update, FastUpdate) else row
        )
        if _find_best_epoch(history) == epoch:
            copy_all(optimizer.weights, best)
        runtime.report(f"epoch {epoch + 1}: {scores}")
        if runtime.checkpoint and time.monotonic() - saved >= CHECKPOINT_SECONDS:
            _save(runtime.checkpoint, state, history)
            saved = time.monotonic()
    copy_all(best, optimizer.weights)
    return history


def make_update(model: nn.Module, optimizer: Adam, report: Report = silent) -> Update:
    """A function that trains on one batch, and returns its loss."""

    def update(batch: Any) -> Tensor:
        loss = model(batch)
        optimizer.minimize(loss)
        return loss.detach()

    device = optimizer.steps.device
    if device.type != "cuda":
        return update
    return FastUpdate(update, optimizer.tensors(), report, GraphRecorder(device))


def balanced_batches(
    main: Sequence[T], auxiliary: Sequence[Sequence[T]], schedule: Schedule, seed: int, epoch: int
) -> Iterator[list[list[T]]]:
    """One pass over `main`. Each batch has a list for it, then one for each auxiliary task.

    Every update sees every task, as in Bollmann et al. (2019, section 3).
    """
    order = random_stream(seed, f"order {epoch}").permutation(len(main))
    starts = range(0, len(main), schedule.batch_size)
    size = schedule.auxiliary_batch_size
    drawn = [
        draw(task, len(starts) * size, epoch, seed, f"task {number}")
        for number, task in enumerate(auxiliary)
    ]
    for update, start in enumerate(starts):
        batch = [main[index] for index in order[start : start + schedule.batch_size]]
        yield [batch, *(task[update * size : (update + 1) * size] for task in drawn)]


def draw(items: Sequence[T], count: int, epoch: int, seed: int, name: str) -> list[T]:
    """This epoch's `count` items from an endless series of shuffles."""
    first, skip = divmod(epoch * count, len(items))
    rounds = range(first, first + (skip + count - 1) // len(items) + 1)
    order = np.concatenate(
        [random_stream(seed, f"{name} {r}").permutation(len(items)) for r in rounds]
    )
    return [items[index] for index in order[skip : skip + count]]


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
