import asyncio
import gc
import os
import signal
import subprocess
import sys
import textwrap
import threading
from concurrent.futures import ThreadPoolExecutor
from queue import SimpleQueue

import pytest

from harness import DEADLINE, expect_gone, is_running, user
from titled_client import AsyncClient, Client, DaemonError, InvalidParams, process


def python(program):
    return [sys.executable, "-c", textwrap.dedent(program)]


def test_the_default_daemon_comes_from_neither_path_nor_the_working_directory(
    tmp_path, monkeypatch
):
    for name in ("titled_cli.py", "msgspec.py", "sitecustomize.py", "titled"):
        (tmp_path / name).write_text("#!/bin/false\nraise SystemExit('the wrong code ran')")
        (tmp_path / name).chmod(0o755)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("PYTHONPATH", f"{os.pathsep}.")
    with Client(store=":memory:") as client:
        assert client.status().store == ":memory:"


@pytest.mark.parametrize(
    ("command", "said"),
    [
        (["/no/such/titled"], "cannot start /no/such/titled"),
        (python("raise SystemExit('No module named x')"), "status 1: No module named x"),
        (python("print('Welcome!', end='\\r\\n\\r\\n', flush=True); input()"), "does not speak"),
        (python("import os, time; os.close(1); time.sleep(60)"), "closed its output"),
        (["sh", "-c", "exec 3<&0; cat <&3 4>&1 >/dev/null & exit 3"], "exited with status 3"),
        (["cat"], "unknown method initialize"),
    ],
)
def test_a_command_that_is_no_daemon_is_named_as_the_cause(command, said):
    with pytest.raises(Exception, match=said):
        Client(command=command)


def test_a_command_that_never_answers_is_given_up_and_killed(tmp_path):
    command = [*python("import time; time.sleep(60)"), str(tmp_path)]
    with pytest.raises(DaemonError, match="did not answer within 1 s"):
        Client(command=command, start_timeout=1)
    assert bytes(tmp_path) not in subprocess.check_output(["ps", "-A", "-ww", "-o", "args="])


def test_bad_options_are_refused_by_name(store):
    with pytest.raises(InvalidParams, match="maxWords"):
        Client(store=store, settings={"max_words": 3})
    with pytest.raises(TypeError, match="stor"):
        Client(stor=store)
    with pytest.raises(TypeError, match="list of arguments"):
        Client(command="titled connect")


def test_a_killed_daemon_fails_waiting_and_later_calls(client):
    pid, requests = client.status().pid, SimpleQueue()
    client.append("s", [user("Fix the login test")])
    client.register(lambda request: (requests.put(request), request.cancelled.wait(DEADLINE)))
    with ThreadPoolExecutor() as pool:
        refresh = pool.submit(client.refresh, "s")
        request = requests.get(timeout=DEADLINE)
        os.kill(pid, signal.SIGKILL)
        with pytest.raises(DaemonError, match="killed by signal 9"):
            refresh.result(DEADLINE)
    assert request.cancelled.wait(DEADLINE)
    assert not client.connected
    with pytest.raises(DaemonError, match="killed by signal 9"):
        client.get("s")


def test_a_frozen_daemon_times_out_and_is_killed_on_close(store, monkeypatch):
    monkeypatch.setattr(process, "EXIT_SECONDS", 0.1)
    with Client(store=store, timeout=2) as client:
        pid = client.status().pid
        os.kill(pid, signal.SIGSTOP)
        with pytest.raises(TimeoutError, match="session/append"):
            client.append("s", [user("more than a pipe holds " * 100_000)])
    assert not is_running(pid)
    with pytest.raises(DaemonError, match="closed"):
        client.get("s")


@pytest.mark.anyio
async def test_closing_lets_writes_that_were_sent_finish(store, daemon):
    async with AsyncClient(store=store) as client:
        pid = (await client.status()).pid
        text = "Fix the login test " * 500
        appends = asyncio.gather(*(client.append(f"s{n}", [user(text)]) for n in range(30)))
        await asyncio.sleep(0)
    assert all(appended.title for appended in await appends)
    assert len(daemon.listed()) == 30
    assert not is_running(pid)


def test_a_listener_may_close_the_client(client):
    closed = threading.Event()
    client.on_change(lambda _: (client.close(), closed.set()))
    client.append("s", [user("Fix the login test")])
    assert closed.wait(DEADLINE)


def test_a_dropped_client_stops_its_daemon(store):
    pid = Client(store=store).status().pid
    gc.collect()
    expect_gone(pid)


@pytest.mark.parametrize("ending", ["pass", "os.kill(os.getpid(), 9)"])
def test_a_program_that_ends_without_closing_leaves_no_daemon(ending):
    program = f"""
        import os, titled_client
        client = titled_client.Client(store=":memory:")
        print(client.status().pid, flush=True)
        {ending}
    """
    run = subprocess.run(python(program), capture_output=True, timeout=DEADLINE)
    assert run.stderr == b""
    expect_gone(int(run.stdout))


def test_a_forked_child_is_refused_and_does_the_parent_no_harm():
    program = """
        import gc, os, sys, titled_client
        client = titled_client.Client(store=":memory:", timeout=20)
        if os.fork() == 0:
            try:
                client.get("s")
            except titled_client.DaemonError as error:
                print(error)
            client.close()
            del client
            gc.collect()
            sys.exit()
        os.wait()
        print(client.status().store)
    """
    said = subprocess.check_output(python(program), text=True, timeout=DEADLINE)
    assert "after the fork" in said and said.endswith(":memory:\n")
