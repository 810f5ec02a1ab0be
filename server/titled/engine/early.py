"""Keeps a message from being logged twice: once `early`, and again from its host's transcript.

A hook or a proxy sees a message before the host has given it an id. When the same message comes
with its id, only the id is logged.
"""

from collections import defaultdict
from collections.abc import Sequence
from typing import TYPE_CHECKING

from titled.core import events
from titled.core.change import Change
from titled.protocol.data import Event
from titled.store.base import Span, Store

if TYPE_CHECKING:
    from titled.engine.dialogue import Said

RECENT_EVENTS = 100
SAME_MOMENT_MS = 30_000


async def identify(store: Store, change: Change, new: Sequence["Said"]) -> set[str]:
    """Logs and gives the ids of those messages that the log has in their early form."""
    waiting: dict[tuple[str, str], list[Event]] = defaultdict(list)
    for seq in change.before.early if new else ():
        (event,) = await store.events(change.session_id, Span(seq, seq + 1, 1))
        waiting[event.type, _squeezed(event.data["text"])].append(event)
    twins: dict[str | None, Event] = {}
    for item in new if waiting else ():
        if item.id not in twins and (same := waiting.get((item.type, _squeezed(item.text)))):
            twins[item.id] = same.pop(0)
    for event in (event for left in waiting.values() for event in left):
        alike = (item for item in new if item.id not in twins and _is_reworded(event, item))
        if twin := next(alike, None):
            twins[twin.id] = event
    for id, event in twins.items():
        change.log(events.MESSAGE_ID, {"id": id, "messageSeq": event.seq})
    return {id for id in twins if id}


async def recent(store: Store, change: Change) -> list[Event]:
    span = Span(0, change.before.next_seq, RECENT_EVENTS, newest_first=True)
    return (await store.events(change.session_id, span))[::-1] if span.stop else []


def is_late(item: "Said", recent: list[Event], change: Change) -> bool:
    """Whether the transcript, or another watcher of the session, has brought it already.

    An earlier message that was itself logged early has had its sighting, so this is a repetition.
    """
    log = recent + change.events[-RECENT_EVENTS:]
    messages = [event for event in log if event.type in (events.PROMPT, events.REPLY)]
    return any(
        (event.type, event.data["text"]) == (item.type, item.text)
        and (event is messages[-1] or not event.data.get("early"))
        for event in messages
    )


def _squeezed(text: str) -> str:
    return "".join(text.split())


def _is_reworded(event: Event, item: "Said") -> bool:
    """A host may write a prompt down with the names of its attachments put in."""
    if not event.type == item.type == events.PROMPT:
        return False
    if item.time is None or abs(item.time - event.time) > SAME_MOMENT_MS:
        return False
    return all(word in item.text for word in event.data["text"].split())
