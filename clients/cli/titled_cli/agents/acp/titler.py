"""Logs the editor's sessions and tells it their titles. Each `daemon` method is a worker's job."""

import json
import threading
import time
from collections.abc import Callable
from contextlib import suppress

from titled.protocol.errors import RequestFailed
from titled_cli import sessions
from titled_cli.agents.acp import listing
from titled_cli.agents.acp.conversation import Conversation
from titled_cli.connection import Connection, Json
from titled_cli.readers.fields import host_title, millis


def encode(message: Json) -> bytes:
    return json.dumps(message, separators=(",", ":")).encode() + b"\n"


class Titler:
    def __init__(self, to_editor: Callable[[bytes], None]) -> None:
        self.app = "acp"
        self.open: dict[str, Conversation] = {}
        self.listed: dict[str, str] = {}  # the folder of each session that the agent has listed
        self._to_editor = to_editor
        self._announcing = threading.Lock()

    def announce(self, session_id: str, title: Json | None) -> None:
        """Titles come both as results and as notifications, so an older one may come later."""
        with self._announcing:
            if (session := self.open.get(session_id)) is None:
                return
            if title and session.title and title["eventSeq"] < session.title["eventSeq"]:
                return
            session.title = title
            if title and title["title"] != session.shown:
                session.shown = title["title"]
                update = {"sessionUpdate": "session_info_update", "title": session.shown}
                params = {"sessionId": session_id, "update": update}
                self._to_editor(
                    encode({"jsonrpc": "2.0", "method": "session/update", "params": params})
                )

    def log(self, daemon: Connection, session: Conversation, messages: list[Json]) -> None:
        """An import passes over an erased session, which an open or an append would bring back."""
        daemon.call("session/import", **self._described(session))
        if sessions.lookup(daemon, session.id):
            appended = daemon.call("session/append", sessionId=session.id, messages=messages)
            self.announce(session.id, appended["title"])

    def resume(self, daemon: Connection, session: Conversation, history: list[Json]) -> None:
        known = sessions.lookup(daemon, session.id)
        if history and not (known and known["prompts"]):
            known = daemon.call("session/import", **self._described(session), messages=history)
        self.announce(session.id, known and known["title"])

    def fork(self, daemon: Connection, session: Conversation, parent: str) -> None:
        if sessions.lookup(daemon, parent):
            title = daemon.call("session/open", **self._described(session), parentSessionId=parent)
            self.announce(session.id, title)

    def adopt(self, daemon: Connection, session: Conversation, title: str) -> None:
        """The agent's title might be one that a person gave it, so automatic ones give way."""
        known = sessions.lookup(daemon, session.id)
        if known and not listing.is_stand_in(daemon, session.id, title):
            known = daemon.call("session/import", sessionId=session.id, title={"title": title})
        self.announce(session.id, known and known["title"])

    def adopt_name(self, daemon: Connection, session: Conversation, name: str) -> None:
        """A person has just given it in the agent."""
        typed = host_title(name, millis(time.time()), by_user=True, typed=True)
        imported = daemon.call("session/import", **self._described(session), title=typed)
        self.announce(session.id, imported["title"])

    def rename(self, daemon: Connection, session_id: str, title: object) -> str:
        session = self.open.get(session_id)
        if (session or session_id in self.listed) and not sessions.lookup(daemon, session_id):
            session = session or Conversation(session_id, self.listed[session_id])
            daemon.call("session/open", **self._described(session))
        renamed = daemon.call("sessionTitle/rename", sessionId=session_id, title=title)
        self.announce(session_id, renamed)
        return str(renamed["title"])

    def titles_for(self, daemon: Connection, rows: list[Json]) -> list[str | None]:
        titles: list[str | None] = [None] * len(rows)
        for number, row in enumerate(rows):
            with suppress(RequestFailed):  # deleted just now
                titles[number] = listing.title_for(daemon, row)
        return titles

    def _described(self, session: Conversation) -> Json:
        return {"sessionId": session.id, "app": self.app, "cwd": session.cwd or None}
