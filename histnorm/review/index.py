"""The annotations in force, laid over a text. Which reading holds is for `resolution` to say."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

import numpy as np

from histnorm.review.annotations import Annotation
from histnorm.review.resolution import Claim, Resolution, resolve
from histnorm.review.text import ReviewText, StringTable, WordRange

NONE = -1
Key = tuple[str, str]


class AnnotationIndex:
    """Keeps the result of `resolve` in arrays, and renews it only where a change can reach.

    Each array has one entry for each word:

        answers   the number of its reading in `strings`, or NONE
        firsts    the first word of the merge that it is in, or else itself
        in_place  it was decided in its own place
        disputed  it is in a conflict
        checked   it has an answer, and is in no conflict
        open      it is not checked, and may be changed
    """

    def __init__(self, text: ReviewText, annotations: Iterable[Annotation]) -> None:
        self.text = text
        self.annotations: dict[str, Annotation] = {}
        self.unplaced: dict[str, Annotation] = {}  # their position is not in the text
        self.strings = StringTable()
        self.answers = np.full(len(text), NONE)
        self.firsts = np.arange(len(text))
        self.in_place = np.zeros(len(text), bool)
        self.disputed = np.zeros(len(text), bool)
        # An answer for all places of a single word is not listed at each of them, but by its key.
        self._for_all: dict[Key, list[Annotation]] = defaultdict(list)
        self._listed: dict[int, list[Claim]] = defaultdict(list)
        self._has_list = np.zeros(len(text), bool)
        self.update(annotations, [])

    def update(self, gained: Iterable[Annotation], lost: Iterable[Annotation]) -> None:
        touched = np.zeros(len(self.text), bool)
        for annotation in lost:
            self._remove(self.annotations.pop(annotation.id), touched)
        for annotation in gained:
            self.annotations[annotation.id] = annotation
            self._add(annotation, touched)
        self._resolve_by_spelling(np.flatnonzero(touched & ~self._has_list))
        stop = 0
        for word in np.flatnonzero(touched & self._has_list).tolist():
            if word >= stop:
                stop = self._resolve_around(word).stop
        self.checked = (self.answers != NONE) & ~self.disputed
        self.open = ~self.checked & ~self.text.locked

    def span(self, word: int) -> WordRange:
        """The word, or the merge that it is in."""
        first = int(self.firsts[word])
        stop = first + 1
        while stop < len(self.text) and self.firsts[stop] == first:
            stop += 1
        return WordRange(first, stop)

    def answer(self, word: int) -> str | None:
        number = self.answers[word]
        return None if number == NONE else self.strings[number]

    def stand_alone(self, words: np.ndarray) -> np.ndarray:
        """Which of them are in no merge."""
        is_last = words == len(self.text) - 1
        next_is_apart = is_last | (self.firsts.take(words + 1, mode="clip") != words)
        return (self.firsts[words] == words) & next_is_apart

    def find_claims(self, span: WordRange) -> list[Claim]:
        """All that touch these words, whether they stand or not."""
        claims: list[Claim] = []
        for word in span.words:
            claims += (claim for claim in self._listed.get(word, ()) if claim not in claims)
            for annotation in self._for_all.get(self.text.key_of(word), ()):
                claims.append(self.make_claim(annotation, WordRange.of(word)))
        return claims

    def make_claim(self, annotation: Annotation, span: WordRange) -> Claim:
        return Claim(span, annotation.answer_for(self.text.original(*span)), annotation)

    def resolve_at(self, word: int) -> Resolution | None:
        resolutions = resolve(self.find_claims(self.widen(WordRange.of(word))))
        return next((found for found in resolutions if word in found.span.words), None)

    def for_all(self, key: Key) -> list[Annotation]:
        return self._for_all.get(key, [])

    def find_first_word(self, annotation: Annotation) -> int | None:
        """The first that an annotation bears on, whether it is in force or not."""
        places = [span.first for span in self._find_listed_spans(annotation)[:1]]
        if not annotation.position:
            places += self.text.find_words(annotation.key)[:1].tolist()
        return min(places, default=None)

    def find_conflicts(self) -> list[int]:
        """For each word that is in conflict, the first place where it is."""
        starts = self.disputed.copy()
        # A conflict over several words counts at its first word only.
        for word in np.flatnonzero(self.disputed & self._has_list).tolist():
            if self._is_tied_to_previous(word):
                resolution = self.resolve_at(word)
                starts[word] = bool(resolution and resolution.span.first == word)
        words = np.flatnonzero(starts)
        _, firsts = np.unique(self.text.keys[words], return_index=True)
        return sorted(words[firsts].tolist())

    def _add(self, annotation: Annotation, touched: np.ndarray) -> None:
        spans = self._find_listed_spans(annotation)
        if not annotation.position:
            self._for_all[annotation.key].append(annotation)
            touched[self.text.find_words(annotation.key)] = True
        elif not spans:
            self.unplaced[annotation.id] = annotation
        for span in spans:
            claim = self.make_claim(annotation, span)
            for word in span.words:
                self._listed[word].append(claim)
                self._has_list[word] = True
                touched[word] = True

    def _remove(self, annotation: Annotation, touched: np.ndarray) -> None:
        self.unplaced.pop(annotation.id, None)
        if not annotation.position:
            self._for_all[annotation.key].remove(annotation)
            touched[self.text.find_words(annotation.key)] = True
        for span in self._find_listed_spans(annotation):
            claim = self.make_claim(annotation, span)
            for word in span.words:
                self._listed[word].remove(claim)
                self._has_list[word] = bool(self._listed[word])
                touched[word] = True

    def _find_listed_spans(self, annotation: Annotation) -> list[WordRange]:
        """Where it is listed: at its position, or at each place of a merge for all places."""
        if annotation.position:
            span = self.text.span(annotation.position)
            return [span] if span else []
        return [] if annotation.protection else self.text.find_phrases(annotation.key[0])

    def widen(self, span: WordRange) -> WordRange:
        """The words that are tied to these by claims on several words."""
        first = span.first
        while self._is_tied_to_previous(first):
            first -= 1
        stop = span.stop
        while self._is_tied_to_previous(stop):
            stop += 1
        return WordRange(first, stop)

    def _is_tied_to_previous(self, word: int) -> bool:
        return any(claim.span.first < word for claim in self._listed.get(word, ()))

    def _resolve_around(self, word: int) -> WordRange:
        reach = self.widen(WordRange.of(word))
        self._clear(np.arange(*reach))
        for resolution in resolve(self.find_claims(reach)):
            self.disputed[slice(*resolution.span)] = resolution.is_conflict
            for claim in resolution.shown:
                self.answers[slice(*claim.span)] = self.strings.number(claim.reading)
                self.firsts[slice(*claim.span)] = claim.span.first
            if any(claim.annotation.position for claim in resolution.claims):
                self.in_place[slice(*resolution.span)] = True
        return reach

    def _resolve_by_spelling(self, words: np.ndarray) -> None:
        """Words without claims of their own fare alike if they are spelled alike."""
        self._clear(words)
        for alike in self._group_alike(words):
            for resolution in resolve(self.find_claims(WordRange.of(int(alike[0])))):
                self.answers[alike] = self.strings.number(resolution.shown[0].reading)
                self.disputed[alike] = resolution.is_conflict

    def _group_alike(self, words: np.ndarray) -> Iterator[np.ndarray]:
        """Those with the same key and the same spelling."""
        if not len(words):
            return
        kinds = self.text.keys[words] * len(self.text.spellings) + self.text.spelling_numbers[words]
        order = np.argsort(kinds, kind="stable")
        group_starts = np.flatnonzero(np.diff(kinds[order])) + 1
        yield from np.split(words[order], group_starts)

    def _clear(self, words: np.ndarray) -> None:
        self.answers[words] = NONE
        self.firsts[words] = words
        self.in_place[words] = False
        self.disputed[words] = False
