"""Connections, threads and group commit: how SQLite is used without stalling the event loop."""

import asyncio
import os
import random
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cached_property
from typing import Any, NamedTuple, TypeVar

import apsw
import msgspec

from titled.protocol.errors import RequestFailed
from titled.protocol.locations import MEMORY, file_identity
from titled.store.records import damaged
from titled.store.sqlite import schema

T = TypeVar("T")
Query = Callable[[apsw.Connection], T]

LOCK_WAIT_SECONDS = 30
CHECKPOINT_PAGES = 1000
# A hop to a thread costs more than a small commit. Weight is counted in events.
INLINE_WEIGHT = 250
FAILURES = (apsw.Error, OSError, UnicodeDecodeError, msgspec.DecodeError)


class Job(NamedTuple):
    run: Query[Any]
    weight: int
    erases: bool
    done: asyncio.Future[Any]

    @property
    def is_heavy(self) -> bool:
        return self.erases or self.weight > INLINE_WEIGHT


class Database:
    def __init__(self, path: str) -> None:
        self.path = path
        self._queue: list[Job] = []
        self._draining: asyncio.Task[None] | None = None
        self._wal_pages = 0
        self._write_thread = ThreadPoolExecutor(1)
        self._read_thread = ThreadPoolExecutor(1)

    async def open(self) -> None:
        try:
            if self.path != MEMORY:
                os.makedirs(os.path.dirname(self.path), 0o700, exist_ok=True)
                with suppress(FileExistsError):
                    os.close(os.open(self.path, os.O_CREAT | os.O_EXCL, 0o600))
            self._writer = apsw.Connection(self.path)
            found = await self._patiently(self._prepare, in_thread=False)
            self.reader = self._connect_reader()
            self._file = file_identity(self.path)
        except FAILURES as error:
            raise self.failure(error) from error
        if found < len(schema.STEPS):
            await self.write(schema.migrate)

    async def close(self) -> None:
        if self._draining:
            await self._draining
        self._read_thread.shutdown()
        self._write_thread.shutdown()
        for db in (vars(self).get("_slow_reader"), self.reader, self._writer):
            if db is not None:
                db.close(force=True)

    def read(self, query: Query[T]) -> T:
        """For a query that takes microseconds."""
        try:
            if not self._draining:  # a commit empties the cache of every connection but its own
                with suppress(apsw.BusyError):
                    return query(self._writer)
            return query(self.reader)
        except FAILURES as error:
            raise self.failure(error) from error

    async def read_slowly(self, query: Query[T]) -> T:
        await asyncio.sleep(0)  # a store in memory has no thread, and must still let others run
        try:
            return await self._run(self._read_thread, query, self._slow_reader)
        except FAILURES as error:
            raise self.failure(error) from error

    def write(self, run: Query[T], weight: int = 1, erases: bool = False) -> asyncio.Future[T]:
        """Jobs that arrive together share one transaction, and so one fsync."""
        job = Job(run, weight, erases, asyncio.get_running_loop().create_future())
        self._queue.append(job)
        self._draining = self._draining or asyncio.create_task(self._drain())
        return job.done

    def failure(self, error: Exception) -> RequestFailed:
        if isinstance(error, msgspec.DecodeError | UnicodeDecodeError):
            return damaged(self.path, error)
        return RequestFailed("store_error", f"cannot use the store {self.path}: {error}")

    def _prepare(self, db: apsw.Connection) -> int:
        found = schema.version(db)
        db.pragma("journal_mode", "wal")
        db.execute("PRAGMA synchronous = full; PRAGMA secure_delete = on").fetchall()
        db.pragma("temp_store", "memory")  # so that no text goes into a file of SQLite's own
        db.pragma("journal_size_limit", 16 * 1024 * 1024)
        db.set_wal_hook(self._note_wal_size)  # in place of checkpoints inside a commit
        return found

    def _note_wal_size(self, db: apsw.Connection, name: str, pages: int) -> int:
        self._wal_pages = pages
        return apsw.SQLITE_OK

    def _connect_reader(self) -> apsw.Connection:
        if self.path == MEMORY:
            return self._writer
        db = apsw.Connection(self.path)
        db.set_busy_timeout(5000)  # a reader waits only while a crashed writer's WAL is recovered
        schema.version(db)  # opens the WAL now, not in some later request
        return db

    @cached_property
    def _slow_reader(self) -> apsw.Connection:
        return self._connect_reader()

    async def _drain(self) -> None:
        while self._queue:
            await self._commit(self._take_batch())
            if self._wal_pages > CHECKPOINT_PAGES:
                self._wal_pages = 0
                with suppress(*FAILURES):  # the pages stay safe in the WAL until the next try
                    await self._patiently(apsw.Connection.wal_checkpoint, in_thread=True)
        self._draining = None

    def _take_batch(self) -> list[Job]:
        """Heavy jobs, or as many light ones as the loop can afford: a thread runs those slowly."""
        heavy, weight, count = self._queue[0].is_heavy, 0, 0
        for job in self._queue:
            weight += job.weight
            if job.is_heavy != heavy or (not heavy and weight > INLINE_WEIGHT):
                break
            count += 1
        jobs, self._queue = self._queue[:count], self._queue[count:]
        return jobs

    async def _commit(self, jobs: list[Job]) -> None:
        try:
            results = await self._transact(jobs, jobs[0].is_heavy)
            _answer(jobs, results, erasing=False)
            if any(job.erases for job in jobs):
                await self._patiently(_empty_wal, in_thread=True)
                _answer(jobs, results, erasing=True)
        except Exception as error:
            for job in jobs:
                if not job.done.done():
                    known = isinstance(error, FAILURES)
                    job.done.set_exception(self.failure(error) if known else error)

    async def _transact(self, jobs: list[Job], heavy: bool) -> list[Any]:
        if file_identity(self.path) != self._file:  # SQLite would write on, to a file with no name
            raise OSError("it was deleted or replaced while in use; restart titled")
        await self._patiently(lambda db: db.execute("BEGIN IMMEDIATE"), in_thread=False)
        try:
            results = await self._patiently(lambda db: [job.run(db) for job in jobs], heavy)
            # Only a lone small write waits for the disk on the loop; a batch can afford the hop.
            await self._patiently(lambda db: db.execute("COMMIT"), heavy or len(jobs) > 1)
        finally:
            if self._writer.in_transaction:
                self._writer.execute("ROLLBACK")
        return results

    async def _patiently(self, query: Query[T], in_thread: bool) -> T:
        """Waits for other processes' locks on the event loop, where SQLite would block it."""
        deadline = time.monotonic() + LOCK_WAIT_SECONDS
        while True:
            try:
                if in_thread:
                    return await self._run(self._write_thread, query, self._writer)
                return query(self._writer)
            except apsw.BusyError:
                if time.monotonic() > deadline:
                    raise
                await asyncio.sleep(random.uniform(0.001, 0.003))

    async def _run(self, thread: ThreadPoolExecutor, query: Query[T], db: apsw.Connection) -> T:
        if self.path == MEMORY:  # one connection: no read may fall inside its transactions
            return query(db)
        return await asyncio.wrap_future(thread.submit(query, db))


def _answer(jobs: list[Job], results: list[Any], erasing: bool) -> None:
    for job, result in zip(jobs, results, strict=True):
        if job.erases == erasing and not job.done.cancelled():
            job.done.set_result(result)


def _empty_wal(db: apsw.Connection) -> None:
    """The WAL keeps old copies of pages, deleted text included."""
    db.wal_checkpoint(mode=apsw.SQLITE_CHECKPOINT_TRUNCATE)
