"""TEI P5: `norm` on each `w`, and elsewhere choice/orig/reg around the words that change."""

import logging
import re
from collections.abc import Iterable, Iterator

from histnorm.data.pair_tables import PairTable
from histnorm.data.pairs import Pair, Sentence
from histnorm.data.spelling import GAP
from histnorm.data.tokenizer import SENTENCE_END
from histnorm.data.word_alignment import WHOLE_WORDS
from histnorm.errors import HistnormError
from histnorm.files import Source
from histnorm.formats.base import Format, FormatOptions
from histnorm.formats.languages import is_other_language
from histnorm.formats.markup import Markup
from histnorm.formats.passages import NORMALIZED, Decided, Passage
from histnorm.formats.rewriting import Edit
from histnorm.formats.sniffing import Root, root_of
from histnorm.formats.tei.elements import NAMESPACE
from histnorm.formats.tei.reader import Reader
from histnorm.formats.tei.writer import insertions, local_ids

logger = logging.getLogger("histnorm")


class Tei(Format):
    """A passage is a paragraph, a stanza, a note or the like."""

    name = "tei"
    suffixes = (".xml", ".tei")
    roots = ("TEI", "teiCorpus")

    def __init__(self, source: Source, options: FormatOptions) -> None:
        super().__init__(source, options)
        self.markup = Markup(source)
        if (root := root_of(source.head())) and root.name.endswith(".2"):
            raise HistnormError(f"{source.name}:1: TEI P4 has no choice element; convert it to P5")
        if not re.search(r"<(?:[\w.-]+:)?(?:text|sourceDoc)[\s/>]", self.markup.text):
            raise HistnormError(f"{source.name}:1: not a TEI document; it has no <text> element")
        self.reader = Reader(self.markup)

    @classmethod
    def recognizes(cls, head: str, root: Root | None) -> bool:
        if not root:
            return False
        bare_text = root.name == "text" and re.search(r"<(?:front|body|group)[\s>]", head)
        return root.name in cls.roots or NAMESPACE in root.attributes or bool(bare_text)

    def passages(self) -> Iterator[Passage]:
        return self.reader.passages()

    def share_read(self) -> float:
        return self.reader.position / len(self.markup.text)

    def write(self, decided: Iterable[Decided]) -> Iterator[bytes]:
        for name in local_ids(self.options.resp):
            if not re.search(rf"""xml:id\s*=\s*["']{re.escape(name)}["']""", self.markup.text):
                logger.warning(
                    f"{self.source.name}: --resp points to #{name}, but nothing has that xml:id; "
                    f'add <respStmt xml:id="{name}"> to the header'
                )
        added = insertions(decided, self.options.resp)
        return self.markup.with_edits(Edit(at, at, text) for at, text in added)

    def pairs(self) -> PairTable:
        """Words without a normalization count as unchanged."""
        sentences, found = list[Sentence](), False
        for passage in self.passages():
            found = found or any(segment.pair for segment in passage.segments)
            sentences += _sentences(passage)
        if not found:
            raise HistnormError(f"{self.source.name}: no word has a normalization (norm or reg)")
        return PairTable.of(self.source.name, filter(None, sentences))


def _sentences(passage: Passage) -> Iterator[Sentence]:
    sentence, previous = list[Pair](), 0
    for start, end in _spans(passage):
        if SENTENCE_END.search(passage.text, previous, start):
            yield sentence
            sentence = []
        previous, touched = end, passage.touched(start, end)
        usable = all(
            segment.keep in ("", NORMALIZED, "abbreviation", "number")
            and not is_other_language(segment.language, passage.language)
            for segment in passage.segments[touched.start : touched.stop]
        )
        pair = Pair(*passage.sides(start, end))
        if usable and all(pair) and passage.start <= start < passage.stop:
            near = passage.text[max(0, start - 1) : end + 1]
            sentence += [pair] if GAP not in near + pair.target else []
    yield sentence


def _spans(passage: Passage) -> list[tuple[int, int]]:
    """Tokens, words and choices. Those that overlap are one."""
    spans = passage.given_spans()
    for start, end, token in passage.stretches():
        words = [] if token else WHOLE_WORDS.words(passage.text, start, end)
        spans += [(start, end)] if token else [(word.start, word.end) for word in words]
    merged: list[tuple[int, int]] = []
    for start, end in sorted(spans):
        if merged and start < merged[-1][1]:
            start, end = merged[-1][0], max(end, merged.pop()[1])
        merged.append((start, end))
    return merged
