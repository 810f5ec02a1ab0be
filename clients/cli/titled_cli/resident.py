"""Finds this user's resident daemon for a store, and starts it if there is none."""

import hashlib
import os
import socket
import stat
import sys
import time
from contextlib import suppress

import titled
from titled.protocol.locations import MEMORY, is_postgres
from titled.protocol.locks import try_lock
from titled_cli.output import Failure

# -P: a module in the working directory must not stand in for one of ours.
TITLED = [sys.executable, "-P", "-m", "titled_cli"]
MAX_SOCKET_PATH = 100  # sun_path holds 104 bytes on macOS
POLL_SECONDS = 0.005

# All that the daemon keeps of its starter's environment: each caller brings its own settings.
_PASSED_ON = (
    *("HOME", "PATH", "LANG", "LC_ALL", "LC_CTYPE", "TMPDIR", "TITLED_IDLE_SECONDS"),
    *("PYTHONHOME", "PYTHONPATH", "PYTHONUSERBASE", "LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH"),
)


def socket_path(store: str) -> str | None:
    """None where no daemon can be shared, so that the caller needs one of its own."""
    if store == MEMORY or not hasattr(socket, "AF_UNIX"):
        return None
    installation = (titled.__version__, titled.__file__, os.stat(titled.__file__).st_mtime_ns)
    identity = (store, sys.prefix, installation, sorted(_store_variables(store).items()))
    name = hashlib.sha256(ascii(identity).encode()).hexdigest()[:20]
    for base in (os.getenv("XDG_RUNTIME_DIR", ""), os.getenv("TMPDIR", ""), "/tmp"):
        folder = os.path.join(base, f"titled-{os.getuid()}")
        path = os.path.join(folder, name)
        if os.path.isabs(path) and len(os.fsencode(path)) <= MAX_SOCKET_PATH and _claim(folder):
            return path
    return None


def dial(path: str) -> socket.socket | None:
    """None if nothing listens there."""
    link = socket.socket(socket.AF_UNIX)
    try:
        link.connect(path)
    except (FileNotFoundError, ConnectionError):
        link.close()
        return None
    return link


def start(store: str, path: str, deadline: float) -> socket.socket:
    """Of several callers that race, one starts the daemon and the others wait for it."""
    import subprocess

    log = path + ".log"
    daemon = None
    with open(log, "a") as turn:
        while True:
            is_my_turn = try_lock(turn.fileno())
            if link := dial(path):
                return link
            if daemon and daemon.poll():
                raise Failure(f"the daemon did not start: {_last_line(log)} (see {log})")
            if time.monotonic() > deadline:
                raise Failure(f"the daemon is taking too long to start; see {log}")
            if is_my_turn and (daemon is None or daemon.returncode == 0):
                with open(log, "w") as errors:
                    daemon = subprocess.Popen(
                        [*TITLED, "serve", "--socket", path],
                        stdin=subprocess.DEVNULL,
                        stdout=subprocess.DEVNULL,
                        stderr=errors,
                        cwd="/",
                        env=_daemon_environ(store),
                        start_new_session=True,
                    )
            time.sleep(POLL_SECONDS)


def wait_for_exit(path: str, seconds: float) -> bool:
    """A daemon holds its lock until it has closed the store; a successor may take it at once."""
    deadline = time.monotonic() + seconds
    with open(path + ".lock", "a") as lock:
        while not try_lock(lock.fileno()):
            if successor := dial(path):
                successor.close()
                break
            if time.monotonic() > deadline:
                return False
            time.sleep(POLL_SECONDS)
    return True


def caller_environ() -> dict[str, str]:
    """This process's environment, as a daemon in another working directory must see it."""
    environ = dict(os.environ)
    for name in ("TITLED_CONFIG", "SSL_CERT_FILE"):
        if path := environ.get(name):
            environ[name] = os.path.abspath(path)
    return environ


def _daemon_environ(store: str) -> dict[str, str]:
    kept = {name: os.environ[name] for name in _PASSED_ON if name in os.environ}
    # Not an argument: a URL may hold a password, and anyone can list arguments.
    return kept | _store_variables(store) | {"TITLED_STORE": store}


def _store_variables(store: str) -> dict[str, str]:
    """libpq completes a URL from these, so they are part of which store is meant."""
    if not is_postgres(store):
        return {}
    return {name: value for name, value in os.environ.items() if name.startswith("PG")}


def _claim(folder: str) -> bool:
    """Callers send their keys to the socket, so nobody else may be able to put one there."""
    try:
        with suppress(FileExistsError):
            os.mkdir(folder, 0o700)
        found = os.lstat(folder)
    except OSError:
        return False
    return stat.S_ISDIR(found.st_mode) and found.st_uid == os.getuid() and not found.st_mode & 0o77


def _last_line(log: str) -> str:
    with open(log, errors="replace") as lines:
        said = [text for line in lines if (text := line.strip(" |+-\n"))]  # a traceback's box
    return said[-1] if said else "it gave no reason"
