"""Reading a user's own rows of spelling lore."""

import re
from pathlib import Path

from histnorm.data.headers import find_old_and_new
from histnorm.data.lore import END, START, Rule, Rules
from histnorm.data.pairs import MAX_TOKEN_LENGTH
from histnorm.data.sheets import Row, Sheet
from histnorm.errors import HistnormError
from histnorm.files import InputFile

MOST_RULES = 10_000
MOST_LONG_S = 6  # each s may also be ſ, which doubles the rule
NOT_IN_RULE = re.compile(r"[,/#\^$*+?\[\]()|\\<>\x00-\x1f]")


def read_rules(path: Path) -> Rules:
    """Rows of old and new, in any table. A header, its title and comments are passed over."""
    with InputFile(path) as source:
        sheet = Sheet(source)
        rows = _read_rows(sheet)
    if not rows:
        raise HistnormError(f"{path}: no rules; expected rows of old TAB new, such as ^quh TAB wh")
    # A workbook stores no empty cell at a row's end, so there a short row is no slip.
    has_empty_cells = bool(sheet.workbook) and any(row.cell(1) for row in rows)
    rules = []
    for row in rows:
        old, new = _mark_ends(row.cell(0), row.cell(1))
        fault = _find_fault(old, new)
        if len(row.cells) < 2 and not has_empty_cells:
            fault = "expected old TAB new; to drop letters, leave the second column empty"
        elif not new and any(cell.strip().isalpha() for cell in row.cells[2:]):
            fault = "the second column is empty, but not the next; use one TAB, or # for a remark"
        if fault:
            raise HistnormError(f"{path}:{row.line}: {fault}")
        rules.append(Rule.parse(old, new))
    return tuple(rules)


def _read_rows(sheet: Sheet) -> list[Row]:
    """Each with old and new as its first cells. A sheet may have several blocks with headers."""
    columns: list[int] = []
    rows: list[Row] = []
    for row in sheet.rows():
        named = _read_header(row)
        if named:
            while rows and _is_title(rows[-1]):
                rows.pop()
            columns = named
        elif row.filled and not "".join(row.cells).lstrip().startswith("#"):
            cells = [row.cells[at] for at in columns if at < len(row.cells)]
            rows.append(Row(row.line, cells) if columns else row)
        if len(rows) > MOST_RULES:
            raise HistnormError(f"{sheet.name}:{row.line}: more than {MOST_RULES:,} rules")
    have_numbers = all(row.cell(0).rstrip(".").isdecimal() for row in rows)
    are_numbered = have_numbers and any(row.cell(2) for row in rows)
    return [Row(row.line, row.cells[1:]) for row in rows] if are_numbered else rows


def _is_title(row: Row) -> bool:
    """Given that a header follows."""
    first = row.cell(0)
    return len(row.cells) < 2 or " " in first or not first.islower()


def _mark_ends(old: str, new: str) -> tuple[str, str]:
    """Grammars write quh- and wh- for the start of a word, and -eth and -s for its end."""
    is_prefix = old.endswith("-")
    is_suffix = old.startswith("-")
    if not (is_prefix or is_suffix) or not old.strip("-"):
        return old, new
    start = "" if is_suffix else "^"
    end = "" if is_prefix else "$"
    return start + old.strip("-^$") + end, new.strip("-")


def _read_header(row: Row) -> list[int]:
    """The columns of old and new, or none if the row is no header."""
    names = [cell.strip().lower() for cell in row.cells]
    if "from" in names and "to" in names:
        return [names.index("from"), names.index("to")]
    return find_old_and_new(row)


def _find_fault(old: str, new: str) -> str:
    rule = Rule.parse(old, new)
    letters = rule.old.strip(START + END) + rule.new.strip(START + END)
    if not old or not letters:
        return "the rule has no old spelling"
    if len(letters) > MAX_TOKEN_LENGTH or rule.old.count("s") > MOST_LONG_S:
        return "the rule is too long; list whole words as exceptions or pairs"
    if NOT_IN_RULE.search(letters):
        return "a rule has only letters, with ^ before them or $ after them"
    # A rule that deletes letters has few of them, so "Rules" is a title and "H" is not.
    is_like_title = " " in old or (old.istitle() and len(old) > 3)
    if is_like_title and not new:
        return "this is no rule; begin a title or a remark with #"
    return ""
