"""Which cells are guarded as formulas."""

import pytest

from histnorm.data.pair_tables import escape_formula, unescape_formula


@pytest.mark.parametrize("text", ["-44", "+1.5", "-", "--", "@", "-3,5 %", "a-b", "'tis"])
def test_what_no_spreadsheet_runs_stays_as_it_is(text):
    assert escape_formula(text) == unescape_formula(text) == text


@pytest.mark.parametrize("text", ["=A1", "=", "-2+3", "+cmd|x", "@SUM(1)", "-ung", "\t=1"])
def test_a_formula_is_guarded_and_read_back(text):
    assert escape_formula(text) == f"'{text}" and unescape_formula(f"'{text}") == text
