"""Normalizing a whole file."""

import shutil
import sys
from collections.abc import Callable, Iterable, Iterator
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Protocol

from histnorm.files import InputFile, checksum, short_hash, spool
from histnorm.formats.base import Format, FormatOptions
from histnorm.formats.exports import export
from histnorm.formats.languages import is_other_language
from histnorm.formats.opening import open_document
from histnorm.formats.passages import Decided, Passage
from histnorm.normalizer.deciding import Policy
from histnorm.normalizer.model import Normalizer, decide, file_of
from histnorm.normalizer.progress import Meter
from histnorm.outputs import STDIN, Outputs
from histnorm.runtime import Report, silent
from histnorm.version import __version__

CHARACTERS_BETWEEN_REPORTS = 100_000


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
    outputs: Outputs = field(default_factory=Outputs)

    def normalize(
        self,
        source: InputFile,
        suffix: str = "",
        on_progress: Callable[[float], None] | None = None,
    ) -> Iterator[bytes]:
        """The output, piece by piece. `suffix` is that of its name."""
        same = suffix == source.suffix and not self.to
        options = replace(self.options, output_suffix="" if same else suffix)
        document = open_document(source, options, self.kind)
        wanted = max(options.alternatives, self.review.alternatives if self.review else 0)
        passages = _report_reading(document, on_progress) if on_progress else document.passages()
        decided = decide(self.model, passages, replace(self.policy, alternatives=wanted))
        return export(document, self.review.record(decided) if self.review else decided, self.to)

    def write(
        self, path: Path, target: Path | None, report: Report | None = None, origin: str = ""
    ) -> bool:
        """One file, wholly or not at all. None is standard output. False if the target was kept."""
        with open_source(path, self.encoding) as source:
            meter = Meter(report or silent)
            size = source.size / 1e6

            def on_progress(share: float) -> None:
                meter.update(f"{source.name}: {share * size:,.1f} of {size:,.1f} MB", share)

            suffix = target.suffix.lower() if target else ""
            chunks = self.normalize(source, suffix, on_progress if report else None)
            if target:
                return self.outputs.write(target, chunks, origin)
            with spool(chunks) as whole:
                shutil.copyfileobj(whole, sys.stdout.buffer)
            return True

    def signature(self) -> str:
        """Stands for all that decides an output besides the input, or is "" if nothing can."""
        file = file_of(self.model)
        if self.review or not file:
            return ""
        asked = [asdict(self.policy), asdict(self.options), self.kind, self.encoding, self.to]
        return short_hash([__version__, checksum(file), asked])


def open_source(path: Path, encoding: str) -> InputFile:
    return (
        InputFile(sys.stdin.buffer, encoding, "stdin")
        if path == STDIN
        else InputFile(path, encoding)
    )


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


def _report_reading(document: Format, on_progress: Callable[[float], None]) -> Iterator[Passage]:
    unreported = 0
    for passage in document.passages():
        yield passage
        unreported += len(passage.text) + 1
        if unreported > CHARACTERS_BETWEEN_REPORTS:
            on_progress(min(1, document.share_read()))
            unreported = 0
