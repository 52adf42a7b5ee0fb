"""Reading TEI as a person reads the page: as streams of text, across the markup."""

import re
from collections.abc import Iterator

from histnorm.data.spelling import GAP, JOIN, LAYOUT, LINE_END, RAISED
from histnorm.formats.markup import Event, Markup
from histnorm.formats.passages import (
    FRAGMENT,
    MARGIN,
    NORMALIZED,
    OTHER_LANGUAGE,
    Passage,
    Segment,
    windows,
)
from histnorm.formats.tei import elements as tei
from histnorm.formats.tei.flow import Element, Flow, Place, Side

SUPERSCRIPT = re.compile(r"""\s(?:rend|rendition|style)\s*=\s*["'][^"']*\bsup""")
LATIN = ("la", "lat")


class Reader:
    """The text of all `text` elements. What interrupts a passage comes after it, on its own."""

    def __init__(self, markup: Markup) -> None:
        self.events, self.main = markup.events(), Flow(main=True)
        self.element = Element(Event("open", 0, 0), "", None, self.main)
        self.prefix = ""  # that of TEI's namespace
        self.depth = 0  # in texts
        self.language, self.position = "", 0
        # Where `reg` is on `w`, as in EarlyPrint, `orig` holds a typographic detail.
        self.orig_is_source = not re.search(r"<(?:\w+:)?w\s[^>]*\breg\s*=", markup.text)

    def passages(self) -> Iterator[Passage]:
        for event in self.events:
            if event.kind == "open":
                ended = self._open(event)
            elif event.kind == "close":
                ended = self._close(event)
            else:
                ended = self._characters(event)
            if ended and (self.main.segments or self.main.sides):
                self.position = event.end
                passages = windows(self.main.drain(), self.language)
                yield from (passage for passage in passages if not passage.text.isspace())

    def _characters(self, event: Event) -> bool:
        element, flow = self.element, self.element.flow
        if event.kind == "opaque" and self.depth:
            self._add(GAP, event)
        elif not self.depth or (
            event.value.isspace()
            and (element.name in tei.WITHOUT_TEXT or (flow.in_word and "\n" in event.value))
        ):
            pass
        elif event.kind == "reference":
            self._add(event.value.translate(LAYOUT), event)
        else:
            self._add_text(event)
        return False

    def _add_text(self, event: Event) -> None:
        text, element, flow = event.value.translate(LAYOUT), self.element, self.element.flow
        previous = flow.segments[-1] if flow.segments and not flow.in_word else None
        if previous and previous.text[-1:].isalpha() and previous.place.element is not element:
            if text[0].isdecimal() and element.name in tei.INLINE:  # a footnote's number
                text = text.translate(RAISED)
            elif text.isalpha() and SUPERSCRIPT.search(element.opening.attributes):
                return self._add(f"^{text}", event)
            elif text[0].isupper() and previous.text[-1].islower():  # a forename, then a surname
                self._add(" ", event._replace(end=event.start))
        for at in range(0, len(text), MARGIN):
            piece, start = text[at : at + MARGIN], event.start + at
            place = Place(start, start + len(piece), element, True)
            flow.segments.append(Segment(piece, place, False, "", element.language, element.keep))
        return None

    def _add(
        self, text: str, event: Event, barrier: bool = False, opens_side: bool = False
    ) -> None:
        element = self.element
        place = Place(event.start, event.end, element, barrier=barrier, opens_side=opens_side)
        element.flow.segments.append(Segment(text, place, language=element.language))

    def _open(self, event: Event) -> bool:
        """Whether a passage of the main text has ended."""
        name, parent, flow = event.name, self.element, self.element.flow
        if not self.depth and name == "teiHeader":
            idents = [e.attribute("ident") for e in self._rest() if e.name == "language"]
            self.language = self.language or next(filter(None, idents), "")
            return False
        if self.depth and (mark := self._mark(event)) is not None:
            *_, closing = self._rest()
            self._add(mark, event._replace(end=closing.end), barrier=name in tei.BOUND_TO_PARENT)
            return False
        element = Element(event, name, parent, flow, parent.language, first=len(flow.segments))
        element.keep = tei.PROTECTED.get(name, parent.keep)
        self._set_language(element)
        if name in tei.TEXTS:
            self.depth, self.prefix = self.depth + 1, event.value.removesuffix(name)
        ended = bool(self.depth) and self._begin(element, parent)
        self.element = element
        return ended

    def _rest(self) -> Iterator[Event]:
        """The events up to and with the end of the element that has just opened."""
        depth = 1
        while depth:
            yield (event := next(self.events))
            depth += (event.kind == "open") - (event.kind == "close")

    def _mark(self, event: Event) -> str | None:
        """What stands for an element that is not read."""
        name, attributes = event.name, event.attributes
        if name in tei.SILENT or name in tei.BOUND_TO_PARENT:
            return ""
        if attributes and _joins(event):
            return JOIN
        if name in tei.LINE_ENDS:
            divides = event.attribute("break") == "yes"
            return JOIN if self.element.flow.in_word else " " if divides else LINE_END
        foreign = event.value.removesuffix(name) != self.prefix
        foreign |= event.attribute("xmlns") not in (None, tei.NAMESPACE)
        in_choice = name == "reg" and self.element.name == "choice"
        return GAP if foreign or (name in tei.OPAQUE and not in_choice) else None

    def _set_language(self, element: Element) -> None:
        marked = element.opening.attribute("xml:lang")
        if marked is None:
            element.language = OTHER_LANGUAGE if element.name == "foreign" else element.language
            return
        element.language = marked
        block = element.name in ("div", "p", "ab", "lg") and marked not in LATIN
        if self.depth == 0 or element.name == "body" or (block and not self.language):
            self.language = marked

    def _begin(self, element: Element, parent: Element) -> bool:
        name, flow = element.name, element.flow
        if parent.name == "choice":
            element.flow = parent.readings.setdefault(name, Flow(in_word=flow.in_word))
            if element.flow.segments:
                element.flow = Flow()
        elif name in ("w", "choice") or name in tei.LETTERS:
            if not (name == "w" and flow.in_word):
                element.flow = Flow(in_word=flow.in_word or name == "w")
        elif name in tei.ASIDES or self._is_variant(element, parent):
            self._begin_side(element, parent)
        elif name == "add" and flow.sides and flow.sides[-1].after == len(flow.segments):
            element.sides += flow.sides[-1:]  # it replaces the deletion just before it
        else:
            return self._divide(element, element.opening)
        return False

    def _is_variant(self, element: Element, parent: Element) -> bool:
        """An apparatus's first reading is the text, with or without the name `lem`."""
        if element.name in ("lem", "rdg"):
            app = next((e for e in element.lineage() if e.name == "app"), parent)
            element.name = "rdg" if app.readings else "lem"
            app.readings["lem"] = element.flow
        elif element.name == "del" and parent.name == "restore":
            element.name = "seg"
        return element.name in tei.VARIANTS

    def _begin_side(self, element: Element, parent: Element) -> None:
        flow, aside = element.flow, element.name in tei.ASIDES
        mark = (JOIN if flow.in_word else LINE_END) if aside else ""
        self._add(mark, element.opening, barrier=aside or element.name == "rdg", opens_side=True)
        side = Side(element, element.first, len(flow.segments))
        group = parent.parent if parent.name == "rdgGrp" and parent.parent else parent
        if group.name in tei.REPLACEMENTS and not aside:
            side.before = group.first
            group.sides.append(side)
        flow.sides.append(side)
        element.flow = Flow()

    def _divide(self, element: Element, event: Event) -> bool:
        """What an element's start or end does to the text around it."""
        flow = element.flow
        if element.name == "pc" and event.kind == "open" and event.attribute("force") == "strong":
            self._add(" ", event)
        if element.name in tei.INLINE or flow.in_word:
            return False
        if element.name in tei.PHRASES or (flow.ends_in_open_word() and self.depth):
            ends_line = element.name in ("l", "line") and event.kind == "close"
            self._add("\n" if ends_line else LINE_END, event, barrier=True)
        elif not flow.main:
            flow.segments.append(None)
        else:
            return True
        return False

    def _close(self, event: Event) -> bool:
        element, parent = self.element, self.element.parent or self.element
        self.element, element.closing = parent, event
        if not self.depth:
            return False
        self.depth -= element.name in tei.TEXTS
        for side in element.sides:
            side.after = len(parent.flow.segments)
        if element.flow is parent.flow:
            if element.name == "pc" and len(element.flow.segments) == element.first:
                self._add(" ", event)
            return self._divide(element, event)
        if parent.name != "choice" and element.name == "w":
            parent.flow.add_token(self._token(element, parent))
        elif parent.name != "choice" and (element.name == "choice" or element.name in tei.LETTERS):
            parent.flow.segments.append(_collected(element, parent, event))
            self._adopt_sides(_read_flow(element), event)
        return False

    def _adopt_sides(self, inner: Flow, closing: Event) -> None:
        """Notes and deletions inside a choice are read after its passage, like any others."""
        flow = self.element.flow
        for side in inner.sides:
            self._add("", closing._replace(start=closing.end), opens_side=True)
            flow.sides.append(Side(side.element, len(flow.segments), len(flow.segments)))

    def _token(self, element: Element, parent: Element) -> Segment:
        tag, text = element.opening, element.flow.text()
        given = (tag.attribute("norm"), tag.attribute("reg"), element.flow.normalization())
        normalized = next((value for value in given if value is not None), None)
        pair: tuple[str, str] | None
        if (original := tag.attribute("orig")) is not None:
            is_source = self.orig_is_source and normalized in (None, text)
            pair = (original, text) if is_source else (text, normalized or text)
        else:
            pair = None if normalized is None else (text, normalized or text)
        partial = tag.attribute("part") in ("I", "M", "F", "Y") or GAP in text
        keep = NORMALIZED if pair else FRAGMENT if partial else element.keep
        place = Place(tag.start, tag.end, parent, tags=((tag, text),))
        return Segment(text, place, True, " ", element.language, keep, pair)


def _read_flow(element: Element) -> Flow:
    readings = {name: flow for name, flow in element.readings.items() if name != "reg"}
    names = (name for name in (*tei.READINGS, *readings) if name in readings)
    return readings.get(next(names, ""), element.flow)


def _collected(element: Element, parent: Element, closing: Event) -> Segment:
    """A choice, or letters whose element may not hold one, as a segment that cannot be cut."""
    read = _read_flow(element)
    text = read.text() or (" " if element.flow.segments else GAP)
    regular = element.readings.get("reg")
    normalized = regular.text() if regular else read.normalization()
    pair = None if normalized is None else (text, normalized)
    place = Place(element.opening.start, closing.end, parent, collected=True)
    return Segment(text, place, False, "", element.language, NORMALIZED if pair else "", pair)


def _joins(event: Event) -> bool:
    if event.name == "g":
        return (event.attribute("ref") or "").endswith(("EOLhyphen", "EOLunhyphen"))
    if event.name == "pc":
        return event.attribute("force") == "weak"
    return event.attribute("break") == "no" or event.attribute("type") in ("inWord", "worddiv")
