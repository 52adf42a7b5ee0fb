"""Whatever fails in a stack, the run says so, and is trained in the plain way."""

from itertools import count

import pytest
import torch

from histnorm.nn import loop
from histnorm.nn.stack import PLAIN, STACKED
from histnorm.systems.base import Runtime
from tests.helpers.stacks import (
    PAIRS,
    assert_alike,
    interpreted,  # noqa: F401
    start,
    train_plainly,
)

SETTINGS = {"attention": "none", "pairs": PAIRS[1:] * 2, "batch_size": 1, "epochs": 2}


def does_not_compile(*_):
    raise ValueError("at 12:4: unsupported")


def cannot_record(*_):
    raise RuntimeError("operation not permitted when stream is capturing\nand more")


def scale_gradients(factor):
    from histnorm.nn.stack.products import compute_gradient

    return lambda *arguments: compute_gradient(*arguments) * factor


def train_and_listen():
    said = []
    training = start(runtime=Runtime(report=said.append), **SETTINGS)
    loop.train(training)
    return training, [line for line in said if "going on with plain PyTorch" in line]


@pytest.mark.parametrize(
    ("name", "broken", "cause"),
    [
        ("scheduling.why_no_triton", lambda: "Triton needs a C compiler", "(Triton needs a C"),
        ("stack.Weight", does_not_compile, "unsupported"),
        ("cells.Cells.backward", does_not_compile, "(at 12:4: unsupported)"),
        ("graphs.Recorder.record", cannot_record, "when stream is capturing)"),
        ("graphs.Recorder.record", lambda *_: lambda: None, "disagrees"),
        ("graphs.DeviceBatch.upload", lambda *_: None, "disagrees"),
        ("cells.compute_gradient", scale_gradients(1.3), "disagrees"),
        ("cells.compute_gradient", scale_gradients(torch.nan), "disagrees"),
        ("adam.StackedAdam._compute_factors", lambda *_: torch.ones(1, 3), "disagrees"),
    ],
)
def test_a_failure_at_the_start_leaves_no_trace(monkeypatch, caplog, name, broken, cause):
    monkeypatch.setattr(f"histnorm.nn.stack.{name}", broken)
    training, [message] = train_and_listen()
    assert cause in message and message in caplog.text
    assert [row["gpu_path"] for row in training.history] == [PLAIN, PLAIN]
    assert_alike(training, train_plainly(start(**SETTINGS)), tolerance=0)


def test_a_failure_inside_an_epoch_repeats_that_epoch(monkeypatch):
    from histnorm.nn.stack.stack import Stack

    update = Stack.update
    calls = count(1)

    def fail_in_fourth_update(stack, batches):
        update(stack, batches)
        if next(calls) == 4:
            raise torch.OutOfMemoryError("out of memory")

    monkeypatch.setattr(Stack, "update", fail_in_fourth_update)
    training, [message] = train_and_listen()
    assert "out of memory" in message
    assert [row["gpu_path"] for row in training.history] == [STACKED, PLAIN]
    assert_alike(training, train_plainly(start(**SETTINGS)))
