"""The store contract on PostgreSQL."""

import asyncio
from collections.abc import AsyncIterator, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any, Self

import msgspec

from titled.core.change import Change
from titled.core.session import Session
from titled.protocol.data import Event, Snapshot
from titled.protocol.errors import RequestFailed
from titled.protocol.params import ListParams, Project
from titled.store import records
from titled.store.base import Conflict, Page, Span
from titled.store.postgres import address, listing, log, schema
from titled.store.postgres.batching import Batcher
from titled.store.postgres.database import PATIENCE_SECONDS, Connection, Database
from titled.store.postgres.feed import Feed

# A change of more events than this is encoded in a thread and committed by itself.
HEAVY_EVENTS = 250
SLOWEST_BYTES_PER_SECOND = 1_000_000


class PostgresStore:
    id: str

    def __init__(self, database: Database) -> None:
        self.location = database.location
        self._database = database
        self._feed = Feed(database)
        self._state = Batcher(partial(log.states, database))
        self._bodies = Batcher(partial(log.bodies, database))
        self._known_ids = Batcher(partial(log.known_ids, database))
        self._write = Batcher(self._write_all)

    @classmethod
    async def open(cls, url: str) -> Self:
        store = cls(Database(address.parse(url)))
        await store._database.run(partial(schema.migrate, location=store.location))
        [(store.id,)] = await store._database.select("SELECT id FROM titled_store")
        await store._feed.start()
        return store

    async def close(self) -> None:
        await self._feed.close()
        await self._database.close()

    async def title(self, session_id: str) -> Snapshot | None:
        return (await self.load(session_id)).title

    async def load(self, session_id: str) -> Session:
        state = await self._state(session_id)
        with self._decoding():
            return Session() if state is None else records.decode_session(state)

    async def commit(self, change: Change) -> None:
        heavy = len(change.events) > HEAVY_EVENTS
        encode = partial(log.row, change, self._feed.writer)
        row = await asyncio.to_thread(encode) if heavy else encode()
        if records.alters_search(change):
            row |= listing.index_columns(await self._words(change))
        try:
            [outcome] = await self._write_all([row]) if heavy else [await self._write(row)]
            if outcome == "unknown" and change.events:
                raise RequestFailed("store_error", "the session was deleted during this write")
        except RequestFailed:
            self._feed.in_doubt.add(change.session_id)
            raise
        if outcome == "unknown" and change.erases:
            outcome = "written"
        if outcome != "written":
            raise Conflict
        if change.retitles:
            self._feed.ring()

    async def events(self, session_id: str, span: Span) -> list[Event]:
        if span.start >= span.stop:
            return []
        bodies = await self._bodies((session_id, span))
        with self._decoding():
            return [records.decode_event(body) for body in bodies]

    async def known_ids(self, session_id: str, message_ids: Sequence[str]) -> set[str]:
        return await self._known_ids((session_id, message_ids))

    async def sessions(self, params: ListParams) -> Page:
        with self._decoding():
            return await listing.page(self._database, params)

    async def projects(self, limit: int) -> list[Project]:
        with self._decoding():
            return await listing.projects(self._database, limit)

    async def heads(self, after_id: str, limit: int) -> list[tuple[str, Session]]:
        rows = await self._database.plan_and_select(
            "SELECT id, generation, next_seq, created_at FROM titled_sessions"
            " WHERE id > %s AND active_at IS NOT NULL ORDER BY id LIMIT %s",
            after_id.encode(),
            limit,
        )
        return [(session_id.decode(), Session(True, *head)) for session_id, *head in rows]

    async def states(self) -> AsyncIterator[list[Session]]:
        after_key = 0
        while rows := await self._database.plan_and_select(
            "SELECT key, state FROM titled_sessions"
            " WHERE key > %s AND active_at IS NOT NULL ORDER BY key LIMIT 1000",
            after_key,
        ):
            with self._decoding():
                page = [records.decode_session(state) for _, state in rows]
            yield page
            after_key = rows[-1][0]

    def changes(self) -> AsyncIterator[list[str]]:
        return self._feed.changes()

    async def _words(self, change: Change) -> str:
        reads = (self.events(change.session_id, span) for span in records.searched_spans(change))
        return records.searchable(change, *await asyncio.gather(*reads))

    async def _write_all(self, rows: Sequence[dict[str, Any]]) -> list[str]:
        """Each outcome is `written`, `conflict` or `unknown`."""
        # Every daemon locks sessions in id order, so that batches cannot deadlock.
        order = sorted(range(len(rows)), key=lambda index: rows[index]["id"])
        batch = log.as_json([rows[index] for index in order])
        attempts = 0

        async def send(connection: Connection) -> list[Any]:
            nonlocal attempts
            attempts += 1
            return await (await connection.execute(log.COMMIT, (batch,))).fetchall()

        extra = len(batch) // SLOWEST_BYTES_PER_SECOND
        answers = await self._database.run(send, PATIENCE_SECONDS + extra if extra else None)
        # A deletion takes with it the evidence of whether an earlier attempt got through.
        erased = "conflict" if attempts == 1 else "unknown"
        return [
            erased if outcome == "erased" else outcome
            for _, (outcome,) in sorted(zip(order, answers, strict=True))
        ]

    @contextmanager
    def _decoding(self) -> Iterator[None]:
        try:
            yield
        except (msgspec.DecodeError, UnicodeDecodeError) as error:
            raise records.damaged(self.location, error) from error
