"""A host's SQLite database, opened without changing anything in its folder."""

import os
import sqlite3
from contextlib import closing
from pathlib import Path


def read_only(path: str) -> closing[sqlite3.Connection]:
    # Even read-only, SQLite would create -wal and -shm files. Without a -wal the file is whole.
    mode = "mode=ro" if os.path.exists(_wal(path)) else "immutable=1"
    connection = sqlite3.connect(f"{Path(path).absolute().as_uri()}?{mode}", uri=True)
    connection.row_factory = sqlite3.Row
    connection.text_factory = lambda raw: raw.decode(errors="replace")
    return closing(connection)


def version(path: str) -> list[tuple[int, int]]:
    """Changes whenever the file or its write-ahead log does."""
    found = [os.stat(name) for name in (path, _wal(path)) if path and os.path.exists(name)]
    return [(stat.st_size, stat.st_mtime_ns) for stat in found]


def _wal(path: str) -> str:
    return os.path.realpath(path) + "-wal"
