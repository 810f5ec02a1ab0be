"""Claude Code: `projects/<folder>/<session id>.jsonl`."""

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
from titled_cli.readers.source import Source, neighbour_json

APP = "claude-code"
HAS_HEADER = False
TITLE_MARK = b'-title"'
_TITLE_FIELDS = {"custom-title": "customTitle", "ai-title": "aiTitle"}
_NOT_SPOKEN = ("isMeta", "isCompactSummary", "isApiErrorMessage")


def own_folder(environ: Mapping[str, str]) -> str:
    return environ.get("CLAUDE_CONFIG_DIR") or home(environ, ".claude")


def folders(environ: Mapping[str, str]) -> list[str]:
    return [os.path.join(own_folder(environ), "projects")]


def claims(record: Json) -> bool:
    kind = keyword(record, "type")
    spoken = kind in ("user", "assistant") and at(record, "message", "content") is not None
    return "sessionId" in record and (spoken or kind in _TITLE_FIELDS or "isSidechain" in record)


def beside(path: str) -> object:
    folder, name = os.path.split(os.path.splitext(path)[0])
    return neighbour_json(folder, name, "custom-title.json")


def sessions(source: Source) -> Iterator[Json]:
    name, messages = "", []
    first: Json = {}
    titles: dict[str, Json | None] = {}
    undated: list[Json] = []
    for record in source.records:
        if undated and (time := millis(record.get("timestamp"))):
            while undated:
                undated.pop()["time"] = time
        if record.get("isSidechain"):
            continue
        kind = keyword(record, "type")
        name = string(record, "sessionId") or name
        if kind in _TITLE_FIELDS:
            # Titles are written again and again. Only a new text is a new title.
            text = record.get(_TITLE_FIELDS[kind])
            if text != at(titles, kind, "title"):
                titles[kind] = host_title(text, source.modified, by_user=kind == "custom-title")
                undated += filter(None, [titles[kind]])
        elif found := _message(kind, record):
            first = first or record
            messages.append(found)
    title = _checked(titles.get("custom-title"), source.path) or titles.get("ai-title")
    if name and (messages or title):
        entrypoint = keyword(first, "entrypoint")
        yield session(
            APP,
            name,
            messages,
            title=title,
            cwd=string(first, "cwd"),
            interactive=entrypoint != "sdk-cli" if entrypoint else None,
            parentSessionId=string(first, "forkedFrom", "sessionId"),
        )


def _message(kind: str, record: Json) -> Json | None:
    flags, content = record, at(record, "message", "content")
    # What a person types while the agent works is stored as an attachment.
    if kind == "attachment" and keyword(record, "attachment", "type") == "queued_command":
        kind, flags = "user", record["attachment"]
        content = flags.get("prompt") if keyword(flags, "commandMode") in ("", "prompt") else None
    if kind not in ("user", "assistant") or any(map(flags.get, _NOT_SPOKEN)):
        return None
    if keyword(flags, "origin", "kind") not in ("", "human"):
        return None
    if at(record, "message", "model") == "<synthetic>":
        return None
    return message(kind, content, record.get("uuid"), millis(record.get("timestamp")))


def _checked(title: Json | None, path: str) -> Json | None:
    """A custom title is a person's, unless a sidecar about the same text says otherwise."""
    if title and at(sidecar := beside(path), "customTitle") == title["title"]:
        by_user = keyword(sidecar, "by") in ("", "user")
        return host_title(title["title"], millis(at(sidecar, "at")) or title["time"], by_user)
    return title
