"""The output of `titled export`: whole logs, which go to `session/restore`."""

from collections.abc import Iterator

from titled_cli.readers.fields import (
    Json,
    at,
    items,
    string,
)
from titled_cli.readers.source import Source, Unreadable

VERSION = 1


def claims(record: Json) -> bool:
    return "titled" in record and "events" in record


def sessions(source: Source) -> Iterator[Json]:
    previous: Json = {}
    for record in source.records:
        if not claims(record):
            source.damaged.append("a record is not part of a titled export")
        elif record["titled"] != VERSION:
            raise Unreadable(f"export version {record['titled']!r} needs a newer titled")
        else:
            name, events = string(record, "sessionId"), items(record, "events")
            # With one event of overlap, the daemon refuses to continue a different log.
            continues = previous.get("sessionId") == name and events and at(events[0], "seq")
            overlap = items(previous, "events")[-1:] if continues else []
            yield {"sessionId": name, "events": overlap + events}
            previous = record
