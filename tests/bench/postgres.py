"""Throughput of one, two and four daemons on one PostgreSQL database, and reads in a large store.

PYTHONPATH=tests python tests/bench/postgres.py [SESSIONS]
"""

import random
import statistics
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor

from harness import Daemon, clean_environ, user
from harness.postgres import cluster

WORDS = [f"{a}{b}{c}" for a in "bcdfgklmprst" for b in ("an", "er", "is", "ol") for c in range(200)]
WORDS_PER_PROMPT = 20
REQUESTS = 1024


def append(session):
    prompt = "fix the " + " ".join(random.Random(session).sample(WORDS, WORDS_PER_PROMPT))
    return "session/append", {"sessionId": session, "messages": [user(prompt)]}


def rename(session):
    return "sessionTitle/rename", {"sessionId": session, "title": f"Renamed {session}"}


def get(session):
    return "sessionTitle/get", {"sessionId": session}


def rate(daemons, request, sessions, in_flight):
    """Requests a second, with each daemon taking its share of the sessions."""

    def drive(number):
        daemon, mine = daemons[number], sessions[number :: len(daemons)]
        for start in range(0, len(mine), in_flight):
            for pending in daemon.send_together(*map(request, mine[start : start + in_flight])):
                pending.result()
            daemon.inbox.clear()

    began = time.perf_counter()
    with ThreadPoolExecutor() as threads:
        list(threads.map(drive, range(len(daemons))))
    return len(sessions) / (time.perf_counter() - began)


def milliseconds(action):
    times = []
    for _ in range(15):
        began = time.perf_counter()
        action()
        times.append(time.perf_counter() - began)
    return 1000 * statistics.median(times)


def throughput(start):
    print("daemons  in flight  new sessions/s  renames/s  gets/s")
    for size in (1, 2, 4):
        daemons = start(size)
        for in_flight in (1, 64):
            sessions = [f"{in_flight}-{number}" for number in range(REQUESTS)]
            new, renames, gets = (
                rate(daemons, request, sessions, in_flight) for request in (append, rename, get)
            )
            print(f"{size:7}  {in_flight:9}  {new:14.0f}  {renames:9.0f}  {gets:6.0f}", flush=True)
        for daemon in daemons:
            daemon.stop()


def reads(start, size):
    writer, reader = daemons = start(2)
    rate(daemons, append, [f"s{number}" for number in range(size)], 64)
    print(f"with {size} sessions, median ms:")
    for params in (
        {},
        {"query": "nowhere"},
        {"query": "ban199"},
        {"query": "ban199 cer"},
        {"query": "fix"},
        {"query": "b"},
        {"query": "fix ban199"},
        {"idPrefix": "s4242"},
    ):
        print(f"{milliseconds(lambda p=params: reader.listed(limit=50, **p)):8.1f}  list {params}")

    def tell():
        time.sleep(0.05)  # past the gathering of the last change
        title = writer.rename("s1", f"Name {random.random()}")["title"]
        reader.changed("s1", title)

    reader.inbox.clear()
    reader.call("sessionTitle/watch")
    print(f"{milliseconds(tell) - 50:8.1f}  from a rename to another daemon's didChange")
    for daemon in daemons:
        daemon.stop()


def main():
    with cluster(fsync=True) as postgres, tempfile.TemporaryDirectory() as home:

        def start(size):
            url = postgres.new_database()
            return [Daemon(clean_environ(home), url).initialize() for _ in range(size)]

        throughput(start)
        reads(start, int(sys.argv[1]) if sys.argv[1:] else 100_000)


if __name__ == "__main__":
    main()
