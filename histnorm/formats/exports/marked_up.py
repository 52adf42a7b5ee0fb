"""The general outputs with markup: TEI, and a web page that shows the changes."""

from collections.abc import Callable, Iterable, Iterator
from html import escape
from importlib.resources import files
from itertools import groupby
from operator import attrgetter
from pathlib import PurePath
from string import Template

from histnorm.formats.base import Format
from histnorm.formats.exports.plain import encoded
from histnorm.formats.exports.sentences import PUNCTUATION, Sentence
from histnorm.formats.passages import UNSURE, Decision
from histnorm.formats.spreadsheets import NOT_IN_XML
from histnorm.formats.tei.elements import NAMESPACE
from histnorm.formats.tei.writer import local_ids, responsibility
from histnorm.version import __version__

DOUBTFUL = 0.9  # the page points out a confidence below this
TEI_START = """<?xml version="1.0" encoding="UTF-8"?>
<TEI xmlns="{namespace}">
<teiHeader>
<fileDesc>
<titleStmt><title>{name}</title>{responsible}</titleStmt>
<publicationStmt><p>Unpublished.</p></publicationStmt>
<sourceDesc><p>{name}, normalized with histnorm {version}.</p></sourceDesc>
</fileDesc>
</teiHeader>
<text><body>
"""
RESPONSIBLE = '\n<respStmt xml:id="{0}"><resp>normalization</resp><name>{0}</name></respStmt>'


def tei(sentences: Iterable[Sentence], document: Format) -> Iterator[bytes]:
    def word(decision: Decision) -> str:
        original, normalized = (escape(side, quote=False) for side in decision[2:4])
        if not decision.changed:
            return original
        signed = responsibility(decision, document.options.resp)
        return f"<choice><orig>{original}</orig><reg{signed}>{normalized}</reg></choice>"

    responsible = "".join(RESPONSIBLE.format(name) for name in local_ids(document.options.resp))
    header = TEI_START.format(
        namespace=NAMESPACE, name=_name(document), responsible=responsible, version=__version__
    )
    yield _fit(header)
    yield from _paragraphs(sentences, word, "\n<lb/>")
    yield b"</body></text>\n</TEI>\n"


def html(sentences: Iterable[Sentence], document: Format) -> Iterator[bytes]:
    """One file, with no script and nothing to fetch. It is well-formed XML too."""
    words = changes = 0

    def word(decision: Decision) -> str:
        nonlocal words, changes
        words += decision.reason != PUNCTUATION
        changes += decision.changed
        return _shown(decision, document.options.alternatives)

    page = files(__package__).joinpath("page.html").read_text(encoding="utf-8")
    start, end = map(Template, page.split("$text\n"))
    yield _fit(start.substitute(name=_name(document), doubtful=DOUBTFUL))
    yield from _paragraphs(sentences, word, "<br/>\n")
    yield _fit(end.substitute(words=f"{words:,}", changes=f"{changes:,}", version=__version__))


def _shown(decision: Decision, alternatives: int) -> str:
    original, normalized = map(escape, decision[2:4])
    doubtful = decision.by_model and (decision.confidence < DOUBTFUL or decision.reason == UNSURE)
    kind = "checked" if decision.checked else "doubtful" if doubtful else ""
    if not (kind or decision.changed):
        return original
    others = (f"; or {word}, {share:.2f}" for word, share in decision.alternatives[:alternatives])
    title = escape(f"{decision.reason}, {decision.confidence:.2f}{''.join(others)}")
    content = f"<del>{original}</del><ins>{normalized}</ins>" if decision.changed else original
    return "<span" + f' class="{kind}"' * bool(kind) + f' title="{title}">{content}</span>'


def _paragraphs(
    sentences: Iterable[Sentence], word: Callable[[Decision], str], line_end: str
) -> Iterator[bytes]:
    """At least one, as TEI requires."""
    end = "<p></p>\n"
    for _, paragraph in groupby(sentences, attrgetter("paragraph")):
        before, end = "<p>", ""
        for sentence in paragraph:
            parts = []
            for decision, space in sentence.tokens:
                parts += [before, word(decision)]
                before = space.replace("\n", line_end)
            yield _fit("".join(parts))
        yield b"</p>\n"
    yield end.encode()


def _name(document: Format) -> str:
    return escape(PurePath(document.source.name).name)


def _fit(markup: str) -> bytes:
    return encoded(NOT_IN_XML.sub("\ufffd", markup))
