"""What the engine asks of a store. Any failure is a RequestFailed with reason `store_error`."""

from collections.abc import AsyncIterator, Awaitable, Sequence
from typing import NamedTuple, Protocol

from titled.core.change import Change
from titled.core.session import Session
from titled.protocol.data import Event, Snapshot
from titled.protocol.params import ListParams, Project


class Conflict(Exception):
    """Another writer got there first: load the session and decide again."""


class Page(NamedTuple):
    sessions: list[tuple[str, Session]]
    next_cursor: str | None


class Span(NamedTuple):
    """At most `limit` events with `start <= seq < stop`, from the oldest or the newest."""

    start: int
    stop: int
    limit: int
    type: str | None = None
    newest_first: bool = False


class Store(Protocol):
    location: str
    """For people to read: it holds no password."""
    id: str
    """Drawn at random when the store was made."""

    def title(self, session_id: str) -> Snapshot | Awaitable[Snapshot | None] | None:
        """The latest committed title. An embedded store answers without waiting."""

    async def load(self, session_id: str) -> Session:
        """The latest committed state, or a blank `Session()` if there was never such a session."""

    async def commit(self, change: Change) -> None:
        """Durably appends the events and updates the projections, all or nothing.

        Raises Conflict unless the session still has the generation and next seq of
        `change.before`. A change that `erases` removes the log and its text.
        """

    async def events(self, session_id: str, span: Span) -> list[Event]: ...

    async def known_ids(self, session_id: str, message_ids: Sequence[str]) -> set[str]:
        """Those of the ids that a logged message of this session has."""

    async def sessions(self, params: ListParams) -> Page:
        """Latest message first; within one millisecond, the one written last comes first."""

    async def projects(self, limit: int) -> list[Project]:
        """The listed sessions by folder, the folder with the latest message first."""

    async def heads(self, after_id: str, limit: int) -> list[tuple[str, Session]]:
        """Sessions in id order with what no log holds: generation, next seq and creation time.

        It works when the stored state is unreadable, so that a rebuild can mend it.
        """

    def states(self) -> AsyncIterator[list[Session]]:
        """Every session, a page at a time. Writes meanwhile make it skip or repeat none."""

    def changes(self) -> AsyncIterator[list[str]]:
        """Ids of the sessions that other processes retitled or deleted, none missed, for ever."""

    async def close(self) -> None: ...
