"""Progress with a total and the time left."""

import time
from collections.abc import Sequence
from pathlib import Path

from histnorm.data.downloads import DataFile
from histnorm.runtime import Report


class Meter:
    """The pace is taken from the first report on, since starting up is no guide to the rest."""

    def __init__(self, report: Report) -> None:
        self.report = report
        self._first: tuple[float, float] | None = None

    def update(self, message: str, share_done: float) -> None:
        now = time.monotonic()
        if self._first is None:
            self._first = (now, share_done)
        started, share_then = self._first
        if share_then < share_done < 1:
            seconds = (now - started) * (1 - share_done) / (share_done - share_then)
            left = f"{seconds:.0f} s" if seconds < 120 else f"{seconds / 60:.0f} min"
            message += f", about {left} left"
        self.report(message)


def download(files: Sequence[DataFile], what: str, report: Report) -> list[Path]:
    meter = Meter(report)
    paths = []
    for done, file in enumerate(files):
        meter.update(f"fetching {what}, {done + 1} of {len(files)}", done / len(files))
        paths.append(file.fetch())
    return paths
