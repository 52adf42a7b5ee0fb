"""Finding a data file: on disk, in a mirror, or by a checksummed download."""

import os
import time
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from itertools import count
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from histnorm.errors import HistnormError
from histnorm.files import CHUNK_BYTES, atomic, checksum, read_lines, short_hash

HOST = "https://raw.githubusercontent.com/"
PINNED = "pinned:"
TIMEOUT_SECONDS = 30
PASSING_FAULTS = (408, 429, 500, 502, 503, 504)
ATTEMPTS = 6
ATTEMPTS_WITHOUT_ANSWER = 4  # fewer, so that a machine without internet is soon told
FIRST_PAUSE_SECONDS = 0.5  # doubles with each attempt
LONGEST_PAUSE_SECONDS = 120  # a server that asks for more counts as unreachable


class UnreachableError(HistnormError):
    """The file may be fine, but cannot be had from here."""


@dataclass(frozen=True)
class DataFile:
    """Where a file is, and what it must hold."""

    location: str  # a path or a URL
    sha256: str = ""

    @classmethod
    def named(cls, name: str, sha256: str = "") -> "DataFile":
        if not name.startswith(PINNED):
            return cls(name, sha256.lower())
        if name not in pinned_files():
            raise ValueError(f"'{name}' is not one of the pinned files")
        return pinned_files()[name]

    @property
    def remote(self) -> bool:
        return self.location.startswith(("http://", "https://"))

    def fingerprint(self) -> str:
        """Stands for the content without downloading it."""
        if self.remote:
            return self.sha256 or self.location
        return checksum(Path(self.location).expanduser())

    def fetch(self) -> Path:
        location, mirror = self.location, os.environ.get("HISTNORM_MIRROR", "")
        if mirror and location.startswith(HOST):
            location = f"{mirror.rstrip('/')}/{location.removeprefix(HOST)}"
        if DataFile(location).remote:
            return self._download(location)
        path = Path(unquote(location) if self.remote else location).expanduser()
        if self.remote and not path.is_file():
            raise UnreachableError(f"{path}: not in the mirror that HISTNORM_MIRROR names")
        if self.sha256 and checksum(path) != self.sha256:
            raise HistnormError(f"{path}: wrong checksum; the file is damaged or has changed")
        return path

    def _download(self, url: str) -> Path:
        """From the cache, where a file that is damaged or cannot be read is replaced."""
        name = f"{short_hash(self.location)}-{self.location.split('?')[0].rsplit('/', 1)[-1]}"
        path = cache_folder() / name
        if self._is_whole(path):
            return path
        try:
            with atomic(path) as scratch:
                _retrieve(url, scratch)
                if self.sha256 and not self._is_whole(scratch):
                    raise HistnormError(
                        f"{url}: wrong checksum; the download is damaged or has changed"
                    )
        except OSError as error:
            raise HistnormError(
                f"{path}: cannot write to the download cache ({error.strerror}); "
                "set HISTNORM_CACHE to another folder"
            ) from error
        return path

    def _is_whole(self, path: Path) -> bool:
        if not (path.is_file() and os.access(path, os.R_OK)):
            return False
        return checksum(path) == self.sha256 if self.sha256 else path.stat().st_size > 0


def cache_folder() -> Path:
    from pooch import os_cache

    return Path(os.environ.get("HISTNORM_CACHE") or os_cache("histnorm")).expanduser()


def _retrieve(url: str, path: Path) -> None:
    import requests

    for attempt in count(1):
        try:
            with requests.get(url, stream=True, timeout=TIMEOUT_SECONDS) as response:
                response.raise_for_status()
                with path.open("wb") as file:
                    file.writelines(response.iter_content(CHUNK_BYTES))
            return
        except requests.RequestException as error:
            if (pause := _pause(error.response, attempt)) is None:
                status = getattr(error.response, "status_code", None)
                cause = f"HTTP {status}" if status else type(error).__name__
                raise UnreachableError(
                    f"{url}: download failed ({cause}); without internet, set HISTNORM_MIRROR"
                ) from error
        time.sleep(pause)


def _pause(response: Any, attempt: int) -> float | None:
    """Seconds to wait before the next attempt, or None to give up."""
    from urllib3 import Retry
    from urllib3.exceptions import InvalidHeader

    pause = FIRST_PAUSE_SECONDS * 2 ** (attempt - 1)
    if response is None:
        return pause if attempt < ATTEMPTS_WITHOUT_ANSWER else None
    with suppress(InvalidHeader):
        pause = max(pause, Retry().parse_retry_after(response.headers.get("Retry-After", "0")))
    passing = response.status_code in PASSING_FAULTS
    return pause if passing and attempt < ATTEMPTS and pause <= LONGEST_PAUSE_SECONDS else None


@cache
def pinned_files() -> dict[str, DataFile]:
    rows = (line.split("\t") for line in read_lines(Path(__file__).with_name("pinned.tsv"))[1:])
    return {PINNED + name: DataFile(HOST + path, sha256) for name, sha256, path in rows}
