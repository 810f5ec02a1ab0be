"""Codex CLI: `sessions/**/rollout-*.jsonl`. Titles are in a database and an index above them."""

import json
import os
import sqlite3
from collections.abc import Iterator, Mapping
from functools import lru_cache

from titled_cli.readers import database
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
from titled_cli.readers.source import (
    Source,
    lines_of,
    neighbour,
    open_bytes,
)

APP = "codex"
HAS_HEADER = True
TITLE_MARK = b""
_SESSION_FOLDERS = ("sessions", "archived_sessions")
_ROLES = {
    "usermessage": "user",
    "user_message": "user",
    "agentmessage": "assistant",
    "agent_message": "assistant",
}
_ID_LENGTH = 36


def folders(environ: Mapping[str, str]) -> list[str]:
    root = environ.get("CODEX_HOME") or home(environ, ".codex")
    return [os.path.join(root, name) for name in _SESSION_FOLDERS]


def claims(record: Json) -> bool:
    return keyword(record, "type") == "session_meta" and "payload" in record


def beside(path: str) -> object:
    return _title(path, os.path.basename(path).partition(".")[0][-_ID_LENGTH:])


def sessions(source: Source) -> Iterator[Json]:
    meta = at(next(filter(claims, source.records), None), "payload")
    if at(meta, "source", "subagent") or keyword(meta, "thread_source") == "subagent":
        return
    turns: list[list[Json | None]] = [[]]
    for record in source.records:
        if keyword(record, "type") != "event_msg":
            continue
        event = record.get("payload")
        kind = keyword(event, "type")
        if kind == "thread_rolled_back" and isinstance(count := at(event, "num_turns"), int):
            del turns[max(1, len(turns) - count) :]
        item = at(event, "item") if kind == "item_completed" else event
        if role := _ROLES.get(keyword(item, "type")):
            turns += [[]] if role == "user" else []
            content = at(item, "content") or at(item, "message")
            turns[-1].append(
                message(role, content, at(item, "id"), millis(record.get("timestamp")))
            )
    name = string(meta, "id")
    found = session(
        APP,
        name,
        (said for turn in turns for said in turn),
        title=_title(source.path, name),
        cwd=string(meta, "cwd"),
        createdAt=millis(at(meta, "timestamp")),
        interactive=keyword(meta, "source") != "exec",
        parentSessionId=string(meta, "forked_from_id"),
    )
    if found["messages"] or "title" in found:
        yield found


def _title(path: str, name: str) -> Json | None:
    root = os.path.dirname(os.path.abspath(path))
    while os.path.basename(root) not in _SESSION_FOLDERS:
        if root == (root := os.path.dirname(root)):
            return None
    return titles_in(os.path.dirname(root)).get(name)


def titles_in(root: str) -> dict[str, Json | None]:
    """The title of each named session, by id. `root` is the folder above `sessions`."""
    index = neighbour(root, "session_index.jsonl")
    folder = os.environ.get("CODEX_SQLITE_HOME") or root
    names = os.listdir(folder) if os.path.isdir(folder) else []
    states = [name for name in names if name.startswith("state_") and name.endswith(".sqlite")]
    newest = max(states, key=lambda name: (len(name), name), default="")
    state = neighbour(folder, newest)
    return _load_titles(index, state, (*database.version(index), *database.version(state)))


@lru_cache(maxsize=1)
def _load_titles(index: str, state: str, _version: object) -> dict[str, Json | None]:
    titles = _indexed(index) if index else {}
    for name, text in _named_threads(state) if state else ():
        # The database is what Codex shows, but only the index has a time.
        if text != at(titles, name, "title"):
            titles[name] = host_title(text, None)
    return titles


def _indexed(index: str) -> dict[str, Json | None]:
    with open_bytes(index) as file:
        return {
            string(line, "id"): host_title(line.get("thread_name"), millis(line.get("updated_at")))
            for line in Source(index, 0).parse(lines_of(file), json.loads)
        }


def _named_threads(state: str) -> Iterator[tuple[str, str]]:
    try:
        with database.read_only(state) as connection:
            for thread in map(dict, connection.execute("SELECT * FROM threads")):
                text = string(thread, "name")
                # In a legacy thread `title` is the first prompt until a name replaces it.
                if not text and thread.get("history_mode") != "paginated":
                    prompt = string(thread, "first_user_message").strip()
                    text = string(thread, "title").strip()
                    text = "" if not prompt or prompt.startswith(text) else text
                if text:
                    yield thread["id"], text
    except sqlite3.Error:
        return  # the index has the same names
