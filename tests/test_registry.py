import os
import re
import subprocess
import sys

from tests.helpers.support import ROOT

SYSTEM = """
from histnorm import Candidate, System


class Doubler(System):
    def learn(self, data):
        self.ending = data.sentences[0][0].target[-1]

    def rank_words(self, words, alternatives):
        return [[Candidate(word + self.ending, 1.0)] for word in words]

    def state(self):
        return {"ending": self.ending}

    def restore(self, state):
        self.ending = state["ending"]
"""
ENTRY_POINTS = """
[histnorm.formats]
script = outside_format:Script
broken = no_such_module:Format
[histnorm.systems]
doubler = outside_system:Doubler
"""


def test_another_package_adds_a_format_and_a_system(tmp_path):
    """The format is the example in the docs."""
    docs = (ROOT / "docs/formats.md").read_text(encoding="utf-8")
    for name, text in {
        "site/outside_format.py": re.search(r"(?s)```python\n(.*?)```", docs)[1],
        "site/outside_system.py": SYSTEM,
        "site/outside-1.0.dist-info/METADATA": "Metadata-Version: 2.1\nName: outside\nVersion: 1.0",
        "site/outside-1.0.dist-info/entry_points.txt": ENTRY_POINTS,
        "pairs.tsv": "tal\ttall\n",
        "play.script": "Al|at XV.\nTa|la\n",
    }.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text, encoding="utf-8")

    def histnorm(*arguments):
        environment = os.environ | {"PYTHONPATH": f"{ROOT}{os.pathsep}{tmp_path / 'site'}"}
        command = [sys.executable, "-m", "histnorm", *arguments]
        return subprocess.run(
            command, cwd=tmp_path, env=environment, capture_output=True, text=True
        )

    assert histnorm("train", "pairs.tsv", "--system", "doubler", "-o", "model").returncode == 0
    result = histnorm("normalize", "model", "play.script")
    assert result.stdout == "Al|atl XV.\nTa|lal\n" and "'broken' cannot be loaded" in result.stderr
