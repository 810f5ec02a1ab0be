"""The output of `titled export`: whole logs, which go to `session/restore`."""

from __future__ import annotations

from titled_cli.readers.fields import (
    items,
    string,
)
from titled_cli.readers.source import Unreadable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from titled_cli.readers.fields import Json
    from titled_cli.readers.source import Source

_VERSION = 1


def claims(record: Json) -> bool:
    return "titled" in record and "events" in record


def sessions(source: Source) -> Iterator[Json]:
    for record in source.records:
        if not claims(record):
            source.damaged.append("a record is not part of a titled export")
        elif record["titled"] != _VERSION:
            raise Unreadable(f"export version {record['titled']!r} needs a newer titled")
        else:
            yield {"sessionId": string(record, "sessionId"), "events": items(record, "events")}
