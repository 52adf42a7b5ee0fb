"""A synthetic corpus: modern English words, drawn by frequency and respelled at random with
Early Modern conventions."""

import random
import re
from itertools import accumulate

from histnorm.data.languages import word_frequencies
from histnorm.data.pairs import Pair, Sentence

TOKENS = {"train": 3000, "dev": 1000, "test": 1000}
VOCABULARY = 4000
# Pattern, replacement, and how often the writer follows the convention.
CONVENTIONS = (
    (r"(?<=\w)v", "u", 0.8),
    (r"^u", "v", 0.9),
    (r"j", "i", 0.7),
    (r"(?<=\w\w[^aeiou])y$", "ie", 0.7),
    (r"(?<=\w)i(?=[^aeiou])", "y", 0.25),
    (r"ness$", "nesse", 0.8),
    (r"(?<=\w[aeu])l$", "ll", 0.7),
    (r"ic$", "ick", 0.8),
    (r"tion", "cion", 0.4),
    (r"(?<=\w)an(?=[cdgt])", "aun", 0.5),
    (r"ea", "ee", 0.2),
    (r"ou", "ow", 0.15),
    (r"^([bhmw]|sh)e$", r"\1ee", 0.4),
    (r"(?<=\w\w[dfgkmnpr])$", "e", 0.4),
    (r"(?<=\w[dgklmnr])s$", "es", 0.5),
    (r"^w", "vv", 0.1),
    (r"s(?=\w)", "ſ", 0.5),
)


def synthetic_sentences(split: str) -> list[Sentence]:
    generator = random.Random(f"histnorm {split}")
    frequencies = word_frequencies("en")
    words = [word for word in frequencies if word.isalpha() and word.isascii()][:VOCABULARY]
    weights = list(accumulate(frequencies[word] for word in words))
    drawn = generator.choices(words, cum_weights=weights, k=TOKENS[split])
    pairs = [Pair(_respell(word, generator), word) for word in drawn]
    return [pairs[start : start + 10] for start in range(0, len(pairs), 10)]


def _respell(word: str, generator: random.Random) -> str:
    for pattern, replacement, share in CONVENTIONS:
        if generator.random() < share:
            word = re.sub(pattern, replacement, word)
    return word
