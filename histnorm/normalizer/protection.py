"""What is no spelling, or not a whole word, and so must not go to a system blindly."""

from collections.abc import Callable
from enum import Enum, auto
from typing import NamedTuple

import regex

from histnorm.constants import LONGEST_ABBREVIATION, SHORTEST_STEM
from histnorm.data.abbreviations import unify_signs
from histnorm.data.pairs import MAX_TOKEN_LENGTH
from histnorm.data.spelling import APOSTROPHES, GAP_MARKS
from histnorm.data.string_folding import expand_ligatures, strip_accents
from histnorm.data.tokenizer import (
    ADDRESS,
    CATCHWORD_AHEAD,
    HYPHEN,
    UNREADABLE,
    Word,
    any_of,
)
from histnorm.formats.reasons import Reason
from histnorm.normalizer import shapes
from histnorm.normalizer.case_transfer import BRACKET
from histnorm.normalizer.vocabulary import TrainingVocabulary, script

SUPERSCRIPT = regex.compile(r"[\p{dt=Super}--\p{N}]", regex.V1)
LOST = rf"(?:{any_of(GAP_MARKS)}|[\[(〈⟨][.…?\- {GAP_MARKS}]++[\])〉⟩])"
LOST_BEFORE = regex.compile(f"(?<={LOST})")
LOST_AFTER = regex.compile(LOST)
FULL_STOP = regex.compile(r"\s*\.(?!\.)")
COLON = regex.compile(r" ?:")
BEFORE_NUMBER = regex.compile(
    r"\s*\.(?:[,;:]|\s*(?:\p{Ll}{1,3}\.\s*)?(?:\d|[IVXLC]{2,}\b|[ivxlcj]+\.))"  # Mus. p. 228
)
BEFORE_LOWER_CASE = regex.compile(r"\s*\. ?\p{Ll}")
SENTENCE_START = regex.compile(r"(?<=(?:\A|[.!?:\r\n\u2028])[\W]*)")
# A speech may break off with any mark, and the next speaker then starts a line.
# The line's number, or a mark of emphasis, may stand before the name.
CAPITAL_AFTER_STOP = regex.compile(
    r"(?<=(?:\A|[.!?]|[\p{P}--\p{Pd}] *[\r\n\u2028])\s*(?:\d{1,4}[ \t]+)?[_*\[(]{0,2})\p{Lu}",
    regex.V1,
)
HYPHEN_AFTER = regex.compile(rf"{HYPHEN}(?!{HYPHEN})(\p{{L}})?")
HYPHEN_BEFORE = regex.compile(rf"(?<=\s{HYPHEN})\p{{Ll}}")
# "D Ie" is one word. A vowel may be a word itself, as in "O Lord".
AFTER_DROP_CAPITAL = regex.compile(r"(?m)(?<=^[ \t]*(?![AEIOYÀÁÈÉÒÓÔ])\p{Lu}\s+)\p{Lu}")
EDITORS_REMARK = regex.compile(r"(?i)(?<=[\[(])sic!?[\])]")
SHORT_WORD = regex.compile("[mdlc]i.?")  # di and mix are numerals only in capitals
VARIANT_LETTERS = str.maketrans("jyvwk", "iiuuc")


class Allows(Enum):
    """How far a system may change a protected word."""

    NOTHING = auto()
    PLAIN_LETTERS = auto()  # ſ to s, or another accent
    VARIANT_LETTERS = auto()  # also u to v, i to j, and their like
    SAME_START = auto()  # and it does not grow
    SAME_END = auto()
    NO_MORE_LETTERS = auto()  # or else the same end
    ANYTHING = auto()  # the shape is only a cue, which the system weighs


class Guard(NamedTuple):
    """`reason` is given if the word stays as it is."""

    reason: str
    allows: Allows = Allows.NOTHING

    def admits(self, word: str, candidate: str) -> bool:
        old = strip_accents(word)
        new = strip_accents(candidate)
        if old == new or self.allows is Allows.ANYTHING:
            return True
        if self.allows in (Allows.NOTHING, Allows.PLAIN_LETTERS):
            return False
        old = old.translate(VARIANT_LETTERS)
        new = new.translate(VARIANT_LETTERS)
        if self.allows is Allows.VARIANT_LETTERS:
            return old == new
        if self.allows is Allows.NO_MORE_LETTERS and len(new) < len(old):
            return True
        if self.allows is Allows.SAME_START:
            return old[:1] == new[:1] and len(new) <= len(old)
        return old[-1:] == new[-1:]


ABBREVIATION = Guard(Reason.ABBREVIATION)
LIKE_ABBREVIATION = Guard(Reason.ABBREVIATION, Allows.ANYTHING)
LONE_WORD = Guard(Reason.ABBREVIATION, Allows.VARIANT_LETTERS)  # Eud. is not End.
KNOWN_LONE_WORD = Guard(Reason.ABBREVIATION, Allows.SAME_START)  # the pairs change it: Clowne.
NUMERAL = Guard(Reason.NUMERAL)
LIKE_NUMERAL = Guard(Reason.NUMERAL, Allows.ANYTHING)
DAMAGED = Guard(Reason.DAMAGED)
OTHER_SCRIPT = Guard(Reason.OTHER_SCRIPT)
OPEN_START = Guard(Reason.FRAGMENT, Allows.SAME_START)
OPEN_END = Guard(Reason.FRAGMENT, Allows.SAME_END)
FIRST_PART = Guard(Reason.FRAGMENT, Allows.NO_MORE_LETTERS)  # of a compound: Erd- is not Erde-
TOO_LONG = Guard(Reason.TOO_LONG)
PIECE = Guard(Reason.FRAGMENT, Allows.PLAIN_LETTERS)


def stands_free(text: str, word: Word) -> bool:
    """A quick test that no mark is near the word, so that `Protection.by_place` can be spared."""
    start, end, _ = word
    # At the text's edges these slices are empty, and an empty string is `in` any other.
    space_before = text[start - 1 : start] in " \n"
    space_after = text[end : end + 1] in " ,"
    after_drop_capital = text[start - 2 : start - 1].isupper()
    at_line_end_or_stop = text[end + 1 : end + 2] in ".:\r\n\u2028 "
    return space_before and space_after and not (after_drop_capital or at_line_end_or_stop)


class Protection:
    """The rules, and the training pairs that overrule them."""

    def __init__(self, vocabulary: TrainingVocabulary, key_of: Callable[[str], str]) -> None:
        self._key_of = key_of
        self._scripts = set(vocabulary.scripts)
        self._characters = set(vocabulary.characters)
        self._irregular = set(map(key_of, vocabulary.irregular))
        self._changed = set(vocabulary.changed)

    def was_changed(self, word: str) -> bool:
        return self._key_of(word) in self._changed

    def by_shape(self, word: str, has_sign: bool) -> Guard | None:
        """What holds wherever the token stands. `has_sign`: one that the system can write out."""
        word = expand_ligatures(word)
        key = self._key_of(word)
        letters = any(map(str.isalpha, word))
        if key in self._irregular and (letters or key in self._changed):
            return None
        if ADDRESS.fullmatch(word):
            return Guard(Reason.ADDRESS)
        if has_sign and not letters:
            return None
        if any(map(str.isdecimal, word)) or not letters:
            return Guard(Reason.NUMBER)
        if not any(c.isalpha() and script(c) in self._scripts for c in word):
            return OTHER_SCRIPT
        if len(word) > MAX_TOKEN_LENGTH:
            return TOO_LONG
        if has_sign and not any(mark in GAP_MARKS + UNREADABLE for mark in unify_signs(word)):
            return self._still_abbreviated(word)
        if any(mark in GAP_MARKS + UNREADABLE for mark in word):
            has_initials = all(len(part) < SHORTEST_STEM for part in word.split("."))
            return ABBREVIATION if has_initials else DAMAGED
        if "^" in word or not self._characters.issuperset(SUPERSCRIPT.findall(word)):
            return ABBREVIATION
        return self._clipped(word) or self._bare(BRACKET.sub("", word))

    def depends_on_place(self, word: str) -> bool:
        """Whether `by_place` has something to say even between two spaces."""
        return bool(shapes.ROMAN.fullmatch(word)) and len(word) == 1

    def by_place(self, text: str, word: Word, has_sign: bool) -> Guard | None:
        """What follows from the marks around the word."""
        start, end, letters = word
        if LOST_BEFORE.match(text, start) or LOST_AFTER.match(text, end):
            return DAMAGED
        if CATCHWORD_AHEAD.match(text, start):
            return Guard(Reason.CATCHWORD)
        if EDITORS_REMARK.match(text, start):
            return Guard(Reason.EDITORS_REMARK)
        if AFTER_DROP_CAPITAL.match(text, start) and not self.was_changed(letters):
            return PIECE
        if not letters[-1].isalpha() and self._key_of(letters) in self._irregular:
            return None
        before = text[max(0, start - 1) : start]
        after = text[end : end + 1]
        guard = self._before_mark(text, word)
        if guard and not has_sign:
            return guard
        if shapes.is_one_letter(letters) and not has_sign:
            if before == "." or after in (")", "]"):
                return ABBREVIATION
            numeral = letters in "IVXLCDM" and letters not in self._changed
            if numeral and not SENTENCE_START.match(text, start):
                return NUMERAL
        hyphen = HYPHEN_AFTER.match(text, end)
        if hyphen and not hyphen[1]:
            return OPEN_END
        if hyphen:
            return None if has_sign or self.was_changed(letters) else FIRST_PART
        if HYPHEN_BEFORE.match(text, start):
            return OPEN_START
        glued_before = before.isalpha() and letters[0].isalpha()
        glued_after = after.isalpha() and letters[-1].isalpha()
        glued = glued_before or glued_after
        return PIECE if glued and not self.was_changed(letters) else None

    def _still_abbreviated(self, word: str) -> Guard | None:
        """Today's spelling has these too: M^r, N^o, XV^e."""
        unified = unify_signs(BRACKET.sub("", word))
        flat = unified.replace("^", "")
        if flat == unified:
            return None
        if shapes.ROMAN_ORDINAL.fullmatch(flat) or shapes.ROMAN_WITH_ENDING.fullmatch(flat):
            return NUMERAL
        return ABBREVIATION if word[0].isupper() and flat.lower() in shapes.ABBREVIATIONS else None

    def _clipped(self, word: str) -> Guard | None:
        """What an apostrophe stands for must not be filled in beside it."""
        core = word.strip(APOSTROPHES)
        if core == word:
            return None
        if len(core) <= SHORTEST_STEM:
            return PIECE
        if word[0] in APOSTROPHES:
            return OPEN_START
        return None if self.was_changed(core) else OPEN_END

    def _bare(self, word: str) -> Guard | None:
        key = self._key_of(word)
        if shapes.is_one_letter(word):
            return None if key in self._changed else OPEN_START
        if shapes.ROMAN.fullmatch(word) and word.isupper():
            return None if word in self._changed else NUMERAL
        if key in self._changed:
            return None
        if shapes.LIKE_A_WORD_WITH_ENDING.fullmatch(word):
            return LIKE_NUMERAL
        if shapes.is_numeral(word):
            return NUMERAL
        titled = word[0].isupper() and (key in shapes.TITLES or shapes.CONSONANTS.fullmatch(word))
        return ABBREVIATION if titled else None

    def _before_mark(self, text: str, word: Word) -> Guard | None:
        if FULL_STOP.match(text, word.end):
            return self._before_full_stop(text, word)
        return self._lone_word(text, word) if COLON.match(text, word.end) else None

    def _lone_word(self, text: str, word: Word) -> Guard | None:
        """A short word that is a whole sentence is most often a speaker or a cited title."""
        return self.as_lone_word(word.text) if CAPITAL_AFTER_STOP.match(text, word.start) else None

    def as_lone_word(self, word: str) -> Guard | None:
        key = self._key_of(word)
        if len(key) > LONGEST_ABBREVIATION:
            return None
        return KNOWN_LONE_WORD if key in self._changed else LONE_WORD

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
        lone_word = self._lone_word(text, word)
        if key in self._changed:
            return lone_word
        if shapes.CONSONANTS.fullmatch(key):
            return ABBREVIATION
        if lone_word:
            return lone_word
        if (
            shapes.CUT_SHORT.fullmatch(key)
            or (len(key) <= LONGEST_ABBREVIATION and BEFORE_NUMBER.match(text, word.end))
            or (len(key) <= SHORTEST_STEM + 1 and BEFORE_LOWER_CASE.match(text, word.end))
        ):
            return LIKE_ABBREVIATION
        return LIKE_NUMERAL if roman else None
