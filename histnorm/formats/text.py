"""Running text. Everything between the words is kept exactly."""

from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

import regex
from rapidfuzz.distance import Levenshtein

from histnorm.data.preprocessing import fold
from histnorm.data.word_alignment import WORD
from histnorm.formats.document import Decision

JOIN = "\x01"  # stands for markup which says that a word goes on
HYPHEN = "[-‐⸗¬\u00ad]"
# After a lower-case letter, a capital shows that the hyphen belongs to a compound.
BREAK = regex.compile(
    rf"{HYPHEN}?\s*+(?:{JOIN}\s*+)++"
    rf"|(?:(?<!\p{{Ll}}\p{{M}}*){HYPHEN}[ \t]*+(?:\r\n?+|\n)[ \t]*+(?=\p{{L}}))"
    rf"|{HYPHEN}[ \t]*+(?:\r\n?+|\n)[ \t]*+(?=[^\P{{L}}\p{{Lu}}])"
    "|\u00ad"
)
BROKEN_WORD = regex.compile(rf"{WORD.pattern}(?:(?:{BREAK.pattern}){WORD.pattern})*")
SENTENCE_END = regex.compile(r"[.!?\u2029]|\n[ \t\r]*\n")
LONGEST_MERGE = 4


class Word(NamedTuple):
    start: int
    end: int
    text: str  # without the breaks


class RunningText:
    def __init__(self, text: str, merges: Collection[str] = ()) -> None:
        self.text = text
        self.words = [
            Word(
                found.start(),
                found.end(),
                found[0] if found[0].isalpha() else BREAK.sub("", found[0]),
            )
            for found in BROKEN_WORD.finditer(text)
        ]
        if merges:
            self.words = list(self._merged(merges))
        self.sentences: list[list[str]] = []
        end = 0
        for word in self.words:
            if not self.sentences or SENTENCE_END.search(text, end, word.start):
                self.sentences.append([])
            self.sentences[-1].append(word.text)
            end = word.end

    def render(self, decisions: Iterable[Decision]) -> bytes:
        return self.rewritten(decisions).encode()

    def rewritten(self, decisions: Iterable[Decision]) -> str:
        parts, end = [], 0
        for word, decision in zip(self.words, decisions, strict=True):
            parts += [self.text[end : word.start], self._with_breaks(word, decision.normalized)]
            end = word.end
        return "".join([*parts, self.text[end:]])

    def _with_breaks(self, word: Word, normalized: str) -> str:
        if word.end - word.start == len(word.text):
            return normalized
        standing = self.text[word.start : word.end]
        pieces, breaks = divide(normalized, BREAK.split(standing)), BREAK.findall(standing)
        return "".join(piece + after for piece, after in zip(pieces, [*breaks, ""], strict=True))

    def _merged(self, merges: Collection[str]) -> Iterator[Word]:
        """Only words with one space between them are merged, so no line is lost."""
        firsts, words, index = {merge.split()[0] for merge in merges}, self.words, 0
        while index < len(words):
            word, taken = words[index], 1
            for count, last in enumerate(
                words[index + 1 : index + LONGEST_MERGE] if fold(word.text) in firsts else (), 2
            ):
                phrase = " ".join(part.text for part in words[index : index + count])
                if (
                    fold(phrase) in merges
                    and BREAK.sub("", self.text[word.start : last.end]) == phrase
                ):
                    word, taken = Word(word.start, last.end, phrase), count
            yield word
            index += taken


def divide(normalized: str, pieces: list[str]) -> list[str]:
    """Cut a normalization where its original is cut."""
    original, place = "".join(pieces).lower(), {}
    for step in Levenshtein.opcodes(original, normalized.lower()):
        for at in range(step.src_start, step.src_end):
            place[at] = min(step.dest_start + at - step.src_start, step.dest_end)
    cuts, at = [0], 0
    for piece in pieces[:-1]:
        at += len(piece)
        cuts.append(place.get(at, len(normalized)))
    return [
        normalized[start:stop]
        for start, stop in zip(cuts, [*cuts[1:], len(normalized)], strict=True)
    ]
