"""Short readings of a host's transcript, which take the same time whatever its size."""

import os
from types import ModuleType

from titled_cli.connection import Json
from titled_cli.readers import claude_code, source
from titled_cli.readers.fields import at

WINDOW = 128 * 1024  # twice what the hosts themselves search for a title
MESSAGES = 30
# In the other hosts, a generated title and a person's look alike.
MARK_AUTHORS = ("claude-code", "qwen-code", "gemini-cli")


def excerpt(reader: ModuleType, path: str, with_opening: bool) -> Json:
    """The session with its latest messages, and perhaps its first. An import adds the rest."""
    size = os.path.getsize(path)
    start = max(0, size - WINDOW)
    session = source.part(reader, path, start, size) or {}
    messages = session.get("messages", [])
    if with_opening and start:
        session = source.part(reader, path, 0, WINDOW) or session
    first = session.get("messages", [])[:MESSAGES] if with_opening else []
    return session | {"messages": [*{m["id"]: m for m in first + messages[-MESSAGES:]}.values()]}


def shown_title(reader: ModuleType, path: str, whole_file: bool = False) -> Json | None:
    shown = source.current_title(reader, path, None if whole_file else WINDOW)
    if shown and reader is claude_code and at(claude_sidecar(path, shown), "by") == "carried":
        return shown | {"byUser": True}  # over `/clear`, whoever gave it
    return shown


def claude_sidecar(path: str, title: Json | None) -> object:
    """Claude Code's note of who set this custom title, if it made one."""
    sidecar = claude_code.beside(path)
    return sidecar if title and at(sidecar, "customTitle") == title["title"] else None
