"""Gives the offline titler its part of a session, inside the change that needs the title."""

from titled.core import events
from titled.core.change import Change
from titled.engine import dialogue
from titled.protocol.data import Source
from titled.protocol.settings import Settings
from titled.store.base import Store
from titled.store.records import damaged
from titled.text.titles import fit

WINDOW = 20  # the latest prompts, and replies, that the titler reads
UNTITLED = "New conversation"


async def draft(
    store: Store, change: Change, settings: Settings, start: int, latest: int
) -> events.TitleData:
    from titled.providers.offline import compose  # its weights are not needed to answer a `get`

    prompts, replies = await dialogue.read(store, change, start, latest)
    if not prompts:
        raise damaged(store.location, LookupError("a prompt is missing"))
    result = compose(prompts, replies, settings)
    title = fit(result.title, settings) or fit(UNTITLED, settings)
    return events.TitleData(title, Source("fallback"), result.message_seqs)


async def draft_opening(store: Store, change: Change, settings: Settings) -> events.TitleData:
    return await draft(store, change, settings, change.after.first_prompt or 0, latest=0)


async def draft_topic(store: Store, change: Change, settings: Settings) -> events.TitleData:
    return await draft(store, change, settings, change.after.topic or 0, WINDOW)


async def follow_topic(store: Store, change: Change, settings: Settings) -> None:
    """Logs where the topic last moved, if it did so among the new prompts."""
    from titled.providers.offline import has_drifted

    session = change.after
    assert session.topic is not None and session.title is not None
    prompts, replies = await dialogue.read(store, change, session.topic, WINDOW)
    title, first = session.title.title, 0
    for index, prompt in enumerate(prompts):
        if index == 0 or prompt.seq < change.before.next_seq:
            continue
        between = [reply for reply in replies if prompts[first].seq < reply.seq < prompt.seq]
        if has_drifted(prompts[first : index + 1], between, title):
            first = index
            title = (await draft(store, change, settings, prompt.seq, latest=0)).title
    if first:
        change.log(events.TOPIC, {"startSeq": prompts[first].seq})
