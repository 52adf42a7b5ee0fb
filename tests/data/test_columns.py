"""Which row of a table is its header, and which columns are meant."""

import pytest

from histnorm import HistnormError
from histnorm.data.columns import NoPairsError, find_pair_columns, find_text_column
from histnorm.data.sheets import Sheet
from tests.helpers.documents import pairs_in, source, through, workbook


@pytest.mark.parametrize(
    ("table", "expected"),
    [
        ("id\tauthor\ttext\n1\tTheil\tvnd das\n", "1\tTheil\tvnd das\tund das\n"),
        ("vnd das, der Theil\nthun, vnd\n", "thun, vnd\ttun, und\n"),
        ("speaker\tline\nTheil\tvnd das\n", "Theil\tvnd das\tund das\n"),
        ("OldShelfmark\tText\nTheil\tvnd\n", "Theil\tvnd\tund\n"),
        ("line\tverse\nii\tvnd das\n", "ii\tvnd das\tund das\n"),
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
        "Modern English,Early Modern English\nhave,haue\nupon,vpon\n",
        "ModernForm,OldForm\nhave,haue\nupon,vpon\n",
        "Modern (as in the 1998 edition),Original\nhave,haue\nupon,vpon\n",
        "Spelling,Original\nhave,haue\nupon,vpon\n",
        "Title,Letters\nnormalized,original\nhave,haue\nupon,vpon\n",
        "original,normalized\nhaue,have\nvnto,NA\nvs,#N/A\nvpon,upon\n",
        "original\tnormalized\r\nhaue\thave\r\nvpon\tupon\r\n".encode("utf-16"),
    ],
    ids=range(9),
)
def test_the_pairs_are_found(tmp_path, table):
    assert pairs_in(tmp_path, "p.csv", table) == [("haue", "have"), ("vpon", "upon")]


def test_a_column_is_never_guessed_in_silence(german, caplog):
    with pytest.raises(HistnormError, match="'word' or 'token' could be meant"):
        through(german, "a.csv", "word,token\nvnd,thun\n")
    with pytest.raises(HistnormError, match="'Source' or 'Letter' could be meant"):
        through(german, "a.csv", "Source,Letter\nArchive,vnd das thun\n")
    through(german, "a.tsv", "vnd\tKON\nthun\tVERB\n")
    assert "reading column 1" in caplog.text


def describe(choice):
    return choice.header and choice.header.line, choice.first_line, choice.columns


@pytest.mark.parametrize(
    ("table", "header_line", "first_line", "columns"),
    [
        ("vnd,und\nthun,tun\n", None, 1, [0, 1]),
        ("forme,form\nworde,word\n", None, 1, [0, 1]),
        ("erlie,early\nworde,word\n", None, 1, [0, 1]),
        ("olde,old\nnewe,new\n", None, 1, [0, 1]),
        ("1,vnd,und,7\n2,thun,tun,3\n", None, 1, [1, 2]),
        ("old,new\nvnd,und\n", 1, 2, [0, 1]),
        ("My list\n\nModern spelling,Original\nund,vnd\n", 3, 4, [1, 0]),
        ("word count,word,norm\n3,vnd,und\n", 1, 2, [1, 2]),
        ("Handschrift,normalized\nvnd,und\n", 1, 2, [0, 1]),
        ("source,form,modern\nFolio,haue,have\n", 1, 2, [1, 2]),
    ],
)
def test_the_header_and_the_columns_of_pairs(table, header_line, first_line, columns):
    choice = find_pair_columns(Sheet(source("a.csv", table)))
    assert describe(choice) == (header_line, first_line, columns)


@pytest.mark.parametrize(
    ("table", "wanted", "expected"),
    [
        ("vnd\nthun\n", "", (None, 1, [0])),
        ("word\nvnd\n", "", (1, 2, [0])),
        ("alt\nvnd\n", "", (None, 1, [0])),
        ("id,Brieftext\na1,vnd das\na2,thun\n", "", (1, 2, [1])),
        ("Zeile,Brieftext\n1,vnd das\n2,thun\n", "", (1, 2, [1])),
        ("title,text\nTheil,vnd\n", "TITLE", (1, 2, [0])),
        ("vnd,thun\n", "2", (None, 1, [1])),
    ],
)
def test_the_header_and_the_column_of_text(table, wanted, expected):
    sheet = Sheet(source("a.csv", table), paired=False)
    assert describe(find_text_column(sheet, wanted)) == expected


@pytest.mark.parametrize(
    ("table", "wanted", "message"),
    [
        ("a,b\nvnd,und\n", ["a", "c"], "no header row has a column called 'a' and one called 'c'"),
        ("vnd,und\n", ["1", "3"], "there is no column 3"),
        ("a,a,b\nvnd,vnd,und\n", ["a", "b"], "'a' is not the name of just one column"),
        ("original,norm,reg\nvnd,und,und\n", [], "'norm' or 'reg' could be meant"),
        ("word,lemma\nvnd,und\n", [], "'lemma' is not one of spellings"),
        ("original,normalized\nvnd,\n", [], "no row has both"),
    ],
)
def test_columns_that_cannot_be_told_are_refused(table, wanted, message):
    with pytest.raises(HistnormError, match=message):
        find_pair_columns(Sheet(source("a.csv", table)), wanted)


def test_prose_with_commas_is_no_table_of_pairs():
    prose = "Das Kraut iſt gut, vnd wechſt am Waſſer\nMan ſoll es ſieden, wie oben ſteht\n"
    with pytest.raises(NoPairsError, match="running text"):
        find_pair_columns(Sheet(source("a.txt", prose)))


def test_two_names_that_do_not_say_which_is_old_are_refused(tmp_path):
    with pytest.raises(HistnormError, match="could be the old spelling"):
        pairs_in(tmp_path, "p.csv", "Word,Variant\nhave,haue\n")
    with pytest.raises(HistnormError, match="the same column"):
        pairs_in(tmp_path, "p.csv", "original,new\nhaue,have\n", columns=("original", 1))


def test_a_word_that_a_spreadsheet_took_for_a_truth_value_is_restored(tmp_path):
    book = workbook([["original", "normalized"], ["trew", True], ["Falce", False]])
    assert pairs_in(tmp_path, "p.xlsx", book) == [("trew", "true"), ("Falce", "False")]
