"""Decided passages as a file: in the document's own format, or in a general output."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from histnorm.data.archives import is_zip
from histnorm.errors import HistnormError
from histnorm.formats.base import Format
from histnorm.formats.exports import edition, plain, tei
from histnorm.formats.exports.sentences import OutputSentence, split_sentences
from histnorm.formats.opening import list_readable_suffixes
from histnorm.formats.passages import Decided
from histnorm.formats.rewriting import drop_overlaps
from histnorm.formats.sniffing import BINARY_SUFFIXES, BY_SUFFIX
from histnorm.formats.validation import Check, find_xml_fault, validate

NEUTRAL_SUFFIX = ".txt"  # says no more than that a file is not binary


class Output(NamedTuple):
    """The first suffix is the usual one.

    If `annotates`, a document that is already in this format gets additions and loses nothing.
    """

    write: Callable[[Iterable[OutputSentence], Format], Iterator[bytes]]
    suffixes: tuple[str, ...]
    holds_alternatives: bool = True
    annotates: bool = False
    check: Check | None = None


OUTPUTS = {
    "text": Output(plain.write_text, (".txt",), holds_alternatives=False),
    "words": Output(plain.write_word_list, (".tsv", ".csv", ".xlsx")),
    "table": Output(plain.write_token_table, (".tsv", ".csv", ".xlsx")),
    "conllu": Output(plain.write_conllu, (".conllu", ".conll"), annotates=True),
    "tei": Output(
        tei.write_tei,
        (".xml", ".tei"),
        holds_alternatives=False,
        annotates=True,
        check=find_xml_fault,
    ),
    "jsonl": Output(plain.write_jsonl, (".jsonl", ".ndjson")),
    "vertical": Output(plain.write_vertical, (".vrt", ".vert"), annotates=True),
    "html": Output(edition.write_html, (".html", ".htm"), check=find_xml_fault),
}


def export(document: Format, decided: Iterable[Decided], to: str = "") -> Iterator[bytes]:
    """`decided` are the document's passages. `to` is one of `OUTPUTS`, or "" for its own format.

    Of markup, nothing comes out before all of it has been parsed again.
    """
    decided = document.reconcile(drop_overlaps(decided))
    if not to or (get_output(to).annotates and to == document.name):
        own = [*document.suffixes, *document.converts_to]
        if not is_zip(document.source):
            own.append(NEUTRAL_SUFFIX)
        _refuse_what_is_not_written(document, document.name, own, document.holds_alternatives)
        chunks = document.write(decided)
        check = document.get_output_check()
    else:
        output = OUTPUTS[to]
        suffixes = [*output.suffixes, NEUTRAL_SUFFIX]
        _refuse_what_is_not_written(document, to, suffixes, output.holds_alternatives)
        chunks = output.write(split_sentences(decided), document)
        check = output.check
    return validate(chunks, check, document.source.name) if check else chunks


def get_output(name: str) -> Output:
    if name not in OUTPUTS:
        raise HistnormError(f"unknown output '{name}'; choose from {', '.join(OUTPUTS)}")
    return OUTPUTS[name]


def _refuse_what_is_not_written(
    document: Format, name: str, suffixes: list[str], holds_alternatives: bool
) -> None:
    fault = f"{document.source.name}: the {name} format"
    wanted = document.options.output_suffix
    if document.options.alternatives and not holds_alternatives:
        raise HistnormError(f"{fault} has no place for alternatives; use --to table")
    if wanted not in suffixes and wanted in (
        *list_readable_suffixes(),
        *BY_SUFFIX,
        *BINARY_SUFFIXES,
    ):
        advice = f"let the output end in {' or '.join(dict.fromkeys(suffixes))}"
        fitting = [name for name, output in OUTPUTS.items() if wanted in output.suffixes]
        if fitting:
            advice += f", or use --to {fitting[-1]}"
        raise HistnormError(f"{fault} cannot be written as {wanted}; {advice}")
