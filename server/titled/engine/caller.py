"""One connection, as the engine sees it."""

import asyncio
from collections.abc import Callable, Coroutine
from dataclasses import dataclass, field
from typing import Any, Protocol, TypeVar

from titled.protocol.data import Cadence, Route, Snapshot
from titled.protocol.settings import Settings
from titled.providers.base import Provider

T = TypeVar("T")


class ClientProvider(Provider, Protocol):
    async def settled(self) -> None:
        """Returns once every call has been answered or has passed its deadline."""


@dataclass
class Slot:
    """A provider and its cadence. A closed slot starts no more work."""

    provider: Provider
    cadence: Cadence
    closed: bool = False


@dataclass(eq=False)
class Caller:
    settings: Settings
    model: Slot | None
    announce: Callable[[str, Snapshot | None], None]
    warn: Callable[[str], None]
    registered: Slot | None = None
    follows: set[str] = field(default_factory=set)
    watches_all: bool = False
    _steps: set[asyncio.Task[Any]] = field(default_factory=set)

    @property
    def slot(self) -> Slot | None:
        """Read it when a request arrives: a later `register` must not affect that request."""
        return self.registered if self.registered and not self.registered.closed else self.model

    @property
    def is_busy(self) -> bool:
        return bool(self._steps)

    def hears(self, session_id: str) -> bool:
        return self.watches_all or session_id in self.follows

    def track(self, step: asyncio.Task[T]) -> asyncio.Task[T]:
        self._steps.add(step)
        step.add_done_callback(self._steps.discard)
        return step

    def after_earlier_steps(self, job: Callable[[], Coroutine[Any, Any, T]]) -> asyncio.Task[T]:
        """A request about the whole store sees what this connection sent before it."""
        earlier = set(self._steps)
        for step in earlier:
            step.add_done_callback(earlier.discard)  # its result may be large

        async def run() -> T:
            while earlier:
                await asyncio.wait([next(iter(earlier))])
            return await job()

        return asyncio.create_task(run())


def serving(slot: Slot | None, route: Route | None) -> Slot | None:
    """The slot, unless its provider has no model for this route."""
    return slot if slot and slot.provider.accepts(route, "refresh") else None
