"""The SQL that reads and appends to logs, for many sessions at a time."""

import hashlib
import random
import time
from collections.abc import Sequence
from typing import Any

from titled.core.change import Change
from titled.store import records
from titled.store.base import Span
from titled.store.postgres.database import Database

COMMIT = "SELECT titled_commit(change) FROM json_array_elements(%s::json) AS change"

# A branch for each way to read, so that each has its own index scan; one runs for each span.
_SPANS = " UNION ALL ".join(
    f"(SELECT seq, body FROM titled_events WHERE session = key AND seq >= start AND seq < stop"
    f" AND {kind} AND {wanted} ORDER BY seq {direction} LIMIT most)"
    for kind in ("type = of_type", "of_type IS NULL")
    for wanted, direction in (("newest_first", "DESC"), ("NOT newest_first", "ASC"))
)
_EVENTS = f"""
    SELECT ARRAY(
        SELECT body FROM titled_sessions, LATERAL ({_SPANS}) AS found
        WHERE id = session_id ORDER BY seq
    ) FROM json_to_recordset(%s::json) AS span (
        session_id bytea, start bigint, stop bigint, most bigint, of_type bytea, newest_first bool
    )
"""
_STATES = """
    SELECT (SELECT state FROM titled_sessions WHERE id = wanted::bytea)
    FROM json_array_elements_text(%s::json) AS wanted
"""
_KNOWN_IDS = """
    SELECT ARRAY(
        SELECT message_id FROM titled_sessions, unnest(ids) AS wanted, LATERAL (
            SELECT message_id FROM titled_events WHERE session = key AND message_id = wanted LIMIT 1
        ) AS found WHERE id = session_id
    ) FROM json_to_recordset(%s::json) AS asked (session_id bytea, ids bytea[])
"""


def as_json(values: Sequence[Any]) -> str:
    """One parameter for a whole batch, which costs far less to send than an array a column."""
    return records.encode(values).decode()


def bytea(value: str | bytes | None) -> str | None:
    if value is None:
        return None
    return "\\x" + (value.encode() if isinstance(value, str) else value).hex()


def digest(text: str | None) -> bytes | None:
    return None if text is None else hashlib.blake2b(text.encode(), digest_size=16).digest()


async def states(database: Database, session_ids: Sequence[str]) -> list[bytes | None]:
    rows = await database.select(_STATES, as_json([bytea(id) for id in session_ids]))
    return [state for (state,) in rows]


async def bodies(database: Database, spans: Sequence[tuple[str, Span]]) -> list[list[bytes]]:
    asked = [
        {
            "session_id": bytea(session_id),
            "start": span.start,
            "stop": span.stop,
            "most": span.limit,
            "of_type": bytea(span.type),
            "newest_first": span.newest_first,
        }
        for session_id, span in spans
    ]
    rows = await database.select(_EVENTS, as_json(asked))
    return [
        found[::-1] if span.newest_first else found
        for (found,), (_, span) in zip(rows, spans, strict=True)
    ]


async def known_ids(
    database: Database, asked: Sequence[tuple[str, Sequence[str]]]
) -> list[set[str]]:
    wanted = [
        {"session_id": bytea(session_id), "ids": [bytea(id) for id in message_ids]}
        for session_id, message_ids in asked
    ]
    rows = await database.select(_KNOWN_IDS, as_json(wanted))
    return [{id.decode() for id in found} for (found,) in rows]


def row(change: Change, writer: int) -> dict[str, Any]:
    """The argument of `titled_commit`, but for what search needs."""
    before, after = change.before, change.after
    moves_up = before.exists != after.exists or change.adds_messages
    return {
        "id": bytea(change.session_id),
        "token": random.getrandbits(62),
        "writer": writer if change.retitles else None,
        "old_generation": before.generation,
        "old_next_seq": before.next_seq,
        "generation": after.generation,
        "next_seq": after.next_seq,
        "created_at": after.created_at,
        "active_at": after.active_at if after.exists else None,
        "touched": time.time_ns() if moves_up else None,
        "app": bytea(digest(after.app)),
        "cwd": bytea(digest(after.cwd or "")) if after.exists else None,
        "parent": bytea(digest(after.parent_session_id)),
        "state": bytea(records.encode(after)),
        "events": [
            {
                "seq": event.seq,
                "type": bytea(event.type),
                "message_id": bytea(records.message_id(event)),
                "body": bytea(records.encode(event)),
            }
            for event in change.events
        ],
    }
