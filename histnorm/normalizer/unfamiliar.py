"""A warning that the input is not the kind of text that the model knows. It changes no answer."""

import logging
from collections import Counter
from math import sqrt

from histnorm.systems.base import System

FEWEST_WORDS = 20
ALARMING_SHARE = 0.12  # of tokens, as `System.unfamiliar_share` gives it
CHANCE = 0.7  # over the root of their number: by so much more a short text may differ
logger = logging.getLogger("histnorm")


def warn_if_unfamiliar(system: System, words: Counter[str], language: str) -> None:
    total = words.total()
    if total < FEWEST_WORDS:
        return
    if system.unfamiliar_share(words) > ALARMING_SHARE + CHANCE / sqrt(total):
        kind = f"'{language}' of its period" if language else "its training text"
        logger.warning(
            f"many words are new to the model, which knows {kind}: is this another language or "
            "century? Try another of `histnorm models`, --adapt, or train --base with a few pairs"
        )
