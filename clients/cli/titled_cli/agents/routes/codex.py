"""Codex takes a title through its app-server."""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import count

from titled import __version__
from titled_cli import describe
from titled_cli.agents.routes.base import Route, serving
from titled_cli.connection import Json
from titled_cli.output import Failure
from titled_cli.readers import codex
from titled_cli.readers.fields import at, string

PREVIEW_LENGTH = 60


class Codex(Route):
    reader = codex

    def locate(self, paths: Sequence[str]) -> dict[str, str]:
        return {codex.id_in(path): path for path in paths}

    def shown(self, session_id: str, thorough: bool) -> Json | None:
        return codex.title_of(self.paths[session_id], session_id, in_bulk=not thorough)

    def untitled(self, session_id: str, first_prompt: str) -> str:
        """Codex refuses a blank name. This is the one it gives where it cannot generate any."""
        return describe.shortened(" ".join(first_prompt.split()), PREVIEW_LENGTH)

    def write(self, session_id: str, title: str, by_user: bool) -> None:
        self._call("thread/name/set", threadId=session_id, name=title)

    @contextmanager
    def opened(self) -> Iterator[None]:
        self._ids = count(1)
        with serving("codex", "app-server") as self._server:
            self._call("initialize", clientInfo={"name": "titled", "version": __version__})
            self._send({"method": "initialized"})
            yield

    def _call(self, method: str, **params: object) -> None:
        request = next(self._ids)
        self._send({"id": request, "method": method, "params": params})
        for line in self._server.lines():
            with suppress(ValueError):
                message = json.loads(line)
                if at(message, "id") != request or "method" in message:
                    continue
                if "error" in message:
                    raise Failure(f"Codex refused: {string(message, 'error', 'message')}")
                return

    def _send(self, message: Json) -> None:
        with suppress(BrokenPipeError, ValueError):  # it has stopped, as the missing answer tells
            self._server.input.write(json.dumps(message).encode() + b"\n")
            self._server.input.flush()
