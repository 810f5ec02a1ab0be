"""A scratch PostgreSQL cluster on loopback, used as an ordinary role with a password."""

import itertools
import os
import shutil
import signal
import socket
import subprocess
import tempfile
import threading
from contextlib import contextmanager, suppress
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from urllib.parse import urlsplit

from harness.daemon import DEADLINE
from harness.hosts import require_host
from harness.waiting import eventually

PASSWORD = "correct-horse-battery"


def programs():
    """The folder of the server's programs, which Debian keeps off PATH."""
    debian = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
    found = debian[-1] if debian else shutil.which("initdb")
    return found and Path(found).parent


class Cluster:
    def __init__(self, folder, fsync):
        self._settings = [f"--fsync={fsync}", "--max_connections=200"]
        self._folder = Path(folder)
        self._numbers = itertools.count(1)
        self._server = None
        # PostgreSQL refuses to run as root.
        self._as_owner = {"cwd": folder, "env": {"LANG": "C.UTF-8"}}
        if os.geteuid() == 0:
            shutil.chown(folder, "nobody")
            self._as_owner |= {"user": "nobody", "extra_groups": []}
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]
        options = ["--username=admin", "--auth-local=trust", "--auth-host=scram-sha-256"]
        subprocess.run(
            [programs() / "initdb", "data", "--no-sync", "--encoding=UTF8", *options],
            check=True,
            stdout=subprocess.DEVNULL,
            **self._as_owner,
        )

    def start(self):
        import psycopg

        options = ["-D", "data", "-h", "127.0.0.1", "-p", str(self.port), "-k", self._folder]
        with (self._folder / "log").open("ab") as log:
            self._server = subprocess.Popen(
                [programs() / "postgres", *options, *self._settings],
                stderr=log,
                **self._as_owner,
            )

        def explain():
            return "PostgreSQL did not start: " + (self._folder / "log").read_text()[-999:]

        def connect():
            assert self._server.poll() is None, explain()
            with suppress(psycopg.OperationalError):
                return self.admin()

        eventually(connect, explain, step=0.02).close()

    def stop(self, crash=False):
        """With `crash`, nothing is flushed, and the next start recovers from the WAL."""
        if self._server:
            self._server.send_signal(signal.SIGQUIT if crash else signal.SIGINT)
            self._server.wait(DEADLINE)

    def restart(self, crash=False):
        self.stop(crash)
        self.start()

    def admin(self, url="postgres"):
        """A superuser's connection to the database of `url`."""
        import psycopg

        name = url.rpartition("/")[2]
        return psycopg.connect(
            host=str(self._folder), port=self.port, user="admin", dbname=name, autocommit=True
        )

    def new_database(self, options=""):
        name = f"store{next(self._numbers)}"
        with self.admin() as admin:
            admin.execute(f"CREATE DATABASE {name} OWNER titled {options}")
        return f"postgresql://titled:{PASSWORD}@127.0.0.1:{self.port}/{name}"


@contextmanager
def cluster(fsync=False):
    """Without `fsync` it still survives its own crash, if not the machine's, and is far quicker."""
    require_host(programs(), "PostgreSQL")
    require_host(find_spec("psycopg"), "psycopg")
    with tempfile.TemporaryDirectory(prefix="pg", dir="/tmp") as folder:  # a socket's path is short
        running = Cluster(folder, fsync)
        try:
            running.start()
            with running.admin() as admin:
                admin.execute(f"CREATE ROLE titled LOGIN PASSWORD '{PASSWORD}'")
            yield running
        finally:
            running.stop(crash=True)


class Relay:
    """A network between daemons and their database, which a test can stall or cut."""

    def __init__(self, url):
        address = urlsplit(url)
        self._server = (address.hostname, address.port)
        self._listener = socket.create_server(("127.0.0.1", 0))
        self._lines = []
        self.url = url.replace(f":{address.port}/", f":{self._listener.getsockname()[1]}/")
        self.flowing = threading.Event()
        self.flowing.set()
        self.on_request = self.on_answer = lambda line, data: None
        threading.Thread(target=self._accept, daemon=True).start()

    def close(self):
        self.cut(self._listener, *self._lines)
        self.flowing.set()

    def cut(self, *lines):
        for line in lines:
            with suppress(OSError), line:
                line.shutdown(socket.SHUT_RDWR)

    def lose_answer(self, request, meanwhile=lambda: None):
        """Cuts the next connection that sends `request`, once the server has carried it out."""

        def on_request(line, data):
            if request in data:
                self.on_request, self.on_answer = (lambda *_: None), partial(on_answer, line)

        def on_answer(marked, line, data):
            if line is marked and data.endswith(b"Z\0\0\0\5I"):  # ready, and in no transaction
                meanwhile()
                self.cut(line)

        self.on_request = on_request

    def _accept(self):
        with suppress(OSError):
            while True:
                client, _ = self._listener.accept()
                server = socket.create_connection(self._server)
                self._lines += [client, server]
                for ends in ((client, server, "on_request"), (server, client, "on_answer")):
                    threading.Thread(target=self._copy, args=(client, *ends), daemon=True).start()

    def _copy(self, client, source, sink, hook):
        with suppress(OSError):
            while (data := source.recv(65536)) and self.flowing.wait():
                getattr(self, hook)(client, data)
                sink.sendall(data)
        self.cut(source, sink)
