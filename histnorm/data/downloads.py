"""Finding a data file: on disk, in a mirror, or by a checksummed download."""

import logging
import os
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from urllib.parse import unquote

from histnorm.errors import HistnormError
from histnorm.files import CHUNK_BYTES, cache_folder, checksum, read_lines, short_hash, write_chunks

HOST = "https://raw.githubusercontent.com/"
PINNED = "pinned:"
TIMEOUT_SECONDS = 30
TOO_MANY_REQUESTS = 429
PASSING_FAULTS = (408, TOO_MANY_REQUESTS, 500, 502, 503, 504)
RETRIES = 5
RETRIES_WITHOUT_ANSWER = 3  # fewer, so that a machine without internet is soon told
BACKOFF_SECONDS = 0.5  # doubles with each attempt
LONGEST_PAUSE_SECONDS = 10  # if a server asks for more, the user is soon told to wait


class UnreachableError(HistnormError):
    """The file may be fine, but cannot be had from here."""


class RateLimitError(HistnormError):
    """The file can be had later, so nothing should make do without it."""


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
        location = self.location
        mirror = os.environ.get("HISTNORM_MIRROR", "")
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
        import pooch
        import requests

        name = f"{short_hash(self.location)}-{self.location.split('?')[0].rsplit('/', 1)[-1]}"
        path = cache_folder() / name
        pooch.get_logger().setLevel(logging.WARNING)
        # pooch repeats a transfer that broke off or arrived damaged.
        downloads = pooch.Pooch(
            path.parent, "", {name: self.sha256 or None}, {name: url}, retry_if_failed=1
        )
        try:
            if path.exists() and not (os.access(path, os.R_OK) and path.stat().st_size):
                path.unlink()
            downloads.fetch(name, downloader=_transfer)
        except requests.RequestException as error:
            raise _explain_no_answer(url, error) from error
        except ValueError as error:
            raise HistnormError(
                f"{url}: wrong checksum; the download is damaged or has changed"
            ) from error
        except OSError as error:
            raise HistnormError(
                f"{path}: cannot write to the download cache ({error.strerror or 'no permission'})"
                "; set HISTNORM_CACHE to another folder"
            ) from error
        return path


def _transfer(url: str, scratch: str, _: object) -> None:
    """A downloader for pooch, with urllib3's retries."""
    import requests
    from urllib3 import Retry

    retry = Retry(
        total=RETRIES,
        connect=RETRIES_WITHOUT_ANSWER,
        read=RETRIES_WITHOUT_ANSWER,
        other=RETRIES_WITHOUT_ANSWER,
        status_forcelist=PASSING_FAULTS,
        backoff_factor=BACKOFF_SECONDS,
        retry_after_max=LONGEST_PAUSE_SECONDS,
        raise_on_status=False,
    )
    # pooch's scratch file is private and would survive a kill. Ours is neither.
    Path(scratch).unlink()
    with requests.Session() as session:
        for scheme in ("http://", "https://"):
            session.mount(scheme, requests.adapters.HTTPAdapter(max_retries=retry))
        try:
            response = session.get(url, stream=True, timeout=TIMEOUT_SECONDS)
        except requests.RequestException as error:
            raise _explain_no_answer(url, error) from error
        with response:
            if not response.ok:
                raise _explain_refusal(url, response.status_code)
            write_chunks(Path(scratch), response.iter_content(CHUNK_BYTES))


def _explain_refusal(url: str, status: int) -> HistnormError:
    if status == TOO_MANY_REQUESTS:
        return RateLimitError(
            f"{url}: the server limits downloads (HTTP 429); wait a while and repeat the command. "
            "Finished files are kept"
        )
    if status in PASSING_FAULTS:
        advice = "try again later. Finished files are kept"
    else:
        advice = "HISTNORM_MIRROR can name a copy of the data"
    return UnreachableError(f"{url}: download failed (HTTP {status}); {advice}")


def _explain_no_answer(url: str, error: Exception) -> UnreachableError:
    return UnreachableError(
        f"{url}: download failed ({type(error).__name__}); without internet, set HISTNORM_MIRROR"
    )


@cache
def pinned_files() -> dict[str, DataFile]:
    rows = (line.split("\t") for line in read_lines(Path(__file__).with_name("pinned.tsv"))[1:])
    return {PINNED + name: DataFile(HOST + path, sha256) for name, sha256, path in rows}
