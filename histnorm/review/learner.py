"""The model's side of a review, and the process in which it works without holding up the page."""

import logging
import multiprocessing
import os
import signal
import threading
from collections.abc import Callable
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

from histnorm.data.pairs import Sentence
from histnorm.errors import HistnormError
from histnorm.formats.passages import Decided
from histnorm.normalizer.deciding import Policy
from histnorm.normalizer.model import Normalizer, decide
from histnorm.normalizer.recipes import load
from histnorm.normalizer.training import train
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
    """A `Learner` at low priority. It ends with this process, however that ends."""

    def __init__(self, model: Path, inputs: Inputs) -> None:
        context = multiprocessing.get_context("spawn")
        self._pipe, theirs = context.Pipe()
        self._process = context.Process(target=_serve, args=(theirs, model, inputs), daemon=True)
        self._process.start()
        theirs.close()

    def call(
        self, method: Callable[..., Any], *arguments: Any, report: Report | None = None
    ) -> Any:
        try:
            self._pipe.send((method, arguments))
            while isinstance(result := self._pipe.recv(), str):
                if report:
                    report(result)
        except (EOFError, OSError) as error:
            raise HistnormError("the model's process has ended; start the review again") from error
        if isinstance(result, HistnormError):
            raise result
        return result

    def close(self) -> None:
        self._process.kill()
        self._process.join()


def _serve(pipe: Connection, model: Path, inputs: Inputs) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent
    threading.Thread(target=_end_with_parent, daemon=True).start()
    logging.basicConfig(format="warning: %(message)s")
    learner = None
    while True:
        try:
            method, arguments = pipe.recv()
        except EOFError:
            return
        try:
            learner = learner or Learner(load(model, progress=pipe.send), inputs, pipe.send)
            result = method(learner, *arguments)
        except (HistnormError, OSError) as error:
            result = HistnormError(str(error))
        pipe.send(result)
        logging.disable()  # each refit would repeat the warnings of the first reading
        if hasattr(os, "setpriority"):
            os.setpriority(os.PRIO_PROCESS, 0, max(NICENESS, os.nice(0)))


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
