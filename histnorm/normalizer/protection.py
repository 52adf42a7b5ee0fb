"""What is no spelling, or not a whole word, and so must not go to a system blindly."""

from collections.abc import Callable
from enum import Enum, auto
from typing import NamedTuple

import regex

from histnorm.data.pairs import MAX_TOKEN_LENGTH
from histnorm.data.spelling import APOSTROPHES, GAP_MARKS, plain_letters
from histnorm.data.tokenizer import (
    ADDRESS,
    CATCHWORD_AHEAD,
    HYPHEN,
    UNREADABLE,
    Word,
    any_of,
)
from histnorm.normalizer import shapes
from histnorm.normalizer.casing import BRACKET
from histnorm.normalizer.repertoire import Repertoire, script

SUPERSCRIPT = regex.compile(r"[\p{dt=Super}--\p{N}]", regex.V1)
LOST = rf"(?:{any_of(GAP_MARKS)}|[\[(〈⟨][.…?\- {GAP_MARKS}]++[\])〉⟩])"
LOST_BEFORE, LOST_AFTER = regex.compile(f"(?<={LOST})"), regex.compile(LOST)
FULL_STOP = regex.compile(r"\s*\.(?!\.)")
BEFORE_NUMBER = regex.compile(r"\s*\.(?:[,;:]|\s*(?:\d|[IVXLC]{2,}\b|[ivxlcj]+\.))")
BEFORE_LOWER_CASE = regex.compile(r"\s*\. ?\p{Ll}")
SENTENCE_START = regex.compile(r"(?<=(?:\A|[.!?:\r\n\u2028])[\W]*)")
HYPHEN_AFTER = regex.compile(rf"{HYPHEN}(?!{HYPHEN})(\p{{L}})?")
HYPHEN_BEFORE = regex.compile(rf"(?<=\s{HYPHEN})\p{{Ll}}")
# "D Ie" is one word. A vowel may be a word itself, as in "O Lord".
AFTER_DROP_CAPITAL = regex.compile(r"(?m)(?<=^[ \t]*(?![AEIOY])\p{Lu}\s+)\p{Lu}")
EDITORS_REMARK = regex.compile(r"(?i)(?<=[\[(])sic!?[\])]")
SHORT_WORD = regex.compile("[mdlc]i.?")  # di and mix are numerals only in capitals
VARIANT_LETTERS = str.maketrans("jyvwk", "iiuuc")


class Allows(Enum):
    """How far a system may change a protected word."""

    NOTHING = auto()
    PLAIN_LETTERS = auto()  # ſ to s, or another accent
    SAME_START = auto()  # and it does not grow
    SAME_END = auto()


class Guard(NamedTuple):
    """`reason` is given if the word stays as it is."""

    reason: str
    allows: Allows = Allows.NOTHING

    def admits(self, word: str, candidate: str) -> bool:
        old, new = plain_letters(word), plain_letters(candidate)
        if old == new or self.allows in (Allows.NOTHING, Allows.PLAIN_LETTERS):
            return old == new
        old, new = old.translate(VARIANT_LETTERS), new.translate(VARIANT_LETTERS)
        if self.allows is Allows.SAME_START:
            return old[:1] == new[:1] and len(new) <= len(old)
        return old[-1:] == new[-1:]


ABBREVIATION, NUMERAL, DAMAGED = Guard("abbreviation"), Guard("numeral"), Guard("damaged")
OPEN_START, OPEN_END = Guard("fragment", Allows.SAME_START), Guard("fragment", Allows.SAME_END)
TOO_LONG = Guard("too long")
PIECE = Guard("fragment", Allows.PLAIN_LETTERS)


class Protection:
    """The rules, and the training pairs that overrule them."""

    def __init__(self, repertoire: Repertoire, key_of: Callable[[str], str]) -> None:
        self._key_of = key_of
        self._scripts, self._characters = set(repertoire.scripts), set(repertoire.characters)
        self._irregular = set(map(key_of, repertoire.irregular))
        self._changed = set(repertoire.changed)

    def is_taught(self, word: str) -> bool:
        return self._key_of(word) in self._changed

    def by_shape(self, word: str) -> Guard | None:
        """What holds wherever the token stands."""
        key, letters = self._key_of(word), any(map(str.isalpha, word))
        if key in self._irregular and (letters or key in self._changed):
            return None
        if ADDRESS.fullmatch(word):
            return Guard("address")
        if any(map(str.isdecimal, word)) or not letters:
            return Guard("number")
        if not any(c.isalpha() and script(c) in self._scripts for c in word):
            return Guard("other script")
        if len(word) > MAX_TOKEN_LENGTH:
            return TOO_LONG
        if any(mark in GAP_MARKS + UNREADABLE for mark in word):
            return ABBREVIATION if all(len(part) < 3 for part in word.split(".")) else DAMAGED
        if "^" in word or not self._characters.issuperset(SUPERSCRIPT.findall(word)):
            return ABBREVIATION
        return self._clipped(word) or self._bare(BRACKET.sub("", word))

    def depends_on_place(self, word: str) -> bool:
        """Whether `by_place` has something to say even between two spaces."""
        return bool(shapes.ROMAN.fullmatch(word)) and len(word) == 1

    def by_place(self, text: str, word: Word) -> Guard | None:
        """What follows from the marks around the word."""
        start, end, letters = word
        if LOST_BEFORE.match(text, start) or LOST_AFTER.match(text, end):
            return DAMAGED
        if CATCHWORD_AHEAD.match(text, start):
            return Guard("catchword")
        if EDITORS_REMARK.match(text, start):
            return Guard("editor's remark")
        if AFTER_DROP_CAPITAL.match(text, start) and not self.is_taught(letters):
            return PIECE
        if not letters[-1].isalpha() and self._key_of(letters) in self._irregular:
            return None
        before, after = text[max(0, start - 1) : start], text[end : end + 1]
        if FULL_STOP.match(text, end) and (guard := self._before_full_stop(text, word)):
            return guard
        if shapes.is_one_letter(letters):
            if before == "." or after in (")", "]"):
                return ABBREVIATION
            numeral = letters in "IVXLCDM" and letters not in self._changed
            if numeral and not SENTENCE_START.match(text, start):
                return NUMERAL
        if hyphen := HYPHEN_AFTER.match(text, end):
            return None if hyphen[1] and self.is_taught(letters) else OPEN_END
        if HYPHEN_BEFORE.match(text, start):
            return OPEN_START
        glued = ((before + letters[0]).isalpha() and before) or (
            (letters[-1] + after).isalpha() and after
        )
        return PIECE if glued and not self.is_taught(letters) else None

    def _clipped(self, word: str) -> Guard | None:
        """What an apostrophe stands for must not be filled in beside it."""
        if (core := word.strip(APOSTROPHES)) == word:
            return None
        if len(core) <= 3:
            return PIECE
        if word[0] in APOSTROPHES:
            return OPEN_START
        return None if self.is_taught(core) else OPEN_END

    def _bare(self, word: str) -> Guard | None:
        key = self._key_of(word)
        if shapes.is_one_letter(word):
            return None if key in self._changed else OPEN_START
        if shapes.ROMAN.fullmatch(word) and word.isupper():
            return None if word in self._changed else NUMERAL
        if key in self._changed:
            return None
        if shapes.ROMAN_ORDINAL.fullmatch(word) or (
            shapes.ROMAN.fullmatch(word) and not shapes.LIKE_A_WORD.fullmatch(word)
        ):
            return NUMERAL
        titled = word[0].isupper() and (key in shapes.TITLES or shapes.CONSONANTS.fullmatch(word))
        return ABBREVIATION if titled else None

    def _before_full_stop(self, text: str, word: Word) -> Guard | None:
        """A sure sign is overruled only by pairs that had the full stop too."""
        key = self._key_of(word.text)
        if f"{key}." in self._changed:
            return None
        roman = shapes.ROMAN.fullmatch(key)
        if roman and (word.text.isupper() or not SHORT_WORD.fullmatch(key)):
            return NUMERAL
        if shapes.is_one_letter(key) or key in shapes.ABBREVIATIONS:
            return ABBREVIATION
        if key in self._changed:
            return None
        if (
            shapes.CONSONANTS.fullmatch(key)
            or shapes.CUT_SHORT.fullmatch(key)
            or (len(key) <= shapes.LONGEST_ABBREVIATION and BEFORE_NUMBER.match(text, word.end))
            or (len(key) <= 4 and BEFORE_LOWER_CASE.match(text, word.end))
        ):
            return ABBREVIATION
        return NUMERAL if roman else None
