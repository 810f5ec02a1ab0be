"""The methods for a provider that lives in the client, and for auditing what clients do."""

import asyncio
from typing import Any

from msgspec import to_builtins

from titled.core import events
from titled.core.change import Change, require
from titled.engine.caller import Caller, ClientProvider, Slot
from titled.engine.engine import Engine, in_turn
from titled.protocol.data import Cadence
from titled.protocol.errors import RequestFailed
from titled.protocol.params import (
    ModelPrompt,
    PromptParams,
    ReadReplyParams,
    Recorded,
    RecordRequestParams,
    RecordResultParams,
    RecordSyncParams,
    SessionParams,
    Suggestion,
)
from titled.text.masking import mask_json
from titled.text.titles import normalise


def register(caller: Caller, provider: ClientProvider, cadence: Cadence) -> None:
    if caller.registered:
        raise RequestFailed(
            "provider_exists", f"provider {caller.registered.provider.id!r} is still registered"
        )
    caller.registered = Slot(provider, cadence)


def unregister(engine: Engine, caller: Caller, provider: ClientProvider) -> asyncio.Task[None]:
    slot = caller.registered
    assert slot is not None
    slot.closed = True
    engine.workshop.cancel(*(w for w in engine.workshop.of_caller(caller) if w.slot is slot))

    async def release() -> None:
        await provider.settled()
        if caller.registered is slot:
            caller.registered = None

    return asyncio.create_task(release())


def lend_prompt(engine: Engine, caller: Caller, params: PromptParams) -> ModelPrompt:
    from titled.providers import lending  # loads the model provider, which most never need

    return lending.prompt(params, caller.settings)


def read_reply(engine: Engine, caller: Caller, params: ReadReplyParams) -> Suggestion:
    from titled.providers import lending

    return lending.read_reply(params, caller.settings)


def record_request(
    engine: Engine, caller: Caller, params: RecordRequestParams, fields: dict[str, Any]
) -> asyncio.Task[Recorded]:
    """`fields` are the params as sent, with those that only the client's model knows."""
    return _record(engine, caller, params, events.LLM_REQUEST, mask_json(fields))


def record_result(
    engine: Engine, caller: Caller, params: RecordResultParams
) -> asyncio.Task[Recorded]:
    return _record(engine, caller, params, events.LLM_RESULT, mask_json(to_builtins(params)))


def record_sync(engine: Engine, caller: Caller, params: RecordSyncParams) -> asyncio.Task[Recorded]:
    fields = to_builtins(params) | {"title": normalise(params.title)}
    if params.previous and not params.previous.by_user:
        fields["previous"] = mask_json(fields["previous"])
    return _record(engine, caller, params, events.SYNCED, fields)


@in_turn
async def _record(
    engine: Engine, caller: Caller, params: SessionParams, type: str, fields: dict[str, Any]
) -> Recorded:
    data = {name: value for name, value in fields.items() if name != "sessionId"}

    async def decide(change: Change) -> Recorded:
        require(params.session_id, change.before)
        return Recorded(change.log(type, data))

    return await engine.journal.update(params.session_id, decide, caller)
