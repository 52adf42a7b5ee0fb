"""What a model makes of each word of the text."""

from collections.abc import Iterable

import numpy as np

from histnorm.formats.passages import Decided, Decision
from histnorm.formats.reasons import Reason
from histnorm.review.text import ReviewText, StringTable, extract_text

CANDIDATES = 5
DOUBT_LEVELS = (0.5, 0.8)  # of confidence, below which a word is shaded more and less


class Suggestions:
    """For each word, the model's candidates with their confidences, and its reason.

    `choices` and `reasons` are numbers in `strings`. `confidence` is the best candidate's.
    """

    def __init__(
        self, text: ReviewText, decided: Iterable[Decided], first: "Suggestions | None" = None
    ) -> None:
        """Where a refitted model cuts the words otherwise, the `first` model's suggestions stay."""
        by_offsets = _index_by_offsets(decided)
        self.strings = StringTable()
        self.choices = np.full((len(text), CANDIDATES), -1, np.int32)
        self.confidences = np.zeros((len(text), CANDIDATES), np.float32)
        self.reasons = np.zeros(len(text), np.int32)
        self.only_expanded = np.zeros(len(text), bool)
        for word, offsets in enumerate(zip(text.starts.tolist(), text.ends.tolist(), strict=True)):
            decision = by_offsets.get(offsets)
            if not decision:
                original = text.original(word)
                untaught = Decision(*offsets, original, original, 0.0, Reason.UNTAUGHT_SIGN)
                decision = first.fill_in(word, untaught) if first else untaught
            self._store(word, decision)
        self.confidence = self.confidences[:, 0].astype(float)

    def best(self, word: int) -> str:
        return self.strings[self.choices[word, 0]]

    def all_best(self) -> np.ndarray:
        return np.array(self.strings.strings, object)[self.choices[:, 0]]

    def reason(self, word: int) -> str:
        return self.strings[self.reasons[word]]

    def candidates(self, word: int) -> list[tuple[str, float]]:
        ranked = zip(self.choices[word].tolist(), self.confidences[word].tolist(), strict=True)
        return [(self.strings[choice], confidence) for choice, confidence in ranked if choice >= 0]

    def fill_in(self, word: int, unchanged: Decision) -> Decision:
        """The model's decision on a word, at the offsets of the given one."""
        (best, confidence), *others = self.candidates(word)
        return unchanged._replace(
            normalized=best,
            confidence=confidence,
            reason=self.reason(word),
            alternatives=tuple(others),
            only_expanded=bool(self.only_expanded[word]),
        )

    def _store(self, word: int, decision: Decision) -> None:
        ranked = [(decision.normalized.rstrip(), decision.confidence), *decision.alternatives]
        for rank, (candidate, confidence) in enumerate(ranked[:CANDIDATES]):
            self.choices[word, rank] = self.strings.number(candidate)
            self.confidences[word, rank] = confidence
        self.reasons[word] = self.strings.number(decision.reason)
        self.only_expanded[word] = decision.only_expanded


def _index_by_offsets(decided: Iterable[Decided]) -> dict[tuple[int, int], Decision]:
    found = {}
    offset = 0
    for passage, decisions in decided:
        shift = offset - passage.start
        for decision in decisions:
            found[decision.start + shift, decision.end + shift] = decision
        offset += len(extract_text(passage))
    return found
