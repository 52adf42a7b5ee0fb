import csv
import shutil
from pathlib import Path

import openpyxl
import pytest

import histnorm
from histnorm.formats.passages import Decision
from histnorm.formats.spreadsheets import write_rows
from histnorm.review.sheet import ReviewSheet
from tests.helpers.support import PAIRS, ROOT, command, tsv

STORED = ROOT / "tests/stored/sheets"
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
    return {row[header.index("original")]: dict(zip(header, row, strict=True)) for row in body}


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


@pytest.mark.parametrize("remark", ["", "wrong", "todo", "?", "no", False])
def test_a_guess_without_a_tick_is_not_the_editor_s(model_file, remark):
    command("normalize", model_file, "a.txt", "--review", "sheet.csv")
    fill("sheet.csv", vnd={"checked": remark})
    assert not pairs("sheet.csv")
    assert "neither ticked nor corrected" in command("train", "sheet.csv", "-o", "model").err
    fill("sheet.csv", haus={"normalized": "Haus"})
    assert pairs("sheet.csv") == {("haus", "Haus")}


@pytest.mark.parametrize("suffix", ["csv", "xlsx"])
@pytest.mark.parametrize(
    ("version", "further"),
    [
        (1, {("zwerk", "zwerk"), ("haus", "haus"), ("bey", "bei")}),  # it has no place for a tick
        (2, set()),
        (3, {("bey", "bei"), ("bey", "bey")}),
    ],
)
def test_a_stored_sheet_gives_its_editor_s_pairs(version, further, suffix):
    found = pairs(STORED / f"format-{version}.{suffix}")
    assert found == {("qwark", "quarck"), ("vnd", "und"), *further}


@pytest.mark.parametrize("suffix", ["csv", "xlsx"])
@pytest.mark.parametrize("version", [2, 3])
def test_work_on_a_stored_sheet_can_go_on(model_file, version, suffix):
    name = shutil.copy(STORED / f"format-{version}.{suffix}", f"sheet.{suffix}")
    before = rows(name)
    Path("a.txt").write_text("Qwark thun")
    assert command("normalize", model_file, "a.txt", "--review", name).out == "Quarck tun"
    after = rows(name)
    assert after.pop("thun")["suggested"] == "tun"
    assert after == before


@pytest.mark.parametrize("name", ["sheet.csv", "sheet.xlsx"])
def test_a_sheet_written_again_keeps_and_applies_what_was_checked(model_file, name):
    command("normalize", model_file, "a.txt", "--review", name)
    fill(name, qwark={"normalized": "quarck"}, haus={"checked": "x"})
    for _ in range(2):
        result = command("normalize", model_file, "a.txt", "--review", name)
        assert result.out.startswith("Quarck und quarck")
        assert not result.err
        assert pairs(name) == {("qwark", "quarck"), ("haus", "haus")}
        assert len(rows(name)) == 4


@pytest.mark.parametrize("name", ["sheet.csv", "sheet.xlsx"])
def test_a_sheet_with_the_editor_s_own_columns_only_gains_rows(model_file, name):
    table = [
        ["note", "normalized", "original", "suggested"],
        ["ask Ben", "quarck", "qwark", "qwark"],
    ]
    Path(name).write_bytes(b"".join(write_rows(table, Path(name).suffix)))
    assert "3 more words" in command("normalize", model_file, "a.txt", "--review", name).err
    assert pairs(name) == {("qwark", "quarck")}
    assert rows(name)["qwark"]["note"] == "ask Ben"
    assert rows(name)["vnd"]["normalized"] == "und"


def test_a_workbook_saved_while_its_notes_were_shown_loses_nothing(model_file):
    command("normalize", model_file, "a.txt", "--review", "sheet.xlsx")
    fill("sheet.xlsx", qwark={"normalized": "quarck"})
    book = openpyxl.load_workbook("sheet.xlsx")
    book.create_sheet("Notes")["A1"] = "ask Ben"
    book.active = 1
    book.save("sheet.xlsx")
    Path("a.txt").write_text("qwark bey")
    assert command("normalize", model_file, "a.txt", "--review", "sheet.xlsx").out == "quarck bei"
    words, notes = (list(sheet.values) for sheet in openpyxl.load_workbook("sheet.xlsx"))
    assert len(words) == 6
    assert words[-1][:2] == ("bey", "bei")
    assert notes == [("ask Ben",)]


@pytest.mark.parametrize("content", [tsv(PAIRS), f"{HEADER}\nvnd\toder\t3\t0.9\tvnd\tder vnd\n"])
def test_a_table_that_cannot_tell_guesses_from_answers_is_not_written_over(model_file, content):
    Path("own.tsv").write_text(content, encoding="utf-8")
    result = command("normalize", model_file, "a.txt", "--review", "own.tsv")
    assert result.code
    assert "own.tsv: not written over" in result.err
    assert not result.out
    assert Path("own.tsv").read_text(encoding="utf-8") == content


def test_a_model_that_learned_from_a_sheet_does_not_offer_its_words_again(model_file):
    command("normalize", model_file, "a.txt", "--review", "first.csv")
    fill("first.csv", zwerk={"normalized": "zwerg", "checked": "yes"})
    Path("pairs.tsv").write_text(tsv(PAIRS), encoding="utf-8")
    command("train", "pairs.tsv", "first.csv", "--no-estimate", "-o", "better")
    assert "zwerg" in command("normalize", "better", "a.txt", "--review", "second.csv").out
    assert set(rows("second.csv")) == {"qwark", "vnd", "haus"}


def test_a_tick_leaves_each_place_its_own_reading():
    sentences = [[("more", "more"), ("then", "than")], [("and", "and"), ("then", "then")]]
    histnorm.train(sentences * 30, estimate=False).save("model")
    Path("a.txt").write_text("and then\n\nand then\n\nmore then\n", encoding="utf-8")
    first = command("normalize", "model", "a.txt", "--review", "sheet.csv").out
    assert first == "and then\n\nand then\n\nmore than\n"
    fill("sheet.csv", then={"checked": "x"})
    assert command("normalize", "model", "a.txt", "--review", "sheet.csv").out == first


def test_a_tick_holds_against_a_model_that_has_changed_its_mind(model_file):
    command("normalize", model_file, "a.txt", "--review", "sheet.csv")
    fill("sheet.csv", vnd={"checked": "x"})
    histnorm.train([("vnd", "wind")], system="lookup", estimate=False).save("other")
    assert "Qwark und qwark" in command("normalize", "other", "a.txt", "--review", "sheet.csv").out


def test_a_tick_confirms_all_readings_of_a_word_and_forces_none(model_file):
    table = [
        ["original", "normalized", "checked", "suggested", "elsewhere"],
        ["qwark", "quarck", "x", "quarck", "qwark"],
    ]
    Path("sheet.csv").write_bytes(b"".join(write_rows(table, ".csv")))
    plain = command("normalize", model_file, "a.txt").out
    assert command("normalize", model_file, "a.txt", "--review", "sheet.csv").out == plain
    assert command("normalize", model_file, "a.txt", "--exceptions", "sheet.csv").out == plain
    assert pairs("sheet.csv") == {("qwark", "quarck"), ("qwark", "qwark")}


def test_a_row_shows_the_rarer_readings_of_its_word():
    sheet = ReviewSheet()
    readings = [Decision(0, 4, "then", word, 0.9, "model") for word in ("than", "then", "than")]
    list(sheet.record([(None, readings)]))
    sheet.save(Path("sheet.csv"))
    row = rows("sheet.csv")["then"]
    assert (row["normalized"], row["elsewhere"]) == ("than", "then")


def test_a_row_that_was_worked_on_but_does_not_count_is_named(model_file):
    command("normalize", model_file, "a.txt", "--review", "sheet.csv")
    fill("sheet.csv", vnd={"normalized": ""}, haus={"checked": "good"})
    warnings = command("normalize", model_file, "a.txt", "--review", "sheet.csv").err
    assert "empty field (the first is in line" in warnings and "only a mark such as x" in warnings


def test_new_words_follow_the_last_row_and_not_the_last_formatted_one(model_file):
    command("normalize", model_file, "a.txt", "--review", "sheet.xlsx")
    book = openpyxl.load_workbook("sheet.xlsx")
    book.active["G2"] = "x"
    book.active["A1000"].number_format = "@"
    book.save("sheet.xlsx")
    Path("a.txt").write_text("bey")
    command("normalize", model_file, "a.txt", "--review", "sheet.xlsx")
    assert openpyxl.load_workbook("sheet.xlsx").active["A6"].value == "bey"


def test_the_sheet_may_lie_in_the_folder_of_the_texts(model_file):
    Path("texts").mkdir()
    Path("a.txt").rename("texts/a.txt")
    for _ in range(2):
        result = command("normalize", model_file, "texts", "-o", "out", "--review", "texts/s.csv")
        assert not result.code
    assert [path.name for path in Path("out").glob("[!.]*")] == ["a.txt"]
