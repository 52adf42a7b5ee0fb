"""The files under review. They are only ever read."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from histnorm.errors import HistnormError
from histnorm.files import InputFile
from histnorm.formats.base import Format, FormatOptions
from histnorm.formats.opening import open_document
from histnorm.normalizer.folders import files_in

Stamp = tuple[int, int] | None


@dataclass(frozen=True)
class Input:
    """A file or folder, and how it is read. `kind` is the name of its format."""

    path: Path
    kind: str = ""
    encoding: str = "utf-8"
    column: str = ""
    key: str = "ModernForm"
    skip: str = ""
    only: str = ""
    ignore_language_tags: bool = False

    def options(self) -> FormatOptions:
        return FormatOptions(
            column=self.column,
            key=self.key,
            skip=self.skip,
            only=self.only,
            ignore_language_tags=self.ignore_language_tags,
            marks_checked=True,
        )

    @contextmanager
    def open(self) -> Iterator[Format]:
        with InputFile(self.path, self.encoding) as source:
            yield open_document(source, self.options(), self.kind)

    def stamp(self) -> Stamp:
        """It changes when the file does."""
        try:
            status = self.path.stat()
        except OSError:
            return None
        return status.st_mtime_ns, status.st_size


class FileList(NamedTuple):
    """`files` are by their names in the project. `faults` are about inputs that gave none."""

    files: dict[str, Input]
    faults: list[str]
    notices: list[str]

    def stamp(self) -> list[tuple[str, Stamp]]:
        return [(name, file.stamp()) for name, file in self.files.items()]


class Inputs(NamedTuple):
    """Those that are open `today`, and all that are `known` to the project, the oldest first."""

    today: Sequence[Input]
    known: Sequence[Input]
    project: Path

    def list_files(self) -> FileList:
        """A file's name does not depend on which others are open today."""
        found = FileList({}, [], [])
        names: dict[str, str] = {}  # by the file's absolute path
        taken: set[str] = set()
        for given in self.known:
            is_open = given in self.today
            try:
                files, notices = self._find_files(given.path)
            except (HistnormError, OSError) as error:
                if is_open:
                    found.faults.append(str(error))
                continue
            if is_open:
                found.notices.extend(notices)
            for path, name in files.items():
                identity = os.path.realpath(path)
                if identity not in names:
                    names[identity] = _choose_free_name(path, name, taken)
                    taken.add(names[identity])
                if is_open:
                    found.files[names[identity]] = replace(given, path=path)
        return found

    def _find_files(self, path: Path) -> tuple[dict[Path, Path], list[str]]:
        """Each with its name inside `path`, and notices of what was passed over."""
        if path.is_file():
            return {path: Path(path.name)}, []
        if not path.is_dir():
            raise HistnormError(f"{path}: no such file or folder")
        files, notices = files_in(path, self.project)
        return {file: file.relative_to(path) for file in files}, notices


def _choose_free_name(path: Path, name: Path, taken: set[str]) -> str:
    """If vol1 has a page.xml, then that of vol2 is called vol2/page.xml."""
    folders = list(Path(os.path.normpath(path.absolute())).parts[1 : -len(name.parts)])
    while name.as_posix() in taken:
        name = (folders.pop() if folders else "other") / name
    return name.as_posix()
