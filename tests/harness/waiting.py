import subprocess
import time

from harness.daemon import DEADLINE


def eventually(probe, explain=lambda: "it did not happen in time", step=0.01, seconds=DEADLINE):
    """Waits until `probe` gives something truthy, and gives that."""
    deadline = time.monotonic() + seconds
    while not (found := probe()):
        assert time.monotonic() < deadline, explain()
        time.sleep(step)
    return found


def is_running(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True)
    return state.stdout.strip()[:1] not in ("", "Z")


def expect_gone(pid):
    eventually(lambda: not is_running(pid), lambda: f"process {pid} was left running")
