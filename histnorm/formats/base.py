"""The interface between a file format and everything else."""

import codecs
import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from typing import ClassVar

from histnorm.data.archives import is_zip
from histnorm.data.pair_tables import PairTable
from histnorm.errors import HistnormError
from histnorm.files import InputFile
from histnorm.formats.passages import UNNAMED_LANGUAGE, Decided, Decision, Passage, Segment, windows
from histnorm.formats.pieces import Span
from histnorm.formats.regrouping import by_segment
from histnorm.formats.rewriting import edits_in, rewritten
from histnorm.formats.selection import MarkupPart, Selection, compile_selector
from histnorm.formats.sniffing import Root
from histnorm.formats.structure import Location, Style
from histnorm.formats.validation import Check, find_archive_fault, find_xml_fault

__all__ = ["Decision", "Format", "FormatOptions", "Passage", "Segment", "Style"]
__all__ += ["by_segment", "edits_in", "rewritten", "windows"]
# What TEI's @resp may point to: an xml:id, here or in another file, or an address.
POINTER = re.compile(r"[\w./~-]*#[^\W\d][\w.-]*|[A-Za-z][\w+.-]*:[\w./:?#@!$&'()*+,;=~%-]+")


@dataclass(frozen=True)
class FormatOptions:
    """What the user said about reading and writing. Each format takes what concerns it."""

    column: str = ""  # or field, to normalize
    columns: tuple[str, ...] = ()  # of a table of pairs
    key: str = "ModernForm"  # in CoNLL-U
    alternatives: int = 0
    resp: str = ""  # in TEI
    output_suffix: str = ""  # the output's, if it is another than the input's
    marks_checked: bool = False  # whether tables get a column for what the editor has checked
    skip: str = ""  # CSS selectors of the elements to leave alone
    only: str = ""  # and of those to read, if not all
    ignore_language_tags: bool = False
    keep_abbreviations: bool = False  # even where the source gives their expansions

    def __post_init__(self) -> None:
        for option, selector in {"--skip": self.skip, "--only": self.only}.items():
            if selector:
                compile_selector(selector, option)
        if self.resp and not all(map(POINTER.fullmatch, self.resp.split(" "))):
            raise HistnormError(
                f"--resp {self.resp!r} is no pointer; give an xml:id after a #, as in "
                "--resp '#me', or an address such as https://example.org/me"
            )

    def cells(self, decision: Decision) -> list[str]:
        """The word. With alternatives, each of them and the word are followed by a confidence."""
        cells = [decision.normalized]
        if self.alternatives:
            cells.append(f"{decision.confidence:.3f}")
            for word, confidence in decision.alternatives[: self.alternatives]:
                cells += [word, f"{confidence:.3f}"]
            cells += [""] * (2 + 2 * self.alternatives - len(cells))
        if self.marks_checked:
            cells.append("yes" if decision.checked else "")
        return cells

    def headings(self, first: str) -> list[str]:
        """The names of `cells`."""
        names = [first, "confidence"] if self.alternatives else [first]
        for number in range(1, self.alternatives + 1):
            names += [f"alternative {number}", f"confidence {number}"]
        return [*names, "checked"] if self.marks_checked else names


class Format(ABC):
    """One file in some format: its reader and its writer. Neither knows any spelling."""

    name: ClassVar[str]
    suffixes: ClassVar[tuple[str, ...]] = ()  # in lower case, with the dot
    roots: ClassVar[tuple[str, ...]] = ()  # an XML format's root elements
    converts_to: ClassVar[tuple[str, ...]] = ()  # further values of `output_suffix` that it honours
    zipped: ClassVar[str] = ""  # a folder that its files have if they are zip archives
    plain: ClassVar[bool] = False  # whether it would take markup for words
    holds_alternatives: ClassVar[bool] = False

    def __init__(self, source: InputFile, options: FormatOptions) -> None:
        self.source = source
        self.options = options

    @classmethod
    def recognizes(cls, head: str, root: Root | None) -> bool:
        """Whether a file that starts so is in this format, whatever it is called."""
        return root is not None and root.name in cls.roots

    @abstractmethod
    def passages(self) -> Iterator[Passage]:
        """The text, read as it is asked for."""

    @abstractmethod
    def write(self, decided: Iterable[Decided]) -> Iterator[bytes]:
        """The file with the normalizations, from the same passages in the same order."""

    def make_passages(
        self, segments: Iterable[Segment | None], language: str = ""
    ) -> Iterator[Passage]:
        """Like `windows`, and with what the user said about elements and language tags."""
        if self.selection or self.options.ignore_language_tags:
            segments = (segment and self.apply_options(segment) for segment in segments)
        return windows(segments, "" if self.options.ignore_language_tags else language)

    def apply_options(self, segment: Segment) -> Segment:
        if self.options.ignore_language_tags and segment.language not in ("", UNNAMED_LANGUAGE):
            segment = segment._replace(language="")
        if not self.selection or segment.place is None:
            return segment
        keep = self.selection.reason_to_keep(*self.find_span(segment, 0, len(segment.text)))
        return segment._replace(keep=keep) if keep else segment

    @cached_property
    def selection(self) -> Selection | None:
        if not (self.options.skip or self.options.only):
            return None
        return Selection(self.elements(), self.options.skip, self.options.only, self.source.name)

    def elements(self) -> Iterable[MarkupPart]:
        """The file's tags and text, for the user's selectors."""
        raise HistnormError(
            f"{self.source.name}: --skip and --only choose elements of XML or HTML, "
            f"which the {self.name} format does not have"
        )

    def title(self) -> str:
        """The document's own, once its first passage has been read."""
        return ""

    def find_span(self, segment: Segment, start: int, end: int) -> Span:
        """Where `segment.text[start:end]` stands in the source."""
        return segment.offset + start, segment.offset + end

    def locate(self, passage: Passage, start: int, end: int) -> Location:
        """Where `passage.text[start:end]` stands in the source."""
        touched = passage.touched(start, end)
        segment = passage.segments[touched[0]]
        first = self._find_span_in(passage, touched[0], start, end)
        last = self._find_span_in(passage, touched[-1], start, end) if len(touched) > 1 else first
        return Location(
            segment.page, segment.line, first[0] if first else None, last[1] if last else None
        )

    def _find_span_in(self, passage: Passage, index: int, start: int, end: int) -> Span | None:
        segment = passage.segments[index]
        if segment.place is None:
            return None
        low = min(max(0, start - passage.starts[index]), len(segment.text))
        high = min(end - passage.starts[index], len(segment.text))
        if segment.whole:
            return self.find_span(
                segment.whole.segment, segment.offset + low, segment.offset + high
            )
        return self.find_span(segment, low, high)

    def reconcile(self, decided: Iterable[Decided]) -> Iterable[Decided]:
        """The decisions that are written, if the file has a say in them."""
        return decided

    def get_output_check(self) -> Check | None:
        """How the result of `write` is parsed again, if it is markup."""
        if self.roots:
            return find_xml_fault
        if self.zipped and is_zip(self.source):
            return partial(find_archive_fault, self.source.stream)
        return None

    def pairs(self) -> PairTable:
        """The normalizations that the file already has."""
        raise HistnormError(f"{self.source.name}: the {self.name} format holds no training pairs")

    def share_read(self) -> float:
        return self.source.position / max(1, self.source.size)

    def encoded(self, texts: Iterable[str]) -> Iterator[bytes]:
        """As UTF-8, with a byte order mark if the source has one."""
        if self.source.marked:
            yield codecs.BOM_UTF8
        yield from map(str.encode, texts)
