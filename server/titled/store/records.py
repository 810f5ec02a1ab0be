"""What every store keeps the same way: encoded records, list cursors and searchable text."""

from collections.abc import Iterable
from itertools import chain, islice

import msgspec

from titled.core import events
from titled.core.change import Change
from titled.core.session import Session
from titled.protocol.data import Event, Snapshot
from titled.protocol.errors import InvalidParams, RequestFailed
from titled.store.base import Span
from titled.text.search import phrases, words

SEARCHED_TITLES = 1000  # the latest, of one session
MAX_QUERY_CHARS = 1000

encode = msgspec.json.Encoder().encode
decode_event = msgspec.json.Decoder(Event).decode
decode_session = msgspec.json.Decoder(Session).decode
decode_title = msgspec.json.Decoder(Snapshot).decode


def damaged(location: str, error: Exception) -> RequestFailed:
    return RequestFailed(
        "store_error", f"{location} holds a damaged record ({error}); try `titled rebuild`"
    )


def message_id(event: Event) -> str | None:
    has_one = event.type in (events.PROMPT, events.REPLY, events.MESSAGE_ID)
    return event.data.get("id") if has_one else None


def alters_search(change: Change) -> bool:
    prompted = change.after.first_prompt != change.before.first_prompt
    return change.after.exists and (change.retitles or change.reindex or prompted)


def searched_spans(change: Change) -> tuple[Span, Span]:
    """The stored events that a session is found by: its latest titles and its first prompt."""
    stop = change.before.next_seq
    return (
        Span(0, stop, SEARCHED_TITLES, events.TITLE, newest_first=True),
        Span(change.after.first_prompt or 0, stop, 1, events.PROMPT),
    )


def searchable(change: Change, titles: list[Event], prompts: list[Event]) -> str:
    """A session's words once the change is in, given the events of `searched_spans`."""
    start = change.after.first_prompt or 0
    new = (e for e in change.events if e.type == events.PROMPT and e.seq >= start)
    first_prompt = islice(chain(prompts, new), 1)
    return words_of([*(new_titles(change) + titles)[:SEARCHED_TITLES], *first_prompt])


def new_titles(change: Change) -> list[Event]:
    return [event for event in reversed(change.events) if event.type == events.TITLE]


def words_of(titles_and_prompt: Iterable[Event]) -> str:
    """Each word follows a space, so that a substring test finds a prefix."""
    texts = (event.data.get("title") or event.data.get("text", "") for event in titles_and_prompt)
    return " " + " ".join(words("\n".join(dict.fromkeys(texts))))


def needles(query: str) -> list[str]:
    """What a session's words must all contain. Empty if the query has no word in it."""
    return list(dict.fromkeys(phrases(query[:MAX_QUERY_CHARS])))


def cursor_of(position: Iterable[int]) -> str:
    return ".".join(map(str, position))


def position_of(cursor: str) -> tuple[int, ...]:
    """A place in the list order: last activity, time of that write, and the session's key."""
    parts = cursor.split(".")
    if len(parts) != 3 or not all(part.isdecimal() and int(part) < 2**63 for part in parts):
        raise InvalidParams("`cursor` is not one that session/list gave")
    return tuple(map(int, parts))
