"""Keeps the loop awake for a client that sends requests back to back.

Waking a sleeping process takes longer than answering a `get`.
"""

import asyncio
import os
from time import perf_counter

LINGER_SECONDS = 0.00015
# On a busy machine a process that sleeps is served sooner than one that polls and gives way.
BUSY_SECONDS = 0.001
REST_SECONDS = 0.02

_yield_cpu = getattr(os, "sched_yield", lambda: None)


class Linger:
    def __init__(self) -> None:
        self._loop = asyncio.get_running_loop()
        self._until = self._rests_until = 0.0
        self._is_chatty = self._is_polling = False

    def heard(self) -> None:
        self._is_chatty = self._rests_until < perf_counter() < self._until

    def answered(self) -> None:
        self._until = perf_counter() + LINGER_SECONDS
        if self._is_chatty and not self._is_polling:
            self._poll()

    def _poll(self) -> None:
        now = perf_counter()
        self._is_polling = now < self._until
        if self._is_polling:
            _yield_cpu()  # the client may be waiting for this very core
            if perf_counter() > now + BUSY_SECONDS:
                self._rests_until = now + REST_SECONDS
            self._loop.call_soon(self._poll)
