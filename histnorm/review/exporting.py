"""The work as files in the project's folder: documents, pairs, a sheet and the model."""

import logging
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from histnorm.errors import HistnormError
from histnorm.formats import exports
from histnorm.formats.base import Format
from histnorm.formats.passages import Decided, Decision, Passage
from histnorm.formats.reasons import Reason
from histnorm.formats.rewriting import space_after_elision
from histnorm.formats.spreadsheets import write_rows
from histnorm.normalizer.folders import PROJECT_EXPORT, with_suffix
from histnorm.outputs import Outputs, refuse_overwriting
from histnorm.review.inputs import Input
from histnorm.review.service import ReviewService
from histnorm.review.session import Session
from histnorm.review.sheet import ReviewSheet
from histnorm.review.text import extract_text
from histnorm.review.training_pairs import collect_sentences

FILES = {"pairs": "pairs.tsv", "sheet": "sheet.xlsx", "model": "model.histnorm"}
logger = logging.getLogger("histnorm")


class Exported(NamedTuple):
    """`kept` are the files that a person has changed, and that stay as they are."""

    written: list[Path]
    kept: list[Path]


def export_all(service: ReviewService, to: str) -> Exported:
    """After learning from all annotations. A model that cannot learn is left out."""
    parts = ["documents", *FILES]
    try:
        service.relearn()
    except HistnormError as error:
        logger.warning(f"the model has not learned from the decisions: {error}")
        parts.remove("model")
    return export(service, parts, to)


def export(service: ReviewService, parts: Collection[str], to: str = "") -> Exported:
    """The documents are as the page shows them. `to` names an output, or "" their own format."""
    service.read_changes()
    session = service.session
    sources = service.files
    folder = session.project.folder / PROJECT_EXPORT
    documents = {}
    if "documents" in parts:
        documents = _name_destinations(sources, folder / "documents", to)
    files = {part: folder / name for part, name in FILES.items() if part in parts}
    model = service.options.model
    read = [model.name, model.rules, *(source.path for source in sources.values())]
    refuse_overwriting(read, [*documents, *files.values()])
    outputs = Outputs()
    is_written: dict[Path, bool] = {}
    with service.lock:
        for path, name in documents.items():
            with sources[name].open() as document:
                content = exports.export(document, _decide_passages(session, name, document), to)
                is_written[path] = outputs.write(path, content)
        if "pairs" in files:
            pairs = _render_pairs(session)
            is_written[files["pairs"]] = outputs.write(files["pairs"], pairs)
        if "sheet" in files:
            sheet = _render_sheet(session, sources)
            is_written[files["sheet"]] = outputs.write(files["sheet"], sheet)
    if "model" in files:
        is_written[files["model"]] = outputs.save(files["model"], service.save_model)
    return Exported(
        written=[path for path in is_written if is_written[path]],
        kept=[path for path in is_written if not is_written[path]],
    )


def _name_destinations(sources: Mapping[str, Input], folder: Path, to: str) -> dict[Path, str]:
    suffix = exports.get_output(to).suffixes[0] if to else ""
    names = with_suffix({Path(name): Path(name) for name in sources}, suffix)
    return {folder / new: name.as_posix() for new, name in names.items()}


def _render_pairs(session: Session) -> Iterator[bytes]:
    rows: list[tuple[str, ...]] = [("original", "normalized")]
    for sentence in collect_sentences(session.index):
        rows += sentence
        rows.append(())  # an empty line ends a sentence
    return write_rows(rows, ".tsv")


def _render_sheet(session: Session, sources: Mapping[str, Input]) -> Iterator[bytes]:
    sheet = ReviewSheet()
    for name, source in sources.items():
        with source.open() as document:
            for _ in sheet.record(_decide_passages(session, name, document)):
                pass
    return sheet.render(".xlsx")


def _decide_passages(session: Session, name: str, source: Format) -> Iterator[Decided]:
    """The source is read anew, so an edit of its markup is kept."""
    text = session.text
    document = text.by_name[name]
    has_changed = HistnormError(f"{source.source.name}: it has just changed; export again")
    offset = document.start
    for passage in source.passages():
        content = extract_text(passage)
        if not text.content.startswith(content, offset):
            raise has_changed
        words = range(*text.starts.searchsorted([offset, offset + len(content)]))
        decisions = (
            _make_decision(session, word, passage, passage.start - offset)
            for word in words
            if session.index.firsts[word] == word
        )
        yield (
            passage,
            [decision for decision in decisions if decision.reason != Reason.UNTAUGHT_SIGN],
        )
        offset += len(content)
    if offset != document.end:
        raise has_changed


def _make_decision(session: Session, word: int, passage: Passage, shift: int) -> Decision:
    """`shift` leads from an offset in the text's content to one in the passage."""
    span = session.index.span(word)
    start = int(session.text.starts[word]) + shift
    end = int(session.text.ends[span.stop - 1]) + shift
    original = session.text.original(*span)
    answer = session.index.answer(word)
    decision = Decision(start, end, original, answer or original, 1.0, Reason.CHECKED)
    if answer is None:
        decision = session.suggestions.fill_in(word, decision)
    elif answer == session.suggestions.best(word):
        decision = decision._replace(only_expanded=bool(session.suggestions.only_expanded[word]))
    if answer is not None and session.index.disputed[word]:
        decision = decision._replace(confidence=0.5, reason=Reason.CONFLICT)
    if decision.changed:
        return decision._replace(
            normalized=space_after_elision(passage.text, end, decision.normalized)
        )
    return decision
