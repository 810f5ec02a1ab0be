"""OpenAI and LangChain message lists, bare or under `messages`, and DeerFlow threads."""

import hashlib
import os
from collections import Counter
from collections.abc import Iterator

from titled.protocol.deerflow import spoken
from titled_cli.readers.fields import (
    Json,
    at,
    host_title,
    items,
    keyword,
    message,
    millis,
    session,
    string,
)
from titled_cli.readers.source import Source

_ROLES = {
    "user": "user",
    "human": "user",
    "assistant": "assistant",
    "ai": "assistant",
    "model": "assistant",
    "aimessagechunk": "assistant",
    "humanmessagechunk": "user",
}
_SILENT_ROLES = ("system", "developer", "tool", "function")
_ID_FIELDS = ("thread_id", "session_id", "sessionId", "conversation_id")


def claims(record: Json) -> bool:
    return any(map(_is_message, [record, *_listed(record)]))


def sessions(source: Source) -> Iterator[Json]:
    loose = []
    for number, record in enumerate(source.records):
        if entries := _listed(record):
            yield _session(source, number, record, entries)
        else:
            loose.append(record)
    if any(map(_is_message, loose)):
        yield _session(source, 0, {}, loose)


def _listed(record: Json) -> list[Json]:
    return items(record, "messages") or items(record, "values", "messages")


def _unwrapped(entry: Json) -> tuple[str, object]:
    """The role and the fields of a message, in any of LangChain's serialisations or OpenAI's."""
    fields = at(entry, "kwargs") or at(entry, "data") or entry
    class_name = keyword([None, *items(entry, "id")][-1]).removesuffix("message")
    role = (
        keyword(fields, "role") or keyword(fields, "type") or class_name or keyword(entry, "type")
    )
    return role, fields


def _content(fields: object) -> object:
    return at(fields, "content") or at(fields, "parts")


def _is_message(entry: Json) -> bool:
    role, fields = _unwrapped(entry)
    return (role in _ROLES or role in _SILENT_ROLES) and bool(_content(fields))


def _session(source: Source, number: int, holder: Json, entries: list[Json]) -> Json:
    if "values" in holder or "exported_at" in holder:
        app = "deerflow"
    else:
        app = "openai" if any(at(entry, "role") for entry in entries) else "langchain"
    messages = [*_messages(source, entries)]
    name = next(filter(None, (string(holder, field) for field in _ID_FIELDS)), "")
    if not name:
        # The same place with another opening is another conversation.
        identity = (os.path.realpath(source.path), number, [m["content"] for m in messages[:1]])
        name = hashlib.sha256(ascii(identity).encode()).hexdigest()[:32]
    text = holder.get("title") or at(holder, "values", "title")
    title = host_title(text, source.modified)
    return session(app, name, messages, title=title, createdAt=millis(holder.get("created_at")))


def _messages(source: Source, entries: list[Json]) -> Iterator[Json]:
    copies: Counter[str] = Counter()
    for number, entry in enumerate(entries, 1):
        role, fields = _unwrapped(entry)
        if role not in _ROLES:
            if role not in _SILENT_ROLES and at(entry, "content") and not at(entry, "type"):
                source.damaged.append(f"message {number} has the unknown role {role!r}")
            continue
        content = spoken(_content(fields), at(fields, "name"), at(fields, "additional_kwargs"))
        if found := message(_ROLES[role], content, at(fields, "id"), None):
            # Saying the same thing twice is two messages.
            copies[found["id"]] += 1
            count = copies[found["id"]]
            yield found if count == 1 else found | {"id": f"{found['id']}-{count}"}
