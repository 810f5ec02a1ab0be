"""Reads the ACP messages that bear on titles. Any other line, JSON or not, passes as it came."""

import json
from collections.abc import Callable
from concurrent.futures import Future, wait
from functools import partial
from typing import Any

import msgspec

from titled.protocol import errors
from titled_cli.agents.acp.conversation import DIALOGUE_UPDATES, Conversation, early
from titled_cli.agents.acp.titler import Titler, encode
from titled_cli.agents.acp.worker import Worker
from titled_cli.connection import Connection, Json
from titled_cli.readers.fields import at, items, string, texts

PROTOCOL_VERSION = 1
RESOURCE_NOT_FOUND = -32002
QWEN_TITLE = "qwen/notify/session/title-update"  # says who gave a title, which ACP does not
WAIT_SECONDS = 2  # for the few answers that are held until the daemon has had its say
# Adapters use the ids of the agent that they wrap, so the session is that agent's.
_ADAPTED = {"claude": "claude-code", "codex": "codex"}
_NOTHING = msgspec.Raw(b"null")


class Envelope(msgspec.Struct):
    """Leaves the bulk of a message unparsed."""

    id: int | str | None = None
    method: str | None = None
    params: msgspec.Raw = _NOTHING


class UpdateKind(msgspec.Struct, rename="camel"):
    session_update: str


class UpdateParams(msgspec.Struct, rename="camel"):
    session_id: str
    update: UpdateKind


_envelope = msgspec.json.Decoder(Envelope).decode
_update_params = msgspec.json.Decoder(UpdateParams).decode


class Traffic:
    def __init__(self, store: str | None, to_editor: Callable[[bytes], None]) -> None:
        self._to_editor = to_editor
        self._titler = Titler(to_editor)
        self._worker = Worker(store, self._titler.announce)
        self._last_job: Future[Any] = self._worker.submit(lambda _: None)  # starts the daemon
        self._awaited: dict[int | str, Callable[[Json], bool | None]] = {}
        self._is_understood = True
        self._agent_sets_titles = False
        # Each is given the request's params and the result, and says if it changed the result.
        self._on_result: dict[str, Callable[[Json, Any], bool | None]] = {
            "initialize": self._initialized,
            "session/new": self._created,
            "session/fork": self._created,
            "session/load": self._resumed,
            "session/resume": self._resumed,
            "session/prompt": self._answered,
            "session/list": self._listed,
            "session/set_title": self._renamed,
            "session/close": self._closed,
            "session/delete": self._deleted,
        }

    def from_editor(self, line: bytes) -> bytes:
        return self._filtered(line, self._read_editor)

    def from_agent(self, line: bytes) -> bytes:
        return self._filtered(line, self._read_agent)

    def settle(self) -> None:
        wait([self._last_job], WAIT_SECONDS)

    def _filtered(self, line: bytes, read: Callable[[Envelope, bytes], bytes]) -> bytes:
        try:
            return read(_envelope(line), line) if self._is_understood else line
        except msgspec.DecodeError:
            return line
        except Exception as error:
            self._worker.warn(error)
            return line

    def _read_editor(self, message: Envelope, line: bytes) -> bytes:
        if message.id is None or message.method not in self._on_result:
            return line
        params = json.loads(bytes(message.params))
        session_id = string(params, "sessionId")
        if message.method == "session/set_title" and not self._agent_sets_titles:
            renaming = self._submit(self._titler.rename, session_id, at(params, "title"))
            renaming.add_done_callback(partial(self._answer_rename, message.id))
            return b""
        if message.method in ("session/load", "session/resume"):
            self._titler.open[session_id] = Conversation(session_id, string(params, "cwd"))
            self._titler.open[session_id].is_replaying = True
        elif message.method == "session/prompt":
            session = self._titler.open.setdefault(session_id, Conversation(session_id, ""))
            prompt = early("user", texts(items(params, "prompt")))
            self._submit(self._titler.log, session, [prompt])
        self._awaited[message.id] = partial(self._on_result[message.method], params)
        return line

    def _read_agent(self, message: Envelope, line: bytes) -> bytes:
        if message.method == "session/update":
            return self._read_update(_update_params(message.params), line)
        if message.method == QWEN_TITLE:
            params = json.loads(bytes(message.params))
            session = self._titler.open.get(string(params, "sessionId"))
            if session and string(params, "titleSource") == "manual":
                self._submit(self._titler.adopt_name, session, string(params, "title"))
        # The agent numbers its own requests, so an id alone does not make a response.
        if message.method or message.id is None or message.id not in self._awaited:
            return line
        response = json.loads(line)
        on_result = self._awaited.pop(message.id)
        return encode(response) if "result" in response and on_result(response["result"]) else line

    def _read_update(self, params: UpdateParams, line: bytes) -> bytes:
        session, kind = self._titler.open.get(params.session_id), params.update.session_update
        if session and kind in DIALOGUE_UPDATES:
            session.hear(json.loads(line)["params"]["update"])
        elif session and kind == "session_info_update":
            message = json.loads(line)
            if "title" not in (update := message["params"]["update"]):
                return line
            theirs = string(update, "title")
            if session.title and session.title["source"]["kind"] == "user":
                update["title"] = session.title["title"]
                line = encode(message)
            # Sent from here, so that it cannot overtake what `adopt` makes of it.
            session.shown = update["title"]
            self._to_editor(line)
            self._submit(self._titler.adopt, session, theirs)
            return b""
        return line

    def _initialized(self, _: Json, result: Json) -> bool:
        self._is_understood = result["protocolVersion"] == PROTOCOL_VERSION
        if not self._is_understood:
            raise ValueError(f"it speaks version {result['protocolVersion']!r} of ACP")
        name = string(result, "agentInfo", "name").lower()
        self._titler.app = next(
            (app for key, app in _ADAPTED.items() if key in name), name or "acp"
        )
        capabilities = result
        for key in ("agentCapabilities", "sessionCapabilities"):
            capabilities[key] = capabilities.get(key) or {}
            capabilities = capabilities[key]
        self._agent_sets_titles = capabilities.get("title") is not None
        capabilities["title"] = {}
        return not self._agent_sets_titles

    def _created(self, params: Json, result: Json) -> None:
        """Nothing is stored of a new session until somebody prompts or names it."""
        session = Conversation(result["sessionId"], string(params, "cwd"))
        self._titler.open[session.id] = session
        if parent := string(params, "sessionId"):
            self._submit(self._titler.fork, session, parent)

    def _resumed(self, params: Json, _: object) -> None:
        session = self._titler.open[params["sessionId"]]
        session.is_replaying = False
        self._submit(self._titler.resume, session, session.take_messages())

    def _answered(self, params: Json, _: object) -> None:
        if (session := self._titler.open.get(params["sessionId"])) is None:
            return
        if not session.has_answered and session.title is None:
            self.settle()  # an editor may stop listening when the turn ends
        session.has_answered = True
        if replies := session.take_messages():
            self._submit(self._titler.log, session, replies)

    def _listed(self, _: Json, result: Json) -> bool:
        rows = [row for row in items(result, "sessions") if string(row, "sessionId")]
        self._titler.listed |= {row["sessionId"]: string(row, "cwd") for row in rows}
        titles = self._submit(self._titler.titles_for, rows).result(WAIT_SECONDS)
        changes = [
            (row, new)
            for row, new in zip(rows, titles, strict=True)
            if new and new != row.get("title")
        ]
        for row, title in changes:
            row["title"] = title
        return bool(changes)

    def _renamed(self, params: Json, result: object) -> None:
        title = string(result, "title") or params["title"]
        self._submit(self._titler.rename, params["sessionId"], title)

    def _closed(self, params: Json, _: object) -> None:
        self._titler.open.pop(params["sessionId"], None)

    def _deleted(self, params: Json, result: object) -> None:
        self._closed(params, result)
        self._submit(lambda daemon: daemon.call("session/delete", sessionId=params["sessionId"]))

    def _answer_rename(self, request: int | str, renaming: Future[str]) -> None:
        if (error := renaming.exception()) is None:
            outcome: Json = {"result": {"title": renaming.result()}}
        else:
            outcome = {"error": {"code": _code(error), "message": str(error)}}
        self._to_editor(encode({"jsonrpc": "2.0", "id": request, **outcome}))

    def _submit(self, job: Callable[..., Any], *arguments: object) -> Future[Any]:
        def run(daemon: Connection) -> Any:
            return job(daemon, *arguments)

        submitted = self._last_job = self._worker.submit(run)
        return submitted


def _code(error: BaseException) -> int:
    reason = getattr(error, "reason", None)
    if reason == "session_not_found":
        return RESOURCE_NOT_FOUND
    is_refused = reason in ("title_invalid", "title_too_long")
    if is_refused or getattr(error, "code", None) == errors.INVALID_PARAMS:
        return errors.INVALID_PARAMS
    return errors.INTERNAL_ERROR
