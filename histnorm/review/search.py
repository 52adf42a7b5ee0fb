"""Searching the text as the page shows it, in either spelling."""

import re
from collections.abc import Iterator
from functools import lru_cache

import numpy as np
import regex

from histnorm.data.spelling import CLOSING, OPENING
from histnorm.data.string_folding import fold_for_system, strip_accents
from histnorm.review.index import NONE
from histnorm.review.session import Session
from histnorm.review.text import WordRange

BRACKETS = str.maketrans("", "", OPENING + CLOSING)  # an editor's, inside a word
SEARCHED = regex.compile(r"[\p{L}\p{M}\p{N}\p{Co}]+|[&⁊]")


def search(session: Session, query: str) -> list[WordRange]:
    """Whatever the case, accents and punctuation. Whole words come before parts of words."""
    wanted = fold_for_search(query)
    if not wanted:
        return []
    whole: dict[int, WordRange] = {}  # by their first words, since both spellings may match
    partial: dict[int, WordRange] = {}
    for words in (_fold_originals(session), _fold_shown(session)):
        for span, is_whole in _find_matches(session, words, wanted):
            found = whole if is_whole else partial
            found.setdefault(span.first, span)
    only_partial = [span for first, span in partial.items() if first not in whole]
    return sorted(whole.values()) + sorted(only_partial)


def _find_matches(
    session: Session, words: np.ndarray, wanted: str
) -> Iterator[tuple[WordRange, bool]]:
    """Each with whether it is made of whole words. All words are searched as one string."""
    running = " " + "".join(words)
    word_ends = 1 + np.cumsum(np.fromiter(map(len, words), int, len(words)))
    starts = np.array([match.start() for match in re.finditer(re.escape(wanted), running)], int)
    firsts = session.index.firsts[word_ends.searchsorted(starts, "right")]
    lasts = word_ends.searchsorted(starts + len(wanted))
    for start, first, last in zip(starts.tolist(), firsts.tolist(), lasts.tolist(), strict=True):
        is_whole = running[start - 1] == " " and running[start + len(wanted)] == " "
        yield WordRange(first, session.index.span(last).stop), is_whole


@lru_cache(200_000)
def fold_for_search(text: str) -> str:
    """Prob-Stück! → prob stuck"""
    letters = fold_for_system(text).translate(BRACKETS).casefold()
    return " ".join(map(strip_accents, SEARCHED.findall(letters)))


def _fold_originals(session: Session) -> np.ndarray:
    return _fold_all(session.text.spellings.strings)[session.text.spelling_numbers]


def _fold_shown(session: Session) -> np.ndarray:
    index = session.index
    suggestions = session.suggestions
    used, choices = np.unique(suggestions.choices[:, 0], return_inverse=True)
    words = _fold_all([suggestions.strings[number] for number in used])[choices]
    answered = index.answers != NONE
    words[answered] = _fold_all(index.strings.strings)[index.answers[answered]]
    words[list(session.text.given)] = _fold_all(list(session.text.given.values()))
    words[index.firsts != np.arange(len(words))] = ""  # a merge is shown at its first word
    return words


def _fold_all(words: list[str]) -> np.ndarray:
    """Each with a space after it, unless nothing is left of it."""
    forms = map(fold_for_search, words)
    return np.array([f"{form} " if form else "" for form in forms], object)
