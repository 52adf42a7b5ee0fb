"""Runs of words that may be one word. The system decides whether they are."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from histnorm.data.string_folding import strip_accents
from histnorm.data.tokenizer import Tokenizer, Word
from histnorm.formats.passages import Passage


class Run(NamedTuple):
    """So many words, from the `first` on, taken as `whole`."""

    first: int
    length: int
    whole: Word
    at_line_end: bool


def find_runs(passage: Passage, words: list[Word], phrases: Tokenizer) -> Iterator[Run]:
    """The phrases that the pairs have, and words that a line's end may have broken."""
    for first, length, whole in phrases.find_known(passage.text, words):
        touched = passage.touched(whole.start, whole.end)
        if not any(passage.segments[index].token for index in touched):
            yield Run(first, length, whole, at_line_end=False)
    breaks = passage.find_possible_breaks()
    for first, (left, right) in enumerate(pairwise(words) if breaks else ()):
        if (
            breaks.get(left.end) == right.start
            and right.text[0].islower()
            and strip_accents(left.text + right.text).isalpha()
        ):
            whole = Word(left.start, right.end, left.text + right.text)
            yield Run(first, 2, whole, at_line_end=True)
