"""The files under review. They are only ever read."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from histnorm.errors import HistnormError
from histnorm.files import Source
from histnorm.formats.base import Format, FormatOptions
from histnorm.formats.opening import open_document
from histnorm.normalizer.folders import named_files


@dataclass(frozen=True)
class Inputs:
    """`files` are by their names in the project, which are the same on a colleague's machine."""

    files: dict[str, Path]
    kind: str = ""
    encoding: str = "utf-8"
    options: FormatOptions = field(default_factory=FormatOptions)

    @contextmanager
    def opened(self, name: str) -> Iterator[Format]:
        with Source(self.files[name], self.encoding) as source:
            yield open_document(source, self.options, self.kind)

    def stamp(self) -> list[tuple[int, int] | None]:
        """It changes when a file does."""
        return list(map(_stamp, self.files.values()))


def files_of(inputs: list[Path], exported: Path) -> dict[str, Path]:
    """In a folder, what was `exported` is passed over."""
    for path in inputs:
        if not (path.is_file() or path.is_dir()):
            raise HistnormError(f"{path}: no such file or folder")
    return {name.as_posix(): path for name, path in named_files(inputs, exported).items()}


def _stamp(path: Path) -> tuple[int, int] | None:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size
