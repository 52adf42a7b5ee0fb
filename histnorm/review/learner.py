"""The model's side of a review, and the process in which it works without holding up the page."""

import logging
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

from histnorm.data.pairs import Sentence
from histnorm.errors import HistnormError
from histnorm.formats.passages import Decided
from histnorm.normalizer.deciding import Policy
from histnorm.normalizer.model import Normalizer, decide
from histnorm.normalizer.recipes import load
from histnorm.normalizer.training import train
from histnorm.processes import Worker
from histnorm.review.inputs import Inputs
from histnorm.review.outliers import outliers
from histnorm.review.rulings import Rulings
from histnorm.review.text import CANDIDATES, Suggestions, Text
from histnorm.review.verdicts import Verdict
from histnorm.runtime import Report, silent

POLICY = Policy(alternatives=CANDIDATES - 1)
NICENESS = 15
WORDS_BETWEEN_REPORTS = 10_000


class Learner:
    """Each refit starts from the first model, so a verdict that is undone leaves no trace."""

    def __init__(self, base: Normalizer, inputs: Inputs, report: Report = silent) -> None:
        self.base = self.model = base
        self.inputs, self.report = inputs, report

    def read(self) -> tuple[Text, Suggestions]:
        documents, words = dict[str, list[Decided]](), 0
        for name in self.inputs.files:
            with self.inputs.opened(name) as document:
                documents[name] = []
                for passage, decisions in decide(self.base, document.passages(), POLICY):
                    documents[name].append((passage, decisions))
                    if (words := words + len(decisions)) % WORDS_BETWEEN_REPORTS < len(decisions):
                        self.report(f"reading {name}: {words:,} words so far")
        decided = [passage for document in documents.values() for passage in document]
        if not len(text := Text(documents.items())):
            raise HistnormError(f"{', '.join(list(documents)[:3])}: there is no word to review")
        self._passages = [passage for passage, _ in decided]
        self._text, self._first = text, Suggestions(text, decided)
        return self._text, self._first

    def relearn(self, verdicts: list[Verdict]) -> Suggestions:
        rulings = Rulings(self._text, verdicts)
        return self.learn(rulings.sentences(without=outliers(rulings, self._first)))

    def learn(self, sentences: list[Sentence]) -> Suggestions:
        if not sentences:
            self.model = self.base
            return self._first
        self.model = train(sentences, base=self.base, estimate=False)
        return Suggestions(self._text, decide(self.model, self._passages, POLICY), self._first)

    def save(self, path: Path) -> None:
        self.model.save(path)


class LearnerProcess:
    """A `Learner` at low priority, in a worker process."""

    def __init__(self, model: Path, inputs: Inputs) -> None:
        self._worker = Worker(_Service(model, inputs).answer)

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


class _Service:
    """The worker's side. It loads the model when it is first called."""

    def __init__(self, model: Path, inputs: Inputs) -> None:
        self.model = model
        self.inputs = inputs
        self.learner: Learner | None = None

    def answer(self, call: tuple[Callable[..., Any], tuple[Any, ...]], report: Report) -> Any:
        method, arguments = call
        logging.basicConfig(format="warning: %(message)s")
        try:
            if not self.learner:
                self.learner = Learner(load(self.model, progress=report), self.inputs, report)
            return method(self.learner, *arguments)
        except (HistnormError, OSError) as error:
            return HistnormError(str(error))
        finally:
            logging.disable()  # each refit would repeat the warnings of the first reading
            if hasattr(os, "setpriority"):
                os.setpriority(os.PRIO_PROCESS, 0, max(NICENESS, os.nice(0)))
