import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.slurm
OVERRIDES = ["device=auto", "runs_per_gpu=2", "settings={seq2seq: {epochs: 150, patience: 0}}"]
# Cancel the job that has a GPU once one of its runs is finished, and note all requests at the end.
SESSION = """
{python} -m snakemake --profile slurm quick --seconds-between-status-checks 2 \\
  --slurm-init-seconds-before-status-checks 2 --config {overrides} &
while kill -0 $! && ! ls results/runs/*/seq2seq*/scored-* 2> /dev/null; do sleep 0.1; done
scancel --partition gpu
stat --format '%n %y' results/runs/*/seq2seq*/record.json > trained.txt
wait $! && scontrol --oneliner show job > jobs.txt
"""


def test_the_profile_on_a_real_slurm(workspace, tmp_path):
    profile = (workspace.folder / "slurm/config.yaml").read_text()
    head, documented = profile.split("# default-resources:")
    documented = documented.replace("\n# ", "\n").replace("a100", "fake")
    workspace.write("slurm/config.yaml", f"{head}default-resources:{documented}")
    systems = "[{system: lookup}, {system: rules}, {system: seq2seq}]"
    quick = f"{{title: Quick, datasets: [one, two], sizes: [30, 60], systems: {systems}}}"
    workspace.write("config/experiments.yaml", f"experiments: {{quick: {quick}}}")
    workspace.configure(targets=["quick"])
    session = SESSION.format(python=shlex.quote(sys.executable), overrides=shlex.join(OVERRIDES))
    script = Path(__file__).with_name("one_node_slurm.sh")
    subprocess.run(
        ["bash", script, tmp_path / "slurm", "bash", "-c", session], check=True, timeout=900
    )

    jobs = [
        dict(re.findall(r"(\w+)=(\S*)", line)) for line in Path("jobs.txt").read_text().splitlines()
    ]
    [plain] = [job for job in jobs if "neural" not in job["Comment"]]  # no data, no report
    assert plain["Partition"] == "cpu" and "TresPerJob" not in plain
    cancelled, retry = sorted((job for job in jobs if job is not plain), key=lambda j: j["JobId"])
    for job in jobs:
        assert (job["Account"], job["Requeue"]) == ("my_account", "1")
        assert job["NumCPUs"] == ("1" if job is plain else "2")
        assert job is plain or (job["Partition"], job["TresPerJob"]) == ("gpu", "gres:gpu:fake:1")
    assert (cancelled["JobState"], retry["JobState"]) == ("CANCELLED", "COMPLETED")
    assert retry["TimeLimit"] > cancelled["TimeLimit"]
    assert (cancelled["MinMemoryNode"], retry["MinMemoryNode"]) == ("7052M", "14104M")

    before = Path("trained.txt").read_text().splitlines()
    paths = [line.split()[0] for line in before]
    after = subprocess.check_output(["stat", "--format", "%n %y", *paths], text=True)
    assert 0 < len(before) < 4 and after.splitlines() == before

    workspace.snakemake("quick", "--config", *OVERRIDES, "results=local")
    assert len(workspace.predictions()) == 12
    assert workspace.predictions() == workspace.predictions("local")
