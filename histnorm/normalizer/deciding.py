"""One order of deciding for every word: the user's exception, then protection, then the system."""

import gc
import logging
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

from histnorm.data.alignment import base_letter
from histnorm.data.arguments import require, require_count, require_share, strings
from histnorm.data.lexicon import Lexicon
from histnorm.data.pairs import MAX_TOKEN_LENGTH
from histnorm.data.spelling import REMEMBERED_WORDS, plain_letters
from histnorm.data.tokenizer import SENTENCE_END, Word
from histnorm.formats.languages import is_other_language
from histnorm.formats.passages import IDENTITY, MODEL, UNSURE, Decided, Decision, Passage
from histnorm.formats.rewriting import spaced
from histnorm.normalizer.capitals import NAME_CONFIDENCE, Capitals
from histnorm.normalizer.line_ends import rejoined
from histnorm.normalizer.protection import TOO_LONG, Allows, Guard
from histnorm.normalizer.vocabulary import Vocabulary
from histnorm.systems.base import Candidate, Ranking, Sentences

BATCH = 20_000  # words and segments that go to the system at once
SPARE_CANDIDATES = 3  # in case the best ones are not admitted
OTHER_LANGUAGE = Guard("other language")
UNLESS_TAUGHT = ("abbreviation", "number")  # marks of a reader's that the pairs may overrule
YIELDING = (*UNLESS_TAUGHT, OTHER_LANGUAGE.reason)  # and those that an exception may
NOTHING = Allows.NOTHING
logger = logging.getLogger("histnorm")


@dataclass(frozen=True)
class Policy:
    """What the user asks for. A word stays unchanged if the confidence is below `threshold`."""

    alternatives: int = 0
    threshold: float = 0.0
    exceptions: Mapping[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        require_count(self.alternatives, "alternatives")
        require_share(self.threshold, "threshold")
        require(hasattr(self.exceptions, "items"), "exceptions", "a mapping", self.exceptions)
        strings([word for pair in self.exceptions.items() for word in pair], "exceptions")


class Reading(NamedTuple):
    """What is known of a token wherever it stands."""

    exception: str | None
    guard: Guard | None
    form: str  # as the system sees it
    must_keep: frozenset[str]  # characters that the model cannot judge
    depends_on_place: bool


Question = tuple[Word, Reading, Guard | None]  # a word that waits for the system's candidates


class Decider:
    """One pass over a document. It holds all that changes, so that models can be shared."""

    def __init__(
        self,
        vocabulary: Vocabulary,
        predict: Callable[[Sentences, int], list[Ranking]],
        policy: Policy,
        spare: int,
        lexicon: Lexicon | None = None,
        capitals: Capitals | None = None,
    ) -> None:
        self.vocabulary, self.predict, self.policy = vocabulary, predict, policy
        self.lexicon, self.capitals = lexicon, capitals or Capitals(Lexicon())
        self.sample = Counter[str]()  # of the first batch's words
        self.wanted = 1 + policy.alternatives + spare
        self.tokenizer = vocabulary.tokenizer(policy.exceptions)
        self.exceptions: dict[str, dict[str, str]] = defaultdict(dict)
        for source, target in policy.exceptions.items():
            self.exceptions[vocabulary.key(source)][unicodedata.normalize("NFC", source)] = target
        self.answers = vocabulary.repertoire.answers if vocabulary.changes_words else {}
        self.unseen, self.reasons = set[str](), Counter[str]()
        self.reason, self.too_long = MODEL if vocabulary.changes_words else IDENTITY, ""
        remembered = lru_cache(REMEMBERED_WORDS)
        self.reading, self.inside = remembered(self._reading), remembered(self._inside)
        self.written = remembered(vocabulary.written)

    def decide(self, passages: Iterable[Passage]) -> Iterator[Decided]:
        remaining = iter(passages)
        while True:
            with _without_garbage_collection():
                decided = self._next_batch(remaining)
            if not decided:
                return self._warn()
            yield from decided

    def sentences(self, passages: Iterable[Passage]) -> list[list[str]]:
        """What the system would be asked, with each word once."""
        found: list[list[str]] = []
        for passage in passages:
            self._sort(Passage(passage.segments[passage.own.start : passage.own.stop]), found)
        return found

    def _next_batch(self, passages: Iterator[Passage]) -> list[Decided]:
        batch, sentences, size = [], list[list[str]](), 0
        for passage in passages:
            batch.append((passage, items := self._sort(passage, sentences)))
            if (size := size + len(items) + len(passage.segments)) >= BATCH:
                break
        return list(self._answer(batch, sentences))

    def _sort(self, passage: Passage, sentences: list[list[str]]) -> list[Decision | Question]:
        """Decide what needs no system, and add the rest to `sentences`."""
        text, marks = passage.text, self._marks(passage)
        items, sentence, previous = list[Decision | Question](), list[str](), 0
        for word in self._words(passage):
            start, end, letters = word
            if text[previous:start] != " " and SENTENCE_END.search(text, previous, start):
                sentences += [sentence] if sentence else []
                sentence = []
            previous, reading = end, self.reading(letters)
            mark = self._mark_on(word, passage, marks) if marks else None
            if reading.exception is not None and (not mark or mark.reason in YIELDING):
                normalized = spaced(text, end, reading.exception)
                items.append(Decision(*word, normalized, 1.0, "exception"))
            elif (guard := mark or self._guard(text, word, reading)) and guard.allows is NOTHING:
                self.reasons[guard.reason] += 1
                reason = guard.reason if mark or self.vocabulary.changes_words else IDENTITY
                items.append(Decision(*word, letters, float(guard is not TOO_LONG), reason))
            else:
                items.append((word, reading, guard))
                sentence.append(reading.form)
        sentences += [sentence] if sentence else []
        return items

    def _guard(self, text: str, word: Word, reading: Reading) -> Guard | None:
        start, end, _ = word
        guard = reading.guard
        among_spaces = (
            text[start - 1 : start] in " \n"
            and not text[start - 2 : start - 1].isupper()
            and text[end : end + 1] in " ,"
            and text[end + 1 : end + 2] not in ".\r\n\u2028 "
        )
        if (among_spaces and not reading.depends_on_place) or (guard and guard.allows is NOTHING):
            return guard
        placed = self.vocabulary.protection.by_place(text, word)
        return placed if placed and (not guard or placed.allows is NOTHING) else guard

    def _mark_on(self, word: Word, passage: Passage, marks: dict[int, Guard]) -> Guard | None:
        mark = next((marks[n] for n in passage.touched(word.start, word.end) if n in marks), None)
        taught = mark and mark.reason in UNLESS_TAUGHT
        return None if taught and self.vocabulary.protection.is_taught(word.text) else mark

    def _words(self, passage: Passage) -> list[Word]:
        text, words = passage.text, []
        for start, end, own_token in passage.stretches():
            if own_token:
                words += [Word(start + a, start + b, w) for a, b, w in self.inside(text[start:end])]
            elif start < end:
                words += self.tokenizer.words(text, start, end)
        return rejoined(passage, words, self.predict, self.lexicon) if self.lexicon else words

    def _inside(self, token: str) -> list[Word]:
        """The words in one of a format's own tokens."""
        key = self.vocabulary.key
        if token and (key(token) in self.exceptions or self.vocabulary.knows(token)):
            return [Word(0, len(token), token)]
        words = self.tokenizer.words(token)
        if any(key(word.text) in self.exceptions for word in words):
            return words
        return self.vocabulary.as_one(token, words)

    def _marks(self, passage: Passage) -> dict[int, Guard]:
        """The segments that the reader marked, by their index."""
        own = self.vocabulary.repertoire.language or passage.language
        return {
            index: Guard(segment.keep) if segment.keep else OTHER_LANGUAGE
            for index, segment in enumerate(passage.segments)
            if segment.keep or (segment.language and is_other_language(segment.language, own))
        }

    def _reading(self, word: str) -> Reading:
        vocabulary = self.vocabulary
        exception = vocabulary.excepted(word, self.exceptions) if self.exceptions else None
        guard, form = vocabulary.protection.by_shape(word), vocabulary.form(word)
        self.too_long = word if guard is TOO_LONG else self.too_long
        depends = vocabulary.protection.depends_on_place(word)
        return Reading(exception, guard, form, vocabulary.unseen(form), depends)

    def _answer(
        self, batch: list[tuple[Passage, list[Decision | Question]]], sentences: Sentences
    ) -> Iterator[Decided]:
        rankings = iter(self.predict(sentences, self.wanted) if sentences else ())
        self.reasons[MODEL] += sum(map(len, sentences))
        self.sample = self.sample or Counter(word for sentence in sentences for word in sentence)
        for passage, items in batch:
            decisions = [
                item if isinstance(item, Decision) else self._choose(passage, item, next(rankings))
                for item in items
            ]
            yield passage, [d for d in decisions if passage.start <= d.start < passage.stop]

    def _choose(self, passage: Passage, question: Question, ranking: Ranking) -> Decision:
        """The best candidate that is admitted. Leaving the word unchanged always is."""
        (start, end, letters), (_, _, form, must_keep, _), guard = question
        reason, threshold = self.reason, self.policy.threshold
        if (taught := self.answers.get(form)) and ranking[0].word not in taught:
            ranking = [
                Candidate(word, n / (sum(taught.values()) + 1)) for word, n in taught.items()
            ]
        if self.capitals.is_name(passage.text, start, form):
            ranking, reason = [Candidate(form, NAME_CONFIDENCE)], "name"
        if must_keep:
            self.unseen |= must_keep - {"'"}
            ranking = [c for c in ranking if _keeps(c.word, must_keep)]
        if guard and ranking and not guard.admits(form, ranking[0].word):
            # The next best would be a guess as well.
            ranking = [c for c in ranking if plain_letters(c.word) == plain_letters(form)]
            reason = guard.reason
        best, confidence = ranking[0] if ranking else (form, 0.0)
        if best != form and confidence < threshold:
            normalized, reason = letters, UNSURE
            confidence = next((c.confidence for c in ranking if c.word == form), 0.0)
        elif best == form and (confidence < threshold or not confidence):
            normalized = letters
        elif (normalized := self.written(letters, best)) != letters:
            normalized, reason = spaced(passage.text, end, normalized), MODEL
        if self.capitals.changes and not guard and confidence and confidence >= threshold:
            normalized = self.capitals.recased(passage.text, start, letters, normalized)
        if not self.policy.alternatives:
            return Decision(start, end, letters, normalized, confidence, reason)
        others = ((self.written(letters, word), p) for word, p in ranking)
        listed = [o for o in others if o[0] != normalized.rstrip()][: self.policy.alternatives]
        return Decision(start, end, letters, normalized, confidence, reason, tuple(listed))

    def _warn(self) -> None:
        if self.unseen:
            listed = " ".join(
                f"{c if c.isprintable() else ''} (U+{ord(c):04X})" for c in sorted(self.unseen)[:12]
            )
            logger.warning(
                f"the model has never seen {len(self.unseen)} of the text's characters: {listed}"
            )
        if self.too_long:
            logger.warning(
                f"left unchanged, as longer than {MAX_TOKEN_LENGTH} characters: "
                f"{self.reasons[TOO_LONG.reason]} tokens, such as {self.too_long[:20]}…"
            )
        for reason, cause in (
            (OTHER_LANGUAGE.reason, "are marked as another language than the model's"),
            ("other script", "are in another script than the model's"),
        ):
            if self.reasons[reason] > self.reasons[MODEL]:
                logger.warning(f"most words were left unchanged, as they {cause}")


@contextmanager
def _without_garbage_collection() -> Iterator[None]:
    """A batch's short-lived tuples would make the collector walk the lexicon again and again."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def _keeps(candidate: str, unseen: frozenset[str]) -> bool:
    """Whether each unseen character is still there, itself or as its plain letter (ſ as s)."""
    plain = plain_letters(candidate)
    return all(c in candidate or (base_letter(c) != c and base_letter(c) in plain) for c in unseen)
