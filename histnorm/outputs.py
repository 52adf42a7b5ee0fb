"""The one rule for replacing files: what a person wrote is never overwritten.

A file that histnorm did not write, or that was changed since, is replaced only if the user named
that very file with -o and it is no input.
"""

import errno
import hashlib
import os
import sqlite3
import stat
import sys
from collections.abc import Callable, Iterable, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from histnorm.errors import HistnormError
from histnorm.files import cache_folder, checksum, checksum_stream, copy_to, spool

STDIN = Path("-")
MOST_NAMED = 10  # files in one message
# A row for each place that was written. The place is a hash, since a cache may be shared.
RECORD_FORMAT = 1
SCHEMA = """
PRAGMA synchronous = OFF;
CREATE TABLE IF NOT EXISTS written (place PRIMARY KEY, checksum, modified, origin);
CREATE INDEX IF NOT EXISTS by_checksum ON written (checksum);
"""


@dataclass(frozen=True)
class Outputs:
    """Writes a command's files. `named` is the one that the user gave with -o."""

    named: Path | None = None

    def may_replace(self, path: Path) -> bool:
        if not os.path.isfile(path):  # nothing there, or a device or pipe
            return True
        return path == self.named or find_origin(path) is not None

    def write(self, path: Path, chunks: Iterable[bytes], origin: str = "") -> bool:
        """False if another file stands there and was kept. `origin` is for `find_origin`."""
        with spool(chunks, path) as content:
            # Asked last, as a person may save the file while its successor is being made.
            if self.save(path, lambda target: copy_to(target, content), origin):
                return True
            if checksum_stream(content) != checksum(path):
                return False
        # It is what histnorm writes, so a lost record is made again. A correction stays one.
        if not _query("SELECT 1 FROM written WHERE place = ?", [_hash_place(path)]):
            _record(path, origin)
        return True

    def save(self, path: Path, write_to: Callable[[Path], None], origin: str = "") -> bool:
        """Like `write`, for what writes its own file."""
        if not self.may_replace(path):
            return False
        refuse_read_only(path)
        write_to(path)
        if path.is_file():
            _record(path, origin)
        return True


def find_origin(path: Path) -> str | None:
    """What the file was made from, or None unless it is on record and unchanged.

    A file that was moved is known by its content and its time of modification.
    """
    with suppress(HistnormError, OSError):
        if path.is_file():
            rows = _query(
                "SELECT origin FROM written WHERE checksum = ? AND (place = ? OR modified = ?)",
                [checksum(path), _hash_place(path), path.stat().st_mtime_ns],
            )
            return rows[0][0] if rows else None
    return None


def refuse_overwriting(read: Iterable[Path | None], written: Iterable[Path | None]) -> None:
    """Before any work: no output may be an input, another output or a folder."""
    taken = {_identify(path) for path in read if path}
    for path in filter(None, written):
        if os.path.isdir(path):
            raise HistnormError(f"{path}: a folder, where a file is to be written")
        identity = _identify(path)
        if identity and identity in taken:
            raise HistnormError(
                f"{path}: this command also reads or writes it; choose another name"
            )
        taken.add(identity)


def refuse_read_only(path: Path) -> None:
    """Renaming a new file over it would succeed, but its owner has said no."""
    if os.path.isfile(path) and not os.access(path, os.W_OK):
        raise PermissionError(errno.EACCES, os.strerror(errno.EACCES), str(path))


def describe_kept(kept: Sequence[Path]) -> list[str]:
    notices = [
        f"{path}: kept, as it was changed by hand or histnorm has no record of writing it; "
        "move it away to get a new one"
        for path in kept[:MOST_NAMED]
    ]
    if len(kept) > MOST_NAMED:
        notices.append(f"and {len(kept) - MOST_NAMED:,} more files were kept")
    return notices


def _identify(path: Path) -> object:
    """The same for all names of a file. None for a device or pipe, which holds nothing to lose."""
    try:
        status = os.fstat(sys.stdin.fileno()) if path == STDIN else path.stat()
    except (OSError, ValueError):
        return os.path.realpath(path)
    return (status.st_dev, status.st_ino) if stat.S_ISREG(status.st_mode) else None


def _record(path: Path, origin: str) -> None:
    row = [_hash_place(path), checksum(path), path.stat().st_mtime_ns, origin]
    _query("INSERT OR REPLACE INTO written VALUES (?, ?, ?, ?)", row)


def _hash_place(path: Path) -> str:
    return hashlib.sha256(os.fsencode(path.resolve())).hexdigest()


def _query(statement: str, values: Sequence[object]) -> list[Any]:
    """The record lies in the cache, so that an output folder holds nothing but results.

    If it is gone or cannot be used, no file counts as histnorm's, which is safe.
    """
    user = os.getuid() if hasattr(os, "getuid") else "user"
    path = cache_folder() / f"written-{RECORD_FORMAT}-{user}.sqlite"
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with closing(sqlite3.connect(path, isolation_level=None)) as database:
            database.executescript(SCHEMA)
            return database.execute(statement, values).fetchall()
    except (sqlite3.OperationalError, OSError):
        return []
    except sqlite3.DatabaseError:  # damaged, so it starts anew
        with suppress(OSError):
            path.unlink()
        return []
