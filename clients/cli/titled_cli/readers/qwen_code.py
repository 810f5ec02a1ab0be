"""Qwen Code: `projects/<folder>/chats/<session id>.jsonl`."""

import os
from collections.abc import Iterator, Mapping

from titled_cli.readers.fields import (
    Json,
    at,
    home,
    host_title,
    items,
    keyword,
    message,
    millis,
    session,
    string,
)
from titled_cli.readers.source import Source

APP = "qwen-code"
HAS_HEADER = False
TITLE_MARK = b'"custom_title"'


def own_folder(environ: Mapping[str, str]) -> str:
    return environ.get("QWEN_HOME") or home(environ, ".qwen")


def folders(environ: Mapping[str, str]) -> list[str]:
    roots = [own_folder(environ), environ.get("QWEN_RUNTIME_DIR")]
    return [os.path.join(root, "projects") for root in roots if root]


def claims(record: Json) -> bool:
    return "sessionId" in record and (
        "systemPayload" in record or bool(items(record, "message", "parts"))
    )


def sessions(source: Source) -> Iterator[Json]:
    name, cwd, parent, title = "", "", "", None
    messages: list[Json] = []
    held, began = None, None  # the title that the writing process knows of; the first time
    states: dict[str, tuple[int, Json | None]] = {}  # the messages and `held` at each record
    for record in source.records:
        if record.get("isSidechain"):
            continue
        name = string(record, "sessionId") or name
        cwd = cwd or string(record, "cwd")
        parent = parent or string(record, "forkedFrom", "sessionId")
        subtype = keyword(record, "subtype")
        began = began or millis(record.get("timestamp"))
        said, held = states.get(string(record, "parentUuid"), (0, held))
        if subtype == "custom_title":
            title = held = _title(record, held, began, source.modified)
        elif subtype == "rewind":
            held = title
            del messages[said:]
        elif found := _message(record):
            messages.append(found)
        states[string(record, "uuid")] = len(messages), held
    if messages or title:
        yield session(APP, name, messages, title=title, cwd=cwd, parentSessionId=parent)


def _message(record: Json) -> Json | None:
    kind, content = keyword(record, "type"), at(record, "message", "parts")
    if kind == "user":
        # Files from before `provenance` mark injected turns by their subtype.
        injected = keyword(record, "subtype") in ("notification", "cron")
        if injected or keyword(record, "provenance") not in ("", "real_user"):
            return None
        content = string(record, "systemPayload", "displayText") or content
    elif kind != "assistant":
        return None
    return message(kind, content, record.get("uuid"), millis(record.get("timestamp")))


def _title(record: Json, held: Json | None, began: int | None, modified: int) -> Json | None:
    """Qwen writes the title that it holds again and again, even over ours. That is no rename."""
    text, time = at(record, "systemPayload", "customTitle"), millis(record.get("timestamp"))
    if keyword(record, "systemPayload", "titleSource") == "auto":
        return host_title(text, began)
    if held and held["byUser"] and held["title"] == text:
        return held
    return host_title(text, time or modified, by_user=True, typed=bool(time))
