"""The methods that read a title or set one on request."""

import asyncio
from collections.abc import Awaitable

from titled.core import acceptance, events
from titled.core.change import Change, require
from titled.core.session import Session, snapshot
from titled.engine import dialogue, offline
from titled.engine.caller import Caller, Slot, serving
from titled.engine.engine import Engine, in_turn
from titled.engine.scheduling import free_slowly
from titled.engine.work import Outcome, Work, superseded
from titled.protocol.data import Moment, Snapshot
from titled.protocol.errors import RequestFailed
from titled.protocol.params import (
    History,
    NoParams,
    RefreshParams,
    RenameParams,
    SessionParams,
    Suggestion,
    SuggestParams,
)
from titled.store.base import Span

UNDO_DEPTH = 250


def get(
    engine: Engine, caller: Caller, params: SessionParams
) -> Snapshot | Awaitable[Snapshot | None] | None:
    """It follows its own connection's writes, but waits for no other's import or rebuild."""
    if caller.is_busy and engine.journal.lanes.is_busy(params.session_id):
        return _get_in_turn(engine, caller, params)
    return engine.store.title(params.session_id)


@in_turn
async def _get_in_turn(engine: Engine, caller: Caller, params: SessionParams) -> Snapshot | None:
    return (await engine.store.load(params.session_id)).title


@in_turn
async def history(engine: Engine, caller: Caller, params: SessionParams) -> History:
    session = require(params.session_id, await engine.store.load(params.session_id))
    titles = engine.journal.replay(params.session_id, session.next_seq, events.TITLE)
    return History([snapshot(event) async for event in titles])


@in_turn
async def rename(engine: Engine, caller: Caller, params: RenameParams) -> Snapshot:
    async def decide(change: Change) -> Snapshot:
        require(params.session_id, change.before)
        return change.pin(acceptance.typed_title(params.title, caller.settings))

    return await engine.journal.update(params.session_id, decide, caller)


@in_turn
async def undo(engine: Engine, caller: Caller, params: SessionParams) -> Snapshot:
    """Going back is the person's choice, so it pins. Undoing again goes further back."""

    async def decide(change: Change) -> Snapshot:
        stop = require(params.session_id, change.before).next_seq
        span = Span(0, stop, UNDO_DEPTH, events.TITLE, newest_first=True)
        revisions = await engine.store.events(params.session_id, span)
        for event in revisions:
            if event.seq >= stop:
                continue
            stop = event.data.get("restores", event.seq)
            if event.data["title"] != revisions[0].data["title"]:
                return change.pin(event.data["title"], restores=stop)
        raise RequestFailed("nothing_to_undo", "this session has no earlier title")

    return await engine.journal.update(params.session_id, decide, caller)


def refresh(engine: Engine, caller: Caller, params: RefreshParams) -> Outcome:
    outcome = Outcome()

    def pass_on_failure(step: asyncio.Task[None]) -> None:
        if error := step.exception():
            outcome.fail(error)

    _refresh(engine, caller, params, caller.slot, outcome).add_done_callback(pass_on_failure)
    return outcome


@in_turn
async def _refresh(
    engine: Engine, caller: Caller, params: RefreshParams, slot: Slot | None, outcome: Outcome
) -> None:
    """Holds the session's turn only until the provider has been asked."""

    first_try: Change | None = None  # another process may get in before the commit

    async def decide(change: Change) -> Work | Snapshot | None:
        nonlocal first_try
        first_try = first_try or change
        started = Moment(first_try.before.next_seq, first_try.now)
        session = require(params.session_id, change.before)
        if params.if_unpinned and session.pinned:
            return session.title
        asked = serving(slot, session.route)
        if params.require_provider and not asked:
            raise RequestFailed("no_model", "no provider is registered and no model is named")
        if not session.prompts:
            return None
        if asked:
            return Work(caller, asked, "refresh", change, outcome, params.pin)
        draft = await offline.draft_topic(engine.store, change, caller.settings)
        if outcome.cancelled():
            return None
        if acceptance.is_superseded(session, first_try.before.generation, started):
            raise superseded()
        outcome.committing = True
        title = change.log_title(draft)
        return change.pin(title.title) if params.pin else title

    result = await engine.journal.update(params.session_id, decide, caller)
    if outcome.cancelled():
        return
    if not isinstance(result, Work):
        outcome.set_result(result)
    elif result.slot.closed:
        raise superseded()
    else:
        engine.workshop.cancel(*engine.workshop.of_session(params.session_id))
        engine.workshop.start(result)


async def suggest(engine: Engine, caller: Caller, params: SuggestParams) -> Suggestion:
    scratch = Change("", Session(), now=0)  # has no stored past and is never committed
    said = await dialogue.extract(engine.journal, params.messages)
    await dialogue.log_new(engine.journal, scratch, said)
    free_slowly(scratch.events)
    if not scratch.after.prompts:
        return Suggestion(None)
    return Suggestion((await offline.draft_topic(engine.store, scratch, caller.settings)).title)


def watch(engine: Engine, caller: Caller, params: NoParams) -> None:
    caller.watches_all = True
