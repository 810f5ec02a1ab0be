"""A host's SQLite database, opened without changing anything in its folder."""

import os
import sqlite3
from contextlib import closing

# pathlib would make the URI, but loading it costs a hook a tenth of its time.
_URI_ESCAPES = str.maketrans({"%": "%25", "?": "%3F", "#": "%23", os.sep: "/"})


def read_only(path: str) -> closing[sqlite3.Connection]:
    # Even read-only, SQLite would create -wal and -shm files. Without a -wal the file is whole.
    mode = "mode=ro" if os.path.exists(_wal(path)) else "immutable=1"
    location = os.path.abspath(path).translate(_URI_ESCAPES).lstrip("/")
    connection = sqlite3.connect(f"file:///{location}?{mode}", uri=True)
    connection.row_factory = sqlite3.Row
    connection.text_factory = lambda raw: raw.decode(errors="replace")
    return closing(connection)


def version(path: str) -> list[tuple[int, int]]:
    """Changes whenever the file or its write-ahead log does."""
    found = [os.stat(name) for name in (path, _wal(path)) if path and os.path.exists(name)]
    return [(stat.st_size, stat.st_mtime_ns) for stat in found]


def _wal(path: str) -> str:
    return os.path.realpath(path) + "-wal"
