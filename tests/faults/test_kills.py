"""kill -9 while writing, while creating a store and while migrating one."""

import random
import shutil
import threading
import time
from collections import Counter
from contextlib import closing, suppress
from itertools import islice

import apsw

from faults.ledger import Ledger
from faults.scale import count
from harness import eventually
from titled.store.sqlite import schema

KILLS_PER_STORE = 10


def inspect(path):
    """The format and tables of a copy, so that recovery is still left to the next daemon."""
    copy = path.with_name("copy")
    for suffix in ("", "-wal", "-journal"):
        copy.with_name(f"copy{suffix}").unlink(missing_ok=True)
        with suppress(FileNotFoundError):
            shutil.copy(f"{path}{suffix}", f"{copy}{suffix}")
    with closing(apsw.Connection(str(copy))) as db:
        assert db.pragma("integrity_check") == "ok"
        tables = {name for (name,) in db.execute("SELECT name FROM sqlite_schema")}
        return db.pragma("user_version"), tables


def test_kills_while_writing(fork, tmp_path):
    chance, acknowledged = random.Random(1), 0
    for number in range(count(1, 80)):
        path, ledger = tmp_path / f"{number}.db", Ledger()
        daemon = fork(path).initialize()
        # With another process open there is no recovery, only the dead one's locks to let go.
        bystander = fork(path).initialize() if number % 2 else None
        for _ in range(KILLS_PER_STORE):
            writes = ledger.writer(daemon, chance.random())
            next(writes)  # so that each kill has something to lose
            threading.Timer(chance.uniform(0, 0.05), daemon.process.kill).start()
            with suppress(EOFError, BrokenPipeError):
                list(writes)
            daemon.kill()
            inspect(path)
            daemon = fork(path).initialize()
            ledger.check(bystander or daemon)
        assert ledger.failures == []
        acknowledged += ledger.acknowledged
        for survivor in filter(None, (daemon, bystander)):
            survivor.kill()
    print(acknowledged, "writes acknowledged")
    assert acknowledged


def test_kills_while_creating(fork, tmp_path):
    chance, formats, window = random.Random(2), Counter(), 0.01
    for number in range(count(6, 100)):
        path = tmp_path / f"{number}.db"
        victim = fork(path)
        eventually(path.exists, step=0.0002)
        time.sleep(chance.uniform(0, window))
        victim.kill()
        version, tables = inspect(path)
        assert bool(version) == bool(tables)
        formats[version] += 1
        window *= 0.8 if version else 1.25  # closes in on the commit, on any machine

        daemon = fork(path).initialize()
        daemon.append("s", "fix the login page")
        assert daemon.listed(query="login") == ["s"]
        daemon.kill()
    print("formats found:", formats)


def test_kills_while_migrating(fork, tmp_path):
    """The step stands for a later release's: it rewrites every event."""
    chance, formats, window = random.Random(3), Counter(), 0.02
    ledger, old, present = Ledger(), fork(tmp_path / "old.db").initialize(), len(schema.STEPS)
    list(islice(ledger.writer(old, 3), 20))
    old.stop()

    def upgrade():
        schema.STEPS += (
            "CREATE TABLE moved AS SELECT * FROM events; DELETE FROM events;"
            " INSERT INTO events SELECT * FROM moved",
        )

    for number in range(count(4, 100)):
        path = shutil.copy(tmp_path / "old.db", tmp_path / f"{number}.db")
        victim = fork(path, upgrade)
        eventually(path.with_suffix(".db-wal").exists, step=0.0002)
        time.sleep(chance.uniform(0, window))
        victim.kill()
        version, tables = inspect(path)
        assert version == present + ("moved" in tables)
        formats[version] += 1
        window *= 0.8 if version > present else 1.25

        daemon = fork(path, upgrade).initialize()
        ledger.check(daemon)
        daemon.kill()
    print("formats found:", formats)
