"""opencode: its SQLite database, and the output of `opencode export`, which has the same shape."""

import json
import os
import re
import sqlite3
from collections.abc import Iterator, Mapping

from titled_cli.readers import database
from titled_cli.readers.fields import (
    Json,
    at,
    checksum,
    home,
    host_title,
    items,
    keyword,
    message,
    millis,
    session,
    string,
)
from titled_cli.readers.source import Source

APP = "opencode"
_PLACEHOLDER = r"(?:New|Child) session - \d{4}-\d\d-\d\dT[\d:.]+Z"
# The same file holds credentials, so only these three tables are ever read.
_SESSIONS = """SELECT *, (SELECT max(time_updated) FROM message WHERE session_id = session.id)
    AS last_message FROM session"""
_TEXT_PARTS = """SELECT message.id, message.time_created, message.data, part.data
    FROM message JOIN part ON part.message_id = message.id
    WHERE message.session_id = ? AND json_valid(message.data)
        AND CASE WHEN json_valid(part.data) THEN json_extract(part.data, '$.type') = 'text' END
    ORDER BY message.time_created, message.id, part.id"""


def folders(environ: Mapping[str, str]) -> list[str]:
    data = environ.get("XDG_DATA_HOME") or home(environ, ".local", "share")
    return [os.path.join(data, "opencode", environ.get("OPENCODE_DB") or "opencode.db")]


def claims(record: Json) -> bool:
    return "messages" in record and bool(string(record, "info", "id"))


def beside(path: str) -> object:
    return database.version(path)


def sessions(source: Source) -> Iterator[Json]:
    for export in filter(claims, source.records):
        if not at(export, "info", "parentID"):
            yield _session(export["info"], items(export, "messages"))


def is_placeholder(title: str) -> bool:
    return bool(re.fullmatch(_PLACEHOLDER, title))


def is_database(connection: sqlite3.Connection) -> bool:
    tables = {row["name"] for row in connection.execute("SELECT name FROM sqlite_master")}
    return tables >= {"session", "message", "part"}


def versions(connection: sqlite3.Connection) -> dict[str, str]:
    """For each session that is not a subagent's, a value that changes when it does."""
    rows = connection.execute(f"{_SESSIONS} WHERE parent_id IS NULL")
    return {row["id"]: checksum(tuple(row)) for row in rows}


def stored_session(connection: sqlite3.Connection, name: str) -> Json | None:
    row = dict(connection.execute(f"{_SESSIONS} WHERE id = ?", (name,)).fetchone() or {})
    if not row:
        return None
    messages: dict[str, Json] = {}
    for key, created, info, part in connection.execute(_TEXT_PARTS, (name,)):
        info = {**json.loads(info), "id": key, "time": {"created": created}}
        messages.setdefault(key, {"info": info, "parts": []})["parts"].append(json.loads(part))
    row["time"] = {"created": row["time_created"], "updated": row["time_updated"]}
    row["permission"] = json.loads(row.get("permission") or "[]")
    return _session(row, [*messages.values()])


def _session(info: Json, messages: list[Json]) -> Json:
    text = string(info, "title")
    updated = millis(at(info, "time", "updated"))
    # `opencode run` has nobody to ask, so it forbids questions.
    headless = any(
        (at(rule, "permission"), at(rule, "action")) == ("question", "deny")
        for rule in items(info, "permission")
    )
    return session(
        APP,
        string(info, "id"),
        map(_message, messages),
        title=None if is_placeholder(text) else host_title(text, updated),
        cwd=string(info, "directory"),
        createdAt=millis(at(info, "time", "created")),
        interactive=not headless,
    )


def _message(entry: Json) -> Json | None:
    info = at(entry, "info")
    role = keyword(info, "role")
    if role not in ("user", "assistant") or (role == "assistant" and at(info, "summary") is True):
        return None
    return message(role, at(entry, "parts"), at(info, "id"), millis(at(info, "time", "created")))
