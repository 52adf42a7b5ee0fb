"""Normalizing whole files and folders."""

import logging
import shutil
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import accumulate
from pathlib import Path
from typing import Protocol

from histnorm.errors import HistnormError
from histnorm.files import Source, write_chunks
from histnorm.formats.base import Format, FormatOptions
from histnorm.formats.languages import is_other_language
from histnorm.formats.opening import open_document, readable_suffixes
from histnorm.formats.passages import Decided, Passage
from histnorm.formats.sniffing import BINARY_SUFFIXES, BY_SUFFIX
from histnorm.normalizer.deciding import Policy
from histnorm.normalizer.model import Normalizer
from histnorm.normalizer.progress import Meter, Report

STDIN = Path("-")
CHARACTERS_BETWEEN_REPORTS = 100_000
logger = logging.getLogger("histnorm")


class Recorder(Protocol):
    """Takes note of the decisions as they pass."""

    alternatives: int

    def record(self, decided: Iterable[Decided]) -> Iterator[Decided]: ...


@dataclass(frozen=True)
class FileNormalizer:
    """A model with all that the user asked for. `kind` names the format, or leaves it open."""

    model: Normalizer
    policy: Policy
    options: FormatOptions
    kind: str = ""
    encoding: str = "utf-8"
    review: Recorder | None = None

    def normalize(
        self, source: Source, suffix: str = "", on_progress: Callable[[float], None] | None = None
    ) -> Iterator[bytes]:
        """The output, piece by piece. `suffix` is that of its name."""
        options = replace(self.options, output_suffix="" if suffix == source.suffix else suffix)
        document = open_document(source, options, self.kind)
        wanted = max(options.alternatives, self.review.alternatives if self.review else 0)
        passages = _reported(document, on_progress) if on_progress else document.passages()
        decided = self.model.decide(passages, replace(self.policy, alternatives=wanted))
        return document.write(self.review.record(decided) if self.review else decided)

    def write_all(
        self, files: Sequence[tuple[Path, Path | None]], report: Report
    ) -> Iterator[HistnormError]:
        """Yields each file's fault, since one bad file must not hold up a folder."""
        sizes = [path.stat().st_size if path.is_file() else 0 for path, _ in files]
        meter, total = Meter(report), sum(sizes)

        def on_progress(source: Source, before: int, share: float) -> None:
            done, whole = before + share * source.size, max(total, source.size)
            meter.update(
                f"{source.name}: {done / 1e6:,.1f} of {whole / 1e6:,.1f} MB", done / (whole or 1)
            )

        for (path, target), before in zip(files, accumulate([0, *sizes]), strict=False):
            try:
                with open_source(path, self.encoding) as source:
                    suffix = target.suffix.lower() if target else ""
                    _deliver(
                        self.normalize(source, suffix, partial(on_progress, source, before)), target
                    )
            except HistnormError as error:
                yield error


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
    on_progress(1)


def _deliver(chunks: Iterable[bytes], target: Path | None) -> None:
    """Standard output too gets all or nothing."""
    if target:
        write_chunks(target, chunks)
        return
    with tempfile.TemporaryFile() as whole:
        whole.writelines(chunks)
        whole.seek(0)
        shutil.copyfileobj(whole, sys.stdout.buffer)


def destinations(inputs: list[Path], output: Path | None) -> list[tuple[Path, Path | None]]:
    """Each file to read, and where its result goes. None is standard output."""
    if len(inputs) == 1 and not inputs[0].is_dir():
        into_folder = output and output.is_dir() and inputs[0] != STDIN
        return [(inputs[0], output / inputs[0].name if output and into_folder else output)]
    if output is None or output.is_file():
        raise HistnormError("several files need a folder to go to: give it with -o")
    planned: dict[Path, Path] = {}
    for given in inputs:
        files = _files_in(given, output) if given.is_dir() else {given: Path(given.name)}
        for path, inner in files.items():
            if planned.setdefault(output / inner, path) != path:
                raise HistnormError(
                    f"{path} and {planned[output / inner]} would both become {output / inner}"
                )
    return [(source, target) for target, source in planned.items()]


def _files_in(folder: Path, output: Path) -> dict[Path, Path]:
    """Those in a format that can be read, with their paths inside the folder."""
    found = {
        path: path.relative_to(folder)
        for path in sorted(folder.rglob("*"))
        if path.is_file()
        and not any(part.startswith((".", "~$")) for part in path.relative_to(folder).parts)
        and (output.resolve() not in path.resolve().parents or output.resolve() == folder.resolve())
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
