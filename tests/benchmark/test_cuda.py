"""The checks of `python -m histnorm.benchmark.gpu`, one by one. These need a GPU."""

import pytest
import torch

from histnorm.benchmark.gpu.checks import CHECKS


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
@pytest.mark.parametrize("check", CHECKS)
def test_on_a_gpu(check):
    check("cuda")
