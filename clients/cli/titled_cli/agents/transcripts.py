"""Short readings of a host's transcript, which take the same time whatever its size."""

import os
from types import ModuleType

from titled_cli.connection import Json
from titled_cli.readers import claude_code, source
from titled_cli.readers.fields import at, millis

WINDOW = 256 * 1024
# In the other hosts, a generated title and a person's look alike.
MARK_AUTHORS = ("claude-code", "qwen-code", "gemini-cli")


def opening(reader: ModuleType, path: str) -> Json:
    return source.tail(reader, path, 0, WINDOW)[0] or {}


def ending(reader: ModuleType, path: str) -> Json:
    return source.tail(reader, path, max(0, os.path.getsize(path) - WINDOW))[0] or {}


def shown_title(reader: ModuleType, path: str, whole_file: bool = False) -> Json | None:
    shown = source.current_title(reader, path, None if whole_file else WINDOW)
    if not shown or not shown["byUser"]:
        return shown
    if reader is claude_code:
        return shown | {"typedAt": millis(at(claude_sidecar(path, shown), "at"))}
    return shown | {"typedAt": shown["time"]}


def claude_sidecar(path: str, title: Json | None) -> object:
    """Claude Code's note of who set this custom title, if it made one."""
    sidecar = claude_code.beside(path)
    return sidecar if title and at(sidecar, "customTitle") == title["title"] else None
