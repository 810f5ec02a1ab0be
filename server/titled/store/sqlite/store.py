"""The store contract on one SQLite file, which any number of processes may share."""

import asyncio
import random
from collections.abc import AsyncIterator, Sequence
from contextlib import suppress
from functools import partial
from typing import Self

import apsw

from titled.core.change import Change
from titled.core.session import Session
from titled.protocol.data import Event, Snapshot
from titled.protocol.errors import RequestFailed
from titled.protocol.params import ListParams, Project
from titled.store import records
from titled.store.base import Conflict, Page, Span
from titled.store.sqlite import listing, log, search
from titled.store.sqlite.database import FAILURES, INLINE_WEIGHT, Database

POLL_SECONDS = 0.05
CHANGES_PER_POLL = 1000
# Counts of sessions that wait for the search index.
INDEX_AT = 200
HURRY_AT = 1000  # until then, replacing indexed words waits for a pause between requests
MAX_UNINDEXED = 2000  # further titles wait
MAX_EXTENDED_CHARS = 100_000  # past it, words are made afresh, of the latest titles only


class SqliteStore:
    def __init__(self, database: Database) -> None:
        self.location = database.path
        self.id: str = database.read(lambda db: db.execute("SELECT id FROM identity").get)
        self._database = database
        self._writer_number = random.getrandbits(62)
        self._seen_change = database.read(_latest_change)
        self._unindexed = database.read(search.backlog)  # an estimate, between rounds of indexing
        self._indexing: asyncio.Task[None] | None = None
        self._indexed_some = asyncio.Event()
        self._was_used = False

    @classmethod
    async def open(cls, path: str) -> Self:
        database = Database(path)
        await database.open()
        return cls(database)

    async def close(self) -> None:
        if self._indexing:
            self._indexing.cancel()
        await self._database.close()

    def title(self, session_id: str) -> Snapshot | None:
        self._was_used = True
        try:
            query = "SELECT title FROM sessions WHERE id = ?"
            title = self._database.reader.execute(query, (session_id,)).get
            return records.decode_title(title) if title else None
        except FAILURES as error:
            raise self._database.failure(error) from error

    async def load(self, session_id: str) -> Session:
        def query(db: apsw.Connection) -> Session:
            state = db.execute("SELECT state FROM sessions WHERE id = ?", (session_id,)).get
            return Session() if state is None else records.decode_session(state)

        return self._database.read(query)

    async def commit(self, change: Change) -> None:
        words = None
        if records.alters_search(change):
            words = self._database.read(partial(_words, change=change))
            while self._indexing and self._unindexed >= MAX_UNINDEXED:
                await self._indexed_some.wait()
        append = partial(log.append, change=change, words=words, writer=self._writer_number)
        if not await self._database.write(append, 1 + len(change.events), change.erases):
            raise Conflict
        self._was_used = True
        self._unindexed += words is not None
        if self._unindexed >= INDEX_AT and not self._indexing:
            self._indexing = asyncio.create_task(self._index())

    async def events(self, session_id: str, span: Span) -> list[Event]:
        query = partial(log.events, session_id=session_id, span=span)
        if min(span.limit, span.stop - span.start) > INLINE_WEIGHT:
            return await self._database.read_slowly(query)
        return self._database.read(query)

    async def known_ids(self, session_id: str, message_ids: Sequence[str]) -> set[str]:
        query = partial(log.known_ids, session_id=session_id, message_ids=message_ids)
        if len(message_ids) > INLINE_WEIGHT:
            return await self._database.read_slowly(query)
        return self._database.read(query)

    async def sessions(self, params: ListParams) -> Page:
        query = partial(listing.page, params=params)
        may_scan = (
            params.query or params.id_prefix or (params.app and params.cwd) or params.cwd == ""
        )
        if may_scan or params.limit > INLINE_WEIGHT:
            return await self._database.read_slowly(query)
        return self._database.read(query)

    async def projects(self, limit: int) -> list[Project]:
        return await self._database.read_slowly(partial(listing.projects, limit=limit))

    async def heads(self, after_id: str, limit: int) -> list[tuple[str, Session]]:
        rows = self._database.read(
            lambda db: log.select(
                db,
                "SELECT id, generation, next_seq, created_at FROM sessions"
                " WHERE id > ? AND +active_at IS NOT NULL ORDER BY id LIMIT ?",
                (after_id, limit),
            )
        )
        return [(session_id, Session(True, *head)) for session_id, *head in rows]

    async def states(self) -> AsyncIterator[list[Session]]:
        after_key = 0
        while page := await self._database.read_slowly(partial(log.states, after_key=after_key)):
            yield list(page.values())
            after_key = max(page)

    async def changes(self) -> AsyncIterator[list[str]]:
        while True:
            rows = []
            with suppress(RequestFailed):  # the next poll starts from the same place
                rows = self._database.read(self._unseen_changes)
            if rows:
                self._seen_change = rows[-1][0]
                yield [session_id for _, session_id, by in rows if by != self._writer_number]
            await asyncio.sleep(0 if len(rows) == CHANGES_PER_POLL else POLL_SECONDS)

    def _unseen_changes(self, db: apsw.Connection) -> list[tuple[int, str, int]]:
        return log.select(
            db,
            "SELECT changed, id, changed_by FROM sessions WHERE changed > ?"
            f" ORDER BY changed LIMIT {CHANGES_PER_POLL}",
            (self._seen_change,),
        )

    async def _index(self) -> None:
        left = 0
        while self._unindexed:
            self._was_used = False
            if self._unindexed < HURRY_AT:
                await asyncio.sleep(POLL_SECONDS)
            replacing = not self._was_used or self._unindexed >= HURRY_AT
            if replacing or self._unindexed >= left + INDEX_AT:
                left = self._unindexed = await self._index_some(replacing)
                self._indexed_some.set()
                self._indexed_some.clear()
        self._indexing = None

    async def _index_some(self, replacing: bool) -> int:
        job = partial(search.index_some, replacing=replacing)
        try:
            return await self._database.write(job, weight=INLINE_WEIGHT + 1)
        except RequestFailed:
            return 0  # the words stay searchable where they are, and later writes try again


def _words(db: apsw.Connection, change: Change) -> str:
    """A new title is added to the words there are, so a rename does not read all earlier ones."""
    if not change.reindex and change.before.first_prompt == change.after.first_prompt is not None:
        known = search.words_of(db, change.session_id)
        if known and len(known) < MAX_EXTENDED_CHARS:
            new = records.words_of(records.new_titles(change))
            return known if f"{new} " in f"{known} " else known + new
    stored = (log.events(db, change.session_id, span) for span in records.searched_spans(change))
    return records.searchable(change, *stored)


def _latest_change(db: apsw.Connection) -> int:
    return db.execute("SELECT max(changed) FROM sessions WHERE changed IS NOT NULL").get or 0
