"""Connections that are made again when lost, and that no request waits on for ever."""

import asyncio
import os
import socket
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial
from typing import Any, TypeVar

import psycopg

from titled.protocol.errors import RequestFailed
from titled.store.postgres.address import Address

T = TypeVar("T")
Connection = psycopg.AsyncConnection[Any]

CONNECTIONS = 6
PATIENCE_SECONDS = 10.0
LEAST_PATIENCE_SECONDS = 0.1
RETRY_SECONDS = 0.05

# Every query has an index to use; a plan cached while the tables were small must use it too.
_SETUP = """
    SET lock_timeout = '8s';
    SET default_transaction_isolation = 'read committed';
    SET enable_seqscan = off;
    SET jit = off;
    SELECT set_config('synchronous_commit', 'on', false)
    WHERE current_setting('synchronous_commit') = 'off'
"""


class Database:
    """psycopg's pool is not used: it backs off for minutes, and cannot bound a running query."""

    def __init__(self, address: Address) -> None:
        self.location = address.location
        self._options = address.options
        self._idle: list[Connection] = []
        self._slots = asyncio.Semaphore(CONNECTIONS)
        self._was_reached = False
        self._patience = PATIENCE_SECONDS
        self._gave_up_at = 0.0

    async def close(self) -> None:
        while self._idle:
            await self._idle.pop().close()

    async def connect(self, first_statement: str = "") -> Connection:
        connection = await psycopg.AsyncConnection.connect(autocommit=True, **self._options)
        await _severable(connection, connection.execute(f"{_SETUP}; {first_statement}"))
        return connection

    async def select(self, sql: str, *values: Any, seconds: float | None = None) -> list[Any]:
        """One statement that is its own transaction, so no lock is held while we are slow."""
        return await self.run(partial(_fetch, sql, values, True), seconds)

    async def plan_and_select(self, sql: str, *values: Any) -> list[Any]:
        """For a query whose best plan depends on its values."""
        return await self.run(partial(_fetch, sql, values, False))

    async def run(
        self, query: Callable[[Connection], Awaitable[T]], seconds: float | None = None
    ) -> T:
        """Runs `query` again if the connection is lost, so it must be safe to repeat."""
        patience = seconds or self._present_patience()
        problem: object = "it did not answer in time"
        with suppress(TimeoutError, psycopg.errors.LockNotAvailable):
            async with asyncio.timeout(patience), self._slots:
                while True:
                    try:
                        return await self._attempt(query)
                    except psycopg.errors.LockNotAvailable:
                        problem = "another transaction holds a lock on it"
                        raise
                    except psycopg.Error as error:
                        problem = error.diag.message_primary or error
                        if not (self._was_reached and _is_passing(error)):
                            raise self._failure(problem) from None
                    await asyncio.sleep(RETRY_SECONDS)
        if seconds is None:
            self._patience, self._gave_up_at = patience / 4, time.monotonic()
        raise self._failure(problem)

    def _present_patience(self) -> float:
        """Requests that queued behind a failed one must not each wait out the same outage."""
        if time.monotonic() - self._gave_up_at > 1:
            return PATIENCE_SECONDS
        return max(self._patience, LEAST_PATIENCE_SECONDS)

    async def _attempt(self, query: Callable[[Connection], Awaitable[T]]) -> T:
        connection = self._idle.pop() if self._idle else await self.connect()
        result = await _severable(connection, query(connection))
        self._idle.append(connection)
        self._was_reached, self._patience = True, PATIENCE_SECONDS
        return result

    def _failure(self, problem: object) -> RequestFailed:
        said = " ".join(str(problem).split())
        return RequestFailed("store_error", f"cannot use the store {self.location}: {said}")


async def _fetch(
    sql: str, values: tuple[Any, ...], prepare: bool, connection: Connection
) -> list[Any]:
    return await (await connection.execute(sql, values, prepare=prepare, binary=True)).fetchall()


def _is_passing(error: psycopg.Error) -> bool:
    """No connection, a connection fault, a deadlock or a server that is stopping or starting."""
    if error.sqlstate is None:
        return isinstance(error, psycopg.OperationalError)
    return error.sqlstate.startswith(("08", "40", "57P"))


async def _severable(connection: Connection, query: Awaitable[T]) -> T:
    """Closes the connection unless the query succeeds.

    Cancelled directly, psycopg would wait for the server to confirm, which a hung one never does.
    """
    running = asyncio.ensure_future(query)
    try:
        return await asyncio.shield(running)
    except BaseException:
        with (
            suppress(OSError, psycopg.Error),
            socket.socket(fileno=os.dup(connection.fileno())) as line,
        ):
            line.shutdown(socket.SHUT_RDWR)
        running.add_done_callback(partial(_discard, connection))
        raise


def _discard(connection: Connection, query: asyncio.Future[Any]) -> None:
    if not query.cancelled():
        query.exception()  # marks it as seen
    connection.pgconn.finish()
