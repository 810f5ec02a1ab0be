"""`session/append` and `session/import`: messages go in, and titles follow from the cadence."""

import asyncio

from titled.core import acceptance, cadence, events
from titled.core.change import Change
from titled.engine import dialogue, offline
from titled.engine.caller import Caller, Slot, serving
from titled.engine.engine import Engine, in_turn
from titled.engine.work import Work
from titled.protocol.params import Appended, AppendParams, ImportParams
from titled.protocol.settings import Settings
from titled.store.base import Store


def append(engine: Engine, caller: Caller, params: AppendParams) -> asyncio.Task[Appended]:
    return _append(engine, caller, params, caller.slot)


@in_turn
async def _append(
    engine: Engine, caller: Caller, params: AppendParams, slot: Slot | None
) -> Appended:
    said = await dialogue.extract(engine.journal, params.messages)

    async def decide(change: Change) -> tuple[Change, list[int | None]]:
        change.create()
        if params.route:
            change.log_meta(events.MetaData(route=params.route))
        seqs = await dialogue.log_new(engine.journal, change, said)
        await _title_offline(
            engine.store, change, caller.settings, serving(slot, change.after.route)
        )
        return change, seqs

    change, seqs = await engine.journal.update(params.session_id, decide, caller)
    if slot and caller.settings.enabled and cadence.is_open_to_work(change):
        _start_provider(engine, Work(caller, slot, slot.cadence, change))
    return Appended(seqs, change.after.title)


@in_turn
async def import_session(engine: Engine, caller: Caller, params: ImportParams) -> Appended:
    said = await dialogue.extract(engine.journal, params.messages)

    async def decide(change: Change) -> Appended:
        if change.before.deleted:
            return Appended([None] * len(said), None)
        parent = None if change.before.exists else params.parent_session_id
        change.create(params.created_at)
        change.log_meta(
            events.MetaData(
                params.app, params.cwd or None, params.interactive, parent, params.route
            )
        )
        kept = [None if item and change.before.erased(item.time) else item for item in said]
        seqs = await dialogue.log_new(engine.journal, change, kept)
        if params.title and not change.before.erased(params.title.time):
            acceptance.adopt_host_title(change, params.title, caller.settings)
        if caller.settings.enabled and cadence.needs_fallback(change):
            change.log_title(await offline.draft_opening(engine.store, change, caller.settings))
        return Appended(seqs, change.after.title)

    return await engine.journal.update(params.session_id, decide, caller)


async def _title_offline(
    store: Store, change: Change, settings: Settings, slot: Slot | None
) -> None:
    """Logs the fallback, any change of topic and, with no provider, the cadence's titles."""
    if not settings.enabled:
        return
    if cadence.needs_fallback(change):
        change.log_title(await offline.draft_opening(store, change, settings))
    if not cadence.is_open_to_work(change):
        return
    automatic = slot.cadence if slot else settings.automatic
    if automatic == "on-drift" and cadence.has_later_prompt(change):
        await offline.follow_topic(store, change, settings)
    if slot is None and cadence.offline_is_due(change, automatic):
        draft = offline.draft_opening if automatic == "first-reply" else offline.draft_topic
        title = await draft(store, change, settings)
        if change.after.title is None or title.title != change.after.title.title:
            change.log_title(title)


def _start_provider(engine: Engine, work: Work) -> None:
    slot, change = work.slot, work.change
    running = engine.workshop.of_session(work.session_id)
    if slot.closed or not cadence.provider_is_due(change, slot.cadence, bool(running)):
        return
    if slot.provider.accepts(change.after.route, slot.cadence):
        engine.workshop.cancel(*(older for older in running if older.trigger != "refresh"))
        engine.workshop.start(work)
