"""`histnorm normalize`"""

import csv
import json
import os
from pathlib import Path

import openpyxl
import pytest

from tests.helpers.support import command, write


def test_the_readmes_three_commands(monkeypatch, tmp_path):
    monkeypatch.setenv("HISTNORM_MIRROR", str(tmp_path))
    command("example", "try")
    trained = command("train", "try/pairs.tsv", "--language", "en", "-o", "try/model")
    assert "Estimated accuracy on 500 held-out words" in trained.err and not trained.out
    modern = command("normalize", "try/model", "try/text.txt").out
    assert modern.startswith("It is a good thing to have love, and to give unto every city")
    command("normalize", "try/model", "try/gold.tsv", "--format", "words", "-o", "out.tsv")
    assert (
        json.loads(command("evaluate", "try/gold.tsv", "out.tsv", "--json").out)["accuracy"] > 0.93
    )


def test_output_goes_through_a_link_or_a_pipe(model_file):
    write("kept.txt", "")
    Path("link.txt").symlink_to("kept.txt")
    command("normalize", model_file, "-o", "link.txt", stdin=b"vnd")
    assert Path("link.txt").is_symlink() and Path("kept.txt").read_bytes() == b"und"

    os.mkfifo("pipe")
    with os.fdopen(os.open("pipe", os.O_RDONLY | os.O_NONBLOCK), "rb") as pipe:
        command("normalize", model_file, "-o", "pipe", stdin=b"vnd")
        assert Path("pipe").is_fifo() and pipe.read() == b"und"


def test_stdin_files_and_folders(model_file):
    assert command("normalize", model_file, stdin=b"Vnd\r\n").out == "Und\r\n"
    for name, text in {
        "in/a.txt": "vnd",
        "in/sub/b.tsv": "bey\n",
        "in/c.xml": "<TEI>",
        "in/d.png": "",
    }.items():
        write(name, text)
    result = command("normalize", model_file, "in", "-o", "out")
    assert result.code == 1 and "error: in/c.xml:1: not well-formed" in result.err
    assert {p.name: p.read_text() for p in Path("out").rglob("*.*")} == {
        "a.txt": "und",
        "b.tsv": "bey\tbei\n",
    }


@pytest.mark.parametrize(
    "arguments",
    [
        ("a.txt", "-o", "./a.txt"),
        (".", "-o", "."),
        ("a.txt", "-o", "link"),
        ("a.txt", "-o", "b.csv", "--review", "b.csv"),
    ],
)
def test_an_input_is_never_overwritten(model_file, arguments):
    write("a.txt", "vnd")
    Path("link").symlink_to("a.txt")
    assert "also reads or writes" in command("normalize", model_file, *arguments).err
    assert Path("a.txt").read_text() == "vnd"


@pytest.mark.parametrize("name", ["review.xlsx", "review.csv", "review.tsv"])
def test_a_review_sheet_is_safe_and_goes_back_into_training(model_file, name):
    words = "vnd\n" + "qwark\n" * 5 + "=vnd(der)\n12\n"
    assert (
        command(
            "normalize", model_file, "--format", "words", "--review", name, stdin=words.encode()
        ).code
        == 0
    )
    if name.endswith("xlsx"):
        book = openpyxl.load_workbook(name)
        assert all(cell.data_type != "f" for row in book.active for cell in row)
        rows = [list(row) for row in book.active.values]
        book.active["B2"] = "quark"
        book.save(name)
    else:
        text = Path(name).read_text(encoding="utf-8")
        rows = list(csv.reader(text.splitlines(), delimiter="," if name.endswith("csv") else "\t"))
        assert text[0] == "\ufeff" and not any(cell.startswith("=") for row in rows for cell in row)
        write(name, text.replace(f"{rows[1][1]}{text[9]}5", f"quark{text[9]}5"))
    assert len(rows) == 4 and (rows[1][0], int(rows[1][2])) == ("qwark", 5)
    command("train", name, "-o", "again", "--system", "lookup")
    assert (
        command("normalize", "again", "--format", "words", stdin=b"Qwark").out == "Qwark\tQuark\n"
    )


def test_side_files_do_not_inherit_the_encoding(german, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    german.save("model")
    (tmp_path / "own.tsv").write_text("caffè\tcafé\n", encoding="utf-8")
    options = "--encoding", "cp1252", "--exceptions", "own.tsv"
    assert command("normalize", "model", *options, stdin="caffè".encode("cp1252")).out == "café"


def test_an_estimate_from_a_few_repeated_words_says_so(tmp_path):
    (tmp_path / "pairs.tsv").write_text("the\tthe\nvnd\tund\n\n" * 100)
    trained = command("train", tmp_path / "pairs.tsv", "--system", "lookup", "-o", tmp_path / "m")
    assert "100.0%" in trained.err and "only 2 different words" in trained.err
