"""Which files a command reads, and where their results go."""

import logging
import os
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

from histnorm.errors import HistnormError
from histnorm.formats.exports import get_output
from histnorm.formats.opening import list_readable_suffixes
from histnorm.outputs import MOST_NAMED, STDIN

COMPANIONS = ("mets.xml", "metadata.xml")  # OCR programs put these beside their pages
HIDDEN = (".", "~$")  # the second starts the name of an Office program's lock
PROJECT_FILE = "decisions.sqlite"  # it marks the folder of a review project
PROJECT_EXPORT = "export"
logger = logging.getLogger("histnorm")


def destinations(
    inputs: list[Path], output: Path | None, to: str = "", is_folder: bool = False
) -> list[tuple[Path, Path | None]]:
    """Each file to read, and where its result goes. None is standard output.

    `is_folder` says that the output is meant as a folder, even if there is none yet.
    """
    suffix = get_output(to).suffixes[0] if to else ""
    is_folder = is_folder or bool(output and output.is_dir())
    if len(inputs) == 1 and not inputs[0].is_dir() and not is_folder:
        return [(inputs[0], output)]
    if output is None:
        raise HistnormError("several files need a folder to go to: give it with -o")
    if output.is_file():
        raise HistnormError(f"{output}: a file, where a folder is needed")
    if STDIN in inputs:
        raise HistnormError(f"{output}: a folder, but standard input has no name to go by in it")
    return [(path, output / name) for name, path in named_files(inputs, output, suffix).items()]


def named_files(
    inputs: Iterable[Path], output: Path | None = None, suffix: str = ""
) -> dict[Path, Path]:
    """The files among the inputs and in their folders, by the names that they get in `output`.

    A new `suffix` replaces the old one, or follows it where two names would become the same.
    """
    named: dict[Path, Path] = {}
    for given in inputs:
        files = _names_in(given, output) if given.is_dir() else {given: Path(given.name)}
        for path, name in files.items():
            if named.setdefault(name, path) != path:
                raise HistnormError(f"{path} and {named[name]} would both become {name}")
    return with_suffix(named, suffix)


def with_suffix(named: dict[Path, Path], suffix: str) -> dict[Path, Path]:
    if not suffix:
        return named
    stems = Counter(name.with_suffix("") for name in named)
    stems.update(named.keys())
    return {
        name.with_suffix(name.suffix * (stems[name.with_suffix("")] > 1) + suffix): path
        for name, path in named.items()
    }


def files_in(folder: Path, output: Path | None) -> tuple[list[Path], list[str]]:
    """Those in a format that can be read, and notices that name the rest."""
    files = []
    passed_over: dict[str, list[Path]] = defaultdict(list)
    for path, obstacle in _walk(folder, output.resolve() if output else None, []):
        if obstacle:
            passed_over[obstacle].append(path.relative_to(folder))
        else:
            files.append(path)
    if not files:
        raise HistnormError(
            f"{folder}: no file in it ends in {', '.join(list_readable_suffixes())}"
        )
    return files, [
        f"{folder}: passed over {obstacle}: {_listed(paths)}"
        for obstacle, paths in passed_over.items()
    ]


def _names_in(folder: Path, output: Path | None) -> dict[Path, Path]:
    files, notices = files_in(folder, output)
    for notice in notices:
        logger.warning(notice)
    return {path: path.relative_to(folder) for path in files}


def _walk(folder: Path, output: Path | None, above: list[Path]) -> Iterator[tuple[Path, str]]:
    """Each path, with why it cannot be read or else "". `above` are the folders that led here."""
    above = [*above, folder.resolve()]
    suffixes = list_readable_suffixes()
    no_sources = [*COMPANIONS]
    if os.path.isfile(folder / PROJECT_FILE):
        no_sources += [PROJECT_FILE, PROJECT_EXPORT]
    for path in sorted(folder.iterdir()):
        if path.name.startswith(HIDDEN) or path.name.lower() in no_sources:
            continue
        if os.path.isfile(path):
            known = path.suffix.lower() in suffixes
            yield path, "" if known else "files without a known suffix (give them as inputs)"
        elif not os.path.isdir(path):
            yield path, "broken links and special files"
        elif path.resolve() == output:
            continue
        elif os.path.isfile(path / PROJECT_FILE):
            yield path, "review projects"
        elif any(earlier.is_relative_to(path.resolve()) for earlier in above):
            yield path, "links that lead in a circle"
        elif not os.access(path, os.R_OK | os.X_OK):
            yield path, "folders that may not be read"
        else:
            yield from _walk(path, output, above)


def _listed(paths: list[Path]) -> str:
    """Those of a rare suffix first, so that a thousand scans do not hide one letter."""
    counts = Counter(path.suffix.lower() for path in paths)
    rare_first = sorted(paths, key=lambda path: counts[path.suffix.lower()])
    names = ", ".join(map(str, rare_first[:MOST_NAMED]))
    rest = Counter(path.suffix.lower() or "without a suffix" for path in rare_first[MOST_NAMED:])
    kinds = ", ".join(f"{count:,} {suffix}" for suffix, count in rest.most_common(MOST_NAMED))
    return f"{names}, and {rest.total():,} more ({kinds})" if rest else names
