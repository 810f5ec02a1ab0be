"""The methods that treat logs whole: restore, rebuild and usage."""

import asyncio
from bisect import bisect
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from itertools import accumulate

from msgspec import ValidationError, convert, structs

from titled.core import events
from titled.core.change import Change
from titled.core.session import Session
from titled.engine.caller import Caller
from titled.engine.engine import Engine, in_turn
from titled.engine.journal import Journal
from titled.protocol.data import Event
from titled.protocol.errors import InvalidParams, RequestFailed
from titled.protocol.params import (
    NoParams,
    Rebuilt,
    Restored,
    RestoreParams,
    UsageReport,
)
from titled.store.base import Conflict, Span
from titled.text.controls import without_controls
from titled.text.dialogue import masked_head_and_tail
from titled.text.masking import mask, mask_json
from titled.text.titles import normalise

# A rebuild folds this much side by side, in one turn of the loop.
BATCH_SESSIONS = 100
BATCH_EVENTS = 2000


@in_turn
async def restore(engine: Engine, caller: Caller, params: RestoreParams) -> Restored:
    """Adds what the log lacks. Events that it has already must be the same, so none is lost."""
    start = params.events[0].seq if params.events else 0
    given = []
    for seq, event in enumerate(params.events, start):
        given.append(_checked(event, seq))
        await engine.journal.pace()

    async def decide(change: Change) -> Restored:
        if change.before.deleted:
            if start == 0:
                caller.warn(
                    f"session {params.session_id!r} was deleted here, so it is not restored"
                )
            return Restored(0, None)
        if start > change.before.next_seq:
            raise InvalidParams(f"`events` must start at or before seq {change.before.next_seq}")
        overlap = params.events[: change.before.next_seq - start]
        span = Span(start, start + len(overlap), len(overlap))
        stored = await engine.store.events(params.session_id, span)
        if stored not in (overlap, given[: len(overlap)]):
            raise RequestFailed(
                "session_exists", f"session {params.session_id!r} has a different log here"
            )
        change.create()
        for event in given[len(overlap) :]:
            change.add(event)
            await engine.journal.pace()
        return Restored(len(change.events), change.after.title)

    return await engine.journal.update(params.session_id, decide, caller)


def _checked(event: Event, seq: int) -> Event:
    """An export is a file that anyone may have edited, so it passes the same guards as input."""
    if event.seq != seq:
        raise InvalidParams(f"`events` has seq {event.seq} where {seq} belongs")
    try:
        data = convert(event.data, events.SHAPES.get(event.type, dict))
    except ValidationError as error:
        raise InvalidParams(f"`events`: the data of seq {seq} is invalid: {error}") from error
    if isinstance(data, events.TitleData) and normalise(data.title) != (data.title or None):
        raise InvalidParams(f"`events`: the title at seq {seq} is not one clean line")
    starts_later = isinstance(data, events.TopicData) and data.start_seq >= seq
    if starts_later or (event.started and event.started.seq > seq):
        raise InvalidParams(f"`events`: seq {seq} refers to a later event")
    if isinstance(data, events.MessageData):
        return structs.replace(
            event, data=event.data | {"text": masked_head_and_tail(without_controls(data.text))}
        )
    if isinstance(data, events.TitleData) and data.source.kind != "user":
        return structs.replace(event, data=event.data | {"title": mask(data.title)})
    if event.type == events.LLM_REQUEST:
        return structs.replace(event, data=mask_json(event.data))
    return event


def rebuild(engine: Engine, caller: Caller, report: Callable[[int], None]) -> asyncio.Task[Rebuilt]:
    async def run() -> Rebuilt:
        journal, total, after_id = engine.journal, Rebuilt(0, 0), ""
        while heads := _affordable(await engine.store.heads(after_id, BATCH_SESSIONS)):
            steps = [journal.lanes.run(partial(_refold, journal, *row), row[0]) for row in heads]
            total.repaired += sum(await asyncio.shield(asyncio.gather(*steps)))
            total.sessions += len(heads)
            after_id = heads[-1][0]
            report(total.sessions)
        return total

    return caller.after_earlier_steps(run)


def _affordable(heads: list[tuple[str, Session]]) -> list[tuple[str, Session]]:
    totals = list(accumulate(head.next_seq for _, head in heads))
    return heads[: bisect(totals, BATCH_EVENTS) or 1]


async def _refold(journal: Journal, session_id: str, head: Session) -> bool:
    """Rewrites a session's projections from its log, and tells whether they were wrong."""
    while True:
        await journal.pace()
        stored = None
        with suppress(RequestFailed):
            stored = await journal.store.load(session_id)
        if stored and (stored.generation, stored.next_seq) > (head.generation, head.next_seq):
            head = stored
        if not head.exists:
            return False
        change = Change(session_id, head, now=0)
        change.reindex = True
        change.after = Session(True, head.generation, created_at=head.created_at)
        change.after.erased_at = stored.erased_at if stored else 0
        async for event in journal.replay(session_id, head.next_seq):
            change.after.apply(event)
        with suppress(Conflict):
            await journal.store.commit(change)
            return change.after != stored
        if stored is None:
            return False


def usage(engine: Engine, caller: Caller, params: NoParams) -> asyncio.Task[UsageReport]:
    async def add_up() -> UsageReport:
        total = UsageReport(0, 0, 0, 0, 0)
        async for page in engine.store.states():
            for session in page:
                total.sessions += 1
                total.calls += session.calls
                total.failed += session.failed_calls
                total.input_tokens += session.input_tokens
                total.output_tokens += session.output_tokens
        return total

    return caller.after_earlier_steps(add_up)
