"""HTML and hOCR. These have no place for a second spelling, so the words themselves change."""

import html
import io
import re
from collections.abc import Iterable, Iterator
from itertools import zip_longest
from typing import IO, ClassVar

from histnorm.data.spelling import LINE_END
from histnorm.errors import HistnormError
from histnorm.files import InputFile
from histnorm.formats.base import Format, FormatOptions
from histnorm.formats.html_text import HtmlText
from histnorm.formats.markup import Editable
from histnorm.formats.passages import (
    Decided,
    Passage,
    Segment,
    keep_broken_words_together,
    postpone_interruptions,
)
from histnorm.formats.pieces import Span, TextEdit
from histnorm.formats.rewriting import apply_edits, edits_in
from histnorm.formats.selection import MarkupPart
from histnorm.formats.sniffing import Root
from histnorm.formats.structure import FORME_WORK, HEADING, NOTE
from histnorm.formats.superscripts import insert_carets
from histnorm.formats.validation import Check, find_xml_fault

CHARSET = re.compile(rb"(?i)<(?:meta\s[^>]*?charset|\?xml\s[^>]*?encoding)\s*=\s*[\"']?([\w:.-]+)")
TAG = re.compile(r"<[A-Za-z/!?][^<>]*>")
TITLE = re.compile(r"(?i)<title[^<>]*>([^<]*)")


class Html(Format):
    """A passage is a block, such as a paragraph or a cell."""

    name = "html"
    suffixes: ClassVar[tuple[str, ...]] = (".html", ".htm", ".xhtml")
    is_ocr = False
    interruptions: ClassVar[tuple[str, ...]] = (FORME_WORK, NOTE)  # what may stand inside a word

    def __init__(self, source: InputFile, options: FormatOptions) -> None:
        import webencodings

        super().__init__(source, options)
        declared = CHARSET.search(source.read(0, 4096))
        encoding = declared and webencodings.lookup(declared[1].decode())
        if encoding and source.encoding in ("", "utf-8") and not encoding.name.startswith("utf-16"):
            source.encoding = encoding.codec_info.name
        self.file = Editable(source)

    @classmethod
    def recognizes(cls, head: str, root: Root | None) -> bool:
        is_html = re.match(r"(?i)\s*<!doctype html", head) or (root and root.name.lower() == "html")
        return bool(is_html) and cls.is_ocr == bool(re.search(r"class=[\"']?ocrx?_", head))

    def passages(self) -> Iterator[Passage]:
        text = self._parse(keeps_tags=False)
        segments = postpone_interruptions(insert_carets(text.segments), self.interruptions)
        passages = self.make_passages(keep_broken_words_together(segments), text.language)
        return (passage for passage in passages if passage.text.strip())

    def elements(self) -> list[MarkupPart]:
        return self._parse(keeps_tags=True).parts

    def title(self) -> str:
        found = TITLE.search(self.file.text)
        return " ".join(html.unescape(found[1]).split()) if found else ""

    def find_span(self, segment: Segment, start: int, end: int) -> Span:
        place = segment.place
        return (place.start + start, place.start + end) if place.literal else place[:2]

    def _parse(self, keeps_tags: bool) -> HtmlText:
        parser = HtmlText(self.file.text, self.is_ocr, keeps_tags)
        try:
            parser.feed(self.file.text)
            parser.close()
        except AssertionError as error:  # the parser's word for a declaration that it cannot read
            raise HistnormError(f"{self.source.name}:{parser.getpos()[0]}: {error}") from error
        return parser

    def write(self, decided: Iterable[Decided]) -> Iterator[bytes]:
        edits = (_move_to_source(segment, edit) for segment, edit, _ in edits_in(decided))
        # What interrupts a paragraph is read after it.
        return self.file.apply_edits(
            _escape_first_letter(self.file.text, edit) for edit in sorted(edits)
        )

    def get_output_check(self) -> Check:
        return self._find_fault

    def _find_fault(self, file: IO[bytes]) -> str:
        """HTML always parses, so it must have the input's tags, and be XML if the input is."""
        written = Editable(InputFile(file, self.source.encoding, self.source.name))
        if not _have_same_tags(self.file.text, written.text):
            return "HTML with other tags than the input's"
        file.seek(0)
        fault = find_xml_fault(file)
        return fault if fault and not find_xml_fault(io.BytesIO(self.source.read())) else ""


class Hocr(Html):
    """Its language tags name the OCR's model, so only Latin counts as a mark."""

    name = "hocr"
    suffixes = (".hocr", *Html.suffixes)
    is_ocr = True
    interruptions = (*Html.interruptions, HEADING)  # OCR takes a running head for a heading


def _move_to_source(segment: Segment, edit: TextEdit) -> TextEdit:
    start, end, literal = segment.place
    text = edit.text if literal else apply_edits(segment.text, [edit])
    text = html.escape(text.replace(LINE_END, "\n"), quote=False)
    return edit.shift(start)._replace(text=text) if literal else TextEdit(start, end, text)


def _escape_first_letter(source: str, edit: TextEdit) -> TextEdit:
    """After a bare < or &, a new letter could begin a tag or an entity: <ſeyn> becomes <sein>."""
    if edit.text[:1].isalpha() and source.endswith(("<", "</", "&"), 0, edit.start):
        return edit._replace(text=f"&#{ord(edit.text[0])};{edit.text[1:]}")
    return edit


def _have_same_tags(old: str, new: str) -> bool:
    pairs = zip_longest(TAG.finditer(old), TAG.finditer(new))
    return all(before and after and before[0] == after[0] for before, after in pairs)
