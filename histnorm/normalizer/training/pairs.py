"""A user's pairs, cut as the tokenizer cuts running text, and in the form that systems see."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from itertools import pairwise
from typing import Any

from histnorm.constants import LONGEST_ABBREVIATION, WORD_PSEUDO_COUNT
from histnorm.data.arguments import as_list
from histnorm.data.pairs import CheckedPair, Pair, Sentence, tokens
from histnorm.data.preprocessing import is_punctuation
from histnorm.data.spelling import APOSTROPHES, SHAPES
from histnorm.data.string_folding import (
    fold_for_lookup,
    fold_for_system,
    strip_accents,
    unify_letter_shapes,
)
from histnorm.errors import HistnormError
from histnorm.normalizer.training.cutting import cut_pair, find_usually_apart
from histnorm.systems.base import trainable

AMPERSANDS = ("&", "⁊")
DOTLESS_LANGUAGES = ("tr", "az")


class TrainingPairs:
    """The same text in three forms, and the conventions that it shows.

    `given` is cut into tokens. `plain` also has plain letters, such as s for ſ. `sentences` is in
    lower case too, and without punctuation: it is what a system learns from.
    """

    def __init__(self, pairs: Any, language: str, known_shapes: Iterable[str] = SHAPES) -> None:
        self._language = language
        self._known_shapes = known_shapes
        uncut = list(_read_sentences(pairs))
        self.checked = {
            fold_for_system(p.source) for p in tokens(uncut) if isinstance(p, CheckedPair)
        }
        cut = cache(cut_pair)
        self.given = [[part for pair in sentence for part in cut(pair)] for sentence in uncut]

        # These count as letters of their own.
        self.shapes = {*known_shapes, *_find_own_letters(set(tokens(self.given)))}
        in_plain = cache(lambda pair: Pair(*(unify_letter_shapes(w, self.shapes) for w in pair)))
        self.plain = [list(map(in_plain, sentence)) for sentence in self.given]

        modern_letters = Counter("".join(target for _, target in tokens(self.plain)))
        looks_turkish = not language and bool(modern_letters["ı"] or modern_letters["İ"])
        self.dotless = language in DOTLESS_LANGUAGES or looks_turkish
        self.apostrophe = max("'’ʼ", key=modern_letters.__getitem__)
        self.unifies_apostrophes = _are_apostrophes_unified(self.plain, self.apostrophe)
        self.changed = {unify_letter_shapes(key, self.shapes) for key in _find_changed(self.given)}

        usually_apart = find_usually_apart(self.plain)
        of_words = self._select_words(usually_apart)
        self.too_long = sum(not trainable(pair) for pair in tokens(of_words))
        self.sentences = list(filter(None, (list(filter(trainable, s)) for s in of_words)))
        phrases = {source for source, _ in tokens(self.sentences) if " " in source}
        self.merges = {phrase for phrase in phrases if fold_for_lookup(phrase) not in usually_apart}
        self.answers = _count_answers(self.sentences)

    def read_alike(self, sentences: list[Sentence]) -> "TrainingPairs":
        """Another text, in the same language."""
        return TrainingPairs(sentences, self._language, self._known_shapes)

    def _select_words(self, usually_apart: set[str]) -> list[Sentence]:
        """The pairs that show how a word is spelled, as systems see them."""

        @cache
        def shows_spelling(pair: Pair) -> bool:
            if pair.source == pair.target and pair.source in AMPERSANDS:
                return True  # it would be written out otherwise
            key = fold_for_lookup(pair.source)
            is_mark = is_punctuation(pair.source) and key not in self.changed
            is_miscut = key in usually_apart and " " not in key
            return not (is_mark or is_miscut or is_punctuation(pair.target))

        @cache
        def fold(pair: Pair) -> Pair:
            return Pair(*(fold_for_system(word, self.dotless) for word in pair))

        return [list(map(fold, filter(shows_spelling, sentence))) for sentence in self.plain]


def _read_sentences(pairs: Any) -> Iterator[Sentence]:
    """From pairs, or from sentences of pairs."""
    if isinstance(pairs, str | bytes) or not isinstance(pairs, Iterable):
        raise _not_a_pair()
    items = [item if isinstance(item, str | Pair) else _list_parts(item) for item in pairs]
    is_one_sentence = bool(items) and any(isinstance(part, str) for part in items[0])
    for sentence in [items] if is_one_sentence else items:
        yield list(map(_read_pair, sentence))


def _read_pair(pair: Any) -> Pair:
    sides = [] if isinstance(pair, str) else _list_parts(pair)
    if len(sides) != 2 or not all(isinstance(side, str) for side in sides):
        raise _not_a_pair()
    kind = CheckedPair if isinstance(pair, CheckedPair) else Pair
    return kind(*(" ".join(side.split()) for side in sides))


def _list_parts(item: Any) -> list[Any]:
    if isinstance(item, Mapping):  # it would give its keys
        raise _not_a_pair()
    return as_list(item, "each pair")


def _not_a_pair() -> HistnormError:
    return HistnormError("each pair must be two strings; read a file with read_pairs")


def _find_own_letters(pairs: set[Pair]) -> Iterator[str]:
    """Shapes that the pairs keep, or set apart from their letter: Slovene ſ is s, and s is z."""
    for shape, letter in SHAPES.items():
        for written in (shape, letter):
            targets = [target for source, target in pairs if written in source]
            if 2 * sum(letter in target.lower() for target in targets) < len(targets):
                yield shape


def _are_apostrophes_unified(sentences: Sequence[Sentence], usual: str) -> bool:
    """Whether the pairs give the `usual` shape to two of three other apostrophes."""
    others = set(APOSTROPHES) - {usual}
    got_usual = Counter(
        usual in target for source, target in tokens(sentences) if not others.isdisjoint(source)
    )
    return got_usual[True] >= 2 * max(WORD_PSEUDO_COUNT, got_usual[False])


def _find_changed(sentences: Sequence[Sentence]) -> set[str]:
    """The tokens that were changed more often than not. These overrule protection.

    Each is there by its lookup key, in capitals if it stood so, and with a full stop that followed.
    """
    votes: Counter[str] = Counter()
    for sentence in sentences:
        for (source, target), following in pairwise([*sentence, Pair("", "")]):
            key = fold_for_lookup(source)
            vote = 1 if key != fold_for_lookup(target) and not is_punctuation(target) else -1
            votes[key] += vote
            if source.isupper():
                votes[source] += vote
            if following.source == "." and len(key) <= LONGEST_ABBREVIATION:
                votes[f"{key}."] += vote
    return {key for key, balance in votes.items() if balance > 0}


def _count_answers(sentences: Sequence[Sentence]) -> dict[str, dict[str, int]]:
    """How often each target came, for signs, merges and splits. No spelling rule yields these."""
    counts = Counter(tokens(sentences))
    special = {s for s, t in counts if " " in t or not strip_accents(s).isalpha()}
    answers: dict[str, dict[str, int]] = {source: {} for source in sorted(special)}
    for (source, target), count in counts.most_common():
        if source in special:
            answers[source][target] = count
    return answers
