"""A stack's kernels and scheduling, held equal to plain PyTorch."""

import numpy as np
import pytest
import torch

from histnorm.data.pairs import Pair
from histnorm.nn.stack import STACKED
from histnorm.nn.stack.layout import TILE, Encoded, Group, lay_out
from histnorm.nn.stack.scheduling import train_stacked
from histnorm.systems.base import Runtime
from histnorm.systems.tagger import Tagger
from tests.helpers.stacks import (
    PAIRS,
    Rerunner,
    assert_alike,
    interpreted,  # noqa: F401
    start,
    start_seeds,
    train_plainly,
)


@pytest.mark.parametrize(
    "runs",
    [
        [{"sharing": "SEADP", "epochs": 2}, {"sharing": "", "epochs": 2}],
        [{"attention": "previous", "sharing": "DT", "state_dropout": False, "clip_norm": 0.1}],
        [{"attention": "none", "sharing": "SETD", "clip_norm": 0}],
        [{"samples_per_task": 1}],
        [{"kind": Tagger}],
    ],
)
def test_a_stack_trains_as_plain_pytorch_does(runs):
    trainings = start_seeds(runs)
    assert list(train_stacked(trainings, slots=2)) == [(training, "") for training in trainings]
    for stacked, plain in zip(trainings, start_seeds(runs), strict=True):
        assert stacked.history[-1]["gpu_path"] == STACKED
        assert_alike(stacked, train_plainly(plain))


def test_a_stack_validates_as_plain_pytorch_does(monkeypatch):
    monkeypatch.setattr("histnorm.nn.stack.stack.SCORING_BATCH", 1)
    pairs = [Pair("a", "b")] * 18 + [Pair("a", "b"), Pair("ba", "q")]
    settings = {"patience": 1, "max_length": 2, "attention": "none"}
    runs = [settings | {"pairs": pairs}, settings | {"pairs": pairs[9:]}]
    trainings = start_seeds(runs)
    list(train_stacked(trainings, slots=2))
    for stacked, plain in zip(trainings, start_seeds(runs), strict=True):
        assert "held_out_accuracy" in stacked.history[-1]
        assert_alike(stacked, train_plainly(plain))


def test_a_run_takes_a_freed_slot_and_equals_a_run_alone():
    common = {"attention": "none", "batch_size": 1}
    runs = [{"pairs": [Pair("xy", "wvu")], "sharing": "E"}, {}, {"pairs": PAIRS[1:]}]
    short, long, late = start_seeds([common | run for run in runs])
    ended = [training for training, _ in train_stacked([short, long, late], slots=2)]
    assert ended == [short, long, late]
    alone = start(runtime=Runtime(2), pairs=PAIRS[1:], **common)
    list(train_stacked([alone], slots=1))
    assert_alike(late, alone, tolerance=0)


def test_a_stack_resumes_from_a_checkpoint(tmp_path, monkeypatch):
    monkeypatch.setattr("histnorm.nn.training.CHECKPOINT_SECONDS", 0)
    settings = {"attention": "none", "pairs": PAIRS[1:]}
    runtime = Runtime(checkpoint=tmp_path / "checkpoint")
    list(train_stacked([start(runtime=runtime, **settings)], slots=1))
    finished = start(runtime=runtime, **settings)
    assert list(train_stacked([finished], slots=1)) == [(finished, "")]
    resumed = start(runtime=runtime, epochs=2, **settings)
    assert len(finished.history) == len(resumed.history) == 1
    list(train_stacked([resumed], slots=1))
    assert_alike(resumed, train_plainly(start(epochs=2, **settings)))


def batch_of(*groups):
    """Each group is the lengths of its words, and its copy."""

    def make_group(lengths, copy):
        symbols = np.ones(sum(lengths), np.int64)
        return Group(Encoded(symbols, lengths, symbols, symbols, lengths), 0, {"P": copy}, 2)

    return lay_out([make_group(*group) for group in groups], [], 1, "", "P")


def test_tasks_that_share_a_copy_share_its_tiles():
    route = batch_of(([2] * TILE, 4), ([9, 3], 4), ([5], 6)).target.routes["P"]
    assert route.spans.tolist() == [[0, 2 * TILE + 12, 4, 1], [2 * TILE + 12, 5, 6, 1]]
    assert route.word_tiles.tolist() == [[0, TILE, 4, 2], [TILE, 2, 4, 9], [TILE + 2, 1, 6, 5]]


def test_products_span_several_tiles_in_every_direction():
    from histnorm.nn.stack.adam import Weight
    from histnorm.nn.stack.graphs import upload_batch
    from histnorm.nn.stack.layers import affine

    device = torch.device("cpu")
    route = upload_batch(batch_of(([TILE + 3], 2), ([2], 0)), device).target.routes["P"]
    weight = Weight((3, 2, 130, 135), "float32", device)
    bias = Weight((3, 2, 135), "float32", device)
    random = torch.Generator().manual_seed(0)
    x = torch.randn(2, TILE + 5, 130, generator=random, requires_grad=True)
    for own in (weight, bias):
        own.values.data.normal_(generator=random)
    copies = [2] * (TILE + 3) + [0] * 2
    expected = torch.einsum("dri,rdio->dro", x, weight.values[copies])
    expected = expected + bias.values[copies].transpose(0, 1)
    d_out = torch.randn(expected.shape, generator=random)

    def differentiate(out):
        d_x, d_weight, d_bias = torch.autograd.grad(out, (x, weight.values, bias.values), d_out)
        return out, d_x, d_weight[[0, 2]], d_bias[[0, 2]]

    found = differentiate(affine(x, weight, bias, route))
    torch.testing.assert_close(found, differentiate(expected), rtol=1e-4, atol=1e-4)


def test_a_graph_serves_the_batches_that_fit_without_much_waste(monkeypatch):
    from histnorm.nn.stack.graphs import Graphs

    recorded = []
    monkeypatch.setattr(Rerunner, "record", lambda _, work: recorded.append(work) or work)
    graphs = Graphs(torch.device("cpu"))
    seen = []
    for words, count in [(100, 1), (95, 1), (105, 1), (200, 2), (20, 3), (100, 3)]:
        graphs.run(lambda batch: seen.append(int(batch.gold.sum())), batch_of(([3] * words, 0)))
        assert (seen[-1], len(recorded)) == (3 * words, count)
