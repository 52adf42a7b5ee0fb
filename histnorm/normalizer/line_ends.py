"""Early printers often broke a word at a line's end without a hyphen. This finds such words."""

from collections.abc import Callable
from itertools import pairwise

from rapidfuzz.distance import Levenshtein

from histnorm.data.lexicon import Lexicon
from histnorm.data.spelling import plain_letters, system_form
from histnorm.data.tokenizer import Word
from histnorm.formats.passages import PRINTED_LINE_END, Passage
from histnorm.systems.base import Ranking, Sentences

UNMARKED_BREAK = 0.01  # the prior of such a break; low, since a wrong join costs more than a miss
PER_EDIT = 0.03  # how much less likely each changed letter makes a normalization
UNKNOWN_WORD = 1e-8  # the frequency of a half that the lexicon lacks


def rejoined(
    passage: Passage,
    words: list[Word],
    predict: Callable[[Sentences, int], list[Ranking]],
    lexicon: Lexicon,
) -> list[Word]:
    """Two words around a printed line's end become one if that is far more probable.

    A spelling is as probable as its normalization is frequent, less what it takes to get there.
    """
    segments = zip(passage.segments, passage.starts, strict=False)
    line_ends = {start for segment, start in segments if segment is PRINTED_LINE_END}
    if not line_ends or not lexicon.words:
        return words
    halves = [
        (left, right)
        for left, right in pairwise(words)
        if right.start - 1 in line_ends
        and passage.text[left.end : right.start].isspace()
        and right.text[0].islower()
        and plain_letters(left.text + right.text).isalpha()
    ]
    forms = [system_form(w) for a, b in halves for w in (a.text, b.text, a.text + b.text)]
    best = [ranking[0].word for ranking in predict([[form] for form in forms], 1)]
    chances = [
        float(lexicon.frequencies[index] if index >= 0 else 0)
        * PER_EDIT ** Levenshtein.distance(plain_letters(form), plain_letters(word))
        for form, word, index in zip(forms, best, lexicon.find(best), strict=True)
    ]
    by_start = {word.start: word for word in words}
    for n, (left, right) in enumerate(halves):
        first, second, whole = chances[3 * n : 3 * n + 3]
        apart = max(first, UNKNOWN_WORD) * max(second, UNKNOWN_WORD)
        if whole * UNMARKED_BREAK > apart and left.start in by_start:
            by_start[left.start] = Word(left.start, right.end, left.text + right.text)
            del by_start[right.start]
    return list(by_start.values())
