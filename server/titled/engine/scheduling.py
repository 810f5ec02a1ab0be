"""Sharing one event loop: order within a session, and fairness between long jobs."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from typing import Any, TypeVar

T = TypeVar("T")

SLICE_SECONDS = 0.004
FREED_AT_ONCE = 2000


class Lanes:
    """Runs the steps of one session one after another, in the order they were handed in."""

    def __init__(self) -> None:
        self._last: dict[str, asyncio.Task[Any]] = {}

    def is_busy(self, session_id: str) -> bool:
        return session_id in self._last

    def run(self, step: Callable[[], Awaitable[T]], *session_ids: str) -> asyncio.Task[T]:
        """Takes its place at once. Never cancel the task: a step may be in mid-commit."""
        earlier = [self._last[id] for id in session_ids if id in self._last]
        task = asyncio.create_task(self._after(earlier, step, session_ids))
        self._last.update(dict.fromkeys(session_ids, task))
        return task

    async def drain(self) -> None:
        while self._last:
            await asyncio.wait(self._last.values())

    async def _after(
        self,
        earlier: list[asyncio.Task[Any]],
        step: Callable[[], Awaitable[T]],
        session_ids: tuple[str, ...],
    ) -> T:
        try:
            if earlier:
                await asyncio.wait(earlier)
                earlier.clear()
            return await step()
        finally:
            task = asyncio.current_task()
            for session_id in session_ids:
                if self._last.get(session_id) is task:
                    del self._last[session_id]


class Pacer:
    """Long jobs share one slice of each turn of the loop, however many of them there are."""

    def __init__(self) -> None:
        self._slice_ends: float | None = None

    async def pace(self) -> None:
        if self._slice_ends is None:
            self._slice_ends = time.monotonic() + SLICE_SECONDS
            asyncio.get_running_loop().call_soon(self._end_slice)
        elif time.monotonic() > self._slice_ends:
            await asyncio.sleep(0)

    def _end_slice(self) -> None:
        self._slice_ends = None


def free_slowly(items: list[Any]) -> None:
    """Outlives a long list's owner, then lets go piece by piece: freeing cannot be interrupted."""
    for turn, start in enumerate(range(FREED_AT_ONCE, len(items), FREED_AT_ONCE), 1):
        piece = items[start : start + FREED_AT_ONCE]
        asyncio.get_running_loop().call_later(0.05 + turn * SLICE_SECONDS, piece.clear)
