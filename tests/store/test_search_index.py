"""How SQLite's search index keeps up with writes."""

from contextlib import closing

import apsw
import pytest

from harness import eventually, user
from titled.store.sqlite import search
from titled.store.sqlite.store import HURRY_AT, INDEX_AT, MAX_UNINDEXED

OPEN_REQUESTS = 256


@pytest.fixture
def store(tmp_path):
    return tmp_path / "titled.db"


@pytest.fixture
def db(daemon, store):
    with closing(apsw.Connection(str(store))) as connection:
        connection.set_busy_timeout(30_000)
        yield connection


def backlog(db):
    return db.execute("SELECT count(*) FROM unindexed").get


def imports(numbers):
    fields = {"messages": [user("Fix the build")], "title": {"title": "From the host"}}
    return [("session/import", {"sessionId": f"s{n}", **fields}) for n in numbers]


def send_all(daemon, requests):
    daemon.send_together(*requests)[-1].result()
    daemon.settle()
    daemon.inbox.clear()


def test_the_backlog_stays_small_through_floods_of_imports_and_renames(daemon, db):
    numbers = range(MAX_UNINDEXED + 1000)
    send_all(daemon, imports(numbers))
    assert backlog(db) <= HURRY_AT + OPEN_REQUESTS
    renames = [("sessionTitle/rename", {"sessionId": f"s{n}", "title": f"x{n}"}) for n in numbers]
    send_all(daemon, renames)
    assert backlog(db) <= MAX_UNINDEXED + 2 * OPEN_REQUESTS
    assert daemon.listed(query=f"x{numbers[-1]} host") == [f"s{numbers[-1]}"]


def test_a_search_does_not_wait_for_a_writer(daemon, db):
    daemon.append("s", "Fix the build")
    db.execute("BEGIN IMMEDIATE")
    assert daemon.listed(query="build") == ["s"]


def test_a_daemon_takes_over_the_backlog_of_earlier_ones(daemon, db, start):
    send_all(daemon, imports(range(INDEX_AT - 1)))
    daemon.stop()
    start().append("last", "Fix the build")
    eventually(lambda: backlog(db) == 0)


def test_replacing_words_leaves_little_to_the_commit(daemon, db, monkeypatch):
    """A deadline cannot bound what the commit does, and other writers wait for it."""
    send_all(daemon, imports(range(INDEX_AT)))
    eventually(lambda: backlog(db) == 0)
    monkeypatch.setattr(search, "REPLACING_SECONDS", 60)
    db.execute("BEGIN IMMEDIATE; INSERT INTO unindexed SELECT key, ' renamed' FROM sessions")
    assert search.index_some(db, replacing=True) == 0
    before = db.total_changes()
    db.execute("COMMIT")
    assert db.total_changes() - before < INDEX_AT


def test_a_rebuild_mends_the_index(daemon, db):
    send_all(daemon, imports(range(INDEX_AT)))
    eventually(lambda: backlog(db) == 0)
    db.execute("DELETE FROM search WHERE rowid % 2; UPDATE search SET words = ' wrong'")
    daemon.call("store/rebuild")
    assert len(daemon.listed(query="build", limit=1000)) == INDEX_AT
    assert daemon.listed(query="wrong") == []
