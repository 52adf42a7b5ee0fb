"""The verdicts in force, laid over a text."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

import numpy as np

from histnorm.data.pairs import Pair, Sentence
from histnorm.review.text import Span, Text
from histnorm.review.verdicts import Verdict

NONE = -1


class Rulings:
    """A verdict on one place goes before a merge for all places, and that before a single word's.

    Verdicts of one rank that disagree are a conflict: the first of them shows, and the word counts
    as unchecked. For each word, `rulers` has the number of its verdict, and `firsts` the first
    word of its merge, or itself.
    """

    def __init__(self, text: Text, verdicts: Iterable[Verdict]) -> None:
        self.text, self.verdicts = text, list[Verdict]()
        self._numbers: dict[str, int] = {}
        self._spans: dict[int, Span] = {}
        self._on_word: dict[int, list[int]] = defaultdict(list)
        self._on_key: dict[tuple[str, str], list[int]] = defaultdict(list)
        self._phrases: dict[str, tuple[np.ndarray, int]] = {}
        self._by_word, self._by_key = np.full(len(text), NONE), np.full(len(text.key_list), NONE)
        self._own_firsts = np.arange(len(text))
        self._disputed_words, self._disputed_keys = set[int](), set[int]()
        self.unplaced: dict[str, Verdict] = {}  # their place is not in the text
        self.update(verdicts, [])

    def update(self, gained: Iterable[Verdict], lost: Iterable[Verdict]) -> None:
        words, keys = set[int](), set[tuple[str, str]]()
        for verdict in lost:
            number = self._numbers.pop(verdict.id)
            self.unplaced.pop(verdict.id, None)
            for claims in self._claims(number, words, keys):
                claims.remove(number)
            self._disputed_keys.discard(number)
        for verdict in gained:
            number = self._numbers[verdict.id] = len(self.verdicts)
            self.verdicts.append(verdict)
            if span := verdict.place and self.text.span(verdict.place):
                self._spans[number] = span
            elif verdict.place:
                self.unplaced[verdict.id] = verdict
            for claims in self._claims(number, words, keys):
                claims.append(number)
        self._settle_words(words)
        self._settle_keys(keys)
        self._combine()

    def in_force(self) -> list[Verdict]:
        return [self.verdicts[number] for number in self._numbers.values()]

    def verdict(self, word: int) -> Verdict | None:
        return self.verdicts[self.rulers[word]] if self.rulers[word] != NONE else None

    def span(self, word: int) -> Span:
        first = stop = int(self.firsts[word])
        while stop < len(self.text) and self.firsts[stop] == first:
            stop += 1
        return Span(first, stop)

    def stand_alone(self, words: np.ndarray) -> np.ndarray:
        """Which of them are in no merge."""
        is_last = words == len(self.text) - 1
        next_is_apart = is_last | (self.firsts.take(words + 1, mode="clip") != words)
        return (self.firsts[words] == words) & next_is_apart

    def answer(self, word: int) -> str | None:
        verdict = self.verdict(word)
        return verdict.answer_for(self.text.original(*self.span(word))) if verdict else None

    def on_span(self, span: Span) -> list[Verdict]:
        """Those made for a place that overlaps it."""
        numbers = (number for word in range(*span) for number in self._on_word.get(word, ()))
        return [self.verdicts[number] for number in dict.fromkeys(numbers)]

    def on_key(self, key: tuple[str, str]) -> list[Verdict]:
        return [self.verdicts[number] for number in self._on_key.get(key, ())]

    def rivals(self, word: int) -> list[Verdict]:
        """The verdict that rules the word, and the others of its rank."""
        verdict = self.verdict(word)
        return self.on_span(self.span(word)) or (self.on_key(verdict.key) if verdict else [])

    def first_word(self, verdict: Verdict) -> int | None:
        """One that a verdict in force bears on."""
        if verdict.place:
            span = self._spans.get(self._numbers[verdict.id])
            return span.first if span else None
        ruled = self.rulers == self._on_key[verdict.key][0]
        return int(ruled.argmax()) if ruled.any() else None

    def conflicts(self) -> list[int]:
        """A word for each."""
        words = np.flatnonzero(self.disputed & (self.rulers != NONE))
        return sorted(words[np.unique(self.rulers[words], return_index=True)[1]].tolist())

    def sentences(self, without: Iterable[int] = ()) -> list[Sentence]:
        """Runs of checked words as training pairs. A verdict that rules no word comes alone."""
        words = np.flatnonzero(self.checked & (self.firsts == np.arange(len(self.text))))
        sentences, stop = list[Sentence](), NONE
        for word in np.setdiff1d(words, list(without)).tolist():
            if word != stop or self.text.starts_sentence(word):
                sentences.append([])
            _, stop = span = self.span(word)
            original = self.text.original(*span)
            sentences[-1].append(
                Pair(original, self.verdicts[self.rulers[word]].answer_for(original))
            )
        return sentences + [[Pair(v.original, v.normalized)] for v in self._elsewhere()]

    def _elsewhere(self) -> Iterator[Verdict]:
        yield from self.unplaced.values()
        for key, numbers in self._on_key.items():
            absent = key not in self.text.key_numbers and key[0] not in self._phrases
            if numbers and absent and numbers[0] not in self._disputed_keys:
                yield self.verdicts[numbers[0]]

    def _claims(self, number: int, words: set[int], keys: set[tuple[str, str]]) -> list[list[int]]:
        """The lists that a verdict belongs in. Its words or its key are noted as unsettled."""
        if not (verdict := self.verdicts[number]).place:
            keys.add(verdict.key)
            return [self._on_key[verdict.key]]
        words.update(own := range(*self._spans.get(number, (0, 0))))
        return [self._on_word[word] for word in own]

    def _settle_words(self, words: set[int]) -> None:
        """A merge holds only if it came first at each of its words."""
        words |= {w for word in words for n in self._on_word[word] for w in range(*self._spans[n])}
        for word in words:
            self._by_word[word], self._own_firsts[word] = NONE, word
            self._disputed_words.discard(word)
            if numbers := self._on_word[word]:
                span = self._spans[numbers[0]]
                if all(self._on_word[other][0] == numbers[0] for other in range(*span)):
                    self._by_word[word], self._own_firsts[word] = numbers[0], span.first
                if any(self._disagree(self._on_word[other]) for other in range(*span)):
                    self._disputed_words.add(word)

    def _settle_keys(self, keys: set[tuple[str, str]]) -> None:
        for key in keys:
            numbers = self._on_key[key]
            self._disputed_keys.difference_update(numbers)
            self._disputed_keys.update(numbers[:1] if self._disagree(numbers) else ())
            if key in self.text.key_numbers:
                self._by_key[self.text.key_numbers[key]] = numbers[0] if numbers else NONE
            if not key[1]:
                self._phrases.pop(key[0], None)
                if numbers and len((found := self.text.phrases(key[0]))[0]):
                    self._phrases[key[0]] = found

    def _disagree(self, numbers: list[int]) -> bool:
        return any(not self.verdicts[numbers[0]].agrees_with(self.verdicts[n]) for n in numbers[1:])

    def _combine(self) -> None:
        self.in_place = self._by_word != NONE
        self.rulers = np.where(self.in_place, self._by_word, self._by_key[self.text.keys])
        self.firsts, taken = self._own_firsts.copy(), self.in_place.copy()
        for form in sorted(self._phrases, key=lambda form: (-self._phrases[form][1], form)):
            firsts, length = self._phrases[form]
            words = _apart(firsts, length)[:, None] + np.arange(length)
            words = words[~taken[words].any(1)]
            self.rulers[words], self.firsts[words] = self._on_key[form, ""][0], words[:, :1]
            taken[words] = True
        self.disputed = np.isin(self.rulers, list(self._disputed_keys))
        self.disputed[list(self._disputed_words)] = True
        self.checked = (self.rulers != NONE) & ~self.disputed
        self.open = ~self.checked & ~self.text.locked


def _apart(firsts: np.ndarray, length: int) -> np.ndarray:
    """Without those that overlap the one before, as in "so so so"."""
    return firsts[np.diff(firsts, prepend=-length) >= length]
