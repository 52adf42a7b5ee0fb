"""Any document as a reading edition: one web page, with no script and nothing to fetch."""

import re
from base64 import b64encode
from collections.abc import Iterable, Iterator
from html import escape
from importlib.resources import files
from pathlib import PurePath
from string import Template

from histnorm.files import read_chunks, spool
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
# Common fonts lack small letters above, medieval letters and signs, and private-use characters.
RARE_LETTER = re.compile("[\\u0363-\\u036f\\u1dc0-\\u1dff\\ua720-\\ua7ff\\ue000-\\uf8ff]")
UNSHOWN = re.compile(r"<del>.*?</del>|<[^>]*>")


def write_html(sentences: Iterable[OutputSentence], document: Format) -> Iterator[bytes]:
    """It is well-formed XML too."""
    page = files(__package__).joinpath("edition.html").read_text(encoding="utf-8")
    start, end = map(Template, page.split("$text\n"))
    book = HtmlBook(document.options.alternatives)
    # The text comes first, as the head depends on it.
    with spool(map(encode_xml, book.typeset(sentences))) as text:
        title = escape(document.title() or PurePath(document.source.name).name)
        fonts = _embed_fonts(book.has_italics) if book.has_rare_letters else ""
        yield encode_xml(start.substitute(title=title, fonts=fonts, doubtful=DOUBTFUL))
        yield from read_chunks(text)
    counts = {"words": f"{book.words:,}", "changes": f"{book.changes:,}"}
    yield encode_xml(end.substitute(counts, version=__version__))


def _embed_fonts(with_italics: bool) -> str:
    """The review page's, as CSS."""
    rules = ["/* Junicode, by Peter S. Baker, under the SIL Open Font License 1.1 */"]
    for name in ("regular", "italic") if with_italics else ("regular",):
        style = "italic" if name == "italic" else "normal"
        font = files("histnorm").joinpath(f"review/page/fonts/junicode-{name}.woff2").read_bytes()
        source = f"url(data:font/woff2;base64,{b64encode(font).decode()})"
        rules.append(f"@font-face {{ font-family: Junicode; font-style: {style}; src: {source}; }}")
    return "\n".join(rules)


class HtmlBook(Book):
    line_break = "<br/>\n"

    def __init__(self, alternatives: int) -> None:
        super().__init__()
        self.alternatives = alternatives
        self.words = 0
        self.changes = 0
        self.has_rare_letters = False
        self.has_italics = False
        self.notes = 0  # that the source does not label

    def mark_up_word(self, token: OutputToken) -> str:
        """Where lines break words, they are the printer's, and the page lets them run on."""
        return self._mark_word(token) + BROKEN if token.is_broken else self._mark_word(token)

    def _mark_word(self, token: OutputToken) -> str:
        decision = token.decision
        changed = decision.changed
        if RARE_LETTER.search(decision.original):
            self.has_rare_letters = True
        if decision.reason != Reason.PUNCTUATION:
            self.words += 1
        if changed:
            self.changes += 1
        is_unsure = decision.confidence < DOUBTFUL or decision.reason == Reason.BELOW_THRESHOLD
        mark = ""
        if decision.checked:
            mark = "checked"
        elif is_unsure and decision.by_model:
            mark = "doubtful"
        content = self.mark_up_original(token)
        if not (mark or changed):
            return content
        if changed:
            content = f"<del>{content}</del><ins>{escape(decision.normalized)}</ins>"
        title = f"{decision.reason}, {decision.confidence:.2f}"
        for word, confidence in decision.alternatives[: self.alternatives]:
            title += f"; or {word}, {confidence:.2f}"
        classes = f' class="{mark}"' if mark else ""
        return f'<span{classes} title="{escape(title)}">{content}</span>'

    def mark_up_block(self, style: Style) -> Tags:
        if style.kind == structure.HEADING:
            name = f"h{min(max(style.level, 1) + 1, 6)}"  # the title is the only h1
            return f"<{name}>", f"</{name}>\n"
        if style.kind == structure.PROSE:
            return "<p>", "</p>\n"
        classes = style.kind.replace(" ", "-")
        if style.aside and style.kind in APPARATUS:
            classes += " apparatus"
        return f'<p class="{classes}">', "</p>\n"

    def mark_up_line(self, segment: Segment) -> Tags | None:
        if segment.style.kind != structure.VERSE:
            return None
        is_shown = segment.line.isdecimal() and int(segment.line) % NUMBERED_LINES == 0
        number = f' data-number="{segment.line}"' if is_shown else ""
        return f'<span class="line"{number}>', "</span>\n"

    def mark_up_emphasis(self, names: frozenset[str]) -> Tags:
        if structure.ITALIC in names:
            self.has_italics = True
        tags = [TAGS.get(name, (f'<span class="{name}">', "</span>")) for name in sorted(names)]
        return "".join(start for start, _ in tags), "".join(end for _, end in reversed(tags))

    def mark_up_page(self, number: str, in_line: bool) -> str:
        classes = "page in-line" if in_line else "page"
        return f'<span class="{classes}" role="doc-pagebreak"><span>{escape(number)}</span></span>'

    def mark_up_note(self, anchor: Anchor, content: str) -> str:
        label = escape(anchor.label)
        if anchor.kind == structure.NOTE and not label:
            self.notes += 1
            label = str(self.notes)
        kind = "apparatus" if anchor.kind in APPARATUS else "note"
        if len(UNSHOWN.sub("", content)) > LONGEST_MARGIN_NOTE:
            kind += " long"
        return (
            f'<span class="aside {kind}">'
            f'<label><input type="checkbox"/>{label}</label>'
            f'<small role="note"><b>{label}</b> {content}</small></span>'
        )

    def close(self) -> str:
        return ""
