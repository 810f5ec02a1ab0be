"""Four daemons on one database. FAULTS=full runs the counts that the docs give."""

import threading
from concurrent.futures import ThreadPoolExecutor
from itertools import takewhile

import pytest

from faults.ledger import Ledger, all_sessions
from faults.racing import race
from faults.scale import count
from harness import eventually

pytestmark = pytest.mark.timeout(count(120, 3600))


@pytest.fixture
def store(postgres):
    return postgres.new_database()


@pytest.fixture
def four(spawn):
    return [daemon.initialize() for daemon in [spawn() for _ in range(4)]]


def test_no_rename_race_is_lost(four):
    outcomes = race(four, count(60, 2000), 0.005)
    print(outcomes)
    assert len(outcomes) == 2


def test_restarts_under_load_lose_nothing(four, start, postgres):
    ledger, done, watcher = Ledger(), threading.Event(), start()
    watcher.call("sessionTitle/watch")

    def write(seed):
        list(takewhile(lambda _: not done.is_set(), ledger.writer(four[seed], seed)))

    def wait_for_writes():
        goal = ledger.acknowledged + count(60, 200)
        eventually(lambda: ledger.acknowledged >= goal)

    with ThreadPoolExecutor(4) as threads:
        writers = threads.map(write, range(4))
        try:
            for number in range(count(2, 20)):
                wait_for_writes()
                postgres.restart(crash=number % 2 == 0)
            wait_for_writes()
        finally:
            done.set()
        list(writers)
    print(ledger.acknowledged, "writes acknowledged;", len(ledger.failures), "failed")
    assert {failure.reason for failure in ledger.failures} <= {"store_error", "session_not_found"}
    for session, row in all_sessions(four[0]).items():
        watcher.notification("sessionTitle/didChange", sessionId=session, title=row["title"])
    ledger.check(four[0])
