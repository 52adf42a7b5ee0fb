"""Reading TEI as a person reads the page: as streams of text, across the markup."""

import re
from collections import Counter
from collections.abc import Iterator

from histnorm.data.spelling import GAP, HYPHENS, JOIN, LAYOUT, LINE_END, RAISED, WORD_END
from histnorm.formats.base import FormatOptions
from histnorm.formats.languages import parse_language_tag
from histnorm.formats.markup import Event, Markup
from histnorm.formats.passages import CARET, MARGIN, OTHER_LANGUAGE, Segment
from histnorm.formats.reasons import Reason
from histnorm.formats.selection import Selection
from histnorm.formats.structure import SUPERSCRIPT, Anchor
from histnorm.formats.tei import elements as tei
from histnorm.formats.tei import words
from histnorm.formats.tei.flow import Element, Flow, Place, SideText
from histnorm.formats.tei.header import Header
from histnorm.formats.tei.shape import BookShape

LATIN = ("la", "lat")
MENOTA_PREFIX = re.compile(r"""xmlns:([\w.-]+)\s*=\s*["']https?://www\.menota\.org/""")
INDENTATION = re.compile(r"\A\s*\n\s*|\s*\n\s*\Z")
REST_OF_AM_AND_EX = re.compile(r"(?s)(?:(?!am>).){0,200}am>\s*<(?:\w+:)?ex[\s>]")
NOTE_ID = re.compile(r"""<(?:[\w.-]+:)?note\s[^>]*?xml:id\s*=\s*["']([^"']+)""")
# The rest of a `ref` that holds no more than a note's mark, such as 12, [a] or *.
NOTE_MARK = re.compile(r"(?:<\w[^<>]*>)?([^\w<]{0,2}(?:\d{1,4}|\w)?[^\w<]{0,2})(?:</\w+>)?</ref>")
MARKS_BROKEN_WORD = re.compile(r"(?<![a-z])(?:in.?word|worddiv|hyphen)|^[-=]$", re.IGNORECASE)
AFTER_OPENING_MARK = re.compile(r"""[(\[„“‚‘«»"'](?:<[^</>]*>)*\Z""")
BEFORE_CLOSING_MARK = re.compile(r"""(?:</[^>]*>)*[)\].,;:!?“”‘’«»"']""")
# Of a note's type, and the second also of its resp.
EDITORIAL = re.compile(r"\bed\b|edit|crit|textual|apparat", re.IGNORECASE)
AUTHORIAL = re.compile(r"\baut(?:hor\w*|eur|ore?)?\b|origin|source|scrib", re.IGNORECASE)
BY_AUTHOR = re.compile(r"\baut(?:hor\w*|eur|ore?)?\b", re.IGNORECASE)
PLACED = re.compile(r"marg|foot|end|side|inline|interlin", re.IGNORECASE)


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
        self.prefix = ""  # that of TEI's namespace
        self.menota_prefixes = {f"{prefix}:" for prefix in MENOTA_PREFIX.findall(markup.text)}
        self.note_starts = {found[1]: found.start() for found in NOTE_ID.finditer(markup.text)}
        self.depth = 0  # in texts
        self.language = ""  # the main one
        self.position = 0
        self.characters_read = 0
        self.characters_unread: Counter[str] = Counter()  # by the tag that hides them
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
            elif self.depth:
                self._read_characters(event)
            if ended and (self.main.segments or self.main.sides):
                self.position = event.end
                yield self.main.drain()

    def _read_characters(self, event: Event) -> None:
        element = self.element
        flow = element.flow
        if event.kind == "opaque":
            self._add(GAP, event)
        elif event.kind == "reference":
            self.characters_read += len(event.value)
            self._add_text(event.value.translate(LAYOUT), Place(event.start, event.end, element))
        elif event.value == CARET and element.name == "add":  # the scribe's mark of insertion
            self._add("", event)
        elif not event.value.isspace():
            self.characters_read += len(event.value)
            text = INDENTATION.sub("", event.value) if flow.in_word else event.value
            for at in range(0, len(text), MARGIN):
                piece = text[at : at + MARGIN].translate(LAYOUT)
                start = event.start + at
                place = Place(start, start + len(piece), element, True, event.kind == "cdata")
                self._add_text(piece, place)
        elif element.name in tei.WITHOUT_TEXT or (flow.in_word and "\n" in event.value):
            pass
        elif "\n" not in event.value:
            self._add(event.value.translate(LAYOUT), event)
        else:  # the file's layout, which is no line of the book unless a word is broken there
            last = flow.segments[-1] if flow.segments else None
            self._add(LINE_END if last and last.text.endswith(tuple(HYPHENS)) else " ", event)

    def _add_text(self, text: str, place: Place) -> None:
        element = self.element
        flow = element.flow
        style = element.style
        previous = flow.segments[-1] if flow.segments and not flow.in_word else None
        if previous and previous.text[-1:].isalpha() and previous.place.element is not element:
            if text[0].isdecimal() and element.name in tei.INLINE:  # a footnote's number
                text = text.translate(RAISED)
                style = style._replace(emphasis=style.emphasis - {SUPERSCRIPT})
            elif text[0].isupper() and previous.text[-1].islower():  # a forename, then a surname
                self._add(" ", Event("text", place.start, place.start))
        line = element.line or self.shape.printed_line
        language = element.language
        flow.add(
            Segment(
                text, place, False, "", language, element.keep, None, style, self.shape.page, line
            )
        )

    def _add(
        self,
        text: str,
        event: Event,
        barrier: bool = False,
        opens_side: bool = False,
        anchor: Anchor | None = None,
    ) -> None:
        """What stands for markup."""
        element = self.element
        place = Place(event.start, event.end, element, False, False, barrier, opens_side)
        line = element.line or self.shape.printed_line
        style = element.style
        page = self.shape.page
        element.flow.segments.append(
            Segment(
                text, place, False, "", element.language, "", None, style, page, line, 0, anchor
            )
        )

    def _open(self, event: Event) -> bool:
        """Whether a passage of the main text has ended."""
        name = self._read_name(event)
        parent = self.element
        if not self.depth and name == "teiHeader":
            self.header.read([event, *self._read_to_end()])
            self.language = self.language or self._parse_language_tag(self.header.language)
            return False
        if self.depth and name in ("lb", "cb", "pb", "surface"):
            self.shape.pass_milestone(event, parent.style)
        if self.note_starts and self.depth and name in ("ptr", "ref") and self._anchor_note(event):
            return False
        mark = self._find_stand_in(name, event) if self.depth else None
        if mark is not None:
            self._pass_over(name, event, mark)
            return False
        element = Element(event, name, parent, parent.flow, parent.language, parent.keep)
        element.first = len(parent.flow.segments)
        element.page = self.shape.page
        element.line = parent.line
        element.style = self.shape.derive_style(element, parent)
        self._set_keep(element, parent)
        self._set_language(element)
        if name in tei.TEXTS:
            self.depth += 1
            self.prefix = event.value.removesuffix(name)
        ended = bool(self.depth) and self._begin(element, parent)
        self.element = element
        return ended

    def _anchor_note(self, pointer: Event) -> bool:
        """Whether the element is the mark of a note that stands further on. Then it is read."""
        identifier = (pointer.attribute("target") or "").removeprefix("#")
        if self.note_starts.get(identifier, 0) < pointer.end or self.element.flow.in_word:
            return False
        is_empty = self.source.endswith("/>", 0, pointer.end)
        mark = None if is_empty else NOTE_MARK.match(self.source, pointer.end)
        if not (is_empty or mark):
            return False
        label = mark[1].strip() if mark else pointer.attribute("n")
        *_, closing = self._read_to_end()
        anchor = self.shape.anchor_note(identifier, label or "")
        self._add(LINE_END, pointer._replace(end=closing.end), barrier=True, anchor=anchor)
        return True

    def _read_name(self, tag: Event) -> str:
        """TEI's name for the element, or "" if it is in a namespace that is not known."""
        name = tag.name
        prefix = tag.value.removesuffix(name)
        if not self.depth or name in tei.OPAQUE:
            return name
        if prefix in self.menota_prefixes:
            return tei.MENOTA.get(name, "seg")
        is_tei = prefix == self.prefix and tag.attribute("xmlns") in (None, tei.NAMESPACE)
        return name if is_tei else ""

    def _read_to_end(self) -> Iterator[Event]:
        """The events up to and with the end of the element that has just opened."""
        depth = 1
        while depth:
            event = next(self.events)
            yield event
            depth += (event.kind == "open") - (event.kind == "close")

    def _find_stand_in(self, name: str, tag: Event) -> str | None:
        """What stands for an element that is not read."""
        flow = self.element.flow
        if name in tei.SILENT or name in tei.BOUND_TO_PARENT:
            return ""
        if tag.attributes and _joins(tag):
            return JOIN
        if name == "gb":  # a gathering begins with a page, which may have a mark of its own
            divides = tag.attribute("break") == "yes" or flow.ends_in_open_word()
            return LINE_END if divides else ""
        if name in tei.LINE_ENDS:
            return JOIN if flow.in_word else " " if tag.attribute("break") == "yes" else LINE_END
        if name == "am" and self._is_expanded(tag):
            return ""
        return GAP if not name or name in tei.OPAQUE else None

    def _pass_over(self, name: str, tag: Event, mark: str) -> None:
        *inside, closing = self._read_to_end()
        if not name:
            texts = (event.value.strip() for event in inside if event.kind == "text")
            self.characters_unread[tag.value] += sum(map(len, texts))
        if mark == JOIN:
            self.element.flow.take_glyph_for_hyphen()
        self._add(mark, tag._replace(end=closing.end), barrier=name in tei.BOUND_TO_PARENT)

    def _is_expanded(self, mark: Event) -> bool:
        """Whether the letters that a mark of abbreviation stands for are read in its place."""
        if self.element.name == "choice":
            return False
        return (
            any(element.name == "expan" for element in self.element.lineage())
            or self.source.endswith(("/ex>", ":ex>"), 0, mark.start)
            or bool(REST_OF_AM_AND_EX.match(self.source, mark.end))
        )

    def _set_keep(self, element: Element, parent: Element) -> None:
        name = element.name
        is_verbatim = name in tei.VERBATIM and parent.name != "choice"
        is_note = name in ("note", "noteGrp")
        is_normalized = name == "mtok" and element.opening.attribute("nform") is not None
        is_editors = name == "listWit" or (is_note and _is_editors(element.opening))
        if is_verbatim or is_normalized or is_editors:
            element.keep = Reason.EDITORS_MARKUP
        elif (
            name in tei.PROTECTED
            and parent.name != "expan"
            and parent.keep != Reason.EDITORS_MARKUP
        ):
            element.keep = tei.PROTECTED[name]

    def _set_language(self, element: Element) -> None:
        marked = element.opening.attribute("xml:lang")
        if marked is None and element.name != "foreign":
            return
        tag = self._parse_language_tag(marked or "")
        element.language = tag or OTHER_LANGUAGE * (element.name == "foreign")
        is_block = element.name in ("div", "p", "ab", "lg") and tag not in LATIN
        if tag and (self.depth == 0 or element.name == "body" or (is_block and not self.language)):
            self.language = tag

    def _parse_language_tag(self, value: str) -> str:
        return "" if self.options.ignore_language_tags else parse_language_tag(value)

    def _begin(self, element: Element, parent: Element) -> bool:
        name = element.name
        flow = element.flow
        if name in ("l", "line"):
            self.shape.number_line(element)
        if parent.name == "choice" or name in tei.LEVELS:
            element.flow = Flow(in_word=flow.in_word)
            parent.readings.setdefault(name, element.flow)
        elif name in tei.TOKENS or name == "choice" or name in tei.LETTERS:
            if not (name in tei.TOKENS and flow.in_word):
                element.flow = Flow(in_word=flow.in_word or name in tei.TOKENS)
                element.line = element.line or self.shape.printed_line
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
            is_text = not app.has_lemma and self._is_wanted(element, app)
            element.name = "lem" if is_text else "rdg"
            app.has_lemma |= is_text
        elif element.name == "del" and parent.name == "restore":
            element.name = "seg"
        return element.name in tei.VARIANTS

    def _is_wanted(self, reading: Element, app: Element) -> bool:
        """The user's selectors can choose another witness."""
        if not self.selection:
            return True
        own, outer = (
            self.selection.reason_to_keep(element.opening.start, element.opening.end)
            for element in (reading, app)
        )
        return not own or own == outer == Reason.SKIPPED

    def _begin_side(self, element: Element, parent: Element) -> None:
        flow = element.flow
        is_aside = element.name in tei.ASIDES
        mark = (JOIN if flow.in_word else LINE_END) if is_aside else ""
        anchor = self.shape.begin_aside(element, parent)
        barrier = is_aside or element.name == "rdg"
        self._add(mark, element.opening, barrier, opens_side=True, anchor=anchor)
        side = SideText(element, element.first, len(flow.segments), anchor)
        group = parent.parent if parent.name == "rdgGrp" and parent.parent else parent
        if group.name in tei.REPLACEMENTS and not is_aside:
            side.before = group.first
            group.sides.append(side)
        flow.sides.append(side)
        element.flow = Flow()

    def _divide(self, element: Element, event: Event) -> bool:
        """What an element's start or end does to the text around it."""
        name = element.name
        flow = element.flow
        if name == "pc" and event.kind == "open" and event.attribute("force") == "strong":
            self._add(" ", event)
        if name in tei.INLINE or flow.in_word:
            return False
        is_set_off = name in tei.QUOTATIONS and element.lineage()[1].name in tei.DIVISIONS
        if (name in tei.PHRASES and not is_set_off) or (flow.ends_in_open_word() and self.depth):
            self._add(self._choose_space_at_edge(name, event), event, barrier=True)
        elif not flow.main:
            flow.segments.append(None)
        else:
            return True
        return False

    def _choose_space_at_edge(self, name: str, tag: Event) -> str:
        """What parts a phrase from its neighbours. A bracket or a comma needs no space."""
        if name in ("l", "line"):
            return "\n" if tag.kind == "close" else LINE_END
        if tag.kind == "close":
            touches_mark = BEFORE_CLOSING_MARK.match(self.source, tag.end)
        else:
            touches_mark = AFTER_OPENING_MARK.search(self.source, tag.start - 80, tag.start)
        return WORD_END if touches_mark and name != "space" else LINE_END

    def _close(self, event: Event) -> bool:
        element = self.element
        parent = element.parent or element
        self.element = parent
        element.closing = event
        if not self.depth:
            return False
        name = element.name
        self.depth -= name in tei.TEXTS
        for side in element.sides:
            side.after = len(parent.flow.segments)
        if element.readings and name != "choice":  # Menota's levels
            self._collect(element, event, element.flow)
        if element.flow is parent.flow:
            if name == "pc" and len(element.flow.segments) == element.first:
                self._add(" ", event)
            return self._divide(element, event)
        if parent.name == "choice":
            if name == "choice":  # inside another, as one of its readings
                self._collect(element, event, element.flow)
        elif name in tei.TOKENS:
            self._add_token(element, event)
        elif name == "choice" or name in tei.LETTERS:
            self._collect(element, event, parent.flow)
        return False

    def _add_token(self, element: Element, closing: Event) -> None:
        place = Place(element.opening.end, closing.start, self.element)
        token = words.make_token(element, place, self.orig_is_source)
        if not token.text and element.opening.attributes:  # the word may be in one of them
            self.characters_unread[element.opening.value] += 1
        self.element.flow.add_token(token)
        self._adopt_sides(element.flow, closing)

    def _collect(self, element: Element, closing: Event, flow: Flow) -> None:
        start = element.opening.start
        place = Place(start, closing.end, self.element, is_letter=element.name in tei.NO_WORDS)
        segments = words.collect_segments(element, place, self.options.keep_abbreviations)
        _, reading = words.choose_reading(element, self.options.keep_abbreviations)
        pointer = element.opening.attribute("ref") or ""
        if element.name == "g" and not segments[0].text:
            is_hyphen = words.MARKS_HYPHEN.search(element.opening.attributes)
            text = "-" if is_hyphen else self.header.glyphs.get(pointer) or GAP
            segments = [segments[0]._replace(text=text, place=place._replace(is_glyph=True))]
        if element.name == "g" and pointer.endswith(":punc"):  # TCP's mark, and no lost letter
            self._add(WORD_END, Event("text", start, start))
        if flow is not self.element.flow:  # inside a token, or another choice
            flow.segments += segments
            return
        if reading.after(0).lstrip().startswith(JOIN):
            self._add(JOIN, Event("text", start, start))
        for segment in segments:
            flow.add(segment)
        if reading.before(len(reading.segments)).rstrip().endswith(JOIN):
            self._add(JOIN, closing._replace(start=closing.end))
        if reading is not flow:
            self._adopt_sides(reading, closing)

    def _adopt_sides(self, inner: Flow, closing: Event) -> None:
        """Notes and deletions inside a token or a choice are read after its passage too."""
        flow = self.element.flow
        for side in inner.sides:
            is_half_word = inner.in_word and side.element.name in tei.VARIANTS
            self._add("", closing._replace(start=closing.end), opens_side=True, anchor=side.anchor)
            at = len(flow.segments)
            flow.sides.append(SideText(side.element, at, at, side.anchor, is_half_word))


def _is_editors(note: Event) -> bool:
    """The source's own notes have a place on its pages. An editor sorts notes into types."""
    kind = note.attribute("type") or ""
    responsible = note.attribute("resp") or ""
    if responsible:
        is_authors = AUTHORIAL.search(responsible) or BY_AUTHOR.search(kind)
        return bool(EDITORIAL.search(responsible) or not is_authors)
    if AUTHORIAL.search(kind):
        return False
    has_place = note.attribute("place") or PLACED.search(kind)
    categories = f"{kind} {note.attribute('subtype') or ''} {note.attribute('ana') or ''}"
    return bool(EDITORIAL.search(categories) or (kind and not has_place))


def _joins(event: Event) -> bool:
    if event.name == "g":
        return (event.attribute("ref") or "").endswith(("EOLhyphen", "EOLunhyphen"))
    if event.name == "pc":
        return event.attribute("force") == "weak"
    stated = event.attribute("break")
    if stated or event.name not in tei.LINE_ENDS:
        return stated == "no"
    return any(MARKS_BROKEN_WORD.search(event.attribute(name) or "") for name in ("type", "rend"))
