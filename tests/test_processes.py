"""Workers and scratch files do not outlast their command."""

import signal
import subprocess
import sys

import pytest

from histnorm.files import write_bytes

# Each worker holds the output open, so the output ends only when they all have.
COMMAND = """
import sys, time
from pathlib import Path
from histnorm.files import write_atomically
from histnorm.processes import clean_up_when_terminated, run_in_parallel

def work(name, report):
    with write_atomically(Path(name)):
        print("writing", flush=True)
        time.sleep(60)

if __name__ == "__main__":
    clean_up_when_terminated()
    list(run_in_parallel(work, ["out/a", "out/b"], 2, forked=sys.argv[1] == "fork"))
"""
WRITER = """
import os, signal
from pathlib import Path
from histnorm.files import write_atomically
with write_atomically(Path("a")):
    os.kill(os.getpid(), signal.SIGKILL)
"""


@pytest.mark.parametrize(
    ("start", "how"),
    [("fork", signal.SIGTERM), ("fork", signal.SIGKILL), ("spawn", signal.SIGKILL)],
)
def test_workers_end_with_their_command_and_leave_nothing(tmp_path, start, how):
    (tmp_path / "command.py").write_text(COMMAND)
    arguments = [sys.executable, "command.py", start]
    with subprocess.Popen(arguments, cwd=tmp_path, stdout=subprocess.PIPE) as process:
        for _ in range(2):
            process.stdout.readline()
        assert len(list((tmp_path / "out").iterdir())) == 2
        process.send_signal(how)
        process.communicate(timeout=30)
    assert not list((tmp_path / "out").iterdir())


def test_the_next_writer_removes_what_a_killed_one_left(tmp_path):
    subprocess.run([sys.executable, "-c", WRITER], cwd=tmp_path, check=False)
    assert [path.suffix for path in tmp_path.iterdir()] == [".partial"]
    write_bytes(tmp_path / "b", b"")
    assert [path.name for path in tmp_path.iterdir()] == ["b"]


def test_a_foreign_tool_ends_with_the_run_that_started_it():
    code = "from histnorm.benchmark.command import _call; _call('echo on; sleep 60', 'tool', None)"
    with subprocess.Popen([sys.executable, "-c", code], stderr=subprocess.PIPE) as process:
        while process.stderr.readline() not in (b"on\n", b""):
            pass
        process.kill()
        process.communicate(timeout=30)
    assert process.returncode == -signal.SIGKILL
