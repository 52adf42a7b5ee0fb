"""The command that proves a GPU, tried on a CPU with only what a bare GPU machine has."""

import subprocess
import sys

import pandas as pd
import pytest

from tests.helpers.support import command

ABSENT = "pandas pydantic numba rapidfuzz scipy sklearn yaml regex wordfreq pooch rich pytest typer"
BRIEFLY = """
from histnorm.benchmark.gpu import __main__, proof, rates
rates.SECONDS = 0
{}
__main__.main()
"""


def prove(*arguments, change=""):
    started = [sys.executable, "-c", BRIEFLY.format(change), "--reference", "results/reference"]
    return subprocess.run([*started, *arguments], capture_output=True, text=True)


@pytest.mark.usefixtures("unrendered")
def test_the_proof_passes_and_can_fail(workspace):
    workspace.configure(sizes=[30])
    assert command("prepare", "quick").code == 0
    workspace.execute("quick", "systems=seq2seq")
    assert command("reference", "quick", "--merge").code == 0
    for name in ABSENT.split():
        workspace.write(f"{name}.py", "raise ImportError")

    passed = prove("--device", "cpu")
    assert passed.returncode == 0, passed.stdout + passed.stderr
    assert passed.stdout.count("  ok  ") == 6 and passed.stdout.count("one run, plain") == 2
    assert "difference is +0.00 points" in passed.stdout and "on no GPU" in passed.stdout

    path = workspace.folder / "results/reference/quick/metrics.parquet"
    pd.read_parquet(path).assign(accuracy=0.9).to_parquet(path)
    failed = prove("--device", "cpu", change="proof.CHECKS = [lambda _: 1 / 0]")
    assert failed.stderr == "error: not proved; what failed: <lambda>; the accuracies\n"
