"""TEI P5: `norm` on each `w`, and elsewhere choice/orig/reg around the words that change."""

import unicodedata
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple
from xml.sax.saxutils import escape, quoteattr

from histnorm.data.pairs import Pair, Sentence
from histnorm.errors import HistnormError
from histnorm.formats.document import Decision, FormatOptions
from histnorm.formats.markup import Markup
from histnorm.formats.tei_flow import ASIDES, OPAQUE_MARK, Flow, Token, read_flows
from histnorm.formats.text import BREAK, RunningText, divide


class Place(NamedTuple):
    text: str
    flow: Flow
    span: range
    token: Token | None


class Tei:
    def __init__(self, content: bytes, name: str, options: FormatOptions) -> None:
        self.markup = Markup(content, name)
        texts = [
            event for event in self.markup.events if event.kind == "open" and event.name == "text"
        ]
        if not texts:
            raise HistnormError(f"{name}:1: not a TEI document; it has no <text> element")
        self.prefix = texts[0].value.removesuffix("text")
        self.places = [
            sentence for flow in read_flows(self.markup.events) for sentence in _places(flow)
        ]
        self.sentences = [[place.text for place in sentence] for sentence in self.places]

    def pairs(self) -> list[Sentence]:
        """Words without a normalization count as unchanged. None has one: there are no pairs."""
        given = [[(p.text, p.token.existing if p.token else None) for p in s] for s in self.places]
        if not any(existing for sentence in given for _, existing in sentence):
            return []
        return [[Pair(word, existing or word) for word, existing in sentence] for sentence in given]

    def render(self, decisions: Iterable[Decision]) -> bytes:
        insertions: list[tuple[int, str]] = []
        places = [place for sentence in self.places for place in sentence]
        for place, (normalized, *_) in zip(places, decisions, strict=True):
            if place.token and place.token.existing is None:
                tag = place.token.opening
                after_attributes = tag.start + 1 + len(tag.value) + len(tag.attributes)
                insertions.append((after_attributes, f" norm={quoteattr(normalized)}"))
            elif not place.token and normalized != unicodedata.normalize("NFC", place.text):
                insertions += self._choices(place, normalized)
        return self.markup.with_insertions(insertions)

    def _choices(self, place: Place, normalized: str) -> Iterator[tuple[int, str]]:
        """One choice for the word; one for each piece if it would cut through an element."""
        whole, p = self._enclosure(place.flow, place.span), self.prefix
        for (start, end), text in [(whole, normalized)] if whole else _pieces(place, normalized):
            yield start, f"<{p}choice><{p}orig>"
            yield end, f"</{p}orig><{p}reg>{escape(text)}</{p}reg></{p}choice>"

    def _enclosure(self, flow: Flow, span: range) -> tuple[int, int] | None:
        """The word's place in the source, widened over the tags that it needs to be balanced."""
        events = self.markup.events
        (first, start, _), (last, _, end) = flow.places[span[0]], flow.places[span[-1]]
        if any(
            0 <= at < len(flow.places) and flow.places[at] == flow.places[own]
            for at, own in ((span[0] - 1, span[0]), (span[-1] + 1, span[-1]))
        ):
            return None  # inside an entity that holds more than the word
        depth = lowest = 0
        for event in events[first + 1 : last]:
            if event.kind == "open" and event.name in ASIDES:
                return None
            depth += {"open": 1, "close": -1}.get(event.kind, 0)
            lowest = min(lowest, depth)
        for event in events[first + lowest : first][::-1]:
            if event.kind != "open" or event.end != start:
                return None
            start = event.start
        for event in events[last + 1 : last + 1 + depth - lowest]:
            if event.kind != "close" or event.start != end:
                return None
            end = event.end
        return start, end


def _places(flow: Flow) -> Iterator[list[Place]]:
    text = RunningText("".join(flow.characters))
    words = iter(text.words)
    for sentence in text.sentences:
        places = [
            Place(token.original if token else word.text, flow, range(word.start, word.end), token)
            for word in islice(words, len(sentence))
            for token in [flow.tokens.get(word.start)]
        ]
        if whole := [place for place in places if place.text and OPAQUE_MARK not in place.text]:
            yield whole


def _pieces(place: Place, normalized: str) -> Iterator[tuple[tuple[int, int], str]]:
    flow, standing = place.flow, "".join(place.flow.characters[place.span.start : place.span.stop])
    in_breaks = {at for found in BREAK.finditer(standing) for at in range(*found.span())}
    spans: list[tuple[int, int]] = []
    texts: list[str] = []
    for offset, at in enumerate(place.span):
        _, start, end = flow.places[at]
        if any(
            o not in place.span and flow.places[o : o + 1] == [flow.places[at]]
            for o in (at - 1, at + 1)
        ):
            return  # an entity cannot be cut
        if offset not in in_breaks:
            if not spans or start > spans[-1][1]:
                spans.append((start, end))
                texts.append("")
            spans[-1], texts[-1] = (spans[-1][0], end), texts[-1] + standing[offset]
    for span, old, new in zip(spans, texts, divide(normalized, texts), strict=True):
        if new != unicodedata.normalize("NFC", old):
            yield span, new
