"""The GPU's fast path on a CPU. A stand-in for a graph runs the recorded update again."""

import sys
from contextvars import copy_context
from functools import partial
from types import SimpleNamespace

import pytest
import torch

from histnorm.nn import fast_path, loop, steps
from histnorm.nn.adam import Adam
from histnorm.nn.fast_path import WAYS, FastUpdate
from histnorm.systems.base import Runtime
from tests.helpers.networks import TASKS, network

TRITON, GRAPHS, PLAIN = (way.name for way in WAYS)


def record(update):
    update()
    return update


def cannot_record(update):
    update()  # as a real one does, before the capture
    raise RuntimeError("operation not permitted when stream is capturing\nand more")


def record_nothing(update):
    loss = update()
    return lambda: loss


def does_not_compile(*tensors):
    raise ValueError("at 12:4: unsupported")


def wrong_backward(slopes, *others):
    steps.cell_backward(slopes, *others)
    slopes.mul_(1.1)


def gives_nan(gates, previous_c, c, h):
    steps.cell(gates, previous_c, c, h)
    h.fill_(torch.nan)


def train(monkeypatch, recorder, **kernels):
    """With no recorder, in the CPU's way. `kernels` replace the right functions."""
    monkeypatch.setattr(fast_path, "why_no_triton", lambda: "")
    monkeypatch.setitem(
        sys.modules, "histnorm.nn.kernels", SimpleNamespace(**vars(steps) | kernels)
    )
    monkeypatch.setattr(
        "histnorm.systems.seq2seq.network.training_layout", lambda device: (device, True)
    )
    built = network(sharing="SEADP", batch_size=2, auxiliary_batch_size=1, epochs=5, patience=0)
    said = []

    def make_update(model, optimizer, report):
        update = plain_update(model, optimizer)
        return FastUpdate(update, optimizer.tensors(), report, recorder) if recorder else update

    with monkeypatch.context() as patch:
        plain_update = loop.make_update
        patch.setattr(loop, "make_update", make_update)
        runtime = Runtime(report=said.append)
        history = loop.train(
            built.model, partial(built.epoch, TASKS), None, built.settings, runtime
        )
    return built.model.state_dict(), history, [line for line in said if "going on" in line]


@pytest.mark.parametrize(
    ("recorder", "kernels", "way", "cause"),
    [
        (record, {}, TRITON, ""),
        (record, {"cell": does_not_compile}, GRAPHS, "(at 12:4: unsupported)"),
        (record, {"cell_backward": does_not_compile}, GRAPHS, "unsupported"),
        (cannot_record, {}, PLAIN, "when stream is capturing)"),
        (record_nothing, {}, PLAIN, "disagrees"),
        (record, {"cell_backward": wrong_backward}, GRAPHS, "disagrees"),
        (record, {"cell": gives_nan}, GRAPHS, "disagrees"),
    ],
)
def test_whatever_fails_the_training_is_the_plain_one(monkeypatch, recorder, kernels, way, cause):
    expected, plain_history, _ = train(monkeypatch, None)
    weights, history, said = train(monkeypatch, keeping_steps(recorder), **kernels)
    torch.testing.assert_close(weights, expected, rtol=0, atol=0)
    assert history == [row | {"gpu_path": way} for row in plain_history]
    assert len(said) == [TRITON, GRAPHS, PLAIN].index(way)
    assert all(cause in line for line in said)


def keeping_steps(recorder):
    """A graph holds the kernels that it was recorded with."""

    def keep(update):
        return partial(copy_context().run, recorder(update))

    return keep


def test_a_graph_that_ignores_new_batches_is_found_out():
    weight = torch.zeros(2)
    replaying = []

    def update(batch):
        weight.add_(torch.tensor([1, 2]) if replaying else batch[0])
        return weight.sum()

    def record_first_batch(recorded):
        def replay():
            replaying.append(True)
            loss = recorded()
            replaying.clear()
            return loss

        return replay

    fast = FastUpdate(update, [weight], print, record_first_batch)
    fast.way = WAYS[1]
    fast([torch.tensor([1, 2])])
    assert fast.way.name == GRAPHS
    fast([torch.tensor([10, 30])])
    assert (fast.way.name, weight.tolist()) == (PLAIN, [11, 32])


def test_without_a_compiler_the_graphs_hold_pytorchs_kernels(monkeypatch, caplog):
    monkeypatch.setattr(fast_path, "why_no_triton", lambda: "Triton needs a C compiler")
    built = network(TASKS[:1])
    optimizer = Adam(built.model.parameters(), 0.01, 5)
    fast = FastUpdate(loop.make_update(built.model, optimizer), optimizer.tensors(), print, record)
    fast(built.batch(TASKS[:1]))
    assert (fast.way.name, optimizer.steps) == (GRAPHS, 1)
    assert "needs a C compiler" in caplog.text
