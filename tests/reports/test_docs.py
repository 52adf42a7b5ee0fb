import pytest

from scripts.result_tables import BLOCK, PAGES, update_tables
from tests.helpers.support import ROOT


@pytest.mark.parametrize("page", PAGES)
def test_the_tables_of_results_are_those_of_the_reference(page):
    text = (ROOT / page).read_text(encoding="utf-8")
    assert BLOCK.search(text)
    assert text == update_tables(text), "run: python -m scripts.result_tables"
