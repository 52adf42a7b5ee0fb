"""What an abbreviated word may stand for, by the tables of signs."""

import re
import unicodedata
from collections.abc import Container, Iterator
from itertools import islice, product

import regex

from histnorm.constants import BEAM_WIDTH
from histnorm.data.lore import END, START, Lore

TILDE = "\u0303"
BARS = str.maketrans(dict.fromkeys("\u0304\u0305\u0360\u035e", TILDE))
RAISED = regex.compile(r"[[\p{dt=Super}&&\p{L}]--ꝰ]+", regex.V1)
# A small vowel over a vowel is an umlaut or a diphthong, and so is a small v.
WRITTEN_ABOVE = re.compile("(?<![aeiouvw])[\u0363-\u036f]+|[\u0368-\u036d][\u0363-\u036f]*")
LETTERS_ABOVE = str.maketrans("".join(map(chr, range(0x363, 0x370))), "aeioucdhmrtvx")
BEFORE_RAISED = re.compile(r"[.:]?\^")
CONTRACTION = re.compile(rf"\^|.{TILDE}")


def unify_signs(word: str) -> str:
    """In NFD, with a tilde for every bar, and ^ before raised letters however they were encoded."""
    word = unicodedata.normalize("NFD", word).translate(BARS)
    word = RAISED.sub(lambda letters: "^" + unicodedata.normalize("NFKD", letters[0]), word)
    word = WRITTEN_ABOVE.sub(lambda letters: "^" + letters[0].translate(LETTERS_ABOVE), word)
    return BEFORE_RAISED.sub("^", word)


class Abbreviations:
    """A sign that is in the modern `alphabet` may also stay, as õ does in Portuguese."""

    def __init__(self, lore: Lore, alphabet: Container[str]) -> None:
        self._alphabet = alphabet
        self._meanings: dict[str, list[str]] = {}
        for old, new in lore.abbreviations:
            self._meanings.setdefault(unify_signs(old), []).append(new)
        longest_first = sorted(self._meanings, key=len, reverse=True)
        self._signs = re.compile("|".join(map(re.escape, longest_first)) or "(?!)")
        self._contraction = CONTRACTION if self._meanings else self._signs

    def tokens(self) -> list[str]:
        """The signs that a tokenizer would not take for words, such as & and ⁊."""
        words = (sign.strip(START + END) for sign in self._meanings if sign.startswith(START))
        return [word for word in words if unicodedata.category(word[0])[0] in "PS"]

    def has_sign(self, word: str) -> bool:
        unified = word if word.isascii() and "^" not in word else unify_signs(word)
        return bool(self._signs.search(START + unified + END) or self._contraction.search(unified))

    def has_foreign_sign(self, word: str) -> bool:
        """One that today's spelling does not have."""
        return self.has_sign(word) and not self._is_modern(word.replace("ſ", "s"))

    def is_expansion(self, word: str, answer: str) -> bool:
        """Whether the answer writes out a word that has a sign."""
        if self.has_foreign_sign(word):
            return not self.has_foreign_sign(answer)
        bars = [unify_signs(side).count(TILDE) for side in (word, answer)]
        return answer in self.expand(word) or (bars[1] < bars[0] and len(answer) > len(word))

    def only_expands(self, word: str, answer: str) -> bool:
        """Whether the answer keeps the spelling of all the letters that the word shows."""
        pattern = self.contraction_pattern(word, any_shape=False)
        return answer in self.expand(word) or bool(pattern and re.fullmatch(pattern, answer))

    def expand(self, word: str) -> list[str]:
        """Each way to write out the signs that the tables have."""
        text = START + unify_signs(word) + END
        joined = ("".join(pieces) for pieces in islice(product(*self._pieces(text)), BEAM_WIDTH))
        expansions = (unicodedata.normalize("NFC", found.strip(START + END)) for found in joined)
        return [found for found in dict.fromkeys(expansions) if self._is_written_out(word, found)]

    def contraction_pattern(self, word: str, any_shape: bool = True) -> str:
        """For the words that have these letters, and any others at a bar or before raised ones.

        With `any_shape`, u also matches v. It is empty if the word has no such sign.
        """
        unified = unify_signs(word)
        pieces = re.split(f"({CONTRACTION.pattern})", unified)
        pattern = ""
        for index, piece in enumerate(pieces):
            letters = "".join(
                map(_any_shape_of if any_shape else re.escape, piece.strip("^" + TILDE))
            )
            is_sign = index % 2 == 1
            pattern += f"{'.*' if pattern else ''}{letters}.*" if is_sign else letters
        return pattern.replace(".*.*", ".*") if pieces[1:] else ""

    def _pieces(self, text: str) -> Iterator[list[str]]:
        """The word in pieces, each with what it may stand for."""
        end = 0
        for sign in self._signs.finditer(text):
            is_modern = not sign[0].isascii() and self._is_modern(sign[0].strip(START + END))
            yield [text[end : sign.start()]]
            yield self._meanings[sign[0]] + ([sign[0]] if is_modern else [])
            end = sign.end()
        yield [text[end:]]

    def _is_written_out(self, word: str, expansion: str) -> bool:
        signs_left = CONTRACTION.findall(unify_signs(expansion))
        return expansion != word and all(map(self._is_modern, signs_left))

    def _is_modern(self, letters: str) -> bool:
        return all(letter in self._alphabet for letter in unicodedata.normalize("NFC", letters))


def _any_shape_of(letter: str) -> str:
    shapes = next((group for group in ("uv", "ijy", "sſ") if letter in group), "")
    return f"[{shapes}]" if shapes else re.escape(letter)
