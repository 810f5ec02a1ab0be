"""Runs the real `titled` in a scratch home. Import the fixture `titled` into a conftest.py."""

import json
import socket
import subprocess
import tempfile
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest

from harness import DEADLINE, TITLED, Daemon, clean_environ, frame


class Titled:
    """Change `environ` to affect every later run; `runtime` holds the resident daemons' sockets."""

    def __init__(self, home, store, runtime):
        self.home, self.store, self.runtime = home, store, Path(runtime)
        self.environ = clean_environ(
            home, TITLED_STORE=str(store), XDG_RUNTIME_DIR=str(runtime), TITLED_IDLE_SECONDS="60"
        )
        self._clients = []

    def __call__(self, *args, input="", env=None, cwd=None, status=0):
        """Gives the finished process, whose exit status must be `status` unless that is None."""
        done = subprocess.run(
            [TITLED, *map(str, args)],
            input=input if isinstance(input, bytes) else input.encode(),
            env=self.environ | (env or {}),
            cwd=cwd or self.home,
            capture_output=True,
            timeout=DEADLINE,
        )
        done.stdout, done.stderr = done.stdout.decode(), done.stderr.decode()
        assert status in (None, done.returncode), done
        assert "Traceback" not in done.stderr, done.stderr
        return done

    def json(self, *args, **options):
        """The values that `titled ARGS --json` prints, one a line."""
        printed = self(args[0], "--json", *args[1:], **options).stdout
        return [json.loads(line) for line in printed.split("\n") if line]

    def client(self, env=None, **settings):
        """An initialized harness client of the resident daemon, through `titled connect`."""
        self._clients.append(Daemon(self.environ | (env or {}), command=[TITLED, "connect"]))
        return self._clients[-1].initialize(**settings)

    def sockets(self):
        return [path for path in self.runtime.glob("*/*") if path.is_socket()]

    def stop(self):
        """Stops every resident daemon that was started here, whatever its store."""
        for client in self._clients:
            client.kill()
        for path in self.sockets():
            with (
                socket.socket(socket.AF_UNIX) as link,
                suppress(ConnectionError, FileNotFoundError),
            ):
                link.settimeout(DEADLINE)
                link.connect(str(path))
                link.sendall(frame({"jsonrpc": "2.0", "method": "server/stop"}))
                link.recv(1)


@contextmanager
def running(home, store):
    # Not under tmp_path, which can be too long for a socket.
    with tempfile.TemporaryDirectory(dir="/tmp", ignore_cleanup_errors=True) as runtime:
        command = Titled(home, store, runtime)
        try:
            yield command
        finally:
            command.stop()


@pytest.fixture
def titled(home, store):
    with running(home, store) as command:
        yield command
