import os
import shutil
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import titled as package
from harness import TITLED, Daemon, eventually, expect_gone, frame
from model.endpoint import Endpoint, says


def status(titled, *args, **options):
    return titled.json("daemon", "status", *args, **options)[0]


def test_a_command_starts_the_daemon_and_stop_ends_it(titled):
    assert status(titled, status=1) == {"running": False}
    title = titled("append", "s", input="Fix the login bug").stdout
    assert f"pid {status(titled)['pid']}" in titled("daemon", "status").stdout
    assert titled("daemon", "stop", env={"TITLED_MAX_WORDS": "no"}).stdout == "Stopped.\n"
    assert titled.sockets() == []
    assert titled("daemon", "stop").stdout == "Not running.\n"
    assert titled("get", "s").stdout == title


def test_ten_racing_commands_start_one_daemon(titled, tmp_path):
    starts = tmp_path / "starts"
    (tmp_path / "sitecustomize.py").write_text(
        f"import sys\nif '--socket' in sys.orig_argv: open({str(starts)!r}, 'a').write('x')"
    )
    titled.environ["PYTHONPATH"] = str(tmp_path)
    with ThreadPoolExecutor(10) as pool:
        list(pool.map(lambda n: titled("append", f"s{n}", input="Fix the login bug"), range(10)))
    assert starts.read_text() == "x"
    assert len(titled.json("ls")) == 10


def test_the_daemon_exits_when_idle_and_comes_back_after_that_or_a_kill(titled):
    # Long enough for the command that started it to connect, on a busy machine too.
    titled("append", "s", input="Fix the login bug", env={"TITLED_IDLE_SECONDS": "2"})
    eventually(lambda: not titled.sockets())
    titled("rename", "s", "Kept")
    pid = status(titled)["pid"]
    os.kill(pid, signal.SIGKILL)
    expect_gone(pid)
    assert titled("get", "s").stdout == "Kept\n"


def test_each_caller_has_its_own_settings_and_key(titled, home):
    with Endpoint(says("From the model")) as endpoint:
        model = {"TITLED_MODEL_BASE_URL": endpoint.url, "TITLED_MODEL_NAME": "small"}
        model["TITLED_MODEL_API_KEY_ENV"] = "MY_KEY"
        titled("append", "a", input="Fix the login bug", env=model | {"MY_KEY": "starters-key"})
        assert endpoint.request().headers["authorization"] == "Bearer starters-key"

        (home / "mine.toml").write_text('style = "kebab"')
        title = titled("append", "b", input="Fix the login bug", env={"TITLED_CONFIG": "mine.toml"})
        assert title.stdout.islower() and "-" in title.stdout
        titled("refresh", "b", env=model | {"MY_KEY": "other-key"})
        assert endpoint.request().headers["authorization"] == "Bearer other-key"
        assert len(endpoint.requests) == 2

    process = Path(f"/proc/{status(titled)['pid']}")
    if process.exists():
        assert b"starters-key" not in (process / "environ").read_bytes()
        assert (process / "cwd").resolve() == Path("/")


def test_another_store_or_version_gets_another_daemon(titled, client, tmp_path):
    other = tmp_path / "other.db"
    titled("append", "s", "--store", other, input="Fix the login bug")
    assert client.listed() == []

    copy = tmp_path / "newer/titled"
    shutil.copytree(Path(package.__file__).parent, copy)
    (copy / "__init__.py").write_text('__version__ = "99.0"')
    newer = {"PYTHONPATH": str(copy.parent)}
    titled("ls", env=newer)
    assert status(titled, env=newer)["version"] == "99.0"
    assert status(titled)["version"] == package.__version__
    assert len(titled.sockets()) == 3


@pytest.mark.parametrize("fault", ["open to others", "a symlink", "too long"])
def test_a_socket_folder_that_is_not_private_or_usable_is_passed_over(titled, fault):
    base = titled.runtime / ("x" * 90 if fault == "too long" else "x")
    folder = base / f"titled-{os.getuid()}"
    base.mkdir()
    if fault == "a symlink":
        folder.symlink_to(titled.runtime)
    elif fault == "open to others":
        folder.mkdir()
        folder.chmod(0o777)
    titled.environ |= {"XDG_RUNTIME_DIR": str(base), "TMPDIR": str(titled.runtime)}
    titled("ls")
    socket = Path(status(titled)["socket"])
    assert socket.parent == titled.runtime / folder.name
    assert (socket.parent.stat().st_mode | socket.stat().st_mode) & 0o77 == 0


def test_memory_gets_a_child_and_nothing_from_the_working_directory(titled, home):
    (home / "anyio.py").write_text("raise SystemExit('imported from the working directory')")
    assert "login" in titled("suggest", "Fix the login bug", "--store", ":memory:").stdout.lower()
    assert titled.sockets() == []


def test_a_bad_store_or_setting_or_start_is_named(titled, home):
    (home / "notes.db").write_text("not a database" * 100)
    assert "notes.db" in titled("ls", "--store", "notes.db", status=1).stderr
    assert "soon" in titled("ls", env={"TITLED_IDLE_SECONDS": "soon"}, status=1).stderr
    assert "TITLED_MAX_WORDS" in titled("ls", env={"TITLED_MAX_WORDS": "0"}, status=1).stderr


def test_connect_ends_as_serve_does(titled):
    assert titled.client().stop() == 0
    assert titled.client().end_input() == 0
    rude = titled.client()
    rude.notify("exit")
    assert rude.wait() == 1
    assert "Content-Length" in titled("connect", input="nonsense\r\n\r\n", status=1).stdout

    abandoned = titled.client()
    titled("daemon", "stop")
    assert abandoned.wait() == 1


def test_connect_answers_all_that_it_read_before_the_end_of_input(titled):
    message = {"role": "user", "content": "Fix the login bug. " * 100_000}
    requests = [("initialize", {}), ("session/append", {"sessionId": "s", "messages": [message]})]
    frames = [
        frame({"jsonrpc": "2.0", "id": n, "method": method, "params": params})
        for n, (method, params) in enumerate(requests)
    ]
    assert '"seqs":[0]' in titled("connect", input=b"".join(frames)).stdout


def test_connect_serves_memory_itself(titled):
    daemon = Daemon(titled.environ, ":memory:", [TITLED, "connect"]).initialize()
    assert daemon.call("server/status")["resident"] is False
    assert daemon.stop() == 0


def test_get_loads_nothing_heavy(titled, add):
    add("s")
    command = [sys.executable, "-X", "importtime", TITLED, "get", "s"]
    trace = subprocess.run(command, env=titled.environ, capture_output=True, text=True, check=True)
    loaded = {line.rpartition("|")[2].strip() for line in trace.stderr.splitlines()}
    assert "socket" in loaded
    assert not loaded & {"asyncio", "msgspec", "pygls", "rich", "subprocess"}


def test_a_deleted_store_is_not_written_to(titled, home):
    titled.environ["TITLED_STORE"] = str(home / "gone.db")
    titled("append", "before", input="Fix the login bug")
    for path in home.glob("gone.db*"):
        path.unlink()
    titled("append", "after", input="Fix the login bug")
    titled("daemon", "stop")
    assert [row["sessionId"] for row in titled.json("ls")] == ["after"]


def test_libpq_variables_tell_stores_apart_and_the_url_is_in_no_argument(titled, postgres):
    server, _, first = postgres.new_database().rpartition("/")
    second = postgres.new_database().rpartition("/")[2]
    titled.environ |= {"TITLED_STORE": server + "/", "PGDATABASE": first}
    titled("append", "s", input="Fix the login bug")
    assert titled.json("ls", env={"PGDATABASE": second}) == []
    arguments = subprocess.check_output(
        ["ps", "-ww", "-o", "args=", "-p", str(status(titled)["pid"])]
    )
    assert b"--socket" in arguments and b"postgres" not in arguments.partition(b"serve")[2]
