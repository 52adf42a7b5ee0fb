"""Between a word as it is written and the form that a system knows, in both directions."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from functools import lru_cache, partial
from itertools import pairwise

from histnorm.data.spelling import (
    APOSTROPHES,
    REMEMBERED_WORDS,
    SHAPES,
    lookup_key,
    system_form,
    with_plain_shapes,
    without_ligatures,
)
from histnorm.data.tokenizer import Tokenizer, Word
from histnorm.normalizer import casing
from histnorm.normalizer.casing import BRACKET
from histnorm.normalizer.protection import Protection
from histnorm.normalizer.repertoire import Repertoire

AFTER_LETTER = re.compile(rf"(?<=\w)[{APOSTROPHES}]")
JOINT = re.compile(r"(?<=\w)[ -]+(?=\w)")


class Vocabulary:
    """A repertoire made ready for look-up. It never changes."""

    def __init__(self, repertoire: Repertoire, changes_words: bool) -> None:
        self.repertoire, self.changes_words = repertoire, changes_words
        self._characters = set(repertoire.characters)
        shapes = self._characters if changes_words else SHAPES  # the others are read as plain
        self._plain = partial(with_plain_shapes, known=shapes)
        self.key = lru_cache(REMEMBERED_WORDS)(lambda word: lookup_key(self._plain(word)))
        self.protection = Protection(repertoire, self.key)
        self._forms = {lookup_key(form): form for form in repertoire.irregular}
        # Only pairs can show what becomes of an apostrophe. A lexicon cannot.
        if not any("'" in key.strip("'") for key in self._forms):
            self._characters.discard("'")
        self._joints = {joint for key in self._forms for joint in JOINT.findall(key)}
        self._taught = [*repertoire.merges, *(f for f in repertoire.irregular if " " not in f)]
        self._tokenizer = Tokenizer(self._taught, key_of=self.key)

    def tokenizer(self, exceptions: Iterable[str]) -> Tokenizer:
        further = [word for word in exceptions if not word.isalpha() or "ʼ" in word]
        return Tokenizer(self._taught + further, key_of=self.key) if further else self._tokenizer

    def knows(self, token: str) -> bool:
        """Whether training had this token, if it is more than a plain word."""
        return self.key(token) in self._forms

    def as_one(self, token: str, words: list[Word]) -> list[Word]:
        """Two words in a format's own token stay together if the pairs have such tokens too."""
        gaps = [token[left.end : right.start] for left, right in pairwise(words)]
        if len(gaps) == 1 and lookup_key(f"a{gaps[0]}a")[1:-1] in self._joints:
            return [Word(words[0].start, words[1].end, token[words[0].start : words[1].end])]
        return words

    def form(self, word: str) -> str:
        """As it was taught, or else without brackets and the apostrophes at its edges."""
        if taught := self._forms.get(self.key(word)):
            return taught
        bare = self._plain(BRACKET.sub("", word).strip(APOSTROPHES))
        return self._forms.get(lookup_key(bare)) or system_form(bare, self.repertoire.dotless)

    def unseen(self, form: str) -> frozenset[str]:
        return frozenset() if self.knows(form) else frozenset(form) - self._characters

    def written(self, word: str, candidate: str) -> str:
        """A system's candidate with the word's case and marks."""
        if self.repertoire.unifies_apostrophes:
            word = AFTER_LETTER.sub(self.repertoire.apostrophe, word)
        if candidate == self.form(word) and self._plain(word) == word:
            return self._tidied(word) if self.changes_words else word
        return self._dressed(word, candidate, self.knows(word)) if candidate.strip() else word

    def excepted(self, word: str, exceptions: Mapping[str, Mapping[str, str]]) -> str | None:
        """`exceptions` are grouped by `key`. One in lower case holds for any case."""
        word = unicodedata.normalize("NFC", standing := word)
        for token in dict.fromkeys((word, BRACKET.sub("", word).strip(APOSTROPHES))):
            listed = exceptions.get(self.key(token), {})
            if token == word and word in listed:
                return standing if listed[word] == word else listed[word]
            capitals = [c.isupper() for c in without_ligatures(token)]
            alike = [s for s in listed if [c.isupper() for c in without_ligatures(s)] == capitals]
            general = [s for s in listed if s == s.lower() or casing.is_in_capitals(token)]
            for source in [*alike, *general][:1]:
                if listed[source] == source:
                    return standing
                return self._dressed(word, listed[source], token == word, cased=bool(alike))
        return None

    def _dressed(self, word: str, normalized: str, whole: bool, cased: bool = False) -> str:
        """Unless the token was taught `whole`, its brackets and outer apostrophes go back on."""
        core = word if whole else word.strip(APOSTROPHES)
        before, _, after = word.partition(core)
        if not cased:
            dotless, dutch = self.repertoire.dotless, self.repertoire.language == "nl"
            normalized = casing.with_case_of(BRACKET.sub("", core), normalized, dotless, dutch)
        normalized = casing.with_apostrophes_of(core, normalized, self.repertoire.apostrophe)
        if not whole and BRACKET.search(core):
            normalized = casing.with_brackets_of(core, normalized) or core
        return before + normalized + after

    def _tidied(self, word: str) -> str:
        """Ligatures and the capitals after an initial are the printer's, not spelling."""
        tidied = unicodedata.normalize("NFC", without_ligatures(word))
        if (opening := casing.OPENING_CAPITALS.match(tidied)) and not casing.is_in_capitals(word):
            second = opening[0][1:]
            tidied = (
                tidied[0] + system_form(second, self.repertoire.dotless) + tidied[opening.end() :]
            )
        return tidied
