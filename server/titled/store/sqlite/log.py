"""The SQL that reads and appends to a session's log."""

import time
from collections.abc import Sequence
from functools import cache
from typing import Any

import apsw

from titled.core.change import Change
from titled.core.session import Session
from titled.protocol.data import Event
from titled.store import records
from titled.store.base import Span
from titled.store.sqlite import search

_KEY = "(SELECT key FROM sessions WHERE id = ?)"
_NEXT_CHANGE = "SELECT coalesce(max(changed), 0) + 1 FROM sessions WHERE changed IS NOT NULL"


def select(db: apsw.Connection, sql: str, values: Sequence[Any] = ()) -> list[Any]:
    return db.execute(sql, tuple(values)).fetchall()


def append(db: apsw.Connection, change: Change, words: str | None, writer: int) -> bool:
    """False, with nothing written, if the session is no longer as the change expects."""
    found = db.execute(
        "SELECT key, generation, next_seq FROM sessions WHERE id = ?", (change.session_id,)
    ).get
    key, *head = found or (None, 0, 0)
    if head != [change.before.generation, change.before.next_seq]:
        return False

    columns = _projections(change)
    if change.retitles or change.reindex:
        columns |= {"changed": db.execute(_NEXT_CHANGE).get, "changed_by": writer}
    if key is None:
        db.execute(_insert(*columns), (*columns.values(), change.session_id))
        key = db.last_insert_rowid()
    else:
        db.execute(_update(*columns), (*columns.values(), key))

    if change.erases:
        db.execute("DELETE FROM events WHERE session = ?", (key,))
        search.forget(db, key)
    if words is not None:
        search.remember(db, key, words)
    db.executemany(
        "INSERT INTO events VALUES (?, ?, ?, ?, ?)",
        ((key, e.seq, e.type, records.message_id(e), records.encode(e)) for e in change.events),
    )
    return True


def events(db: apsw.Connection, session_id: str, span: Span) -> list[Event]:
    if span.start >= span.stop:
        return []
    rows = select(
        db,
        f"SELECT body FROM events {'INDEXED BY events_by_type' if span.type else ''}"
        f" WHERE session = {_KEY} AND seq >= ? AND seq < ?"
        f" AND {'type = ?' if span.type else '? IS NULL'}"
        f" ORDER BY seq {'DESC' if span.newest_first else 'ASC'} LIMIT ? + 0",
        (session_id, span.start, span.stop, span.type, span.limit),
    )
    return [records.decode_event(body) for (body,) in rows]


def states(db: apsw.Connection, after_key: int) -> dict[int, Session]:
    rows = select(
        db,
        "SELECT key, state FROM sessions WHERE key > ? AND +active_at IS NOT NULL"
        " ORDER BY key LIMIT 1000",
        (after_key,),
    )
    return {key: records.decode_session(state) for key, state in rows}


def known_ids(db: apsw.Connection, session_id: str, message_ids: Sequence[str]) -> set[str]:
    rows = db.execute(
        f"SELECT value FROM json_each(?) WHERE EXISTS"
        f" (SELECT 1 FROM events WHERE session = {_KEY} AND message_id = value)",
        (records.encode(message_ids).decode(), session_id),
    )
    return {message_id for (message_id,) in rows}


def _projections(change: Change) -> dict[str, Any]:
    """Only the indexed columns that change, as each index costs the commit another page."""
    before, after = change.before, change.after
    everything = change.reindex or before.exists != after.exists
    columns: dict[str, Any] = {
        "generation": after.generation,
        "next_seq": after.next_seq,
        "created_at": after.created_at,
        "title": after.title and records.encode(after.title),
        "state": records.encode(after),
    }
    if everything or after.active_at != before.active_at:
        columns["active_at"] = after.active_at if after.exists else None
    if before.exists != after.exists or change.adds_messages:
        columns["touched"] = time.time_ns()
    place = {"app": after.app, "cwd": after.cwd, "parent": after.parent_session_id}
    if everything or [*place.values()] != [before.app, before.cwd, before.parent_session_id]:
        columns.update(place)
    return columns


@cache
def _insert(*columns: str) -> str:
    return f"INSERT INTO sessions ({', '.join(columns)}, id) VALUES ({'?, ' * len(columns)}?)"


@cache
def _update(*columns: str) -> str:
    return f"UPDATE sessions SET {' = ?, '.join(columns)} = ? WHERE key = ?"
