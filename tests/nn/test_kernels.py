"""The GPU's kernels on a CPU, in Triton's interpreter."""

import os
import subprocess
import sys
from importlib.util import find_spec

import pytest

from tests.helpers.support import ROOT

# A process of its own, because Triton reads the switch when it is imported.
CHECK = """
from histnorm.nn import fast_path, kernels, loop
from histnorm.nn.adam import Adam
from histnorm.nn.recurrence import use_steps
from tests.helpers.networks import assert_equal_to_the_reference, network

tasks = [[("frauwe" * 3, "au"), ("a", "b")]]  # more rows than a kernel takes at a time
with use_steps(kernels):
    assert_equal_to_the_reference(tasks, "SEADP", "current", padded=True)
    assert_equal_to_the_reference(tasks, "SEADP", "previous", padded=False)

# In float32 they round differently from PyTorch's, which must not pass for a disagreement.
tasks = [[("vnd", "und"), ("a", "ab")]]
built = network(tasks)
optimizer = Adam(built.model.float().parameters(), 0.001, 5)
update = loop.make_update(built.model, optimizer)
fast_path.why_no_triton = lambda: ""
fast = fast_path.FastUpdate(update, optimizer.tensors(), print, use_steps(kernels))
fast(built.batch(tasks))
assert fast.way.triton
"""


@pytest.mark.skipif(not find_spec("triton"), reason="needs Triton")
def test_the_kernels_give_the_references_loss_and_gradients():
    environment = os.environ | {"TRITON_INTERPRET": "1"}
    subprocess.run([sys.executable, "-c", CHECK], cwd=ROOT, env=environment, check=True)
