"""A word's superscript letters reach the normalizer after a caret, as in y^e, from any format.

The caret is the reader's own, so no writer lets it through.
"""

from collections.abc import Iterable, Iterator, Sequence

import regex

from histnorm.data.spelling import WORD_END
from histnorm.formats.passages import CARET, Segment
from histnorm.formats.structure import SUPERSCRIPT

ENDS_IN_WORD = regex.compile(r"[\p{L}\p{M}\p{Co}][.:]?\Z")  # scribes also wrote w.^th and w:^th
LONE_LETTER = regex.compile(r"(?<!\S)\p{L}\Z")
# Letters such as ᵉ are raised by themselves, and need no caret.
LETTERS = regex.compile(r"(?!\p{dt=Super})[\p{L}\p{Co}][\p{L}\p{M}\p{Co}]*")


def make_joint(before: Sequence[Segment], segment: Segment) -> Segment | None:
    """A caret before a word's raised letters, or a word's end after the mark of a note.

    It has no place in the source. `before` ends with the last segments that have text.
    """
    letters = LETTERS.match(segment.text)
    if not (before and letters) or segment.token or before[-1].space:
        return None
    previous = before[-1]
    joint = segment._replace(place=None, space="", pair=None, abbreviation="")
    if _is_raised(segment) and not _is_raised(previous):
        follows_word = ENDS_IN_WORD.search(previous.text[-2:])
        return joint._replace(text=CARET, raised=(letters[0],)) if follows_word else None
    if _is_raised(previous) and not _is_raised(segment):
        text = "".join(near.text[-3:] + near.space for near in before[-2:])
        is_note_mark = len(previous.text) == 1 and LONE_LETTER.search(text)
        return joint._replace(text=WORD_END) if is_note_mark else None
    return None


def insert_carets(segments: Iterable[Segment | None]) -> Iterator[Segment | None]:
    before: list[Segment] = []
    for segment in segments:
        if segment and before and (segment.style.emphasis or before[-1].style.emphasis):
            joint = make_joint(before, segment)
            if joint:
                yield joint
        yield segment
        if not segment:
            before = []
        elif segment.text:
            before = [*before[-1:], segment]


def _is_raised(segment: Segment) -> bool:
    return SUPERSCRIPT in segment.style.emphasis


def find_raised_spans(word: str, runs: Sequence[str]) -> list[tuple[int, int]]:
    """Where the runs stand in the word once its carets are gone."""
    spans = []
    start = 0
    for before, run in zip(word.split(CARET)[:-1], runs, strict=False):
        start += len(before)
        spans.append((start, start + len(run)))
    return spans
