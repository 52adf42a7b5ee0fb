"""A project on disk: one SQLite file, from which no annotation is ever deleted."""

import json
import sqlite3
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, Self

from filelock import FileLock, Timeout

from histnorm.errors import HistnormError
from histnorm.normalizer.folders import PROJECT_FILE
from histnorm.review.annotations import Annotation, Author, Observation, Position
from histnorm.review.history import History

PROJECT_FORMAT = 2
TABLES = """
CREATE TABLE annotations (
    number INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, transaction_id TEXT NOT NULL,
    time TEXT NOT NULL, editor TEXT NOT NULL, origin TEXT NOT NULL,
    original TEXT NOT NULL, normalized TEXT NOT NULL, position TEXT, protection TEXT NOT NULL,
    replaces TEXT NOT NULL, overrules TEXT NOT NULL, observation TEXT
);
CREATE TABLE toggles (id TEXT PRIMARY KEY, count INTEGER NOT NULL);
CREATE TABLE IF NOT EXISTS texts (checksum TEXT PRIMARY KEY, letters TEXT NOT NULL);
CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL);
INSERT INTO settings VALUES ('origin', json_quote(lower(hex(randomblob(8)))));
"""
FROM_FORMAT_1 = """
INSERT INTO annotations SELECT
    number, id, act, time, editor, '', original, normalized,
    json_remove(json_set(place, '$.version', json_extract(place, '$.text')), '$.text'),
    guard, replaces, '', trial
FROM verdicts;
INSERT INTO toggles SELECT id, 1 FROM verdicts WHERE act IN (SELECT act FROM withdrawals);
DROP TABLE verdicts;
DROP TABLE withdrawals;
"""
UPGRADES = {0: TABLES, 1: TABLES + FROM_FORMAT_1}  # by the format that the file is in
COLUMNS = (
    "id, transaction_id, time, editor, origin, original, normalized, position, protection, "
    "replaces, overrules, observation"
).split(", ")


class Project:
    """When a method returns, its rows are on disk.

    The table `texts` keeps each version of a document, so that a place can be found again after the
    source was edited.
    """

    def __init__(self, folder: Path, own: bool = True) -> None:
        """The `own` project is created if need be, and locked. A colleague's is never changed."""
        self.folder = folder
        self.path = folder / PROJECT_FILE
        self._lock = FileLock(folder / ".lock", blocking=False, thread_local=False)
        if own:
            self._claim()
        elif not self.path.is_file():
            raise HistnormError(f"{folder}: not a review project; it has no {PROJECT_FILE}")
        try:
            self._connect(own)
            self._upgrade(own)
        except HistnormError:
            self._lock.release()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._database.close()
        self._lock.release()

    def read_history(self) -> History:
        with self._transaction() as database:
            toggles = dict(database.execute("SELECT id, count FROM toggles").fetchall())
            rows = database.execute(f"SELECT {', '.join(COLUMNS)} FROM annotations ORDER BY number")
            return History(map(_from_row, rows), toggles)

    def read_letters(self, version: str) -> str:
        with self._transaction() as database:
            query = "SELECT letters FROM texts WHERE checksum = ?"
            row = database.execute(query, [version]).fetchone()
        return row[0] if row else ""

    def add(
        self,
        annotations: Iterable[Annotation] = (),
        toggles: Mapping[str, int] | None = None,
        texts: Mapping[str, str] | None = None,
    ) -> None:
        """All or nothing. What the project already has is passed over."""
        names = ", ".join(COLUMNS)
        values = ", ".join(f":{name}" for name in COLUMNS)
        with self._transaction() as database:
            database.executemany(
                f"INSERT OR IGNORE INTO annotations ({names}) VALUES ({values})",
                map(_to_row, annotations),
            )
            database.executemany(
                "INSERT INTO toggles VALUES (?, ?) "
                "ON CONFLICT (id) DO UPDATE SET count = max(count, excluded.count)",
                (toggles or {}).items(),
            )
            database.executemany("INSERT OR IGNORE INTO texts VALUES (?, ?)", (texts or {}).items())

    def recall(self, name: str, default: Any = None) -> Any:
        with self._transaction() as database:
            row = database.execute("SELECT value FROM settings WHERE name = ?", [name]).fetchone()
            return json.loads(row[0]) if row else default

    def remember(self, name: str, value: Any) -> None:
        with self._transaction() as database:
            database.execute("REPLACE INTO settings VALUES (?, ?)", [name, json.dumps(value)])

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
            location = self.path if own else ":memory:"
            self._database = sqlite3.connect(location, check_same_thread=False)
            self._database.row_factory = sqlite3.Row
            if not own:  # a copy, which may be upgraded
                with closing(sqlite3.connect(self.path)) as theirs:
                    theirs.backup(self._database)
        except sqlite3.Error as error:
            raise HistnormError(f"{self.path}: {error}") from error

    def _upgrade(self, own: bool) -> None:
        """A new file is in format 0, so this also creates its tables."""
        with self._transaction() as database:
            database.execute("PRAGMA synchronous = EXTRA")
            (found,) = database.execute("PRAGMA user_version").fetchone()
            is_new = own and not database.execute("SELECT 1 FROM sqlite_master").fetchall()
            if found > PROJECT_FORMAT:
                raise HistnormError(
                    f"{self.path}: in project format {found}; upgrade histnorm to open it"
                )
            if found < 1 and not is_new:
                raise HistnormError(f"{self.path}: not a review project")
            if found < PROJECT_FORMAT:
                database.executescript(
                    f"BEGIN; {UPGRADES[found]} PRAGMA user_version = {PROJECT_FORMAT}; COMMIT;"
                )

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        try:
            with self._database:
                yield self._database
        except (sqlite3.Error, json.JSONDecodeError) as error:
            raise HistnormError(f"{self.path}: {error}") from error


def _to_row(annotation: Annotation) -> dict[str, Any]:
    return annotation._asdict() | {
        "transaction_id": annotation.transaction,
        "editor": annotation.author.name,
        "origin": annotation.author.origin,
        "position": annotation.position and json.dumps(annotation.position._asdict()),
        "replaces": " ".join(annotation.replaces),
        "overrules": " ".join(annotation.overrules),
        "observation": annotation.observation and json.dumps(annotation.observation._asdict()),
    }


def _from_row(row: sqlite3.Row) -> Annotation:
    return Annotation(
        id=row["id"],
        transaction=row["transaction_id"],
        time=row["time"],
        author=Author(row["editor"], row["origin"]),
        original=row["original"],
        normalized=row["normalized"],
        position=row["position"] and Position(**json.loads(row["position"])),
        protection=row["protection"],
        replaces=tuple(row["replaces"].split()),
        overrules=tuple(row["overrules"].split()),
        observation=row["observation"] and Observation(**json.loads(row["observation"])),
    )
