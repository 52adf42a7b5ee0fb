"""What a word is, and how the words of two versions of a sentence correspond."""

import regex
from rapidfuzz.distance import Levenshtein

from histnorm.data.alignment import base_letter
from histnorm.data.pairs import Pair

# Private-use characters are letters in medievalists' fonts.
LETTERS = r"\p{L}\p{M}\p{N}\p{Co}"
WORD = regex.compile(rf"[{LETTERS}]+(?:['’][{LETTERS}]+)*")
TOKEN = regex.compile(rf"{WORD.pattern}|\S")
MAX_SENTENCE_WORDS = 1000
# Words taken from each side, and the price of doing so on top of their edit distance.
MOVES = {(1, 1): 0.0, (1, 2): 0.8, (2, 1): 0.8, (1, 3): 1.6, (3, 1): 1.6, (1, 0): 0.7, (0, 1): 0.7}
SLACK = 6  # words by which the two sides may drift apart, beyond their difference in length


def align_words(original: str, normalized: str) -> list[Pair]:
    """A split or merge has a space on one side. A word with no counterpart is paired with ""."""
    sides = [list(TOKEN.finditer(text)) for text in (original, normalized)]
    left, right = ([base_letter(token[0].lower()) for token in side] for side in sides)
    gap = len(right) - len(left)
    best: dict[tuple[int, int], tuple[float, tuple[int, int]]] = {(0, 0): (0.0, (0, 0))}
    for i in range(len(left) + 1):
        low, high = max(0, i + min(0, gap) - SLACK), min(len(right), i + max(0, gap) + SLACK)
        for j in range(low, high + 1):
            options = [
                (
                    best[i - a, j - b][0] + price + _distance(left[i - a : i], right[j - b : j]),
                    (a, b),
                )
                for (a, b), price in MOVES.items()
                if (i - a, j - b) in best
            ]
            if options:
                best[i, j] = min(options)
    pairs, i, j = [], len(left), len(right)
    while i or j:
        a, b = best[i, j][1]
        pairs.append(Pair(_text(sides[0][i - a : i]), _text(sides[1][j - b : j])))
        i, j = i - a, j - b
    return pairs[::-1]


def _distance(left: list[str], right: list[str]) -> float:
    for side in (left, right):
        if len(side) > 1 and not (side[0][:1].isalnum() and side[-1][:1].isalnum()):
            return float("inf")  # punctuation joins words, as in "très-bien", but does not end them
    return Levenshtein.distance("".join(left), "".join(right))


def _text(tokens: list[regex.Match[str]]) -> str:
    return (
        " ".join(tokens[0].string[tokens[0].start() : tokens[-1].end()].split()) if tokens else ""
    )
