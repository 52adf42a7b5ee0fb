import shutil
from collections import Counter

import pytest

from histnorm import HistnormError
from histnorm.benchmark.config import load_options
from histnorm.benchmark.plan import Plan
from histnorm.benchmark.slices import read_slice
from histnorm.data.pairs import tokens
from histnorm.systems.seq2seq import Seq2Seq
from tests.helpers.support import ROOT, command, tsv


def ids(plan, target=None):
    return {spec.run.id for spec in (plan.specs_of(target) if target else plan.specs.values())}


def test_the_full_grid(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "config", tmp_path / "config")
    monkeypatch.chdir(tmp_path)
    plan = Plan(load_options([]))
    neural = {t: {i for i in ids(plan, t) if "/seq2seq" in i} for t in plan.options.targets}
    sizes = {
        "sharing": 64,
        "auxiliary": 9 * (5 + 2 * 2),  # two systems have two more seeds
        "curves": 77 * 4,
        "zero_shot": 7,
        "anselm": 44 * 4,
        "comparison": 77 + 3 * 9,
    }
    assert {target: len(runs) for target, runs in neural.items()} == sizes
    assert len(neural["sharing"] & neural["auxiliary"] & neural["curves"]) == 2
    assert len(neural["comparison"] & neural["curves"]) == 77
    assert sum("en is left out" in message for message in plan.grids["curves"].notes) == 1
    assert not list(tmp_path.glob("results/*"))


@pytest.mark.parametrize(
    ("override", "message"),
    [
        ("dataset=one", "unknown key 'dataset'; did you mean 'datasets'"),
        ("datasets=[one,onne]", "unknown dataset 'onne'"),
        ("texts=Z", "unknown text 'Z'"),
        ("sizes=many", "sizes"),
        ("settings={seq2seq: {hiden_size: 4}}", "unknown seq2seq setting 'hiden_size'"),
        ("settings={seq2seq: {dropout: 2}}", "dropout must be"),
        ("sizes=1000", r"nothing to run: one \(one.train.tsv\) has 150 training tokens"),
    ],
)
def test_bad_options_are_named(workspace, override, message):
    with pytest.raises(HistnormError, match=message):
        workspace.plan(override).specs_of("quick")


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ("    language: nl\n    trian: a\n", r"datasets.yaml:4: datasets.new: unknown key 'trian'"),
        ("    language: nl\n    language: de\n", r"datasets.yaml:4: 'language' is given twice"),
        ("    language: nl\n\ttrain: a\n", r"datasets.yaml:4: not valid YAML"),
        ("    language: nl\n    train: a\n", r"datasets.yaml:2: .*give 'train' and 'dev'"),
    ],
)
def test_bad_entries_are_named_with_their_line(workspace, entry, message):
    workspace.write("config/datasets.yaml", f"datasets:\n  new:\n{entry}")
    with pytest.raises(HistnormError, match=message):
        workspace.plan()


@pytest.mark.parametrize(
    ("text", "message"),
    [("", "tsv: the file is empty"), ("a\tb\nc\td\nef\n", "tsv:3: expected 2 columns")],
)
def test_bad_data_is_named(workspace, text, message):
    workspace.write("two.train.tsv", text)
    with pytest.raises(HistnormError, match=f"two.train.{message}"):
        workspace.plan().grid("curves")


def test_selectors_arrive_as_strings_or_single_values(workspace):
    assert ids(workspace.plan("sizes=30,60", "seeds=0", "datasets=one"), "quick") == ids(
        workspace.plan(), "quick"
    )


def test_an_id_follows_settings_data_and_revision_and_nothing_else(workspace, monkeypatch):
    before = ids(workspace.plan(), "quick")

    def changed(*overrides):
        return Counter(
            i.split("/")[1].split("-n")[0]
            for i in ids(workspace.plan(*overrides), "quick") - before
        )

    multi_task = "seq2seq-SEADP-autoe+g2p+lemma"
    assert not changed("device=auto", "results=elsewhere", "settings={seq2seq: {max_length: 0}}")
    assert changed("settings={seq2seq: {dropout: 0.1}}") == {"seq2seq": 2, multi_task: 2}
    workspace.write("one.dev.tsv", "a\tb\n")
    assert not changed()
    workspace.write("g2p.tsv", "a\tb\n")
    assert changed() == {multi_task: 2}
    monkeypatch.setattr(Seq2Seq, "revision", 99)
    assert changed() == {"seq2seq": 2, multi_task: 2}


def test_three_lines_add_a_language_to_every_experiment(workspace):
    before = workspace.plan()
    with (workspace.folder / "config/datasets.yaml").open("a") as file:
        file.write("  letters:\n    language: no\n    train: two.train.tsv\n    dev: two.dev.tsv\n")
    after = workspace.plan()
    assert {i.split("/")[1].split("-autoe")[0] for i in ids(before) - ids(after)} == {
        "seq2seq-zero_shot"
    }
    plan = workspace.plan("datasets=letters")
    for target in plan.options.targets:
        tasks = {
            task for spec in plan.specs_of(target) if spec.run.train for task in spec.run.tasks
        }
        assert tasks <= {"autoencoding"}
    assert (
        list(plan.grids["auxiliary"].notes).count("letters has no g2p data; that task is left out")
        == 1
    )
    report = command("check", "letters").out
    assert (
        "150 train, 80 dev" in report
        and "50,000 words" in report
        and "g2p           none found" in report
    )


def test_urls_several_files_sentences_and_a_split_file(workspace, server):
    folder, url = server
    (folder / "a.tsv").write_bytes(
        "Il eſt long temps icy .\tIl est longtemps ici .\r\n".encode() * 5
    )
    workspace.write("b.csv", "Original;Modern\nVn Roy parceque il;Un Roi parce que il\n")
    workspace.write("all.tsv", tsv((f"W{n}", f"w{n}") for n in range(100)))
    workspace.add_dataset(
        french={"language": "xf", "train": [f"{url}/a.tsv", "b.csv"], "dev": "b.csv"},
        whole={"language": "xf", "file": "all.tsv", "split": [70, 20, 10], "preprocess": False},
    )
    plan = workspace.execute("quick", "datasets=[french,whole]", "sizes=all", "systems=lookup")
    french, whole = plan.specs_of("quick")
    pairs = tokens(read_slice(plan.results, french.run.train))
    assert (len(pairs), pairs[2], pairs[-2]) == (
        24,
        ("long temps", "longtemps"),
        ("parceque", "parce que"),
    )
    dev = tokens(read_slice(plan.results, whole.evaluations[0].source))
    assert (whole.run.size, dev[0], len(dev)) == (70, ("W70", "w70"), 20)
    assert "5 punctuation" in command("check", "french").out


def test_no_pair_of_the_target_language_reaches_a_zero_shot_model(workspace, monkeypatch):
    for name in ("one", "two"):
        workspace.write(f"{name}.train.tsv", tsv([("ж", "щ")] * 150))
        workspace.write(f"{name}.dev.tsv", tsv([("ж", "ю")] * 80))
    seen = {}
    learn = Seq2Seq.learn
    monkeypatch.setattr(
        Seq2Seq, "learn", lambda self, data: (seen.update({data.language: data}), learn(self, data))
    )
    plan = workspace.execute("zero_shot", "datasets=[one,two,three]", "sizes=30")
    assert not set("жщю") & set(repr(seen["xa"]))
    assert "щ" in repr(seen["xb"]) and "ю" not in repr(seen["xb"])
    assert {(t.name, t.language) for t in seen["xa"].auxiliary} >= {
        ("g2p", "xa"),
        ("normalization", "xc"),
    }
    assert ids(plan, "zero_shot") < ids(workspace.plan("sizes=30"), "zero_shot")


MULTI_TASK = {"system": "seq2seq", "auxiliary": ["g2p"]}
SWEPT = {"system": "perceptron", "sweep": {"epochs": [1, 2]}}


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ({"systems": [MULTI_TASK]}, "auxiliary tasks but no `sharing`"),
        ({"sizes": [100, "1", "000"]}, "1,000 counts as two sizes"),
        ({"sizes": [2, 500]}, "2,500 counts as two sizes"),
        ({"sizes": [5000, 12, 500]}, "12,500 counts as two sizes"),
        ({"sizes": ["1.000"]}, "size 1.000 without a point"),
        ({"baseline": "lokup"}, "unknown baseline 'lokup'; did you mean 'lookup'"),
        ({"baseline": "perceptron", "systems": [SWEPT]}, "may be any of perceptron [epochs=1]"),
        ({"draw": ["lookup", "Nroma"]}, "did you mean 'Norma'"),
        ({"systems": [{"system": "lookup", "tracks": "pair"}]}, "did you mean 'pairs'"),
        ({"systems": [MULTI_TASK | {"tracks": "pairs"}]}, "allow no other task"),
        ({"systems": [{"system": "histnorm:System"}]}, "must define learn and restore"),
    ],
)
def test_a_slip_in_an_experiment_is_refused_before_any_training(workspace, entry, message):
    workspace.add_experiment("mine", **{"sizes": 30, "systems": [{"system": "lookup"}]} | entry)
    said = command("cost", "mine")
    assert said.code and message in said.err


def test_a_narrower_selection_may_leave_out_the_baseline_but_names_what_it_cannot_add(workspace):
    systems = [{"system": "lookup"}, {"system": "seq2seq"}]
    workspace.add_experiment("mine", sizes=[50, 100], baseline="single-task", systems=systems)
    said = command("cost", "mine", "--config=systems=[lookup,smt]")
    assert not said.code and "smt is not a system of this experiment" in said.err
    specs = workspace.plan("systems=lookup", "add=smt").specs_of("mine")
    assert {spec.run.system for spec in specs} == {"lookup", "smt"}


def test_a_text_s_size_is_its_tokens_and_not_its_lines(workspace):
    rows = tsv([("vnd", "und"), (",", ",")] * 35) + "vnd\tund\n\n" * 40
    workspace.write("one.train.tsv", rows)
    grid = workspace.plan("systems=rules", "sizes=all").grid("anselm")
    sizes = {cell.run.train.text: cell.run.size for cell in grid.cells.values()}
    assert sizes == {"M4": 35, "N4": 40}


def test_a_missing_table_of_texts_stops_only_its_own_dataset(workspace):
    workspace.add_dataset(one=workspace.datasets["one"] | {"texts": "nowhere.tsv"})
    assert "nowhere.tsv" in command("cost", "quick").err
    assert command("cost", "quick", "--config", "datasets=two").code == 0


@pytest.mark.parametrize(
    ("entry", "cause"),
    [
        ({"train": "one.train.tsv", "dev": "one.dev.tsv", "test": "x.tsv"}, "x.tsv is missing"),
        ({"file": "one.train.tsv", "split": [90, 10, 0]}, "it has no test split"),
    ],
)
def test_an_absent_test_split_is_left_out_with_its_cause(workspace, entry, cause):
    workspace.add_dataset(mine=entry | {"language": "xa"})
    assert cause in command(*"cost quick --config datasets=mine split=test".split()).err
    checked = command("check", "--config", "datasets=mine").out
    assert checked.startswith("mine (") and "\none (" not in checked
    assert ("x.tsv is missing" in checked) == ("test" in entry)


def test_sizes_that_have_only_the_first_chunk_are_not_left_out_in_silence(workspace):
    notes = workspace.plan("systems=lookup", "sizes=[0,30,all]", "chunks=1").grid("quick").notes
    assert [note for note in notes if "only chunk 0" in note] == [
        f"size {size} is left out: it has only chunk 0" for size in (0, "all")
    ]
