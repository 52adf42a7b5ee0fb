"""Any document as TEI, with a choice around each word that changes."""

from collections.abc import Iterable, Iterator
from html import escape
from pathlib import PurePath

from histnorm.formats import structure
from histnorm.formats.base import Format
from histnorm.formats.exports.book import Book, Tags
from histnorm.formats.exports.plain import encode_xml
from histnorm.formats.exports.sentences import OutputSentence, OutputToken
from histnorm.formats.passages import Segment
from histnorm.formats.structure import Anchor, Style
from histnorm.formats.tei.elements import NAMESPACE
from histnorm.formats.tei.writer import format_responsibility, list_local_ids, name_choice_children
from histnorm.version import __version__

START = """<?xml version="1.0" encoding="UTF-8"?>
<TEI xmlns="{namespace}">
<teiHeader>
<fileDesc>
<titleStmt><title>{title}</title>{responsible}</titleStmt>
<publicationStmt><p>Unpublished.</p></publicationStmt>
<sourceDesc><p>{name}, normalized with histnorm {version}.</p></sourceDesc>
</fileDesc>
</teiHeader>
<text><body>
"""
RESPONSIBLE = '\n<respStmt xml:id="{0}"><resp>normalization</resp><name>{0}</name></respStmt>'
ELEMENTS = {
    structure.HEADING: "head",
    structure.VERSE: "lg",
    structure.SPEAKER: "speaker",
    structure.STAGE_DIRECTION: "stage",
    structure.ITEM: "item",
    structure.LABEL: "label",
    structure.NOTE: "note",
    structure.VARIANT: "note",
    structure.FORME_WORK: "fw",
}
NO_CONTENT = (structure.SPEAKER, structure.NOTE, structure.VARIANT, structure.FORME_WORK)


def write_tei(sentences: Iterable[OutputSentence], document: Format) -> Iterator[bytes]:
    resp = document.options.resp
    body = TeiBook(resp).typeset(sentences)
    first = next(body)  # by now the document knows its title
    name = PurePath(document.source.name).name
    start = START.format(
        namespace=NAMESPACE,
        title=escape(document.title() or name),
        name=escape(name),
        responsible="".join(map(RESPONSIBLE.format, list_local_ids(resp))),
        version=__version__,
    )
    yield encode_xml(start + first)
    yield from map(encode_xml, body)
    yield b"</body></text>\n</TEI>\n"


class TeiBook(Book):
    """A heading opens a `div`, a speaker an `sp`, and an item a `list`."""

    line_break = "\n<lb/>"

    def __init__(self, resp: str) -> None:
        super().__init__()
        self.resp = resp
        self.levels: list[int] = []  # of the open divisions
        self.in_speech = False
        self.in_list = False
        self.needs_content = True  # TEI allows no empty body or speech

    def mark_up_word(self, token: OutputToken) -> str:
        decision = token.decision
        if not decision.changed:
            return self.mark_up_original(token)
        old, new = name_choice_children(decision)
        signed = format_responsibility(decision, self.resp)
        normalized = escape(decision.normalized, quote=False)
        original = self.mark_up_original(token)
        return f"<choice><{old}>{original}</{old}><{new}{signed}>{normalized}</{new}></choice>"

    def mark_up_block(self, style: Style) -> Tags:
        kind = style.kind
        before = self._end_list() if kind != structure.ITEM else ""
        if kind in (structure.HEADING, structure.SPEAKER):
            before += self._end_speech()
        if kind == structure.HEADING:
            before += self._end_divisions(style.level) + "<div>\n"
            self.levels.append(style.level)
        elif kind == structure.SPEAKER:
            before += "<sp>\n"
            self.in_speech = True
            self.needs_content = True
        elif kind == structure.ITEM and not self.in_list:
            before += "<list>\n"
            self.in_list = True
        if kind not in NO_CONTENT:
            self.needs_content = False
        name = ELEMENTS.get(kind, "p")
        start = "<lg>\n" if name == "lg" else f"<{name}>"
        return before + start, f"</{name}>\n"

    def mark_up_line(self, segment: Segment) -> Tags | None:
        if segment.style.kind != structure.VERSE:
            return None
        return f"<l{_format_attribute('n', segment.line)}>", "</l>\n"

    def mark_up_emphasis(self, names: frozenset[str]) -> Tags:
        return f'<hi rend="{" ".join(sorted(names))}">', "</hi>"

    def mark_up_page(self, number: str, in_line: bool) -> str:
        return f"<pb{_format_attribute('n', number)}/>"

    def mark_up_note(self, anchor: Anchor, content: str) -> str:
        name = ELEMENTS[anchor.kind]
        return f"<{name}{_format_attribute('n', anchor.label)}>{content}</{name}>"

    def close(self) -> str:
        end = self._end_list() + self._end_speech() + self._end_divisions(0)
        return f"{end}<p/>\n" if self.needs_content else end

    def _end_list(self) -> str:
        end = "</list>\n" if self.in_list else ""
        self.in_list = False
        return end

    def _end_speech(self) -> str:
        if not self.in_speech:
            return ""
        end = "<p/>\n</sp>\n" if self.needs_content else "</sp>\n"
        self.in_speech = False
        self.needs_content = False
        return end

    def _end_divisions(self, level: int) -> str:
        """Those of this level and below."""
        ended = sum(open_level >= level for open_level in self.levels)
        del self.levels[len(self.levels) - ended :]
        return "</div>\n" * ended


def _format_attribute(name: str, value: str) -> str:
    return f' {name}="{escape(value)}"' if value else ""
