import csv
import io
import json

import openpyxl
import pytest
from openpyxl.styles import Font

from histnorm import HistnormError
from histnorm.data.word_lists import COUNT_SCALE, read_word_list
from tests.helpers.documents import members, pairs_in, source, through, workbook
from tests.helpers.support import command


def rows_of(output):
    return list(csv.reader(io.StringIO(output.decode("utf-8-sig"), newline="")))


def test_a_quoted_cell_may_hold_anything(german):
    table = 'id,word,note\n1,"vnd,\n""thun""","a\nb\nc\nd"\n2,' + "vnd " * 40_000 + ",\n"
    _, first, second = rows_of(through(german, "a.csv", table))
    assert first == ["1", 'vnd,\n"thun"', "a\nb\nc\nd", 'und,\n"tun"']
    assert second[-1] == "und " * 39_999 + "und"


@pytest.mark.parametrize(
    ("table", "expected"),
    [
        ("id\tauthor\ttext\n1\tTheil\tvnd das\n", "1\tTheil\tvnd das\tund das\n"),
        ("vnd das, der Theil\nthun, vnd\n", "thun, vnd\ttun, und\n"),
        ("Old Theil\nvnd das\n", "Old Theil\tOld Teil\n"),
    ],
)
def test_the_text_is_found(german, table, expected):
    assert expected in through(german, "a.tsv", table).decode()


@pytest.mark.parametrize(
    "table",
    [
        "source,word,modern\nFolio,haue,have\nQuarto,vpon,upon\n",
        "Modern,Early Modern\nhave,haue\nupon,vpon\n",
        "original\tnormalized\r\nhaue\thave\r\nvpon\tupon\r\n".encode("utf-16"),
    ],
    ids=range(3),
)
def test_the_pairs_are_found(tmp_path, table):
    assert pairs_in(tmp_path, "p.csv", table) == [("haue", "have"), ("vpon", "upon")]


def test_a_column_is_never_guessed_in_silence(german, caplog):
    with pytest.raises(HistnormError, match="'word' or 'token' could be meant"):
        through(german, "a.csv", "word,token\nvnd,thun\n")
    through(german, "a.tsv", "vnd\tKON\nthun\tVERB\n")
    assert "reading column 1" in caplog.text


def test_no_row_of_a_lexicon_vanishes_without_a_word(caplog):
    rows = "king\t125,000\nthing\t4e-05\nmay\tVERB\nlyre\t\nof course\t3\n"
    counts = {w: n / COUNT_SCALE for w, n in read_word_list(source("w.tsv", rows)).items()}
    assert counts == {"king": 125_000, "thing": 4e-05, "may": 0, "lyre": 0}
    assert "w.tsv:5: left out of the lexicon" in caplog.text


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ("und\tNaN\ntun\t1.200\nder\t80\n", {"und": 0, "tun": 1200, "der": 80}),
        ("und\t2.500\ntun\t1.250\n", {"und": 2.5, "tun": 1.25}),
    ],
)
def test_a_lexicons_counts_are_read_as_the_whole_list_suggests(rows, expected):
    counts = read_word_list(source("w.tsv", rows))
    assert {word: count / COUNT_SCALE for word, count in counts.items()} == expected


def test_a_workbook_keeps_its_other_sheets_and_its_formatting(german, caplog):
    book = openpyxl.load_workbook(io.BytesIO(workbook([["word", "n"], ["vnd", "=LEN(A2)"]])))
    book.active["A2"].font = Font(italic=True)
    book.create_sheet("Notes").append(["thun"])
    book.save(before := io.BytesIO())
    output = through(german, "a.xlsx", before.getvalue())
    old, new = members(before.getvalue()), members(output)
    assert [name for name in old if old[name] != new[name]] == ["xl/worksheets/sheet1.xml"]
    sheet = openpyxl.load_workbook(io.BytesIO(output)).active
    assert (sheet["B2"].value, sheet["C2"].value, sheet["C2"].font.i) == ("=LEN(A2)", "und", True)
    assert rows_of(through(german, "a.xlsx", before.getvalue(), suffix=".csv"))[1][2] == "und"
    assert "only 'Sheet' is read" in caplog.text and "no formulas or formatting" in caplog.text


def test_the_outputs_suffix_is_honoured_or_refused(german):
    book = through(german, "a.tsv", "word\nvnd\n", suffix=".xlsx")
    assert list(openpyxl.load_workbook(io.BytesIO(book)).active.values)[1] == ("vnd", "und")
    with pytest.raises(HistnormError, match=r"cannot be written as \.docx"):
        through(german, "a.tsv", "word\nvnd\n", suffix=".docx")
    with pytest.raises(HistnormError, match="32,767"):
        through(german, "a.xlsx", workbook([["text"], ["gehts " * 5000]]))


def test_side_files_do_not_inherit_the_encoding(german, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    german.save("model")
    (tmp_path / "own.tsv").write_text("caffè\tcafé\n", encoding="utf-8")
    options = "--encoding", "cp1252", "--exceptions", "own.tsv"
    assert command("normalize", "model", *options, stdin="caffè".encode("cp1252")).out == "café"


@pytest.mark.parametrize(
    ("gold", "predicted"),
    [
        ("haue mercie, olde kinge\thave mercy, old king\n", "have mercy, old kinge\n"),
        ("Have mercy,\nold king. \n\n", "Have mercy, old kinge.\n"),
        ("haue\thave\nmercie\tmercy\nolde\told\nkinge\tking\n", "have mercy, old kinge.\n"),
    ],
)
def test_evaluate_aligns_the_words_of_running_text(tmp_path, gold, predicted):
    (tmp_path / "gold.txt").write_text(gold)
    (tmp_path / "out.txt").write_text(predicted)
    result = command("evaluate", tmp_path / "gold.txt", tmp_path / "out.txt", "--json")
    assert [json.loads(result.out)[key] for key in ("tokens", "accuracy")] == [4, 0.75]
