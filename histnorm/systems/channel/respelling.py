"""Text from elsewhere, made up: modern words as they are, and as the lore might have spelled them.

Fitted on its own corpus alone, the ranker would trust that corpus without limit.
"""

from collections import Counter

import numpy as np

from histnorm.data.lore import END, START, Lore, Rule
from histnorm.data.pairs import Pair
from histnorm.systems.channel.language import ModernLanguage


def invent_pairs(language: ModernLanguage, lore: Lore, tokens: int) -> Counter[Pair]:
    """Half of the words are respelled, and half of those a second time."""
    if not (language.lexicon.words and tokens):
        return Counter()
    random = np.random.default_rng(tokens)
    rules = [rule for rule in lore.spellings or lore.common if not rule.is_whole_word]
    words = language.draw_words(tokens, random)
    spellings = list(words)
    for share in (tokens // 2, tokens // 4):
        spellings[:share] = [_respell(word, rules, random) for word in spellings[:share]]
    # Writers avoid a spelling that is another word. Only labels can show where they do not.
    is_common = language.are_common(spellings).tolist()
    return Counter(
        Pair(word if common or not spelling else spelling, word)
        for word, spelling, common in zip(words, spellings, is_common, strict=True)
    )


def _respell(word: str, rules: list[Rule], random: np.random.Generator) -> str:
    """By one rule that fits, read backwards. A longer match is more telling, so likelier."""
    text = START + word + END
    fitting = [rule for rule in rules if rule.new and rule.new in text]
    if not fitting:
        return word
    weights = np.cumsum([len(rule.new) for rule in fitting])
    old, new = fitting[np.searchsorted(weights, random.random() * weights[-1])]
    places = [at for at in range(len(text)) if text.startswith(new, at)]
    at = places[random.integers(len(places))]
    return (text[:at] + old + text[at + len(new) :]).strip(START + END)
