import itertools
import json
import os
import subprocess
import sys
import threading
from contextlib import contextmanager, suppress
from pathlib import Path

TITLED = str(Path(sys.executable).with_name("titled"))
DEADLINE = 30


def user(content, **fields):
    return {"role": "user", "content": content, **fields}


def assistant(content, **fields):
    return {"role": "assistant", "content": content, **fields}


def frame(message):
    body = message if isinstance(message, bytes) else json.dumps(message).encode()
    return b"Content-Length: %d\r\n\r\n%b" % (len(body), body)


def clean_environ(home, **variables):
    """Nothing of the real user's: no settings, store, keys or agent folders."""
    path = os.pathsep.join([str(Path(TITLED).parent), os.environ["PATH"]])
    return {"PATH": path, "HOME": str(home), "LANG": "C.UTF-8", **variables}


class RpcFailure(Exception):
    def __init__(self, error):
        super().__init__(error)
        self.code = error["code"]
        self.message = error["message"]
        self.reason = error.get("data", {}).get("reason")


@contextmanager
def refused(why, naming=""):
    """Expects an error with this reason or code, whose message holds `naming`."""
    try:
        yield
    except RpcFailure as failure:
        assert why in (failure.reason, failure.code), failure
        assert naming in failure.message, failure
    else:
        raise AssertionError(f"expected the error {why}")


class Pending:
    """A request that has been sent."""

    def __init__(self, daemon, id):
        self.daemon, self.id = daemon, id

    def result(self):
        response = self.daemon.take(lambda m: m.get("id") == self.id and "method" not in m)
        if "error" in response:
            raise RpcFailure(response["error"])
        return response["result"]

    def is_waiting(self):
        self.daemon.settle()
        return not self.daemon.peek(lambda m: m.get("id") == self.id and "method" not in m)

    def cancel(self):
        self.daemon.notify("$/cancelRequest", id=self.id)


class Generate:
    """A call to this client's provider, which the test answers when it chooses."""

    def __init__(self, daemon, request):
        self.daemon, self.id, self.params = daemon, request["id"], request["params"]
        self.seqs = [message["seq"] for message in self.params["messages"]]
        self.texts = [message["text"] for message in self.params["messages"]]

    def answer(self, title, **fields):
        self.respond(result={"title": title, "messageSeqs": self.seqs, **fields})

    def fail(self, message="the model is down"):
        self.respond(error={"code": -32000, "message": message})

    def respond(self, **outcome):
        self.daemon.write(frame({"jsonrpc": "2.0", "id": self.id, **outcome}))

    def expect_cancelled(self):
        self.daemon.notification("$/cancelRequest", id=self.id)


class Daemon:
    """`titled serve` (or another `command`) as a child process."""

    def __init__(self, environ, store=None, command=None, cwd=None, **popen):
        command = command or [TITLED, "serve"]
        self.process = subprocess.Popen(
            [*command, *(["--store", str(store)] if store else [])],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=environ,
            cwd=cwd,
            **popen,
        )
        self.inbox = []
        self._ids = itertools.count(1)
        self._arrived = threading.Condition()
        self._ended = False
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()

    # Wire

    def write(self, data):
        self.process.stdin.write(data)
        self.process.stdin.flush()

    def send(self, method, /, **params):
        return self.send_together((method, params))[0]

    def send_together(self, *requests):
        """Pipelines (method, params) pairs in one write."""
        messages = [
            {"jsonrpc": "2.0", "id": next(self._ids), "method": method, "params": params}
            for method, params in requests
        ]
        self.write(b"".join(map(frame, messages)))
        return [Pending(self, message["id"]) for message in messages]

    def call(self, method, /, **params):
        return self.send(method, **params).result()

    def notify(self, method, /, **params):
        self.write(frame({"jsonrpc": "2.0", "method": method, "params": params}))

    def peek(self, matches):
        with self._arrived:
            return [message for message in self.inbox if matches(message)]

    def take(self, matches):
        """Waits for the first message that matches, and removes it from the inbox."""

        def find():
            return next((i for i, message in enumerate(self.inbox) if matches(message)), None)

        with self._arrived:
            self._arrived.wait_for(lambda: self._ended or find() is not None, DEADLINE)
            if (index := find()) is None:
                raise (EOFError if self._ended else TimeoutError)(f"inbox: {self.inbox[-5:]}")
            return self.inbox.pop(index)

    def notification(self, method, /, **fields):
        def matches(message):
            return message.get("method") == method and fields.items() <= message["params"].items()

        return self.take(matches)["params"]

    def received(self, method):
        """The params of what has come by now under this method and has not been taken."""
        self.settle()
        return [m["params"] for m in self.peek(lambda m: m.get("method") == method)]

    def settle(self):
        """Round trips that wait for earlier requests, and for what those set off at once."""
        for _ in range(3):
            self.call("session/list", limit=1)

    # Lifecycle

    def initialize(self, **settings):
        self.capabilities = self.call(
            "initialize", processId=None, capabilities={}, initializationOptions=settings
        )["capabilities"]
        self.notify("initialized")
        return self

    def stop(self):
        self.call("shutdown")
        self.notify("exit")
        return self.wait()

    def end_input(self):
        self.process.stdin.close()
        return self.wait()

    def wait(self):
        status = self.process.wait(DEADLINE)
        self._reader.join(DEADLINE)
        return status

    def kill(self):
        self.process.kill()
        self.wait()
        with suppress(OSError):
            self.process.stdin.close()
        self.process.stdout.close()

    # Shorthands

    def append(self, session, *messages, **params):
        """A string stands for a prompt."""
        messages = [user(m) if isinstance(m, str) else m for m in messages]
        return self.call("session/append", sessionId=session, messages=messages, **params)

    def get(self, session):
        return self.call("sessionTitle/get", sessionId=session)

    def title(self, session):
        snapshot = self.get(session)
        return snapshot and snapshot["title"]

    def rename(self, session, title):
        return self.call("sessionTitle/rename", sessionId=session, title=title)

    def refresh(self, session, **params):
        return self.send("sessionTitle/refresh", sessionId=session, **params)

    def register(self, automatic="first-prompt", id="test"):
        self.call("sessionTitle/register", id=id, automatic=automatic)
        return self

    def events(self, session, type=None):
        events, more = [], True
        while more:
            page = self.call(
                "session/events", sessionId=session, afterSeq=len(events) - 1, limit=1000
            )
            events += page["events"]
            more = page["more"]
        return [event for event in events if type in (None, event["type"])]

    def listed(self, **params):
        return [row["sessionId"] for row in self.call("session/list", **params)["sessions"]]

    def generate(self):
        return Generate(self, self.take(lambda m: m.get("method") == "sessionTitle/generate"))

    def expect_no_generate(self):
        assert self.received("sessionTitle/generate") == []

    def changed(self, session, title=None, kind=None):
        """Waits for a `didChange` with this title or kind of source, and gives its snapshot."""

        def matches(message):
            params = message.get("params", {})
            if message.get("method") != "sessionTitle/didChange" or not params["title"]:
                return False
            return (
                params["sessionId"] == session
                and title in (None, params["title"]["title"])
                and kind in (None, params["title"]["source"]["kind"])
            )

        return self.take(matches)["params"]["title"]

    def warning(self):
        return self.notification("window/logMessage", type=2)["message"]

    def _read(self):
        try:
            while header := self.process.stdout.readline():
                name, length = header.split(b":")
                assert (name, self.process.stdout.readline()) == (b"Content-Length", b"\r\n")
                body = self.process.stdout.read(int(length))
                if len(body) < int(length):
                    break
                with self._arrived:
                    self.inbox.append(json.loads(body))
                    self._arrived.notify_all()
        finally:
            with self._arrived:
                self._ended = True
                self._arrived.notify_all()
