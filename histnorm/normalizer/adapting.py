"""Learning from the very files that are to be normalized."""

import io
import sys
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from histnorm.errors import HistnormError
from histnorm.files import Source
from histnorm.formats.opening import open_document
from histnorm.formats.passages import Passage
from histnorm.normalizer.documents import STDIN, FileNormalizer
from histnorm.normalizer.fitting import Fitting, running_text
from histnorm.normalizer.lessons import Lessons
from histnorm.normalizer.model import parts_of
from histnorm.runtime import Report
from histnorm.systems.base import TrainingData

MOST_FILES, MOST_CHARACTERS = 200, 2_000_000  # that are read; the files share the characters


def adapted_to(worker: FileNormalizer, paths: Sequence[Path], report: Report) -> FileNormalizer:
    """A file that cannot be read is left for the normalizing to report."""
    base, sentences = parts_of(worker.model), []
    sample = paths[:: -(-len(paths) // MOST_FILES)]
    for path in sample:
        report(f"reading {path}")
        with suppress(HistnormError), _opened(path, worker.encoding) as source:
            passages = open_document(source, worker.options, worker.kind).passages()
            start = _first(passages, MOST_CHARACTERS // len(sample))
            sentences += running_text(start, base.repertoire)
    if not sentences:
        return worker
    language = base.repertoire.language
    fitting = Fitting(Lessons((), language), TrainingData([], language, [], sentences), report)
    return replace(worker, model=fitting.on_top_of(base))


def _opened(path: Path, encoding: str) -> Source:
    """Standard input is put back, to be read again."""
    if path != STDIN:
        return Source(path, encoding)
    content = sys.stdin.buffer.read()
    sys.stdin = io.TextIOWrapper(io.BytesIO(content))
    return Source(io.BytesIO(content), encoding, "stdin")


def _first(passages: Iterator[Passage], characters: int) -> Iterator[Passage]:
    for passage in passages:
        yield passage
        if (characters := characters - len(passage.text)) < 0:
            return
