"""Sharing a normalization out among the pieces of its original.

A word is in pieces where markup or a line's end interrupts it. Each piece gets the letters that
stand for its own. Words that are merged have a gap between them that often cannot be closed, such
as a line's end, a note or the edge of a word's box. Then the first gets the whole new word.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

from rapidfuzz.distance import Levenshtein

from histnorm.data.spelling import HYPHENS
from histnorm.data.string_folding import fold_for_system
from histnorm.data.tokenizer import BREAK
from histnorm.formats.passages import Decision

SPACE = re.compile(r"\s+")
LINE_GAP = re.compile(r"\s*[\n\r\v\f\x85\u2028\u2029]\s*")
GAP_AFTER_COLON = re.compile(f":?{LINE_GAP.pattern}")  # with which scribes broke words
REST_OF_WORD = re.compile(r"\s*\S*")
CLOSING_MARKS = re.compile(r"[.,;:!?)]+(?!\S)")
Span = tuple[int, int]
Writable = Callable[[int, int], list[Span]]  # the parts of a span that a writer can change


class TextEdit(NamedTuple):
    """New text in place of `start:end`."""

    start: int
    end: int
    text: str

    def shift(self, offset: int) -> "TextEdit":
        return TextEdit(self.start + offset, self.end + offset, self.text)


def take_whole_span(start: int, end: int) -> list[Span]:
    return [(start, end)]


def distribute(
    text: str, decision: Decision, writable: Writable = take_whole_span, limit: int = 0
) -> list[TextEdit]:
    """An edit for each piece, changed or not. Up to `limit`, marks may move with their word."""
    pieces = [piece for run in _find_unbroken_runs(text, decision) for piece in writable(*run)]
    if not pieces:
        return []
    olds = [text[start:end] for start, end in pieces]
    gaps = [text[left[1] : right[0]] for left, right in pairwise(pieces)]
    shares = _divide_at_gaps(decision.original, decision.normalized, olds, gaps)
    edits = [
        TextEdit(start, end, _keep_spaces(old, share))
        for (start, end), old, share in zip(pieces, olds, shares, strict=True)
    ]
    if not any(map(SPACE.search, gaps)):
        return edits
    edits = list(_fit_to_gaps(text, edits, writable))
    return _move_closing_marks(text, edits, writable, limit)


def divide(normalized: str, pieces: Sequence[str]) -> list[str]:
    """Cut a normalization where its original is cut."""
    return _cut(normalized, _find_cuts(normalized, pieces))


def divide_among_words(original: str, normalized: str, words: Sequence[str]) -> list[str]:
    """The same for word boxes that together repeat the original. Merged words go to the first."""
    if len(words) == 1:
        return [normalized]
    gaps = [" " if SPACE.search(original) else ""] * (len(words) - 1)
    return [share.strip() for share in _divide_at_gaps(original, normalized, words, gaps)]


def _find_cuts(normalized: str, pieces: Sequence[str]) -> list[int]:
    if len(pieces) < 2:
        return []
    old_letters = [fold_for_system(letter) for letter in "".join(pieces)]
    new_letters = [fold_for_system(letter) for letter in normalized]
    place = {}
    for step in Levenshtein.opcodes(old_letters, new_letters):
        for at in range(step.src_start, step.src_end):
            place[at] = min(step.dest_start + at - step.src_start, step.dest_end)
    return [place.get(at, len(normalized)) for at in accumulate(map(len, pieces[:-1]))]


def _cut(text: str, cuts: Iterable[int]) -> list[str]:
    return [text[start:end] for start, end in pairwise([0, *cuts, len(text)])]


def _find_unbroken_runs(text: str, decision: Decision) -> list[Span]:
    """What stands between the breaks of a word and the ends of lines."""
    standing = text[decision.start : decision.end]
    runs = []
    gap = LINE_GAP if ":" in decision.original else GAP_AFTER_COLON
    for low, high in _find_spans_between(BREAK.finditer(standing), 0, len(standing)):
        runs += _find_spans_between(gap.finditer(standing, low, high), low, high)
    return [(decision.start + low, decision.start + high) for low, high in runs if low < high]


def _find_spans_between(matches: Iterable[re.Match[str]], start: int, end: int) -> list[Span]:
    edges = [start, *(edge for match in matches for edge in match.span()), end]
    return list(zip(edges[::2], edges[1::2], strict=True))


def _divide_at_gaps(
    original: str, normalized: str, olds: Sequence[str], gaps: list[str]
) -> list[str]:
    # Without a space in the original, a line's end is a break that the printer did not mark.
    is_phrase = bool(SPACE.search(original))
    parts_words = [is_phrase and bool(SPACE.search(gap)) and not BREAK.search(gap) for gap in gaps]
    spaced = [
        f"{old} " if parts else old for old, parts in zip(olds, [*parts_words, False], strict=True)
    ]
    cuts = [
        _find_end_of_word(normalized, cut) if parts else cut
        for cut, parts in zip(_find_cuts(normalized, spaced), parts_words, strict=True)
    ]
    shares = _cut(normalized, accumulate(cuts, max))
    if gaps and gaps[-1] and not parts_words[-1] and not shares[-1] and len(shares[-2]) > 3:
        shares[-2:] = shares[-2][:-2], shares[-2][-2:]  # the word stays broken where it was
    return shares


def _find_end_of_word(text: str, at: int) -> int:
    if text[:at][-1:].isspace() or (at and text[at : at + 1].isspace()):
        return at
    rest = REST_OF_WORD.match(text, at)
    return rest.end() if rest else at


def _keep_spaces(old: str, new: str) -> str:
    """A phrase keeps its own kinds of space."""
    kept = iter(SPACE.findall(old))
    return SPACE.sub(lambda space: next(kept, space[0]), new)


def _fit_to_gaps(text: str, edits: list[TextEdit], writable: Writable) -> Iterator[TextEdit]:
    """A gap with a space in it is space enough, and a hyphen goes if no word runs across it."""
    left = edits[0]
    for index, right in enumerate(edits[1:], 1):
        gap = text[left.end : right.start]
        if not SPACE.search(gap):
            yield left
            left = right
            continue
        rest = "".join(edit.text for edit in edits[index:])
        word_ends = not left.text[-1:].strip() or not rest[:1].strip()
        left = left._replace(text=left.text.rstrip())
        right = right._replace(text=right.text.lstrip())
        if gap[0] in HYPHENS:  # it also serves as a new hyphen at this place: lui-même
            left = left._replace(text=left.text.rstrip(HYPHENS) or left.text)
            right = right._replace(text=right.text.lstrip(HYPHENS) or right.text)
        if rest.strip():  # the words stay apart, and the spaces beside the gap stay too
            left = left._replace(end=left.start + len(text[left.start : left.end].rstrip()))
            right = right._replace(start=right.end - len(text[right.start : right.end].lstrip()))
        yield left
        if word_ends and gap[0] in HYPHENS:
            yield from (TextEdit(*span, "") for span in writable(left.end, left.end + 1))
        left = right
    yield left


def _move_closing_marks(
    text: str, edits: list[TextEdit], writable: Writable, limit: int
) -> list[TextEdit]:
    """A comma after a merged word moves with it, or it would begin the next line."""
    marks = CLOSING_MARKS.match(text, edits[-1].end)
    filled = [index for index, edit in enumerate(edits) if edit.text]
    if not marks or marks.end() > limit or not filled:
        return edits
    last = edits[filled[-1]]
    spans = writable(*marks.span())
    is_writable = sum(end - start for start, end in spans) == len(marks[0])
    if not is_writable or not SPACE.search(text, last.end, marks.start()):
        return edits
    edits[filled[-1]] = last._replace(text=last.text + marks[0])
    return [*edits, *(TextEdit(*span, "") for span in spans)]
