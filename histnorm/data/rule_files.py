"""Reading a user's own rows of spelling lore."""

from pathlib import Path

from histnorm.data.lore import END, START, Rule, Rules
from histnorm.data.pairs import MAX_TOKEN_LENGTH
from histnorm.data.sheets import Row, Sheet
from histnorm.errors import HistnormError
from histnorm.files import InputFile

MOST_RULES = 10_000
MOST_LONG_S = 6  # each s may also be ſ, which doubles the rule
HEADERS = {("old", "new"), ("original", "normalized"), ("from", "to"), ("historical", "modern")}


def read_rules(path: Path) -> Rules:
    """Rows of old and new, in any table. A header, its title and comments are passed over."""
    with InputFile(path) as source:
        rows: list[Row] = []
        for row in Sheet(source).rows():
            if (row.cell(0).lower(), row.cell(1).lower()) in HEADERS:
                rows.clear()
            elif row.filled and not row.cell(0).startswith("#"):
                rows.append(row)
            if len(rows) > MOST_RULES:
                raise HistnormError(f"{path}:{row.line}: more than {MOST_RULES:,} rules")
    if not rows:
        raise HistnormError(f"{path}: no rules; expected rows of old TAB new, such as ^quh TAB wh")
    return tuple(_parse_row(row, path) for row in rows)


def _parse_row(row: Row, path: Path) -> Rule:
    rule = Rule.parse(row.cell(0), row.cell(1))
    letters = rule.old.strip(START + END) + rule.new.strip(START + END)
    fault = ""
    if len(row.cells) < 2:
        fault = "expected old TAB new; to drop letters, leave the second column empty"
    elif not row.cell(0) or not letters:
        fault = "the rule has no old spelling"
    elif len(letters) > MAX_TOKEN_LENGTH or rule.old.count("s") > MOST_LONG_S:
        fault = "the rule is too long; list whole words as exceptions or pairs"
    elif any(mark in letters for mark in "^$*+?[]()|\\"):
        fault = "a rule has only letters, with ^ before them or $ after them"
    if fault:
        raise HistnormError(f"{path}:{row.line}: {fault}")
    return rule
