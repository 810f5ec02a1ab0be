"""Moves dialogue into a log, and reads back a bounded part of it."""

from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

from msgspec import Struct

from titled.core import events
from titled.core.change import Change
from titled.engine import early
from titled.engine.journal import Journal
from titled.protocol.data import Message, Turn
from titled.protocol.errors import RequestFailed
from titled.protocol.params import MAX_MESSAGES
from titled.store.base import Span, Store
from titled.text.dialogue import visible


class Said(Struct, gc=False):
    """The visible part of a host's message."""

    type: str
    text: str
    id: str | None
    time: int | None
    early: bool


class Dialogue(NamedTuple):
    prompts: list[Turn]
    replies: list[Turn]


async def extract(journal: Journal, messages: Collection[Message]) -> list[Said | None]:
    if len(messages) > MAX_MESSAGES:
        raise RequestFailed("too_large", f"a request may carry at most {MAX_MESSAGES} messages")
    said: list[Said | None] = []
    for message in messages:
        if said:
            await journal.pace()
        said.append(_said(message))
    return said


async def log_new(
    journal: Journal, change: Change, said: Sequence[Said | None]
) -> list[int | None]:
    """Gives each message's seq, or None where it is empty or its id is in the log already."""
    ids = [item.id for item in said if item and item.id]
    known: set[str] = set()
    if ids and change.before.next_seq:
        known = await journal.store.known_ids(change.session_id, ids)
    if change.before.early:
        new = [item for item in said if item and item.id and item.id not in known]
        known |= await early.identify(journal.store, change, new)
    any_early = any(item and item.early for item in said)
    recent = await early.recent(journal.store, change) if any_early else []
    seqs: list[int | None] = []
    for item in said:
        if seqs:
            await journal.pace()
        if item is None or item.id in known or (item.early and early.is_late(item, recent, change)):
            seqs.append(None)
            continue
        data: dict[str, Any] = {"text": item.text}
        if item.early:
            data["early"] = True
        if item.id:
            data["id"] = item.id
            known.add(item.id)
        seqs.append(change.log(item.type, data, item.time))
    return seqs


async def read(store: Store, change: Change, start: int, latest: int) -> Dialogue:
    """From seq `start` on: the first prompt and reply, and the `latest` of each after those."""
    return Dialogue(
        await _turns(store, change, events.PROMPT, start, latest),
        await _turns(store, change, events.REPLY, start, latest),
    )


def _said(message: Message) -> Said | None:
    if (found := visible(message)) is None:
        return None
    role, text = found
    time = None if message.time is None else int(message.time)
    type = events.PROMPT if role == "user" else events.REPLY
    return Said(type, text, message.id, time, message.early and not message.id)


async def _turns(store: Store, change: Change, type: str, start: int, latest: int) -> list[Turn]:
    session_id, stop = change.session_id, change.before.next_seq
    found = []
    if start < stop:
        found = await store.events(session_id, Span(start, stop, latest + 1, type, True))
        found.reverse()
        if len(found) > latest:
            found[:1] = await store.events(session_id, Span(start, stop, 1, type))
    found += [event for event in change.events if event.type == type and event.seq >= start]
    del found[1 : max(1, len(found) - latest)]
    return [Turn(event.seq, event.data["text"]) for event in found]
