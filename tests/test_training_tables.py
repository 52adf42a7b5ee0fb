"""Which cells of a table are taken for spellings, and which are guarded as formulas."""

import pytest

from histnorm import HistnormError
from histnorm.data.pair_tables import escape_formula, unescape_formula
from tests.helpers.documents import pairs_in

TAGGED = "giue\tVB\nvnto\tIN\nthe\tDT\nkinge\tNN\n"


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.vrt", f"<s>\n{TAGGED}</s>\n"),
        ("a.tsv", TAGGED),
        ("a.csv", "verb,giue\nnoun,kinge\nverb,haue\nnoun,booke\n"),
        ("a.tsv", "giue\tvvi\n,\t,\nhaue\tvvi\nshee\tpns\nhee\tpns\n"),
        ("a.tsv", "word\tlemma\ngiues\tgive\nkinges\tking\n"),
        ("a.tsv", f"token\tPOS\n{TAGGED}"),
    ],
)
def test_annotations_are_not_learned_as_normalizations(tmp_path, name, content):
    with pytest.raises(HistnormError, match=rf"{name}:\d: .*spellings.* columns option"):
        pairs_in(tmp_path, name, content)
    assert pairs_in(tmp_path, name, content, columns=[1, 2])


@pytest.mark.parametrize(
    "content",
    [
        "слово\tslovo\nбогъ\tbog\nдень\tden\n",
        "&\tand\n⁊\tand\nye\tthe\nyt\tthat\nwch\twhich\n",
        "vnd\tUND\nthun\tTUN\nbey\tBEI\n",
        f"original\tnormalized\n{TAGGED}",
    ],
)
def test_spellings_that_look_different_are_still_spellings(tmp_path, content):
    assert len(pairs_in(tmp_path, "a.tsv", content)) >= 3


@pytest.mark.parametrize("text", ["-44", "+1.5", "-", "--", "@", "-3,5 %", "a-b", "'tis"])
def test_what_no_spreadsheet_runs_stays_as_it_is(text):
    assert escape_formula(text) == unescape_formula(text) == text


@pytest.mark.parametrize("text", ["=A1", "=", "-2+3", "+cmd|x", "@SUM(1)", "-ung", "\t=1"])
def test_a_formula_is_guarded_and_read_back(text):
    assert escape_formula(text) == f"'{text}" and unescape_formula(f"'{text}") == text
