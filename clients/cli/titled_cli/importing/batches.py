"""One session as requests of a modest size."""

from collections.abc import Iterator

from titled_cli.readers.fields import Json

MAX_MESSAGES = 1000
MAX_CHARACTERS = 256 * 1024
# The daemon logs only the ends of a long message, and the middle of this one is far from both.
_KEPT_END = 1024 * 1024


def requests(session: Json, modified: int) -> Iterator[tuple[str, Json]]:
    if "events" in session:
        yield "session/restore", session
        return
    batch: list[Json] = []
    size = 0
    for message in _timed(session["messages"], session.get("createdAt") or modified):
        length = sum(map(len, message["content"]))
        if length > 2 * _KEPT_END:
            text = "\n".join(message["content"])
            message["content"] = [text[:_KEPT_END], text[-_KEPT_END:]]
        if batch and (len(batch) == MAX_MESSAGES or size + length > MAX_CHARACTERS):
            yield "session/import", session | {"messages": batch}
            batch, size = [], 0
        batch.append(message)
        size += length
    yield "session/import", session | {"messages": batch}


def _timed(messages: list[Json], default: int) -> Iterator[Json]:
    """A message without a time takes its neighbour's, or an old session would look new."""
    time = next(filter(None, (message["time"] for message in messages)), default)
    for message in messages:
        time = message["time"] = message["time"] or time
        yield message
