"""From a word's ranking to what is written: what the user asks for, and what protection admits."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

from histnorm.data.arguments import as_strings, require, require_count, require_share
from histnorm.data.spelling import REMEMBERED_WORDS
from histnorm.data.string_folding import strip_accents
from histnorm.data.tokenizer import Word
from histnorm.formats.passages import Decision
from histnorm.formats.reasons import Reason
from histnorm.formats.rewriting import fit_to_neighbours
from histnorm.normalizer.protection import ABBREVIATION, Guard
from histnorm.normalizer.word_forms import WordForms
from histnorm.systems.base import Ranking
from histnorm.systems.text import Cue


@dataclass(frozen=True)
class Policy:
    """What the user asks for. A word stays unchanged if the confidence is below `threshold`."""

    alternatives: int = 0
    threshold: float = 0.0
    exceptions: Mapping[str, str] = field(default_factory=dict)
    keep_abbreviations: bool = False

    def __post_init__(self) -> None:
        require_count(self.alternatives, "alternatives")
        require_share(self.threshold, "threshold")
        require(hasattr(self.exceptions, "items"), "exceptions", "a mapping", self.exceptions)
        as_strings([word for pair in self.exceptions.items() for word in pair], "exceptions")
        is_switch = isinstance(self.keep_abbreviations, bool)
        require(is_switch, "keep_abbreviations", "true or false", self.keep_abbreviations)


class WordType(NamedTuple):
    """What is known of a word wherever it stands."""

    exception: str | None
    guard: Guard | None
    form: str  # as the system sees it
    unexplained: frozenset[str]  # characters that neither the pairs nor the lore have
    has_sign: bool  # of abbreviation
    depends_on_place: bool


class Question(NamedTuple):
    """A word that waits for the system's ranking."""

    word: Word
    type: WordType
    guard: Guard | None


class Decider:
    """Takes the first candidate that is admitted. Leaving the word unchanged always is."""

    def __init__(self, word_forms: WordForms, policy: Policy) -> None:
        self._is_expansion = lru_cache(REMEMBERED_WORDS)(word_forms.abbreviations.is_expansion)
        self._only_expands = lru_cache(REMEMBERED_WORDS)(word_forms.abbreviations.only_expands)
        self._policy = policy
        self._reason = Reason.MODEL if word_forms.changes_words else Reason.IDENTITY
        self._write = lru_cache(REMEMBERED_WORDS)(word_forms.write)

    def needs_all_candidates(self, question: Question) -> bool:
        policy = self._policy
        may_refuse_best = question.guard or question.type.unexplained or policy.threshold
        return bool(may_refuse_best or policy.alternatives)

    def decide(self, text: str, question: Question, ranking: Ranking, kept: Cue | None) -> Decision:
        """`kept` is the cue for which the system leaves the word alone, if there is one."""
        start, end, letters = question.word
        form = question.type.form
        reason: str = self._reason
        if question.guard or question.type.unexplained:
            ranking, reason = self._admit(question, ranking)
        best, confidence = ranking[0] if ranking else (form, 0.0)
        if kept == Cue.CAPITAL:
            reason = Reason.NAME
        elif kept:
            reason = (question.guard or ABBREVIATION).reason
            return Decision(start, end, letters, letters, confidence, reason)
        is_expansion = question.type.has_sign and self._is_expansion(form, best)
        if is_expansion and self._policy.keep_abbreviations:
            return Decision(start, end, letters, letters, 1.0, Reason.ABBREVIATION)
        normalized = letters
        if confidence and confidence >= self._policy.threshold:
            normalized = self._write(letters, best)
        elif best != form:
            reason = Reason.BELOW_THRESHOLD
            confidence = dict(ranking).get(form, 0.0)
        if best != form and normalized != letters:
            normalized = fit_to_neighbours(text, question.word, normalized)
            reason = Reason.EXPANDED if is_expansion else Reason.MODEL
        others = (
            self._alternatives(letters, normalized, ranking) if self._policy.alternatives else ()
        )
        only_expanded = reason == Reason.EXPANDED and self._only_expands(form, best)
        return Decision(start, end, letters, normalized, confidence, reason, others, only_expanded)

    def _admit(self, question: Question, ranking: Ranking) -> tuple[Ranking, str]:
        form = question.type.form
        guard = question.guard
        ranking = [c for c in ranking if question.type.unexplained.issubset(c.word)]
        if guard and ranking and not guard.admits(form, ranking[0].word):
            # The next best would be a guess as well.
            return [
                c for c in ranking if strip_accents(c.word) == strip_accents(form)
            ], guard.reason
        return ranking, self._reason

    def _alternatives(
        self, letters: str, normalized: str, ranking: Ranking
    ) -> tuple[tuple[str, float], ...]:
        written = ((self._write(letters, word), confidence) for word, confidence in ranking)
        others = [other for other in written if other[0] != normalized.rstrip()]
        return tuple(others[: self._policy.alternatives])
