"""Words and the progress as the page shows them, in JSON."""

import re
from bisect import bisect_right
from typing import Any

from histnorm.data.spelling import GAP, JOIN
from histnorm.data.tokenizer import PLAIN
from histnorm.review.session import Session
from histnorm.review.suggestions import DOUBT_LEVELS
from histnorm.review.text import WordRange

CONTEXT_CHARACTERS = 60
LONGEST_SHOWN = 300
SHADES = ("doubtful", "unsure", "")  # below each of the levels of doubt, and above them
FALSE_SPACE = re.compile(r"\s+(?=[.,;:!?)\]])|(?<=[(\[])\s+")
Json = dict[str, Any]


def describe_progress(session: Session) -> Json:
    index = session.index
    estimate = session.estimate_rest()
    relearned = None
    if session.refits:
        relearned = sum(change.places for change in session.refits[0])
    return {
        "words": int((~session.text.locked).sum()),
        "checked": int(index.checked.sum()),
        "in_place": int((index.checked & index.in_place).sum()),
        "estimate": estimate and estimate._asdict(),
        "conflicts": len(index.find_conflicts()),
        "lost": len(session.list_lost()),
        "relearned": relearned,
    }


def describe_word(session: Session, span: WordRange) -> Json:
    return {
        "first": span.first,
        "stop": span.stop,
        "original": clean_word(session.text.original(*span)),
        "normalized": clean_word(spell_out(session, span)),
        "state": _name_state(session, span.first),
    }


def describe_in_context(session: Session, span: WordRange) -> Json:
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
    context = {"left": clean_passage(left), "right": clean_passage(right)}
    return describe_word(session, span) | context


def spell_out(session: Session, span: WordRange) -> str:
    """These words as the text shows them."""
    reading = session.shown(span.first)
    for word in span.words[1:]:
        if session.index.firsts[word] == word:
            reading += session.text.joint_before(word) + session.shown(word)
    return reading


def close_up(text: str) -> str:
    """A format's own tokens each bring a space, which does not belong before a comma."""
    return FALSE_SPACE.sub("", text)


def clean_word(word: str) -> str:
    """Without the marks that readers put in for their own use."""
    return word[:LONGEST_SHOWN].replace(GAP, "◊").replace(JOIN, "")


def clean_passage(text: str) -> str:
    """Likewise, and on one line, with its broken words made whole."""
    for start, end, unbroken in reversed(PLAIN.words(text)):
        text = text[:start] + unbroken + text[end:]
    return re.sub(r"\s+", " ", text.replace(JOIN, "").replace(GAP, "◊"))


def _name_state(session: Session, word: int) -> str:
    if session.text.locked[word]:
        return "locked"
    if session.index.disputed[word]:
        return "conflict"
    if session.index.checked[word]:
        return "checked"
    return SHADES[bisect_right(DOUBT_LEVELS, session.suggestions.confidence[word])]
