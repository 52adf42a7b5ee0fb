"""Cutting words as they were when an editor decided them.

One model reads "your selfe" or "pag." as one word, and another as two, or without the full stop.
A project may change its model, and a language's model changes with the files that it learns from.
Where the model now cuts otherwise than a decision, the decision wins.
"""

from collections.abc import Iterable, Iterator

from histnorm.data.tokenizer import PLAIN, Word
from histnorm.formats.passages import Decided, Decision, Passage
from histnorm.formats.reasons import READ_ONLY, Reason
from histnorm.review.text import extract_text


def recut(decided: Iterable[Decided], words: Iterable[Word]) -> Iterator[Decided]:
    """`words` are to be cut as given. Their offsets count from the start of the document."""
    # Where two of them overlap, the shorter comes last and wins. The longer is then a merge.
    longest_first = sorted(words, key=lambda word: word.start - word.end)
    offset = 0
    for passage, decisions in decided:
        shift = passage.start - offset
        for start, end, letters in longest_first:
            if passage.start <= start + shift < passage.stop:
                decisions = _cut_out(Word(start + shift, end + shift, letters), passage, decisions)
        yield passage, decisions
        offset += len(extract_text(passage))


def _cut_out(word: Word, passage: Passage, decisions: list[Decision]) -> list[Decision]:
    """The pieces stay as they are, with no confidence, so any that is undecided is soon asked."""
    touched = [each for each in decisions if each.start < word.end and word.start < each.end]
    if not touched or any(each.reason in READ_ONLY for each in touched):
        return decisions
    start = min(word.start, touched[0].start)
    end = max(word.end, touched[-1].end)
    for plain in PLAIN.words(passage.text, start, end):
        if plain.start < word.start < plain.end or plain.start < word.end < plain.end:
            return decisions  # the source was edited, as from "frey" to "freyheit"
    pieces = [
        *PLAIN.words(passage.text, start, word.start),
        word,
        *PLAIN.words(passage.text, word.end, end),
    ]
    reason = Reason.MODEL if touched[0].by_model else touched[0].reason
    new = [Decision(*piece, piece.text, 0.0, reason) for piece in pieces]
    kept = [each for each in decisions if each not in touched]
    return sorted(kept + new, key=lambda decision: decision.start)
