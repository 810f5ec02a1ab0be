"""ChatGPT's data export: conversations whose edits and regenerations form a tree."""

from collections.abc import Iterator

from titled_cli.readers.fields import (
    Json,
    at,
    branch,
    host_title,
    keyword,
    message,
    millis,
    session,
    string,
)
from titled_cli.readers.source import Source


def claims(record: Json) -> bool:
    return isinstance(record.get("mapping"), dict) and bool({"title", "current_node"} & {*record})


def sessions(source: Source) -> Iterator[Json]:
    for chat in filter(claims, source.records):
        nodes = chat["mapping"]
        parents = {name: string(node, "parent") for name, node in nodes.items()}
        leaf = string(chat, "current_node")
        if leaf not in nodes:
            inner = set(parents.values())
            leaves = [name for name in reversed(nodes) if name not in inner]
            leaf = max(leaves, key=lambda name: _time(nodes[name]) or 0, default="")
        text, updated = string(chat, "title"), millis(chat.get("update_time"))
        yield session(
            "chatgpt",
            string(chat, "conversation_id") or string(chat, "id"),
            (_message(name, nodes[name]) for name in branch(leaf, parents)),
            title=None if keyword(text) == "new chat" else host_title(text, updated),
            createdAt=millis(chat.get("create_time")),
        )


def _time(node: object) -> int | None:
    return millis(at(node, "message", "create_time"))


def _message(name: str, node: object) -> Json | None:
    said = at(node, "message")
    role = keyword(said, "author", "role")
    if (
        role not in ("user", "assistant")
        or keyword(said, "content", "content_type") not in ("text", "multimodal_text")
        or keyword(said, "recipient") not in ("", "all")
        or at(said, "metadata", "is_visually_hidden_from_conversation")
    ):
        return None
    return message(role, at(said, "content", "parts"), name, _time(node))
