"""opencode takes a title through its HTTP server."""

import json
import os
import re
import secrets
import sqlite3
from base64 import b64encode
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from http.client import HTTPConnection, HTTPException
from urllib.parse import quote

from titled_cli.agents.routes.base import ANSWER_SECONDS, Route, javascript_time, serving
from titled_cli.connection import Json
from titled_cli.output import Failure
from titled_cli.readers import database, opencode

LOOPBACK = "127.0.0.1"


class Opencode(Route):
    reader = opencode

    def locate(self, paths: Sequence[str]) -> dict[str, str]:
        found: dict[str, str] = {}
        for path in paths:
            with _reading(path) as connection:
                found |= dict.fromkeys(opencode.versions(connection), path)
        return found

    def shown(self, session_id: str, thorough: bool) -> Json | None:
        return self._stored(session_id).get("title")

    def untitled(self, session_id: str, first_prompt: str) -> str:
        return f"New session - {javascript_time(self._stored(session_id)['createdAt'] / 1000)}"

    def write(self, session_id: str, title: str, by_user: bool) -> None:
        headers = {"Content-Type": "application/json", "Authorization": self._authorization}
        body = json.dumps({"title": title})
        try:
            with closing(HTTPConnection(LOOPBACK, self._port, timeout=ANSWER_SECONDS)) as server:
                server.request("PATCH", f"/session/{quote(session_id, safe='')}", body, headers)
                response = server.getresponse()
        except HTTPException as error:
            raise Failure(f"opencode's answer was not understood: {error}") from None
        if response.status != 200:
            raise Failure(f"opencode refused: {response.status} {response.reason}")

    @contextmanager
    def opened(self) -> Iterator[None]:
        # The server can run commands, so nobody else on this machine may use it meanwhile.
        password = secrets.token_hex()
        self._authorization = f"Basic {b64encode(f'opencode:{password}'.encode()).decode()}"
        login = {"OPENCODE_SERVER_USERNAME": "opencode", "OPENCODE_SERVER_PASSWORD": password}
        command = ("opencode", "serve", "--hostname", LOOPBACK, "--port", "0")
        with serving(*command, env=os.environ | login) as server:
            addresses = (re.search(rb"http://[\d.]+:(\d+)", line) for line in server.lines())
            self._port = int(next(filter(None, addresses))[1])
            addresses.close()
            yield

    def _stored(self, session_id: str) -> Json:
        with _reading(self.paths[session_id]) as connection:
            if found := opencode.stored_session(connection, session_id):
                return found
        raise Failure("opencode no longer has this session")


@contextmanager
def _reading(path: str) -> Iterator[sqlite3.Connection]:
    try:
        with database.read_only(path) as connection:
            yield connection
    except (sqlite3.Error, ValueError) as error:
        raise Failure(f"{path}: {error}") from None
