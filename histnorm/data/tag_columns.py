"""Telling a column of tags, such as parts of speech, from one of normalizations."""

from collections import Counter
from collections.abc import Sequence
from itertools import islice
from statistics import fmean

from histnorm.data.headers import measure_likeness
from histnorm.data.pair_tables import PairTable
from histnorm.errors import HistnormError

SAMPLE_PAIRS = 1000
FEWEST_PAIRS = 3  # fewer say nothing about a column
UNRELATED = 0.25  # below this mean likeness, two columns do not spell the same words


def refuse_tags(table: PairTable) -> None:
    """A header that names the normalizations is believed."""
    if table.named:
        return
    words = (pair for pair in dict.fromkeys(table.pairs) if any(map(str.isalpha, pair.source)))
    pairs = list(islice(words, SAMPLE_PAIRS))
    if len(pairs) < FEWEST_PAIRS or fmean(measure_likeness(*pair) for pair in pairs) >= UNRELATED:
        return
    sources = [pair.source for pair in pairs]
    targets = [pair.target for pair in pairs]
    for column, other in ((targets, sources), (sources, targets)):
        if _are_tags(column, other):
            examples = ", ".join(tag for tag, _ in Counter(column).most_common(3))
            line = next(line for line, pair in table.rows if pair)
            raise HistnormError(
                f"{table.name}:{line or 1}: one column holds tags ({examples}), not spellings; "
                "choose two others with the columns option, or name these two to insist"
            )


def _are_tags(cells: Sequence[str], words: Sequence[str]) -> bool:
    """Unlike spellings in another script, tags are shared by many words or stand in capitals."""
    counts = Counter(cells)
    shared = sum(counts[cell] > 1 for cell in cells)
    in_capitals = sum(
        cell.isupper() and not word.isupper() for cell, word in zip(cells, words, strict=True)
    )
    return 2 * max(shared, in_capitals) >= len(cells)
