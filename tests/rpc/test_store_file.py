"""The SQLite file as its owner meets it."""

import stat

import apsw
import pytest

from harness import refused


@pytest.fixture
def store(tmp_path):
    return tmp_path / "titled.db"


def test_the_default_store_is_in_the_data_folder_and_private(spawn, home):
    spawn(store=None).initialize().append("s", "Fix the build")
    folder = home / ".local/share/titled"
    modes = {path.name: stat.S_IMODE(path.stat().st_mode) for path in [folder, *folder.iterdir()]}
    assert modes.pop("titled") == 0o700
    assert modes == dict.fromkeys(["titled.db", "titled.db-wal", "titled.db-shm"], 0o600)


def test_a_file_that_is_not_ours_to_change_is_refused_untouched(start, store):
    db = apsw.Connection(str(store))
    db.execute("CREATE TABLE theirs (x)")
    for cause in ("another program", "newer titled"):
        before = store.read_bytes()
        with refused("store_error", naming=cause):
            start()
        assert store.read_bytes() == before
        db.pragma("application_id", int.from_bytes(b"titl"))
        db.pragma("user_version", 99)


def test_a_rebuild_mends_every_projection_from_the_log(daemon, store):
    for session in "abc":
        daemon.append(session, f"Fix the build of {session}")
    daemon.rename("b", "Mine")
    before = daemon.call("session/list", query="build")
    apsw.Connection(str(store)).execute(
        "UPDATE sessions SET title = NULL, app = 'wrong', active_at = 5, state = x'00';"
        "DELETE FROM search"
    )
    with refused("store_error", naming="titled rebuild"):
        daemon.rename("a", "Mine")

    assert daemon.call("store/rebuild") == {"sessions": 3, "repaired": 3}
    assert daemon.call("session/list", query="build") == before
    assert daemon.title("b") == "Mine"
    assert daemon.listed(app="wrong") == []


def test_no_write_is_acknowledged_once_the_file_has_been_replaced(daemon, store):
    daemon.append("s", "Fix the build")
    backup = store.with_name("backup")
    backup.write_bytes(store.read_bytes())
    backup.replace(store)
    with refused("store_error", naming="replaced"):
        daemon.rename("s", "Mine")


def test_a_damaged_session_does_not_stop_a_search_of_the_others(daemon, store):
    for session in "ab":
        daemon.append(session, "Fix the build")
    apsw.Connection(str(store)).execute("UPDATE sessions SET state = x'00' WHERE id = 'a'")
    assert daemon.listed(query="build") == ["b"]
