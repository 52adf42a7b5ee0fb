"""Taking in a colleague's work: another project, or a sheet that was filled in."""

import logging
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

from histnorm.errors import HistnormError
from histnorm.files import short_hash
from histnorm.review.annotations import Annotation, Author, annotate
from histnorm.review.history import History
from histnorm.review.project import Project
from histnorm.review.sheet import read_checked_rows

logger = logging.getLogger("histnorm")


class Merged(NamedTuple):
    """How many annotations were new, and how many of the project's went out of force."""

    new: int
    superseded: int

    def __str__(self) -> str:
        message = f"{self.new:,} new decisions"
        if self.superseded:
            message += f"; {self.superseded:,} earlier ones were replaced or undone there"
        return message


def merge(project: Project, other: Path) -> Merged:
    """Answers that disagree become conflicts, unless one was given to settle the other."""
    history = project.read_history()
    toggles: dict[str, int] = {}
    texts: dict[str, str] = {}
    if other.is_dir():
        with Project(other, own=False) as colleague:
            theirs = colleague.read_history()
            annotations = list(theirs.annotations.values())
            toggles = theirs.toggles
            versions = {each.position.version for each in annotations if each.position}
            texts = {version: colleague.read_letters(version) for version in versions}
    else:
        annotations = _read_new_answers(other, history)
    project.add(annotations, toggles, texts)
    new = sum(annotation.id not in history.annotations for annotation in annotations)
    change = history.update(annotations, toggles)
    return Merged(new, superseded=len(change.lost))


def _read_new_answers(path: Path, history: History) -> list[Annotation]:
    """A row that has changed since the sheet was last merged replaces its earlier answer.

    A sheet is known by its whole path, since two colleagues' sheets often have one name.
    """
    rows = read_checked_rows(path)
    if not rows:
        raise HistnormError(f"{path}: neither a project's folder nor a sheet with checked rows")
    author = Author(path.name, short_hash(str(path.resolve())))
    earlier: dict[str, list[Annotation]] = defaultdict(list)
    for annotation in history.annotations.values():
        if annotation.author.is_same(author):
            earlier[annotation.original].append(annotation)
    withdrawn = sorted(earlier.keys() - rows.keys())
    if withdrawn:
        logger.warning(
            f"{path}: {len(withdrawn):,} answers that were merged before are no longer ticked or "
            f"corrected, such as '{withdrawn[0]}'; they still hold, until you tick another answer"
        )
    annotations = []
    for original, answer in rows.items():
        try:
            annotation = annotate(author, original, answer)
        except HistnormError as error:
            raise HistnormError(f"{path}: '{original}': {error}") from error
        own = earlier[original]
        if not own or own[-1].normalized != annotation.normalized:
            annotations.append(annotation._replace(replaces=tuple(each.id for each in own)))
    return annotations
