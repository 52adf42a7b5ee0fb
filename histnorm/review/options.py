"""What a project remembers of the command, so that `histnorm review --project DIR` goes on."""

import getpass
import os
import platform
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import NoReturn

from histnorm.errors import HistnormError
from histnorm.files import short_hash
from histnorm.review.inputs import Input, Inputs
from histnorm.review.project import Project


@dataclass(frozen=True)
class ModelOptions:
    """`name` is a file, the name of a ready-made model, or a language code."""

    name: Path
    rules: Path | None = None
    keep_abbreviations: bool = False

    @classmethod
    def recall(
        cls, project: Project, name: Path | None, rules: Path | None, keep_abbreviations: bool
    ) -> "ModelOptions":
        """What the command leaves out is as it was before."""
        if not (name or project.recall("model")):
            _refuse_unknown(project)
        if not rules and project.recall("rules"):
            rules = _find(project.recall("rules"), project)
        return cls(
            name=name or _find(project.recall("model"), project),
            rules=rules,
            keep_abbreviations=keep_abbreviations or project.recall("keep abbreviations", False),
        )

    def remember(self, project: Project) -> None:
        is_file = self.name.is_file()
        project.remember(
            "model", _list_ways_to(self.name, project) if is_file else [str(self.name)]
        )
        project.remember("rules", self.rules and _list_ways_to(self.rules, project))
        project.remember("keep abbreviations", self.keep_abbreviations)


@dataclass(frozen=True)
class ReviewOptions:
    model: ModelOptions
    inputs: Inputs
    editor: str

    @classmethod
    def recall(
        cls, project: Project, model: ModelOptions, given: Sequence[Input], editor: str
    ) -> "ReviewOptions":
        """What the command leaves out is as it was before."""
        known = _recall_inputs(project)
        if not (given or known):
            _refuse_unknown(project)
        if given:
            still_there = [entry for entry in known if entry.path.exists()]
            # A file that is named again keeps its place in the order, and takes the new options.
            by_path = {entry.path.resolve(): entry for entry in [*still_there, *given]}
            known = list(by_path.values())
        return cls(
            model=model,
            inputs=Inputs(today=given or known, known=known, project=project.folder),
            editor=editor or project.recall(_name_editor_setting(), _get_login()),
        )

    def remember(self, project: Project) -> None:
        self.model.remember(project)
        entries = [
            asdict(entry) | {"path": _list_ways_to(entry.path, project)}
            for entry in self.inputs.known
        ]
        project.remember("inputs", entries)
        project.remember(_name_editor_setting(), self.editor)


def recall_input(project: Project, path: Path) -> Input:
    """The file or folder, to be read as it was the last time."""
    by_path = {entry.path.resolve(): entry for entry in _recall_inputs(project)}
    return replace(by_path.get(path.resolve(), Input(path)), path=path)


def _recall_inputs(project: Project) -> list[Input]:
    return [
        Input(**entry | {"path": _find(entry["path"], project)})
        for entry in project.recall("inputs", [])
    ]


def _refuse_unknown(project: Project) -> NoReturn:
    raise HistnormError(
        f"{project.folder}: this project does not know its model and files yet; name them "
        "once, as in: histnorm review en-1600 play.xml --project my-edition"
    )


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
