"""Messages and progress, which go to standard error."""

import logging
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from rich.console import Console
from rich.text import Text

from histnorm.outputs import describe_kept

SECONDS_BETWEEN_LINES = 5


class _Warnings(logging.Handler):
    """Each is shown once, although a command may read a file several times."""

    def __init__(self) -> None:
        super().__init__()
        self.shown: set[str] = set()

    def emit(self, record: logging.LogRecord) -> None:
        message = record.getMessage()
        if message not in self.shown:
            self.shown.add(message)
            print(f"warning: {message}", file=sys.stderr)


def tell_of_kept(kept: Sequence[Path]) -> None:
    for notice in describe_kept(kept):
        print(f"warning: {notice}", file=sys.stderr)


@contextmanager
def progress() -> Iterator[Callable[[str], None]]:
    """A spinner on a terminal; in a log, a line now and then."""
    logging.getLogger("histnorm").handlers = [_Warnings()]
    console = Console(stderr=True)
    last = time.monotonic()

    def line(message: str) -> None:
        nonlocal last
        if time.monotonic() - last >= SECONDS_BETWEEN_LINES:
            last = time.monotonic()
            print(message, file=sys.stderr)

    if sys.stderr.isatty():
        with console.status("starting") as status:
            yield lambda message: status.update(Text(message))
    else:
        yield line
