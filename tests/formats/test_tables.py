"""Tables get a new column."""

import csv
import io

import openpyxl
import pytest
from openpyxl.styles import Font

from histnorm import HistnormError
from tests.helpers.documents import members, through, workbook


def rows_of(output):
    return list(csv.reader(io.StringIO(output.decode("utf-8-sig"), newline="")))


def test_tables_get_a_column(model):
    table = 'Title;\r\nid;Word\r\n1;Vnd\r\n\r\n2;"bey; vns"\r\n3;=A1\r\n'
    expected = "Title;\r\nid;Word;normalized\r\n1;Vnd;Und\r\n\r\n"
    expected += '2;"bey; vns";"bei; uns"\r\n3;=A1;\'=A1\r\n'
    assert through(model, "a.csv", table).decode() == expected
    assert through(model, "a.tsv", 'x\t"\nx\tvnd\n', column="2") == b'x\t"\t"\nx\tvnd\tund\n'
    book = through(model, "a.xlsx", workbook([["n", "Text"], ["=1+1", "vnd"]]), column="text")
    assert list(openpyxl.load_workbook(io.BytesIO(book)).active.values) == [
        ("n", "Text", "normalized"),
        ("=1+1", "vnd", "und"),
    ]


def test_a_quoted_cell_may_hold_anything(german):
    table = 'id,word,note\n1,"vnd,\n""thun""","a\nb\nc\nd"\n2,' + "vnd " * 40_000 + ",\n"
    _, first, second = rows_of(through(german, "a.csv", table))
    assert first == ["1", 'vnd,\n"thun"', "a\nb\nc\nd", 'und,\n"tun"']
    assert second[-1] == "und " * 39_999 + "und"


def test_a_workbook_keeps_its_other_sheets_and_its_formatting(german, caplog):
    book = openpyxl.load_workbook(io.BytesIO(workbook([["word", "n"], ["vnd", "=LEN(A2)"]])))
    book.active["A2"].font = Font(italic=True)
    book.create_sheet("Notes").append(["thun"])
    before = io.BytesIO()
    book.save(before)
    output = through(german, "a.xlsx", before.getvalue())
    old = members(before.getvalue())
    new = members(output)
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


def test_the_new_column_is_not_hidden_in_a_merged_cell(model):
    book = openpyxl.load_workbook(io.BytesIO(workbook([["text"], ["vnd_x000D_\nbey"]])))
    book.active.merge_cells("A2:C2")
    buffer = io.BytesIO()
    book.save(buffer)
    written = openpyxl.load_workbook(io.BytesIO(through(model, "a.xlsx", buffer.getvalue())))
    assert written.active["D2"].value == "und\nbei"
