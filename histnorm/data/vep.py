"""The spelling dictionary of Visualizing English Print, brought to British conventions."""

import re
from pathlib import Path

from histnorm.data.lexicon import Lexicon
from histnorm.data.pairs import Pair
from histnorm.files import read_lines

# original:replacement:code, for one word. Code 2 would turn -eth into -s.
ENTRY = re.compile(r"([A-Za-z][A-Za-z']*[A-Za-z]):([A-Za-z][A-Za-z']*):[01]")
BRITISH = (
    (r"(?<=\w{2})or(?!$)|(?<=\w{3})or$", "our"),
    (r"(?<=\w{2}[tb])er(?=s?$)", "re"),
    (r"(?<=\w{2})ense", "ence"),
    (r"(?<=\w{3})el(?=e[drt]|ing|ous|or)", "ell"),
)
IN_USE = 3  # times in modern text. The dictionary changes such words too: honour, can't, spake.


def read_british_spellings(path: Path, lexicon: Lexicon) -> list[Pair]:
    """The entries for single words that are no longer written. `lexicon` has British text."""
    assert lexicon.usage
    counts = dict(zip(lexicon.words, lexicon.usage.counts.tolist(), strict=True))

    def british(word: str) -> str:
        variants = (re.sub(pattern, spelling, word) for pattern, spelling in BRITISH)
        return max([word, *variants], key=lambda variant: counts.get(variant, 0))

    entries = (ENTRY.fullmatch(line.strip().lower()) for line in read_lines(path))
    return [
        Pair(entry[1], british(entry[2]))
        for entry in entries
        if entry and counts.get(entry[1], 0) < IN_USE
    ]
