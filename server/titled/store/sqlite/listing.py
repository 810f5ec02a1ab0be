"""The SQL behind `session/list` and `session/projects`."""

from contextlib import suppress

import apsw
import msgspec

from titled.protocol.params import ListParams, Project
from titled.store import records
from titled.store.base import Page
from titled.store.sqlite import log, search

# With more matches than this, walking the sessions in list order fills a page sooner than sorting.
FEW_MATCHES = 4000

_LAST_CHARACTER = "\U0010ffff"


def page(db: apsw.Connection, params: ListParams) -> Page:
    source, conditions = "sessions", _filters(params)
    if params.query and params.query.strip():
        needles = records.needles(params.query)
        keys = search.matches(db, needles, FEW_MATCHES + 1) if needles else []
        if len(keys) <= FEW_MATCHES:
            source = "json_each(?) AS matches CROSS JOIN sessions ON sessions.key = matches.value"
            conditions.insert(0, ("true", [records.encode(keys).decode()]))
        else:
            source = search.WITH_WORDS
            conditions += search.has_all(needles)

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
    shown, sessions = rows[: params.limit], []
    # A damaged session does not stop a search of the others. A plain list reports it.
    skipped = (msgspec.DecodeError, UnicodeDecodeError) if params.query else ()
    for session_id, state, *_ in shown:
        with suppress(*skipped):
            sessions.append((session_id, records.decode_session(state)))
    return Page(sessions, records.cursor_of(shown[-1][2:]) if len(rows) > len(shown) else None)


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


def _filters(params: ListParams) -> list[search.Condition]:
    conditions: list[search.Condition] = [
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
