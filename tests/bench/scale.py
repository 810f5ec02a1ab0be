"""Times every method at two sizes, and the longest that other work holds up a client's `get`.

Usage: python tests/bench/scale.py [--sessions 1000000] [--messages 50000] [--connections 100]
Each figure is taken at a tenth of these sizes and at the whole. The default needs 3 GB of disk.
"""

import argparse
import multiprocessing
import os
import random
import statistics
import subprocess
import tempfile
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

from neutral import TITLED, SocketClient, append, prompt

draw = random.Random(0)


def imported(number):
    messages = [{"role": "user", "content": f"{prompt(draw)} ticket{number}", "id": "m"}]
    place = {"app": f"app{number % 6}", "cwd": f"/project/{number % 200}"}
    return "session/import", {"sessionId": f"s{number:07}", "messages": messages, **place}


def transcript(session, length):
    roles = ["user", "assistant"]
    messages = [
        {"role": roles[n % 2], "content": prompt(draw), "id": str(n)} for n in range(length)
    ]
    return {"sessionId": session, "messages": messages}


def probe(path, environ, stop, longest):
    client = SocketClient(path, environ)
    while not stop.is_set():
        waited = client.seconds(("sessionTitle/get", {"sessionId": "s0000000"}))
        longest.value = max(longest.value, waited)
        time.sleep(0.002)


class Bench:
    def __init__(self, folder):
        self.environ = {"PATH": os.environ["PATH"], "HOME": str(folder)}
        self.path = folder / "socket"
        self.daemon = subprocess.Popen([TITLED, "serve", "--socket", self.path], env=self.environ)
        while not self.path.exists():
            assert self.daemon.poll() is None
            time.sleep(0.05)
        self.client = self.connect()
        self.sessions = 0
        self.doomed = iter(range(1, 20))  # no other request names these
        self.figures = defaultdict(list)

    def connect(self):
        return SocketClient(self.path, self.environ)

    def note(self, name, seconds):
        self.figures[name].append(f"{seconds * 1e3:,.{2 if seconds < 0.01 else 0}f} ms")

    def time(self, name, method, params, times=21):
        """`params` may be a function, for requests that must differ."""
        make = params if callable(params) else lambda: params
        self.note(name, self.client.median((method, make()) for _ in range(times)))

    @contextmanager
    def watched(self, name):
        stop, longest = multiprocessing.Event(), multiprocessing.Value("d", 0)
        prober = multiprocessing.Process(
            target=probe, args=(self.path, self.environ, stop, longest)
        )
        prober.start()
        time.sleep(0.2)
        yield
        stop.set()
        prober.join()
        self.note(f"Longest `get` by another client during {name}", longest.value)

    def grow(self, sessions):
        batches = []
        self.client.call(*imported(0))
        with self.watched("the imports"):
            for start in range(self.sessions, sessions, 2000):
                numbers = range(start, min(start + 2000, sessions))
                importer = self.connect()
                batches.append(importer.pipelined(list(map(imported, numbers))))
        self.sessions = sessions
        self.note("Import, for each session, pipelined", statistics.mean(batches[-20:]))
        self.time("The first search after them", "session/list", {"query": "zeppelin"}, times=1)

    def one(self, **params):
        return lambda: {"sessionId": f"s{draw.randrange(20, self.sessions):07}", **params}

    def store_methods(self):
        for method in ("sessionTitle/get", "sessionTitle/history", "session/events"):
            self.time(f"`{method}`", method, self.one())
        for method in ("sessionTitle/refresh", "session/open", "session/close"):
            self.time(f"`{method}`", method, self.one())
        renamed = self.one()()
        names = lambda: renamed | {"title": prompt(draw)[:40]}  # noqa: E731
        self.time("`sessionTitle/rename`", "sessionTitle/rename", names)
        self.time("`sessionTitle/undo`", "sessionTitle/undo", renamed, times=9)
        self.time("List, first page", "session/list", {})
        self.time("List, one folder", "session/list", {"cwd": "/project/7"})
        self.time("List, by id prefix", "session/list", {"idPrefix": "s000001"})
        with self.watched("the searches"):
            for kind, query in [
                ("one letter", "t"),
                ("a common word", "invoice"),
                ("four words", "flaky kafka payroll shader"),
                ("a rare word", "ticket7777"),
                ("no match", "zeppelin"),
            ]:
                self.time(f"Search, {kind}", "session/list", {"query": query})
        self.client.pipelined(
            [("sessionTitle/rename", self.one(title="Mine")()) for _ in range(500)]
        )
        self.time("The first search after 500 renames", "session/list", {"query": "mine"}, times=1)
        self.time("`session/projects`", "session/projects", {}, times=3)
        self.time("`store/usage`", "store/usage", {}, times=1)
        with self.watched("the rebuild"):
            self.time("`store/rebuild`", "store/rebuild", {}, times=1)
        self.time("The first search after it", "session/list", {"query": "zeppelin"}, times=1)

    def long_session(self, length):
        session = {"sessionId": f"long{length}"}
        whole = transcript(session["sessionId"], length)
        fork = {"sessionId": f"fork{length}", "parentSessionId": session["sessionId"]}
        with self.watched("the work on the long session"):
            self.time("Long session: import", "session/import", whole, times=1)
            self.time("Long session: import again", "session/import", whole, times=1)
            self.time("Long session: suggest", "sessionTitle/suggest", whole, times=1)
            self.time("Long session: fork", "session/open", fork, times=1)
            self.time("Long session: delete", "session/delete", fork, times=1)
        self.time("Long session: append", *append(session["sessionId"], prompt(draw)))
        self.time("Long session: refresh", "sessionTitle/refresh", session)
        self.time("Long session: history", "sessionTitle/history", session)
        last_page = session | {"afterSeq": length - 100}
        self.time("Long session: last 100 events", "session/events", last_page)
        deletion = lambda: {"sessionId": f"s{next(self.doomed):07}"}  # noqa: E731
        self.time("`session/delete`", "session/delete", deletion, times=9)

    def connections(self, count):
        clients = [self.connect() for _ in range(count)]
        work = [
            [append(f"c{count}-{c}-{n}", prompt(draw)) for n in range(20)] for c in range(count)
        ]
        began = time.perf_counter()
        with ThreadPoolExecutor(count) as pool:
            list(pool.map(SocketClient.median, clients, work))
        self.note(
            "First prompts from all connections, each", (time.perf_counter() - began) / count / 20
        )
        memory = subprocess.check_output(["ps", "-o", "rss=", "-p", str(self.daemon.pid)])
        self.figures["Daemon memory"].append(f"{int(memory) * 1024 / 1e6:.0f} MB")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sessions", type=int, default=1_000_000)
    parser.add_argument("--messages", type=int, default=50_000)
    parser.add_argument("--connections", type=int, default=100)
    args = parser.parse_args()
    headings = []
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(Path(folder))
        try:
            for share in (10, 1):
                sessions, messages, connections = (size // share for size in vars(args).values())
                headings.append(
                    f"{sessions:,} sessions, {messages:,} messages, {connections} connections"
                )
                bench.grow(sessions)
                bench.store_methods()
                bench.long_session(messages)
                bench.connections(connections)
        finally:
            bench.daemon.terminate()
            bench.daemon.wait()
    print(f"| | {' | '.join(headings)} |\n|---|---|---|")
    for name, figures in bench.figures.items():
        print(f"| {name} | {' | '.join(figures)} |")


if __name__ == "__main__":
    main()
