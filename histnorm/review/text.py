"""The documents under review as one run of words.

The first model cuts the words and says which are protected. Refitting changes neither, so an
annotation always reaches the same places. All is in arrays, which cross between processes quickly.

A place is given in one of three ways:

- A *word* is its number in the whole text, and a `WordRange` is a run of those.
- An *offset* counts the characters of `content`, which is the text of all documents in a row.
- A `Position` counts the *letters* of one document, which here are all characters but whitespace.
  Only positions are stored, since they outlast new line breaks and another cutting of the words.
"""

import hashlib
import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from itertools import chain
from typing import NamedTuple

import numpy as np

from histnorm.data.abbreviations import Abbreviations
from histnorm.data.lore import Lore
from histnorm.data.spelling import APOSTROPHES, HYPHENS, JOIN, WORD_END
from histnorm.data.string_folding import fold_for_system
from histnorm.data.tokenizer import PLAIN, SENTENCE_END
from histnorm.formats.passages import Decided, Decision, Passage
from histnorm.formats.reasons import READ_ONLY, Reason
from histnorm.formats.structure import Anchor, Style
from histnorm.review.annotations import Position

PARAGRAPH = "\u2029"
SIGN = re.compile(r"(?<!\w)[&⁊](?!\w)")  # words to an editor, even if not to the model
JOINT = re.compile(rf"[^\S{PARAGRAPH}]*[{re.escape(HYPHENS + APOSTROPHES)}]?[^\S{PARAGRAPH}]*")
BLANKS = JOIN + WORD_END + "".join(filter(str.isspace, map(chr, range(0x3001))))
_WITHOUT_BLANKS = dict.fromkeys(map(ord, BLANKS))


class WordRange(NamedTuple):
    """The words from `first` up to `stop`. More than one are a merge."""

    first: int
    stop: int

    @classmethod
    def of(cls, word: int, length: int = 1) -> "WordRange":
        return cls(word, word + length)

    @property
    def words(self) -> range:
        return range(self.first, self.stop)

    @property
    def length(self) -> int:
        return self.stop - self.first

    def overlaps(self, other: "WordRange") -> bool:
        return self.first < other.stop and other.first < self.stop


class Document(NamedTuple):
    """`start` and `end` are in the content. `version` is the checksum of its letters."""

    name: str
    start: int
    end: int
    words: range
    version: str


class StyleRun(NamedTuple):
    """From `start` on, the content is set in one way and on one page. An anchor comes before it."""

    start: int
    document: str
    style: Style
    page: str
    anchor: Anchor | None


class StringTable:
    """Numbers for strings, so that an array can hold them."""

    def __init__(self) -> None:
        self.strings: list[str] = []
        self._numbers: dict[str, int] = {}

    def __len__(self) -> int:
        return len(self.strings)

    def __getitem__(self, number: int) -> str:
        return self.strings[number]

    def number(self, string: str) -> int:
        if string not in self._numbers:
            self._numbers[string] = len(self.strings)
            self.strings.append(string)
        return self._numbers[string]


class _Word(NamedTuple):
    """A row of a text's arrays. A `fixed` word cannot be merged with another."""

    start: int
    end: int
    spelling: int
    key: int
    fixed: bool


class ReviewText:
    """`starts` and `ends` are each word's offsets in `content`.

    A word's *key* is its spelling in lower case and the reason for which it is protected, if any.
    An answer for all places reaches the words of one key.
    """

    def __init__(self, documents: Mapping[str, Sequence[Decided]]) -> None:
        self.documents: list[Document] = []
        self.runs: list[StyleRun] = []
        self.given: dict[int, str] = {}  # normalizations that the source already has
        self.spellings = StringTable()
        self._key_numbers: dict[tuple[str, str], int] = {}
        self._in_lower_case = _collect_lower_case(chain.from_iterable(documents.values()))
        words: list[_Word] = []
        contents = [self._add_document(name, decided, words) for name, decided in documents.items()]
        self.content = "".join(contents)
        self.by_name = {document.name: document for document in self.documents}

        columns = np.array(words, np.int64).reshape(-1, len(_Word._fields)).T.copy()
        self.starts, self.ends, self.spelling_numbers, self.keys, self.fixed = columns
        self.version = _checksum(repr((self.documents, self.starts.tobytes(), self.ends.tobytes())))
        self._index_keys()
        self._count_letters()

    def __len__(self) -> int:
        return len(self.starts)

    def original(self, first: int, stop: int = 0) -> str:
        """Of one word or of a span, without line breaks."""
        words = self.spellings[self.spelling_numbers[first]]
        for word in range(first + 1, stop):
            words += self.joint_before(word) + self.original(word)
        return words

    def make_key(self, original: str, protection: str) -> tuple[str, str]:
        """Two reasons depend on the model or its options, so they count only where they must.

        "Mary" is set apart as a name only if the text has "mary" too. And a word with a sign, such
        as "yͤ", is the same abbreviation whether it is written out or kept.
        """
        form = fold_for_system(original)
        if protection == Reason.NAME and form not in self._in_lower_case:
            return form, ""
        if protection == Reason.ABBREVIATION and _load_signs().has_sign(form):
            return form, ""
        return form, protection

    def key_of(self, word: int) -> tuple[str, str]:
        return self.key_list[self.keys[word]]

    def protection(self, word: int) -> str:
        return self.key_of(word)[1]

    def find_words(self, key: tuple[str, str]) -> np.ndarray:
        """Its words, in text order."""
        number = self._key_numbers.get(key)
        if number is None:
            return np.zeros(0, int)
        return self._in_key_order[self._key_starts[number] : self._key_starts[number + 1]]

    def gap_before(self, word: int) -> str:
        return self.content[self.ends[word - 1] if word else 0 : self.starts[word]]

    def joint_before(self, word: int) -> str:
        return re.sub(r"\s+", " ", self.gap_before(word))

    def starts_sentence(self, word: int) -> bool:
        return bool(SENTENCE_END.search(self.gap_before(word)))

    def document_of(self, word: int) -> Document:
        following = bisect_right(self.documents, word, key=lambda document: document.words.start)
        return self.documents[following - 1]

    def letters(self, document: Document) -> str:
        return self.content[document.start : document.end].translate(_WITHOUT_BLANKS)

    def position(self, span: WordRange) -> Position:
        document = self.document_of(span.first)
        before = self._letters_before[document.name]
        start = int(self._letter_starts[span.first]) - before
        end = int(self._letter_ends[span.stop - 1]) - before
        return Position(document.name, document.version, start, end)

    def span(self, position: Position) -> WordRange | None:
        """None unless the position is in this version, and is made of whole words."""
        if position.document not in self.by_name:
            return None
        before = self._letters_before[position.document]
        first = int(self._letter_starts.searchsorted(before + position.start))
        last = int(self._letter_ends.searchsorted(before + position.end))
        span = WordRange(first, last + 1)
        return span if self.can_decide(span) and self.position(span) == position else None

    def find_offsets(self, position: Position) -> tuple[int, int]:
        """Its start and end in the content, counted from the start of its document."""
        document = self.by_name[position.document]
        before = self._letters_before[position.document]
        start = self._letter_offsets[before + position.start]
        end = self._letter_offsets[before + position.end - 1] + 1
        return int(start) - document.start, int(end) - document.start

    def is_left_alone(self, position: Position) -> bool:
        """Whether it is in text that may not be changed, such as what --skip names."""
        document = self.by_name[position.document]
        start = self._letters_before[position.document] + position.start
        word = int(self._letter_ends.searchsorted(start, "right"))
        return position.version == document.version and word < len(self) and bool(self.locked[word])

    def can_decide(self, span: WordRange) -> bool:
        """Whether these words can get one answer."""
        if not 0 <= span.first < span.stop <= len(self):
            return False
        return not self.locked[span.first] and all(map(self._joins_previous, span.words[1:]))

    def find_phrases(self, form: str) -> list[WordRange]:
        """Where several words spell `form`, unless they are marked as another language.

        Other protections do not count: beside "le", an "I" is no numeral.
        """
        parts = [word.text for word in PLAIN.words(form)]
        if len(parts) < 2 or not all(part in self._native_keys for part in parts):
            return []
        first_keys = (self.key_list[number] for number in self._native_keys[parts[0]])
        firsts = np.sort(np.concatenate([self.find_words(key) for key in first_keys]))
        firsts = firsts[firsts + len(parts) <= len(self)]
        for step, part in enumerate(parts):
            firsts = firsts[np.isin(self.keys[firsts + step], self._native_keys[part])]
        spans: list[WordRange] = []
        for first in firsts.tolist():
            span = WordRange.of(first, len(parts))
            if spans and span.overlaps(spans[-1]):  # as the second "so so" in "so so so"
                continue
            if fold_for_system(self.original(*span)) == form and self.can_decide(span):
                spans.append(span)
        return spans

    def find_phrases_like(self, span: WordRange) -> list[WordRange]:
        """Its own place and all others. There are none if it is in another language."""
        spans = self.find_phrases(fold_for_system(self.original(*span)))
        return spans if span in spans else []

    def _index_keys(self) -> None:
        """The words of key k are in `_in_key_order`, from `_key_starts[k]` to the next key's."""
        self.key_list = list(self._key_numbers)
        self._in_key_order = np.argsort(self.keys, kind="stable")
        self._key_starts = np.append(0, np.bincount(self.keys).cumsum())
        self._native_keys: dict[str, list[int]] = {}  # by form; those of the text's own language
        for number, (form, protection) in enumerate(self.key_list):
            if protection != Reason.OTHER_LANGUAGE:
                self._native_keys.setdefault(form, []).append(number)
        is_locked_key = [protection in READ_ONLY for _, protection in self.key_list]
        self.locked = np.array(is_locked_key, bool)[self.keys]

    def _count_letters(self) -> None:
        """How many stand before each word's start and end, and before each document."""
        code_points = np.frombuffer(self.content.encode("utf-32-le"), np.uint32)
        is_letter = ~np.isin(code_points, list(_WITHOUT_BLANKS))
        self._letter_offsets = np.flatnonzero(is_letter).astype(np.int32)
        self._letter_starts = self._letter_offsets.searchsorted(self.starts)
        self._letter_ends = self._letter_offsets.searchsorted(self.ends)
        self._letters_before = {
            document.name: int(self._letter_offsets.searchsorted(document.start))
            for document in self.documents
        }

    def _joins_previous(self, word: int) -> bool:
        """A format's own tokens are never merged, since its writer has a place for each."""
        if self.fixed[word - 1] or self.fixed[word]:
            return False
        gap = self.gap_before(word)
        has_empty_line = len(gap.splitlines()) > 2
        return bool(JOINT.fullmatch(gap)) and not has_empty_line

    def _add_document(self, name: str, decided: Iterable[Decided], words: list[_Word]) -> str:
        """Appends its words to `words`, and returns its content."""
        start = self.documents[-1].end if self.documents else 0
        first = len(words)
        offset = start
        parts = []
        for passage, decisions in decided:
            shift = offset - passage.start  # from an offset in the passage to one in the content
            for decision in _add_signs(passage, decisions):
                words.append(self._make_word(passage, decision, shift, number=len(words)))
            self._add_runs(name, passage, shift)
            parts.append(extract_text(passage))
            offset += len(parts[-1])
        content = "".join(parts)
        version = _checksum(content.translate(_WITHOUT_BLANKS))
        self.documents.append(Document(name, start, offset, range(first, len(words)), version))
        return content

    def _add_runs(self, document: str, passage: Passage, shift: int) -> None:
        for number in passage.own:
            segment = passage.segments[number]
            start = passage.starts[number] + shift
            run = StyleRun(start, document, segment.style, segment.page, segment.anchor)
            if not self.runs or self.runs[-1].document != document or segment.anchor:
                self.runs.append(run)
                continue
            differs = run.style != self.runs[-1].style or run.page != self.runs[-1].page
            if differs and segment.text.strip():
                self.runs.append(run)

    def _make_word(self, passage: Passage, decision: Decision, shift: int, number: int) -> _Word:
        touched = passage.touched(decision.start, decision.end)
        segments = passage.segments[touched.start : touched.stop]
        lock = next((segment.keep for segment in segments if segment.keep in READ_ONLY), "")
        is_free = decision.by_model or decision.reason == Reason.UNTAUGHT_SIGN
        protection = lock or ("" if is_free else decision.reason)
        key = self.make_key(decision.original, protection)
        if lock and segments[0].pair:
            original, normalized = segments[0].pair
            if original == decision.original:
                self.given[number] = normalized
        return _Word(
            start=decision.start + shift,
            end=decision.end + shift,
            spelling=self.spellings.number(decision.original),
            key=self._key_numbers.setdefault(key, len(self._key_numbers)),
            fixed=bool(lock) or any(segment.token for segment in segments),
        )


def extract_text(passage: Passage) -> str:
    """What a passage adds to a text's content."""
    return passage.text[passage.start : passage.stop] + PARAGRAPH * (not passage.goes_on)


def _collect_lower_case(decided: Iterable[Decided]) -> set[str]:
    originals = {decision.original for _, decisions in decided for decision in decisions}
    return {fold_for_system(original) for original in originals if original.islower()}


@cache
def _load_signs() -> Abbreviations:
    """Those of all languages."""
    return Abbreviations(Lore.of(""), alphabet="")


def _add_signs(passage: Passage, decisions: list[Decision]) -> Iterator[Decision]:
    """The decisions in order, and one more for each sign that the model took for punctuation."""
    at = passage.start
    for decision in [*decisions, None]:
        stop = decision.start if decision else passage.stop
        for sign in SIGN.finditer(passage.text, at, stop + 1):
            if sign.end() <= stop:
                yield Decision(*sign.span(), sign[0], sign[0], 0.0, Reason.UNTAUGHT_SIGN)
        if decision:
            yield decision
            at = decision.end


def _checksum(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:32]
