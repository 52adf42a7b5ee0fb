"""A user's rules of spelling, as people save them."""

import pytest

from histnorm import HistnormError
from histnorm.data.lore import Rule
from histnorm.data.rule_files import read_rules
from tests.helpers.documents import workbook


@pytest.mark.parametrize(
    "content",
    [
        b"My rules\t\nNew spelling\tOld spelling\nwh\t^quh\n\te$\n",
        b"id;from;to;remark\r\n1;^quh;wh;Scots\r\n2;e$;;\r\n",
        workbook([["^quh", "wh"], ["e$"]]),
        workbook([[], [None, "old", "new"], [None, "^quh", "wh"], [None, "# e"], [None, "e$"]]),
    ],
    ids=range(4),
)
def test_the_columns_are_found(tmp_path, content):
    (tmp_path / "rules").write_bytes(content)
    assert read_rules(tmp_path / "rules") == (Rule.parse("^quh", "wh"), Rule.parse("e$", ""))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"My rules\t\n^quh\twh\n", "rules:1: .* begin a title or a remark with #"),
        (workbook([["quh"], ["ck"]]), "rules:1: expected old TAB new"),
    ],
    ids=range(2),
)
def test_what_is_no_rule_is_not_taken_for_one(tmp_path, content, message):
    (tmp_path / "rules").write_bytes(content)
    with pytest.raises(HistnormError, match=message):
        read_rules(tmp_path / "rules")


@pytest.mark.parametrize(
    "content",
    [
        "old\tnew\n^quh\twh\n\nEndings\nnew\told\ned\tit$\n",
        "1\t^quh\twh\n2\tit$\ted\n",
        "quh-\twh-\n-it\ted\n",
        "^quh\twh\nold\tnew\nit$\ted\n",
    ],
    ids=["two blocks", "numbered", "hyphens", "late header"],
)
def test_rules_as_a_grammar_lists_them(tmp_path, content):
    (tmp_path / "rules").write_text(content)
    assert read_rules(tmp_path / "rules") == (Rule.parse("^quh", "wh"), Rule.parse("it$", "ed"))


@pytest.mark.parametrize("row", ["^quh\t\twh", "y\ti/j", "u,v\tv"])
def test_a_row_that_would_be_misread_is_refused(tmp_path, row):
    (tmp_path / "rules").write_text(f"it$\ted\n{row}\n")
    with pytest.raises(HistnormError, match="rules:2: "):
        read_rules(tmp_path / "rules")
