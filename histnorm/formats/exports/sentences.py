"""The text of any format as sentences of tokens, from which every general output is written."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import NamedTuple

from histnorm.data.spelling import GAP, INVISIBLE, JOIN
from histnorm.formats.passages import NO_WORD, NORMALIZED, Decided, Decision, Passage
from histnorm.formats.rewriting import by_token, within_tokens

PUNCTUATION = "punctuation"
LONGEST_SENTENCE = 1000  # tokens; a text without full stops must not be held whole
BETWEEN_WORDS = re.compile(r"\s+|(\S)\1*")
NEWLINE = re.compile(r"\r\n|[\r\n\f]")
FINAL, CLINGING = ".!?", ".,;:!?)]"
NO_SENTENCE_END = ("abbreviation", "numeral", "number")  # reasons of a word before a full stop
SHOWN_GAP = "[…]"
SHOWN = str.maketrans({GAP: SHOWN_GAP, JOIN: None})
UNSEEN = str.maketrans("", "", JOIN + INVISIBLE)
Item = Decision | str | None


class Token(NamedTuple):
    """A word or a punctuation mark, and the space or line end after it."""

    decision: Decision
    space: str


class Sentence(NamedTuple):
    """Both numbers count from 1."""

    paragraph: int
    number: int
    tokens: list[Token]


def sentences(decided: Iterable[Decided]) -> Iterator[Sentence]:
    """A passage or a blank line ends a paragraph. A broken word is whole, and ends its line."""
    tokens, paragraph, number, line_ended = list[Token](), 1, 1, False
    for item in chain(_items(decided), [None]):
        if isinstance(item, Decision):
            if len(tokens) >= LONGEST_SENTENCE or _ends_sentence(tokens, item.original):
                yield Sentence(paragraph, number, tokens)
                tokens, number = [], number + 1
            tokens.append(Token(item, ""))
        elif item is None and tokens:
            yield Sentence(paragraph, number, [*tokens[:-1], Token(tokens[-1].decision, "\n")])
            tokens, paragraph, number, line_ended = [], paragraph + 1, number + 1, False
        elif item == JOIN:
            line_ended = True
        elif item and tokens:
            ends = line_ended or tokens[-1].space == "\n" or NEWLINE.search(item)
            tokens[-1], line_ended = Token(tokens[-1].decision, "\n" if ends else " "), False


def _items(decided: Iterable[Decided]) -> Iterator[Item]:
    """Tokens and spaces. JOIN follows a word with a line end in it, and None a paragraph."""
    ahead = 0  # how far the last word reached into this passage
    for passage, decisions in decided:
        text, at = passage.text, passage.start + ahead
        for decision in _with_given(passage, _with_own_tokens(passage, decisions)):
            start, end, original, normalized = decision[:4]
            if start < at:
                continue
            yield from _between(passage, at, start, original)
            if GAP in original or JOIN in original:
                original, normalized = original.translate(SHOWN), normalized.translate(SHOWN)
                decision = decision._replace(original=original, normalized=normalized)
            yield decision
            if end - start > len(original) and NEWLINE.search(text, start, end):
                yield JOIN
            at = end
        yield from _between(passage, at, passage.stop, "")
        ahead = max(0, at - passage.stop)
        if not passage.goes_on:
            yield None


def _between(passage: Passage, start: int, stop: int, word: str) -> Iterator[Item]:
    """The spaces and marks before a word. A format's own tokens bring a space that may be wrong."""
    gap = passage.text[start:stop].translate(UNSEEN)
    following = (gap + word).lstrip()[:1]
    if start and following and following in CLINGING:
        previous = passage.segments[passage.touched(start - 1, start).start]
        gap = gap.lstrip() if previous.token else gap
    for found in BETWEEN_WORDS.finditer(gap):
        if not found[1]:
            yield None if len(NEWLINE.findall(found[0])) > 1 else found[0]
        elif found[1] == GAP:
            yield Decision(start, stop, SHOWN_GAP, SHOWN_GAP, 1.0, "damaged")
        else:
            yield Decision(start, stop, found[0], found[0], 1.0, PUNCTUATION)


def _with_own_tokens(passage: Passage, decisions: list[Decision]) -> list[Decision]:
    """A format's own token stays one, whatever it holds."""
    if not any(segment.token for segment in passage.segments):
        return decisions
    decisions = within_tokens(passage, decisions)
    tokens = [
        decision._replace(reason=PUNCTUATION) if decision.reason == NO_WORD else decision
        for segment, decision in by_token(passage, decisions)
        if segment.text
    ]
    running = (d for d in decisions if not passage.segments[passage.touched(*d[:2]).start].token)
    return sorted([*tokens, *running])


def _with_given(passage: Passage, decisions: list[Decision]) -> list[Decision]:
    """A normalization that the source already has stands, with the rest of its word."""
    given = [
        _given(passage, start, end)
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
            decision = _given(passage, previous.start, max(decision.end, previous.end))
            unbroken = decision.original.replace(" ", "")
            if unbroken != decision.original and unbroken in words:  # broken without a hyphen
                normalized = decision.normalized.replace(" ", "")
                decision = decision._replace(original=unbroken, normalized=normalized)
        merged.append(decision)
    return merged


def _given(passage: Passage, start: int, end: int) -> Decision:
    return Decision(start, end, *passage.sides(start, end), 1.0, NORMALIZED)


def _ends_sentence(tokens: list[Token], word: str) -> bool:
    """After a full stop and any closing marks, before a space and no small letter."""
    if not tokens or not tokens[-1].space or word[0].islower() or word[0] in CLINGING:
        return False
    marks = ""
    for decision, _ in reversed(tokens):
        if decision.reason != PUNCTUATION:
            if marks.startswith(".") and decision.reason in NO_SENTENCE_END:
                return False
            break
        marks = decision.original + marks
    return any(mark in FINAL for mark in marks) and marks[-1] not in ",;:/"
