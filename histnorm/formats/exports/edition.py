"""Any document as a reading edition: one web page, with no script and nothing to fetch."""

import re
from collections.abc import Iterable, Iterator
from html import escape
from importlib.resources import files
from pathlib import PurePath
from string import Template

from histnorm.formats import structure
from histnorm.formats.base import Format
from histnorm.formats.exports.book import Book, Tags
from histnorm.formats.exports.plain import encode_xml
from histnorm.formats.exports.sentences import OutputSentence, OutputToken
from histnorm.formats.passages import Segment
from histnorm.formats.reasons import Reason
from histnorm.formats.structure import Anchor, Style
from histnorm.version import __version__

DOUBTFUL = 0.9  # the page points out a confidence below this
LONGEST_MARGIN_NOTE = 240  # characters; a longer note opens in the text when it is asked for
NUMBERED_LINES = 5  # every such line of verse shows its number
APPARATUS = (structure.VARIANT, structure.FORME_WORK)  # shown when it is asked for
TAGS = {
    structure.ITALIC: ("<i>", "</i>"),
    structure.BOLD: ("<b>", "</b>"),
    structure.UNDERLINE: ("<u>", "</u>"),
    structure.SUPERSCRIPT: ("<sup>", "</sup>"),
}
# Not `wbr`, after which browsers drop the line's end that parts two words.
BROKEN = '<span class="broken"></span>'
UNSHOWN = re.compile(r"<del>.*?</del>|<[^>]*>")


def write_html(sentences: Iterable[OutputSentence], document: Format) -> Iterator[bytes]:
    """It is well-formed XML too."""
    page = files(__package__).joinpath("edition.html").read_text(encoding="utf-8")
    start, end = map(Template, page.split("$text\n"))
    book = HtmlBook(document.options.alternatives)
    body = book.set(sentences)
    first = next(body)  # by now the document knows its title
    title = escape(document.title() or PurePath(document.source.name).name)
    yield encode_xml(start.substitute(title=title, doubtful=DOUBTFUL) + first)
    yield from map(encode_xml, body)
    counts = {"words": f"{book.words:,}", "changes": f"{book.collect_edits:,}"}
    yield encode_xml(end.substitute(counts, version=__version__))


class HtmlBook(Book):
    line_break = "<br/>\n"

    def __init__(self, alternatives: int) -> None:
        super().__init__()
        self.alternatives = alternatives
        self.words = 0
        self.collect_edits = 0
        self.notes = 0  # that the source does not label

    def word(self, token: OutputToken) -> str:
        """Where lines break words, they are the printer's, and the page lets them run on."""
        return self._mark_word(token) + BROKEN if token.is_broken else self._mark_word(token)

    def _mark_word(self, token: OutputToken) -> str:
        decision = token.decision
        changed = decision.changed
        self.words += decision.reason != Reason.PUNCTUATION
        self.collect_edits += changed
        is_unsure = decision.confidence < DOUBTFUL or decision.reason == Reason.BELOW_THRESHOLD
        mark = "checked" if decision.checked else "doubtful" * (is_unsure and decision.by_model)
        content = self.original(token)
        if not (mark or changed):
            return content
        if changed:
            content = f"<del>{content}</del><ins>{escape(decision.normalized)}</ins>"
        title = f"{decision.reason}, {decision.confidence:.2f}"
        for word, confidence in decision.alternatives[: self.alternatives]:
            title += f"; or {word}, {confidence:.2f}"
        classes = f' class="{mark}"' if mark else ""
        return f'<span{classes} title="{escape(title)}">{content}</span>'

    def block(self, style: Style) -> Tags:
        if style.kind == structure.HEADING:
            name = f"h{min(max(style.level, 1) + 1, 6)}"  # the title is the only h1
            return f"<{name}>", f"</{name}>\n"
        if style.kind == structure.PROSE:
            return "<p>", "</p>\n"
        is_apparatus = bool(style.aside) and style.kind in APPARATUS
        return f'<p class="{_name_class(style.kind)}{" apparatus" * is_apparatus}">', "</p>\n"

    def line(self, segment: Segment) -> Tags | None:
        if segment.style.kind != structure.VERSE:
            return None
        is_shown = segment.line.isdecimal() and int(segment.line) % NUMBERED_LINES == 0
        number = f' data-number="{segment.line}"' if is_shown else ""
        return f'<span class="line"{number}>', "</span>\n"

    def emphasis(self, names: frozenset[str]) -> Tags:
        tags = [TAGS.get(name, (f'<span class="{name}">', "</span>")) for name in sorted(names)]
        return "".join(start for start, _ in tags), "".join(end for _, end in reversed(tags))

    def page(self, number: str, in_line: bool) -> str:
        classes = "page in-line" if in_line else "page"
        return f'<span class="{classes}" role="doc-pagebreak"><span>{escape(number)}</span></span>'

    def note(self, anchor: Anchor, content: str) -> str:
        label = escape(anchor.label)
        if anchor.kind == structure.NOTE and not label:
            self.notes += 1
            label = str(self.notes)
        is_long = len(UNSHOWN.sub("", content)) > LONGEST_MARGIN_NOTE
        kind = "apparatus" if anchor.kind in APPARATUS else "note"
        return (
            f'<span class="aside {kind}{" long" * is_long}">'
            f'<label><input type="checkbox"/>{label}</label>'
            f'<small role="note"><b>{label}</b> {content}</small></span>'
        )

    def end(self) -> str:
        return ""


def _name_class(kind: str) -> str:
    return kind.replace(" ", "-")
