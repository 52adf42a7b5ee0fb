import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.slurm
OVERRIDES = ["sizes=30", "systems=[lookup,rules,seq2seq]", "device=auto", "local_seconds=1"]
# Cancel the first job that asks for a GPU, and note all requests at the end.
SESSION = """
{python} -m snakemake --profile slurm quick --seconds-between-status-checks 2 \\
  --slurm-init-seconds-before-status-checks 2 --config {overrides} &
while kill -0 $! && [ -z "$job" ]; do job=$(squeue -h -p gpu -o %i | head -n 1); sleep 0.2; done
scancel "$job"
wait $! && scontrol --oneliner show job > jobs.txt
"""


def test_the_profile_on_a_real_slurm(workspace, tmp_path):
    profile = (workspace.folder / "slurm/config.yaml").read_text()
    head, documented = profile.split("# default-resources:")
    documented = documented.replace("\n# ", "\n").replace("a100", "fake")
    workspace.write("slurm/config.yaml", f"{head}default-resources:{documented}")
    experiments = (workspace.folder / "config/experiments.yaml").read_text(encoding="utf-8")
    workspace.write(
        "config/experiments.yaml", experiments.replace("system: identity", "system: rules")
    )
    session = SESSION.format(python=shlex.quote(sys.executable), overrides=shlex.join(OVERRIDES))
    script = Path(__file__).with_name("one_node_slurm.sh")
    subprocess.run(
        ["bash", script, tmp_path / "slurm", "bash", "-c", session], check=True, timeout=900
    )

    jobs = [
        dict(re.findall(r"(\w+)=(\S*)", line)) for line in Path("jobs.txt").read_text().splitlines()
    ]
    assert len(jobs) == 4  # rules, two seq2seq runs and one retry; no data, lookup or report
    [other] = [job for job in jobs if "seq2seq" not in job["Comment"]]
    assert "rules" in other["Comment"] and other["Partition"] == "cpu" and "TresPerJob" not in other
    for job in jobs:
        assert job["Account"] == "my_account"
        assert job is other or (job["Partition"], job["TresPerJob"]) == ("gpu", "gres:gpu:fake:1")
    cancelled, retry = sorted(
        (job for job in jobs if sum(job["Comment"] == j["Comment"] for j in jobs) == 2),
        key=lambda job: job["JobId"],
    )
    assert (cancelled["JobState"], retry["JobState"]) == ("CANCELLED", "COMPLETED")
    assert retry["TimeLimit"] > cancelled["TimeLimit"]
    assert (cancelled["MinMemoryNode"], retry["MinMemoryNode"]) == ("3500M", "7000M")

    workspace.snakemake("quick", "--config", *OVERRIDES, "results=local")
    assert len(workspace.predictions()) == 4
    assert workspace.predictions() == workspace.predictions("local")
