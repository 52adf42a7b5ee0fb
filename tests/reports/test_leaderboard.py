"""The leaderboard, its tracks, and a new system beside the reference results."""

import shutil
from dataclasses import fields
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from histnorm.benchmark import tracks
from histnorm.benchmark.description import describe_cells
from histnorm.data.parquet import load_lexicon
from histnorm.registry import SYSTEMS
from histnorm.reports.outcomes import number_words, pack_outcomes, unpack_outcomes
from scripts.result_tables import tabulate_leaderboard
from tests.helpers.support import command, compile_tables, left

# It has `rank` alone, needs no labels, and can go without each resource that it brings along.
PLUG_IN = """
from dataclasses import dataclass

from histnorm import Candidate, System


@dataclass(frozen=True)
class Settings:
    frequencies: bool = True
    lore: bool = True
    initial_weights: bool = True


class Shapes(System):
    def learn(self, data):
        self.table = dict(pair for sentence in data.sentences for pair in sentence)

    def rank(self, sentences, alternatives):
        words = (word for sentence in sentences for word in sentence)
        return [[Candidate(self.table.get(w, w.replace("ſ", "s")), 1.0)] for w in words]

    def state(self):
        return self.table

    def restore(self, state):
        self.table = state


class Rich(Shapes):
    Settings = Settings
    uses_lexicon = uses_modern_text = uses_unlabelled = True


class Pretrained(Shapes):
    needs_labels = True

    @classmethod
    def fingerprint(cls, language):
        return "weights"
"""


@pytest.fixture
def board(workspace):
    """Two datasets with test splits, one of them under a name that has published figures."""
    workspace.write("plug_in.py", PLUG_IN)
    workspace.write("novel.txt", "We love the sea.\n")
    workspace.write("counts.txt", "love\t30\nzebra\t2\n")
    one = workspace.datasets["two"] | {"test": "three.dev.tsv"}
    rich = {"modern": "novel.txt", "lexicon": ["words.txt", "counts.txt"]}
    workspace.add_dataset(two=one | rich, sv=workspace.datasets["four"] | {"test": "one.dev.tsv"})
    workspace.configure(sizes=[0, 30, "all"], chunks=[0, 1], datasets=["two", "sv"])
    return workspace


def cells_of(workspace, *blocks):
    workspace.add_experiment("mine", report="leaderboard", sizes=30, systems=list(blocks))
    grid = workspace.plan("sizes=30", "chunks=0", "datasets=two").grid("mine")
    return grid, describe_cells(grid)


def test_a_track_gives_a_system_no_more_than_it_allows(board):
    rich = {"system": "plug_in:Rich", "tracks": list(tracks.TRACKS)}
    ablated = {"system": "plug_in:Rich", "tracks": "open", "without": "initial weights"}
    grid, cells = cells_of(board, rich, ablated)
    opened = "full lexicon, word frequencies, modern text, lore"
    assert [(cell["track"], cell["resources"]) for cell in cells] == [
        ("pairs", ""),
        ("word_list", "word list"),
        ("open", f"{opened}, initial weights"),
        ("unlabelled", f"{opened}, initial weights, unlabelled text"),
        ("open", opened),
    ]
    pairs, listed, full, *_ = (cell.run for cell in grid.cells.values())
    assert not pairs.lexicon and not any(pairs.settings.values())
    word_list, lexicon = (
        load_lexicon(grid.catalog.ensure_prepared(run.lexicon)) for run in (listed, full)
    )
    assert not word_list.frequencies.any() and not word_list.usage
    assert "zebra" in lexicon.words and "zebra" not in word_list.words


def test_a_system_stands_in_the_narrowest_track_that_is_true_of_it(board):
    grid, cells = cells_of(
        board,
        {"system": "lookup", "tracks": ["open", "pairs"]},
        {"system": "rules"},
        {"system": "plug_in:Pretrained", "tracks": ["pairs", "open"]},
    )
    assert [cell["track"] for cell in cells] == ["pairs", "word_list", "open"]
    assert any("has no setting 'initial_weights'" in message for message in grid.notes)


def test_channel_has_nothing_in_a_track_that_the_track_forbids(board):
    cells = describe_cells(board.plan().grid("leaderboard"))
    assert any(cell["system"] == "channel" for cell in cells)
    for cell in cells:
        had = set(filter(None, cell["resources"].split(", ")))
        assert had <= set(tracks.TRACKS[cell["track"]].resources)
    assert "frequencies" in {field.name for field in fields(SYSTEMS["channel"].Settings)}


def test_only_systems_that_can_do_without_labels_run_at_size_0(board):
    plan = board.plan("sizes=0", "add=[plug_in:Shapes,plug_in:Pretrained]")
    systems = {spec.run.system for spec in plan.specs_of("leaderboard")}
    assert systems == {"lookup", "rules", "channel", "plug_in:Shapes"}
    assert any("smt needs labels" in message for message in plan.grid("leaderboard").notes)


def test_a_target_on_dev_never_touches_the_test_split(board):
    plan = board.plan()
    shared = {s.run.id for s in plan.specs_of("curves")} & set(dict(plan.spec_keys["leaderboard"]))
    assert shared
    assert {e.split for spec in plan.specs_of("curves") for e in spec.evaluations} == {"dev"}
    assert board.plan("split=dev").folder("leaderboard").name == "leaderboard-dev"


@pytest.mark.usefixtures("unrendered")
def test_a_new_system_stands_beside_the_reference_without_any_baseline_being_trained(board):
    board.configure(systems=["lookup", "rules"])
    assert "have 0 of the 16 runs" in command("cost", "leaderboard").err
    board.execute("leaderboard")
    assert command("reference", "leaderboard", "--merge").code == 0
    kept = b"".join(path.read_bytes() for path in Path("results/reference").rglob("*.csv"))
    assert kept and "ſ".encode() not in kept
    board.execute("leaderboard", "add=plug_in:Shapes", "reference=false")
    board.report("leaderboard", "add=plug_in:Shapes", "reference=false")
    expected = board.table("leaderboard/paired")
    for folder in ("runs", "data", "leaderboard"):
        shutil.rmtree(f"results/{folder}")

    cost = left("leaderboard", "add=plug_in:Shapes")
    assert (cost["runs"], cost["in_reference"]) == (8, 16)
    printed = board.snakemake("leaderboard", "--config", "add=plug_in:Shapes")
    assert "Shapes (pairs)" in printed and "split:test|datasets:2|" in printed
    trained = {path.name.split("-")[0] for path in Path("results/runs").glob("*/*")}
    assert trained == {"plug_in_Shapes"}
    paired = board.table("leaderboard/paired")
    pd.testing.assert_frame_equal(paired, expected)
    assert set(paired.baseline) == {"lookup (pairs)", "rules (word list)"}
    assert len(paired) == 2 * 3 * 2

    table = board.table("leaderboard/tables/pairs").set_index(["label", "train_size", "dataset"])
    table = table.sort_index()
    nothing = table.loc["lookup (pairs)", 0]
    assert nothing.error_reduction.to_numpy() == pytest.approx(0, abs=1e-9)
    mine = table.loc["Shapes (pairs)", 0, "mean"]
    assert mine.error_reduction == pytest.approx(
        100 * (mine.accuracy - nothing.accuracy["mean"]) / (100 - nothing.accuracy["mean"])
    )
    assert table.published.loc["[cSMTiser]"].tolist() == [91.13]
    stored = board.table("reference/leaderboard/tables/pairs")
    other_track = board.table("leaderboard/tables/word_list")
    assert table.signature.iloc[0] == stored.signature[0] != other_track.signature[0]
    if shutil.which("pdflatex"):
        compile_tables(Path("results/leaderboard/tables"))

    board.write("three.dev.tsv", Path("four.dev.tsv").read_text("utf-8"))  # other test tokens
    assert left("leaderboard")["runs"] == 8


@pytest.mark.usefixtures("unrendered")
def test_runs_that_the_reference_has_without_their_tokens_are_made_again(board):
    board.execute("quick", "systems=lookup")
    assert command("reference", "quick", "--merge").code == 0
    shutil.rmtree("results/runs")
    assert left("quick", "systems=lookup")["runs"] == 8  # it reproduces, so it trains
    assert left("quick", "systems=lookup", "reference=true")["runs"] == 0
    Path("results/reference/quick/outcomes.parquet").unlink()
    assert left("quick", "systems=lookup", "reference=true")["runs"] == 8


def test_outcomes_of_both_layouts_are_read_in_text_order():
    words = number_words("a b a c b a d e a".split())
    right = np.array([1, 0, 1, 1, 0, 0, 0, 1, 1], bool)
    assert pack_outcomes(right, words) == b"\xd2\x80"
    for stored in ({"right_by_word": b"\xd2\x80"}, {"right": b"\xb1\x80", "right_by_word": None}):
        assert list(unpack_outcomes(stored | {"tokens": 9}, words)) == list(right)
    assert unpack_outcomes({"right": b"\xb1", "tokens": 8}, words) is None


@pytest.mark.usefixtures("unrendered")
def test_a_partly_filled_leaderboard_compares_the_same_chunks_and_datasets(board):
    board.configure(systems=["lookup", "rules"], sizes=[30])
    board.execute("leaderboard", "systems=lookup")
    board.execute("leaderboard", "systems=rules", "chunks=0", "datasets=two")
    board.merge("leaderboard")
    assert "leave out chunk 1" in Path("results/reference/leaderboard/report.html").read_text()
    means = board.table("reference/leaderboard/tables/means")
    runs = board.table("reference/leaderboard/metrics").query("subset == 'all' and chunk == 0")
    assert list(means.label) == ["lookup (pairs)"]
    assert means.accuracy[0] == pytest.approx(
        100 * runs.query("system == 'lookup'").accuracy.mean()
    )
    assert "| pairs | lookup |" in tabulate_leaderboard(Path("results/reference"))


@pytest.mark.usefixtures("unrendered")
def test_each_panel_has_the_best_published_figure_that_its_track_admits(board):
    board.configure(systems=["lookup", "rules"], datasets=["sv"], sizes=["all"])
    board.execute("leaderboard")
    board.report("leaderboard")
    means = board.table("leaderboard/tables/means")
    drawn = board.table("leaderboard/figures/means").query("label == 'best'")
    best = dict(zip(drawn.track, drawn.published, strict=True))
    assert best["pairs"] == means.published[means.track == "pairs"].max()
    assert best["word_list"] == means.published[means.track.isin(["pairs", "word_list"])].max()


@pytest.mark.usefixtures("unrendered")
def test_a_track_is_not_marked_against_a_system_in_another(board):
    board.configure(systems=["lookup", "rules"], sizes=[30])
    board.execute("leaderboard")
    board.report("leaderboard")
    tables = Path("results/leaderboard/tables")
    assert "differs from lookup (pairs)" in (tables / "pairs.md").read_text("utf-8")
    assert "*" not in (tables / "word_list.md").read_text("utf-8").replace("**", "")


def test_external_predictions_without_a_split_in_their_path_are_of_dev(board):
    board.write("two-30.txt", "word\n" * 80)
    board.configure(external={"tool": "{dataset}-{size}.txt"}, systems=["lookup", "tool"])
    for overrides, expected in [((), False), (("split=dev",), True), (("split=test",), True)]:
        cells = board.plan(*overrides).grid("leaderboard").cells.values()
        assert any(cell.run.system == "tool" for cell in cells) == expected
    assert "its path needs {split}" in command("cost", "leaderboard").err
