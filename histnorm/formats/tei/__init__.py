"""TEI P5: `norm` on each `w`, and elsewhere choice/orig/reg around the words that change."""

import logging
import re
from collections.abc import Iterable, Iterator

from histnorm.data.pair_tables import PairTable, drop_unfinished
from histnorm.errors import HistnormError
from histnorm.files import InputFile
from histnorm.formats.base import FormatOptions
from histnorm.formats.markup import XmlFormat
from histnorm.formats.passages import Decided, Passage, Segment
from histnorm.formats.pieces import Span, TextEdit
from histnorm.formats.sniffing import Root, find_root
from histnorm.formats.tei.elements import NAMESPACE
from histnorm.formats.tei.pairs import extract_sentences
from histnorm.formats.tei.reader import Reader
from histnorm.formats.tei.writer import list_local_ids, make_insertions

logger = logging.getLogger("histnorm")


class Tei(XmlFormat):
    """A passage is a paragraph, a stanza, a note or the like."""

    name = "tei"
    suffixes = (".xml", ".tei")
    roots = ("TEI", "teiCorpus")

    def __init__(self, source: InputFile, options: FormatOptions) -> None:
        super().__init__(source, options)
        root = find_root(source.head())
        if root and root.name.endswith(".2"):
            raise HistnormError(f"{source.name}:1: TEI P4 has no choice element; convert it to P5")
        if not re.search(r"<(?:[\w.-]+:)?(?:text|sourceDoc)[\s/>]", self.markup.text):
            raise HistnormError(f"{source.name}:1: not a TEI document; it has no <text> element")
        self.reader = Reader(self.markup, options, self.selection)

    @classmethod
    def recognizes(cls, head: str, root: Root | None) -> bool:
        if not root:
            return False
        bare_text = root.name == "text" and re.search(r"<(?:front|body|group)[\s>]", head)
        return root.name in cls.roots or NAMESPACE in root.attributes or bool(bare_text)

    def passages(self) -> Iterator[Passage]:
        for block in self.reader.blocks():
            passages = self.make_passages(block, self.reader.language)
            yield from (passage for passage in passages if passage.text.strip())
        self._tell_of_unread()

    def title(self) -> str:
        return self.reader.header.title

    def find_span(self, segment: Segment, start: int, end: int) -> Span:
        place = segment.place
        return (place.start + start, place.start + end) if place.literal else place[:2]

    def share_read(self) -> float:
        return self.reader.position / len(self.markup.text)

    def write(self, decided: Iterable[Decided]) -> Iterator[bytes]:
        for name in list_local_ids(self.options.resp):
            if not re.search(rf"""xml:id\s*=\s*["']{re.escape(name)}["']""", self.markup.text):
                logger.warning(
                    f"{self.source.name}: --resp points to #{name}, but nothing has that xml:id; "
                    f'add <respStmt xml:id="{name}"> to the header'
                )
        added = make_insertions(decided, self.options.resp)
        return self.markup.apply_edits(TextEdit(at, at, text) for at, text in added)

    def pairs(self) -> PairTable:
        sentences = extract_sentences(self.passages())
        if not sentences:
            raise HistnormError(f"{self.source.name}: no word has a normalization (norm or reg)")
        return drop_unfinished(PairTable.of(self.source.name, sentences))

    def _tell_of_unread(self) -> None:
        """A few empty tokens are usual. Any other text that was not read is named."""
        reader = self.reader
        hidden = +reader.characters_unread
        unread = hidden.copy()
        for name, count in reader.empty_tokens.items():
            unread[f"the elements <{name}> hold no text"] = count
        if unread.total() > reader.characters_read:
            cause, _ = unread.most_common(1)[0]
            raise HistnormError(f"{self.source.name}: its words cannot be read, as {cause}")
        for cause, _ in hidden.most_common(1):
            logger.warning(f"{self.source.name}: some text was left as it is, as {cause}")
