"""The general outputs that have a line for each token, and reading text."""

import json
from collections.abc import Iterable, Iterator
from itertools import chain, groupby
from operator import attrgetter
from pathlib import PurePath
from typing import Any
from unicodedata import normalize
from xml.sax.saxutils import escape, quoteattr

from histnorm.data.pair_tables import as_text_cell
from histnorm.formats.base import Format
from histnorm.formats.conllu import additions, misc_items
from histnorm.formats.exports.sentences import Sentence
from histnorm.formats.passages import Decision
from histnorm.formats.spreadsheets import joined, write_rows
from histnorm.formats.words import write_words

WIDTHS = (20, 20, 11, 18)


def text(sentences: Iterable[Sentence], document: Format) -> Iterator[bytes]:
    paragraph = 1
    for sentence in sentences:
        words = (decision.normalized + space for decision, space in sentence.tokens)
        yield encoded("\n" * (sentence.paragraph > paragraph) + "".join(words))
        paragraph = sentence.paragraph


def words(sentences: Iterable[Sentence], document: Format) -> Iterator[bytes]:
    def rows() -> Iterator[list[str]]:
        for sentence in sentences:
            yield from [[]] * (sentence.number > 1)
            yield from ([d.original, *document.options.cells(d)] for d in _decisions(sentence))

    return write_words(rows(), document.options.output_suffix)


def table(sentences: Iterable[Sentence], document: Format) -> Iterator[bytes]:
    options = document.options
    further = 2 if options.alternatives else 1  # where the cells after the confidence start
    header = ["original", "normalized", "confidence", "reason", "paragraph", "sentence"]
    rows: Iterable[list[Any]] = chain(
        [[*header, *options.headings("")[further:]]],
        (
            [*d[2:4], round(d.confidence, 3), d.reason, *s[:2], *options.cells(d)[further:]]
            for s in sentences
            for d in _decisions(s)
        ),
    )
    if options.output_suffix in (".csv", ".xlsx"):
        return write_rows(rows, options.output_suffix, WIDTHS)
    return (encoded(joined([as_text_cell(str(cell)) for cell in row], "\t") + "\n") for row in rows)


def jsonl(sentences: Iterable[Sentence], document: Format) -> Iterator[bytes]:
    wanted, dumps = document.options.alternatives, json.JSONEncoder(ensure_ascii=False).encode
    for sentence in sentences:
        for decision, (_, space) in zip(_decisions(sentence), sentence.tokens, strict=True):
            token = {
                "original": decision.original,
                "normalized": decision.normalized,
                "confidence": round(decision.confidence, 4),
                "reason": decision.reason,
                "space": space,
                "paragraph": sentence.paragraph,
                "sentence": sentence.number,
            }
            if wanted:
                others = decision.alternatives[:wanted]
                token["alternatives"] = [[word, round(share, 4)] for word, share in others]
            yield encoded(dumps(token) + "\n")


def conllu(sentences: Iterable[Sentence], document: Format) -> Iterator[bytes]:
    paragraph = 0
    for sentence in sentences:
        text = "".join(d.original + " " * bool(space) for d, space in sentence.tokens).rstrip()
        lines = ["# newpar"] * (sentence.paragraph > paragraph)
        lines += [f"# sent_id = {sentence.number}", f"# text = {text}"]
        tokens = zip(_decisions(sentence), sentence.tokens, strict=True)
        for number, (decision, (_, space)) in enumerate(tokens, 1):
            misc = additions(decision, document.options) | {"SpaceAfter": "" if space else "No"}
            fields = [str(number), decision.original, *"_" * 7, "|".join(misc_items(misc)) or "_"]
            lines.append("\t".join(fields))
        yield encoded(normalize("NFC", "\n".join([*lines, "", ""])))  # as the format demands
        paragraph = sentence.paragraph


def vertical(sentences: Iterable[Sentence], document: Format) -> Iterator[bytes]:
    yield encoded(f"<doc id={quoteattr(PurePath(document.source.name).stem)}>\n")
    for _, paragraph in groupby(sentences, attrgetter("paragraph")):
        yield b"<p>\n"
        for sentence in paragraph:
            lines = ["<s>"]
            for decision, (_, space) in zip(_decisions(sentence), sentence.tokens, strict=True):
                lines.append(escape("\t".join([decision[2], *document.options.cells(decision)])))
                lines += [] if space else ["<g/>"]
            yield encoded("\n".join([*lines, "</s>", ""]))
        yield b"</p>\n"
    yield b"</doc>\n"


def encoded(text: str) -> bytes:
    """Half of a surrogate pair can come from JSON or a file's name, and has no UTF-8."""
    return text.encode(errors="replace")


def _decisions(sentence: Sentence) -> Iterator[Decision]:
    """Without the space that parts a word from the next where an apostrophe did."""
    for decision, _ in sentence.tokens:
        spaced = decision.normalized.endswith(" ")
        yield decision._replace(normalized=decision.normalized.rstrip()) if spaced else decision
