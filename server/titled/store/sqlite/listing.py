"""The SQL behind `session/list`, and the search index that it draws on."""

import time
from contextlib import suppress
from typing import Any

import apsw
import msgspec

from titled.protocol.params import ListParams, Project
from titled.store import records
from titled.store.base import Page
from titled.store.sqlite import log

# With more matches than this, walking the sessions in list order fills a page sooner than sorting.
FEW_MATCHES = 4000
INDEXING_SECONDS = 0.03  # of one transaction, during which other writers wait

_UNINDEXED = "FROM sessions WHERE changed > (SELECT changed FROM search_progress)"
_LAST_CHARACTER = "\U0010ffff"


def page(db: apsw.Connection, params: ListParams) -> Page:
    source, conditions = "sessions", _filters(params)
    if params.query and params.query.strip():
        needles = records.needles(params.query)
        keys = _matches(db, needles) if needles else []
        if len(keys) <= FEW_MATCHES:
            source = "json_each(?) AS matches CROSS JOIN sessions ON sessions.key = matches.value"
            conditions.insert(0, ("true", [records.encode(keys).decode()]))
        else:
            source = "sessions CROSS JOIN search ON search.rowid = sessions.key"
            conditions += [("instr(words, ?)", [" " + needle]) for needle in needles]

    rows = log.select(
        db,
        "SELECT sessions.id, state, active_at, touched, sessions.key FROM ("
        f" SELECT sessions.key AS found FROM {source}"
        f" WHERE {' AND '.join(sql for sql, _ in conditions)}"
        " ORDER BY active_at DESC, touched DESC, sessions.key DESC LIMIT ? + 0"
        ") CROSS JOIN sessions ON sessions.key = found",
        (*(value for _, values in conditions for value in values), params.limit + 1),
    )
    rows.sort(key=lambda row: row[2:], reverse=True)
    shown = rows[: params.limit]
    return Page(
        [(session_id, records.decode_session(state)) for session_id, state, *_ in shown],
        records.cursor_of(shown[-1][2:]) if len(rows) > len(shown) else None,
    )


def projects(db: apsw.Connection, limit: int) -> list[Project]:
    rows = log.select(
        db,
        "SELECT cwd, count(*), max(active_at) FROM sessions WHERE cwd > '' GROUP BY cwd",
    )
    found = [Project(*row) for row in rows]
    total = db.execute("SELECT count(*) FROM sessions WHERE active_at IS NOT NULL").get
    if homeless := total - sum(project.sessions for project in found):
        for _, latest in page(db, ListParams(cwd="", limit=1)).sessions:
            found.append(Project("", homeless, latest.active_at))
    return sorted(found, key=lambda project: -project.active_at)[:limit]


def unindexed(db: apsw.Connection) -> int:
    """How many sessions wait for the index, counted no further than any caller needs."""
    return db.execute(f"SELECT count(*) FROM (SELECT 1 {_UNINDEXED} LIMIT 10000)").get or 0


def index_is_behind(db: apsw.Connection, up_to: int) -> bool:
    return bool(db.execute("SELECT changed < ? FROM search_progress", (up_to,)).get)


def index_some(db: apsw.Connection) -> None:
    """Indexes the sessions that changed, oldest change first, for a bounded time."""
    deadline = time.monotonic() + INDEXING_SECONDS
    rows = log.select(db, f"SELECT key, id, state, changed {_UNINDEXED} ORDER BY changed LIMIT 500")
    for key, session_id, state, changed in rows:
        # A damaged session must not fail the writes that share this commit. A rebuild indexes it.
        with suppress(msgspec.DecodeError, UnicodeDecodeError):
            _index(db, key, session_id, state)
        db.execute("UPDATE search_progress SET changed = ?", (changed,))
        if time.monotonic() > deadline:
            break


def _index(db: apsw.Connection, key: int, session_id: str, state: bytes) -> None:
    titles, prompt = records.searched_spans(records.decode_session(state))
    found = log.events(db, session_id, titles) + log.events(db, session_id, prompt)
    if found:
        words = records.searchable(found)
        if db.execute("SELECT words FROM search WHERE rowid = ?", (key,)).get != words:
            db.execute("REPLACE INTO search (rowid, words) VALUES (?, ?)", (key, words))


def _matches(db: apsw.Connection, needles: list[str]) -> list[int]:
    # Needles hold only letters, digits, marks and spaces, so quoting them is enough.
    expression = " ".join(f'"{needle}"*' for needle in needles)
    rows = db.execute(f"SELECT rowid FROM search(?) LIMIT {FEW_MATCHES + 1}", (expression,))
    return [key for (key,) in rows]


def _filters(params: ListParams) -> list[tuple[str, list[Any]]]:
    conditions: list[tuple[str, list[Any]]] = [
        (sql, [value])
        for sql, value in (
            ("app = ?", params.app),
            ("cwd = ?" if params.cwd else "coalesce(cwd, '') = ?", params.cwd),
            ("sessions.id = ?", params.session_id),
            ("sessions.parent = ?", params.parent_session_id),
            ("active_at < ?", params.active_before),
        )
        if value is not None
    ]
    if prefix := params.id_prefix:
        # The plus keeps the planner off the time index, which would visit every session.
        conditions.append(("+active_at IS NOT NULL", []))
        conditions.append(("sessions.id BETWEEN ? AND ?", [prefix, prefix + _LAST_CHARACTER]))
    else:
        conditions.append(("active_at IS NOT NULL", []))
    if params.cursor:
        position = records.position_of(params.cursor)
        conditions.append(("(active_at, touched, sessions.key) < (?, ?, ?)", [*position]))
    return conditions
