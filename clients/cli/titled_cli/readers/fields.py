"""Values out of records that may hold anything, and the params that are made of them."""

import os
import unicodedata
import zlib
from collections.abc import Iterable, Mapping
from datetime import UTC, datetime
from typing import Any

Json = dict[str, Any]

_TEXT_BLOCKS = ("", "text", "input_text", "output_text", "audio_transcription")
_LAST_SECOND = 10**11  # the year 5138; as milliseconds, 1973
_MAX_ID = 200


def at(value: Any, *keys: str) -> Any:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def string(value: Any, *keys: str) -> str:
    found = at(value, *keys)
    return found if isinstance(found, str) else ""


def items(value: Any, *keys: str) -> list[Any]:
    found = at(value, *keys)
    return found if isinstance(found, list) else []


def keyword(value: Any, *keys: str) -> str:
    """A type or role, however it was typed."""
    return unicodedata.normalize("NFKC", string(value, *keys)).strip(" .").lower()


def millis(value: Any) -> int | None:
    """Unix milliseconds, from an ISO time (UTC unless it says), seconds or milliseconds."""
    try:
        if isinstance(value, str) and "-" in value:
            moment = datetime.fromisoformat(value.strip())
            value = moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
        number = float(value)
        time = round(number * 1000 if number < _LAST_SECOND else number)
    except (TypeError, ValueError, OverflowError):
        return None
    return time if 0 < time < _LAST_SECOND * 1000 else None


def texts(content: Any) -> list[str]:
    """The text blocks of a message. Tool output and images are too big to send for nothing."""
    blocks = content if isinstance(content, list) else [content]
    return [text for block in blocks if (text := _text(block))]


def _text(block: Any) -> str:
    if not isinstance(block, dict):
        return string(block)
    if keyword(block, "type") not in _TEXT_BLOCKS:
        return ""
    if block.get("thought") or block.get("synthetic") or block.get("ignored"):
        return ""
    return string(block, "text") or string(block, "text", "value")


def message(role: str, content: Any, name: Any, time: int | None) -> Json | None:
    """A message, or None if it has no text. Without a usable `name`, its id is derived."""
    blocks = texts(content)
    if not blocks:
        return None
    if not (isinstance(name, str) and 0 < len(name) <= _MAX_ID):
        name = f"{role}-{time}-{checksum(blocks)}"
    return {"role": role, "content": blocks, "id": name, "time": time}


def checksum(value: object) -> str:
    return f"{zlib.crc32(ascii(value).encode()):08x}"


def host_title(
    title: Any, time: int | None, by_user: bool = False, typed: bool = False
) -> Json | None:
    """`typed`: the host recorded a person's rename at `time`, so it is no echo of an older one."""
    found = {"title": title, "byUser": by_user, "time": time} | ({"typed": True} if typed else {})
    return found if string(title).strip() else None


def session(app: str, name: str, messages: Iterable[Json | None], **details: Any) -> Json:
    """The params of `session/import`. `details` are its other fields; empty ones are left out."""
    known = {key: value for key, value in details.items() if value not in (None, "")}
    return {"sessionId": name.strip(), "app": app, "messages": [*filter(None, messages)], **known}


def branch(leaf: str, parents: Mapping[str, str]) -> list[str]:
    """The nodes of a tree from its root down to `leaf`."""
    path: dict[str, None] = {}
    while leaf in parents and leaf not in path:
        path[leaf] = None
        leaf = parents[leaf]
    return [*reversed(path)]


def home(environ: Mapping[str, str], *parts: str) -> str:
    return os.path.join(environ.get("HOME") or os.path.expanduser("~"), *parts)
