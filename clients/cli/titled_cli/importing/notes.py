"""What was imported into a store, kept beside it: paths and checksums, never any text.

The notes only save work, so deleting them loses nothing. Their write lock keeps imports apart.
"""

import os
import sqlite3
from collections.abc import Iterable

from titled.protocol.locations import MEMORY
from titled_cli.output import Failure

AGENT_FOLDERS = ""
_SCHEMA = (
    "CREATE TABLE IF NOT EXISTS store (id TEXT NOT NULL)",
    "CREATE TABLE IF NOT EXISTS places (path BLOB PRIMARY KEY)",
    "CREATE TABLE IF NOT EXISTS marks (key BLOB PRIMARY KEY, mark TEXT NOT NULL) WITHOUT ROWID",
)


class Busy(Exception):
    """Another import into this store is running."""


class Notes:
    """Locked from opening to `close`."""

    def __init__(self, path: str, wait_seconds: float) -> None:
        if path != MEMORY:
            os.makedirs(os.path.dirname(path), 0o700, exist_ok=True)
            os.close(os.open(path, os.O_CREAT | os.O_RDWR, 0o600))
        self._db = sqlite3.connect(path, timeout=wait_seconds, isolation_level=None)
        try:
            self._db.execute("BEGIN EXCLUSIVE")
            for statement in _SCHEMA:
                self._db.execute(statement)
        except sqlite3.Error as error:
            self._db.close()
            if error.sqlite_errorcode == sqlite3.SQLITE_BUSY:
                raise Busy from None
            raise Failure(f"{path}: {error}; it is safe to delete") from error

    def belong_to(self, store_id: str) -> bool:
        """Whether they are about this store. If not, they start afresh."""
        if self._db.execute("SELECT id FROM store").fetchone() == (store_id,):
            return True
        for table in ("store", "places", "marks"):
            self._db.execute(f"DELETE FROM {table}")
        self._db.execute("INSERT INTO store VALUES (?)", (store_id,))
        return False

    def places(self) -> list[str]:
        """The paths that the user has imported, with `AGENT_FOLDERS` for an import without any."""
        return [os.fsdecode(path) for (path,) in self._db.execute("SELECT path FROM places")]

    def add_places(self, paths: Iterable[str]) -> None:
        rows = [(os.fsencode(path),) for path in paths]
        self._db.executemany("INSERT OR IGNORE INTO places VALUES (?)", rows)

    def mark(self, key: str) -> str:
        query = "SELECT mark FROM marks WHERE key = ?"
        return str((self._db.execute(query, (os.fsencode(key),)).fetchone() or [""])[0])

    def set_mark(self, key: str, mark: str) -> None:
        self._db.execute("REPLACE INTO marks VALUES (?, ?)", (os.fsencode(key), mark))

    def close(self) -> None:
        self._db.commit()
        self._db.close()
