"""The text of any format as sentences of tokens, from which every general output is written."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple

from histnorm.data.spelling import GAP, INVISIBLE, JOIN, WORD_END
from histnorm.formats.passages import CARET, Decided, Decision, Passage
from histnorm.formats.pieces import Span
from histnorm.formats.reasons import Reason
from histnorm.formats.regrouping import by_token, divide_at_tokens, widen_to_spans
from histnorm.formats.superscripts import find_raised_spans

LONGEST_SENTENCE = 1000  # tokens; a text without full stops must not be held whole
UNSEEN = JOIN + INVISIBLE + WORD_END
BETWEEN_WORDS = re.compile(rf"\s[\s{UNSEEN}]*|(?P<mark>[^\s{UNSEEN}])(?P=mark)*")
NEWLINE = re.compile(r"\r\n|[\r\n\f]")
FINAL = ".!?"
CLINGING = ".,;:!?)]"
NO_SENTENCE_END = (Reason.ABBREVIATION, Reason.NUMERAL, Reason.NUMBER)  # before a full stop
SHOWN_GAP = "[…]"
SHOWN = str.maketrans({GAP: SHOWN_GAP, JOIN: None})


@dataclass(slots=True)
class OutputToken:
    """A word or a punctuation mark, and the space or line end after it."""

    decision: Decision
    passage: Passage  # in which the decision's offsets count
    space: str = ""
    raised: tuple[Span, ...] = ()  # the original's superscript letters
    is_broken: bool = False  # a line ends inside it


class OutputSentence(NamedTuple):
    """Both numbers count from 1."""

    paragraph: int
    number: int
    tokens: list[OutputToken]


Item = OutputToken | str | None  # a token, a space, or the end of a paragraph


def split_sentences(decided: Iterable[Decided]) -> Iterator[OutputSentence]:
    """A passage or a blank line ends a paragraph. A broken word is whole, and ends its line."""
    tokens: list[OutputToken] = []
    paragraph = 1
    number = 1
    line_ended = False
    for item in chain(_read_items(decided), [None]):
        if isinstance(item, OutputToken):
            if len(tokens) >= LONGEST_SENTENCE or _ends_sentence(tokens, item.decision.original):
                yield OutputSentence(paragraph, number, tokens)
                tokens = []
                number += 1
            tokens.append(item)
            line_ended |= item.is_broken
        elif item is None and tokens:
            tokens[-1].space = "\n"
            yield OutputSentence(paragraph, number, tokens)
            tokens = []
            paragraph += 1
            number += 1
            line_ended = False
        elif item and tokens:
            ends_line = line_ended or tokens[-1].space == "\n" or item == "\n"
            tokens[-1].space = "\n" if ends_line else " "
            line_ended = False


def _read_items(decided: Iterable[Decided]) -> Iterator[Item]:
    """Tokens and spaces. None ends a paragraph."""
    ahead = 0  # how far the last word reached into this passage
    for passage, decisions in decided:
        decisions = _keep_own_tokens(passage, decisions)
        decisions = _restore_abbreviations(passage, _keep_given_normalizations(passage, decisions))
        items = _read_passage(passage, decisions, passage.start + ahead)
        if any(segment.keep == Reason.NOT_CHOSEN for segment in passage.segments):
            items = (" " if _is_left_out(item) else item for item in items)
        yield from items
        ahead = max(0, decisions[-1].end - passage.stop) if decisions else 0
        if not passage.goes_on:
            yield None


def _read_passage(passage: Passage, decisions: list[Decision], at: int) -> Iterator[Item]:
    text = passage.text
    for decision in decisions:
        start = decision.start
        end = decision.end
        original = decision.original
        if start < at:
            continue
        if text[at:start] == " " and original.isalnum():
            yield " "
        else:
            yield from _read_between_words(passage, at, start)
        token = _make_token(decision, passage)
        if end - start > len(original) and NEWLINE.search(text, start, end):
            token.is_broken = True
        yield token
        at = end
    yield from _read_between_words(passage, at, passage.stop)


def _make_token(decision: Decision, passage: Passage) -> OutputToken:
    """Without the marks that are the reader's own."""
    if decision.original.isalnum():
        return OutputToken(decision, passage)
    original = decision.original.translate(SHOWN)
    normalized = decision.normalized.translate(SHOWN)
    runs = passage.list_raised(decision.start, decision.end) if CARET in original else []
    raised = tuple(find_raised_spans(original, runs))
    if runs:
        original = original.replace(CARET, "")
        normalized = normalized.replace(CARET, "")
    shown = decision._replace(original=original, normalized=normalized)
    return OutputToken(shown, passage, raised=raised)


def _is_left_out(item: Item) -> bool:
    if not isinstance(item, OutputToken):
        return False
    parts = item.passage.parts(item.decision.start, item.decision.end)
    placed = [segment for segment, _, _ in parts if segment.place is not None]
    return all(segment.keep == Reason.NOT_CHOSEN for segment in placed)


def _read_between_words(passage: Passage, start: int, stop: int) -> Iterator[Item]:
    """The spaces and marks before a word."""
    for found in BETWEEN_WORDS.finditer(passage.text, start, stop):
        if found["mark"] == GAP:
            yield OutputToken(
                Decision(*found.span(), SHOWN_GAP, SHOWN_GAP, 1.0, Reason.DAMAGED), passage
            )
        elif found["mark"]:
            yield OutputToken(
                Decision(*found.span(), found[0], found[0], 1.0, Reason.PUNCTUATION), passage
            )
        elif not _is_false_space(passage, *found.span()):
            line_ends = len(NEWLINE.findall(found[0]))
            if line_ends > 1:
                yield None
            else:
                yield "\n" if line_ends else " "


def _is_false_space(passage: Passage, start: int, end: int) -> bool:
    """Tokens and anchors bring a space, which does not belong before a comma or after a bracket."""
    text = passage.text
    if not start or end == len(text):
        return False
    if text[end] in CLINGING:
        before = passage.segment_at(start - 1)
        return before.token or bool(passage.segment_at(start).anchor) or _ends_mark(passage, start)
    return text[start - 1] in "([" and passage.segment_at(end).token


def _ends_mark(passage: Passage, start: int) -> bool:
    """Whether this is just after a mark that follows a token, as TEI's `pc` does."""
    index = passage.touched(start - 1, start).start
    near = passage.segments[max(0, index - 2) : index]
    return passage.text[start - 1] in CLINGING and any(segment.token for segment in near)


def _keep_own_tokens(passage: Passage, decisions: list[Decision]) -> list[Decision]:
    """A format's own token stays one, whatever it holds."""
    if not any(segment.token for segment in passage.segments):
        return decisions
    decisions = divide_at_tokens(passage, decisions)
    tokens = [
        decision._replace(reason=Reason.PUNCTUATION)
        if decision.reason == Reason.NO_WORD
        else decision
        for segment, decision in by_token(passage, decisions)
        if segment.text
    ]
    running = (decision for decision in decisions if not passage.segment_at(decision.start).token)
    return sorted([*tokens, *running])


def _keep_given_normalizations(passage: Passage, decisions: list[Decision]) -> list[Decision]:
    """A normalization that the source already has stands, with the rest of its word."""
    given = [
        _make_given_decision(passage, start, end)
        for start, end in passage.given_spans()
        if passage.start <= start < passage.stop
    ]
    if not given:
        return decisions
    merged: list[Decision] = []
    for decision in sorted([*given, *decisions]):
        if merged and decision.start < merged[-1].end:
            previous = merged.pop()
            words = (previous.original, decision.original)
            decision = _make_given_decision(
                passage, previous.start, max(decision.end, previous.end)
            )
            unbroken = decision.original.replace(" ", "")
            if unbroken != decision.original and unbroken in words:  # broken without a hyphen
                normalized = decision.normalized.replace(" ", "")
                decision = decision._replace(original=unbroken, normalized=normalized)
        merged.append(decision)
    return merged


def _make_given_decision(passage: Passage, start: int, end: int) -> Decision:
    return Decision(start, end, *passage.sides(start, end), 1.0, Reason.ALREADY_NORMALIZED)


def _restore_abbreviations(passage: Passage, decisions: list[Decision]) -> list[Decision]:
    """Where the source's expansion was read, its abbreviation is the original."""
    spans = passage.expanded_spans()
    if not spans:
        return decisions
    restored = []
    for decision in widen_to_spans(passage, decisions, spans):
        if any(
            segment.abbreviation for segment, _, _ in passage.parts(decision.start, decision.end)
        ):
            is_only_expanded = not (decision.changed or decision.checked)
            decision = decision._replace(
                original=passage.as_written(decision.start, decision.end),
                reason=Reason.EXPANDED if is_only_expanded else decision.reason,
                only_expanded=is_only_expanded or decision.only_expanded,
            )
        restored.append(decision)
    return restored


def _ends_sentence(tokens: list[OutputToken], word: str) -> bool:
    """After a full stop and any closing marks, before a space and no small letter."""
    if not tokens or not tokens[-1].space or word[:1].islower() or word[:1] in CLINGING:
        return False
    marks = ""
    for token in reversed(tokens):
        if token.decision.reason != Reason.PUNCTUATION:
            if marks.startswith(".") and token.decision.reason in NO_SENTENCE_END:
                return False
            break
        marks = token.decision.original + marks
    return any(mark in FINAL for mark in marks) and marks[-1] not in ",;:/"
