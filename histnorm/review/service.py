"""A session with its learner: it refits when annotations come, and reads files that change."""

import logging
import threading
import time
from pathlib import Path
from typing import Self

from histnorm.errors import HistnormError
from histnorm.review.inputs import FileList
from histnorm.review.learner import Learner, LearnerProcess, ReadResult
from histnorm.review.options import ReviewOptions
from histnorm.review.project import Project
from histnorm.review.session import Session
from histnorm.runtime import Report, silent

SECONDS_BETWEEN_LOOKS = 0.5
MOST_TIME_LOOKING = 0.02  # the share of it that may go into looking at the files
MAX_REST_SECONDS = 30
logger = logging.getLogger("histnorm")


class ReviewService:
    """Hold `lock` to use `session`. The learner works outside it."""

    def __init__(self, project: Project, options: ReviewOptions, report: Report) -> None:
        self.options = options
        self.lock = threading.Lock()
        self._cannot_learn = ""
        self._is_reading = False
        self._learned_revision: int | None = 0
        self._learning = threading.RLock()
        self._closed = threading.Event()
        found = options.inputs.list_files()
        self._stamp = found.stamp()
        self._learner = LearnerProcess(options.model, list(found.files.values()))
        try:
            result = self._read(found, report)
            self.session = Session(project, result.text, result.suggestions, options.editor)
            self._keep_decided_cuts()
            options.remember(project)
        except BaseException:
            self._learner.close()
            raise
        self._note_files(found, result)
        for warning in [*found.notices, *self.problems]:
            logger.warning(warning)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._closed.set()
        self._learner.close()

    @property
    def is_behind(self) -> bool:
        return self._learned_revision != self.session.history.revision

    @property
    def activity(self) -> str:
        if self._is_reading:
            return "reading the changed files…"
        return self._cannot_learn or ("learning…" if self.is_behind else "")

    def keep_up(self) -> None:
        threading.Thread(target=self._work, daemon=True).start()

    def read_changes(self) -> None:
        found = self.options.inputs.list_files()
        stamp = found.stamp()
        if stamp == self._stamp:
            return
        with self._learning:
            self._is_reading = True
            self._stamp = stamp
            try:
                result = self._read(found)
                with self.lock:
                    self.session.open(result.text, result.suggestions)
                    self._keep_decided_cuts()
                    self._learned_revision = None
                    self._note_files(found, result)
            except HistnormError as error:
                self.problems = [f"{error}; the text is shown as it was"]
            finally:
                self._is_reading = False

    def relearn(self) -> None:
        with self._learning:
            with self.lock:
                if not self.is_behind:
                    return
                revision = self.session.history.revision
                annotations = list(self.session.index.annotations.values())
            suggestions = self._learner.call(Learner.relearn, annotations)
            with self.lock:
                self.session.take_suggestions(suggestions)
                self._learned_revision = revision
                self._cannot_learn = ""

    def save_model(self, path: Path) -> None:
        """One that has learned from all annotations."""
        with self._learning:
            self.relearn()
            self._learner.call(Learner.save, path)

    def _read(self, found: FileList, report: Report = silent) -> ReadResult:
        if not found.files:
            raise HistnormError(found.faults[0])
        return self._learner.call(Learner.read, found.files, report=report)

    def _keep_decided_cuts(self) -> None:
        miscut = self.session.list_miscut()
        if miscut:
            self.session.take_text(*self._learner.call(Learner.cut_words, miscut))

    def _note_files(self, found: FileList, result: ReadResult) -> None:
        """`files` are those that can be exported."""
        self.files = {name: file for name, file in found.files.items() if name not in result.faults}
        self.problems = list(found.faults)
        for name, fault in result.faults.items():
            outcome = "shown as it was" if name in result.text.by_name else "left out"
            self.problems.append(f"{fault}; this file is {outcome}")

    def _work(self) -> None:
        """After a refit it rests for as long again, to spare a laptop's battery."""
        next_look = 0.0
        next_refit = 0.0
        failed_revision = None
        while not self._closed.wait(SECONDS_BETWEEN_LOOKS):
            started = time.monotonic()
            if started >= next_look:
                effort = time.thread_time()
                self.read_changes()
                pause = (time.thread_time() - effort) / MOST_TIME_LOOKING
                next_look = time.monotonic() + min(pause, MAX_REST_SECONDS)
            revision = self.session.history.revision
            if self.is_behind and started >= next_refit and revision != failed_revision:
                try:
                    self.relearn()
                except HistnormError as error:
                    self._cannot_learn = f"not learning: {error}"
                    failed_revision = revision
                ended = time.monotonic()
                next_refit = ended + min(ended - started, MAX_REST_SECONDS)
