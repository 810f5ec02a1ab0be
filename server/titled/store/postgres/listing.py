"""The SQL behind `session/list`, and the search index that it draws on.

The index is a `tsvector` of our own terms, so it needs no extension, dictionary or locale.
"""

from collections.abc import Iterable
from itertools import islice
from typing import Any

from titled.protocol.params import ListParams, Project
from titled.store import records
from titled.store.base import Page
from titled.store.postgres.database import Database
from titled.store.postgres.log import bytea, digest

# With more matches than this, walking the sessions in list order fills a page sooner than sorting.
FEW_MATCHES = 2000
TERM_BYTES = 12
MAX_TERMS = 30_000  # of one session; a tsvector holds a megabyte

Condition = tuple[str, list[Any]]


def index_columns(words: str) -> dict[str, Any]:
    terms = islice(_terms(words.split()), MAX_TERMS)
    return {"terms": " ".join(terms), "words": bytea(words)}


async def page(database: Database, params: ListParams) -> Page:
    conditions = _filters(params)
    if params.query and params.query.strip():
        if not (needles := records.needles(params.query)):
            return Page([], None)
        conditions.append(await _matching(database, needles))
    where, values = _all_of(conditions)
    rows = await database.plan_and_select(
        f"SELECT id, state, active_at, touched, key FROM titled_sessions WHERE {where}"
        " ORDER BY active_at DESC, touched DESC, key DESC LIMIT %s",
        *values,
        params.limit + 1,
    )
    shown = rows[: params.limit]
    return Page(
        [(id.decode(), records.decode_session(state)) for id, state, *_ in shown],
        records.cursor_of(shown[-1][2:]) if len(rows) > len(shown) else None,
    )


async def projects(database: Database, limit: int) -> list[Project]:
    rows = await database.plan_and_select(
        "SELECT state, sessions, latest FROM ("
        " SELECT min(key) AS key, count(*) AS sessions, max(active_at) AS latest"
        " FROM titled_sessions WHERE cwd IS NOT NULL GROUP BY cwd ORDER BY latest DESC LIMIT %s"
        ") AS folders JOIN titled_sessions USING (key) ORDER BY latest DESC",
        limit,
    )
    return [Project(records.decode_session(state).cwd or "", *rest) for state, *rest in rows]


async def _matching(database: Database, needles: list[str]) -> Condition:
    terms = _terms(word for needle in needles for word in needle.split())
    holds, values = _all_of([("position(%s IN words) > 0", [f" {n}".encode()]) for n in needles])
    rows = await database.plan_and_select(
        f"SELECT key FROM titled_search WHERE terms @@ %s::tsquery AND {holds} LIMIT %s",
        " & ".join(f"{term}:*" for term in terms),
        *values,
        FEW_MATCHES + 1,
    )
    if len(rows) <= FEW_MATCHES:
        return "key = ANY (%s::bigint[])", ["{" + ",".join(str(key) for (key,) in rows) + "}"]
    return f"(SELECT {holds} FROM titled_search WHERE key = titled_sessions.key)", values


def _terms(words: Iterable[str]) -> Iterable[str]:
    """In hexadecimal, which any database encoding can hold and no syntax can misread."""
    return dict.fromkeys(word.encode()[:TERM_BYTES].hex() for word in words)


def _all_of(conditions: list[Condition]) -> Condition:
    return (
        " AND ".join(sql for sql, _ in conditions),
        [value for _, values in conditions for value in values],
    )


def _filters(params: ListParams) -> list[Condition]:
    conditions: list[Condition] = [("active_at IS NOT NULL", [])]
    conditions += [
        (sql, [value])
        for sql, value in (
            ("app = %s", digest(params.app)),
            ("cwd = %s", digest(params.cwd)),
            ("id = %s", params.session_id and params.session_id.encode()),
            ("parent = %s", digest(params.parent_session_id)),
            ("active_at < %s", params.active_before),
        )
        if value is not None
    ]
    if params.id_prefix:
        prefix = params.id_prefix.encode()
        conditions.append(("id BETWEEN %s AND %s", [prefix, prefix + b"\xff"]))
    if params.cursor:
        position = records.position_of(params.cursor)
        conditions.append(("(active_at, touched, key) < (%s, %s, %s)", [*position]))
    return conditions
