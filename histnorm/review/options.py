"""What a project remembers of the command, so that `histnorm review --project DIR` goes on."""

import getpass
import os
import platform
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path

from histnorm.errors import HistnormError
from histnorm.files import short_hash
from histnorm.review.inputs import Input, Inputs
from histnorm.review.project import Project


@dataclass(frozen=True)
class ReviewOptions:
    """`model` is a file, or the name of a ready-made model."""

    model: Path
    inputs: Inputs
    editor: str

    @classmethod
    def recall(
        cls, project: Project, model: Path | None, given: Sequence[Input], editor: str
    ) -> "ReviewOptions":
        """What the command leaves out is as it was before."""
        known = [
            Input(**entry | {"path": _find(entry["path"], project)})
            for entry in project.recall("inputs", [])
        ]
        if not (model or project.recall("model")) or not (given or known):
            raise HistnormError(
                f"{project.folder}: this project does not know its model and files yet; name them "
                "once, as in: histnorm review en-1600 play.xml --project my-edition"
            )
        if given:
            still_there = [entry for entry in known if entry.path.exists()]
            known = list({entry.path.resolve(): entry for entry in [*still_there, *given]}.values())
        return cls(
            model=model or _find(project.recall("model"), project),
            inputs=Inputs(given or known, known, project.folder),
            editor=editor or project.recall(_name_editor_setting(), _get_login()),
        )

    def remember(self, project: Project) -> None:
        is_file = self.model.is_file()
        project.remember(
            "model", _list_ways_to(self.model, project) if is_file else [str(self.model)]
        )
        entries = [
            asdict(entry) | {"path": _list_ways_to(entry.path, project)}
            for entry in self.inputs.known
        ]
        project.remember("inputs", entries)
        project.remember(_name_editor_setting(), self.editor)


def _list_ways_to(path: Path, project: Project) -> list[str]:
    """From the project and from the root, since a project may be moved with its files or alone."""
    absolute = path.parent.resolve() / path.name
    ways = [str(absolute)]
    with suppress(ValueError):  # on another drive
        ways.insert(0, os.path.relpath(absolute, project.folder.resolve()))
    return ways


def _find(ways: list[str], project: Project) -> Path:
    paths = (Path(os.path.normpath(project.folder.resolve() / way)) for way in ways)
    return next((path for path in paths if path.exists()), Path(ways[-1]))


def _name_editor_setting() -> str:
    """A colleague who is sent a copy of the project does not take over the sender's name."""
    return f"editor {short_hash([_get_login(), platform.node()])}"


def _get_login() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # a container's user may have no name
        return "editor"
