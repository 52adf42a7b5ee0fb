"""Finding a place again after its file was edited or renamed. In doubt, it is lost."""

from bisect import bisect_left
from collections.abc import Callable, Mapping
from functools import cache
from typing import NamedTuple

from histnorm.review.annotations import Annotation, Position
from histnorm.review.text import Document, ReviewText

LEAST_CONTEXT = 24  # characters that must match besides the word
SAMPLES = 20  # stretches of that length, by which an edited file is recognized
ALIKE = 0.5  # more than this share of them must still be there
EDGE = "\0"  # stands for the start and the end of a text, which are context too


class _Bare(NamedTuple):
    """A text's letters and digits, and the offset of each."""

    letters: str
    offsets: list[int]


class Locator:
    """Moves positions into today's text.

    `letters_of` gives an earlier version of a document, and `first_names` has the name under which
    each version was first seen.
    """

    def __init__(
        self, text: ReviewText, letters_of: Callable[[str], str], first_names: Mapping[str, str]
    ) -> None:
        self.text = text
        self._letters = {document.name: text.letters(document) for document in text.documents}
        self._by_version = {document.version: document for document in text.documents}
        self._first_names = first_names
        self._earlier = cache(letters_of)
        self._bare = cache(_strip_marks)
        self._document = cache(self._find_document)

    def locate(self, annotation: Annotation) -> Annotation:
        if annotation.position:
            return annotation._replace(position=self.move(annotation.position))
        _, protection = self.text.make_key(annotation.original, annotation.protection)
        return annotation._replace(protection=protection)

    def move(self, position: Position) -> Position:
        """A lost position keeps its old version, and so matches no place."""
        document = self._document(position.document, position.version)
        if not document:
            return position
        if document.version == position.version:
            return position._replace(document=document.name)
        old = self._earlier(position.version)
        new = self._letters[document.name]
        start = relocate(old, new, position.start, position.end)
        if start is not None:
            end = start + position.end - position.start
            return Position(document.name, document.version, start, end)
        found = _relocate_without_marks(self._bare(old), self._bare(new), position)
        if found:
            return Position(document.name, document.version, *found)
        return position._replace(document=document.name)

    def _find_document(self, name: str, version: str) -> Document | None:
        """The text counts for more than the name, since files get renumbered."""
        namesake = self.text.by_name.get(name)
        if namesake and namesake.version == version:
            return namesake
        old = self._earlier(version)
        step = max(LEAST_CONTEXT, len(old) // SAMPLES)
        samples = [old[at : at + LEAST_CONTEXT] for at in range(0, len(old), step)]

        def measure_likeness(document: Document) -> float:
            letters = self._letters[document.name]
            return sum(sample in letters for sample in samples) / max(1, len(samples))

        # An edited file goes before a backup that still has its old text.
        was_edited = namesake and self._first_names[namesake.version] == name
        if namesake and was_edited and measure_likeness(namesake) > ALIKE:
            return namesake
        if version in self._by_version:
            return self._by_version[version]
        closest = max(self.text.documents, key=measure_likeness)
        return closest if measure_likeness(closest) > ALIKE else namesake


def relocate(old: str, new: str, start: int, end: int) -> int | None:
    """Where `old[start:end]` starts in `new`.

    Its context must occur just once in each text. If an edit is so near that only the context on
    one side is left, the other side must not point elsewhere.
    """
    half = LEAST_CONTEXT // 2
    found = _match_context(old, new, start, end, left=half, right=half)
    if found:
        return found[0] if len(found) == 1 else None
    old = EDGE + old + EDGE
    new = EDGE + new + EDGE
    start += len(EDGE)
    end += len(EDGE)
    if start > LEAST_CONTEXT:
        found += _match_context(old, new, start, end, left=LEAST_CONTEXT, right=0)
    if len(old) - end > LEAST_CONTEXT:
        found += _match_context(old, new, start, end, left=0, right=LEAST_CONTEXT)
    return found[0] - len(EDGE) if len(set(found)) == 1 else None


def _strip_marks(text: str) -> _Bare:
    offsets = [at for at, character in enumerate(text) if character.isalnum()]
    return _Bare("".join(text[at] for at in offsets), offsets)


def _relocate_without_marks(old: _Bare, new: _Bare, position: Position) -> tuple[int, int] | None:
    """For a word between two changes of punctuation, or with one inside it."""
    first = bisect_left(old.offsets, position.start)
    stop = bisect_left(old.offsets, position.end)
    found = relocate(old.letters, new.letters, first, stop) if first < stop else None
    if found is None:
        return None
    marks_before = old.offsets[first] - position.start
    marks_after = position.end - old.offsets[stop - 1]
    last = found + (stop - first) - 1
    return new.offsets[found] - marks_before, new.offsets[last] + marks_after


def _match_context(old: str, new: str, start: int, end: int, left: int, right: int) -> list[int]:
    """Where the word starts in `new`, with so many characters of context on its left and right.

    The context doubles until it is unique in both texts. Two matches mean that it never was.
    """
    while True:
        low = max(0, start - left)
        high = min(len(old), end + right)
        context = old[low:high]
        found = [at + start - low for at in _find_first_two(new, context)]
        is_unique = len(found) == 1 and len(_find_first_two(old, context)) == 1
        can_grow = (left > 0 and low > 0) or (right > 0 and high < len(old))
        if not found or is_unique or not can_grow:
            return found
        left *= 2
        right *= 2


def _find_first_two(text: str, part: str) -> list[int]:
    first = text.find(part)
    if first < 0:
        return []
    second = text.find(part, first + 1)
    return [first] if second < 0 else [first, second]
