import os
import sys
from pathlib import Path

import pytest

from histnorm.normalizer.documents import FileNormalizer
from tests.helpers.documents import taught, tei
from tests.helpers.support import command


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch, german):
    monkeypatch.chdir(tmp_path)
    german.save("model")
    Path("in/sub").mkdir(parents=True)
    for number in range(6):
        Path(f"in/sub/{number}.txt").write_text(f"vnd {number}")


def outputs():
    return {str(p.relative_to("out")): p.read_text() for p in Path("out").rglob("*") if p.is_file()}


@pytest.mark.parametrize("jobs", [1, 2])
def test_bad_files_are_listed_at_the_end(jobs):
    Path("in/a.xml").write_text("<TEI><text></TEI>")
    Path("in/z.txt").write_bytes(b"\xff vnd")
    Path("in/mets.xml").write_text("<mets></mets>")
    result = command("normalize", "model", "in", "-o", "out", "--jobs", jobs)
    first, second, summary = result.err.splitlines()
    assert first.startswith("error: in/a.xml:1: ") and second.startswith("error: in/z.txt:1: ")
    assert summary == "Of 8 files: 6 written, 0 finished earlier, 2 failed." and result.code
    assert outputs() == {f"sub/{number}.txt": f"und {number}" for number in range(6)}


def test_other_processes_do_the_work_and_survive_any_fault(monkeypatch):
    def write(self, path, target, origin):
        raise MemoryError(os.getpid())

    if "torch" in sys.modules:
        monkeypatch.delitem(sys.modules, "torch")  # so that workers are forked, with this patch
    monkeypatch.setattr(FileNormalizer, "write", write)
    faults = command("normalize", "model", "in", "-o", "out", "--jobs", 2).err.splitlines()[:-1]
    assert len(faults) == 6 and sum(fault.endswith(f" {os.getpid()}") for fault in faults) == 1


def test_a_second_run_does_only_what_is_left():
    def run(*options):
        return command("normalize", "model", "in", "-o", "out", "--jobs", 1, *options).err

    assert run() == ""
    Path("out/sub/0.txt").unlink()
    Path("in/sub/2.txt").write_text("thun")
    assert "2 written, 4 finished earlier" in run()
    assert [outputs()[f"sub/{number}.txt"] for number in range(3)] == ["und 0", "und 1", "tun"]
    Path("own.tsv").write_text("vnd\tvnd")
    assert run("--exceptions", "own.tsv") == "" and outputs()["sub/3.txt"] == "vnd 3"
    taught("vnd>sowie").save("model")
    assert "earlier" not in run() and outputs()["sub/3.txt"] == "sowie 3"


def test_converted_files_get_the_new_suffix_and_never_collide():
    Path("in/sub/0.xml").write_text(tei("thun"))
    command("normalize", "model", "in", "-o", "out", "--to", "words", "--jobs", 1)
    found = outputs()
    assert found["sub/0.xml.tsv"] == "thun\ttun\n" and {"sub/0.txt.tsv", "sub/1.tsv"} < found.keys()


def test_warnings_name_their_file_and_are_few():
    for number in range(12):
        Path(f"in/{number:02}.txt").write_text("vnþ")
    lines = command("normalize", "model", "in", "-o", "out", "--jobs", 1).err.splitlines()
    assert lines[0].startswith("warning: in/00.txt: the model has never seen")
    assert lines[10:] == ["warning: and 2 more warnings of this kind"]


def test_a_rare_warning_is_not_crowded_out():
    for number in range(12):
        Path(f"in/{number:02}.txt").write_text("vnþ")
    Path("in/z.csv").write_text("original,text\nscan,vnd das\n")
    lines = command("normalize", "model", "in", "-o", "out", "--jobs", 1).err.splitlines()
    assert lines[-1].startswith("warning: in/z.csv:1: reading the column")


def test_links_are_followed_and_what_is_passed_over_is_named():
    Path("elsewhere").mkdir()
    Path("elsewhere/b.txt").write_text("thun")
    Path("in/linked").symlink_to("../elsewhere")
    Path("in/circle").symlink_to(".")
    Path("in/broken.txt").symlink_to("nowhere")
    Path("in/LETTER1").write_text("vnd")
    for number in range(30):
        Path(f"in/{number}.jpg").touch()
    said = command("normalize", "model", "in", "-o", "out", "--jobs", 1).err
    assert outputs()["linked/b.txt"] == "tun" and len(outputs()) == 7
    assert all(name in said for name in ("circle", "broken.txt", "LETTER1", "21 .jpg"))
