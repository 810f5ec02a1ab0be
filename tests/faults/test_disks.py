"""A store that is full, read-only or damaged gives `store_error`, and loses nothing more."""

import os
import random
import resource
import shutil
import subprocess
from collections import Counter
from itertools import islice, takewhile

import pytest

from faults.ledger import Ledger
from faults.scale import count
from harness import TITLED, RpcFailure, refused

NOT_INITIALIZED = -32002  # what follows a refused `initialize`
ROOM = 600_000


@pytest.fixture
def store(tmp_path):
    return tmp_path / "data" / "titled.db"


@pytest.fixture
def filled(fork):
    """The ledger of a store that was written to and closed."""
    ledger, daemon = Ledger(), fork().initialize()
    list(islice(ledger.writer(daemon, 5), 15))
    daemon.listed(query="login")
    daemon.stop()
    return ledger


@pytest.fixture
def mounted(spawn, store):
    """Starts a daemon that alone sees a mount on the store's folder."""
    if not shutil.which("unshare") or subprocess.run(["unshare", "-rm", "true"]).returncode:
        pytest.skip("needs user namespaces")
    store.parent.mkdir(exist_ok=True)

    def mounted(options):
        script = f'mount {options} "$0" && exec "$@"'
        return spawn(command=["unshare", "-rm", "sh", "-c", script, store.parent, TITLED, "serve"])

    return mounted


def fill_and_recover(daemon, make_room):
    ledger = Ledger()
    writes = ledger.writer(daemon, 4)
    list(takewhile(lambda _: len(ledger.failures) < 20, islice(writes, 2000)))
    reasons = Counter(failure.reason for failure in ledger.failures)
    assert set(reasons) - {"session_not_found"} == {"store_error"}
    assert daemon.listed()
    complaint = ledger.failures[0].message
    make_room()
    assert daemon.append("after", "fix the login page")["title"]
    daemon.call("session/delete", sessionId="after")
    ledger.check(daemon)
    return complaint


def test_a_full_disk(mounted, store):
    daemon = mounted("-t tmpfs -o size=8m none").initialize()
    ballast = f"/proc/{daemon.process.pid}/root{store.parent}/ballast"
    with open(ballast, "wb") as file:
        file.write(bytes(8 * 2**20 - ROOM))
    complaint = fill_and_recover(daemon, make_room=lambda: os.unlink(ballast))
    assert f"{store}: database or disk is full" in complaint


@pytest.mark.skipif(not hasattr(resource, "prlimit"), reason="needs prlimit")
def test_a_limit_on_file_size(fork, store):
    daemon = fork().initialize()

    def limit(size):
        resource.prlimit(daemon.process.pid, resource.RLIMIT_FSIZE, (size, resource.RLIM_INFINITY))

    limit(ROOM)
    assert str(store) in fill_and_recover(daemon, make_room=lambda: limit(resource.RLIM_INFINITY))


def test_a_read_only_store(filled, mounted, fork, store):
    before = store.read_bytes()
    with refused("store_error", str(store)):
        mounted('--bind -o ro "$0"').initialize().append("s", "fix the login page")
    assert store.read_bytes() == before
    filled.check(fork().initialize())


def test_a_damaged_store(filled, fork, store):
    sound, chance, outcomes = store.read_bytes(), random.Random(6), Counter()
    for number in range(count(8, 200)):
        damaged = bytearray(sound)
        if number % 4 == 0:
            del damaged[chance.randrange(1, len(sound)) :]
        else:
            size = [0, 1, 16, 4096][number % 4]
            for _ in range(max(1, 200 // size)):
                start = chance.randrange(len(sound) - size)
                damaged[start : start + size] = chance.randbytes(size)
        path = store.with_name(f"{number}.db")
        path.write_bytes(damaged)

        daemon = fork(path)
        for pending in daemon.send_together(("initialize", {}), *everything(filled.sessions)):
            try:
                pending.result()
                outcomes["answered"] += 1
            except RpcFailure as failure:
                outcomes[failure.reason or failure.code] += 1
        assert daemon.end_input() == 0
        daemon.kill()
    print(outcomes)
    assert outcomes["store_error"]
    assert {code for code in outcomes if isinstance(code, int)} <= {NOT_INITIALIZED}


def everything(sessions):
    yield from [("session/list", {}), ("session/list", {"query": "login"}), ("store/usage", {})]
    yield "session/projects", {}
    for session in ({"sessionId": id} for id in sessions[:8]):
        for method in ("get", "history", "refresh"):
            yield f"sessionTitle/{method}", session
        yield "session/events", session
        yield "sessionTitle/rename", session | {"title": "Renamed"}
        yield "sessionTitle/undo", session
        yield "session/append", session | {"messages": [{"role": "user", "content": "more"}]}
    yield "store/rebuild", {}
    yield "session/delete", session
