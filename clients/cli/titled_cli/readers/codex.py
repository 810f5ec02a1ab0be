"""Codex CLI: `sessions/**/rollout-*.jsonl`. Titles are in a database and an index above them."""

import os
import re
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
from titled_cli.readers.source import Source, lines_of, neighbour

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
_INDEXED_ID = re.compile(rb'"id"\s*:\s*"([^"]*)".*\}')  # a torn line has no last brace


def own_folder(environ: Mapping[str, str]) -> str:
    return environ.get("CODEX_HOME") or home(environ, ".codex")


def folders(environ: Mapping[str, str]) -> list[str]:
    return [os.path.join(own_folder(environ), name) for name in _SESSION_FOLDERS]


def claims(record: Json) -> bool:
    return keyword(record, "type") == "session_meta" and "payload" in record


def beside(path: str) -> object:
    return title_of(path, id_in(path), in_bulk=True)


def title_of(path: str, name: str, in_bulk: bool) -> Json | None:
    """In bulk, all titles are read at once, and again whenever one changes."""
    return _titles(path, only="" if in_bulk else name).get(name)


def id_in(path: str) -> str:
    return os.path.basename(path).partition(".")[0][-_ID_LENGTH:]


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
        title=title_of(source.path, name, source.in_bulk),
        cwd=string(meta, "cwd"),
        createdAt=millis(at(meta, "timestamp")),
        interactive=keyword(meta, "source") != "exec",
        parentSessionId=string(meta, "forked_from_id"),
    )
    # A hook must learn of `codex exec` before the first prompt is written.
    if found["messages"] or "title" in found or not found["interactive"]:
        yield found


def _titles(path: str, only: str) -> dict[str, Json | None]:
    """By id, the titles in this rollout's Codex home: all of them, or `only` one session's."""
    root = os.path.dirname(os.path.abspath(path))
    while os.path.basename(root) not in _SESSION_FOLDERS:
        if root == (root := os.path.dirname(root)):
            return {}
    root = os.path.dirname(root)
    index = neighbour(root, "session_index.jsonl")
    folder = os.environ.get("CODEX_SQLITE_HOME") or root
    names = os.listdir(folder) if os.path.isdir(folder) else []
    states = [name for name in names if name.startswith("state_") and name.endswith(".sqlite")]
    newest = max(states, key=lambda name: (len(name), name), default="")
    state = neighbour(folder, newest)
    if only:
        return _load_titles(index, state, only)
    return _all_titles(index, state, (*database.version(index), *database.version(state)))


@lru_cache(maxsize=1)
def _all_titles(index: str, state: str, _version: object) -> dict[str, Json | None]:
    return _load_titles(index, state, only="")


def _load_titles(index: str, state: str, only: str) -> dict[str, Json | None]:
    titles = _index(index).titles(only) if index else {}
    for name, text in _named_threads(state, only) if state else ():
        # The database is what Codex shows, but only the index has a time.
        if text != at(titles, name, "title"):
            titles[name] = host_title(text, None)
    return titles


class _Index:
    """`session_index.jsonl`. Each write of a sync adds to it, so it is read from where it ended."""

    def __init__(self, path: str) -> None:
        self._path, self._offset, self._last_line = path, 0, b""
        self._lines: dict[bytes, bytes] = {}  # the latest of each id, parsed only when asked for

    def titles(self, only: str) -> dict[str, Json | None]:
        self._catch_up()
        lines = (
            [self._lines.get(only.encode(errors="replace"), b"")] if only else self._lines.values()
        )
        return {
            string(line, "id"): host_title(line.get("thread_name"), millis(line.get("updated_at")))
            for line in Source(self._path, 0).parse(lines)
        }

    def _catch_up(self) -> None:
        with open(self._path, "rb") as file:
            file.seek(self._offset)
            if file.read(len(self._last_line)) != self._last_line:  # it was rewritten
                self._lines, self._offset, self._last_line = {}, 0, b""
            file.seek(self._offset)
            for line in lines_of(file):
                if found := _INDEXED_ID.search(line):
                    self._lines[found[1]] = line
                self._offset, self._last_line = file.tell() - len(line), line


_index = lru_cache(maxsize=1)(_Index)


def _named_threads(state: str, only: str) -> Iterator[tuple[str, str]]:
    """A thread that is named by its first prompt has no title, and gives an empty one."""
    query = "SELECT * FROM threads WHERE id = :only" if only else "SELECT * FROM threads"
    try:
        with database.read_only(state) as connection:
            for thread in map(dict, connection.execute(query, {"only": only})):
                text, prompt = string(thread, "name"), string(thread, "first_user_message").strip()
                # In a legacy thread `title` is the first prompt until a name replaces it.
                if not text and thread.get("history_mode") != "paginated":
                    text = string(thread, "title").strip()
                    text = "" if not prompt or prompt.startswith(text) else text
                if text:
                    yield thread["id"], "" if _repeats(text, prompt) else text
    except sqlite3.Error:
        return  # the index has the same names


def _repeats(name: str, prompt: str) -> bool:
    """Codex names a thread so when it cannot generate a title."""
    prompt = " ".join(prompt.split())
    return name == prompt or (name.endswith("…") and prompt.startswith(name[:-1]))
