import json

import pandas as pd
import pytest

from histnorm.benchmark.labels import add_labels
from tests.helpers.support import command


@pytest.mark.parametrize(
    ("blocks", "labels"),
    [
        (
            [{"system": "perceptron", "settings": {"epochs": n}} for n in (1, 8)],
            ["perceptron [epochs=1]", "perceptron [epochs=8]"],
        ),
        (
            [{"system": "seq2seq", "sharing": "E", "auxiliary": ["g2p", "lemmatization"]}],
            ["E [g2p]", "E [lemmatization]"],
        ),
    ],
)
@pytest.mark.usefixtures("unrendered")
def test_runs_that_differ_are_never_averaged(workspace, blocks, labels):
    workspace.add_experiment("mine", datasets="one", sizes=30, systems=blocks)
    workspace.execute("mine", "sizes=30")
    workspace.report("mine", "sizes=30")
    assert list(workspace.table("mine/tables/accuracy").label) == labels
    assert list(workspace.table("mine/significance").baseline) == labels[:1]
    assert command("reference", "mine", "--merge", "--config=sizes=30").code == 0
    assert list(workspace.table("reference/mine/tables/accuracy").label) == labels
    assert not list(workspace.folder.glob("results/reference/**/confusions*"))


def test_runs_of_two_stopping_rules_never_share_a_curve():
    old = {"patience": 5, "batch_size": 30}
    blank = ["text", "variant", "sharing", "auxiliary", "decoding", "trained_on", "resources"]
    runs = pd.DataFrame(
        {
            "train_size": [100, 5000],
            "settings": [json.dumps(old | {"patience_updates": 750}), json.dumps(old)],
        }
    ).assign(system="seq2seq", dataset="one", split="dev", chunk=0, seed=0)
    assert add_labels(runs.assign(**dict.fromkeys(blank, "")), "curves").label.nunique() == 2


@pytest.mark.usefixtures("unrendered")
def test_many_systems_are_printed_one_below_the_other(workspace):
    blocks = [{"system": "lookup", "variant": f"v{number}"} for number in range(9)]
    workspace.add_experiment("mine", datasets="one", sizes=30, systems=blocks)
    workspace.execute("mine", "sizes=30")
    printed = command("report", "mine", "--config", "sizes=30").out
    accuracy = workspace.table("mine/tables/accuracy").accuracy[0]
    assert "system  one 30\n" in printed
    assert printed.count(f" {accuracy:.2f}\n") == len(blocks)
