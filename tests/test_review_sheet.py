import csv
from pathlib import Path

import openpyxl
import pytest

import histnorm
from tests.support import PAIRS, command, tsv

HEADER = "original\tnormalized\tcount\tconfidence\talternatives\tcontext"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("a.txt").write_text("Qwark vnd qwark, vnd zwerk vnd haus.", encoding="utf-8")


def rows(name):
    if name.endswith("xlsx"):
        header, *body = openpyxl.load_workbook(name).active.values
    else:
        header, *body = csv.reader(Path(name).read_text(encoding="utf-8-sig").splitlines())
    return {row[0]: dict(zip(header, row, strict=True)) for row in body}


def fill(name, **changes):
    table = [row | changes.get(word, {}) for word, row in rows(name).items()]
    table = [list(table[0]), *(list(row.values()) for row in table)]
    if name.endswith("xlsx"):
        book = openpyxl.Workbook()
        for row in table:
            book.active.append(row)
        return book.save(name)
    with Path(name).open("w", encoding="utf-8", newline="") as file:
        return csv.writer(file).writerows(table)


def pairs(name):
    return {pair for sentence in histnorm.read_pairs(name) for pair in sentence}


@pytest.mark.parametrize("name", ["sheet.csv", "sheet.xlsx"])
def test_only_ticked_and_corrected_rows_train(model_file, name):
    command("normalize", model_file, "a.txt", "--review", name)
    fill(name, vnd={"checked": True}, qwark={"normalized": "quarck"}, haus={"checked": "No"})
    assert pairs(name) == {("vnd", "und"), ("qwark", "quarck")}


def test_a_sheet_without_ticks_or_without_the_column_trains_whole(model_file):
    command("normalize", model_file, "a.txt", "--review", "new.csv")
    assert len(pairs("new.csv")) == 4
    assert "every row is believed" in command("train", "new.csv", "-o", "model").err
    Path("old.tsv").write_text(f"{HEADER}\nvnd\tund\t3\t0.9\tvnd\tder vnd die\n")
    assert pairs("old.tsv") == {("vnd", "und")}


@pytest.mark.parametrize("name", ["sheet.csv", "sheet.xlsx"])
def test_a_sheet_written_again_keeps_and_applies_what_was_checked(model_file, name):
    command("normalize", model_file, "a.txt", "--review", name)
    fill(name, qwark={"normalized": "quarck"}, haus={"checked": "x"})
    for _ in range(2):
        result = command("normalize", model_file, "a.txt", "--review", name)
        assert result.out.startswith("Quarck und quarck") and not result.err
        ticks = {word: row["checked"] or "" for word, row in rows(name).items()}
        assert ticks == {"vnd": "", "zwerk": "", "qwark": "x", "haus": "x"}


def test_a_model_that_learned_from_a_sheet_does_not_offer_its_words_again(model_file):
    command("normalize", model_file, "a.txt", "--review", "first.csv")
    fill("first.csv", zwerk={"normalized": "zwerg", "checked": "yes"})
    Path("pairs.tsv").write_text(tsv(PAIRS), encoding="utf-8")
    command("train", "pairs.tsv", "first.csv", "--no-estimate", "-o", "better")
    assert "zwerg" in command("normalize", "better", "a.txt", "--review", "second.csv").out
    assert set(rows("second.csv")) == {"qwark", "vnd", "haus"}
