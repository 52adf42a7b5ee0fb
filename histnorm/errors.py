"""The one exception that stands for bad input."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager


class HistnormError(Exception):
    """A fault that the user can mend. The message is one line that names the file and the cause."""


@contextmanager
def exit_on_bad_input() -> Iterator[None]:
    """For entry points only: end the process with one line in place of a traceback."""
    try:
        yield
    except HistnormError as error:
        sys.exit(f"error: {error}")
    except BrokenPipeError:
        sys.exit(1)
    except OSError as error:
        sys.exit(
            f"error: {error.filename}: {error.strerror}" if error.filename else f"error: {error}"
        )


def require_positive(settings: object, *names: str) -> None:
    for name in names:
        if getattr(settings, name) <= 0:
            raise ValueError(f"{name} must be positive")
