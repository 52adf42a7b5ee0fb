"""How the words of two versions of a text correspond."""

import re
from collections.abc import Iterator, Sequence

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
Link = tuple[slice, slice]


def align_words(original: str, normalized: str) -> list[Pair]:
    """A split or merge has a space on one side. A word with no counterpart is paired with ""."""
    left, right = split_words_and_marks(original), split_words_and_marks(normalized)
    links = align_tokens([word.text for word in left], [word.text for word in right])
    return [Pair(join_words(left[a]), join_words(right[b])) for a, b in links]


def split_words_and_marks(text: str) -> list[Word]:
    """The words, and each mark between them."""
    found, end = [], 0
    for word in [*WHOLE_WORDS.words(text), Word(len(text), len(text), "")]:
        marks = re.finditer(r"\S", text[end : word.start])
        found += [*(Word(end + m.start(), end + m.end(), m[0]) for m in marks), word]
        end = word.end
    return found[:-1]


def join_words(words: Sequence[Word]) -> str:
    return "".join(
        " " * (n > 0 and word.start > words[n - 1].end) + word.text for n, word in enumerate(words)
    )


def align_tokens(left: Sequence[str], right: Sequence[str]) -> Iterator[Link]:
    """Slices of the two sides that belong together, in order."""
    left, right = ([strip_accents(token.lower()) for token in side] for side in (left, right))
    if max(len(left), len(right)) <= MAX_SENTENCE_WORDS and left != right:
        yield from _align_in_band(left, right, 0, 0)
        return
    i = j = 0
    for a, b, size in Levenshtein.editops(left, right).as_matching_blocks():
        if size >= ANCHOR or (a + size == len(left) and b + size == len(right)):
            if min(a - i, b - j) > MAX_SENTENCE_WORDS or abs(a - i - b + j) > MAX_SENTENCE_WORDS:
                raise HistnormError(f"the two texts do not correspond after their word {i:,}")
            yield from _align_in_band(left[i:a], right[j:b], i, j)
            yield from ((slice(a + n, a + n + 1), slice(b + n, b + n + 1)) for n in range(size))
            i, j = a + size, b + size


def _align_in_band(left: Sequence[str], right: Sequence[str], i0: int, j0: int) -> list[Link]:
    """Dynamic programming in a band around the diagonal. The slices start at `i0` and `j0`."""
    gap = len(right) - len(left)
    spans = [
        [_list_runs_ending_at(side, end) for end in range(len(side) + 1)] for side in (left, right)
    ]
    best: dict[tuple[int, int], tuple[float, tuple[int, int]]] = {(0, 0): (0.0, (0, 0))}
    for i, ours in enumerate(spans[0]):
        low, high = max(0, i + min(0, gap) - SLACK), min(len(right), i + max(0, gap) + SLACK)
        for j in range(low, high + 1):
            theirs = spans[1][j]
            options = [
                (before[0] + price + Levenshtein.distance(ours[a], theirs[b]), (a, b))
                for (a, b), price in MOVES.items()
                if a in ours and b in theirs and (before := best.get((i - a, j - b)))
            ]
            if options:
                best[i, j] = min(options)
    links, i, j = [], len(left), len(right)
    while i or j:
        a, b = best[i, j][1]
        links.append((slice(i0 + i - a, i0 + i), slice(j0 + j - b, j0 + j)))
        i, j = i - a, j - b
    return links[::-1]


def _list_runs_ending_at(tokens: Sequence[str], end: int) -> dict[int, str]:
    """The runs that end here, by length. Punctuation may join words, as in "très-bien"."""
    return {
        size: "".join(tokens[end - size : end])
        for size in range(min(3, end) + 1)
        if size < 2 or all(any(map(str.isalnum, tokens[at])) for at in (end - size, end - 1))
    }
