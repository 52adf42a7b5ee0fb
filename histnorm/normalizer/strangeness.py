"""A warning that the input is not the kind of text that the model knows."""

import logging
from collections import Counter
from math import sqrt

from histnorm.systems.base import System

FEWEST_WORDS = 20
STRANGE = 0.12  # a share of tokens, as `System.strangeness` gives it
CHANCE = 0.7  # over the root of their number: by so much more a short text may differ
logger = logging.getLogger("histnorm")


def warn_if_strange(system: System, words: Counter[str], language: str) -> None:
    if (total := words.total()) < FEWEST_WORDS:
        return
    if system.strangeness(words) > STRANGE + CHANCE / sqrt(total):
        kind = f"'{language}' of its period" if language else "its training text"
        logger.warning(
            f"many words are new to the model, which knows {kind}: is this another language or "
            "century? Try another of `histnorm models`, --adapt, or train --base with a few pairs"
        )
