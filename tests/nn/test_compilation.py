"""Triton's interpreter takes kernels that its compiler refuses, or that no card has room for."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
# The RTX 30 series is of the oldest generation that a stack runs on, and has the least room.
CAPABILITY = "86"
MOST_SHARED_BYTES = 99 * 1024


@pytest.mark.skipif(sys.platform != "linux", reason="Triton is for Linux only")
def test_every_kernel_compiles_and_fits_the_smallest_card(tmp_path):
    command = [sys.executable, "-m", "tests.helpers.compile_kernels", CAPABILITY]
    environment = os.environ | {"TRITON_INTERPRET": "0", "TRITON_CACHE_DIR": str(tmp_path)}
    done = subprocess.run(command, cwd=ROOT, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    shared_bytes = json.loads(done.stdout)
    assert sorted(shared_bytes) == [
        "adam._add_squares",
        "adam._step",
        "attention._backward",
        "attention._forward",
        "cells._backward",
        "cells._forward",
        "products._multiply",
        "products._sum_outer_products",
        "products._sum_rows",
    ]
    assert max(shared_bytes.values()) <= MOST_SHARED_BYTES
