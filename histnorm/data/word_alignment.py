"""How the words of two versions of a text correspond."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from rapidfuzz.distance import Levenshtein

from histnorm.data.pairs import Pair
from histnorm.data.string_folding import strip_accents
from histnorm.data.tokenizer import Tokenizer, Word
from histnorm.errors import HistnormError

MAX_SENTENCE_WORDS = 1000
# Words taken from each side, and the price of doing so on top of their edit distance.
MOVES = {(1, 1): 0.0, (1, 2): 0.8, (2, 1): 0.8, (1, 3): 1.6, (3, 1): 1.6, (1, 0): 0.7, (0, 1): 0.7}
SLACK = 6  # words by which the two sides may drift apart, beyond their difference in length
ANCHOR = 3  # a long text is aligned piece by piece, between this many equal words in a row
WHOLE_WORDS = Tokenizer(elisions=False)
MARK = re.compile(r"\S")
Link = tuple[slice, slice]


def align_words(original: str, normalized: str) -> list[Pair]:
    """A split or merge has a space on one side. A word with no counterpart is paired with ""."""
    left = split_words_and_marks(original)
    right = split_words_and_marks(normalized)
    links = align_tokens([word.text for word in left], [word.text for word in right])
    return [Pair(join_words(left[old]), join_words(right[new])) for old, new in links]


def split_words_and_marks(text: str) -> list[Word]:
    """Each mark between the words is a token of its own."""
    tokens: list[Word] = []
    end = 0
    for word in WHOLE_WORDS.words(text):
        tokens += _find_marks(text, end, word.start)
        tokens.append(word)
        end = word.end
    return [*tokens, *_find_marks(text, end, len(text))]


def join_words(words: Sequence[Word]) -> str:
    """With a space wherever something stood between two of them."""
    text = words[0].text if words else ""
    for previous, word in pairwise(words):
        text += f" {word.text}" if word.start > previous.end else word.text
    return text


def align_tokens(left: Sequence[str], right: Sequence[str]) -> Iterator[Link]:
    """Slices of the two sides that belong together, in order."""
    left = [strip_accents(token.lower()) for token in left]
    right = [strip_accents(token.lower()) for token in right]
    if max(len(left), len(right)) <= MAX_SENTENCE_WORDS and left != right:
        yield from _align_in_band(left, right, 0, 0)
        return
    i = 0  # the tokens on the left that are aligned
    j = 0  # and on the right
    for a, b, size in Levenshtein.editops(left, right).as_matching_blocks():
        is_last = a + size == len(left) and b + size == len(right)
        if size < ANCHOR and not is_last:
            continue
        shorter, longer = sorted([a - i, b - j])
        if shorter > MAX_SENTENCE_WORDS or longer - shorter > MAX_SENTENCE_WORDS:
            raise HistnormError(f"the two texts do not correspond after their word {i:,}")
        yield from _align_in_band(left[i:a], right[j:b], i, j)
        for n in range(size):
            yield slice(a + n, a + n + 1), slice(b + n, b + n + 1)
        i = a + size
        j = b + size


def _find_marks(text: str, start: int, end: int) -> list[Word]:
    return [Word(*mark.span(), mark[0]) for mark in MARK.finditer(text, start, end)]


def _align_in_band(left: Sequence[str], right: Sequence[str], i0: int, j0: int) -> list[Link]:
    """Dynamic programming in a band around the diagonal. The slices start at `i0` and `j0`."""
    surplus = len(right) - len(left)
    left_runs = [_list_runs_ending_at(left, end) for end in range(len(left) + 1)]
    right_runs = [_list_runs_ending_at(right, end) for end in range(len(right) + 1)]
    # For the first i and j tokens: the least cost, and the move that ends there.
    costs = {(0, 0): 0.0}
    moves = {}
    for i, ours in enumerate(left_runs):
        low = max(0, i + min(0, surplus) - SLACK)
        high = min(len(right), i + max(0, surplus) + SLACK)
        for j in range(low, high + 1):
            theirs = right_runs[j]
            options = [
                (costs[i - a, j - b] + price + Levenshtein.distance(ours[a], theirs[b]), (a, b))
                for (a, b), price in MOVES.items()
                if a in ours and b in theirs and (i - a, j - b) in costs
            ]
            if options:
                costs[i, j], moves[i, j] = min(options)

    links = []
    i = len(left)
    j = len(right)
    while i or j:
        a, b = moves[i, j]
        links.append((slice(i0 + i - a, i0 + i), slice(j0 + j - b, j0 + j)))
        i -= a
        j -= b
    return links[::-1]


def _list_runs_ending_at(tokens: Sequence[str], end: int) -> dict[int, str]:
    """The runs that end here, by length. Punctuation may join words, as in "très-bien"."""
    return {
        size: "".join(tokens[end - size : end])
        for size in range(min(3, end) + 1)
        if size < 2 or all(any(map(str.isalnum, tokens[at])) for at in (end - size, end - 1))
    }
