"""Evidence for unmarked Latin, which stays as it is.

A word's evidence is the log-likelihood ratio of Latin to the text's own language. A token is Latin
as far as the best run through it outweighs the best runs that leave it out. Each run pays for
changing language.
"""

import numpy as np

from histnorm.constants import COMMON_COST, LATIN_EVIDENCE, LATIN_LETTER_COST, WINDOW
from histnorm.data.latin import is_latin, looks_latin
from histnorm.data.lexicon import Lexicon
from histnorm.systems.channel.tokens import Tokens
from histnorm.systems.text import Cue

SWITCHING_COST = 2.5 * LATIN_EVIDENCE  # so a quotation takes about three words


def latin_log_odds(tokens: Tokens) -> np.ndarray:
    values = tokens.types.latin[tokens.type]
    starts = tokens.have(Cue.STARTS_SENTENCE)
    before = _best_run_before(values, starts)
    after = _best_run_before(values[::-1], np.roll(starts, -1)[::-1])[::-1]
    with_token = before + values + after - SWITCHING_COST
    without_token = (before - SWITCHING_COST).clip(0) + (after - SWITCHING_COST).clip(0)
    return with_token - without_token


def weigh_latin(words: list[str], costs: np.ndarray, lexicon: Lexicon) -> np.ndarray:
    """Each word's evidence. One that only looks Latin can be part of a run, but makes none."""
    if not lexicon.usage:
        return np.zeros(len(words))
    keys = lexicon.usage.latin
    lengths = np.fromiter(map(len, words), int)
    latin_cost = np.minimum(LATIN_LETTER_COST * lengths, COMMON_COST)
    ratios = np.clip(costs - latin_cost, -LATIN_EVIDENCE, LATIN_EVIDENCE)
    unknown = np.where(looks_latin(words, keys), ratios.clip(max=0), -2 * LATIN_EVIDENCE)
    return np.where(is_latin(words, keys), ratios, unknown)


def _best_run_before(values: np.ndarray, starts_sentence: np.ndarray) -> np.ndarray:
    """For each token, the highest sum of some values just before it, or 0."""
    best = np.zeros(len(values))
    for _ in range(WINDOW // 2):
        best[1:] = np.maximum(best[:-1] + values[:-1], 0) * ~starts_sentence[1:]
    return best
