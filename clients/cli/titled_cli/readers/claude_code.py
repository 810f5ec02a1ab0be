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
SYNCED_AT = "syncedAt"  # on the records that `titled sync` appends
_TITLE_KINDS = ("custom-title", "ai-title")
_NOT_SPOKEN = ("isMeta", "isCompactSummary", "isApiErrorMessage")


def own_folder(environ: Mapping[str, str]) -> str:
    return environ.get("CLAUDE_CONFIG_DIR") or home(environ, ".claude")


def folders(environ: Mapping[str, str]) -> list[str]:
    return [os.path.join(own_folder(environ), "projects")]


def claims(record: Json) -> bool:
    kind = keyword(record, "type")
    spoken = kind in ("user", "assistant") and at(record, "message", "content") is not None
    return "sessionId" in record and (spoken or kind in _TITLE_KINDS or "isSidechain" in record)


def beside(path: str) -> object:
    folder, name = os.path.split(os.path.splitext(path)[0])
    return neighbour_json(folder, name, "custom-title.json")


def sessions(source: Source) -> Iterator[Json]:
    name, messages = "", []
    first: Json = {}
    titles = _Titles()
    for record in source.records:
        if record.get("isSidechain"):
            continue
        kind = keyword(record, "type")
        name = string(record, "sessionId") or name
        titles.read(kind, record)
        if found := _message(kind, record):
            first = first or record
            messages.append(found)
    title = titles.custom(source) or titles.generated()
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


class _Titles:
    """A title's record has no time, so those around it say: between `time` and `until`."""

    def __init__(self) -> None:
        self._first_stamp: object = None
        self._last_stamp: object = None
        self._generated: object = None
        self._custom: Json | None = None
        self._replaced: Json | None = None
        self._is_synced = False
        self._ends_the_file = False

    def read(self, kind: str, record: Json) -> None:
        stamp = record.get("timestamp") or record.get(SYNCED_AT)
        self._first_stamp, self._last_stamp = self._first_stamp or stamp, stamp or self._last_stamp
        self._ends_the_file &= kind == "agent-name"  # which a rename writes too
        if kind == "ai-title":
            self._generated = record.get("aiTitle")
        # Titles are written again and again. Only a new text is a new title.
        elif kind == "custom-title" and record.get("customTitle") != at(self._custom, "title"):
            self._replaced, time = self._custom, millis(self._last_stamp) or 0
            self._custom = host_title(record.get("customTitle"), time, by_user=True)
            self._is_synced, self._ends_the_file = SYNCED_AT in record, not stamp
        if self._custom and "until" not in self._custom and (until := millis(stamp)):
            self._custom["until"] = until

    def generated(self) -> Json | None:
        """Dated from the start, since Claude Code may write its own again over one of ours."""
        return host_title(self._generated, millis(self._first_stamp))

    def custom(self, source: Source) -> Json | None:
        """A custom title is a person's, unless a sidecar about it says otherwise."""
        if not self._custom:
            return None
        modified = max(self._custom["time"], source.modified)
        title = {"until": modified} | self._custom
        if self._ends_the_file:
            title["time"] = modified
        sidecar = beside(source.path)
        if at(sidecar, "customTitle") != title["title"]:
            return title
        by_user, time = keyword(sidecar, "by") in ("", "user"), millis(at(sidecar, "at"))
        if time is None:
            return title | {"byUser": by_user}
        if self._replaced and time < self._replaced["time"] and not self._is_synced:
            return title  # the SDK has brought this text back, and it writes no sidecar
        return host_title(title["title"], time, by_user, typed=by_user)
