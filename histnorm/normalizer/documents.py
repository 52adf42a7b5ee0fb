"""Normalizing whole files and folders."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Protocol

from histnorm.errors import HistnormError
from histnorm.formats.document import Decision, FormatOptions
from histnorm.formats.opening import SUFFIXES, open_document
from histnorm.normalizer.model import Normalizer, Policy

STDIN = Path("-")


class Recorder(Protocol):
    """Takes note of the decisions as they pass."""

    alternatives: int

    def record(
        self, sentences: list[list[str]], decisions: Iterable[Decision]
    ) -> Iterator[Decision]: ...


@dataclass(frozen=True)
class FileNormalizer:
    model: Normalizer
    policy: Policy
    options: FormatOptions
    kind: str = ""  # the format; by default, from each file's name
    review: Recorder | None = None
    report: Callable[[str], None] = lambda message: None

    def normalize(self, content: bytes, name: str) -> bytes:
        options = replace(self.options, merges=self.model._merges(self.policy))
        document, wanted = open_document(content, name, options, self.kind), options.alternatives
        policy = replace(
            self.policy, alternatives=max(wanted, self.review.alternatives if self.review else 0)
        )
        decisions = self.model._decide(document.sentences, policy)
        if self.review:
            decisions = self.review.record(document.sentences, decisions)
            decisions = (d._replace(alternatives=d.alternatives[:wanted]) for d in decisions)
        return document.render(self._counted(decisions, name, sum(map(len, document.sentences))))

    def _counted(self, decisions: Iterable[Decision], name: str, total: int) -> Iterator[Decision]:
        for number, decision in enumerate(decisions):
            if number % 20_000 == 0:
                self.report(f"{name}: {number:,} of {total:,} tokens")
            yield decision


def destinations(inputs: list[Path], output: Path | None) -> list[tuple[Path, Path | None]]:
    """Each file to read, and where its result goes. None is standard output."""
    if len(inputs) == 1 and not inputs[0].is_dir():
        into_folder = output and output.is_dir() and inputs[0] != STDIN
        return [(inputs[0], output / inputs[0].name if output and into_folder else output)]
    if output is None or output.is_file():
        raise HistnormError("several files need a folder to go to: give it with -o")
    planned: dict[Path, Path] = {}
    for given in inputs:
        found = (
            {path: path.relative_to(given) for path in sorted(given.rglob("*"))}
            if given.is_dir()
            else {}
        )
        files = {
            path: inner
            for path, inner in found.items()
            if path.is_file()
            and path.suffix.lower() in SUFFIXES
            and not any(part.startswith((".", "~$")) for part in inner.parts)
            and (
                output.resolve() not in path.resolve().parents
                or output.resolve() == given.resolve()
            )
        }
        if given.is_dir() and not files:
            raise HistnormError(f"{given}: no file in it ends in {', '.join(SUFFIXES)}")
        for path, inner in (files or {given: Path(given.name)}).items():
            if planned.setdefault(output / inner, path) != path:
                raise HistnormError(
                    f"{path} and {planned[output / inner]} would both become {output / inner}"
                )
    return [(source, target) for target, source in planned.items()]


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
