"""Folds for cross-validation.

A fold is made of stretches of running text, so its words are about as new as those of a new text.
"""

import math
from itertools import pairwise

from histnorm.constants import FOLDS
from histnorm.data.pairs import Sentence, tokens, window

Fold = list[range]  # of token numbers, in the order of the text


def cut_folds(total: int, enough: int, longest_stretch: int) -> list[Fold]:
    """Spread stretches evenly over `total` tokens, and deal them out to the folds in turn.

    Only as many folds are returned as it takes to hold out about `enough` tokens.
    """
    if not total:
        return []
    stretches_per_fold = math.ceil(min(total, FOLDS * enough) / (FOLDS * longest_stretch))
    count = FOLDS * stretches_per_fold
    starts = [total * number // count for number in range(count + 1)]
    stretches = [range(a, min(b, a + longest_stretch)) for a, b in pairwise(starts)]
    needed = min(FOLDS, math.ceil(FOLDS * enough / total))
    folds = [list(filter(None, stretches[number::FOLDS])) for number in range(needed)]
    return [fold for fold in folds if fold]


def split_at_fold(text: list[Sentence], fold: Fold) -> tuple[list[Sentence], list[Sentence]]:
    """The sentences that are held out, and the rest."""
    held_out = []
    rest = []
    position = 0
    for stretch in fold:
        rest += window(text, position, stretch.start)
        held_out += window(text, stretch.start, stretch.stop)
        position = stretch.stop
    return held_out, rest + window(text, position, len(tokens(text)))
