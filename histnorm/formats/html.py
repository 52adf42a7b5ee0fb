"""HTML and hOCR. These have no place for a second spelling, so the words themselves change."""

import hashlib
import html
import io
import re
from collections.abc import Iterable, Iterator
from html.parser import HTMLParser
from typing import IO, ClassVar, NamedTuple

from histnorm.data.spelling import GAP, LAYOUT, LINE_END, RAISED
from histnorm.errors import HistnormError
from histnorm.files import Source
from histnorm.formats.base import Format, FormatOptions
from histnorm.formats.languages import primary
from histnorm.formats.markup import Editable
from histnorm.formats.passages import (
    EDITED,
    PRINTED_LINE_END,
    Decided,
    Passage,
    Segment,
    unbroken,
    windows,
)
from histnorm.formats.rewriting import Edit, edited, edits_in
from histnorm.formats.sniffing import Root
from histnorm.formats.soundness import Check, xml_fault

INLINE = frozenset(
    "a abbr acronym b bdi bdo big cite code data del dfn em font i img ins kbd label mark nobr q "
    "rb rp rt ruby s samp small span strike strong sub sup time tt u var wbr".split()
)
VOID = frozenset("area base br col embed hr img input link meta source track wbr".split())
NOT_READ = frozenset("del math rp rt script select style svg template textarea title".split())
KEPT = {"abbr": "abbreviation", "acronym": "abbreviation"} | dict.fromkeys(
    ("code", "kbd", "samp", "var"), EDITED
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
CHARSET = re.compile(rb"(?i)<(?:meta\s[^>]*?charset|\?xml\s[^>]*?encoding)\s*=\s*[\"']?([\w:.-]+)")
PIECE = re.compile(r"&#?\w+;?|&|[^&]+")
OCR_LINES = frozenset("ocr_line ocrx_line ocr_header ocr_caption ocr_textfloat".split())


class Element(NamedTuple):
    """An open element, with what it has inherited."""

    name: str
    classes: frozenset[str] = frozenset()
    is_read: bool = True
    language: str = ""
    keep: str = ""
    keeps_lines: bool = False
    in_word: bool = False  # one that OCR found


class Place(NamedTuple):
    """Unless it is `literal`, it is a character reference."""

    start: int
    end: int
    literal: bool


class Html(Format):
    """A passage is a block, such as a paragraph or a cell."""

    name = "html"
    suffixes: ClassVar[tuple[str, ...]] = (".html", ".htm", ".xhtml")
    is_ocr = False

    def __init__(self, source: Source, options: FormatOptions) -> None:
        import webencodings

        super().__init__(source, options)
        declared = CHARSET.search(source.read(0, 4096))
        encoding = declared and webencodings.lookup(declared[1].decode())
        if encoding and source.encoding in ("", "utf-8") and not encoding.name.startswith("utf-16"):
            source.encoding = encoding.codec_info.name
        for _ in source.chunks():  # which name the line of any fault
            pass
        self.file = Editable(source, source.encoding or "utf-8")

    @classmethod
    def recognizes(cls, head: str, root: Root | None) -> bool:
        is_html = re.match(r"(?i)\s*<!doctype html", head) or (root and root.name.lower() == "html")
        return bool(is_html) and cls.is_ocr == bool(re.search(r"class=[\"']?ocrx?_", head))

    def passages(self) -> Iterator[Passage]:
        parser = _Parser(self.file.text, self.is_ocr)
        try:
            parser.feed(self.file.text)
            parser.close()
        except AssertionError as error:  # the parser's word for a declaration that it cannot read
            raise HistnormError(f"{self.source.name}:{parser.getpos()[0]}: {error}") from error
        passages = windows(unbroken(parser.segments), parser.language)
        return (passage for passage in passages if not passage.text.isspace())

    def write(self, decided: Iterable[Decided]) -> Iterator[bytes]:
        edits = (_in_source(segment, edit) for segment, edit, _ in edits_in(decided))
        return self.file.with_edits(_kept_from_markup(self.file.text, edit) for edit in edits)

    def output_check(self) -> Check:
        return self._fault

    def _fault(self, file: IO[bytes]) -> str:
        """HTML always parses, so it must have the input's tags, and be XML if the input is."""
        written = Editable(Source(file, name=self.source.name), self.source.encoding or "utf-8")
        if _digest_of_tags(written.text) != _digest_of_tags(self.file.text):
            return "HTML with other tags than the input's"
        file.seek(0)
        fault = xml_fault(file)
        return fault if fault and not xml_fault(io.BytesIO(self.source.read())) else ""


class Hocr(Html):
    """Its language tags name the OCR's model, so only Latin counts as a mark."""

    name = "hocr"
    suffixes = (".hocr", *Html.suffixes)
    is_ocr = True


def _in_source(segment: Segment, edit: Edit) -> Edit:
    start, end, literal = segment.place
    text = edit.text if literal else edited(segment.text, [edit])
    text = html.escape(text.replace(LINE_END, "\n"), quote=False)
    return edit.moved(start)._replace(text=text) if literal else Edit(start, end, text)


def _kept_from_markup(source: str, edit: Edit) -> Edit:
    """After a bare < or &, a new letter could begin a tag or an entity: <ſeyn> becomes <sein>."""
    if edit.text[:1].isalpha() and source.endswith(("<", "</", "&"), 0, edit.start):
        return edit._replace(text=f"&#{ord(edit.text[0])};{edit.text[1:]}")
    return edit


def _digest_of_tags(text: str) -> bytes:
    digest = hashlib.sha256()

    class Tags(HTMLParser):
        def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
            digest.update(ascii((tag, attrs)).encode())

        def handle_endtag(self, tag: str) -> None:
            digest.update(ascii(tag).encode())

    parser = Tags()
    parser.feed(text)
    parser.close()
    return digest.digest()


class _Parser(HTMLParser):
    """Collects the segments. Like a browser, it bears with tags that are not closed."""

    def __init__(self, text: str, is_ocr: bool) -> None:
        super().__init__()
        self.text, self.is_ocr, self.language = text, is_ocr, ""
        self.line_starts = [0, *(found.end() for found in re.finditer("\n", text))]
        self.open, self.segments = [Element("")], list[Segment | None]()
        self.counts: dict[str, int] = {}  # of open elements, by name

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag not in INLINE and tag != "br":
            self._end_implied(["p", *IMPLIED_ENDS.get(tag, "").split()])
        element = self._element(tag, {name: value or "" for name, value in attrs})
        self._divide(element)
        if tag not in VOID:
            self.open.append(element)
            self.counts[tag] = self.counts.get(tag, 0) + 1

    def handle_endtag(self, tag: str) -> None:
        while self.counts.get(tag):
            element = self.open.pop()
            self.counts[element.name] -= 1
            self._divide(element, closes=True)
            if element.name == tag:
                return

    def handle_data(self, data: str) -> None:
        element, (line, column) = self.open[-1], self.getpos()
        between_words = self.is_ocr and any(e.classes & OCR_LINES for e in self.open[-3:])
        if not element.is_read or ((element.in_word or between_words) and data.isspace()):
            return
        start = self.line_starts[line - 1] + column
        start += self.text.startswith("\ufeff", start)
        end = self.text.find("<", start + (data[0] == "<"))
        end = start + 1 if data == "<" else len(self.text) if end < 0 else end
        last = self.segments[-1] if self.segments else None
        follows_letter = last and last.text[-1:].isalpha() and not element.in_word
        if follows_letter and self.counts.get("sup") and data.isalpha():
            self.segments.append(Segment("^"))
        for found in PIECE.finditer(self.text, start, end):
            text = html.unescape(found[0])
            place = Place(*found.span(), text == found[0])
            if follows_letter and data.isdecimal():  # a footnote's number
                text = text.translate(RAISED)
            text = text if element.keeps_lines else text.translate(LAYOUT)
            self.segments.append(Segment(text, place, False, "", element.language, element.keep))

    def _element(self, tag: str, attributes: dict[str, str]) -> Element:
        parent, classes = self.open[-1], frozenset(attributes.get("class", "").split())
        language = attributes.get("lang", attributes.get("xml:lang", parent.language))
        if self.is_ocr:
            language = "la" * (primary(language) == "la")
        elif tag in ("html", "body"):  # templates say "en" here, whatever the text is
            language, self.language = "", language or self.language
        keep = EDITED if attributes.get("translate") == "no" else KEPT.get(tag, parent.keep)
        is_guess = attributes.get("id", "").startswith(("lstm_choices", "timestep"))  # Tesseract's
        is_read = parent.is_read and tag not in NOT_READ and not is_guess
        in_word = parent.in_word or "ocrx_word" in classes
        return Element(
            tag, classes, is_read, language, keep, parent.keeps_lines or tag == "pre", in_word
        )

    def _end_implied(self, names: list[str]) -> None:
        while True:
            blocks = (e.name for e in reversed(self.open[-20:]) if e.name not in INLINE)
            if (name := next(blocks, "")) not in names:
                return
            self.handle_endtag(name)

    def _divide(self, element: Element, closes: bool = False) -> None:
        """What an element's start or end does to the text around it."""
        if not self.open[-1].is_read:
            return
        if element.name == "br" or (element.classes & OCR_LINES and closes):
            self._end_line()
        elif "ocrx_word" in element.classes and closes:
            self.segments.append(Segment(" "))
        elif element.name == "img" and self.segments and (last := self.segments[-1]):
            self.segments += [Segment(GAP)] * last.text[-1:].isalpha()  # a letter as a picture
        elif element.name not in INLINE and not element.classes & OCR_LINES:
            self.segments.append(None)

    def _end_line(self) -> None:
        """hOCR may end a line both with its element and with a br."""
        last = self.segments[-1] if self.segments else None
        if last is not PRINTED_LINE_END:
            self.segments.append(PRINTED_LINE_END if self.is_ocr else Segment("\n"))
