import shutil
from pathlib import Path

import pandas as pd
import pytest

from histnorm.reports import latex
from histnorm.reports.page import ReportPage
from histnorm.reports.significance import draw_paired
from histnorm.reports.summaries import WHOLE, summarize
from tests.helpers.reports import make_metrics
from tests.helpers.support import compile_tables


def test_a_cell_that_was_not_tested_does_not_look_insignificant(tmp_path):
    rows = [("a", label, 9, 0, 0.5) for label in ("base", "differs", "same", "untested")]
    page = ReportPage(tmp_path, "", "dev", [], {}, baseline="base")
    page.tested = {("a", "", "differs", 9): True, ("a", "", "same", 9): False}
    page.add_accuracies("t", "", summarize(make_metrics(rows)), ["dataset"])
    assert page.items[0]["rows"] == [["a", "50.00†", "50.00*†", "50.00†", "50.00°†"]]
    assert "° was not tested" in page.items[0]["caption"]


def test_a_caption_names_the_split_and_explains_only_the_signs_that_are_shown(tmp_path):
    page = ReportPage(tmp_path, "", "dev", [], {})
    page.add_accuracies("t", "", summarize(make_metrics([("a", "one", 9, 0, 0.5)])), ["dataset"])
    caption = page.items[0]["caption"]
    assert "dev split" in caption and "† marks" in caption and "±" not in caption


def test_the_mean_lead_on_one_dataset_has_that_datasets_interval(tmp_path):
    place = {"dataset": "a", "text": "", "train_size": 9, "label": "mine", "baseline": "other"}
    test = {"runs": 1, "difference": 4.0, "low": 3.0, "high": 6.5, "p": 0.01, "p_mcnemar": 0.01}
    page = ReportPage(tmp_path, "", "dev", [], {})
    draw_paired(page, pd.DataFrame([place | test]))
    assert page.items[0]["rows"][0][-1] == "4.00 (3.00 to 6.50)"


def test_csv_and_markdown_have_each_number_in_one_cell_and_keep_text_as_text(tmp_path):
    numbers = pd.DataFrame({"word": ["=1+A1", "a|*b*"], "train_size": [1000, WHOLE], "x": -1.5})
    ReportPage(tmp_path, "", "dev", [], {}).add_table("t", "Caption.", numbers, best=[(0, 2)])
    assert Path(tmp_path, "tables/t.csv").read_text() == (
        "word,train_size,x\n'=1+A1,1000,-1.5\na|*b*,all,-1.5\n"
    )
    assert Path(tmp_path, "tables/t.md").read_text().splitlines()[-2:] == [
        "| =1+A1 | 1,000 | **-1.50** |",
        r"| a\|\*b\* | all | -1.50 |",
    ]


HOSTILE = latex.PrintedTable(
    "t",
    "50% of #1 & more",
    ["word_form", "score"],
    [["\\input{x}ſü", "9.50*† [10.00]"], ["[b]", "-100.25 ±0.1"], ["$", "–"]] * 20,
    best=frozenset({(0, 1)}),
)


def test_latex_aligns_decimals_escapes_text_and_splits_long_tables():
    text = latex.format_floats(HOSTILE, "x")
    assert r"\textbf{9.50}\makebox[40pt][l]{$^*$" in text and r"$-$100.25\makebox[40pt]" in text
    assert r"\input" not in text and text.isascii()
    assert text.count(r"\toprule") == 2 and r"\label{tab:x-t-2}" in text


@pytest.mark.parametrize(("columns", "floats"), [(8, 1), (10, 2)])
def test_latex_wraps_names_before_it_splits_a_wide_table(columns, floats):
    header = ["system", *map(str, range(columns))]
    row = ["channel (without context)", *["83.5 (66)"] * columns]
    text = latex.format_floats(latex.PrintedTable("t", "", header, [row]), "x")
    assert text.count(r"\toprule") == floats
    assert text.count("83.5") == columns


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_latex_compiles(tmp_path):
    Path(tmp_path, "a.tex").write_text(latex.format_floats(HOSTILE, "x"))
    compile_tables(tmp_path)
