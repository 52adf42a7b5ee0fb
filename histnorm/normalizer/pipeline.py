"""The stages between a format's reader and its writer. Each runs once, and none calls back.

tokenize → protect → propose joins → score → decide → recase
"""

import gc
import logging
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import lru_cache

from histnorm.data.pairs import MAX_TOKEN_LENGTH
from histnorm.data.spelling import REMEMBERED_WORDS
from histnorm.data.tokenizer import Word
from histnorm.formats.languages import is_other_language
from histnorm.formats.passages import Decided, Decision, Passage
from histnorm.formats.reasons import Reason
from histnorm.formats.rewriting import fit_to_neighbours
from histnorm.formats.structure import SPEAKER
from histnorm.normalizer.cues import find_cues, find_speaker_cues
from histnorm.normalizer.deciding import Decider, Policy, Question, WordType
from histnorm.normalizer.joins import find_runs
from histnorm.normalizer.protection import TOO_LONG, Allows, Guard, stands_free
from histnorm.normalizer.truecasing import Truecaser
from histnorm.normalizer.word_forms import WordForms
from histnorm.systems.text import Cue, Join, Scores, Text

BATCH = 10_000  # words and segments that go to the system at once; it changes no answer
FOREIGN = Guard(Reason.OTHER_LANGUAGE)
UNLESS_CHANGED = (Reason.ABBREVIATION, Reason.NUMBER)  # a reader's marks that pairs overrule
YIELDING = (*UNLESS_CHANGED, Reason.OTHER_LANGUAGE)  # and those that an exception may
logger = logging.getLogger("histnorm")


@dataclass
class Batch:
    """Passages whose words are either protected, or are in `text` for the system to score.

    A word that a person has `settled` is scored too, and the answer is dropped. So its neighbours
    are read as they would be without the exception, or before the file had that normalization.
    """

    passages: list[tuple[Passage, list[Decision | Question]]] = field(default_factory=list)
    text: Text = field(default_factory=Text)
    joined: dict[Join, Question] = field(default_factory=dict)
    settled: dict[Passage, dict[int, Decision]] = field(default_factory=dict)  # by their start


class Pipeline:
    """One pass over a document. It holds all that changes, so that models can be shared."""

    def __init__(self, word_forms: WordForms, policy: Policy) -> None:
        self.word_forms = word_forms
        self.policy = policy
        self.first_words: Counter[str] = Counter()  # those of the first batch
        self._tokenizer = word_forms.tokenizer(policy.exceptions)
        self._decider = Decider(word_forms, policy)
        self._exceptions: dict[str, dict[str, str]] = defaultdict(dict)
        for source, target in policy.exceptions.items():
            self._exceptions[word_forms.key(source)][unicodedata.normalize("NFC", source)] = target
        self._type_of = lru_cache(REMEMBERED_WORDS)(self._describe_type)
        self._words_inside = lru_cache(REMEMBERED_WORDS)(self._cut_token)
        # For the warnings:
        self._unexplained: set[str] = set()
        self._reason_counts: Counter[str] = Counter()
        self._too_long = ""

    def run(
        self, passages: Iterable[Passage], score: Callable[[Text], Scores], truecaser: Truecaser
    ) -> Iterator[Decided]:
        remaining = iter(passages)
        while True:
            with _without_garbage_collection():
                decided = self._run_batch(_take(remaining, BATCH), score, truecaser)
            if not decided:
                return
            yield from decided

    def _run_batch(
        self, passages: Iterable[Passage], score: Callable[[Text], Scores], truecaser: Truecaser
    ) -> list[Decided]:
        batch = self.prepare(passages)
        scores = score(batch.text) if batch.text.words else Scores([], [], {}, {})
        decided = []
        for passage, decisions in self._decide(batch, scores):
            recased = truecaser.recase(passage.text, decisions, self.policy.threshold)
            settled = batch.settled[passage]
            own = [
                settled.get(decision.start, decision)
                for decision in recased
                if passage.start <= decision.start < passage.stop
            ]
            decided.append((passage, own))
        return decided

    def prepare(self, passages: Iterable[Passage]) -> Batch:
        """All stages before the system's."""
        batch = Batch()
        for passage in passages:
            words = self._tokenize(passage)
            items, batch.settled[passage] = self._protect(passage, words)
            places = self._add_questions(passage, items, batch.text)
            self._propose_joins(passage, words, places, batch)
            batch.passages.append((passage, items))
        self._reason_counts[Reason.MODEL] += len(batch.text.words)
        self.first_words = self.first_words or Counter(batch.text.words)
        return batch

    def _tokenize(self, passage: Passage) -> list[Word]:
        words = []
        for start, end, is_token in passage.stretches():
            if is_token:
                inside = self._words_inside(passage.text[start:end])
                words += [Word(start + a, start + b, letters) for a, b, letters in inside]
            elif start < end:
                words += self._tokenizer.words(passage.text, start, end)
        return words

    def _cut_token(self, token: str) -> list[Word]:
        """The words in one of a format's own tokens."""
        key = self.word_forms.key
        if token and (key(token) in self._exceptions or self.word_forms.knows(token)):
            return [Word(0, len(token), token)]
        words = self._tokenizer.words(token)
        if any(key(word.text) in self._exceptions for word in words):
            return words
        return self.word_forms.as_one(token, words)

    def _protect(
        self, passage: Passage, words: list[Word]
    ) -> tuple[list[Decision | Question], dict[int, Decision]]:
        """An item for each word, and the decisions that a person has made, by their start."""
        text = passage.text
        marks = self._find_marks(passage)
        is_speakers_name = len(words) == 1 and passage.kind == SPEAKER
        items: list[Decision | Question] = []
        settled = {}
        for word in words:
            word_type = self._type_of(word.text)
            mark = self._mark_on(word, word_type, passage, marks) if marks else None
            if word_type.exception is not None and (not mark or mark.reason in YIELDING):
                normalized = fit_to_neighbours(text, word, word_type.exception)
                settled[word.start] = Decision(*word, normalized, 1.0, Reason.EXCEPTION)
            elif mark and mark.reason == Reason.ALREADY_NORMALIZED:
                settled[word.start] = Decision(*word, word.text, 1.0, mark.reason)
                mark = None
            guard = mark or self._guard(text, word, word_type)
            if is_speakers_name and not guard:
                guard = self.word_forms.protection.as_lone_word(word.text)
            if guard and guard.allows is Allows.NOTHING:
                if word.start not in settled:
                    self._reason_counts[guard.reason] += 1
                reason = guard.reason if mark or self.word_forms.changes_words else Reason.IDENTITY
                items.append(Decision(*word, word.text, float(guard is not TOO_LONG), reason))
            else:
                items.append(Question(word, word_type, guard))
        return items, settled

    def _describe_type(self, word: str) -> WordType:
        word_forms = self.word_forms
        form = word_forms.form(word)
        has_sign = word_forms.abbreviations.has_sign(form)
        guard = word_forms.protection.by_shape(word, has_sign)
        unexplained = word_forms.unexplained(form)
        if guard is TOO_LONG:
            self._too_long = word
        elif not guard or guard.allows is not Allows.NOTHING:
            self._unexplained |= unexplained - {"'"}
        return WordType(
            word_forms.find_exception(word, self._exceptions) if self._exceptions else None,
            guard,
            form,
            unexplained,
            has_sign,
            word_forms.protection.depends_on_place(word),
        )

    def _guard(self, text: str, word: Word, word_type: WordType) -> Guard | None:
        guard = word_type.guard
        is_certain = guard is not None and guard.allows is Allows.NOTHING
        if is_certain or (stands_free(text, word) and not word_type.depends_on_place):
            return guard
        placed = self.word_forms.protection.by_place(text, word, word_type.has_sign)
        return placed if placed and (not guard or placed.allows is Allows.NOTHING) else guard

    def _find_marks(self, passage: Passage) -> dict[int, Guard]:
        """The segments that the reader marked, by their index."""
        own = self.word_forms.vocabulary.language or passage.language
        return {
            index: Guard(segment.keep) if segment.keep else FOREIGN
            for index, segment in enumerate(passage.segments)
            if segment.keep or (segment.language and is_other_language(segment.language, own))
        }

    def _mark_on(
        self, word: Word, word_type: WordType, passage: Passage, marks: dict[int, Guard]
    ) -> Guard | None:
        mark = next((marks[n] for n in passage.touched(word.start, word.end) if n in marks), None)
        if mark and mark.reason in UNLESS_CHANGED:
            is_known = word_type.has_sign or self.word_forms.protection.was_changed(word.text)
            return None if is_known else mark
        return mark

    def _add_questions(
        self, passage: Passage, items: list[Decision | Question], text: Text
    ) -> list[int]:
        """For each item, its place in the text, or -1."""
        places = []
        pending = int(Cue.STARTS_PASSAGE | Cue.STARTS_SENTENCE)
        previous_end = 0
        for item in items:
            if isinstance(item, Decision):
                places.append(-1)
                cues = find_cues(passage.text, Word(*item[:3]), previous_end)
                pending |= cues & Cue.STARTS_SENTENCE
                previous_end = item.end
                continue
            cues = pending | find_cues(passage.text, item.word, previous_end)
            if item.word.text.istitle():
                cues |= find_speaker_cues(passage, item.word)
            if item.guard and item.guard.allows is Allows.ANYTHING:
                cues |= Cue.CUT_SHORT
            places.append(len(text.words))
            text.words.append(item.type.form)
            text.cues.append(cues)
            pending = 0
            previous_end = item.word.end
        return places

    def _propose_joins(
        self, passage: Passage, words: list[Word], places: list[int], batch: Batch
    ) -> None:
        if not self.word_forms.phrases:
            return
        settled = batch.settled[passage]
        for first, length, whole, at_line_end in find_runs(passage, words, self.word_forms.phrases):
            word_type = self._type_of(whole.text)
            is_settled = any(word.start in settled for word in words[first : first + length])
            if min(places[first : first + length]) >= 0 and not (word_type.guard or is_settled):
                join = Join(places[first], places[first] + length, word_type.form, at_line_end)
                batch.text.joins.append(join)
                batch.joined[join] = Question(whole, word_type, None)

    def _decide(self, batch: Batch, scores: Scores) -> Iterator[Decided]:
        merges = {join.start: join for join in scores.merges}
        decide = self._decider.decide
        needs_all = self._decider.needs_all_candidates
        place = 0
        merged_until = 0
        for passage, items in batch.passages:
            decisions = []
            for item in items:
                if isinstance(item, Decision):
                    decisions.append(item)
                    continue
                if place in merges:
                    join = merges[place]
                    decisions.append(
                        decide(passage.text, batch.joined[join], scores.merges[join], None)
                    )
                    merged_until = join.stop
                elif place >= merged_until:
                    ranking = (scores.rankings if needs_all(item) else scores.best)[place]
                    decisions.append(decide(passage.text, item, ranking, scores.kept.get(place)))
                place += 1
            yield passage, decisions

    def warn(self) -> None:
        """Of what went wrong in the passages so far."""
        counts = self._reason_counts
        if self._unexplained:
            shown = sorted(self._unexplained)[:12]
            listed = " ".join(f"{c if c.isprintable() else ''} (U+{ord(c):04X})" for c in shown)
            more = ", and others" if len(self._unexplained) > len(shown) else ""
            logger.warning(
                f"the model has never seen these characters, so they stay: {listed}{more}"
            )
        if self._too_long:
            logger.warning(
                f"left unchanged, as longer than {MAX_TOKEN_LENGTH} characters: "
                f"{counts[TOO_LONG.reason]} tokens, such as {self._too_long[:20]}…"
            )
        if counts[Reason.OTHER_SCRIPT] > counts[Reason.MODEL]:
            scripts = ", ".join(self.word_forms.vocabulary.scripts).title()
            logger.warning(
                "most words were left unchanged, as they are in another script than the model's, "
                f"whose words are all {scripts}"
            )


def _take(passages: Iterator[Passage], size: int) -> Iterator[Passage]:
    for passage in passages:
        yield passage
        size -= len(passage.text) // 6 + len(passage.segments)  # about so many words
        if size <= 0:
            return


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
