"""Reading TEI as a person reads the page: as streams of text, across the markup.

Each element writes into a *flow*. Most share their parent's. A token, a choice and each reading of
a choice have their own, which collapses into the parent's when they close. A note or a variant has
its own too, and is read after the passage that it interrupts. Markup that is not read leaves
a stand-in: see `stand_ins`.

The methods that handle a tag return whether it ended a passage of the main text.
"""

import re
from collections import Counter
from collections.abc import Iterator

from histnorm.data.spelling import GAP, HYPHENS, JOIN, LAYOUT, LINE_END, RAISED, WORD_END
from histnorm.formats.base import FormatOptions
from histnorm.formats.languages import parse_language_tag
from histnorm.formats.markup import Event, Markup
from histnorm.formats.passages import CARET, MARGIN, UNNAMED_LANGUAGE, Segment
from histnorm.formats.reasons import Reason
from histnorm.formats.selection import Selection
from histnorm.formats.structure import SUPERSCRIPT, Anchor
from histnorm.formats.tei import conventions, words
from histnorm.formats.tei import elements as tei
from histnorm.formats.tei.flow import Element, Flow, Place, SideText
from histnorm.formats.tei.header import Header
from histnorm.formats.tei.roles import find_reason_to_keep, rename_by_role
from histnorm.formats.tei.shape import BookShape
from histnorm.formats.tei.stand_ins import choose_space_at_edge, find_stand_in, may_break_word

LATIN = ("la", "lat")
INDENTATION = re.compile(r"\A\s*\n\s*|\s*\n\s*\Z")


class Reader:
    """The text of all `text` elements. What interrupts a passage comes after it, on its own."""

    def __init__(self, markup: Markup, options: FormatOptions, selection: Selection | None) -> None:
        self.source = markup.text
        self.events = markup.events()
        self.options = options
        self.selection = selection
        self.header = Header()
        self.shape = BookShape(self.header.renditions)
        self.main = Flow(main=True)
        self.element = Element(Event("open", 0, 0), "", None, self.main)
        self.namespaces = conventions.Namespaces(markup.text)
        self.note_starts = conventions.find_notes(markup.text)
        self.open_texts = 0  # how many `text` elements stand around this place
        self.language = ""  # the main one
        self.position = 0
        self.characters_read = 0
        self.characters_unread: Counter[str] = Counter()  # by what hides them
        self.empty_tokens: Counter[str] = Counter()  # by their element's name
        # Where `reg` is on `w`, as in EarlyPrint, `orig` holds a typographic detail.
        self.orig_is_source = not re.search(r"<(?:\w+:)?w\s[^>]*\breg\s*=", markup.text)

    def blocks(self) -> Iterator[Iterator[Segment | None]]:
        """Each passage of the main text, together with those that interrupt it."""
        for event in self.events:
            ended = False
            if event.kind == "open":
                ended = self._open(event)
            elif event.kind == "close":
                ended = self._close(event)
            elif self.open_texts:
                self._read_characters(event)
            if ended and (self.main.segments or self.main.sides):
                self.position = event.end
                yield self.main.drain()

    def _read_characters(self, event: Event) -> None:
        element = self.element
        flow = element.flow
        if event.kind == "opaque":
            entity = self.source[event.start : event.end]
            self.characters_unread[f"the entity {entity} is not declared as plain text"] += 1
            self._add_stand_in(GAP, event)
        elif event.kind == "reference":
            self.characters_read += len(event.value)
            self._add_source_text(
                event.value.translate(LAYOUT), Place(event.start, event.end, element)
            )
        elif event.value == CARET and element.name == "add":  # the scribe's mark of insertion
            self._add_stand_in("", event)
        elif not event.value.isspace():
            self.characters_read += len(event.value)
            text = INDENTATION.sub("", event.value) if flow.in_word else event.value
            for at in range(0, len(text), MARGIN):
                piece = text[at : at + MARGIN].translate(LAYOUT)
                start = event.start + at
                end = start + len(piece)
                in_cdata = event.kind == "cdata"
                self._add_source_text(
                    piece, Place(start, end, element, literal=True, in_cdata=in_cdata)
                )
        elif element.name in tei.WITHOUT_TEXT or (flow.in_word and "\n" in event.value):
            pass
        elif "\n" not in event.value:
            self._add_stand_in(event.value.translate(LAYOUT), event)
        else:  # the file's layout, which is no line of the book unless a word is broken there
            last = flow.segments[-1] if flow.segments else None
            self._add_stand_in(
                LINE_END if last and last.text.endswith(tuple(HYPHENS)) else " ", event
            )

    def _add_source_text(self, text: str, place: Place) -> None:
        element = self.element
        style = element.style
        if self._follows_other_element():
            if text[0].isdecimal() and element.name in tei.INLINE:  # a footnote's number
                text = text.translate(RAISED)
                style = style._replace(emphasis=style.emphasis - {SUPERSCRIPT})
            self._separate_names(text, place.start)
        segment = Segment(
            text,
            place,
            language=element.language,
            keep=element.keep,
            style=style,
            page=self.shape.page,
            line=element.line or self.shape.printed_line,
        )
        element.flow.add(segment)

    def _follows_other_element(self) -> bool:
        """Whether a letter of another element stands just before this place."""
        flow = self.element.flow
        previous = flow.segments[-1] if flow.segments and not flow.in_word else None
        if not previous or previous.place.element is self.element:
            return False
        return previous.text[-1:].isalpha()

    def _separate_names(self, text: str, at: int) -> None:
        """Two names, or a name and a date, often have no space between their elements."""
        previous = self.element.flow.segments[-1]
        if not previous or not text[:1].isalnum():
            return
        capital_follows = previous.text[-1].islower() and text[:1].isupper()
        if capital_follows or _are_separate_phrases(previous.place.element, self.element):
            self._add_stand_in(" ", Event("text", at, at))

    def _add_stand_in(
        self,
        text: str,
        event: Event,
        barrier: bool = False,
        opens_side: bool = False,
        anchor: Anchor | None = None,
        may_break_word: bool = False,
    ) -> None:
        element = self.element
        segment = Segment(
            text,
            Place(event.start, event.end, element, barrier=barrier, opens_side=opens_side),
            language=element.language,
            style=element.style,
            page=self.shape.page,
            line=element.line or self.shape.printed_line,
            anchor=anchor,
            may_break_word=may_break_word,
        )
        element.flow.segments.append(segment)

    def _open(self, event: Event) -> bool:
        name = self.namespaces.name_in_tei(event) if self.open_texts else event.name
        parent = self.element
        if not self.open_texts and name == "teiHeader":
            self.header.read([event, *self._read_to_end()])
            self.language = self.language or self._parse_language_tag(self.header.language)
            return False
        if self.open_texts and name in ("lb", "cb", "pb", "surface"):
            self.shape.pass_milestone(event, parent.style)
        if self.open_texts and name in ("ptr", "ref") and self._anchor_note(event):
            return False
        mark = find_stand_in(self.source, event, name, parent) if self.open_texts else None
        if mark is not None:
            self._pass_over(name, event, mark)
            return False
        element = Element(event, name, parent, parent.flow, parent.language)
        element.first = len(parent.flow.segments)
        element.page = self.shape.page
        element.line = parent.line
        element.style = self.shape.derive_style(element, parent)
        element.keep = find_reason_to_keep(element, parent)
        self._set_language(element)
        if name in tei.TEXTS:
            self.open_texts += 1
            self.namespaces.tei.add(event.value.removesuffix(name))  # even if it is not declared
        ended = bool(self.open_texts) and self._choose_flow(element, parent)
        self.element = element
        return ended

    def _anchor_note(self, pointer: Event) -> bool:
        """Whether the element is the mark of a note that stands further on. Then it is read."""
        identifier = (pointer.attribute("target") or "").removeprefix("#")
        note_follows = self.note_starts.get(identifier, -1) >= pointer.end
        if not note_follows or self.element.flow.in_word:
            return False
        is_empty = self.source.endswith("/>", 0, pointer.end)
        mark = None if is_empty else conventions.NOTE_MARK.match(self.source, pointer.end)
        if not (is_empty or mark):
            return False
        label = mark[1].strip() if mark else pointer.attribute("n")
        *_, closing = self._read_to_end()
        anchor = self.shape.anchor_note(identifier, label or "")
        self._add_stand_in(LINE_END, pointer._replace(end=closing.end), barrier=True, anchor=anchor)
        return True

    def _read_to_end(self) -> Iterator[Event]:
        """The events up to and with the end of the element that has just opened."""
        depth = 1
        while depth:
            event = next(self.events)
            yield event
            depth += (event.kind == "open") - (event.kind == "close")

    def _pass_over(self, name: str, tag: Event, mark: str) -> None:
        *inside, closing = self._read_to_end()
        if not name and tag.name == "include":
            self.characters_unread[f"<{tag.value}> stands for another file"] += 1
        elif not name:
            texts = (event.value.strip() for event in inside if event.kind == "text")
            cause = f"<{tag.value}> is in a namespace that is not TEI's"
            self.characters_unread[cause] += sum(map(len, texts))
        if mark == JOIN:
            self.element.flow.take_glyph_for_hyphen()
        whole = Event(tag.kind, tag.start, closing.end)
        may_break = mark == LINE_END and may_break_word(self.source, whole, tag.attribute("break"))
        barrier = name in tei.BOUND_TO_PARENT
        self._add_stand_in(mark, whole, barrier=barrier, may_break_word=may_break)

    def _set_language(self, element: Element) -> None:
        marked = element.opening.attribute("xml:lang")
        if marked is None and element.name != "foreign":
            return
        tag = self._parse_language_tag(marked or "")
        element.language = tag or (UNNAMED_LANGUAGE if element.name == "foreign" else "")
        holds_all_text = not self.open_texts or element.name == "body"
        # Or else the first block tells the main language. A Latin one is probably a quotation.
        is_block = element.name in ("div", "p", "ab", "lg") and tag not in LATIN
        if tag and (holds_all_text or (is_block and not self.language)):
            self.language = tag

    def _parse_language_tag(self, value: str) -> str:
        return "" if self.options.ignore_language_tags else parse_language_tag(value)

    def _choose_flow(self, element: Element, parent: Element) -> bool:
        name = element.name
        flow = element.flow
        if name in ("l", "line"):
            self.shape.number_line(element)
        elif name == "ref" and not flow.in_word:
            self._set_off_note_mark(element)
        is_reading = parent.name == "choice" or name in tei.LEVELS
        is_read_whole = name in tei.TOKENS or name == "choice" or name in tei.LETTERS
        if not is_reading:
            rename_by_role(element, parent, self.selection)
        if is_reading:
            element.flow = Flow(in_word=flow.in_word)
            parent.readings.setdefault(name, element.flow)
        elif is_read_whole:
            is_inner_token = name in tei.TOKENS and flow.in_word
            if not is_inner_token:
                element.flow = Flow(in_word=flow.in_word or name in tei.TOKENS)
                element.line = element.line or self.shape.printed_line
        elif name in tei.ASIDES or element.name in tei.VARIANTS:
            self._begin_side(element, parent)
        elif name == "add" and flow.sides and flow.sides[-1].after == len(flow.segments):
            element.sides += flow.sides[-1:]  # it replaces the deletion just before it
        else:
            return self._pass_boundary(element, element.opening)
        return False

    def _set_off_note_mark(self, link: Element) -> None:
        """A single letter that links to a note is no part of the word before it."""
        mark = conventions.NOTE_MARK.match(self.source, link.opening.end)
        follows_letter = link.flow.before(link.first)[-1:].isalpha()
        if mark and follows_letter and any(map(str.isalpha, mark[1])):
            self._add_stand_in(WORD_END, Event("text", link.opening.start, link.opening.start))
            link.keep = Reason.EDITORS_MARKUP

    def _begin_side(self, element: Element, parent: Element) -> None:
        flow = element.flow
        is_aside = element.name in tei.ASIDES
        mark = ""
        if is_aside:
            mark = JOIN if flow.in_word else LINE_END
        anchor = self.shape.begin_aside(element, parent)
        barrier = is_aside or element.name == "rdg"
        self._add_stand_in(mark, element.opening, barrier, opens_side=True, anchor=anchor)
        side = SideText(element, element.first, len(flow.segments), anchor)
        group = parent.parent if parent.name == "rdgGrp" and parent.parent else parent
        if group.name in tei.REPLACEMENTS and not is_aside:
            side.before = group.first
            group.sides.append(side)
        flow.sides.append(side)
        element.flow = Flow()

    def _pass_boundary(self, element: Element, event: Event) -> bool:
        """What an element's start or end does to the text around it."""
        name = element.name
        flow = element.flow
        if name == "pc" and event.kind == "open" and event.attribute("force") == "strong":
            self._add_stand_in(" ", event)
        if name in tei.INLINE or flow.in_word:
            return False
        is_set_off = name in tei.QUOTATIONS and element.lineage()[1].name in tei.DIVISIONS
        if (name in tei.PHRASES and not is_set_off) or (
            flow.ends_in_open_word() and self.open_texts
        ):
            self._add_stand_in(choose_space_at_edge(self.source, event, name), event, barrier=True)
        elif not flow.main:
            flow.segments.append(None)
        else:
            return True
        return False

    def _close(self, event: Event) -> bool:
        element = self.element
        parent = element.parent or element
        self.element = parent
        element.closing = event
        if not self.open_texts:
            return False
        name = element.name
        if name in tei.TEXTS:
            self.open_texts -= 1
        for side in element.sides:
            side.after = len(parent.flow.segments)
        if element.readings and name != "choice":  # Menota's levels
            self._collapse(element, event, element.flow)
        if element.flow is parent.flow:
            if name == "pc" and len(element.flow.segments) == element.first:
                self._add_stand_in(" ", event)
            return self._pass_boundary(element, event)
        if parent.name == "choice":
            if name == "choice":  # inside another, as one of its readings
                self._collapse(element, event, element.flow)
        elif name in tei.TOKENS:
            self._add_token(element, event)
        elif name == "choice" or name in tei.LETTERS:
            self._collapse(element, event, parent.flow)
        return False

    def _add_token(self, element: Element, closing: Event) -> None:
        place = Place(element.opening.end, closing.start, self.element)
        token = words.make_token(element, place, self.orig_is_source)
        if not token.text and element.opening.attributes:  # the word may be in one of them
            self.empty_tokens[element.opening.value] += 1
        self.element.flow.add_token(token)
        self._adopt_sides(element.flow, closing)

    def _collapse(self, element: Element, closing: Event, flow: Flow) -> None:
        """Add the reading of a choice, or of letters with their own markup, to a flow."""
        start = element.opening.start
        place = Place(start, closing.end, self.element, is_letter=element.name in tei.NO_WORDS)
        name, reading = words.choose_reading(element, self.options.keep_abbreviations)
        segments = words.collect_segments(element, place, name, reading)
        if element.name == "g":
            segments = self._resolve_glyph(element.opening, segments)
        if flow is not self.element.flow:  # Menota's levels, or a choice inside another
            flow.segments += segments
            return
        if reading.after(0).lstrip().startswith(JOIN):
            self._add_stand_in(JOIN, Event("text", start, start))
        if self._follows_other_element():
            self._separate_names(segments[0].text, start)
        for segment in segments:
            flow.add(segment)
        if reading.before(len(reading.segments)).rstrip().endswith(JOIN):
            self._add_stand_in(JOIN, closing._replace(start=closing.end))
        if reading is not flow:
            self._adopt_sides(reading, closing)

    def _resolve_glyph(self, tag: Event, segments: list[Segment]) -> list[Segment]:
        """An empty `g` is a hyphen, or what the header declares, or else unreadable."""
        pointer = tag.attribute("ref") or ""
        if pointer.endswith(":punc"):  # TCP's mark, and no lost letter
            self._add_stand_in(WORD_END, Event("text", tag.start, tag.start))
        glyph = segments[0]
        if glyph.text:
            return segments
        is_hyphen = conventions.MARKS_HYPHEN.search(tag.attributes)
        text = "-" if is_hyphen else self.header.glyphs.get(pointer) or GAP
        return [glyph._replace(text=text, place=glyph.place._replace(is_glyph=True))]

    def _adopt_sides(self, inner: Flow, closing: Event) -> None:
        """Notes and deletions inside a token or a choice are read after its passage too."""
        flow = self.element.flow
        for side in inner.sides:
            is_half_word = inner.in_word and side.element.name in tei.VARIANTS
            self._add_stand_in(
                "", closing._replace(start=closing.end), opens_side=True, anchor=side.anchor
            )
            at = len(flow.segments)
            flow.sides.append(SideText(side.element, at, at, side.anchor, is_half_word))


def _are_separate_phrases(left: Element, right: Element) -> bool:
    """Whether a name or its like ends between the two, and another begins."""
    around_left = _find_phrases_around(left)
    around_right = _find_phrases_around(right)
    return bool(around_left - around_right and around_right - around_left)


def _find_phrases_around(element: Element) -> set[Element]:
    """One that is only a `part` may end inside a word."""
    phrases = (outer for outer in element.lineage() if outer.name in tei.WHOLE_WORDS)
    return {phrase for phrase in phrases if phrase.opening.attribute("part") in (None, "N")}
