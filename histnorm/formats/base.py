"""The interface between a file format and everything else."""

import codecs
import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import ClassVar

from histnorm.data.archives import is_zip
from histnorm.data.pair_tables import PairTable
from histnorm.errors import HistnormError
from histnorm.files import Source
from histnorm.formats.passages import Decided, Decision, Passage, Segment, windows
from histnorm.formats.rewriting import by_segment, edits_in, rewritten
from histnorm.formats.sniffing import Root
from histnorm.formats.soundness import Check, archive_fault, xml_fault

__all__ = ["Decision", "Format", "FormatOptions", "Passage", "Segment"]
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

    def __post_init__(self) -> None:
        if self.resp and not all(map(POINTER.fullmatch, self.resp.split(" "))):
            raise HistnormError(
                f"--resp {self.resp!r} is no pointer; give an xml:id after a #, as in "
                "--resp '#me', or an address such as https://example.org/me"
            )

    def cells(self, decision: Decision) -> list[str]:
        """The word. With alternatives, each of them and the word are followed by a confidence."""
        cells = [decision.normalized]
        if self.alternatives:
            ranked = [decision[3:5], *decision.alternatives[: self.alternatives]]
            cells = [cell for word, confidence in ranked for cell in (word, f"{confidence:.3f}")]
            cells += [""] * (2 + 2 * self.alternatives - len(cells))
        return cells + ["yes" * decision.checked] * self.marks_checked

    def headings(self, first: str) -> list[str]:
        """The names of `cells`."""
        names = [first, "confidence"] if self.alternatives else [first]
        for number in range(1, self.alternatives + 1):
            names += [f"alternative {number}", f"confidence {number}"]
        return names + ["checked"] * self.marks_checked


class Format(ABC):
    """One file in some format: its reader and its writer. Neither knows any spelling."""

    name: ClassVar[str]
    suffixes: ClassVar[tuple[str, ...]] = ()  # in lower case, with the dot
    roots: ClassVar[tuple[str, ...]] = ()  # an XML format's root elements
    converts_to: ClassVar[tuple[str, ...]] = ()  # further values of `output_suffix` that it honours
    zipped: ClassVar[str] = ""  # a folder that its files have if they are zip archives
    plain: ClassVar[bool] = False  # whether it would take markup for words
    holds_alternatives: ClassVar[bool] = False

    def __init__(self, source: Source, options: FormatOptions) -> None:
        self.source, self.options = source, options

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

    def reconcile(self, decided: Iterable[Decided]) -> Iterable[Decided]:
        """The decisions that are written, if the file has a say in them."""
        return decided

    def output_check(self) -> Check | None:
        """How the result of `write` is parsed again, if it is markup."""
        if self.roots:
            return xml_fault
        if self.zipped and is_zip(self.source):
            return partial(archive_fault, self.source.stream)
        return None

    def pairs(self) -> PairTable:
        """The normalizations that the file already has."""
        raise HistnormError(f"{self.source.name}: the {self.name} format holds no training pairs")

    def share_read(self) -> float:
        return self.source.position / max(1, self.source.size)

    def encoded(self, texts: Iterable[str]) -> Iterator[bytes]:
        """As UTF-8, with a byte order mark if the source has one."""
        yield codecs.BOM_UTF8 * self.source.marked
        yield from map(str.encode, texts)
