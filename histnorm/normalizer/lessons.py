"""A user's pairs, cut as the tokenizer cuts running text and in the form that systems see."""

import logging
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import pairwise
from typing import Any

from histnorm.data.arguments import listed
from histnorm.data.pairs import MAX_TOKEN_LENGTH, CheckedPair, Pair, Sentence, tokens
from histnorm.data.preprocessing import is_punctuation
from histnorm.data.spelling import (
    APOSTROPHES,
    HYPHENS,
    SHAPES,
    lookup_key,
    plain_letters,
    system_form,
    with_plain_shapes,
)
from histnorm.data.tokenizer import BREAK, PLAIN
from histnorm.data.word_alignment import align_words
from histnorm.errors import HistnormError
from histnorm.normalizer.casing import BRACKET
from histnorm.normalizer.shapes import LONGEST_ABBREVIATION, is_abbreviation
from histnorm.systems.base import trainable

LONGEST_PHRASE = 4  # words; a longer pair is a sentence, and is aligned
LEAST_EXAMPLES = 10  # of a convention
DOTLESS_LANGUAGES = ("tr", "az")
logger = logging.getLogger("histnorm")


class Lessons:
    """`given` are cut, `plain` are also in plain letters, and `sentences` folded for the system.

    `shapes` count as letters of their own: the `known`, and those that the pairs set apart.
    `changed` has each token that was changed more often than not: by its lookup key, in capitals
    if it stood so, and with the full stop if one followed. These overrule protection.
    """

    def __init__(self, pairs: Any, language: str, known: Iterable[str] = SHAPES) -> None:
        cut, uncut = cache(_as_tokens), list(_sentences(pairs))
        self.checked = {system_form(p.source) for p in tokens(uncut) if isinstance(p, CheckedPair)}
        self.given = [[part for pair in s for part in cut(pair)] for s in uncut]
        self.shapes = {*known, *_own_letters(set(tokens(self.given)))}
        in_plain = cache(lambda pair: Pair(*(with_plain_shapes(w, self.shapes) for w in pair)))
        self.plain = plain = [list(map(in_plain, sentence)) for sentence in self.given]
        targets = Counter("".join(target for _, target in tokens(plain)))
        self.dotless = language in DOTLESS_LANGUAGES or (
            not language and bool({*"ıİ"} & {*targets})
        )
        self.apostrophe = max("'’ʼ", key=targets.__getitem__)
        self.unifies_apostrophes = _unify_apostrophes(plain, self.apostrophe)
        self.changed = {with_plain_shapes(key, self.shapes) for key in _changed(self.given)}
        outvoted = _outvoted(plain)
        form = cache(lambda word: system_form(word, self.dotless))

        def counts(pair: Pair) -> bool:
            key = lookup_key(pair.source)
            taught_sign = key in self.changed or not is_punctuation(pair.source)
            return (
                taught_sign
                and not is_punctuation(pair.target)
                and (" " in key or key not in outvoted)
            )

        kept = [[Pair(*map(form, pair)) for pair in s if counts(pair)] for s in plain]
        if too_long := sum(not trainable(pair) for pair in tokens(kept)):
            logger.warning(
                f"not trained on, as longer than {MAX_TOKEN_LENGTH} characters: {too_long} pairs"
            )
        self.sentences = [s for sentence in kept if (s := list(filter(trainable, sentence)))]
        phrases = {source for source, _ in tokens(self.sentences) if " " in source}
        self.merges = {phrase for phrase in phrases if lookup_key(phrase) not in outvoted}
        self.answers = _answers(self.sentences)


def _sentences(pairs: Any) -> Iterator[Sentence]:
    """From pairs, or from sentences of pairs."""
    fault = HistnormError("each pair must be two strings; read a file with read_pairs")
    if isinstance(pairs, str | bytes) or not isinstance(pairs, Iterable):
        raise fault
    items = [i if isinstance(i, str | Pair) else listed(i, "each pair") for i in pairs]
    flat = any(isinstance(part, str) for item in items[:1] for part in item)
    for sentence in [items] if flat else items:
        for pair in sentence:
            sides = listed(pair, "each pair") if not isinstance(pair, str) else []
            if len(sides) != 2 or not all(isinstance(side, str) for side in sides):
                raise fault
        kinds = (CheckedPair if isinstance(pair, CheckedPair) else Pair for pair in sentence)
        yield [next(kinds)(*(" ".join(side.split()) for side in pair)) for pair in sentence]


def _as_tokens(pair: Pair) -> list[Pair]:
    """Marks that both sides share are no part of the lesson: l'vne teaches vne, and (vnd) vnd."""
    if not all(pair) or (pair.source.isalpha() and pair.source.isascii()):
        return [pair] if all(pair) else []
    if min(len(side.split()) for side in pair) > LONGEST_PHRASE:
        return [part for aligned in align_words(*pair) for part in _as_tokens(aligned)]
    old, new = (PLAIN.words(side) for side in pair)
    gaps = [_gaps(side) for side in pair]
    before, *between, after = gaps[0] if old else ("", "")
    whole = Pair(BREAK.sub("", pair.source) or pair.source, pair.target)
    if (
        not old
        or gaps[0] != gaps[1]
        or any(between)
        or any(mark in HYPHENS + APOSTROPHES for mark in before[-1:] + after[:1])
        or (after.startswith(".") and is_abbreviation(old[-1].text))
    ):
        return [whole]
    parts = []
    for source, target in zip(old, new, strict=True):
        # A joiner that only the target has is part of its spelling.
        plain = source.end - source.start == len(source.text)
        sides = source.text, pair.target[target.start : target.end] if plain else target.text
        if BRACKET.findall(sides[0]) == BRACKET.findall(sides[1]):
            sides = BRACKET.sub("", sides[0]), BRACKET.sub("", sides[1])
        parts.append(Pair(*sides))
    return parts + [Pair(after, after)] * bool(after)


def _gaps(token: str) -> list[str]:
    """What stands before, between and after the words."""
    edges = [0, *(edge for word in PLAIN.words(token) for edge in word[:2]), len(token)]
    return [token[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True)]


def _own_letters(pairs: set[Pair]) -> Iterator[str]:
    """Shapes that the pairs keep, or set apart from their letter: Slovene ſ is s, and s is z."""
    for shape, letter in SHAPES.items():
        for written in (shape, letter):
            targets = [target for source, target in pairs if written in source]
            if 2 * sum(letter in target.lower() for target in targets) < len(targets):
                yield shape


def _unify_apostrophes(sentences: Sequence[Sentence], usual: str) -> bool:
    others = set(APOSTROPHES) - {usual}
    outcomes = Counter(
        usual in target for source, target in tokens(sentences) if not others.isdisjoint(source)
    )
    return outcomes[True] >= max(LEAST_EXAMPLES, 2 * outcomes[False])


def _changed(sentences: Sequence[Sentence]) -> set[str]:
    votes: Counter[str] = Counter()
    for sentence in sentences:
        for (source, target), following in pairwise([*sentence, Pair("", "")]):
            key = lookup_key(source)
            vote = 1 if key != lookup_key(target) and not is_punctuation(target) else -1
            votes[key] += vote
            if source.isupper():
                votes[source] += vote
            if following.source == "." and len(key) <= LONGEST_ABBREVIATION:
                votes[f"{key}."] += vote
    return {key for key, balance in votes.items() if balance > 0}


def _answers(sentences: Sequence[Sentence]) -> dict[str, dict[str, int]]:
    """How often each target came, for signs, merges and splits. No spelling rule yields these."""
    counts = Counter(tokens(sentences))
    special = {s for s, t in counts if " " in t or not plain_letters(s).isalpha()}
    answers: dict[str, dict[str, int]] = {source: {} for source in sorted(special)}
    for (source, target), count in counts.most_common():
        answers.get(source, {})[target] = count
    return answers


def _outvoted(sentences: Sequence[Sentence]) -> set[str]:
    """Tokens of several parts that more often stood apart, as a slip in alignment leaves them."""
    keys = [lookup_key(source) for source, _ in tokens(sentences)]
    whole = Counter(key for key in keys if not key.isalpha())
    parts = {}
    for key in whole:
        words = [word.text for word in PLAIN.words(key)]
        pieces = (p for two in zip(_gaps(key), [*words, ""], strict=True) for p in two)
        if len(found := tuple(filter(None, map(str.strip, pieces)))) > 1:
            parts[key] = found
    wanted, firsts = set(parts.values()), {found[0] for found in parts.values()}
    sizes = set(map(len, wanted))
    runs = (tuple(keys[at : at + n]) for at, key in enumerate(keys) if key in firsts for n in sizes)
    apart = Counter(run for run in runs if run in wanted)
    return {key for key, found in parts.items() if apart[found] > whole[key]}
