"""A project's verdicts on disk: one SQLite file, to which rows are only ever added."""

import json
import sqlite3
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Self

from filelock import FileLock, Timeout

from histnorm.errors import HistnormError
from histnorm.review.verdicts import Log, Place, Trial, Verdict

PROJECT_FORMAT = 1
FILE_NAME = "decisions.sqlite"
SCHEMA = f"""
BEGIN;
CREATE TABLE verdicts (
    number INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, act TEXT NOT NULL, time TEXT NOT NULL,
    editor TEXT NOT NULL, original TEXT NOT NULL, normalized TEXT NOT NULL,
    place TEXT, guard TEXT NOT NULL, replaces TEXT NOT NULL, trial TEXT
);
CREATE TABLE withdrawals (act TEXT PRIMARY KEY);
CREATE TABLE texts (checksum TEXT PRIMARY KEY, letters TEXT NOT NULL);
PRAGMA user_version = {PROJECT_FORMAT};
COMMIT;
"""
COLUMNS = "id, act, time, editor, original, normalized, place, guard, replaces, trial"


class Store:
    """When a method returns, its rows are on disk. `texts` keeps each version of a document, so
    that a place can be found again after the source was edited."""

    def __init__(self, folder: Path, own: bool = True) -> None:
        """The `own` project is created if need be, and locked. Another's is only read."""
        self.folder, self.path = folder, folder / FILE_NAME
        self._lock = FileLock(folder / ".lock", blocking=False, thread_local=False)
        if own:
            self._claim()
        elif not self.path.is_file():
            raise HistnormError(f"{folder}: not a review project; it has no {FILE_NAME}")
        try:
            self._connect(own)
        except HistnormError:
            self._lock.release()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._database.close()
        self._lock.release()

    def log(self) -> Log:
        with self._transaction() as database:
            rows = database.execute(f"SELECT {COLUMNS} FROM verdicts ORDER BY number")
            verdicts = list(map(_verdict, rows))
            return Log(
                verdicts, (act for (act,) in database.execute("SELECT act FROM withdrawals"))
            )

    def letters(self, checksum: str) -> str:
        with self._transaction() as database:
            query = "SELECT letters FROM texts WHERE checksum = ?"
            return (database.execute(query, [checksum]).fetchone() or [""])[0]

    def add(
        self,
        verdicts: Iterable[Verdict] = (),
        withdrawn: Iterable[str] = (),
        texts: Mapping[str, str] | None = None,
    ) -> None:
        """All or nothing. What the store already has is passed over."""
        with self._transaction() as database:
            database.executemany(
                f"INSERT OR IGNORE INTO verdicts ({COLUMNS}) VALUES ({', '.join('?' * 10)})",
                map(_row, verdicts),
            )
            database.executemany("INSERT OR IGNORE INTO withdrawals VALUES (?)", zip(withdrawn))
            database.executemany("INSERT OR IGNORE INTO texts VALUES (?, ?)", (texts or {}).items())

    def _claim(self) -> None:
        if self.folder.is_file():
            raise HistnormError(f"{self.folder}: a file, but a project is a folder")
        self.folder.mkdir(parents=True, exist_ok=True)
        try:
            self._lock.acquire()
        except Timeout as error:
            raise HistnormError(
                f"{self.folder}: already open in another histnorm review; use its page, or end it"
            ) from error

    def _connect(self, own: bool) -> None:
        try:
            self._database = sqlite3.connect(self.path, check_same_thread=False)
        except sqlite3.Error as error:
            raise HistnormError(f"{self.path}: {error}") from error
        with self._transaction() as database:
            database.execute("PRAGMA synchronous = EXTRA")
            (version,) = database.execute("PRAGMA user_version").fetchone()
            if version > PROJECT_FORMAT:
                raise HistnormError(
                    f"{self.path}: in project format {version}; upgrade histnorm to open it"
                )
            if not version and (
                not own or database.execute("SELECT 1 FROM sqlite_master").fetchall()
            ):
                raise HistnormError(f"{self.path}: not a review project")
            if not version:
                database.executescript(SCHEMA)

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        try:
            with self._database:
                yield self._database
        except (sqlite3.Error, json.JSONDecodeError) as error:
            raise HistnormError(f"{self.path}: {error}") from error


def _row(verdict: Verdict) -> tuple[Any, ...]:
    place, trial = (part and json.dumps(part._asdict()) for part in (verdict.place, verdict.trial))
    return *verdict[:6], place, verdict.guard, " ".join(verdict.replaces), trial


def _verdict(row: tuple[Any, ...]) -> Verdict:
    place, guard, replaces, trial = row[6:]
    return Verdict(*row[:6])._replace(
        place=place and Place(**json.loads(place)),
        guard=guard,
        replaces=tuple(replaces.split()),
        trial=trial and Trial(**json.loads(trial)),
    )
