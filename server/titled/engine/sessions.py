"""The methods that open, fork, close, delete and read sessions."""

import asyncio
from functools import partial

from titled.core import events
from titled.core.change import Change, require
from titled.core.session import Session
from titled.engine.caller import Caller
from titled.engine.engine import Engine, in_turn
from titled.engine.journal import Journal
from titled.protocol.data import Event, SessionInfo, Snapshot
from titled.protocol.errors import RequestFailed
from titled.protocol.params import (
    Events,
    EventsParams,
    ListParams,
    OpenParams,
    Projects,
    ProjectsParams,
    SessionPage,
    SessionParams,
)
from titled.store.base import Span
from titled.store.records import encode

PAGE_BYTES = 16 * 1024 * 1024  # so that a page of events fits in a frame


def open_session(
    engine: Engine, caller: Caller, params: OpenParams
) -> asyncio.Task[Snapshot | None]:
    async def decide(change: Change) -> Snapshot | None:
        parent = None if change.before.exists else params.parent_session_id
        change.create()
        if parent:
            await _inherit(engine.journal, change, parent)
        change.log_meta(events.MetaData(params.app, params.cwd or None, params.interactive, parent))
        return change.after.title

    step = partial(engine.journal.update, params.session_id, decide, caller)
    involved = filter(None, (params.session_id, params.parent_session_id))
    return caller.track(engine.journal.lanes.run(step, *involved))


async def _inherit(journal: Journal, change: Change, parent_id: str) -> None:
    parent = require(parent_id, await journal.store.load(parent_id))
    async for event in journal.replay(parent_id, parent.next_seq):
        change.add(event)
    if (await journal.store.load(parent_id)).generation != parent.generation:
        raise RequestFailed("session_not_found", f"session {parent_id!r} has just been deleted")


@in_turn
async def close(engine: Engine, caller: Caller, params: SessionParams) -> None:
    engine.workshop.cancel(*engine.workshop.of_session(params.session_id))
    caller.follows.discard(params.session_id)


@in_turn
async def delete(engine: Engine, caller: Caller, params: SessionParams) -> None:
    async def decide(change: Change) -> None:
        # Erasing again finishes a deletion that a crash cut short.
        if change.before.exists or change.before.deleted:
            change.erase()

    await engine.journal.update(params.session_id, decide, caller)


@in_turn
async def read_events(engine: Engine, caller: Caller, params: EventsParams) -> Events:
    session = require(params.session_id, await engine.store.load(params.session_id))
    span = Span(
        params.after_seq + 1, session.next_seq, params.limit + 1, params.type, params.newest_first
    )
    found = await engine.store.events(params.session_id, span)
    page: list[Event] = []
    size = 0
    for event in found[: params.limit]:
        size += len(encode(event))
        if page and size > PAGE_BYTES:
            break
        page.append(event)
    return Events(page, more=len(page) < len(found))


def list_sessions(engine: Engine, caller: Caller, params: ListParams) -> asyncio.Task[SessionPage]:
    async def read_page() -> SessionPage:
        page = await engine.store.sessions(params)
        return SessionPage([_info(*row) for row in page.sessions], page.next_cursor)

    return caller.after_earlier_steps(read_page)


def list_projects(engine: Engine, caller: Caller, params: ProjectsParams) -> asyncio.Task[Projects]:
    async def read() -> Projects:
        found = await engine.store.projects(params.limit + 1)
        return Projects(found[: params.limit], more=len(found) > params.limit)

    return caller.after_earlier_steps(read)


def _info(session_id: str, session: Session) -> SessionInfo:
    return SessionInfo(
        session_id,
        session.title,
        session.created_at,
        session.active_at,
        session.prompts,
        session.interactive,
        session.app,
        session.cwd,
        session.parent_session_id,
    )
