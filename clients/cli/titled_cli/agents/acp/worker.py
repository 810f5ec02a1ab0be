"""Talks to the daemon on threads of its own, so that the agent's traffic never waits for it."""

import os
import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from typing import Any, TypeVar

from titled.protocol.locations import MEMORY, store_location
from titled.protocol.methods import DID_CHANGE
from titled_cli import output
from titled_cli.connection import Connection, Disconnected, Json, connect

CALL_SECONDS = 10

Result = TypeVar("Result")


class Worker:
    def __init__(self, store: str | None, on_change: Callable[[str, Json | None], None]) -> None:
        self._store, self._on_change = store, on_change
        self._jobs = ThreadPoolExecutor(max_workers=1)
        self._daemon: Connection | None = None
        self._last_warning = ""

    def submit(self, job: Callable[[Connection], Result]) -> Future[Result]:
        """Jobs run in the order given."""
        return self._jobs.submit(self._run, job)

    def warn(self, error: BaseException) -> None:
        warning = f"the agent goes on without a title: {str(error) or 'the daemon is slow'}"
        if warning != self._last_warning:
            self._last_warning = warning
            with suppress(OSError):
                output.warn(warning)

    def _run(self, job: Callable[[Connection], Result]) -> Result:
        try:
            if self._daemon:
                with suppress(Disconnected):  # it may have been stopped since the last job
                    return job(self._daemon)
                self._daemon.close()
                self._daemon = None
            return job(self._connect())
        except Exception as error:
            self.warn(error)
            raise

    def _connect(self) -> Connection:
        self._daemon = connect(self._store, timeout=CALL_SECONDS)
        if store_location(self._store, os.environ) != MEMORY:  # which no second connection shares
            watcher = connect(self._store)
            watcher.on_notification = self._notified
            watcher.call("sessionTitle/watch")
            threading.Thread(target=self._watch, args=[watcher], daemon=True).start()
        return self._daemon

    def _watch(self, watcher: Connection) -> None:
        with watcher, suppress(Disconnected):
            while True:
                watcher.receive()

    def _notified(self, method: str, params: Any) -> None:
        if method == DID_CHANGE:
            self._on_change(params["sessionId"], params["title"])
