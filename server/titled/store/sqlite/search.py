"""Finding sessions by their words.

A commit puts a session's words into `unindexed`, which is cheap. They move into the full-text
index later, many at a time. A search reads both, so it never writes and never waits for a writer.
"""

import time
from typing import Any

import apsw

Condition = tuple[str, list[Any]]

WITH_WORDS = (
    "sessions LEFT JOIN unindexed ON unindexed.key = sessions.key"
    " LEFT JOIN search ON search.rowid = sessions.key"
)
INDEXING_ROWS = 500
REPLACING_SECONDS = 0.01  # of one transaction, during which other writers wait

_INDEXED_WORDS = "(SELECT words FROM search WHERE rowid = unindexed.key)"
_NEW = f"FROM unindexed WHERE {_INDEXED_WORDS} IS NULL ORDER BY key LIMIT {INDEXING_ROWS}"


def remember(db: apsw.Connection, key: int, words: str) -> None:
    db.execute("REPLACE INTO unindexed VALUES (?, ?)", (key, words))


def forget(db: apsw.Connection, key: int) -> None:
    db.execute("DELETE FROM unindexed WHERE key = ?", (key,))
    db.execute("DELETE FROM search WHERE rowid = ?", (key,))


def words_of(db: apsw.Connection, session_id: str) -> str | None:
    words: str | None = db.execute(
        "SELECT CAST(coalesce("
        " (SELECT words FROM unindexed WHERE key = sessions.key),"
        " (SELECT words FROM search WHERE rowid = sessions.key)"
        ") AS TEXT) FROM sessions WHERE id = ?",
        (session_id,),
    ).get
    return words


def has_all(needles: list[str]) -> list[Condition]:
    """Conditions on `WITH_WORDS`."""
    return [("instr(coalesce(unindexed.words, search.words), ?)", [" " + n]) for n in needles]


def matches(db: apsw.Connection, needles: list[str], limit: int) -> list[int]:
    # Needles hold only letters, digits, marks and spaces, so quoting them is enough.
    expression = " ".join(f'"{needle}"*' for needle in needles)
    rows = db.execute(
        "SELECT rowid FROM search(?) WHERE rowid NOT IN (SELECT key FROM unindexed)"
        f" UNION ALL SELECT key FROM unindexed WHERE true{' AND instr(words, ?)' * len(needles)}"
        " LIMIT ?",
        (expression, *(" " + needle for needle in needles), limit),
    )
    return [key for (key,) in rows]


def backlog(db: apsw.Connection) -> int:
    return int(db.execute("SELECT count(*) FROM unindexed").get)


def index_some(db: apsw.Connection, replacing: bool) -> int:
    """Gives the backlog that is left."""
    # New sessions go in by one statement, which leaves the interpreter to other threads.
    db.execute(f"INSERT INTO search (rowid, words) SELECT key, words {_NEW}")
    db.execute(f"DELETE FROM unindexed WHERE words = {_INDEXED_WORDS}")
    if replacing:
        _replace_some(db)
    return backlog(db)


def _replace_some(db: apsw.Connection) -> None:
    """Erasing a session's former words takes milliseconds in a large store."""
    deadline = time.monotonic() + REPLACING_SECONDS
    while row := db.execute("SELECT key, words FROM unindexed LIMIT 1").get:
        with db:  # without savepoints, FTS5 leaves all the erasing to the commit
            db.execute("REPLACE INTO search (rowid, words) VALUES (?, ?)", row)
        db.execute("DELETE FROM unindexed WHERE key = ?", row[:1])
        if time.monotonic() > deadline:
            break
