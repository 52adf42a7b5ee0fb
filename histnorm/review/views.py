"""Words and the progress as the page shows them, in JSON."""

import re
from bisect import bisect_right
from typing import Any

from histnorm.data.spelling import GAP, JOIN
from histnorm.data.tokenizer import BREAK
from histnorm.review.session import Session
from histnorm.review.suggestions import DOUBT_LEVELS
from histnorm.review.text import Span

CONTEXT_CHARACTERS = 60
LONGEST_SHOWN = 300
SHADES = ("doubtful", "unsure", "")  # below each of the levels of doubt, and above them
FALSE_SPACE = re.compile(r"\s+(?=[.,;:!?)\]])|(?<=[(\[])\s+")
Json = dict[str, Any]


def progress(session: Session) -> Json:
    index = session.index
    estimate = session.estimate()
    return {
        "words": int((~session.text.locked).sum()),
        "checked": int(index.checked.sum()),
        "in_place": int((index.checked & index.in_place).sum()),
        "estimate": estimate and estimate._asdict(),
        "conflicts": len(index.conflicts()),
        "lost": len(session.lost()),
        "relearned": sum(change.places for change in session.refits[0]) if session.refits else None,
    }


def word_view(session: Session, span: Span) -> Json:
    return {
        "first": span.first,
        "stop": span.stop,
        "original": printable(session.text.original(*span)),
        "normalized": printable(reading_of(session, span)),
        "state": _state(session, span.first),
    }


def in_context(session: Session, span: Span) -> Json:
    """With the words around it, as the source has them."""
    text = session.text
    document = text.document_of(span.first)
    start = text.starts[span.first]
    end = text.ends[span.stop - 1]
    left = text.content[max(document.start, start - CONTEXT_CHARACTERS) : start]
    right = text.content[end : min(document.end, end + CONTEXT_CHARACTERS)]
    if text.fixed[span.first]:
        left = close_up(left)
        right = close_up(right)
    return word_view(session, span) | {"left": readable(left), "right": readable(right)}


def reading_of(session: Session, span: Span) -> str:
    """These words as the text shows them."""
    reading = session.shown(span.first)
    for word in span.words[1:]:
        if session.index.firsts[word] == word:
            reading += session.text.joint_before(word) + session.shown(word)
    return reading


def close_up(text: str) -> str:
    """A format's own tokens each bring a space, which does not belong before a comma."""
    return FALSE_SPACE.sub("", text)


def printable(word: str) -> str:
    return word[:LONGEST_SHOWN].replace(GAP, "◊").replace(JOIN, "")


def readable(text: str) -> str:
    return re.sub(r"\s+", " ", BREAK.sub("", text).replace(JOIN, "").replace(GAP, "◊"))


def _state(session: Session, word: int) -> str:
    if session.text.locked[word]:
        return "locked"
    if session.index.disputed[word]:
        return "conflict"
    if session.index.checked[word]:
        return "checked"
    return SHADES[bisect_right(DOUBT_LEVELS, session.suggestions.confidence[word])]
