"""A change to one session: the events to append, and the state before and after them."""

from typing import Any

from msgspec import structs, to_builtins

from titled.core import events
from titled.core.session import Session
from titled.protocol.data import Event, Moment, Snapshot, Source
from titled.protocol.errors import RequestFailed


class Change:
    """A store commits it whole, and only if the session is still as `before`."""

    def __init__(self, session_id: str, before: Session, now: int) -> None:
        self.session_id = session_id
        self.before = before
        self.after = structs.replace(before)
        self.now = now
        self.events: list[Event] = []
        self.reindex = False  # rewrite every projection, changed or not

    @property
    def is_empty(self) -> bool:
        return self.after == self.before and not self.reindex

    @property
    def erases(self) -> bool:
        return self.after.generation > self.before.generation

    @property
    def retitles(self) -> bool:
        return self.erases or self.after.title != self.before.title

    @property
    def adds_messages(self) -> bool:
        return any(event.type in (events.PROMPT, events.REPLY) for event in self.events)

    def create(self, time: int | None = None) -> None:
        if not self.after.exists:
            self.after.exists, self.after.created_at = True, time or self.now

    def erase(self) -> None:
        self.after = Session(generation=self.before.generation + 1, erased_at=self.now)

    def add(self, event: Event) -> int:
        self.after.apply(event)
        self.events.append(event)
        return event.seq

    def log(self, type: str, data: dict[str, Any], time: int | None = None) -> int:
        return self.add(Event(self.after.next_seq, self.now if time is None else time, type, data))

    def log_meta(self, meta: events.MetaData) -> None:
        """Logs the fields that are given and differ."""
        changed = {
            field: value
            for field, value in structs.asdict(meta).items()
            if value is not None and value != getattr(self.after, field)
        }
        if changed:
            time = self.now if self.after.next_seq else self.after.created_at
            self.log(events.META, to_builtins(events.MetaData(**changed)), time)

    def log_title(self, data: events.TitleData, started: Moment | None = None) -> Snapshot:
        self.add(Event(self.after.next_seq, self.now, events.TITLE, to_builtins(data), started))
        assert self.after.title is not None
        return self.after.title

    def pin(self, title: str, restores: int | None = None) -> Snapshot:
        return self.log_title(events.TitleData(title, Source("user"), [], restores))


def require(session_id: str, session: Session) -> Session:
    if not session.exists:
        raise RequestFailed("session_not_found", f"there is no session {session_id!r}")
    return session
