"""Stacks on a CPU: Triton's interpreter runs the kernels, and a graph just runs its work again."""

import os

import pytest
import torch

from histnorm.data.pairs import Pair
from histnorm.nn import loop
from histnorm.nn.stack import scheduling
from histnorm.systems.base import Runtime, Task, TrainingData
from histnorm.systems.seq2seq import Seq2Seq

if torch.cuda.is_available():
    pytest.skip("test_cuda.py tries the real thing", allow_module_level=True)
os.environ["TRITON_INTERPRET"] = "1"  # Triton reads it when it is imported
pytest.importorskip("triton")

PAIRS = [Pair("czeyn", "z"), Pair("a", "ab")]  # more rows than attention takes at a time
G2P = Task("g2p", "de", [Pair("z", "t͡s")])
TINY = {"hidden_size": 6, "epochs": 1, "patience": 0, "min_updates": 0, "auxiliary_batch_size": 1}


class Rerunner:
    def record(self, work):
        return work


@pytest.fixture(autouse=True)
def interpreted(monkeypatch):
    """New tensors are filled with NaN, which shows wherever an undefined row is read."""
    monkeypatch.setattr("histnorm.nn.stack.graphs.Recorder", Rerunner)
    monkeypatch.setattr(scheduling, "why_no_triton", lambda: "")
    monkeypatch.setattr(loop, "STACKING_DEVICES", {"cpu"})
    for system in ("seq2seq", "tagger"):  # the interpreter is slow
        monkeypatch.setattr(f"histnorm.systems.{system}.stacked.SYMBOL_BLOCK", 16)
    torch.use_deterministic_algorithms(True)
    yield
    torch.use_deterministic_algorithms(False)


def start(kind=Seq2Seq, pairs=PAIRS, runtime=None, **settings):
    own = {"embedding_size": 3} if kind is Seq2Seq else {"layers": 2}
    system = kind(kind.Settings(precision="float32", **TINY | own | settings), runtime=runtime)
    return system.start_training(TrainingData([pairs], "de", [G2P]))


def start_seeds(all_settings):
    return [start(runtime=Runtime(seed), **settings) for seed, settings in enumerate(all_settings)]


def train_plainly(training):
    while not training.finished:
        loop.train_epoch(training)
    return training


def assert_alike(found, expected, tolerance=1e-5):
    torch.testing.assert_close(found.state, expected.state, rtol=tolerance, atol=tolerance)
    numbers = [{k: v for k, v in row.items() if k != "gpu_path"} for row in found.history]
    for row, expected_row in zip(numbers, expected.history, strict=True):
        assert row == pytest.approx({name: expected_row[name] for name in row}, rel=1e-5)
        assert set(expected_row) - {"gpu_path"} == set(row)
