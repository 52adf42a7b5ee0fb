"""Searching the text as the page shows it, in either spelling."""

import re
from functools import lru_cache

import numpy as np
import regex

from histnorm.data.spelling import CLOSING, OPENING
from histnorm.data.string_folding import fold_for_system, strip_accents
from histnorm.review.index import NONE
from histnorm.review.session import Session
from histnorm.review.text import Span

BRACKETS = str.maketrans("", "", OPENING + CLOSING)  # an editor's, inside a word
SEARCHED = regex.compile(r"[\p{L}\p{M}\p{N}\p{Co}]+|[&⁊]")


def search(session: Session, query: str) -> list[Span]:
    """Whatever the case, accents and punctuation. Whole words come before parts of words."""
    wanted = search_form(query)
    if not wanted:
        return []
    whole: dict[int, Span] = {}
    partial: dict[int, Span] = {}
    for words in (_original_words(session), _shown_words(session)):
        running = " " + "".join(words)
        ends = 1 + np.cumsum(np.fromiter(map(len, words), int, len(words)))
        starts = [found.start() for found in re.finditer(re.escape(wanted), running)]
        firsts = session.index.firsts[ends.searchsorted(starts, "right")]
        lasts = ends.searchsorted(np.array(starts, int) + len(wanted))
        for start, first, last in zip(starts, firsts.tolist(), lasts.tolist(), strict=True):
            is_whole = running[start - 1] == running[start + len(wanted)] == " "
            (whole if is_whole else partial).setdefault(
                first, Span(first, session.index.span(last).stop)
            )
    return sorted(whole.values()) + sorted(partial[at] for at in partial.keys() - whole.keys())


@lru_cache(200_000)
def search_form(text: str) -> str:
    """Prob-Stück! → prob stuck"""
    letters = fold_for_system(text).translate(BRACKETS).casefold()
    return " ".join(map(strip_accents, SEARCHED.findall(letters)))


def _original_words(session: Session) -> np.ndarray:
    return _spaced(session.text.spellings.strings)[session.text.spelling_numbers]


def _shown_words(session: Session) -> np.ndarray:
    index = session.index
    suggestions = session.suggestions
    used, choices = np.unique(suggestions.choices[:, 0], return_inverse=True)
    words = _spaced([suggestions.strings[number] for number in used])[choices]
    answered = index.answers != NONE
    words[answered] = _spaced(index.strings.strings)[index.answers[answered]]
    words[list(session.text.given)] = _spaced(list(session.text.given.values()))
    words[index.firsts != np.arange(len(words))] = ""  # a merge is shown at its first word
    return words


def _spaced(words: list[str]) -> np.ndarray:
    """Their search forms, each with a space after it."""
    return np.array([form and f"{form} " for form in map(search_form, words)], object)
