"""What a person wrote is never overwritten, by any command."""

import os
import shutil
import sys
from pathlib import Path

import pytest

from histnorm import HistnormError
from histnorm.outputs import STDIN, Outputs, refuse_overwriting
from tests.helpers.support import command


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch, german):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HISTNORM_CACHE", str(tmp_path / "cache"))
    german.save("model")
    Path("in").mkdir()
    Path("in/a.txt").write_text("vnd")
    Path("in/b.txt").write_text("thun")


def normalize(*arguments):
    return command("normalize", "model", "--jobs", 1, *arguments)


def test_only_its_own_unchanged_files_and_the_named_one_are_replaced():
    path = Path("out.txt")
    assert Outputs().write(path, [b"first"]) and Outputs().write(path, [b"second"])
    path.write_text("by hand")
    assert not Outputs().write(path, [b"third"])
    assert not Outputs(named=Path("other.txt")).write(path, [b"third"])
    assert path.read_text() == "by hand"
    assert Outputs(named=path).write(path, [b"third"]) and path.read_text() == "third"


def test_a_file_that_is_saved_while_its_successor_is_made_is_kept():
    def chunks():
        Path("out.txt").write_text("by hand")
        yield b"second"

    Outputs().write(Path("out.txt"), [b"first"])
    assert not Outputs().write(Path("out.txt"), chunks())
    assert Path("out.txt").read_text() == "by hand"


@pytest.mark.parametrize("options", [(), ("--threshold", 0.1), ("--review", "sheet.csv")])
def test_a_folder_run_keeps_and_names_an_output_that_was_corrected(options):
    normalize("in", "-o", "out")
    Path("out/a.txt").write_text("und so")
    for _ in range(2):
        result = normalize("in", "-o", "out", *options)
        assert "out/a.txt: kept" in result.err and "1 kept" in result.err and not result.code
    assert Path("out/a.txt").read_text() == "und so"


def test_a_lost_or_damaged_record_costs_no_file_and_is_made_again():
    normalize("in", "-o", "out")
    Path("out/a.txt").write_text("und so")
    (record,) = Path("cache").glob("written-*")
    record.write_text("no database " * 100)
    assert "1 written, 0 finished earlier, 1 kept" in normalize("in", "-o", "out").err
    Path("in/b.txt").write_text("theil")
    normalize("in", "-o", "out")
    assert [path.read_text() for path in sorted(Path("out").iterdir())] == ["und so", "teil"]


def test_outputs_that_were_moved_are_still_known():
    normalize("in", "-o", "out")
    shutil.move("out", "moved")
    assert "2 finished earlier" in normalize("in", "-o", "moved").err


def test_a_path_that_ends_in_a_slash_is_a_folder():
    for name in ("in/a.txt", "in/b.txt"):
        normalize(name, "-o", "modern/")
    assert [path.read_text() for path in sorted(Path("modern").iterdir())] == ["und", "tun"]
    Path("modern/a.txt").write_text("by hand")
    assert "kept" in normalize("in/a.txt", "-o", "modern/").err
    assert "no name" in normalize("-", "-o", "modern/").err
    Path("pairs.tsv").write_text("vnd\tund\n")
    assert "a model is one file" in command("train", "pairs.tsv", "-o", "models/").err


def test_the_file_on_standard_input_is_an_input(monkeypatch):
    with Path("in/a.txt").open() as file:
        monkeypatch.setattr(sys, "stdin", file)
        refuse_overwriting([STDIN], [Path("in/b.txt")])
        with pytest.raises(HistnormError, match="also reads"):
            refuse_overwriting([STDIN], [Path("in/a.txt")])


def test_a_file_that_is_written_again_keeps_its_permissions():
    Path("private.txt").touch(0o600)
    normalize("in/a.txt", "-o", "private.txt")
    assert Path("private.txt").read_text() == "und"
    assert Path("private.txt").stat().st_mode & 0o777 == 0o600


def test_the_longest_name_can_be_written():
    name = "b" * (os.pathconf(".", "PC_NAME_MAX") - 4) + ".txt"
    normalize("in/a.txt", "-o", name)
    assert Path(name).read_text() == "und"


def test_the_example_keeps_a_file_that_was_changed():
    command("example", "try")
    Path("try/text.txt").write_text("my own")
    assert "try/text.txt: kept" in command("example", "try").err
    assert Path("try/text.txt").read_text() == "my own"
