"""The one way to change a session, and the telling of those who follow it."""

import asyncio
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import suppress
from functools import partial
from typing import TypeVar

from titled.core.change import Change
from titled.core.session import Session
from titled.engine.caller import Caller
from titled.engine.scheduling import Lanes, Pacer, free_slowly
from titled.protocol.data import Event
from titled.protocol.errors import RequestFailed
from titled.store.base import Conflict, Span, Store

T = TypeVar("T")
Decide = Callable[[Change], Awaitable[T]]

PAGE = 250


def now() -> int:
    return time.time_ns() // 1_000_000


class Journal:
    def __init__(self, store: Store, on_retitled: Callable[[str, Session], None]) -> None:
        self.store = store
        self.lanes = Lanes()
        self.pace = Pacer().pace
        self.callers: set[Caller] = set()
        self._on_retitled = on_retitled

    async def update(self, session_id: str, decide: Decide[T], caller: Caller | None = None) -> T:
        """Commits what `decide` adds to the change, deciding again if another process was first.

        Call it in the session's lane. The caller follows the session from then on.
        """
        while True:
            change = Change(session_id, await self.store.load(session_id), now())
            result = await decide(change)
            with suppress(Conflict):
                if not change.is_empty:
                    await self.store.commit(change)
                break
        if caller and (change.after.exists or change.erases):
            caller.follows.add(session_id)
        if change.retitles:
            self._publish(session_id, change.after)
        free_slowly(change.events)
        return result

    async def replay(
        self, session_id: str, stop: int, type: str | None = None
    ) -> AsyncIterator[Event]:
        start = 0
        while page := await self.store.events(session_id, Span(start, stop, PAGE, type)):
            for event in page:
                yield event
            if len(page) < PAGE:
                break
            start = page[-1].seq + 1
            await self.pace()

    async def relay_other_processes(self, has_work: Callable[[str], bool]) -> None:
        async for session_ids in self.store.changes():
            steps = [
                self.lanes.run(partial(self._catch_up, id), id)
                for id in session_ids
                if has_work(id) or self.lanes.is_busy(id) or any(c.hears(id) for c in self.callers)
            ]
            if steps:
                await asyncio.wait(steps)

    async def _catch_up(self, session_id: str) -> None:
        await self.pace()
        with suppress(RequestFailed):  # a request for this session will report it
            self._publish(session_id, await self.store.load(session_id))

    def _publish(self, session_id: str, session: Session) -> None:
        self._on_retitled(session_id, session)
        for caller in self.callers:
            if caller.hears(session_id):
                caller.announce(session_id, session.title)
                if not session.exists:
                    caller.follows.discard(session_id)
