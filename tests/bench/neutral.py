"""A minimal JSON-RPC client that treats every server alike, and made-up prompts to send."""

import itertools
import json
import socket
import statistics
import subprocess
import sys
import threading
import time
from pathlib import Path

TITLED = str(Path(sys.executable).with_name("titled"))

OPENINGS = ["", "", "Hi, ", "Please ", "Can you ", "I need to ", "Could you help me ", "Let's "]
ACTIONS = [
    "fix",
    "add",
    "refactor",
    "explain",
    "migrate",
    "test",
    "document",
    "profile",
    "remove",
    "rename",
    "cache",
]
QUALITIES = [
    "slow",
    "flaky",
    "legacy",
    "nested",
    "shared",
    "broken",
    "async",
    "public",
    "nightly",
    "mobile",
    "empty",
]
THINGS = [
    "login",
    "invoice",
    "webhook",
    "sidebar",
    "scheduler",
    "importer",
    "checkout",
    "dashboard",
    "tokenizer",
    "thumbnail",
    "pagination",
    "backup",
    "Redis",
    "Django",
    "Postgres",
    "React",
    "Kafka",
    "Terraform",
    "parse_config",
    "UserService",
    "upload.ts",
    "payroll",
    "calendar",
    "gallery",
    "newsletter",
    "firmware",
    "shader",
]
PARTS = [
    "handler",
    "query",
    "form",
    "page",
    "job",
    "script",
    "client",
    "endpoint",
    "module",
    "pipeline",
    "layout",
    "test",
]
REMARKS = [
    "It started failing after we upgraded the {thing} {part} last week.",
    "I already tried clearing the {thing} cache, but nothing changed.",
    "Keep the {quality} {part} as it is, because other teams depend on it.",
    "The log says `TimeoutError: {thing} did not answer in {number} ms`.",
    "Why does the {part} behave differently when {thing} runs in production?",
    "See src/{part}/{thing}.py around line {number} for the current version.",
    "Thanks a lot!",
]


def prompt(random):
    """8 to 70 words."""

    def fill(text):
        choices = {"thing": THINGS, "part": PARTS, "quality": QUALITIES, "action": ACTIONS}
        picked = {name: random.choice(words) for name, words in choices.items()}
        return text.format(number=random.randrange(10_000), **picked)

    text = random.choice(OPENINGS) + fill("{action} the {quality} {thing} {part} in our ")
    text += fill("{thing} {part}.")
    length = random.randint(8, 70)
    while len(text.split()) < length:
        text += " " + fill(random.choice(REMARKS))
    return " ".join(text.split()[:length])


def append(session, *texts):
    messages = [{"role": "user", "content": text} for text in texts]
    return "session/append", {"sessionId": session, "messages": messages}


class Client:
    def __init__(self, command, environ):
        self._ids = itertools.count()
        began = time.perf_counter()
        self._input, self._output = self._open(command, environ)
        self.call("initialize", {"processId": None, "capabilities": {}})
        self.start_seconds = time.perf_counter() - began

    def call(self, method, params):
        self._write(self._frame(method, params))
        return self._result()

    def seconds(self, request):
        data = self._frame(*request)
        began = time.perf_counter()
        self._write(data)
        self._result()
        return time.perf_counter() - began

    def median(self, requests):
        return statistics.median(map(self.seconds, requests))

    def pipelined(self, requests):
        """Seconds for each request, when all are sent without waiting."""
        frames = [self._frame(*request) for request in requests]
        writer = threading.Thread(target=self._write, args=(b"".join(frames),))
        began = time.perf_counter()
        writer.start()
        for _ in frames:
            self._result()
        return (time.perf_counter() - began) / len(frames)

    def memory(self):
        """Resident bytes."""
        listing = subprocess.check_output(["ps", "-o", "rss=", "-p", str(self.process.pid)])
        return int(listing) * 1024

    def close(self):
        self.call("shutdown", None)
        self._write(self._frame("exit", None, is_request=False))
        self.process.communicate(timeout=60)

    def _open(self, command, environ):
        self.process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=environ
        )
        return self.process.stdin, self.process.stdout

    def _frame(self, method, params, is_request=True):
        message = {"jsonrpc": "2.0", "method": method}
        message |= {"id": next(self._ids)} if is_request else {}
        message |= {"params": params} if params is not None else {}
        body = json.dumps(message).encode()
        return b"Content-Length: %d\r\n\r\n%b" % (len(body), body)

    def _write(self, data):
        self._input.write(data)
        self._input.flush()

    def _result(self):
        output = self._output
        while True:
            length = int(output.readline().partition(b":")[2])
            output.readline()
            message = json.loads(output.read(length).decode())
            if "error" in message:
                raise RuntimeError(message["error"])
            if "id" in message:
                return message["result"]


class SocketClient(Client):
    """Attaches to a resident titled, given the path of its socket."""

    def _open(self, path, environ):
        with socket.socket(socket.AF_UNIX) as link:
            link.connect(str(path))
            link.sendall(self._frame("server/caller", {"environ": environ}, is_request=False))
            return link.makefile("wb"), link.makefile("rb")
