"""The checks of `python -m histnorm.benchmark.gpu`, one by one. These need a GPU."""

import pytest
import torch

from histnorm.benchmark.gpu.checks import CHECKS
from histnorm.nn.stack import PLAIN, STACKED
from histnorm.runtime import Runtime
from tests.helpers.training import fitted


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
@pytest.mark.parametrize("check", CHECKS)
def test_on_a_gpu(check):
    check("cuda")


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
def test_a_recording_that_fails_leaves_the_gpu_usable(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("histnorm.nn.stack.stack.Stack._update", lambda stack, _: stack.steps.cpu())
        failed = fitted("seq2seq", runtime=Runtime(device="cuda"))
    later = fitted("seq2seq", runtime=Runtime(device="cuda"))
    assert (failed.history[-1]["gpu_path"], later.history[-1]["gpu_path"]) == (PLAIN, STACKED)
