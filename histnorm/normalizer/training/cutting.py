"""Cutting a user's pairs into the tokens that running text will have."""

from collections import Counter
from collections.abc import Sequence

from histnorm.constants import LONGEST_PHRASE
from histnorm.data.pairs import Pair, Sentence, tokens
from histnorm.data.spelling import APOSTROPHES, HYPHENS
from histnorm.data.string_folding import fold_for_lookup
from histnorm.data.tokenizer import BREAK, PLAIN, Word
from histnorm.data.word_alignment import align_words
from histnorm.normalizer.case_transfer import BRACKET
from histnorm.normalizer.shapes import is_abbreviation


def cut_pair(pair: Pair) -> list[Pair]:
    """Marks that both sides share are left out: l'vne shows vne, and (vnd) shows vnd."""
    if not all(pair):
        return []
    if pair.source.isalpha() and pair.source.isascii():
        return [pair]
    if min(len(side.split()) for side in pair) > LONGEST_PHRASE:
        return [part for aligned in align_words(*pair) for part in cut_pair(aligned)]
    if _is_one_token(pair):
        return [Pair(BREAK.sub("", pair.source) or pair.source, pair.target)]
    words = zip(PLAIN.words(pair.source), PLAIN.words(pair.target), strict=True)
    parts = [_pair_words(old, new, pair.target) for old, new in words]
    after = _find_gaps(pair.source)[-1]
    return [*parts, Pair(after, after)] if after else parts


def find_usually_apart(sentences: Sequence[Sentence]) -> set[str]:
    """The keys of tokens whose parts more often stood as tokens of their own."""
    keys = [fold_for_lookup(source) for source, _ in tokens(sentences)]
    as_one = Counter(key for key in keys if not key.isalpha())
    parts_of = {key: _split_at_marks(key) for key in as_one}
    wanted = {parts for parts in parts_of.values() if len(parts) > 1}
    first_parts = {parts[0] for parts in wanted}
    lengths = set(map(len, wanted))
    starts = (at for at, key in enumerate(keys) if key in first_parts)
    runs = (tuple(keys[at : at + length]) for at in starts for length in lengths)
    apart = Counter(run for run in runs if run in wanted)
    return {key for key, parts in parts_of.items() if apart[parts] > as_one[key]}


def _is_one_token(pair: Pair) -> bool:
    """Whether its marks belong to the word, or change with it."""
    words = PLAIN.words(pair.source)
    gaps = _find_gaps(pair.source)
    if not words or gaps != _find_gaps(pair.target):
        return True
    before, *between, after = gaps
    is_clipped = any(mark in HYPHENS + APOSTROPHES for mark in before[-1:] + after[:1])
    is_abbreviated = after.startswith(".") and is_abbreviation(words[-1].text)
    return any(between) or is_clipped or is_abbreviated


def _pair_words(old: Word, new: Word, whole_target: str) -> Pair:
    # A joiner that only the target has is part of its spelling.
    source_has_joiner = old.end - old.start != len(old.text)
    target = new.text if source_has_joiner else whole_target[new.start : new.end]
    if BRACKET.findall(old.text) == BRACKET.findall(target):
        return Pair(BRACKET.sub("", old.text), BRACKET.sub("", target))
    return Pair(old.text, target)


def _find_gaps(token: str) -> list[str]:
    """What stands before, between and after the words."""
    words = PLAIN.words(token)
    starts = [0, *(word.end for word in words)]
    ends = [*(word.start for word in words), len(token)]
    return [token[start:end] for start, end in zip(starts, ends, strict=True)]


def _split_at_marks(token: str) -> tuple[str, ...]:
    """The words, and the marks between them."""
    words = [word.text for word in PLAIN.words(token)]
    in_turn = zip(_find_gaps(token), [*words, ""], strict=True)
    pieces = (piece.strip() for gap_and_word in in_turn for piece in gap_and_word)
    return tuple(filter(None, pieces))
