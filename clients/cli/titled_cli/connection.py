"""A blocking JSON-RPC connection to the daemon, in plain dicts so that it loads in no time."""

import json
import os
import socket
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from typing import Any, Protocol, Self, TypeVar

from titled.protocol.errors import RequestFailed, RpcError, from_wire
from titled.protocol.framing import MAX_FRAME_BYTES, FrameReader, frame
from titled.protocol.locations import store_location
from titled_cli import output, resident

START_SECONDS = 30
STOP_SECONDS = 30
READ_BYTES = 256 * 1024

Json = dict[str, Any]
Tag = TypeVar("Tag")


class Disconnected(output.Failure):
    def __init__(self) -> None:
        super().__init__("the daemon has stopped; what it had answered is saved, so try again")


class NotRunning(output.Failure):
    def __init__(self) -> None:
        super().__init__("no daemon is running for this store; any command starts one")


class Link(Protocol):
    """A socket, or the pipes of a child."""

    def sendall(self, data: bytes, /) -> None: ...
    def recv(self, size: int, /) -> bytes: ...
    def close(self) -> None: ...


class Connection:
    """For one thread at a time. A parameter that is None is left out."""

    def __init__(self, link: Link) -> None:
        self.link = link
        self.on_notification: Callable[[str, Any], None] = show_warnings
        self._frames = FrameReader()
        self._last_id = 0
        self._answers: dict[int, Any] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.link.close()

    def call(self, method: str, /, **params: Any) -> Any:
        request = self._request(method, params)
        while request not in self._answers:
            self.receive()
        answer = self._answers.pop(request)
        if isinstance(answer, RpcError):
            raise answer
        return answer

    def notify(self, method: str, /, **params: Any) -> None:
        self._send(b"", method, params)

    def pipeline(
        self, requests: Iterable[tuple[Tag, str, Json | bytes]], window: int = 32
    ) -> Iterator[tuple[Tag, Any]]:
        """Keeps `window` of (tag, method, params) in flight; params may be encoded already.

        Gives (tag, result or RpcError) as the answers come. `call` may be used meanwhile.
        """
        waiting: dict[int, Tag] = {}

        def answers(leave: int) -> Iterator[tuple[Tag, Any]]:
            while len(waiting) > leave:
                answered = [request for request in self._answers if request in waiting]
                for request in answered:
                    yield waiting.pop(request), self._answers.pop(request)
                if not answered:
                    self.receive()

        for tag, method, params in requests:
            try:
                waiting[self._request(method, params)] = tag
            except RequestFailed as too_large:
                yield tag, too_large
            yield from answers(leave=window - 1)
        yield from answers(leave=0)

    def receive(self) -> None:
        """Waits for one message; a notification goes to `on_notification`."""
        while (body := self._frames.next()) is None:
            data = b""
            with suppress(ConnectionError):
                data = self.link.recv(READ_BYTES)
            if not data:
                raise Disconnected
            self._frames.feed(data)
        message = json.loads(body)
        if "method" in message:
            self.on_notification(message["method"], message.get("params"))
        elif "error" not in message:
            self._answers[message["id"]] = message["result"]
        elif message["id"] is None:
            raise from_wire(**message["error"])
        else:
            self._answers[message["id"]] = from_wire(**message["error"])

    def _request(self, method: str, params: Json | bytes) -> int:
        self._last_id += 1
        self._send(b'"id":%d,' % self._last_id, method, params)
        return self._last_id

    def _send(self, id_member: bytes, method: str, params: Json | bytes) -> None:
        if not isinstance(params, bytes):
            given = {name: value for name, value in params.items() if value is not None}
            # A lone surrogate comes out as its JSON escape.
            params = json.dumps(given, ensure_ascii=False).encode(errors="backslashreplace")
        body = b'{"jsonrpc":"2.0",%b"method":"%b","params":%b}' % (
            id_member,
            method.encode(),
            params,
        )
        if len(body) > MAX_FRAME_BYTES:
            raise RequestFailed("too_large", f"a request may take {MAX_FRAME_BYTES >> 20} MiB")
        try:
            self.link.sendall(frame(body))
        except ConnectionError as error:
            raise Disconnected from error


def connect(
    store: str | None = None,
    settings: Json | None = None,
    timeout: float | None = None,
    start: bool = True,
) -> Connection:
    """An initialized connection; `store` is the value of `--store`.

    `timeout` bounds each wait for a resident daemon, in seconds. Unless `start`, a daemon that
    is not there raises `NotRunning`.
    """
    location = store_location(store, os.environ)
    if path := resident.socket_path(location):
        connection = Connection(attach(location, path, timeout, start))
    elif start:
        from titled_cli.child import Child

        connection = Connection(Child(location))
    else:
        raise NotRunning
    try:
        connection.call("initialize", capabilities={}, initializationOptions=settings)
    except BaseException:
        connection.close()
        raise
    return connection


def attach(
    store: str, path: str, timeout: float | None = None, start: bool = True
) -> socket.socket:
    """A socket on which the resident daemon has taken this caller's environment."""
    deadline = time.monotonic() + (timeout or START_SECONDS)
    while True:
        link = resident.dial(path)
        if link is None and not start:
            raise NotRunning
        link = link or resident.start(store, path, deadline)
        try:
            # Once it has answered, the daemon will not go idle under us.
            link.settimeout(timeout or START_SECONDS)
            Connection(link).call("server/caller", environ=resident.caller_environ())
        except TimeoutError:
            link.close()
            raise output.Failure(f"the daemon on {path} does not answer") from None
        except Disconnected:  # it was on its way out
            link.close()
            if time.monotonic() > deadline:
                raise
        else:
            link.settimeout(timeout)
            return link


def stop(path: str) -> bool:
    """Needs no `initialize`, so it works under bad settings. Waits until the store is closed."""
    if (link := resident.dial(path)) is None:
        return False
    link.settimeout(STOP_SECONDS)
    with Connection(link) as daemon, suppress(Disconnected):
        daemon.notify("server/stop")
        while True:
            daemon.receive()
    if not resident.wait_for_exit(path, STOP_SECONDS):
        raise output.Failure(f"the daemon is still finishing its work; see {path}.log")
    return True


def show_warnings(method: str, params: Any) -> None:
    if method == "window/logMessage":
        output.warn(params["message"])
