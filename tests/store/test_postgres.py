"""What only a database server can do to a daemon."""

import subprocess
import sys
from contextlib import closing, suppress
from itertools import islice

import pytest

from cli.running import titled  # noqa: F401
from faults.ledger import Ledger, all_sessions
from harness import RpcFailure, eventually, refused, user
from harness.postgres import PASSWORD, Relay

COMMIT = b'"old_next_seq"'  # only a commit sends this
IMPATIENT = """
from titled.store.postgres import database
from titled_cli.main import main
database.PATIENCE_SECONDS = 2
raise SystemExit(main())
"""


@pytest.fixture
def store(postgres):
    return postgres.new_database()


@pytest.fixture
def relay(store):
    with closing(Relay(store)) as relay:
        yield relay


@pytest.fixture
def distant(spawn, relay):
    return spawn(store=relay.url).initialize()


def prompts(daemon, session):
    return [event["data"]["text"] for event in daemon.events(session, "user/message")]


def wait_until_blocked(admin):
    eventually(lambda: admin.execute("SELECT FROM pg_locks WHERE NOT granted").rowcount)


def test_daemons_that_start_together_migrate_once(spawn, postgres, store):
    with postgres.admin(store) as admin:
        admin.execute("SELECT pg_advisory_lock(%s)", (int.from_bytes(b"titled"),))
        daemons = [spawn() for _ in range(3)]
        wait_until_blocked(admin)
    for number, daemon in enumerate(daemons):
        daemon.initialize().append("s", f"prompt {number}")
    assert prompts(daemons[0], "s") == ["prompt 0", "prompt 1", "prompt 2"]


def test_a_newer_format_is_refused(daemon, start, postgres, store):
    with postgres.admin(store) as admin:
        admin.execute("UPDATE titled_store SET version = 99")
    with refused("store_error", "newer titled"):
        start()


def test_libpq_variables_are_followed(spawn, postgres, store):
    name, port = store.rpartition("/")[2], str(postgres.port)
    environ = {"PGHOST": "127.0.0.1", "PGPORT": port, "PGUSER": "titled", "PGDATABASE": name}
    daemon = spawn(environ | {"PGPASSWORD": PASSWORD}, store="postgresql://").initialize()
    assert daemon.call("server/status")["store"] == f"postgresql://titled@127.0.0.1:{port}/{name}"


@pytest.mark.parametrize(
    ("url", "cause"),
    [
        ("titled:hunter2@{place}", "password authentication failed"),
        ("titled@{place}?password=hunter2", "password authentication failed"),
        ("titled:hunter%zz@{place}", "percent-encode"),
        ("titled:x@hunter@{place}", "percent-encode"),
        ("titled:hunter/hunter@{place}", "percent-encode"),
        ("titled@{place}?password=x&hunter=2", "percent-encode"),
    ],
)
def test_a_bad_url_is_explained_without_its_password(spawn, store, url, cause):
    url = "postgresql://" + url.format(place=store.rpartition("@")[2])
    daemon = spawn(store=url, stderr=subprocess.PIPE)
    with pytest.raises(RpcFailure) as failure:
        daemon.initialize()
    daemon.end_input()
    assert failure.value.reason == "store_error"
    assert cause in failure.value.message
    assert "hunter" not in failure.value.message + daemon.process.stderr.read().decode()


def test_a_lost_acknowledgement_neither_doubles_nor_loses_a_write(distant, daemon, relay):
    distant.append("s", "first")
    relay.lose_answer(COMMIT, meanwhile=lambda: daemon.append("s", "third"))
    assert distant.append("s", "second")["seqs"] == [2]
    assert prompts(daemon, "s") == ["first", "second", "third"]


def test_a_write_that_never_arrived_is_not_taken_for_an_equal_one(distant, daemon, relay):
    message = user("again", time=5)

    def overtake(line, data):
        if COMMIT in data:
            relay.on_request = lambda *_: None
            daemon.append("s", message)
            raise ConnectionError

    distant.append("s", "first")
    relay.on_request = overtake
    assert distant.append("s", message)["seqs"] == [3]
    assert prompts(daemon, "s") == ["first", "again", "again"]


def test_a_write_in_doubt_does_not_bring_back_a_deleted_session(distant, daemon, relay):
    distant.append("s", "first")
    relay.lose_answer(COMMIT, meanwhile=lambda: daemon.call("session/delete", sessionId="s"))
    with refused("store_error", "deleted"):
        distant.append("s", "second")
    assert daemon.listed() == []


def test_a_transaction_that_commits_late_is_still_announced(start, postgres, store):
    watcher, slow, quick = start(), start(), start()
    for session in ("late", "early"):
        watcher.append(session, "a prompt")
    with postgres.admin(store) as admin, admin.transaction():
        admin.execute("SELECT FROM titled_sessions WHERE id = 'late' FOR UPDATE")
        renaming = slow.send("sessionTitle/rename", sessionId="late", title="Began first")
        wait_until_blocked(admin)
        assert slow.title("early")  # a daemon that waits for a row still reads
        quick.rename("early", "Began second")
        watcher.changed("early", "Began second")
    renaming.result()
    watcher.changed("late", "Began first")


def test_what_a_crash_kept_from_a_listener_is_caught_up(distant, daemon, relay, postgres):
    for session in ("renamed", "deleted"):
        distant.append(session, "a prompt")
    relay.flowing.clear()
    postgres.restart(crash=True)
    daemon.rename("renamed", "While away")
    daemon.call("session/delete", sessionId="deleted")
    daemon.stop()
    relay.flowing.set()
    distant.changed("renamed", "While away")
    distant.notification("sessionTitle/didChange", sessionId="deleted", title=None)


def test_a_hung_database_fails_requests_and_freezes_nothing(spawn, relay):
    distant = spawn(
        store=relay.url, command=[sys.executable, "-c", IMPATIENT, "serve"]
    ).initialize()
    asked = {"messages": [user("fix the login page")]}
    distant.call("sessionTitle/suggest", **asked)  # loads the titler while no deadline runs
    distant.append("s", "a prompt")
    relay.flowing.clear()
    rename = ("sessionTitle/rename", {"sessionId": "s", "title": "In vain"})
    waiting = distant.send_together(*[rename] * 10, ("session/list", {}))
    assert distant.call("sessionTitle/suggest", **asked)["title"]
    assert not distant.peek(lambda message: "error" in message)
    for request in waiting:
        with refused("store_error", "did not answer"):
            request.result()
    relay.flowing.set()

    def rename_again():  # for a second more, a request is given little time
        with suppress(RpcFailure):
            return distant.rename("s", "Back")

    assert eventually(rename_again)["title"] == "Back"
    relay.flowing.clear()
    assert distant.stop() == 0


def test_a_damaged_state_is_named_and_rebuilt(daemon, postgres, store):
    title = daemon.append("s", "fix the login page")["title"]
    with postgres.admin(store) as admin:
        admin.execute("UPDATE titled_sessions SET state = 'junk'; DELETE FROM titled_search")
    with refused("store_error", "titled rebuild"):
        daemon.get("s")
    assert daemon.call("store/rebuild") == {"sessions": 1, "repaired": 1}
    assert daemon.get("s") == title
    assert daemon.listed(query="login") == ["s"]


def test_export_and_import_move_a_store_either_way(titled, daemon, spawn, postgres, home):  # noqa: F811
    list(islice(Ledger().writer(daemon, 9), 10))
    daemon.call("session/open", sessionId="odd \0 é", parentSessionId=daemon.listed()[0], cwd="/a")
    daemon.append("odd \0 é", *(f"step {number}" for number in range(1200)))

    def contents(daemon):
        return {id: (row, daemon.events(id)) for id, row in all_sessions(daemon).items()}

    for target in (home / "moved.db", postgres.new_database()):
        titled("export", "-o", "all.jsonl")
        titled.environ["TITLED_STORE"] = str(target)
        titled("import", "all.jsonl")
        (home / "all.jsonl").unlink()
        moved = spawn(store=target).initialize()
        assert contents(moved) == contents(daemon)
        assert set(moved.listed(query="login")) == set(daemon.listed(query="login")) != set()
