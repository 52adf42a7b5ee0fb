"""The model's side of a review, and the process in which it works without holding up the page."""

import logging
import os
from collections.abc import Callable, Mapping
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

from histnorm.data.pairs import Sentence
from histnorm.data.tokenizer import Word
from histnorm.errors import HistnormError
from histnorm.formats.passages import Decided
from histnorm.normalizer.deciding import Policy
from histnorm.normalizer.model import Normalizer, decide
from histnorm.normalizer.train import train
from histnorm.processes import Worker
from histnorm.review.annotations import Annotation
from histnorm.review.first_model import load_first_model
from histnorm.review.index import AnnotationIndex
from histnorm.review.inputs import Input, Stamp
from histnorm.review.options import ModelOptions
from histnorm.review.recutting import recut
from histnorm.review.suggestions import CANDIDATES, Suggestions
from histnorm.review.text import ReviewText
from histnorm.review.training_pairs import collect_sentences
from histnorm.runtime import Report, silent

NICENESS = 15
WORDS_BETWEEN_REPORTS = 10_000


class ReadResult(NamedTuple):
    """`faults` say why a file could not be read, by its name."""

    text: ReviewText
    suggestions: Suggestions
    faults: dict[str, str]


class _File(NamedTuple):
    source: Input
    stamp: Stamp
    decided: list[Decided]


class Learner:
    """Each refit starts from the first model, so an annotation that is undone leaves no trace."""

    def __init__(
        self, base: Normalizer, keep_abbreviations: bool = False, report: Report = silent
    ) -> None:
        self.base = base
        self.model = base
        self.policy = Policy(alternatives=CANDIDATES - 1, keep_abbreviations=keep_abbreviations)
        self.report = report
        self._files: dict[str, _File] = {}

    def read(self, sources: Mapping[str, Input]) -> ReadResult:
        """Only a changed file is read again. One that has become unreadable stays as it was."""
        files = {}
        faults = {}
        for name, source in sources.items():
            try:
                files[name] = self._read_file(name, source)
            except HistnormError as error:
                faults[name] = str(error)
                if name in self._files:
                    files[name] = self._files[name]
        if not any(decisions for file in files.values() for _, decisions in file.decided):
            names = ", ".join(list(sources)[:3])
            raise HistnormError(next(iter(faults.values()), f"{names}: there is no word to review"))
        self._files = files
        return ReadResult(*self.cut_words({}), faults)

    def cut_words(self, fixed: Mapping[str, list[Word]]) -> tuple[ReviewText, Suggestions]:
        """As the first model does, but for the `fixed` words of each document."""
        documents = {
            name: list(recut(file.decided, fixed.get(name, [])))
            for name, file in self._files.items()
        }
        self._text = ReviewText(documents)
        self._first = Suggestions(self._text, chain.from_iterable(documents.values()))
        return self._text, self._first

    def relearn(self, annotations: list[Annotation]) -> Suggestions:
        index = AnnotationIndex(self._text, annotations)
        return self.learn(collect_sentences(index))

    def learn(self, sentences: list[Sentence]) -> Suggestions:
        if not sentences:
            self.model = self.base
            return self._first
        self.model = train(sentences, base=self.base, estimate=False)
        passages = (passage for file in self._files.values() for passage, _ in file.decided)
        return Suggestions(self._text, decide(self.model, passages, self.policy), self._first)

    def save(self, path: Path) -> None:
        self.model.save(path)

    def _read_file(self, name: str, source: Input) -> _File:
        stamp = source.stamp()
        earlier = self._files.get(name)
        if earlier and earlier.source == source and earlier.stamp == stamp:
            return earlier
        self.report(f"reading {name}")
        decided = []
        words = 0
        with source.open() as document:
            for passage, decisions in decide(self.base, document.passages(), self.policy):
                decided.append((passage, decisions))
                words += len(decisions)
                if words % WORDS_BETWEEN_REPORTS < len(decisions):
                    self.report(f"reading {name}: {words:,} words so far")
        return _File(source, stamp, decided)


class LearnerProcess:
    """A `Learner` at low priority, in a worker process."""

    def __init__(self, model: ModelOptions, files: list[Input]) -> None:
        self._worker = Worker(_LearnerHost(model, files).answer)

    def call(self, method: Callable[..., Any], *arguments: Any, report: Report = silent) -> Any:
        try:
            result = self._worker.call((method, arguments), report)
        except (EOFError, OSError) as error:
            raise HistnormError("the model's process has ended; start the review again") from error
        if isinstance(result, HistnormError):
            raise result
        return result

    def close(self) -> None:
        self._worker.close()


class _LearnerHost:
    """The worker's side. It loads the model when it is first called."""

    def __init__(self, model: ModelOptions, files: list[Input]) -> None:
        self.model = model
        self.files = files
        self.learner: Learner | None = None

    def answer(self, call: tuple[Callable[..., Any], tuple[Any, ...]], report: Report) -> Any:
        method, arguments = call
        logging.basicConfig(format="warning: %(message)s")
        try:
            if not self.learner:
                base = load_first_model(self.model, self.files, report)
                self.learner = Learner(base, self.model.keep_abbreviations, report)
            return method(self.learner, *arguments)
        except (HistnormError, OSError) as error:
            return HistnormError(str(error))
        finally:
            logging.disable()  # each refit would repeat the warnings of the first reading
            if hasattr(os, "setpriority"):
                os.setpriority(os.PRIO_PROCESS, 0, max(NICENESS, os.nice(0)))
