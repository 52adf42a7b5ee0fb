"""The documents under review as one run of words, and the model's suggestions for them.

The first model cuts the words and says which are protected. Refitting changes neither, so a
verdict always reaches the same places. All is in arrays, which cross between processes quickly.
"""

import hashlib
import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import count
from typing import NamedTuple

import numpy as np

from histnorm.data.spelling import APOSTROPHES, HYPHENS, JOIN, system_form
from histnorm.data.tokenizer import PLAIN, SENTENCE_END
from histnorm.formats.passages import READ_ONLY, Decided, Decision, Passage
from histnorm.review.verdicts import Place

CANDIDATES = 5
DOUBT_LEVELS = (0.5, 0.8)  # of confidence, below which a word is shaded more and less
PARAGRAPH, UNTAUGHT = "\u2029", "untaught sign"
SIGN = re.compile(r"(?<!\w)[&⁊](?!\w)")  # words to an editor, even if not to the model
JOINT = re.compile(rf"[^\S{PARAGRAPH}]*[{re.escape(HYPHENS + APOSTROPHES)}]?[^\S{PARAGRAPH}]*")
BLANKS = JOIN + "".join(filter(str.isspace, map(chr, range(0x3001))))
_WITHOUT_BLANKS = dict.fromkeys(map(ord, BLANKS))


class Span(NamedTuple):
    """The words from `first` up to `stop`. More than one are a merge."""

    first: int
    stop: int


class Document(NamedTuple):
    """`start` and `end` are in the content. `version` is the checksum of its letters."""

    name: str
    start: int
    end: int
    words: range
    version: str


class Text:
    """`starts` and `ends` are each word's offsets in `content`. Words of one *key*, their
    spelling in lower case and their protection, are decided together."""

    def __init__(self, documents: Iterable[tuple[str, Iterable[Decided]]]) -> None:
        self.documents: list[Document] = []
        self.given: dict[int, str] = {}  # normalizations that the source already has
        contents, rows, offset = [], list[tuple[int, int, int, int, bool]](), 0
        spellings, keys = defaultdict[str, int](count().__next__), dict[tuple[str, str], int]()
        for name, decided in documents:
            parts, start, first = [], offset, len(rows)
            for passage, decisions in decided:
                shift = offset - passage.start
                for d in _with_signs(passage, decisions):
                    touched = passage.touched(d.start, d.end)
                    segments = passage.segments[touched.start : touched.stop]
                    locked = [s.keep for s in segments if s.keep in READ_ONLY]
                    free = d.by_model or d.reason == UNTAUGHT
                    guard = locked[0] if locked else "" if free else d.reason
                    key = keys.setdefault((system_form(d.original), guard), len(keys))
                    fixed = bool(locked) or any(segment.token for segment in segments)
                    if locked and (pair := segments[0].pair) and pair[0] == d.original:
                        self.given[len(rows)] = pair[1]
                    rows.append((d.start + shift, d.end + shift, spellings[d.original], key, fixed))
                parts.append(own_text(passage))
                offset += len(parts[-1])
            contents.append("".join(parts))
            version = _checksum(contents[-1].translate(_WITHOUT_BLANKS))
            self.documents.append(Document(name, start, offset, range(first, len(rows)), version))
        self.content, self.spellings = "".join(contents), list(spellings)
        self.key_numbers, self.key_list = keys, list(keys)
        columns = np.array(rows, np.int64).reshape(-1, 5).T.copy()
        self.starts, self.ends, self._spelling, self.keys, self._fixed = columns
        self._in_key_order = np.argsort(self.keys, kind="stable")
        self._key_starts = np.append(0, np.bincount(self.keys).cumsum())
        self.locked = np.array([guard in READ_ONLY for _, guard in keys], bool)[self.keys]
        self.version = _checksum(repr((self.documents, columns[:2].tobytes())))
        characters = np.frombuffer(self.content.encode("utf-32-le"), np.uint32)
        letters = np.cumsum(np.append(False, ~np.isin(characters, list(_WITHOUT_BLANKS))))
        self._letter_starts, self._letter_ends = letters[self.starts], letters[self.ends]
        self._letters_before = {d.name: int(letters[d.start]) for d in self.documents}
        self.by_name = {document.name: document for document in self.documents}

    def __len__(self) -> int:
        return len(self.starts)

    def original(self, first: int, stop: int = 0) -> str:
        """Of one word or of a span, without line breaks."""
        words = self.spellings[self._spelling[first]]
        for word in range(first + 1, stop):
            words += re.sub(r"\s+", " ", self.gap_before(word)) + self.original(word)
        return words

    def with_key(self, key: int) -> np.ndarray:
        """Its words, in text order."""
        return self._in_key_order[self._key_starts[key] : self._key_starts[key + 1]]

    def guard(self, word: int) -> str:
        return self.key_list[self.keys[word]][1]

    def gap_before(self, word: int) -> str:
        return self.content[self.ends[word - 1] if word else 0 : self.starts[word]]

    def starts_sentence(self, word: int) -> bool:
        return bool(SENTENCE_END.search(self.gap_before(word)))

    def joins_previous(self, word: int) -> bool:
        """A format's own tokens are never merged, since its writer has a place for each."""
        return (
            0 < word < len(self)
            and not self._fixed[word - 1 : word + 1].any()
            and bool(JOINT.fullmatch(gap := self.gap_before(word)))
            and len(gap.splitlines()) < 3
        )

    def document_of(self, word: int) -> Document:
        return self.documents[bisect_right(self.documents, word, key=lambda d: d.words.start) - 1]

    def letters(self, document: Document) -> str:
        return self.content[document.start : document.end].translate(_WITHOUT_BLANKS)

    def place(self, span: Span) -> Place:
        name, *_, version = self.document_of(span.first)
        edges = self._letter_starts[span.first], self._letter_ends[span.stop - 1]
        return Place(name, version, *(int(at) - self._letters_before[name] for at in edges))

    def span(self, place: Place) -> Span | None:
        """None unless the place is in this version, and is made of whole words."""
        if place.document not in self.by_name:
            return None
        before = self._letters_before[place.document]
        first = int(self._letter_starts.searchsorted(before + place.start))
        span = Span(first, int(self._letter_ends.searchsorted(before + place.end)) + 1)
        whole = span.first < span.stop <= len(self) and self.place(span) == place
        return span if whole and self.is_open_to_change(span) else None

    def is_open_to_change(self, span: Span) -> bool:
        return not self.locked[span.first] and all(map(self.joins_previous, range(*span)[1:]))

    def phrases(self, form: str) -> tuple[np.ndarray, int]:
        """Where several unprotected words spell `form`: each first word, and how many they are."""
        keys = [self.key_numbers.get((word.text, ""), -1) for word in PLAIN.words(form)]
        if len(keys) < 2 or -1 in keys:
            return np.zeros(0, int), 1
        firsts = self.with_key(keys[0])
        firsts = firsts[firsts + len(keys) <= len(self)]
        for step, key in enumerate(keys):
            firsts = firsts[self.keys[firsts + step] == key]
        spans = (Span(first, first + len(keys)) for first in firsts.tolist())
        fitting = (s for s in spans if system_form(self.original(*s)) == form)
        return np.array([s.first for s in fitting if self.is_open_to_change(s)], int), len(keys)


class Suggestions:
    """For each word of a text, a model's candidates with their confidences, and its reason."""

    def __init__(
        self, text: Text, decided: Iterable[Decided], first: "Suggestions | None" = None
    ) -> None:
        """Where a refitted model cuts the words otherwise, the `first` model's suggestions stay."""
        by_place, offset = dict[tuple[int, int], Decision](), 0
        for passage, decisions in decided:
            shift = offset - passage.start
            by_place |= {(d.start + shift, d.end + shift): d for d in decisions}
            offset += len(own_text(passage))
        strings = defaultdict[str, int](count().__next__)
        self.choices = np.full((len(text), CANDIDATES), -1, np.int32)
        self.confidences = np.zeros((len(text), CANDIDATES), np.float32)
        self.reasons = np.zeros(len(text), np.int32)
        for word, place in enumerate(zip(text.starts.tolist(), text.ends.tolist(), strict=True)):
            if not (d := by_place.get(place)):
                untaught = Decision(*place, text.original(word), text.original(word), 0.0, UNTAUGHT)
                d = first.decision(word, untaught) if first else untaught
            ranked = [(d.normalized.rstrip(), d.confidence), *d.alternatives][:CANDIDATES]
            self.choices[word, : len(ranked)] = [strings[candidate] for candidate, _ in ranked]
            self.confidences[word, : len(ranked)] = [confidence for _, confidence in ranked]
            self.reasons[word] = strings[d.reason]
        self.strings = list(strings)
        self.confidence = self.confidences[:, 0].astype(float)

    def best(self, word: int) -> str:
        return self.strings[self.choices[word, 0]]

    def reason(self, word: int) -> str:
        return self.strings[self.reasons[word]]

    def decision(self, word: int, unchanged: Decision) -> Decision:
        (best, confidence), *others = self.candidates(word)
        return Decision(*unchanged[:3], best, confidence, self.reason(word), tuple(others))

    def candidates(self, word: int) -> list[tuple[str, float]]:
        ranked = zip(self.choices[word].tolist(), self.confidences[word].tolist(), strict=True)
        return [(self.strings[choice], confidence) for choice, confidence in ranked if choice >= 0]


def own_text(passage: Passage) -> str:
    """What a passage adds to a text's content."""
    return passage.text[passage.start : passage.stop] + PARAGRAPH * (not passage.goes_on)


def _with_signs(passage: Passage, decisions: list[Decision]) -> Iterator[Decision]:
    at = passage.start
    for decision in [*decisions, None]:
        stop = decision.start if decision else passage.stop
        for sign in SIGN.finditer(passage.text, at, stop + 1):
            if sign.end() <= stop:
                yield Decision(*sign.span(), sign[0], sign[0], 0.0, UNTAUGHT)
        if decision:
            yield decision
            at = decision.end


def _checksum(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:32]
