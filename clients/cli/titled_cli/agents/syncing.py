"""Plans the writes of one sync, or of its undoing, and carries each out if it still holds."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import nullcontext
from dataclasses import dataclass, replace
from datetime import UTC, datetime

from titled_cli import output, sessions
from titled_cli.agents import ledger
from titled_cli.agents.ledger import UNDO, Ledger, same
from titled_cli.agents.routes.base import Route
from titled_cli.agents.runs import Runs
from titled_cli.agents.transcripts import MARK_AUTHORS
from titled_cli.connection import Connection, Json
from titled_cli.readers.source import Unreadable

TROUBLE = (*output.EXPECTED, Unreadable)
CHANGED = "the name there has changed since"


@dataclass(frozen=True)
class Step:
    """`status` is `planned`, `written`, `kept` or `failed`; the last two have a `reason`."""

    app: str
    session_id: str
    title: str
    by_user: bool = False
    shown: Json | None = None
    status: str = "planned"
    reason: str | None = None

    def kept(self, reason: str | None) -> "Step":
        return replace(self, status="kept", reason=reason) if reason else self

    def failed(self, error: Exception) -> "Step":
        return replace(self, status="failed", reason=output.explain(error))


class Sync:
    def __init__(self, daemon: Connection, routes: dict[str, Route], runs: Runs) -> None:
        self.daemon, self.routes, self.runs = daemon, routes, runs
        self.run = datetime.now(UTC).isoformat(timespec="milliseconds")

    def plan(self, row: Json) -> Step | None:
        """None if there is nothing to write or to tell."""
        try:
            return self._step(row, thorough=False)
        except TROUBLE as error:
            return Step(row["app"], row["sessionId"], sessions.title_of(row)).failed(error)

    def carry_out(self, planned: list[Step]) -> Iterator[Step]:
        for app, route in self.routes.items():
            waiting = [step for step in reversed(planned) if step.app == app]
            try:
                with route.opened() if waiting else nullcontext():
                    while waiting:
                        yield self._write_if_unchanged(waiting.pop())
            except TROUBLE as error:
                for step in reversed(waiting):
                    yield step.failed(error)

    def _step(self, row: Json, thorough: bool) -> Step | None:
        app, session_id, ours = row["app"], row["sessionId"], row["title"]
        if ours is None or ours["source"]["kind"] == "imported":
            return None
        shown = self.routes[app].shown(session_id, thorough)
        if shown and same(shown["title"], ours["title"]):
            return None
        step = Step(app, session_id, ours["title"], ours["source"]["kind"] == "user", shown)
        if not Ledger.read(self.daemon, session_id).may_replace(shown, ours, app in MARK_AUTHORS):
            return step.kept("a person may have chosen the name there")
        return step.kept(self.routes[app].obstacle(session_id, step.title))

    def _write_if_unchanged(self, planned: Step) -> Step:
        """No host offers compare-and-set, so both sides are read again at the last moment."""
        try:
            row = sessions.lookup(self.daemon, planned.session_id)
            step = self._step(row, thorough=True) if row else None
            if step is None or (step.title, _text(step.shown)) != (
                planned.title,
                _text(planned.shown),
            ):
                return planned.kept("the session has just changed")
            if step.status != "planned":
                return step
            self._write(step)
        except TROUBLE as error:
            return planned.failed(error)
        return replace(step, status="written")

    def _write(self, step: Step) -> None:
        self.runs.add(self.run, step.app)
        ledger.record(self.daemon, step.session_id, step.app, step.title, step.shown, self.run)
        self.routes[step.app].write(step.session_id, step.title, step.by_user)


class Undo(Sync):
    """Takes back the latest sync that has not been undone."""

    def choose(self, rows: list[Json], whole: bool) -> list[Json] | None:
        """The rows that it wrote to, or None if there is no such sync.

        Unless it is to be undone `whole`, a sync counts only if it wrote to one of `rows`.
        """
        written: dict[str, list[Json]] = defaultdict(list)
        for row in rows:
            entries = sessions.events(self.daemon, row["sessionId"], ledger.WRITTEN)
            for run in filter(None, {entry["data"].get("run") for entry in entries}):
                written[run].append(row)
        runs = {*written, *(self.runs.of(self.routes) if whole else ())}
        for run in sorted((run for run in runs if not run.startswith(UNDO)), reverse=True):
            self.run = run
            # An undo that was cut short, or had to leave open sessions alone, can be repeated.
            steps = filter(None, map(self.plan, written[run]))
            if UNDO + run not in runs or any(step.reason != CHANGED for step in steps):
                return written[run]
        return None

    def finish(self) -> None:
        """The next undo goes further back, even if this one had nothing to write."""
        for app in self.routes:
            self.runs.add(UNDO + self.run, app)

    def _step(self, row: Json, thorough: bool) -> Step | None:
        app, session_id = row["app"], row["sessionId"]
        past, route = Ledger.read(self.daemon, session_id), self.routes[app]
        if (write := past.write_of(self.run)) is None:
            return None
        previous = write.get("previous") or {"title": self._untitled(route, session_id)}
        shown = route.shown(session_id, thorough)
        if _text(shown) in (_text(write.get("previous")), previous["title"]):
            return None
        step = Step(app, session_id, previous["title"], previous.get("byUser", False), shown)
        if not (shown and same(shown["title"], write["title"]) and past.wrote(shown)):
            return step.kept(CHANGED)
        return step.kept(route.obstacle(session_id, step.title))

    def _write(self, step: Step) -> None:
        ledger.record(
            self.daemon, step.session_id, step.app, step.title, step.shown, UNDO + self.run
        )
        self.routes[step.app].restore(step.session_id, step.title, step.by_user)

    def _untitled(self, route: Route, session_id: str) -> str:
        first = next(sessions.events(self.daemon, session_id, "user/message"), None)
        return route.untitled(session_id, first["data"]["text"] if first else "")


def _text(title: Json | None) -> str:
    return str(title["title"]) if title else ""
