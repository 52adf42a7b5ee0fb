"""The general outputs that have a line for each token, and reading text."""

import json
from collections.abc import Iterable, Iterator
from itertools import groupby
from operator import attrgetter
from pathlib import PurePath
from typing import Any
from unicodedata import normalize
from xml.sax.saxutils import escape, quoteattr

from histnorm.data.pair_tables import escape_formula
from histnorm.formats.base import Format
from histnorm.formats.conllu import format_misc, make_misc
from histnorm.formats.exports.sentences import OutputSentence, OutputToken
from histnorm.formats.passages import Decision
from histnorm.formats.spreadsheets import NOT_IN_XML, format_row, write_rows
from histnorm.formats.words import write_words

WIDTHS = (20, 20, 11, 18)
LOCATION = ("document", "page", "line", "start", "end")


def write_text(sentences: Iterable[OutputSentence], document: Format) -> Iterator[bytes]:
    paragraph = 1
    for sentence in sentences:
        words = (token.decision.normalized + token.space for token in sentence.tokens)
        if sentence.paragraph > paragraph:
            yield b"\n"
        yield encode("".join(words))
        paragraph = sentence.paragraph


def write_word_list(sentences: Iterable[OutputSentence], document: Format) -> Iterator[bytes]:
    def rows() -> Iterator[list[str]]:
        for sentence in sentences:
            if sentence.number > 1:
                yield []
            for decision in map(_trim_decision, sentence.tokens):
                yield [decision.original, *document.options.cells(decision)]

    return write_words(rows(), document.options.output_suffix)


def write_token_table(sentences: Iterable[OutputSentence], document: Format) -> Iterator[bytes]:
    options = document.options
    name = _name_document(document)
    further = 2 if options.alternatives else 1  # where the cells after the confidence start

    def rows() -> Iterator[list[Any]]:
        header = ["original", "normalized", "confidence", "reason", "paragraph", "sentence"]
        yield [*header, *options.headings("")[further:], *LOCATION]
        for paragraph, number, tokens in sentences:
            for token in tokens:
                decision = _trim_decision(token)
                location = document.locate(token.passage, decision.start, decision.end)
                yield [
                    decision.original,
                    decision.normalized,
                    round(decision.confidence, 3),
                    decision.reason,
                    paragraph,
                    number,
                    *options.cells(decision)[further:],
                    name,
                    *["" if value is None else value for value in location],
                ]

    if options.output_suffix in (".csv", ".xlsx"):
        return write_rows(rows(), options.output_suffix, WIDTHS)
    cells = ([escape_formula(c) if isinstance(c, str) else str(c) for c in row] for row in rows())
    return (encode(format_row(row, "\t") + "\n") for row in cells)


def write_jsonl(sentences: Iterable[OutputSentence], document: Format) -> Iterator[bytes]:
    name = _name_document(document)
    wanted = document.options.alternatives
    dumps = json.JSONEncoder(ensure_ascii=False).encode
    for sentence in sentences:
        for token in sentence.tokens:
            decision = _trim_decision(token)
            location = document.locate(token.passage, decision.start, decision.end)
            record = {
                "original": decision.original,
                "normalized": decision.normalized,
                "confidence": round(decision.confidence, 4),
                "reason": decision.reason,
                "space": token.space,
                "paragraph": sentence.paragraph,
                "sentence": sentence.number,
                "document": name,
                "page": location.page or None,
                "line": location.line or None,
                "start": location.start,
                "end": location.end,
            }
            if wanted:
                others = decision.alternatives[:wanted]
                record["alternatives"] = [[word, round(share, 4)] for word, share in others]
            yield encode(dumps(record) + "\n")


def write_conllu(sentences: Iterable[OutputSentence], document: Format) -> Iterator[bytes]:
    paragraph = 0
    for sentence in sentences:
        words = (token.decision.original + (token.space and " ") for token in sentence.tokens)
        lines = ["# newpar"] if sentence.paragraph > paragraph else []
        lines += [f"# sent_id = {sentence.number}", f"# text = {''.join(words).rstrip()}"]
        for number, token in enumerate(sentence.tokens, 1):
            decision = _trim_decision(token)
            misc = make_misc(decision, document.options)
            misc["SpaceAfter"] = "" if token.space else "No"
            fields = [str(number), decision.original, *"_" * 7, "|".join(format_misc(misc)) or "_"]
            lines.append("\t".join(fields))
        yield encode(normalize("NFC", "\n".join([*lines, "", ""])))  # as the format demands
        paragraph = sentence.paragraph


def write_vertical(sentences: Iterable[OutputSentence], document: Format) -> Iterator[bytes]:
    yield encode(f"<doc id={quoteattr(PurePath(document.source.name).stem)}>\n")
    for _, paragraph in groupby(sentences, attrgetter("paragraph")):
        yield b"<p>\n"
        for sentence in paragraph:
            lines = ["<s>"]
            for token in sentence.tokens:
                decision = _trim_decision(token)
                cells = [decision.original, *document.options.cells(decision)]
                lines.append(escape("\t".join(cells)))
                if not token.space:
                    lines.append("<g/>")
            yield encode("\n".join([*lines, "</s>", ""]))
        yield b"</p>\n"
    yield b"</doc>\n"


def encode(text: str) -> bytes:
    """Half of a surrogate pair can come from JSON or a file's name, and has no UTF-8."""
    return text.encode(errors="replace")


def encode_xml(markup: str) -> bytes:
    return encode(NOT_IN_XML.sub("\ufffd", markup))


def _name_document(document: Format) -> str:
    return PurePath(document.source.name).name


def _trim_decision(token: OutputToken) -> Decision:
    """Without the space that parts a word from the next where an apostrophe did."""
    decision = token.decision
    if decision.normalized.endswith(" "):
        return decision._replace(normalized=decision.normalized.rstrip())
    return decision
