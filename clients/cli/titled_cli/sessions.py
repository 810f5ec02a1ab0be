"""Reads sessions and their logs from the daemon, page by page."""

from collections.abc import Iterator
from typing import Any

from titled_cli.connection import Connection, Json
from titled_cli.output import Failure

PAGE = 1000
CANDIDATES_SHOWN = 5
UNTITLED = "New conversation"


def find(daemon: Connection, given: str) -> Json:
    """The `session/list` row of the session with this id, or else the only id that starts so."""
    if exact := lookup(daemon, given):
        return exact
    page = daemon.call("session/list", idPrefix=given, limit=CANDIDATES_SHOWN)
    rows: list[Json] = page["sessions"]
    if not rows:
        raise Failure(f"no session's id starts with {given!r}; `titled ls WORDS` searches titles")
    if len(rows) > 1:
        lines = [f"  {row['sessionId']!r}  {title_of(row)}" for row in rows]
        lines += ["  and more"] if page.get("nextCursor") else []
        raise Failure("\n".join([f"several ids start with {given!r}; give more of one:", *lines]))
    return rows[0]


def lookup(daemon: Connection, session_id: str) -> Json | None:
    return next(listed(daemon, sessionId=session_id), None)


def listed(daemon: Connection, limit: int = PAGE, **filters: Any) -> Iterator[Json]:
    """Every row that matches, fetched `limit` at a time."""
    cursor = None
    while True:
        page = daemon.call("session/list", limit=limit, cursor=cursor, **filters)
        yield from page["sessions"]
        if not (cursor := page.get("nextCursor")):
            return


def events(daemon: Connection, session_id: str, type: str | None = None) -> Iterator[Json]:
    for page in event_pages(daemon, session_id, type):
        yield from page


def event_pages(
    daemon: Connection, session_id: str, type: str | None = None, after: int = -1
) -> Iterator[list[Json]]:
    while True:
        page = daemon.call(
            "session/events", sessionId=session_id, afterSeq=after, limit=PAGE, type=type
        )
        yield page["events"]
        if not page["more"]:
            return
        after = page["events"][-1]["seq"]


def title_of(row: Json) -> str:
    return str(row["title"]["title"]) if row["title"] else UNTITLED


def kind_of(row: Json) -> str | None:
    return str(row["title"]["source"]["kind"]) if row["title"] else None
