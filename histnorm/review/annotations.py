"""What an editor decided. The page calls it a decision; in code, a `Decision` is the model's."""

import secrets
import unicodedata
from datetime import UTC, datetime
from typing import NamedTuple

import regex

from histnorm.data.string_folding import fold_for_system
from histnorm.errors import HistnormError
from histnorm.normalizer.case_transfer import is_in_capitals, with_case_of

MAX_ANSWER_LENGTH = 200
NOT_TEXT = regex.compile(r"[\p{Cc}\p{Cs}\p{Noncharacter_Code_Point}]")


class Position(NamedTuple):
    """A place in one version of a document. Offsets count all characters but whitespace."""

    document: str
    version: str
    start: int
    end: int


class Author(NamedTuple):
    """`origin` stands for a project or sheet. It tells apart two people with one login name."""

    name: str
    origin: str = ""

    def is_same(self, other: "Author") -> bool:
        """Projects of format 1 recorded no origin."""
        unknown = not (self.origin and other.origin)
        return self.name == other.name and (unknown or self.origin == other.origin)


class Observation(NamedTuple):
    """How the model did on a word that the queue chose. The estimate of accuracy rests on these."""

    confidence: float
    agreed: float  # the share of the places at which it had the editor's answer
    places: int
    at_random: bool


class Annotation(NamedTuple):
    """It holds at its `position`, or else wherever the word stands under the same `protection`.

    It is never edited, but a later one may name its id. Under `replaces`, that ends it everywhere.
    Under `overrules`, it gives way only where the two meet, as an answer for all places does to an
    answer for one of them.
    """

    id: str
    transaction: str  # shared by the annotations that one key press made
    time: str
    author: Author
    original: str
    normalized: str
    position: Position | None = None
    protection: str = ""
    replaces: tuple[str, ...] = ()
    overrules: tuple[str, ...] = ()
    observation: Observation | None = None

    def answer_for(self, word: str) -> str:
        """For the same word in any case. Capitals that the editor added are kept."""
        if word == self.original:
            return self.normalized
        if self.normalized == self.original:
            return word
        lowered = self.normalized.lower()
        follows_case = with_case_of(self.original, lowered) == self.normalized
        if follows_case or is_in_capitals(word):
            return with_case_of(word, lowered)
        return with_case_of(word, self.normalized)

    @property
    def key(self) -> tuple[str, str]:
        return fold_for_system(self.original), self.protection


def annotate(author: Author, original: str, answer: str | None) -> Annotation:
    """A new annotation for all places, in a transaction of its own. None stands for unchanged."""
    id = secrets.token_hex(8)
    now = datetime.now(UTC).isoformat(timespec="seconds")
    normalized = clean_answer(answer, original)
    return Annotation(
        id=id, transaction=id, time=now, author=author, original=original, normalized=normalized
    )


def clean_answer(typed: str | None, original: str) -> str:
    """Fit for any format's writer. None, or what only looks like the original, becomes it."""
    if typed is None:
        return original
    answer = unicodedata.normalize("NFC", " ".join(typed.split()))
    if answer == unicodedata.normalize("NFC", " ".join(original.split())):
        return original
    if not answer:
        raise HistnormError("an answer cannot be empty")
    if len(answer) > MAX_ANSWER_LENGTH:
        raise HistnormError(f"an answer has at most {MAX_ANSWER_LENGTH} characters")
    forbidden = NOT_TEXT.search(answer)
    if forbidden:
        raise HistnormError(f"an answer cannot hold the character U+{ord(forbidden[0]):04X}")
    return answer
