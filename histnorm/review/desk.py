"""A session with its learner: it refits when verdicts come, and reads again when a file changes."""

import getpass
import threading
import time
from pathlib import Path
from typing import Self

from histnorm.errors import HistnormError
from histnorm.review.inputs import Inputs
from histnorm.review.learner import Learner, LearnerProcess
from histnorm.review.session import Session
from histnorm.review.store import Store
from histnorm.runtime import Report

SECONDS_BETWEEN_LOOKS = 0.5
MAX_REST_SECONDS = 30


class Desk:
    """Hold `lock` to use `session`. The learner works outside it."""

    def __init__(
        self, store: Store, model: Path, inputs: Inputs, editor: str, report: Report
    ) -> None:
        self.model, self.inputs, self.lock = model, inputs, threading.Lock()
        self.problem = self._cannot_learn = ""
        self._is_reading = False
        self._learner, self._learning = LearnerProcess(model, inputs), threading.RLock()
        self._closed, self._stamp = threading.Event(), inputs.stamp()
        try:
            text, suggestions = self._learner.call(Learner.read, report=report)
            self.session = Session(store, text, suggestions, editor or _login())
        except BaseException:
            self._learner.close()
            raise
        self._learned: object = (0, 0)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._closed.set()
        self._learner.close()

    @property
    def is_behind(self) -> bool:
        return self._learned != self.session.log.extent

    @property
    def activity(self) -> str:
        if self._is_reading:
            return "reading the changed file…"
        return self._cannot_learn or "learning…" * self.is_behind

    def summary(self) -> str:
        rulings = self.session.rulings
        faults = {"conflicts": rulings.conflicts(), "decisions without a place": rulings.unplaced}
        words = f"{rulings.checked.sum():,} of {(~rulings.text.locked).sum():,} words are checked"
        return "; ".join([words, *(f"{what}: {len(n):,}" for what, n in faults.items() if n)]) + "."

    def keep_up(self) -> None:
        threading.Thread(target=self._work, daemon=True).start()

    def read_changes(self) -> None:
        if self._stamp == self.inputs.stamp():
            return
        with self._learning:
            self._is_reading, self._stamp = True, self.inputs.stamp()
            try:
                text, suggestions = self._learner.call(Learner.read)
            finally:
                self._is_reading = False
            with self.lock:
                self.session.open(text, suggestions)
                self._learned, self.problem = None, ""

    def relearn(self) -> None:
        with self._learning:
            with self.lock:
                if not self.is_behind:
                    return
                extent, verdicts = self.session.log.extent, self.session.rulings.in_force()
            suggestions = self._learner.call(Learner.relearn, verdicts)
            with self.lock:
                self.session.take(suggestions)
                self._learned, self._cannot_learn = extent, ""

    def save_model(self, path: Path) -> None:
        """One that has learned from all verdicts."""
        with self._learning:
            self.relearn()
            self._learner.call(Learner.save, path)

    def _work(self) -> None:
        """After a refit it rests for as long again, to spare a laptop's battery."""
        rested, failed = 0.0, None
        while not self._closed.wait(SECONDS_BETWEEN_LOOKS):
            started, extent = time.monotonic(), self.session.log.extent
            try:
                self.read_changes()
            except HistnormError as error:
                self.problem = f"The text is shown as it was. {error}"
            if self.is_behind and started >= rested and extent != failed:
                try:
                    self.relearn()
                except HistnormError as error:
                    self._cannot_learn, failed = f"not learning: {error}", extent
                rested = time.monotonic() + min(time.monotonic() - started, MAX_REST_SECONDS)


def _login() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # a container's user may have no name
        return "editor"
