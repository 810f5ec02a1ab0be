"""What the picker shows: the matches of a query, the selected one, and its preview."""

from typing import Any, NamedTuple

from titled_cli import sessions
from titled_cli.connection import Connection, Disconnected, Json, connect

PAGE = 100
WAIT_SECONDS = 15


class Preview(NamedTuple):
    row: Json
    parent: Json | None
    messages: list[tuple[str, str]]  # heading and text


class Browser:
    def __init__(self, store: str | None, query: str, app: str | None, cwd: str | None) -> None:
        self._store = store
        self._filters = {"app": app, "cwd": cwd}
        self._daemon = self._connect()
        self._cursor: str | None = None
        self.query = query
        self.rows: list[Json] = []
        self.index = 0
        self.search(query)

    @property
    def selected(self) -> Json | None:
        return self.rows[self.index] if self.rows else None

    @property
    def has_more(self) -> bool:
        return self._cursor is not None

    @property
    def is_filtered(self) -> bool:
        return bool(self.query.strip() or any(self._filters.values()))

    def close(self) -> None:
        self._daemon.close()

    def search(self, query: str) -> None:
        self.query, self.rows, self.index = query, [], 0  # no stale row if the search fails
        self.rows = self._page(PAGE, None)

    def move(self, steps: int) -> None:
        if self.index + steps + PAGE // 2 >= len(self.rows) and self.has_more:
            known = {row["sessionId"] for row in self.rows}
            self.rows += [r for r in self._page(PAGE, self._cursor) if r["sessionId"] not in known]
        self.index = max(0, min(self.index + steps, len(self.rows) - 1))

    def reload(self) -> bool:
        """Takes in what others changed, staying on the same session. Tells whether any did."""
        if len(self.rows) > sessions.PAGE:
            return False
        before, selected = self.rows, self.selected
        self.rows = self._page(max(PAGE, len(before)), None)
        if selected:
            ids = [row["sessionId"] for row in self.rows]
            if selected["sessionId"] in ids:
                self.index = ids.index(selected["sessionId"])
            elif still_there := self._lookup(selected["sessionId"]):
                # Pushed off the page by an import. Enter must not land on another session.
                self.index = len(self.rows)
                self.rows.append(still_there)
        self.index = max(0, min(self.index, len(self.rows) - 1))
        return self.rows != before

    def rename(self, title: str) -> None:
        self._retitle("sessionTitle/rename", title=title)

    def undo(self) -> None:
        self._retitle("sessionTitle/undo")

    def preview(self) -> Preview | None:
        if (row := self.selected) is None:
            return None
        parent = self._lookup(row["parentSessionId"]) if "parentSessionId" in row else None
        wanted = [("First prompt", "user/message", False)]
        wanted += [("Latest prompt", "user/message", True)] if row["prompts"] > 1 else []
        wanted += [("Latest reply", "assistant/message", True)]
        messages = []
        for heading, type, is_latest in wanted:
            params = {"sessionId": row["sessionId"], "type": type, "newestFirst": is_latest}
            page = self._call("session/events", limit=1, **params)
            messages += [(heading, event["data"]["text"]) for event in page["events"]]
        return Preview(row, parent, messages)

    def _retitle(self, method: str, **params: Any) -> None:
        if row := self.selected:
            row["title"] = self._call(method, sessionId=row["sessionId"], **params)

    def _lookup(self, session_id: str) -> Json | None:
        rows: list[Json] = self._call("session/list", sessionId=session_id)["sessions"]
        return rows[0] if rows else None

    def _page(self, limit: int, cursor: str | None) -> list[Json]:
        page = self._call(
            "session/list", query=self.query, limit=limit, cursor=cursor, **self._filters
        )
        self._cursor = page.get("nextCursor")
        return list(page["sessions"])

    def _call(self, method: str, **params: Any) -> Any:
        try:
            return self._daemon.call(method, **params)
        except Disconnected:  # someone stopped or upgraded the daemon
            self._daemon.close()
            self._daemon = self._connect()
            return self._daemon.call(method, **params)

    def _connect(self) -> Connection:
        daemon = connect(self._store, timeout=WAIT_SECONDS)
        daemon.on_notification = lambda method, params: None
        return daemon
