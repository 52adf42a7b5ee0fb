"""The work as files in the project's folder: documents, pairs, a sheet and the model."""

import logging
from collections.abc import Collection, Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from histnorm.errors import HistnormError
from histnorm.formats import exports
from histnorm.formats.base import Format
from histnorm.formats.passages import CHECKED, Decided, Decision
from histnorm.formats.rewriting import spaced
from histnorm.formats.spreadsheets import write_rows
from histnorm.normalizer.folders import with_suffix
from histnorm.outputs import Outputs, refuse_overwriting
from histnorm.review.desk import Desk
from histnorm.review.inputs import Inputs
from histnorm.review.session import Session
from histnorm.review.sheet import ReviewSheet
from histnorm.review.text import UNTAUGHT, Document, own_text

FOLDER = "export"
FILES = {"pairs": "pairs.tsv", "sheet": "sheet.xlsx", "model": "model.histnorm"}
PARTS = ("documents", *FILES)
logger = logging.getLogger("histnorm")


class Exported(NamedTuple):
    """`kept` are the files that a person has changed, and that stay as they are."""

    written: list[Path]
    kept: list[Path]


def export_all(desk: Desk, to: str) -> Exported:
    """After learning from all verdicts. A model that cannot learn is left out."""
    try:
        desk.relearn()
    except HistnormError as error:
        logger.warning(f"the model has not learned from the decisions: {error}")
    return export(desk, [part for part in PARTS if part != "model" or not desk.is_behind], to)


def export(desk: Desk, parts: Collection[str], to: str = "") -> Exported:
    """The documents are as the page shows them. `to` names an output, or "" their own format."""
    session, inputs, folder = desk.session, desk.inputs, desk.session.store.folder / FOLDER
    suffix = exports.output_named(to).suffixes[0] if to else ""
    names = with_suffix({Path(name): Path(name) for name in inputs.files}, suffix)
    documents = {folder / "documents" / new: name.as_posix() for new, name in names.items()}
    documents = documents if "documents" in parts else {}
    files = {part: folder / name for part, name in FILES.items() if part in parts}
    refuse_overwriting([*inputs.files.values(), desk.model], [*documents, *files.values()])
    desk.read_changes()
    outputs = Outputs()
    is_written: dict[Path, bool] = {}
    with desk.lock:
        marking = replace(inputs, options=replace(inputs.options, marks_checked=True))
        for path, name in documents.items():
            with marking.opened(name) as source:
                decided = _decided(session, session.text.by_name[name], source)
                is_written[path] = outputs.write(path, exports.export(source, decided, to))
        if "pairs" in files:
            rows = (row for sentence in session.rulings.sentences() for row in [*sentence, ()])
            table = write_rows([("original", "normalized"), *rows], ".tsv")
            is_written[files["pairs"]] = outputs.write(files["pairs"], table)
        if "sheet" in files:
            sheet = _sheet(session, inputs).render(files["sheet"].suffix)
            is_written[files["sheet"]] = outputs.write(files["sheet"], sheet)
    if "model" in files:
        is_written[files["model"]] = outputs.save(files["model"], desk.save_model)
    return Exported(
        written=[path for path in is_written if is_written[path]],
        kept=[path for path in is_written if not is_written[path]],
    )


def _sheet(session: Session, inputs: Inputs) -> ReviewSheet:
    sheet = ReviewSheet()
    for document in session.text.documents:
        with inputs.opened(document.name) as source:
            for _ in sheet.record(_decided(session, document, source)):
                pass
    return sheet


def _decided(session: Session, document: Document, source: Format) -> Iterator[Decided]:
    """The source is read anew, so an edit of its markup is kept."""
    text, rulings, offset = session.text, session.rulings, document.start
    changed = HistnormError(f"{source.source.name}: it has just changed; export again")
    for passage in source.passages():
        if not text.content.startswith(own := own_text(passage), offset):
            raise changed
        shift, decisions = passage.start - offset, []
        for word in range(*text.starts.searchsorted([offset, offset + len(own)])):
            if (span := rulings.span(word)).first != word:
                continue
            start, end = int(text.starts[word]) + shift, int(text.ends[span.stop - 1]) + shift
            original, answer = text.original(*span), rulings.answer(word)
            decision = Decision(start, end, original, answer or original, 1.0, CHECKED)
            if rulings.disputed[word]:
                decision = decision._replace(confidence=0.5, reason="conflict")
            elif answer is None:
                decision = session.suggestions.decision(word, decision)
            if decision.changed:
                decision = decision._replace(
                    normalized=spaced(passage.text, end, decision.normalized)
                )
            decisions += [decision] if decision.reason != UNTAUGHT else []
        offset += len(own)
        yield passage, decisions
    if offset != document.end:
        raise changed
