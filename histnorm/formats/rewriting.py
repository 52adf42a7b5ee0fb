"""Putting normalizations where the originals stood, around whatever interrupts them."""

from collections.abc import Iterable, Iterator
from functools import partial

from histnorm.data.spelling import APOSTROPHES
from histnorm.data.tokenizer import Word
from histnorm.formats.passages import (
    CARET,
    Decided,
    Decision,
    Passage,
    Segment,
)
from histnorm.formats.pieces import Span, TextEdit, Writable, distribute
from histnorm.formats.structure import SUPERSCRIPT


def apply_edits(
    text: str, edits: Iterable[TextEdit], start: int = 0, stop: int | None = None
) -> str:
    """`text[start:stop]` with the edits, which come in the order of their places."""
    parts = []
    for edit in edits:
        parts += [text[start : edit.start], edit.text]
        start = edit.end
    return "".join([*parts, text[start:stop]])


def drop_overlaps(decided: Iterable[Decided]) -> Iterator[Decided]:
    """Where a merge reaches into the next window, that window's own view of the words yields."""
    overhang = 0  # how many characters of the next passage the last merge took
    for passage, decisions in decided:
        if overhang:
            decisions = [d for d in decisions if d.start >= passage.start + overhang]
        yield passage, decisions
        overhang = max(0, decisions[-1].end - passage.stop) if decisions else 0


def edits_in(decided: Iterable[Decided]) -> Iterator[tuple[Segment, TextEdit, Decision]]:
    """Each change to a segment's text. A word in several segments is divided among them.

    Segments without a place stand for nothing in the source, and get no share.
    """
    for passage, decisions in decided:
        writable = partial(_find_placed_spans, passage)
        changed = [decision for decision in decisions if decision.changed]
        for decision, limit in _pair_with_limits(changed, passage.stop):
            for edit in distribute_among_segments(passage, decision, writable, limit):
                if edit.text == passage.text[edit.start : edit.end]:
                    continue
                index = passage.touched(edit.start, edit.end).start
                segment = passage.segments[index]
                edit = edit.shift(-passage.starts[index])
                if segment.whole:  # it is a part of a long segment
                    edit = edit.shift(segment.offset)
                    segment = segment.whole.segment
                yield segment, edit, decision


def distribute_among_segments(
    passage: Passage, decision: Decision, writable: Writable, limit: int = 0
) -> list[TextEdit]:
    """Superscript letters stay raised only if the normalization keeps their caret."""
    if CARET not in decision.original or not passage.list_raised(decision.start, decision.end):
        return distribute(passage.text, decision, writable, limit)
    stays_raised = CARET in decision.normalized
    emptied = []

    def without_carets(low: int, high: int) -> Iterator[Span]:
        """The spans that may take letters. A raised one that must take none joins `emptied`."""
        for start, end in writable(low, high):
            segment = passage.segment_at(start)
            if segment.text == CARET:
                continue
            is_raised = SUPERSCRIPT in segment.style.emphasis and start > decision.start
            if is_raised and not stays_raised and end <= decision.end:
                emptied.append(TextEdit(start, end, ""))
            else:
                yield start, end

    plain = decision._replace(normalized=decision.normalized.replace(CARET, ""))
    edits = distribute(passage.text, plain, lambda *span: list(without_carets(*span)), limit)
    return sorted([*edits, *emptied])


def rewritten(text: str, decisions: Iterable[Decision], start: int, stop: int) -> str:
    """`text[start:stop]` with the changes. A changed word that goes past `stop` is finished."""
    changed = [d for d in decisions if d.normalized != d.original and d.start >= start]
    edits = []
    for decision, limit in _pair_with_limits(changed, stop):
        if text[decision.start : decision.end] == decision.original:
            edits.append(TextEdit(decision.start, decision.end, decision.normalized))
        else:
            edits += distribute(text, decision, limit=limit)
    return apply_edits(text, edits, start, stop)


def fit_to_neighbours(text: str, word: Word, normalized: str) -> str:
    """The apostrophe that tis gains may stand there already, as a token or a quotation mark."""
    follows_apostrophe = text.endswith(tuple(APOSTROPHES), 0, word.start)
    if follows_apostrophe and word.text[0] not in APOSTROPHES:
        normalized = normalized.lstrip(APOSTROPHES) or normalized
    return space_after_elision(text, word.end, normalized)


def space_after_elision(text: str, end: int, normalized: str) -> str:
    """When th' becomes the, a space takes the apostrophe's place before the next word."""
    was_elided = text[end - 1] in APOSTROPHES + "." and normalized[-1:].isalpha()
    return f"{normalized} " if was_elided and text[end : end + 1].isalpha() else normalized


def _pair_with_limits(decisions: list[Decision], stop: int) -> Iterator[tuple[Decision, int]]:
    """Each with the start of the next."""
    return zip(decisions, [*(decision.start for decision in decisions[1:]), stop], strict=False)


def _find_placed_spans(passage: Passage, low: int, high: int) -> list[Span]:
    return [
        (start, end)
        for segment, start, end in passage.parts(low, high)
        if segment.place is not None
    ]
