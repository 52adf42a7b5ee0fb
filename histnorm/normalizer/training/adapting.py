"""Learning from the very files that are to be normalized."""

import io
import math
import sys
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from histnorm.errors import HistnormError
from histnorm.files import InputFile
from histnorm.formats.opening import open_document
from histnorm.formats.passages import Passage
from histnorm.normalizer.documents import FileNormalizer
from histnorm.normalizer.model import parts_of
from histnorm.normalizer.training.fitting import Trainer, cut_sentences
from histnorm.normalizer.training.pairs import TrainingPairs
from histnorm.outputs import STDIN
from histnorm.runtime import Report
from histnorm.systems.base import TrainingData

MOST_FILES = 200  # that are read
MOST_CHARACTERS = 2_000_000  # the files share them


def adapt_to(normalizer: FileNormalizer, paths: Sequence[Path], report: Report) -> FileNormalizer:
    """A file that cannot be read is left for the normalizing to report."""
    base = parts_of(normalizer.model)
    sample = paths[:: math.ceil(len(paths) / MOST_FILES)]
    sentences = []
    for path in sample:
        report(f"reading {path}")
        with suppress(HistnormError), _open_again(path, normalizer.encoding) as source:
            passages = open_document(source, normalizer.options, normalizer.kind).passages()
            start = _take_characters(passages, MOST_CHARACTERS // len(sample))
            sentences += cut_sentences(start, base.vocabulary)
    if not sentences:
        return normalizer
    language = base.vocabulary.language
    data = TrainingData([], language, unlabelled=sentences)
    trainer = Trainer(TrainingPairs((), language), data, report)
    return replace(normalizer, model=trainer.train_further(base))


def _open_again(path: Path, encoding: str) -> InputFile:
    """Standard input is put back, to be read again."""
    if path != STDIN:
        return InputFile(path, encoding)
    content = sys.stdin.buffer.read()
    sys.stdin = io.TextIOWrapper(io.BytesIO(content))
    return InputFile(io.BytesIO(content), encoding, "stdin")


def _take_characters(passages: Iterator[Passage], characters: int) -> Iterator[Passage]:
    for passage in passages:
        yield passage
        characters -= len(passage.text)
        if characters < 0:
            return
