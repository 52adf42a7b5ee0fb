"""Normalizing whole files and folders."""

import logging
import shutil
import sys
import tempfile
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Protocol

from histnorm.errors import HistnormError
from histnorm.files import Source, checksum, short_hash, write_chunks
from histnorm.formats.base import Format, FormatOptions
from histnorm.formats.exports import export, output_named
from histnorm.formats.languages import is_other_language
from histnorm.formats.opening import open_document, readable_suffixes
from histnorm.formats.passages import Decided, Passage
from histnorm.formats.sniffing import BINARY_SUFFIXES, BY_SUFFIX
from histnorm.normalizer.deciding import Policy
from histnorm.normalizer.model import Normalizer, decide, file_of
from histnorm.normalizer.progress import Meter
from histnorm.runtime import Report, silent
from histnorm.version import __version__

STDIN = Path("-")
CHARACTERS_BETWEEN_REPORTS = 100_000
COMPANIONS = ("mets.xml", "metadata.xml")  # OCR programs put these beside their pages
logger = logging.getLogger("histnorm")


class Recorder(Protocol):
    """Takes note of the decisions as they pass."""

    alternatives: int

    def record(self, decided: Iterable[Decided]) -> Iterator[Decided]: ...


@dataclass(frozen=True)
class FileNormalizer:
    """A model with all that the user asked for. `kind` names the format, or leaves it open.

    `to` names a general output. By default a file is written in its own format.
    """

    model: Normalizer
    policy: Policy
    options: FormatOptions
    kind: str = ""
    encoding: str = "utf-8"
    review: Recorder | None = None
    to: str = ""

    def normalize(
        self, source: Source, suffix: str = "", on_progress: Callable[[float], None] | None = None
    ) -> Iterator[bytes]:
        """The output, piece by piece. `suffix` is that of its name."""
        same = suffix == source.suffix and not self.to
        options = replace(self.options, output_suffix="" if same else suffix)
        document = open_document(source, options, self.kind)
        wanted = max(options.alternatives, self.review.alternatives if self.review else 0)
        passages = _reported(document, on_progress) if on_progress else document.passages()
        decided = decide(self.model, passages, replace(self.policy, alternatives=wanted))
        return export(document, self.review.record(decided) if self.review else decided, self.to)

    def write(self, path: Path, target: Path | None, report: Report | None = None) -> None:
        """One file, wholly or not at all. None is standard output."""
        with open_source(path, self.encoding) as source:
            meter, size = Meter(report or silent), source.size / 1e6

            def on_progress(share: float) -> None:
                meter.update(f"{source.name}: {share * size:,.1f} of {size:,.1f} MB", share)

            suffix = target.suffix.lower() if target else ""
            _deliver(self.normalize(source, suffix, on_progress if report else None), target)

    def signature(self) -> str:
        """Stands for all that decides an output besides the input, or is "" if nothing can."""
        if self.review or not (file := file_of(self.model)):
            return ""
        asked = [asdict(self.policy), asdict(self.options), self.kind, self.encoding, self.to]
        return short_hash([__version__, checksum(file), asked])


def open_source(path: Path, encoding: str) -> Source:
    return Source(sys.stdin.buffer, encoding, "stdin") if path == STDIN else Source(path, encoding)


def reading_text(path: Path, encoding: str, language: str) -> str:
    """A file's text in any format, without what is marked to be left alone."""
    parts = []
    with open_source(path, encoding) as source:
        for passage in open_document(source, FormatOptions()).passages():
            own = language or passage.language
            for segment in passage.segments[passage.own.start : passage.own.stop]:
                apart = is_other_language(segment.language, own)
                parts.append(" " if apart else segment.text + segment.space)
            parts.append("" if passage.goes_on else "\n\n")
    return "".join(parts)


def _reported(document: Format, on_progress: Callable[[float], None]) -> Iterator[Passage]:
    unreported = 0
    for passage in document.passages():
        yield passage
        if (unreported := unreported + len(passage.text) + 1) > CHARACTERS_BETWEEN_REPORTS:
            on_progress(min(1, document.share_read()))
            unreported = 0


def _deliver(chunks: Iterable[bytes], target: Path | None) -> None:
    """Standard output too gets all or nothing."""
    if target:
        write_chunks(target, chunks)
        return
    with tempfile.TemporaryFile() as whole:
        whole.writelines(chunks)
        whole.seek(0)
        shutil.copyfileobj(whole, sys.stdout.buffer)


def destinations(
    inputs: list[Path], output: Path | None, to: str = ""
) -> list[tuple[Path, Path | None]]:
    """Each file to read, and where its result goes. None is standard output."""
    suffix = output_named(to).suffixes[0] if to else ""
    one = len(inputs) == 1 and not inputs[0].is_dir()
    if one and (inputs[0] == STDIN or not (output and output.is_dir())):
        return [(inputs[0], output)]
    if output is None or output.is_file():
        raise HistnormError("several files need a folder to go to: give it with -o")
    return [(path, output / name) for name, path in named_files(inputs, output, suffix).items()]


def named_files(
    inputs: Iterable[Path], output: Path | None = None, suffix: str = ""
) -> dict[Path, Path]:
    """The files among the inputs and in their folders, by the names that they get in `output`.

    A new `suffix` replaces the old one, or follows it where two names would become the same.
    """
    named: dict[Path, Path] = {}
    for given in inputs:
        files = _files_in(given, output) if given.is_dir() else {given: Path(given.name)}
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


def _files_in(folder: Path, output: Path | None) -> dict[Path, Path]:
    """Those in a format that can be read, with their paths inside the folder."""
    skipped = output.resolve() if output and folder.resolve() in output.resolve().parents else None
    found = {
        path: path.relative_to(folder)
        for path in sorted(folder.rglob("*"))
        if path.is_file()
        and not any(part.startswith((".", "~$")) for part in path.relative_to(folder).parts)
        and path.name.lower() not in COMPANIONS
        and skipped not in path.resolve().parents
    }
    suffixes = readable_suffixes()
    files = {path: inner for path, inner in found.items() if path.suffix.lower() in suffixes}
    if not files:
        raise HistnormError(f"{folder}: no file in it ends in {', '.join(suffixes)}")
    documents = (*BY_SUFFIX, *BINARY_SUFFIXES)
    if passed := [path for path in found if path not in files and path.suffix.lower() in documents]:
        logger.warning(
            f"{folder}: passed over, as in a format that cannot be read: "
            f"{len(passed):,} files, such as {passed[0].name}"
        )
    return files


def refuse_overwriting(read: Iterable[Path | None], written: Iterable[Path | None]) -> None:
    taken = {_identity(path) for path in read if path}
    for path in filter(None, written):
        if path.is_dir():
            raise HistnormError(f"{path}: a folder, where a file is to be written")
        if _identity(path) in taken:
            raise HistnormError(
                f"{path}: this command also reads or writes it; choose another name"
            )
        taken.add(_identity(path))


def _identity(path: Path) -> object:
    return (path.stat().st_dev, path.stat().st_ino) if path.exists() else path.resolve()
