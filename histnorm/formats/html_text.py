"""The text of an HTML or hOCR page. Like a browser, this bears with tags that are not closed."""

import html
import re
from dataclasses import dataclass
from functools import lru_cache
from html.parser import HTMLParser
from typing import NamedTuple

from histnorm.data.spelling import GAP, LAYOUT, LINE_END, RAISED, WORD_END
from histnorm.formats import structure
from histnorm.formats.html_marks import (
    Content,
    Counted,
    find_counted,
    read_mark,
    read_short_content,
)
from histnorm.formats.languages import extract_language_code, parse_language_tag
from histnorm.formats.passages import PRINTED_LINE_END, Segment, ends_in_open_word
from histnorm.formats.reasons import Reason
from histnorm.formats.selection import EndTag, MarkupPart, StartTag
from histnorm.formats.structure import Anchor, Style, parse_emphasis

INLINE = frozenset(
    "a abbr acronym b bdi bdo big cite code data del dfn em font i img ins kbd label mark nobr q "
    "rb rp rt ruby s samp small span strike strong sub sup time tt u var wbr".split()
)
WORDS_OWN_TAG = re.compile(r"st\d+:|o:p$")  # Microsoft Word puts these inside sentences
VOID = frozenset("area base br col embed hr img input link meta source track wbr".split())
NOT_READ = frozenset("del math rp rt script select style svg template textarea title".split())
KEPT = {"abbr": Reason.ABBREVIATION, "acronym": Reason.ABBREVIATION} | dict.fromkeys(
    ("code", "kbd", "samp", "var"), Reason.EDITORS_MARKUP
)
# The open elements that a start tag ends, if nothing but inline markup stands between.
IMPLIED_ENDS = {
    "li": "li",
    "dd": "dd dt",
    "dt": "dd dt",
    "td": "td th",
    "th": "td th",
    "tr": "tr td th",
}
PIECE = re.compile(r"&#?\w+;?|&|[^&]+")
OCR_LINES = frozenset("ocr_line ocrx_line ocr_header ocr_caption ocr_textfloat".split())

EMPHATIC = {"i": "i", "em": "i", "cite": "i", "b": "b", "strong": "b", "u": "u", "sup": "sup"}
KINDS_BY_TAG = dict.fromkeys(("li", "dd", "td", "th"), structure.ITEM) | {
    "dt": structure.LABEL,
    "aside": structure.NOTE,
}
NOTE_LIST = re.compile(r"(?:foot|end)notes\b")
BACK_LINK = re.compile(r"footnote-back\b|doc-backlink")  # from a note to its place
# By an element's labels: its classes, its role and its epub:type.
KINDS_BY_LABEL = {
    structure.NOTE: re.compile(r"(?:foot|end|side|margin.?)note(?![\w-])"),
    structure.VERSE: re.compile(r"\b(?:poem|poetry|verse|stanza|lg)\b"),
    structure.SPEAKER: re.compile(r"\bspeaker\b"),
    structure.STAGE_DIRECTION: re.compile(r"\bstage"),
    structure.HEADING: re.compile(r"ocr_(?:header|title)"),
    structure.FORME_WORK: re.compile(r"ocr_(?:footer|pageno)|\bfw\b"),
}
VERSE_LINE = re.compile(r"(?<!\S)(?:i\d+|line)(?!\S)")  # a span that a style sheet sets on a line
STANZA = re.compile(r"\b(?:poem|poetry|stanza|lg)\b")


@dataclass(slots=True)
class HtmlElement:
    """An open element, with what it has inherited."""

    name: str
    labels: str = ""
    is_inline: bool = False
    is_read: bool = True
    language: str = ""
    keep: str = ""
    style: Style = Style()
    keeps_lines: bool = False
    in_word: bool = False  # one that OCR found
    is_word: bool = False
    is_line: bool = False  # of OCR or of verse
    note_start: int | None = None  # of a note inside a paragraph: the index of its first segment


class HtmlPlace(NamedTuple):
    """Unless it is `literal`, it is a character reference."""

    start: int
    end: int
    literal: bool


class HtmlText(HTMLParser):
    """Collects the `segments`, and if it `keeps_tags`, the `parts` for the user's selectors."""

    def __init__(self, text: str, is_ocr: bool, keeps_tags: bool) -> None:
        super().__init__()
        self.text = text
        self.is_ocr = is_ocr
        self.keeps_tags = keeps_tags
        self.segments: list[Segment | None] = []
        self.parts: list[MarkupPart] = []
        self.language = ""
        self.page = ""
        self.line = ""
        self._line_starts = [0, *(found.end() for found in re.finditer("\n", text))]
        self._open = [HtmlElement("")]
        self._open_counts: dict[str, int] = {}  # by name
        self._notes: dict[str, Anchor] = {}  # by the id that a link points to
        self._asides = 0
        self._inline_notes: list[Segment | None] = []  # which follow their paragraph
        self._ocr_pages = 0

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        attributes = {name: value or "" for name, value in attrs}
        is_inline = tag in INLINE or bool(WORDS_OWN_TAG.match(tag))
        is_inline = is_inline or self._is_page_mark_in_word(tag, attributes)
        if not is_inline and tag != "br":
            self._end_implied(["p", *IMPLIED_ENDS.get(tag, "").split()])
        element = self._make_element(tag, attributes, is_inline)
        self._divide(element)
        if tag == "img" and element.is_read:
            self._read_picture(attributes.get("alt", ""))
        if element.is_read and self.is_ocr:
            self._count_ocr(element, attributes.get("title", ""))
        elif element.is_read:
            self._read_mark(element, attributes)
        if element.is_read and tag in INLINE:
            self._begin_inline_note(element)
        if self.keeps_tags:
            self.parts.append(StartTag(tag, attributes, self._get_offset()))
            if tag in VOID:
                self.parts.append(EndTag(self._get_offset() + 1))
        if tag not in VOID:
            self._open.append(element)
            self._open_counts[tag] = self._open_counts.get(tag, 0) + 1
        if self._notes:
            self._claim_note(attributes.get("id") or attributes.get("name", ""))

    def handle_endtag(self, tag: str) -> None:
        while self._open_counts.get(tag):
            element = self._open.pop()
            self._open_counts[element.name] -= 1
            self._divide(element, closes=True)
            if element.note_start is not None:
                self._inline_notes += [*self.segments[element.note_start :], None]
                del self.segments[element.note_start :]
            if self.keeps_tags:
                self.parts.append(EndTag(self._get_offset()))
            if element.name == tag:
                return

    def close(self) -> None:
        super().close()
        self._end_passage()
        self.parts += [EndTag(len(self.text))] * (len(self._open) - 1)

    def handle_data(self, data: str) -> None:
        element = self._open[-1]
        if self.keeps_tags:
            self.parts.append(data)
        between_words = self.is_ocr and any(outer.is_line for outer in self._open[-3:])
        if not element.is_read or ((element.in_word or between_words) and data.isspace()):
            return
        start = self._get_offset()
        end = self._find_end_of_text(start, data)
        style = element.style
        is_note_number = data.isdecimal() and self._follows_letter() and not element.in_word
        if is_note_number:
            style = style._replace(emphasis=style.emphasis - {structure.SUPERSCRIPT})
        for found in PIECE.finditer(self.text, start, end):
            text = html.unescape(found[0])
            place = HtmlPlace(*found.span(), text == found[0])
            text = text.translate(RAISED) if is_note_number else text
            text = text if element.keeps_lines else text.translate(LAYOUT)
            segment = Segment(
                text,
                place,
                language=element.language,
                keep=element.keep,
                style=style,
                page=self.page,
                line=self.line,
            )
            self.segments.append(segment)

    def _find_end_of_text(self, start: int, data: str) -> int:
        """The parser hands over a < that opens no tag by itself, or at the start of a text."""
        if data == "<":
            return start + 1
        end = self.text.find("<", start + 1)
        return len(self.text) if end < 0 else end

    def _get_offset(self) -> int:
        line, column = self.getpos()
        return self._line_starts[line - 1] + column

    def _make_element(self, tag: str, attributes: dict[str, str], is_inline: bool) -> HtmlElement:
        parent = self._open[-1]
        labels = _read_labels(attributes)
        if tag == "li" and any(NOTE_LIST.search(outer.labels) for outer in self._open[-2:]):
            labels += " footnote"
        marked = attributes.get("lang", attributes.get("xml:lang"))
        language = parent.language if marked is None else parse_language_tag(marked)
        if self.is_ocr:
            language = "la" if extract_language_code(language) == "la" else ""
        elif tag in ("html", "body"):  # templates say "en" here, whatever the text is
            self.language = language or self.language
            language = ""
        is_guess = attributes.get("id", "").startswith(("lstm_choices", "timestep"))  # Tesseract's
        is_hidden = is_inline and (_is_hidden(attributes) or self._is_arrow_back(tag, labels))
        is_kept = attributes.get("translate") == "no"
        is_word = "ocrx_word" in labels
        is_verse = parent.style.kind == structure.VERSE and not STANZA.search(labels)
        return HtmlElement(
            tag,
            labels,
            is_inline,
            is_read=parent.is_read and not (tag in NOT_READ or is_guess or is_hidden),
            language=language,
            keep=Reason.EDITORS_MARKUP if is_kept else KEPT.get(tag, parent.keep),
            style=_derive_style(tag, labels, attributes.get("style", ""), parent.style),
            keeps_lines=parent.keeps_lines or tag == "pre",
            in_word=parent.in_word or is_word,
            is_word=is_word,
            is_line=not OCR_LINES.isdisjoint(labels.split()) or (is_verse and tag == "div"),
        )

    def _is_arrow_back(self, tag: str, labels: str) -> bool:
        content = self._read_short_content(tag) if BACK_LINK.search(labels) else None
        return bool(content and not any(map(str.isalpha, content.text)))

    def _starts_line(self) -> bool:
        """Whether nothing but the file's layout stands between the last line's end and here."""
        for segment in reversed(self.segments[-5:]):
            if not segment or segment.text == "\n":
                return True
            if segment.text.strip():
                return False
        return True

    def _read_mark(self, element: HtmlElement, attributes: dict[str, str]) -> None:
        """The number of a page, a line or a note is no part of the text, even inside a word."""
        is_inline = element.is_inline
        counted = find_counted(element.labels, attributes, is_inline) if attributes else None
        if not counted and is_inline and element.name != "sub" and self._follows_letter():
            counted = Counted.UNKNOWN
        content = self._read_short_content(element.name) if counted else None
        mark = read_mark(counted, content, attributes) if counted and content else None
        if not mark:
            self._set_off_note_mark(element, attributes)
            return
        if mark.counted is Counted.PAGE:
            self.page = mark.number or self.page
            if ends_in_open_word([segment for segment in self.segments[-3:] if segment]):
                self.segments.append(Segment(LINE_END))
            elif content and content.is_spaced:
                self.segments.append(Segment(LINE_END, may_break_word=True))
        elif mark.counted is Counted.LINE:
            self.line = mark.number
        elif mark.counted is Counted.NOTE:
            target = attributes.get("href", "")
            if not target.startswith("#"):
                return
            anchor = self._notes.setdefault(target[1:], self._make_anchor(mark.number))
            self.segments.append(Segment(LINE_END, style=element.style, anchor=anchor))
        element.is_read = False

    def _set_off_note_mark(self, element: HtmlElement, attributes: dict[str, str]) -> None:
        """A single letter that links to a note is no part of the word before it."""
        if not (attributes.get("href", "").startswith("#") and self._follows_letter()):
            return
        content = self._read_short_content(element.name)
        if content and len(content.text.strip("[]()")) == 1 and not content.following.isalpha():
            self.segments.append(Segment(WORD_END))
            element.keep = Reason.EDITORS_MARKUP

    def _is_page_mark_in_word(self, tag: str, attributes: dict[str, str]) -> bool:
        """Such a mark may be a block, which a style sheet sets in the margin."""
        if not (attributes and self._follows_letter()):
            return False
        if find_counted(_read_labels(attributes), attributes, False) is not Counted.PAGE:
            return False
        content = self._read_short_content(tag)
        if not (content and content.following.islower()):
            return False
        return bool(read_mark(Counted.PAGE, content, attributes))

    def _read_picture(self, description: str) -> None:
        """One that touches a word is a letter of it, such as an initial."""
        style = self._open[-1].style
        end = self._get_offset() + len(self.get_starttag_text() or "")
        if self._follows_letter():
            self.segments.append(Segment(GAP, style=style, page=self.page))
        elif len(description) == 1 and self.text[end : end + 1].isalpha():
            initial = Segment(description, keep=Reason.DROP_CAPITAL, style=style, page=self.page)
            self.segments.append(initial)

    def _follows_letter(self) -> bool:
        last = self.segments[-1] if self.segments else None
        return bool(last and last.text[-1:].isalpha())

    def _read_short_content(self, tag: str) -> Content | None:
        """That of the element that has just opened, unless it is long."""
        start_tag = self.get_starttag_text() or ""
        if tag in VOID or start_tag.endswith("/>"):
            return Content("", "")
        return read_short_content(self.text, self._get_offset() + len(start_tag), tag)

    def _make_anchor(self, label: str = "") -> Anchor:
        self._asides += 1
        return Anchor(self._asides, structure.NOTE, label)

    def _begin_inline_note(self, element: HtmlElement) -> None:
        """A side note in the middle of a sentence leaves an anchor, and is read later."""
        outer = self._open[-1].style
        if element.style.kind != structure.NOTE or outer.kind == structure.NOTE:
            return
        anchor = self._make_anchor()
        self.segments.append(Segment(LINE_END, style=outer, anchor=anchor))
        element.style = Style(structure.NOTE, aside=anchor.aside)
        element.note_start = len(self.segments)

    def _end_passage(self) -> None:
        self.segments += [None, *self._inline_notes]
        self._inline_notes = []

    def _count_ocr(self, element: HtmlElement, properties: str) -> None:
        if "ocr_page" in element.labels.split():
            self._ocr_pages += 1
            printed = re.search(r'lpageno\s+"?([^;"]+)', properties)
            scanned = re.search(r"ppageno\s+(\d+)", properties)  # which counts from 0
            number = int(scanned[1]) + 1 if scanned else self._ocr_pages
            self.page = printed[1] if printed else str(number)
            self.line = ""
        elif element.is_line:
            self.line = str(int(self.line or 0) + 1)

    def _claim_note(self, identifier: str) -> None:
        """The note that an anchor points to, or points into, belongs to that anchor."""
        anchor = self._notes.get(identifier)
        for element in reversed(self._open):
            if not anchor or element.style.kind != structure.NOTE:
                return
            element.style = element.style._replace(aside=anchor.aside)

    def _end_implied(self, names: list[str]) -> None:
        while True:
            blocks = (outer.name for outer in reversed(self._open[-20:]) if not outer.is_inline)
            name = next(blocks, "")
            if name not in names:
                return
            self.handle_endtag(name)

    def _divide(self, element: HtmlElement, closes: bool = False) -> None:
        """What an element's start or end does to the text around it."""
        parent = self._open[-1]
        last = self.segments[-1] if self.segments else None
        if not parent.is_read:
            return
        if element.name == "br" or (element.is_line and closes):
            if last is not PRINTED_LINE_END:  # hOCR may end a line with its element and a br
                self.segments.append(PRINTED_LINE_END if self.is_ocr else Segment("\n"))
            if not self.is_ocr and self.line.isdecimal():
                self.line = str(int(self.line) + 1)
        elif _is_line_of_verse(element):
            if not (closes or self._starts_line()):
                self.segments.append(Segment("\n"))
        elif element.is_word and closes:
            self.segments.append(Segment(" "))
        elif not (element.is_inline or element.is_line):
            self._end_passage()


def _read_labels(attributes: dict[str, str]) -> str:
    """An element's classes, its role and its epub:type."""
    return " ".join(filter(None, map(attributes.get, ("class", "role", "epub:type")))).lower()


def _is_line_of_verse(element: HtmlElement) -> bool:
    is_verse = element.is_inline and element.style.kind == structure.VERSE
    return is_verse and bool(VERSE_LINE.search(element.labels))


def _is_hidden(attributes: dict[str, str]) -> bool:
    """As is the other reading where a page can switch between two."""
    return "hidden" in attributes or "display:none" in attributes.get("style", "").replace(" ", "")


@lru_cache(1000)
def _derive_style(tag: str, labels: str, css: str, inherited: Style) -> Style:
    style = inherited
    if tag in EMPHATIC or labels or css:
        emphasis = parse_emphasis(f"{EMPHATIC.get(tag, '')} {labels} {css}")
        style = style._replace(emphasis=style.emphasis | emphasis) if emphasis else style
    if inherited.kind == structure.NOTE:
        return style
    if re.fullmatch("h[1-6]", tag):
        return style._replace(kind=structure.HEADING, level=int(tag[1]))
    kinds = (kind for kind, names in KINDS_BY_LABEL.items() if names.search(labels))
    kind = (next(kinds, "") if labels else "") or KINDS_BY_TAG.get(tag, "")
    return style._replace(kind=kind, level=int(kind == structure.HEADING)) if kind else style
