"""Reading a list of modern words."""

import re
from collections import Counter
from pathlib import Path

from histnorm.data.preprocessing import fold, is_word
from histnorm.data.sheets import parse_sheet
from histnorm.errors import HistnormError
from histnorm.files import read_bytes


def read_word_list(path: Path) -> Counter[str]:
    """A word in each row, with or without a count. Words without one count 0."""
    counts: Counter[str] = Counter()
    for row in parse_sheet(read_bytes(path), str(path)).rows:
        word, count = fold(row.cell(0)), row.cell(1)
        if is_word(word) and (not count or re.fullmatch(r"\d+(\.\d+)?", count)):
            counts[word] += round(float(count or 0) * 1e6)
    if not counts:
        raise HistnormError(f"{path}: no words; expected one in each row, with or without a count")
    return counts
