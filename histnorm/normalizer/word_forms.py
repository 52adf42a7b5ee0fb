"""Between a word as it is written and the form that a system knows, in both directions."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from functools import lru_cache, partial
from itertools import pairwise

import regex

from histnorm.data.abbreviations import Abbreviations
from histnorm.data.lore import Lore
from histnorm.data.spelling import APOSTROPHES, REMEMBERED_WORDS, SHAPES
from histnorm.data.string_folding import (
    expand_ligatures,
    fold_for_lookup,
    fold_for_system,
    unify_letter_shapes,
)
from histnorm.data.tokenizer import Tokenizer, Word
from histnorm.normalizer import case_transfer
from histnorm.normalizer.case_transfer import BRACKET
from histnorm.normalizer.protection import Protection
from histnorm.normalizer.vocabulary import TrainingVocabulary

AFTER_LETTER = re.compile(rf"(?<=\w)[{APOSTROPHES}]")
PHRASE = regex.compile(r"[\p{L}\p{M}']+(?:[ -][\p{L}\p{M}']+)+")
RAISED_IN_BRACES = re.compile(r"\^\{(\w+)\}")  # Project Gutenberg writes w^{ch}
JOINT = re.compile(r"(?<=\w)[ -]+(?=\w)")


class WordForms:
    """A training vocabulary, made ready for look-up. It never changes."""

    def __init__(
        self,
        vocabulary: TrainingVocabulary,
        changes_words: bool,
        lore: Lore,
        abbreviations: Abbreviations,
    ) -> None:
        """A system that has lore also weighs phrases. For any other, they are always one word."""
        self.vocabulary = vocabulary
        self.changes_words = changes_words
        self.abbreviations = abbreviations
        own_lore = "".join(rule.old for rule in lore.spellings)
        # Any other shape is read as its plain letter.
        shapes = {*vocabulary.characters, *own_lore} if changes_words else SHAPES
        self._plain = partial(unify_letter_shapes, known=shapes)
        self.key = lru_cache(REMEMBERED_WORDS)(lambda word: fold_for_lookup(self._plain(word)))
        self.protection = Protection(vocabulary, self.key)
        self._forms = {fold_for_lookup(form): form for form in vocabulary.irregular}
        self._explained = {*vocabulary.characters, *lore.characters()} - {"'"}
        # Only pairs or lore can show what becomes of an apostrophe. A lexicon cannot.
        if "'" in own_lore or any("'" in key.strip("'") for key in self._forms):
            self._explained.add("'")
        self._joints = {joint for key in self._forms for joint in JOINT.findall(key)}
        of_lore = [rule.old[1:-1] for rule in lore.spellings if rule.is_whole_word]
        known = [*vocabulary.merges, *of_lore, *(f for f in vocabulary.irregular if " " not in f)]
        phrases = set(filter(PHRASE.fullmatch, known) if lore.common else ())
        self.phrases = Tokenizer(phrases, key_of=self.key) if lore.common else None
        self._known_tokens = [
            token for token in known if token not in phrases
        ] + abbreviations.tokens()
        self._tokenizer = Tokenizer(self._known_tokens, key_of=self.key)

    def tokenizer(self, exceptions: Iterable[str]) -> Tokenizer:
        further = [word for word in exceptions if not word.isalpha() or "ʼ" in word]
        return (
            Tokenizer(self._known_tokens + further, key_of=self.key) if further else self._tokenizer
        )

    def knows(self, token: str) -> bool:
        """Whether training had this token, if it is more than a plain word."""
        return self.key(token) in self._forms

    def as_one(self, token: str, words: list[Word]) -> list[Word]:
        """Two words in a format's own token stay together if the pairs have such tokens too."""
        gaps = [token[left.end : right.start] for left, right in pairwise(words)]
        if len(gaps) == 1 and fold_for_lookup(f"a{gaps[0]}a")[1:-1] in self._joints:
            return [Word(words[0].start, words[1].end, token[words[0].start : words[1].end])]
        return words

    def form(self, word: str) -> str:
        """As training had it, or else without brackets and the apostrophes at its edges."""
        seen = self._forms.get(self.key(word))
        if seen:
            return seen
        bare = self._plain(BRACKET.sub("", word).strip(APOSTROPHES))
        return self._forms.get(fold_for_lookup(bare)) or fold_for_system(
            bare, self.vocabulary.dotless
        )

    def unexplained(self, form: str) -> frozenset[str]:
        """The characters that no answer may drop. The system judges signs of abbreviation."""
        if self.knows(form) or self.abbreviations.has_sign(form):
            return frozenset()
        unseen = set(form) - self._explained
        return frozenset(c for c in unseen if unicodedata.normalize("NFKC", c) == c)

    def write(self, word: str, candidate: str) -> str:
        """A system's candidate with the word's case and marks."""
        word = expand_ligatures(word) if self.changes_words else word
        if self.vocabulary.unifies_apostrophes:
            word = AFTER_LETTER.sub(self.vocabulary.apostrophe, word)
        if candidate == self.form(word) and self._plain(word) == word:
            return self._tidy(word) if self.changes_words else word
        return self._restore_marks(word, candidate, self.knows(word)) if candidate.strip() else word

    def find_exception(self, word: str, exceptions: Mapping[str, Mapping[str, str]]) -> str | None:
        """`exceptions` are grouped by `key`. One in lower case holds for any case."""
        standing = word
        word = unicodedata.normalize("NFC", word)
        for token in dict.fromkeys((word, BRACKET.sub("", word).strip(APOSTROPHES))):
            listed = exceptions.get(self.key(token), {})
            if token == word and word in listed:
                return standing if listed[word] == word else listed[word]
            capitals = [c.isupper() for c in expand_ligatures(token)]
            alike = [s for s in listed if [c.isupper() for c in expand_ligatures(s)] == capitals]
            general = [s for s in listed if s == s.lower() or case_transfer.is_in_capitals(token)]
            for source in [*alike, *general][:1]:
                if listed[source] == source:
                    return standing
                return self._restore_marks(word, listed[source], token == word, cased=bool(alike))
        return None

    def _restore_marks(self, word: str, normalized: str, whole: bool, cased: bool = False) -> str:
        """Unless the token was seen `whole`, its brackets and outer apostrophes go back on."""
        core = word if whole else word.strip(APOSTROPHES)
        before, _, after = word.partition(core)
        if "^" not in normalized:
            core = RAISED_IN_BRACES.sub(r"^\1", core)
        if not cased:
            dotless = self.vocabulary.dotless
            dutch = self.vocabulary.language == "nl"
            normalized = case_transfer.with_case_of(
                BRACKET.sub("", core), normalized, dotless, dutch
            )
        normalized = case_transfer.with_apostrophes_of(core, normalized, self.vocabulary.apostrophe)
        if not whole and BRACKET.search(core):
            normalized = case_transfer.with_brackets_of(core, normalized) or core
        return before + normalized + after

    def _tidy(self, word: str) -> str:
        """The capitals after an initial are the printer's, not spelling."""
        tidied = unicodedata.normalize("NFC", word)
        opening = case_transfer.OPENING_CAPITALS.match(tidied)
        if opening and not case_transfer.is_in_capitals(word):
            second = opening[0][1:]
            tidied = (
                tidied[0]
                + fold_for_system(second, self.vocabulary.dotless)
                + tidied[opening.end() :]
            )
        return tidied
