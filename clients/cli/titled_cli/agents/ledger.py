"""What we wrote into a host and saw there, and so whether its title is ours to replace.

`ours` is a session's Snapshot. `shown` is the title in the host, as a reader gives it. Where
its `time` is only the earliest that it can have been given, `until` is the latest.
"""

from typing import NamedTuple

from titled_cli import sessions
from titled_cli.connection import Connection, Json

WRITTEN, SEEN = "session/title-synced", "session/host-title"
NAMESAKES = 20
UNDO = "undo "  # before a run's name, in the entries that take its writes back


class Ledger(NamedTuple):
    written: list[Json]
    seen: list[Json]

    @classmethod
    def read(cls, daemon: Connection, session_id: str) -> "Ledger":
        return cls(*([*sessions.events(daemon, session_id, type)] for type in (WRITTEN, SEEN)))

    def knows(self, title: str) -> bool:
        return any(same(event["data"]["title"], title) for event in self.written + self.seen)

    def may_replace(self, shown: Json | None, ours: Json, marks_authors: bool) -> bool:
        """Unless the host `marks_authors`, any title in it might be a person's."""
        if ours["source"]["kind"] == "imported":
            return False  # an earlier title of the host's own
        if shown is None or (marks_authors and not shown["byUser"]) or self.wrote(shown):
            return True
        # Automatic work leaves a host's title alone, so what came after it was asked for.
        if self._has_stood_since_before(shown, ours):
            return True
        is_renamed = ours["source"]["kind"] == "user"
        return bool(is_renamed and _given_by(shown) < ours["updatedAt"])

    def wrote(self, shown: Json) -> bool:
        """Whether it is our latest write. Going back to an earlier one was somebody's choice."""
        for entry in reversed(self.written):
            if self.seen and self.seen[-1]["seq"] > entry["seq"]:
                break
            if _typed_at(shown) > entry["time"]:
                break
            if same(entry["data"]["title"], shown["title"]):
                return True
            if not _may_have_failed(entry, shown):
                break
        return False

    def is_undone(self, shown: Json | None, ours: Json) -> bool:
        """Whether the person took this title out of the host, or put a name of their own back."""
        if not self.written or not self.written[-1]["data"].get("run", "").startswith(UNDO):
            return False
        is_own_name = bool(shown and shown["byUser"]) and ours["source"]["kind"] != "user"
        return is_own_name or bool(self.written[-1]["seq"] > ours["eventSeq"])

    def write_of(self, run: str) -> Json | None:
        return next((e["data"] for e in self.written if e["data"].get("run") == run), None)

    def _has_stood_since_before(self, shown: Json, ours: Json) -> bool:
        if not self.seen or not same(self.seen[-1]["data"]["title"], shown["title"]):
            return False
        seq = self.seen[-1]["seq"]
        later = (entry for entry in self.written if entry["seq"] > seq)
        return (
            seq < ours["eventSeq"]
            and _typed_at(shown) < ours["updatedAt"]
            and all(_may_have_failed(entry, shown) for entry in later)
        )


def wrote_elsewhere(daemon: Connection, app: str, title: str) -> bool:
    """Whether we gave the host this as some session's automatic title."""
    for row in daemon.call("session/list", app=app, query=title, limit=NAMESAKES)["sessions"]:
        is_name = sessions.kind_of(row) == "user" and same(sessions.title_of(row), title)
        written = Ledger.read(daemon, row["sessionId"]).written
        if not is_name and any(same(entry["data"]["title"], title) for entry in written):
            return True
    return False


def record(
    daemon: Connection, session_id: str, app: str, title: str, over: Json | None, run: str | None
) -> None:
    """Call before the host can have `title`, so that no import takes it for a person's."""
    daemon.call(
        "sessionTitle/recordSync",
        sessionId=session_id,
        app=app,
        title=title,
        previous=over,
        run=run,
    )


def same(title: str, other: str) -> bool:
    return title.split() == other.split()


def _may_have_failed(entry: Json, shown: Json) -> bool:
    """A write is logged before it is tried. It failed if the host's title has not stirred since."""
    previous = entry["data"].get("previous")
    is_older = _given_by(shown) <= entry["time"]
    return bool(previous and is_older and same(previous["title"], shown["title"]))


def _given_by(shown: Json) -> float:
    return shown.get("until") or shown.get("time") or float("inf")


def _typed_at(shown: Json) -> int:
    return (shown.get("typed") and shown["time"]) or 0
