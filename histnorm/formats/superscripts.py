"""A word's superscript letters reach the normalizer after a caret, as in y^e, from any format.

The caret is the reader's own, so no writer lets it through.
"""

from collections.abc import Iterable, Iterator, Sequence

import regex

from histnorm.formats.passages import CARET, Segment
from histnorm.formats.structure import SUPERSCRIPT

ENDS_IN_WORD = regex.compile(r"[\p{L}\p{M}\p{Co}][.:]?\Z")  # scribes also wrote w.^th and w:^th
# Letters such as ᵉ are raised by themselves, and need no caret.
LETTERS = regex.compile(r"(?!\p{dt=Super})[\p{L}\p{Co}][\p{L}\p{M}\p{Co}]*")


def make_caret(previous: Segment, segment: Segment) -> Segment | None:
    """It has no place in the source."""
    if SUPERSCRIPT not in segment.style.emphasis or SUPERSCRIPT in previous.style.emphasis:
        return None
    letters = LETTERS.match(segment.text)
    follows_word = not previous.space and ENDS_IN_WORD.search(previous.text[-2:])
    if not (letters and follows_word) or segment.token:
        return None
    return segment._replace(
        text=CARET, place=None, space="", pair=None, abbreviation="", raised=(letters[0],)
    )


def insert_carets(segments: Iterable[Segment | None]) -> Iterator[Segment | None]:
    previous = None
    for segment in segments:
        if previous and segment and segment.style.emphasis:
            caret = make_caret(previous, segment)
            if caret:
                yield caret
        yield segment
        if not segment or segment.text:
            previous = segment


def find_raised_spans(word: str, runs: Sequence[str]) -> list[tuple[int, int]]:
    """Where the runs stand in the word once its carets are gone."""
    spans = []
    start = 0
    for before, run in zip(word.split(CARET)[:-1], runs, strict=False):
        start += len(before)
        spans.append((start, start + len(run)))
    return spans
