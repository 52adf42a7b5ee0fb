"""What an editor decided, and which of it is in force. A `Decision` is the model's."""

import secrets
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable
from datetime import UTC, datetime
from typing import NamedTuple

import regex

from histnorm.data.spelling import system_form
from histnorm.errors import HistnormError
from histnorm.normalizer.casing import is_in_capitals, with_case_of

MAX_ANSWER_LENGTH = 200
NOT_TEXT = regex.compile(r"[\p{Cc}\p{Cs}\p{Noncharacter_Code_Point}]")


class Place(NamedTuple):
    """Offsets count a document's characters but for whitespace, in the version named `text`."""

    document: str
    text: str
    start: int
    end: int


class Trial(NamedTuple):
    """How the model did on a word that the queue chose. The estimate of accuracy rests on these."""

    confidence: float
    agreed: float  # the share of the places at which it had the editor's answer
    places: int
    at_random: bool


class Verdict(NamedTuple):
    """It holds at `place`, or else wherever the word stands under the same protection (`guard`).

    It is never edited. A later one `replaces` it, or its `act` is withdrawn.
    """

    id: str
    act: str  # shared by the verdicts that one key press made
    time: str
    editor: str
    original: str
    normalized: str
    place: Place | None = None
    guard: str = ""
    replaces: tuple[str, ...] = ()
    trial: Trial | None = None

    def answer_for(self, word: str) -> str:
        """For the same word in any case. Capitals that the editor added are kept."""
        if word == self.original:
            return self.normalized
        if self.normalized == self.original:
            return word
        lowered = self.normalized.lower()
        if with_case_of(self.original, lowered) == self.normalized or is_in_capitals(word):
            return with_case_of(word, lowered)
        return with_case_of(word, self.normalized)

    def agrees_with(self, other: "Verdict") -> bool:
        return self.place == other.place and self.answer_for(other.original) == other.normalized

    @property
    def key(self) -> tuple[str, str]:
        return system_form(self.original), self.guard


def new_verdict(editor: str, original: str, normalized: str) -> Verdict:
    """For all places, and an act of its own."""
    id, now = secrets.token_hex(8), datetime.now(UTC).isoformat(timespec="seconds")
    return Verdict(id, id, now, editor, original, normalized)


class Change(NamedTuple):
    """The verdicts that came into force, and those that went out of it."""

    gained: list[Verdict]
    lost: list[Verdict]


class Log:
    """All verdicts in the order of their arrival. Which are in force does not depend on that
    order, so two logs are merged by putting them together."""

    def __init__(self, verdicts: Iterable[Verdict] = (), withdrawn: Iterable[str] = ()) -> None:
        self.verdicts, self.trials = list[Verdict](), list[Verdict]()
        self.numbers: dict[str, int] = {}
        self.acts: dict[str, list[Verdict]] = defaultdict(list)
        self.withdrawn, self._replaced = set(withdrawn), Counter[str]()
        self.add(list(verdicts))

    @property
    def extent(self) -> tuple[int, int]:
        """It grows with every change."""
        return len(self.verdicts), len(self.withdrawn)

    def holds(self, verdict: Verdict) -> bool:
        return (
            verdict.id in self.numbers
            and verdict.act not in self.withdrawn
            and not self._replaced[verdict.id]
        )

    def in_force(self) -> list[Verdict]:
        return list(filter(self.holds, self.verdicts))

    def add(self, verdicts: list[Verdict]) -> Change:
        before = self._holding(verdicts)
        for verdict in verdicts:
            self.numbers[verdict.id] = len(self.verdicts)
            self.verdicts.append(verdict)
            self.trials += [verdict] if verdict.trial else []
            self.acts[verdict.act].append(verdict)
            self._replaced.update(() if verdict.act in self.withdrawn else verdict.replaces)
        return _change(before, self._holding(verdicts))

    def withdraw(self, act: str) -> Change:
        """What the act replaced holds again."""
        verdicts = [] if act in self.withdrawn else self.acts[act]
        before = self._holding(verdicts)
        self.withdrawn.add(act)
        self._replaced.subtract(id for verdict in verdicts for id in verdict.replaces)
        return _change(before, self._holding(verdicts))

    def _holding(self, verdicts: list[Verdict]) -> dict[str, Verdict]:
        """Those in force, of these and of the ones that they replace."""
        ids = (id for verdict in verdicts for id in (*verdict.replaces, verdict.id))
        known = (self.verdicts[self.numbers[id]] for id in ids if id in self.numbers)
        return {verdict.id: verdict for verdict in known if self.holds(verdict)}


def _change(before: dict[str, Verdict], after: dict[str, Verdict]) -> Change:
    return Change(
        [verdict for id, verdict in after.items() if id not in before],
        [verdict for id, verdict in before.items() if id not in after],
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
    if found := NOT_TEXT.search(answer):
        raise HistnormError(f"an answer cannot hold the character U+{ord(found[0]):04X}")
    return answer
