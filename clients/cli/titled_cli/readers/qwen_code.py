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
    said_by: dict[str, int] = {}  # how many messages there were at each record
    for record in source.records:
        if record.get("isSidechain"):
            continue
        name = string(record, "sessionId") or name
        cwd = cwd or string(record, "cwd")
        parent = parent or string(record, "forkedFrom", "sessionId")
        subtype = keyword(record, "subtype")
        if subtype == "custom_title":
            title = _title(record, title, source.modified)
        elif subtype == "rewind":
            del messages[said_by.get(string(record, "parentUuid"), 0) :]
        elif found := _message(record):
            messages.append(found)
        said_by[string(record, "uuid")] = len(messages)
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


def _title(record: Json, last: Json | None, modified: int) -> Json | None:
    text = at(record, "systemPayload", "customTitle")
    by_user = keyword(record, "systemPayload", "titleSource") != "auto"
    # Qwen writes its title again at exit, which is no new rename.
    if last and (last["title"], last["byUser"]) == (text, by_user):
        return last
    return host_title(text, millis(record.get("timestamp")) or modified, by_user)
