"""One hook event: what is new in the session goes to the daemon, and its title comes back."""

import os

from titled_cli import sessions
from titled_cli.agents import ledger, transcripts
from titled_cli.agents.hooks import process
from titled_cli.agents.hooks.hosts import CLAUDE, START, Host
from titled_cli.agents.ledger import Ledger
from titled_cli.connection import Connection, Json
from titled_cli.readers.fields import string


class Event:
    def __init__(self, host: Host, payload: object) -> None:
        self.host = host
        self.name = string(payload, "hook_event_name")
        self.session_id = string(payload, "session_id")
        if not (self.name and self.session_id):
            raise ValueError("expected a JSON object with session_id and hook_event_name")
        self.is_turn = self.name in (host.prompt_event, host.reply_event)
        self.is_wanted = self.name in host.events and not string(payload, "agent_id")
        self.interactive = process.is_attended(host) if self.is_turn else None
        self._payload = payload
        self._path = string(payload, "transcript_path")
        self._shown: Json | None = None

    def log(self, daemon: Connection) -> Json | None:
        """Gives the session's title."""
        known = sessions.lookup(daemon, self.session_id)
        recorded = self._read(with_opening=not (known and known["prompts"]))
        said = recorded["messages"] + self._not_yet_written()
        if self.interactive is None and not known:
            self.interactive = recorded.get("interactive")
        self._shown = self._host_title(daemon, known)
        inherited = None if known else self._inherited_title(daemon)
        if not (known or said or inherited):
            return None  # hosts also start and end sessions in which nothing is ever said
        # A host's own generated title does not replace one that was made here as the session ran.
        is_generated = self._shown and self._marks_authors and not self._shown["byUser"]
        is_news = not (inherited or (is_generated and known and known["title"]))
        result = daemon.call(
            "session/import",
            sessionId=self.session_id,
            app=self.host.app,
            cwd=None if known else recorded.get("cwd") or string(self._payload, "cwd") or None,
            parentSessionId=recorded.get("parentSessionId"),
            interactive=self.interactive,
            title=self._shown if is_news else None,
            messages=[] if self.is_turn else said,
        )
        # Only an append starts the model, but it would also bring back a deleted session.
        if not (known or sessions.lookup(daemon, self.session_id)):
            return None
        if inherited:
            ledger.record(daemon, self.session_id, self.host.app, inherited, over=None, run=None)
        if self.is_turn:
            result = daemon.call("session/append", sessionId=self.session_id, messages=said)
        title: Json | None = result["title"]
        return title

    def reply(self, daemon: Connection, ours: Json) -> Json:
        """Only Claude Code takes a title this way, and it would take it over a person's."""
        if self.host is not CLAUDE or self.name not in (START, CLAUDE.prompt_event):
            return {}
        if self._shown and ledger.same(self._shown["title"], ours["title"]):
            return {}
        past = Ledger.read(daemon, self.session_id)
        if past.is_undone(self._shown, ours):
            return {}
        if not past.may_replace(self._shown, ours, marks_authors=True):
            return {}
        ledger.record(daemon, self.session_id, CLAUDE.app, ours["title"], self._shown, run=None)
        return {"hookSpecificOutput": {"hookEventName": self.name, "sessionTitle": ours["title"]}}

    @property
    def shows_on_screen(self) -> bool:
        """A headless run, such as one that an agent starts, has only borrowed the terminal."""
        if self.name == START:
            return process.is_attended(self.host) is not False
        return self.is_turn and self.interactive is not False

    @property
    def _marks_authors(self) -> bool:
        return self.host.app in transcripts.MARK_AUTHORS

    def _read(self, with_opening: bool) -> Json:
        """The daemon passes over what it has, so no offset need be kept between events."""
        if not os.path.isfile(self._path):
            return {"messages": []}
        return transcripts.excerpt(self.host.reader(), self._path, with_opening)

    def _not_yet_written(self) -> list[Json]:
        role, fields = {
            self.host.prompt_event: ("user", ("submitted_prompt", "prompt")),
            self.host.reply_event: ("assistant", ("last_assistant_message", "prompt_response")),
        }.get(self.name, ("", ()))
        texts = [text for field in fields if (text := string(self._payload, field))]
        return [{"role": role, "content": text, "early": True} for text in texts[:1]]

    def _inherited_title(self, daemon: Connection) -> str | None:
        """After `/clear` or a fork, Claude Code gives the new session the title of the old one."""
        if self.host is not CLAUDE or not self._shown or self._shown.get("typed"):
            return None
        title: str = self._shown["title"]
        return title if ledger.wrote_elsewhere(daemon, CLAUDE.app, title) else None

    def _host_title(self, daemon: Connection, known: Json | None) -> Json | None:
        """The file's and the payload's can differ: each misses some renames for a while."""
        stored = self._stored_title(known and known["title"])
        live = string(self._payload, "session_title")
        if not live.strip() or (stored and ledger.same(stored["title"], live)):
            return stored
        is_stale = known and Ledger.read(daemon, self.session_id).knows(live)
        if is_stale and stored and stored["byUser"]:
            return stored
        return {"title": live, "byUser": True}

    def _stored_title(self, ours: Json | None) -> Json | None:
        """A name that looks newer than ours may be a copy, so only the whole file can date it."""
        if not os.path.isfile(self._path):
            return None
        stored = transcripts.shown_title(self.host.reader(), self._path)
        if not (stored and ours and stored["byUser"]):
            return stored
        if stored["time"] > ours["updatedAt"] and not ledger.same(stored["title"], ours["title"]):
            return transcripts.shown_title(self.host.reader(), self._path, whole_file=True)
        return stored
