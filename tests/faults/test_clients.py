"""One client's faults cost the daemon bounded memory, and the other clients nothing."""

import os
import subprocess
import sys
from contextlib import closing

import pytest

from faults.scale import IS_FULL, count
from faults.sockets import Line
from faults.watching import descriptors, is_running, megabytes, needs_proc
from harness import TITLED, clean_environ, eventually, user

pytestmark = needs_proc

ALLOWED_GROWTH_MB = 250


@pytest.fixture
def healthy(dial, resident):
    """A client that must be served to the end, when the daemon has let go of all the others."""
    line = dial()
    line.call("session/append", sessionId="healthy", messages=[user("fix the login page")])
    before = megabytes(resident.pid)
    yield line
    assert line.call("sessionTitle/rename", sessionId="healthy", title="Fine")["title"] == "Fine"
    eventually(lambda: line.call("server/status")["connections"] == 1)
    assert line.call("server/status")["runningCalls"] == 0
    growth = megabytes(resident.pid, "VmHWM") - before
    print(f"memory grew by at most {growth:.0f} MB")
    assert growth < ALLOWED_GROWTH_MB


@pytest.mark.parametrize("messages", [1, 100])
def test_a_client_that_asks_and_never_reads(healthy, dial, messages):
    deaf = dial()
    deaf.call("session/append", sessionId="s", messages=[user("some words " * 1400)] * messages)
    asking = deaf.request("session/events", sessionId="s", limit=1000)
    deaf.socket.settimeout(1)
    with pytest.raises((TimeoutError, ConnectionError)):  # no longer read, or dropped
        for _ in range(10_000):
            deaf.socket.sendall(asking * 100)
    healthy.call("sessionTitle/get", sessionId="s")
    deaf.close()


@pytest.mark.skipif(not IS_FULL, reason="writes 130 MB")
def test_a_watcher_that_never_reads_is_dropped(healthy, dial):
    deaf, writer = dial(), dial(maxBytes=65_536)
    deaf.call("sessionTitle/watch")
    for number in range(2000):
        session = f"s{number // 10}"  # indexing all these titles as one session's would weigh more
        writer.call("session/open", sessionId=session)
        writer.call("sessionTitle/rename", sessionId=session, title=f"{number} " + "-" * 65_000)
    assert writer.call("server/status")["connections"] == 2
    writer.close()


def test_clients_that_die_in_mid_frame(healthy, dial, resident):
    before = descriptors(resident.pid)
    for number in range(count(12, 200)):
        dying = dial()
        whole = dying.request("session/append", sessionId=f"whole{number}", messages=[])
        torn = dying.request("session/append", sessionId="torn", messages=[user("x" * 10**6)])
        dying.socket.sendall(whole + torn[: [3, 22, 90, -1][number % 4]])
        dying.close()
        eventually(lambda n=number: healthy.call("session/list", sessionId=f"whole{n}")["sessions"])
    assert healthy.call("session/list", sessionId="torn")["sessions"] == []
    eventually(lambda: descriptors(resident.pid) <= before)


def test_a_provider_that_never_answers_times_out(healthy, dial):
    mute, sessions = dial(timeoutMs=50), count(50, 5000)
    mute.call("sessionTitle/register", id="mute", automatic="first-prompt")
    messages = [user("fix the login page")]
    for number in range(sessions):
        title = mute.call("session/append", sessionId=f"s{number}", messages=messages)["title"]
    mute.socket.sendall(mute.request("sessionTitle/refresh", sessionId=f"s{number}"))
    assert mute.response()["error"]["data"] == {"reason": "timeout"}
    assert mute.call("sessionTitle/get", sessionId=f"s{number}") == title
    assert mute.call("sessionTitle/unregister", id="mute") is None
    mute.close()


def test_a_provider_that_dies_with_calls_open(healthy, dial):
    dying = dial(timeoutMs=3_600_000)
    dying.call("sessionTitle/register", id="dying", automatic="first-prompt")
    dying.call("session/append", sessionId="s", messages=[user("fix the login page")])
    dying.socket.sendall(dying.request("sessionTitle/refresh", sessionId="s"))
    eventually(lambda: healthy.call("server/status")["runningCalls"] == 1)
    dying.close()


def test_the_socket_of_a_killed_daemon_is_taken_over(fork, dial, resident, socket_path):
    title = dial().call("session/append", sessionId="s", messages=[user("fix the login")])["title"]
    resident.kill()
    resident.wait()
    assert socket_path.is_socket()
    fork(socket=socket_path)
    with closing(Line(socket_path)) as line:
        assert line.call("sessionTitle/get", sessionId="s") == title


HOST = """
import os, subprocess, sys
daemon = subprocess.Popen(sys.argv[1:], stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0)
print(daemon.pid, flush=True)
daemon.stdin.write(b"Content-Length: 2\\r\\n\\r\\n{}" * 1000 + b"Content-Length: 9\\r\\n\\r\\n{")
daemon.stdout.read(1)
os.kill(os.getpid(), 9)
"""


def test_a_daemon_does_not_outlive_a_killed_host(home, store):
    command = [sys.executable, "-c", HOST, TITLED, "serve", "--store", str(store)]
    host = subprocess.Popen(command, env=clean_environ(home), stdout=subprocess.PIPE)
    with host:
        pid = int(host.stdout.readline())
    try:
        eventually(lambda: not is_running(pid))
    except AssertionError:
        os.kill(pid, 9)
        raise
