"""The GPU's kernels on a CPU, in Triton's interpreter."""

import os
import subprocess
import sys
from importlib.util import find_spec

import pytest

from tests.support import ROOT

# A process of its own, because Triton reads the switch when it is imported.
CHECK = """
from histnorm.nn import kernels, recurrence
from tests import test_seq2seq_model as tests

recurrence.steps_on = lambda device: kernels
tests.TASKS[:] = [[("frauwe" * 3, "au"), ("a", "b")]]  # more rows than a kernel takes at a time
for attention, padded in (("current", True), ("previous", False)):
    tests.test_loss_and_gradients_equal_the_reference("SEADP", attention, padded)
"""


@pytest.mark.skipif(not find_spec("triton"), reason="needs Triton")
def test_the_kernels_give_the_references_loss_and_gradients():
    environment = os.environ | {"TRITON_INTERPRET": "1"}
    subprocess.run([sys.executable, "-c", CHECK], cwd=ROOT, env=environment, check=True)
