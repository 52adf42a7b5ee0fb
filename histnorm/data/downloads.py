"""Finding a data file: on disk, in a mirror, or by a checksummed download."""

import os
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from urllib.parse import unquote

from histnorm.errors import HistnormError
from histnorm.files import checksum, read_lines, short_hash

HOST = "https://raw.githubusercontent.com/"
PINNED = "pinned:"
TIMEOUT_SECONDS = 30


class UnreachableError(HistnormError):
    """The file may be fine, but cannot be had from here."""


@dataclass(frozen=True)
class DataFile:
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
        import pooch

        pooch.get_logger().setLevel("WARNING")
        name = f"{short_hash(self.location)}-{self.location.split('?')[0].rsplit('/', 1)[-1]}"
        folder = os.environ.get("HISTNORM_CACHE") or pooch.os_cache("histnorm")
        downloader = pooch.HTTPDownloader(timeout=TIMEOUT_SECONDS)
        try:
            return Path(
                pooch.retrieve(url, self.sha256 or None, name, folder, downloader=downloader)
            )
        except OSError as error:  # which all of requests' errors are
            status = getattr(getattr(error, "response", None), "status_code", None)
            cause = f"HTTP {status}" if status else type(error).__name__
            raise UnreachableError(
                f"{url}: download failed ({cause}); without internet, set HISTNORM_MIRROR"
            ) from error
        except ValueError as error:
            raise HistnormError(
                f"{url}: wrong checksum; the download is damaged or has changed"
            ) from error


@cache
def pinned_files() -> dict[str, DataFile]:
    rows = (line.split("\t") for line in read_lines(Path(__file__).with_name("pinned.tsv"))[1:])
    return {PINNED + name: DataFile(HOST + path, sha256) for name, sha256, path in rows}
