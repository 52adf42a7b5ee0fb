"""A researcher's own systems, tasks, sweeps and baselines, with no change to the package."""

import sys
from pathlib import Path

import pytest

from histnorm.benchmark.bundles import Bundles
from histnorm.benchmark.workers import Workers
from tests.helpers.support import command, tsv

SYSTEM = """
from dataclasses import dataclass

from histnorm import Candidate, System


@dataclass(frozen=True)
class Settings:
    rules: int = 1


class Respell(System):
    Settings = Settings

    def learn(self, data):
        self.rules = [("ſ", "s"), ("vv", "w"), ("nesse", "ness")][: self.settings.rules]

    def rank_words(self, words, alternatives):
        for old, new in self.rules:
            words = [word.replace(old, new) for word in words]
        return [[Candidate(word, 1.0)] for word in words]

    def state(self):
        return {"rules": self.rules}

    def restore(self, state):
        self.rules = state["rules"]
"""
# The first answer seen for a word: nearly `lookup`.
TOOL = r"""awk -F '\t' '
  NR == FNR { if (!($1 in to)) to[$1] = $2; next }
  { print (($1 in to) ? to[$1] : $1) }' "$1" "$2" > "$3"
"""
COMMAND = "sh tool.sh {train} {input} {output}"


def accuracies(workspace, target):
    rows = workspace.table(f"{target}/metrics").query("subset == 'all'")
    return rows.set_index("label").accuracy


def test_own_systems_a_task_a_sweep_and_a_baseline_on_the_demo_corpus(workspace):
    workspace.write("my_module.py", SYSTEM)
    workspace.write("tool.sh", TOOL)
    workspace.write("backwards.tsv", tsv((word, word[::-1]) for word in "love have upon".split()))
    demo = workspace.datasets["demo"] | {"auxiliary": {"backwards": "backwards.tsv"}}
    workspace.add_dataset(demo=demo)
    workspace.configure(sizes=[])
    systems = [
        {"system": "lookup"},
        {"system": "my_module:Respell", "sweep": {"rules": [0, 1, 3]}},
        {"system": "mytool", "command": COMMAND},
        {"system": "seq2seq", "sharing": "SEADP", "auxiliary": ["backwards"]},
    ]
    workspace.add_experiment("mine", datasets="demo", sizes=100, baseline="mytool", systems=systems)
    workspace.snakemake("mine")

    found = accuracies(workspace, "mine")
    assert found["Respell [rules=0]"] < found["Respell [rules=1]"] < found["Respell [rules=3]"]
    assert found["mytool"] == pytest.approx(found["lookup"], abs=0.03)
    assert "backwards" in set(workspace.table("mine/metrics").auxiliary)
    tests = workspace.table("mine/significance")
    assert set(tests.baseline) == {"mytool"} and len(tests) == 5
    assert list(workspace.table("mine/figures/sweep_rules").value) == ["0", "1", "3"]
    gains = workspace.table("mine/figures/error_reduction")
    assert gains.accuracy_baseline.to_numpy() == pytest.approx(100 * found["mytool"])
    table = Path("results/mine/tables/accuracy.tex").read_text(encoding="utf-8")
    assert all(part in table for part in (r"\label{tab:mine-accuracy}", r"\textbf", "$^*$"))
    apart = workspace.table("mine/disagreements")
    assert len(apart) and (apart.predicted != apart.other).all()


def test_a_changed_source_file_makes_new_runs_and_a_faulty_one_stops_only_its_target(workspace):
    files = {"edited_module.py": SYSTEM, "tool.sh": TOOL, "helper.txt": ""}
    for name, text in files.items():
        workspace.write(name, text)
    systems = [
        {"system": "edited_module:Respell"},
        {"system": "mytool", "command": COMMAND, "sources": "helper.txt"},
    ]
    workspace.add_experiment("mine", datasets="one", sizes=30, systems=systems)
    workspace.add_experiment("broken", sizes=30, systems=[{"system": "no_module:Respell"}])

    def ids():
        return {spec.run.id for spec in workspace.plan("sizes=30").specs_of("mine")}

    for name, text in files.items():
        before = ids()
        workspace.write(name, text + "# changed\n")
        assert len(ids() - before) == 1
    assert "No module named 'no_module'" in command("cost", "broken").err
    del sys.modules["edited_module"]


def test_a_command_gets_what_it_asks_for_and_its_failure_names_its_log(workspace):
    wanted = "{lexicon} {auxiliary}/g2p.tsv {unlabelled} {train_sentences}"
    systems = [
        {"system": "fails", "command": "echo out of luck; test -s {output}"},
        {"system": "short", "command": "head -n 3 {input} > {output}"},
        {
            "system": "greedy",
            "command": f"wc -l {wanted} && echo {{seed}} {{note}} && cp {{input}} {{output}}",
            "settings": {"note": "it's; $HOME"},
            "auxiliary": ["g2p"],
            "unlabelled": True,
            "resources": {"runtime": 100, "mem_mb": 9000, "threads": 4, "gpu": 1},
        },
    ]
    workspace.add_experiment("mine", datasets="one", sizes=30, seeds=[7, 8], systems=systems)
    assert command("prepare", "mine", "--config=sizes=30").code == 0
    plan = workspace.plan("sizes=30", "device=auto")
    faults = [fault for _, fault in Workers(plan.results).execute(plan.specs_of("mine"))]
    assert "fails ended with status 1" in faults[0] and "3 predictions for 80" in faults[1]
    assert "out of luck" in Path(faults[0].partition("; see ")[2]).read_text()
    assert faults[2:] == ["", ""]
    [log] = workspace.folder.glob("results/logs/runs/one/greedy*-s7-*/*.log")
    assert "7 it's; $HOME\n" in log.read_text() and " 60 " in log.read_text()

    bundles = Bundles(workspace.plan("sizes=30", "device=auto", "results=new"))
    _, name, _ = bundles.left_for(["mine"])
    asked = bundles.minutes(name, 1), bundles.megabytes(name, 1), bundles.threads(name)
    assert (*asked, bundles.gpus(name)) == (210, 9000, 4, 1)


@pytest.mark.usefixtures("unrendered")
def test_transfer_reuses_each_training_and_fills_a_matrix(workspace):
    block = {"system": "lookup", "train_on": ["one", "two", ["two", "one"]]}
    workspace.add_experiment("mine", datasets=["one", "two"], sizes="all", systems=[block])
    plan = workspace.execute("mine", "sizes=all")
    assert [spec.run.size for spec in plan.specs_of("mine")] == [150, 150, 300]
    workspace.report("mine", "sizes=all")
    matrix = workspace.table("mine/tables/transfer").pivot(
        index="trained_on", columns="dataset", values="accuracy"
    )
    assert list(matrix.index) == ["one", "one+two", "two"] and not matrix.isna().any(axis=None)
    assert (matrix.loc["one+two"] >= matrix.max()).all()
    assert accuracies(workspace, "mine").index.nunique() == 4


def test_a_command_and_an_export_get_the_modern_text(workspace):
    workspace.write("novel.txt", "We love\nthe sea.\nIt is wide.\n")
    workspace.add_dataset(one=workspace.datasets["one"] | {"modern": "novel.txt"})
    tool = {"system": "reader", "command": "cp {modern} got.txt; cp {input} {output}"}
    workspace.add_experiment("mine", datasets="one", sizes=30, systems=[tool])
    workspace.execute("mine", "sizes=30")
    assert command("export", "mine", "out").code == 0
    for name in ("got.txt", "out/one.modern.txt"):
        assert Path(name).read_text() == "We love the sea.\nIt is wide.\n"


def test_export_has_every_resource_and_no_dev_answer(workspace):
    assert command(*"export quick out --config datasets=one sizes=30".split()).code == 0
    files = {path.name: path.read_text("utf-8") for path in Path("out").iterdir()}
    tasks = ("lexicon", "g2p", "lemmatization", "autoencoding")
    assert {f"one.{task}.tsv" for task in tasks} < files.keys()
    assert "\t" not in files["one.dev.txt"] + files["one.unlabelled.txt"]
    listed = [line.split("\t")[0] for line in files["one.lexicon.tsv"].splitlines()]
    assert set(listed) <= set(Path("words.txt").read_text("utf-8").split()) and len(listed) > 300


@pytest.mark.usefixtures("unrendered")
def test_two_classes_of_one_name_are_told_apart_by_their_modules(workspace):
    for module in ("first", "second"):
        workspace.write(f"{module}.py", SYSTEM)
    systems = [{"system": "first:Respell"}, {"system": "second:Respell"}]
    systems += [{"system": "lookup", "variant": "2017 data"}]
    workspace.add_experiment("mine", datasets="one", sizes=30, systems=systems)
    workspace.execute("mine", "sizes=30")
    workspace.report("mine", "sizes=30")
    labels = ["first:Respell", "second:Respell", "lookup (2017 data)"]
    assert list(accuracies(workspace, "mine").index) == labels


@pytest.mark.parametrize(
    ("second", "message"),
    [
        ({"command": "cat {input} > {output}"}, "two commands are called tool"),
        ({"variant": "external"}, "is for predictions made elsewhere"),
    ],
)
def test_a_command_that_a_report_would_mistake_is_refused(workspace, second, message):
    first = {"system": "tool", "command": "cp {input} {output}"}
    workspace.add_experiment("mine", datasets="one", sizes=30, systems=[first, first | second])
    assert message in command("cost", "mine").err


def test_a_class_that_exits_is_not_taken_for_killed(workspace):
    workspace.write("quitter.py", SYSTEM.replace("self.rules = [(", "raise SystemExit(2)  # "))
    plan = workspace.plan("add=quitter:Respell", "systems=quitter:Respell", "sizes=30")
    [spec] = plan.specs_of("quick")
    for name in spec.inputs():
        plan.catalog.ensure_prepared(name)
    assert "SystemExit(2)" in Workers(plan.results)._attempt(spec, print)
