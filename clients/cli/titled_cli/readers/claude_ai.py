"""Claude.ai's data export: conversations that are flat lists or, when newer, trees."""

from collections.abc import Iterator

from titled_cli.readers.fields import (
    Json,
    branch,
    host_title,
    items,
    keyword,
    message,
    millis,
    session,
    string,
    texts,
)
from titled_cli.readers.source import Source

_ROLES = {"human": "user", "assistant": "assistant"}


def claims(record: Json) -> bool:
    return "chat_messages" in record


def sessions(source: Source) -> Iterator[Json]:
    for chat in filter(claims, source.records):
        yield session(
            "claude-ai",
            string(chat, "uuid"),
            map(_message, _shown(chat)),
            title=host_title(chat.get("name"), millis(chat.get("updated_at"))),
            createdAt=millis(chat.get("created_at")),
        )


def _shown(chat: Json) -> list[Json]:
    entries = items(chat, "chat_messages")
    nodes = {string(entry, "uuid"): entry for entry in entries}
    parents = {name: string(entry, "parent_message_uuid") for name, entry in nodes.items()}
    if not any(parent in nodes for parent in parents.values() if parent):
        return entries
    leaf = string(chat, "current_leaf_message_uuid")
    return [nodes[name] for name in branch(leaf if leaf in nodes else [*nodes][-1], parents)]


def _message(entry: Json) -> Json | None:
    role = _ROLES.get(keyword(entry, "sender"))
    if not role:
        return None

    content = texts(entry.get("content")) or entry.get("text")
    return message(role, content, entry.get("uuid"), millis(entry.get("created_at")))
