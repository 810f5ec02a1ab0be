"""Stands in for `titled serve`: the same protocol and exit status, without the start-up."""

import json
import os
import socket
import threading
from argparse import ArgumentParser, Namespace
from contextlib import suppress

from titled.protocol.framing import BadFrame, FrameReader
from titled.protocol.locations import store_location
from titled_cli import options, resident
from titled_cli.connection import READ_BYTES, Disconnected, attach

MAX_LIFECYCLE_BYTES = 256  # no `shutdown` or `exit` is longer


def configure(parser: ArgumentParser) -> None:
    options.add_store(parser)


def run(args: Namespace) -> int:
    store = store_location(args.store, os.environ)
    if (path := resident.socket_path(store)) is None:
        from titled.main import serve

        return serve(store)

    link = attach(store, path)
    requests = Requests(link)
    threading.Thread(target=requests.relay, daemon=True).start()
    with suppress(ConnectionResetError), open(1, "wb", closefd=False) as stdout:
        while data := link.recv(READ_BYTES):
            stdout.write(data)
            stdout.flush()
    if requests.status is None:
        raise Disconnected
    return requests.status


class Requests:
    """Passes standard input on. `status` is set once the client has ended the conversation."""

    def __init__(self, link: socket.socket) -> None:
        self.status: int | None = None
        self._link = link
        self._frames = FrameReader()
        self._is_shut_down = False

    def relay(self) -> None:
        with suppress(OSError):
            try:
                while data := os.read(0, READ_BYTES):
                    self._follow(data)
                    self._link.sendall(data)
                self._follow(b"")
            finally:
                self._link.shutdown(socket.SHUT_WR)

    def _follow(self, data: bytes) -> None:
        if self.status is not None:
            return
        self._frames.feed(data)
        try:
            while self.status is None and (body := self._frames.next()) is not None:
                method = _lifecycle_method(body)
                self._is_shut_down |= method == "shutdown"
                if method == "exit":
                    self.status = 0 if self._is_shut_down else 1
            if not data:
                self._frames.finish()
                self.status = 0
        except BadFrame:
            self.status = 1


def _lifecycle_method(body: bytearray) -> object:
    if len(body) <= MAX_LIFECYCLE_BYTES and (b"exit" in body or b"shutdown" in body):
        with suppress(ValueError, AttributeError):
            return json.loads(body).get("method")
    return None
