"""A project with its text and the model's suggestions, as one editor has it open."""

from collections import Counter, deque
from collections.abc import Iterable, Mapping
from typing import NamedTuple

import numpy as np

from histnorm.review.annotations import Annotation, Author
from histnorm.review.estimate import Estimate, estimate
from histnorm.review.index import AnnotationIndex
from histnorm.review.project import Project
from histnorm.review.relocation import Locator
from histnorm.review.suggestions import Suggestions
from histnorm.review.text import ReviewText, Span

REFITS_KEPT = 20


class Relearned(NamedTuple):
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
        self.author = Author(editor, project.setting("origin"))
        self.history = project.history()
        self.revision = 0  # grows whenever a page would look different
        self.text = text
        self.open(text, suggestions)

    def open(self, text: ReviewText, suggestions: Suggestions) -> None:
        """Turn to a text, which may be a later version of the one that the annotations are on."""
        self.project.add(texts={d.version: text.letters(d) for d in text.documents})
        first_names = self.project.setting("first names", {})
        known = {*first_names, *first_names.values()}
        self.new_files = [
            document.name
            for document in text.documents
            if known and known.isdisjoint([document.name, document.version])
        ]
        first_names = {d.version: d.name for d in text.documents} | first_names
        self.project.remember("first names", first_names)
        self.earlier_text = self.text
        self.text = text
        self.suggestions = suggestions
        self.locator = Locator(text, self.project.letters, first_names)
        self.index = AnnotationIndex(text, map(self.locator.locate, self.history.in_force()))
        self._lost = {each.id: each for each in self.index.unplaced.values() if self.is_lost(each)}
        self.refits: deque[list[Relearned]] = deque(maxlen=REFITS_KEPT)  # the latest first
        self.lots = np.random.default_rng(0).random(len(text))  # for spot checks
        self.revision += 1

    def take(self, suggestions: Suggestions) -> None:
        """Those of a refitted model."""
        old = self.suggestions.all_best()
        new = suggestions.all_best()
        firsts: dict[tuple[str, str, str], int] = {}
        counts: Counter[tuple[str, str, str]] = Counter()
        for word in np.flatnonzero((old != new) & self.index.open & ~self.index.disputed).tolist():
            change = self.text.original(word), old[word], new[word]
            firsts.setdefault(change, word)
            counts[change] += 1
        self.refits.appendleft(
            [Relearned(firsts[change], *change[1:], n) for change, n in counts.most_common()]
        )
        self.suggestions = suggestions
        self.revision += 1

    def record(
        self, annotations: Iterable[Annotation] = (), toggles: Mapping[str, int] | None = None
    ) -> None:
        annotations = list(annotations)
        self.project.add(annotations, toggles)
        change = self.history.update(annotations, toggles)
        self.index.update(map(self.locator.locate, change.gained), change.lost)
        for annotation in change.lost:
            self._lost.pop(annotation.id, None)
        unplaced = (each for each in change.gained if each.id in self.index.unplaced)
        self._lost |= {each.id: each for each in unplaced if self.is_lost(each)}
        self.revision += 1

    def shown(self, word: int) -> str:
        return self.text.given.get(word) or self.index.answer(word) or self.suggestions.best(word)

    def places(self, span: Span) -> np.ndarray:
        """The first word of each place that an answer for all places, given here, would decide."""
        if span.length == 1:
            firsts = self.text.with_key(self.text.key_of(span.first))
            firsts = firsts[self.index.stand_alone(firsts)]
        else:
            phrases = self.text.phrases_like(span)
            firsts = np.array([phrase.first for phrase in phrases], int)
        is_exception = self.index.in_place[firsts] & self.index.checked[firsts]
        return np.union1d(firsts[~is_exception], [span.first])

    def estimate(self) -> Estimate | None:
        return estimate(self.suggestions.confidence[self.index.open], self.history.observations())

    def lost(self) -> list[Annotation]:
        """Those in force whose file is open, but no longer has their place."""
        return list(self._lost.values())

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
        position = self.locator.move(self.earlier_text.position(Span.of(word)))
        span = self.text.span(position)
        if span:
            return span.first
        # The word itself was edited, so the same distance from its file's start must do.
        document = self.text.by_name.get(position.document)
        if not (document and document.words):
            return None
        distance = word - self.earlier_text.document_of(word).words.start
        return document.words[min(distance, len(document.words) - 1)]

    def summary(self) -> str:
        lost = len(self.lost())
        counts = {
            "conflicts": len(self.index.conflicts()),
            "decisions without a place": lost,
            "decisions on text that is not open": len(self.index.unplaced) - lost,
            "new files": len(self.new_files),
        }
        checked = self.index.checked.sum()
        parts = [f"{checked:,} of {(~self.text.locked).sum():,} words are checked"]
        parts += (f"{what}: {count:,}" for what, count in counts.items() if count)
        return "; ".join(parts) + "."
