"""DeepSeek Harness: `sessions/<folder>/<session id>/session[.vN].jsonl[.zstd]`."""

import os
from collections.abc import Iterator, Mapping

from titled_cli.readers.fields import (
    Json,
    at,
    home,
    host_title,
    keyword,
    message,
    millis,
    session,
    string,
)
from titled_cli.readers.source import Source

APP = "deepseek-harness"


def folders(environ: Mapping[str, str]) -> list[str]:
    return [os.path.join(environ.get("DSH_HOME") or home(environ, ".dsh"), "sessions")]


def claims(record: Json) -> bool:
    return keyword(record, "type") == "session" and "createdAt" in record


def sessions(source: Source) -> Iterator[Json]:
    header = next(filter(claims, source.records), {})
    depth = header.get("delegationDepth")
    if keyword(header, "origin") == "subagent" or (isinstance(depth, int) and depth > 0):
        return
    messages, title = [], None
    for record in source.records:
        kind, data = keyword(record, "type"), record.get("data")
        if kind == "session/title":
            by_user = keyword(data, "source", "kind") == "user"
            time = millis(record.get("time"))
            title = host_title(at(data, "title"), time, by_user, typed=by_user)
        elif kind == "user/message" and keyword(data, "source", "kind") == "user":
            messages.append(_message("user", data, record))
        elif kind == "assistant/message":
            messages.append(_message("assistant", at(data, "message"), record))
    if any(messages) or title:
        yield session(
            APP,
            string(header, "id"),
            messages,
            title=title,
            cwd=string(header, "cwd"),
            createdAt=millis(header.get("createdAt")),
            parentSessionId=string(header, "parentSession"),
        )


def _message(role: str, said: object, record: Json) -> Json | None:
    return message(role, at(said, "content"), at(said, "id"), millis(record.get("time")))
