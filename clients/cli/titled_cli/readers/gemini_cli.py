"""Gemini CLI: `tmp/<folder>/chats/session-*.jsonl`, a log of changes, or an older `.json`."""

import os
from collections.abc import Iterator, Mapping

from titled_cli.readers.fields import (
    Json,
    at,
    checksum,
    home,
    host_title,
    items,
    keyword,
    message,
    millis,
    session,
    string,
    texts,
)
from titled_cli.readers.source import Source, neighbour, neighbour_json

APP = "gemini-cli"
HAS_HEADER = True
TITLE_MARK = b'"summary"'
_ROLES = {"user": "user", "gemini": "assistant"}
_KEPT = ("type", "timestamp", "content", "displayContent")


def own_folder(environ: Mapping[str, str]) -> str:
    return os.path.join(environ.get("GEMINI_CLI_HOME") or home(environ), ".gemini")


def folders(environ: Mapping[str, str]) -> list[str]:
    root = os.path.join(own_folder(environ), "tmp")
    names = sorted(os.listdir(root)) if os.path.isdir(root) else []
    chats = [os.path.join(root, name, "chats") for name in names]
    return [path for path in chats if not any(map(os.path.islink, (path, os.path.dirname(path))))]


def claims(record: Json) -> bool:
    return "sessionId" in record and ("projectHash" in record or "startTime" in record)


def sessions(source: Source) -> Iterator[Json]:
    meta: Json = {}
    log: dict[str, Json] = {}
    for record in source.records:
        if "$rewindTo" in record:
            while log and log.popitem()[0] != record["$rewindTo"]:
                pass
        elif "$patch" in record:
            log = _patched(log, record["$patch"])
        elif isinstance(changes := record if claims(record) else record.get("$set"), dict):
            meta |= changes
            if "messages" in changes:
                log = {string(entry, "id"): _slim(entry) for entry in items(meta.pop("messages"))}
        elif "type" in record:
            log[string(record, "id") or checksum(record)] = _slim(record)
    found = session(
        APP,
        string(meta, "sessionId"),
        (_message(name, entry) for name, entry in log.items()),
        title=host_title(meta.get("summary"), source.modified),
        cwd=_project_root(source.path),
        createdAt=millis(meta.get("startTime")),
    )
    if keyword(meta, "kind") != "subagent" and (found["messages"] or "title" in found):
        yield found


def _slim(entry: object) -> Json:
    """An entry without its tool calls and results, which can be most of the file."""
    kept = {key: value for key in _KEPT if (value := at(entry, key)) is not None}
    return kept | {key: texts(kept[key]) for key in ("content", "displayContent") if key in kept}


def _patched(log: dict[str, Json], patch: object) -> dict[str, Json]:
    for update in (patch, *items(patch, "updates")):
        log.get(string(update, "id"), {}).update(_slim(update))
    for name in items(patch, "removeIds"):
        log.pop(string(name), None)
    ordered = {name: log[name] for name in map(string, items(patch, "orderIds")) if name in log}
    return ordered | log if ordered else log


def _message(name: str, entry: Json) -> Json | None:
    role = _ROLES.get(keyword(entry, "type"))
    content = entry.get("displayContent") or entry.get("content")
    if not role or not content:
        return None
    # Gemini does not count these as prompts either.
    if role == "user" and content[0].lstrip().startswith(("?", "<session_context>")):
        return None
    return message(role, content, name, millis(entry.get("timestamp")))


def _project_root(path: str) -> str:
    project = os.path.dirname(os.path.dirname(os.path.abspath(path)))
    if marker := neighbour(project, ".project_root"):
        with open(marker, encoding="utf-8-sig", errors="replace") as file:
            return file.read().strip()
    tmp, slug = os.path.split(project)
    known = at(neighbour_json(os.path.dirname(tmp), "projects.json"), "projects")
    return next((cwd for cwd in known if known[cwd] == slug), "") if isinstance(known, dict) else ""
