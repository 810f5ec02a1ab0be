"""Requests that arrive together share one round trip, and writes one fsync."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from typing import Generic, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

MAX_ITEMS = 256


class Batcher(Generic[Item, Result]):
    """One batch runs at a time, so no request is answered from an older state than one before."""

    def __init__(self, run: Callable[[Sequence[Item]], Awaitable[Sequence[Result]]]) -> None:
        self._run = run
        self._queue: list[tuple[Item, asyncio.Future[Result]]] = []
        self._draining: asyncio.Task[None] | None = None

    def __call__(self, item: Item) -> asyncio.Future[Result]:
        done: asyncio.Future[Result] = asyncio.get_running_loop().create_future()
        self._queue.append((item, done))
        self._draining = self._draining or asyncio.create_task(self._drain())
        return done

    async def _drain(self) -> None:
        while self._queue:
            batch, self._queue = self._queue[:MAX_ITEMS], self._queue[MAX_ITEMS:]
            try:
                results = await self._run([item for item, _ in batch])
            except Exception as error:
                for _, done in batch:
                    if not done.cancelled():
                        done.set_exception(error)
            else:
                for (_, done), result in zip(batch, results, strict=True):
                    if not done.cancelled():
                        done.set_result(result)
        self._draining = None
