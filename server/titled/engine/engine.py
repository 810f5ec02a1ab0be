"""What all connections share: the journal and the calls in flight."""

import asyncio
from collections.abc import Awaitable, Callable
from functools import partial
from typing import TypeVar, TypeVarTuple

from titled.core.session import Session
from titled.engine.caller import Caller
from titled.engine.journal import Journal
from titled.engine.work import Workshop
from titled.protocol.params import SessionParams
from titled.store.base import Store

T = TypeVar("T")
P = TypeVar("P", bound=SessionParams)
More = TypeVarTuple("More")


class Engine:
    def __init__(self, store: Store) -> None:
        self.store = store
        self.journal = Journal(store, self._on_retitled)
        self.workshop = Workshop(self.journal)
        relay = self.journal.relay_other_processes(self.workshop.is_running)
        self._relay = asyncio.create_task(relay)

    async def close(self) -> None:
        self._relay.cancel()
        await asyncio.wait([self._relay])
        await self.workshop.close()
        await self.journal.lanes.drain()
        await self.store.close()

    def join(self, caller: Caller) -> None:
        self.journal.callers.add(caller)

    def leave(self, caller: Caller, model_finishes: bool) -> asyncio.Task[None]:
        """Lets the caller's writes commit, then ends its work, or all but the model's."""
        if caller.registered:
            caller.registered.closed = True
        if caller.model and not model_finishes:
            caller.model.closed = True

        async def end_work() -> None:
            self.journal.callers.discard(caller)
            for work in self.workshop.of_caller(caller):
                if work.outcome is not None and work.outcome.cancel():
                    work.outcome = None
                if work.slot.closed:
                    self.workshop.cancel(work)

        return caller.after_earlier_steps(end_work)

    def _on_retitled(self, session_id: str, session: Session) -> None:
        self.workshop.cancel_stale(session_id, session)


def in_turn(
    method: Callable[[Engine, Caller, P, *More], Awaitable[T]],
) -> Callable[[Engine, Caller, P, *More], asyncio.Task[T]]:
    """Makes a request take effect after all earlier ones for its session."""

    def schedule(engine: Engine, caller: Caller, params: P, /, *more: *More) -> asyncio.Task[T]:
        step = partial(method, engine, caller, params, *more)
        return caller.track(engine.journal.lanes.run(step, params.session_id))

    return schedule
