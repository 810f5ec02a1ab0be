"""Provider calls in flight. Cancelling one saves cost; the check at commit gives correctness."""

import asyncio
import logging
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import anyio

from titled.core import acceptance, cadence, events
from titled.core.change import Change
from titled.core.session import Session
from titled.engine import dialogue
from titled.engine.caller import Caller, Slot
from titled.engine.journal import Journal
from titled.protocol.data import GenerateParams, Moment, Snapshot
from titled.protocol.errors import RequestFailed
from titled.providers.base import AuditType, Call, Trigger

LATEST_TURNS = 200

log = logging.getLogger(__name__)


class Outcome(asyncio.Future[Snapshot | None]):
    """What a refresh waits on. Once its title is being committed, it cannot be cancelled."""

    committing = False

    def cancel(self, msg: Any = None) -> bool:
        return not self.committing and super().cancel(msg)

    def fail(self, error: BaseException) -> None:
        if not self.done():
            self.set_exception(error)


@dataclass(eq=False)
class Work:
    caller: Caller
    slot: Slot
    trigger: Trigger
    change: Change  # the one that called for this work: the provider sees the log up to its end
    outcome: Outcome | None = None
    pin: bool = False
    request: Moment | None = None  # of its latest request to a model
    # Named lazily: loading anyio's backend would add a twentieth to every start.
    token: "anyio.CancelScope" = field(default_factory=lambda: anyio.CancelScope())

    @property
    def session_id(self) -> str:
        return self.change.session_id

    def is_stale(self, session: Session) -> bool:
        if self.token.cancel_called or (self.outcome is not None and self.outcome.cancelled()):
            return True
        return acceptance.is_superseded(session, self.change.after.generation, self.started)

    @property
    def started(self) -> Moment:
        return Moment(self.change.after.next_seq, self.change.now)


def superseded() -> RequestFailed:
    return RequestFailed("superseded", "a rename, a close or newer work overtook this title")


class Workshop:
    def __init__(self, journal: Journal) -> None:
        self._journal = journal
        self._tasks: dict[asyncio.Task[None], Work] = {}
        self._running: dict[str, set[Work]] = {}

    def __len__(self) -> int:
        return sum(map(len, self._running.values()))

    def is_running(self, session_id: str) -> bool:
        return session_id in self._running

    def start(self, work: Work) -> None:
        self._running.setdefault(work.session_id, set()).add(work)
        if work.outcome is not None:
            work.outcome.add_done_callback(partial(self._on_outcome, work))
        task = asyncio.create_task(self._run(work))
        self._tasks[task] = work
        task.add_done_callback(self._tasks.pop)

    async def close(self) -> None:
        """Cancels every call, and waits while each logs how it ended."""
        self.cancel(*(work for works in self._running.values() for work in works))
        await asyncio.gather(*self._tasks)

    def of_session(self, session_id: str) -> list[Work]:
        return list(self._running.get(session_id, ()))

    def of_caller(self, caller: Caller) -> list[Work]:
        return [work for works in self._running.values() for work in works if work.caller is caller]

    def cancel(self, *works: Work) -> None:
        for work in works:
            work.token.cancel()
            self._forget(work)
            if work.outcome is not None and not work.outcome.committing:
                work.outcome.fail(superseded())

    def cancel_stale(self, session_id: str, session: Session) -> None:
        self.cancel(*(work for work in self.of_session(session_id) if work.is_stale(session)))

    def _on_outcome(self, work: Work, outcome: asyncio.Future[Any]) -> None:
        if outcome is work.outcome and outcome.cancelled():
            self.cancel(work)

    def _forget(self, work: Work) -> None:
        works = self._running.get(work.session_id, set())
        works.discard(work)
        if not works:
            self._running.pop(work.session_id, None)

    async def _run(self, work: Work) -> None:
        with work.token:
            answer: events.TitleData | RequestFailed
            try:
                answer = await self._ask(work)
            except RequestFailed as error:
                answer = error
            except Exception:
                log.exception("provider %r failed", work.slot.provider.id)
                answer = RequestFailed("provider_error", "the provider failed; see standard error")
            self._journal.lanes.run(partial(self._finish, work, answer), work.session_id)

    async def _ask(self, work: Work) -> events.TitleData:
        session, settings, provider = work.change.after, work.caller.settings, work.slot.provider
        with anyio.move_on_after(settings.timeout_ms / 1000):
            start = session.first_prompt or 0
            prompts, replies = await dialogue.read(
                self._journal.store, work.change, start, LATEST_TURNS
            )
            if work.token.cancel_called or not prompts:
                raise superseded()
            request = GenerateParams(work.session_id, provider.id, prompts, replies, session.route)
            topic = prompts[0].seq if session.topic is None else session.topic
            call = Call(request, work.trigger, partial(self._audit, work), topic)
            return acceptance.provider_title(request, await provider.generate(call), settings)
        raise RequestFailed("timeout", f"no title within {settings.timeout_ms} ms (timeoutMs)")

    async def _audit(self, work: Work, type: AuditType, data: dict[str, Any]) -> int:
        async def decide(change: Change) -> int:
            if type == events.LLM_REQUEST:
                if self._is_needless(work, change):
                    self.cancel(work)
                work.request = Moment(change.before.next_seq, change.now)
            erased = change.before.generation != work.change.after.generation
            if erased or (type == events.LLM_REQUEST and work.is_stale(change.before)):
                raise superseded()
            return change.log(type, data)

        update = partial(self._journal.update, work.session_id, decide)
        return await asyncio.shield(self._journal.lanes.run(update, work.session_id))

    def _is_needless(self, work: Work, change: Change) -> bool:
        """Whether another daemon has paid for this title, or is doing so now."""
        if work.trigger in ("refresh", "all-prompts"):
            return False
        call = change.before.open_call
        return change.before.settled or (
            cadence.is_taken(change, work.caller.settings.timeout_ms)
            and not any(
                (ours.session_id, ours.request) == (work.session_id, call)
                for ours in self._tasks.values()
            )
        )

    async def _finish(self, work: Work, answer: events.TitleData | RequestFailed) -> None:
        async def decide(change: Change) -> Snapshot | RequestFailed:
            if work.is_stale(change.before):
                raise superseded()
            self._forget(work)
            if work.outcome is not None:
                work.outcome.committing = True
            if isinstance(answer, RequestFailed):
                failure = {"titleProvider": work.slot.provider.id, "reason": answer.reason}
                change.log(events.FAILED, failure)
                return answer
            title = change.log_title(answer, work.started)
            return change.pin(title.title) if work.pin else title

        try:
            result = await self._journal.update(work.session_id, decide)
        except RequestFailed as error:
            result = error
        finally:
            self._forget(work)
        if work.outcome is None:
            if isinstance(result, RequestFailed) and result.reason != "superseded":
                work.caller.warn(_warning(work, result))
        elif isinstance(result, RequestFailed):
            work.outcome.fail(result)
        else:
            work.outcome.set_result(result)


def _warning(work: Work, error: RequestFailed) -> str:
    return (
        f"provider {work.slot.provider.id!r} gave no title for session {work.session_id!r}"
        f" ({error.reason}): {error.message}"
    )
