"""A scripted OpenAI-compatible server on the loopback interface, for any suite.

    with Endpoint(says("Fix login")) as endpoint:
        ...  # give the daemon `endpoint.settings()`
        assert endpoint.request().body["model"] == "small"

A script is a list of steps, one for each request; the last one repeats. A step is a `Reply`, or a
function from the `Request` to one, or `HOLD`, which waits for the test to call `Request.answer`.
"""

import json
import queue
import socket
import threading
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from harness import DEADLINE

HOLD = object()

_used_ports = set()


@dataclass
class Reply:
    body: dict | list | bytes | Iterable[bytes]
    """JSON, raw bytes, or an iterator of bytes to send as they come."""
    status: int = 200
    headers: dict[str, str] = field(default_factory=dict)


def says(content, finish_reason="stop", **message):
    choice = {"message": {"role": "assistant", "content": content, **message}}
    usage = {"prompt_tokens": 41, "completion_tokens": 5}
    return Reply({"choices": [{**choice, "finish_reason": finish_reason}], "usage": usage})


def refuses(message, status=400, headers=None, **error):
    return Reply({"error": {"message": message, **error}}, status, headers or {})


class Request:
    def __init__(self, handler):
        self.path = handler.path
        self.headers = {name.lower(): value for name, value in handler.headers.items()}
        self.body = json.loads(handler.rfile.read(int(self.headers["content-length"])))
        self.closed = threading.Event()
        """Set once the client has hung up without waiting for the whole reply."""
        self._connection = handler.connection

    @property
    def text(self):
        return "\n".join(message["content"] for message in self.body["messages"])

    def answer(self, reply):
        chunks = reply.body
        if isinstance(chunks, dict | list):
            chunks = json.dumps(chunks).encode()
        headers = {"Content-Type": "application/json", "Connection": "close", **reply.headers}
        if isinstance(chunks, bytes):
            headers["Content-Length"] = len(chunks)
            chunks = [chunks]
        head = "".join(f"{name}: {value}\r\n" for name, value in headers.items())
        try:
            self._connection.sendall(f"HTTP/1.1 {reply.status} Scripted\r\n{head}\r\n".encode())
            for chunk in chunks:
                self._connection.sendall(chunk)
            self._connection.shutdown(socket.SHUT_WR)
        except OSError:
            self.closed.set()

    def _wait_for_client(self):
        with suppress(OSError):
            self._connection.recv(1)
        self.closed.set()


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = Request(self)
        step = self.server.take(request)
        if step is HOLD:
            request._wait_for_client()
        else:
            request.answer(step(request) if callable(step) else step)


class Endpoint(ThreadingHTTPServer):
    request_queue_size = 512

    def __init__(self, *script):
        super().__init__(("127.0.0.1", 0), _Handler)
        # A daemon remembers an address's quirks and pauses, so none is used twice.
        while self.server_port in _used_ports:
            self.server_close()
            super().__init__(("127.0.0.1", 0), _Handler)
        _used_ports.add(self.server_port)
        self.script = list(script)
        self.requests = []
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self._unseen = queue.Queue()
        self._lock = threading.Lock()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def settings(self, **more):
        """The `model` part of `initializationOptions`."""
        return {"baseUrl": self.url, "name": "small", **more}

    def request(self):
        """The next request that the test has not yet looked at, once it arrives."""
        return self._unseen.get(timeout=DEADLINE)

    def take(self, request):
        with self._lock:
            self.requests.append(request)
            self._unseen.put(request)
            return self.script.pop(0) if len(self.script) > 1 else self.script[0]
