"""A project with its text and the model's suggestions, as one editor has it open."""

from collections import defaultdict, deque
from collections.abc import Iterable, Mapping
from typing import NamedTuple

import numpy as np

from histnorm.data.tokenizer import Word
from histnorm.review.annotations import Annotation, Author
from histnorm.review.estimate import Estimate, estimate_rest
from histnorm.review.index import AnnotationIndex
from histnorm.review.project import Project
from histnorm.review.relocation import Locator
from histnorm.review.suggestions import Suggestions
from histnorm.review.text import ReviewText, WordRange

REFITS_KEPT = 20


class ChangedReading(NamedTuple):
    """A refit gave these many places of a spelling another reading. `word` is the first of them."""

    word: int
    old: str
    new: str
    places: int


class Session:
    """Whatever changes the annotations goes to the project's file first. Not safe for threads."""

    def __init__(
        self, project: Project, text: ReviewText, suggestions: Suggestions, editor: str
    ) -> None:
        self.project = project
        self.author = Author(editor, project.recall("origin"))
        self.history = project.read_history()
        self.revision = 0  # grows whenever a page would look different
        self.text = text
        self.open(text, suggestions)

    def open(self, text: ReviewText, suggestions: Suggestions) -> None:
        """Turn to a text, which may be a later version of the one that the annotations are on."""
        versions = {document.version: text.letters(document) for document in text.documents}
        self.project.add(texts=versions)
        first_names = self.project.recall("first names", {})  # of the documents, by their versions
        self.new_files = _find_new_files(text, first_names)
        for document in text.documents:
            first_names.setdefault(document.version, document.name)
        self.project.remember("first names", first_names)

        self.first_names = first_names
        self.earlier_text = self.text
        self.take_text(text, suggestions)

    def take_text(self, text: ReviewText, suggestions: Suggestions) -> None:
        """The one that was opened, perhaps with its words cut otherwise."""
        self.text = text
        self.suggestions = suggestions
        self.locator = Locator(text, self.project.read_letters, self.first_names)
        self.index = AnnotationIndex(text, map(self.locator.locate, self.history.in_force()))
        self._lost: dict[str, Annotation] = {}
        self._note_lost(self.index.unplaced.values())
        self.refits: deque[list[ChangedReading]] = deque(maxlen=REFITS_KEPT)  # the latest first
        self.random_ranks = np.random.default_rng(0).random(len(text))  # for spot checks
        self.revision += 1

    def take_suggestions(self, suggestions: Suggestions) -> None:
        """Those of a refitted model."""
        old = self.suggestions.all_best()
        new = suggestions.all_best()
        has_changed = (old != new) & self.index.open & ~self.index.disputed
        words_by_change: dict[tuple[str, str, str], list[int]] = defaultdict(list)
        for word in np.flatnonzero(has_changed).tolist():
            words_by_change[self.text.original(word), old[word], new[word]].append(word)
        changes = [
            ChangedReading(words[0], old_reading, new_reading, len(words))
            for (_, old_reading, new_reading), words in words_by_change.items()
        ]
        self.refits.appendleft(sorted(changes, key=lambda change: -change.places))
        self.suggestions = suggestions
        self.revision += 1

    def record(
        self, annotations: Iterable[Annotation] = (), toggles: Mapping[str, int] | None = None
    ) -> None:
        annotations = list(annotations)
        self.project.add(annotations, toggles)
        change = self.history.update(annotations, toggles)
        gained = list(map(self.locator.locate, change.gained))
        self.index.update(gained, change.lost)
        for annotation in change.lost:
            self._lost.pop(annotation.id, None)
        self._note_lost(gained)
        self.revision += 1

    def shown(self, word: int) -> str:
        return self.text.given.get(word) or self.index.answer(word) or self.suggestions.best(word)

    def find_places(self, span: WordRange) -> np.ndarray:
        """The first word of each place that an answer for all places, given here, would decide."""
        if span.length == 1:
            firsts = self.text.find_words(self.text.key_of(span.first))
            firsts = firsts[self.index.stand_alone(firsts)]
        else:
            phrases = self.text.find_phrases_like(span)
            firsts = np.array([phrase.first for phrase in phrases], int)
        is_exception = self.index.in_place[firsts] & self.index.checked[firsts]
        return np.union1d(firsts[~is_exception], [span.first])

    def estimate_rest(self) -> Estimate | None:
        confidences = self.suggestions.confidence[self.index.open]
        return estimate_rest(confidences, self.history.observations())

    def list_lost(self) -> list[Annotation]:
        """Those in force whose file is open, but no longer has their place."""
        return list(self._lost.values())

    def list_miscut(self) -> dict[str, list[Word]]:
        """By document, the decided words whose letters are still there, but are no word now."""
        miscut = defaultdict(list)
        for annotation in self._lost.values():
            position = annotation.position
            if position and position.version == self.text.by_name[position.document].version:
                start, end = self.text.find_offsets(position)
                miscut[position.document].append(Word(start, end, annotation.original))
        return miscut

    def is_lost(self, annotation: Annotation) -> bool:
        position = self.locator.locate(annotation).position
        if not position or position.document not in self.text.by_name:
            return False
        return not (self.text.is_left_alone(position) or self.text.span(position))

    def follow(self, word: int, version: str) -> int | None:
        """A word's number in today's text, from its number in the text before the last edit."""
        if version == self.text.version:
            return min(word, len(self.text) - 1)
        if version != self.earlier_text.version or word >= len(self.earlier_text):
            return None
        position = self.locator.move(self.earlier_text.position(WordRange.of(word)))
        span = self.text.span(position)
        if span:
            return span.first
        # The word itself was edited, so the same distance from its file's start must do.
        document = self.text.by_name.get(position.document)
        if not (document and document.words):
            return None
        distance = word - self.earlier_text.document_of(word).words.start
        return document.words[min(distance, len(document.words) - 1)]

    def summarize(self) -> str:
        lost = len(self.list_lost())
        counts = {
            "conflicts": len(self.index.find_conflicts()),
            "decisions without a place": lost,
            "decisions on text that is not open or is left alone": len(self.index.unplaced) - lost,
            "new files": len(self.new_files),
        }
        checked = self.index.checked.sum()
        parts = [f"{checked:,} of {(~self.text.locked).sum():,} words are checked"]
        parts += (f"{what}: {count:,}" for what, count in counts.items() if count)
        return "; ".join(parts) + "."

    def _note_lost(self, annotations: Iterable[Annotation]) -> None:
        for annotation in annotations:
            if annotation.id in self.index.unplaced and self.is_lost(annotation):
                self._lost[annotation.id] = annotation


def _find_new_files(text: ReviewText, first_names: Mapping[str, str]) -> list[str]:
    """Those whose name and text the project has never seen. In a new project, none is new."""
    known = {*first_names.keys(), *first_names.values()}
    return [
        document.name
        for document in text.documents
        if known and document.name not in known and document.version not in known
    ]
