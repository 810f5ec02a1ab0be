"""Learns what other daemons changed. NOTIFY only says when to look; the table says what.

A transaction that notifies holds a lock of the whole cluster until its commit is on disk. So
writes do not notify: a transaction of its own follows them, and has nothing to flush.
"""

import asyncio
import random
from collections.abc import AsyncIterator
from contextlib import suppress

import psycopg

from titled.protocol.errors import RequestFailed
from titled.store.postgres.database import PATIENCE_SECONDS, Database

CHANNEL = "titled"
POLL_SECONDS = 2  # for a writer that died between its commit and its NOTIFY
GATHER_SECONDS = 0.02
RELISTEN_SECONDS = 0.25
CHANGES_PER_LOOK = 1000

# Rows past the snapshot's xmax can only come from a dump of another cluster.
_SEEN = "changed < pg_snapshot_xmax(pg_current_snapshot())::text::bigint"
_RUNNING = "ARRAY(SELECT pg_snapshot_xip(pg_current_snapshot())::text::bigint)"
_START = f"SELECT {_RUNNING}, coalesce(max(changed), 0) FROM titled_sessions WHERE {_SEEN}"
_LOOK = f"""
    SELECT {_RUNNING}, array_agg(changed), array_agg(changed_by), array_agg(id) FROM (
        (SELECT changed, changed_by, id FROM titled_sessions WHERE changed = ANY (%s::bigint[]))
        UNION ALL
        (SELECT changed, changed_by, id FROM titled_sessions WHERE changed > %s AND {_SEEN}
         ORDER BY changed FETCH FIRST {CHANGES_PER_LOOK} ROWS WITH TIES)
    ) AS unseen
"""


class Feed:
    """Transactions commit out of order, so our place is the latest seen and those still running.

    The latest is taken from a committed row: after a crash, any later number may be used again.
    """

    def __init__(self, database: Database) -> None:
        self.writer = random.getrandbits(62)
        self.in_doubt: set[str] = set()  # our own writes that failed, and yet may have committed
        self._database = database
        self._latest = 0
        self._running: list[int] = []
        self._woken = asyncio.Event()
        self._has_news = False
        self._ringing: asyncio.Task[None] | None = None

    async def start(self) -> None:
        [(self._running, self._latest)] = await self._database.select(_START)

    async def close(self) -> None:
        if self._ringing:
            await self._ringing

    def ring(self) -> None:
        self._has_news = True
        self._ringing = self._ringing or asyncio.create_task(self._ring())

    async def changes(self) -> AsyncIterator[list[str]]:
        listening = asyncio.create_task(self._listen())
        try:
            while True:
                with suppress(TimeoutError):
                    async with asyncio.timeout(POLL_SECONDS):
                        await self._woken.wait()
                self._woken.clear()
                try:
                    session_ids = await self._look()
                except RequestFailed:  # the next look starts from the same place
                    continue
                if session_ids:
                    yield session_ids
                await asyncio.sleep(GATHER_SECONDS)
        finally:
            listening.cancel()

    async def _look(self) -> list[str]:
        awaited = [xact for xact in self._running if xact < self._latest]
        [(self._running, changed, writers, ids)] = await self._database.select(
            _LOOK, awaited, self._latest, seconds=PATIENCE_SECONDS
        )
        news, self.in_doubt = [*self.in_doubt], set()
        if changed:
            self._latest = max(self._latest, *changed)
            news += [id.decode() for id, by in zip(ids, writers, strict=True) if by != self.writer]
            if len(changed) >= CHANGES_PER_LOOK:
                self._woken.set()
        return news

    async def _ring(self) -> None:
        while self._has_news:
            self._has_news = False
            with suppress(RequestFailed):  # the others' next poll finds it
                notify = "SELECT pg_notify(%s, %s)"
                await self._database.select(notify, CHANNEL, str(self.writer), seconds=1)
            await asyncio.sleep(GATHER_SECONDS)
        self._ringing = None

    async def _listen(self) -> None:
        while True:
            with suppress(psycopg.Error, TimeoutError):
                async with asyncio.timeout(PATIENCE_SECONDS):
                    connection = await self._database.connect(f"LISTEN {CHANNEL}")
                try:
                    self._woken.set()  # for whatever happened while nobody listened
                    async for notice in connection.notifies():
                        if notice.payload != str(self.writer):
                            self._woken.set()
                finally:
                    await connection.close()
            await asyncio.sleep(RELISTEN_SECONDS)
