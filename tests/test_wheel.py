import json
import os
import re
import subprocess
import sys

import pandas as pd
import pytest

from tests.helpers.support import ROOT, compile_tables

pytestmark = pytest.mark.wheel


def test_the_demo_runs_from_the_wheel_in_a_new_venv(tmp_path):
    environment = {
        k: v for k, v in os.environ.items() if k not in ("HISTNORM_MIRROR", "PYTHONPATH")
    }

    def run(*arguments, folder=tmp_path):
        return subprocess.run(
            arguments, cwd=folder, env=environment, check=True, stdout=subprocess.PIPE, text=True
        ).stdout

    tools = tmp_path / "venv/bin"
    run(sys.executable, "-m", "venv", "venv")
    run(tools / "pip", "wheel", "--quiet", "--no-deps", ROOT)
    run(
        tools / "pip",
        "install",
        "--quiet",
        "--no-compile",
        "-c",
        ROOT / "envs/requirements.txt",
        *tmp_path.glob("*.whl"),
    )
    run(tools / "histnorm", "init", "copy")
    printed = run(tools / "snakemake", "--cores", "all", "demo", folder=tmp_path / "copy")
    assert "synthetic" in printed and "results/demo/report.html" in printed
    metrics = pd.read_parquet(tmp_path / "copy/results/demo/metrics.parquet")
    accuracy = metrics.query("subset == 'all' and train_size == 1000").set_index("label").accuracy
    assert accuracy["channel"] > accuracy["lookup"] > accuracy["identity"]
    assert accuracy["SEADP"] > 0.7

    # A system of one's own, as the docs have it. The reference came with the wheel.
    copy = tmp_path / "copy"
    assert json.loads(run(tools / "histnorm", "cost", "quick", "--json", folder=copy))[
        "in_reference"
    ]
    docs = (ROOT / "docs/adding-a-system.md").read_text(encoding="utf-8")
    (copy / "my_module.py").write_text(re.search(r"(?s)```python\n(.*?)```", docs)[1])
    added = "--config", "add=my_module:Memory", "datasets=demo", "sizes=100", "chunks=0"
    run(tools / "snakemake", "--cores", "all", "leaderboard", *added, folder=copy)
    tests = pd.read_parquet(copy / "results/leaderboard/paired.parquet").set_index("baseline")
    assert tests.high["channel (open)"] < 0
    compile_tables(copy / "results/leaderboard/tables")
